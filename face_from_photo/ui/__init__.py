"""What Blender shows: the sidebar panel, its operators and properties, and `--command`.

These modules import nothing heavy until a button is pressed, so that Blender starts quickly.
"""

from collections.abc import Sequence

import bpy

from . import panel, thumbnails
from .head import making, photo_operators
from .head import operators as head_operators
from .head import properties as head_properties
from .jobs import modals
from .pins import fit_operators, tool_operators
from .recognition import operators as recognition_operators
from .recognition import panel as recognition_panel
from .views import operators as views_operators
from .views import panel as views_panel
from .views import properties as views_properties

COMMAND = "face_from_photo"
# Each has register() and unregister(). A sub-panel comes after `panel`.
MODULES = [
    head_properties,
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
