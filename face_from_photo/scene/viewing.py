"""Settings of a 3D view that show a head well."""

import bpy
from mathutils import Euler

PORTRAIT = Euler((1.5, 0, 0.35))  # radians: from the front, a little to one side


def show_texture(view: bpy.types.SpaceView3D) -> None:
    """Let Solid shading show textures, unless the artist has chosen other colours for it."""
    if view.shading.type == "SOLID" and view.shading.color_type == "MATERIAL":
        view.shading.color_type = "TEXTURE"


def face_the_front(view: bpy.types.SpaceView3D) -> None:
    view.region_3d.view_rotation = PORTRAIT.to_quaternion()
