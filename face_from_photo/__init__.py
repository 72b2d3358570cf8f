"""Face from Photo: a textured 3D head from one photo. Scripts start at `face_from_photo.api`."""

from collections.abc import Sequence

_COMMAND = "face_from_photo"
_command_handles: list[object] = []


def register() -> None:
    """Called by Blender when the extension is enabled: add the panel, and `--command`."""
    import bpy

    from . import ui

    ui.register()
    _command_handles.append(bpy.utils.register_cli_command(_COMMAND, _run_command))


def unregister() -> None:
    import bpy

    from . import ui

    bpy.utils.unregister_cli_command(_command_handles.pop())
    ui.unregister()


def _run_command(argv: Sequence[str]) -> int:
    from .cli import main

    return main(argv, f"blender --command {_COMMAND}")
