"""What Blender shows: the sidebar panel, its operators and properties, and `--command`.

These modules import nothing heavy until a button is pressed, so that Blender starts quickly.
"""

from collections.abc import Sequence

import bpy

from . import (
    fit_operators,
    head_operators,
    making,
    modals,
    panel,
    photo_operators,
    properties,
    recognition_operators,
    recognition_panel,
    thumbnails,
    tool_operators,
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
    fit_operators,
    tool_operators,
    panel,
    views_properties,
    views_operators,
    views_panel,
    recognition_operators,
    recognition_panel,
    modals,  # last, so that what is still running is ended first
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
    making.stop()
    thumbnails.forget_all()


def _run_command(argv: Sequence[str]) -> int:
    from ..cli import main

    return main(argv, f"blender --command {COMMAND}")
