"""Making the 3D view show what was just done. Where there is no such view, these do nothing."""

from functools import partial

import bpy

from ..scene.viewing import face_the_front, show_texture

TAB = "Face from Photo"


def show_sidebar(context: bpy.types.Context) -> None:
    if not _in_3d_view(context):
        return
    context.space_data.show_region_ui = True
    context.area.tag_redraw()
    # A sidebar has no tabs until it has been drawn.
    bpy.app.timers.register(partial(_open_tab, context.area), first_interval=0.1)


def _open_tab(area: bpy.types.Area) -> None:
    if any(area in window.screen.areas[:] for window in bpy.context.window_manager.windows):
        sidebar = _region(area, "UI")
        if not sidebar.is_property_readonly("active_panel_category"):
            sidebar.active_panel_category = TAB
            sidebar.tag_redraw()


def show_head(context: bpy.types.Context) -> None:
    """Frame the selected head, and let Solid shading show its texture."""
    if not _in_3d_view(context):
        return
    space = context.space_data
    show_texture(space)
    if space.local_view:
        context.view_layer.objects.active.local_view_set(space, True)
    if space.region_3d.view_perspective == "CAMERA":
        if not space.use_local_camera:
            return  # the artist's own shot, which framing could move
        space.region_3d.view_perspective, space.use_local_camera = "PERSP", False
    face_the_front(space)
    with context.temp_override(region=_region(context.area, "WINDOW")):
        bpy.ops.view3d.view_selected()


def look_through(context: bpy.types.Context, camera: bpy.types.Object) -> None:
    """Enter a camera's view, or leave it again. The scene keeps its own camera."""
    space = context.space_data
    leaving = looks_through(context, camera)
    space.use_local_camera = not leaving
    space.camera = context.scene.camera if leaving else camera
    space.region_3d.view_perspective = "PERSP" if leaving else "CAMERA"
    if not leaving:
        with context.temp_override(region=_region(context.area, "WINDOW")):
            bpy.ops.view3d.view_center_camera()


def looks_through(context: bpy.types.Context, camera: bpy.types.Object | None) -> bool:
    space = context.space_data
    return bool(space.region_3d.view_perspective == "CAMERA" and camera and space.camera == camera)


def _in_3d_view(context: bpy.types.Context) -> bool:
    return not bpy.app.background and context.area is not None and context.area.type == "VIEW_3D"


def _region(area: bpy.types.Area, kind: str) -> bpy.types.Region:
    return next(region for region in area.regions if region.type == kind)
