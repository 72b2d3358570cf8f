"""Face from Photo: a textured 3D head from one photo. Scripts start at `face_from_photo.api`."""


def register() -> None:
    """Called by Blender when the extension is enabled."""
    from . import ui

    ui.register()


def unregister() -> None:
    from . import ui

    ui.unregister()
