"""What Blender shows: the sidebar panel, its operators and properties, and `--command`.

These modules import nothing heavy until a button is pressed, so that Blender starts quickly.
"""

from collections.abc import Sequence

import bpy

from . import (
    head_operators,
    panel,
    photo_operators,
    properties,
    recognition_operators,
    recognition_panel,
    thumbnails,
    views_operators,
    views_panel,
    views_properties,
)

COMMAND = "face_from_photo"
# Each has register() and unregister(). A sub-panel comes after `panel`.
MODULES = [
    properties,
    photo_operators,
    head_operators,
    panel,
    views_properties,
    views_operators,
    views_panel,
    recognition_operators,
    recognition_panel,
]

_command_handles: list[object] = []


def register() -> None:
    for module in MODULES:
        module.register()
    _command_handles.append(bpy.utils.register_cli_command(COMMAND, _run_command))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_command_handles.pop())
    for module in reversed(MODULES):
        module.unregister()
    thumbnails.forget_all()


def _run_command(argv: Sequence[str]) -> int:
    from ..cli import main

    return main(argv, f"blender --command {COMMAND}")
