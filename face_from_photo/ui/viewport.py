"""Making the 3D view show what was just done. Where there is no such view, these do nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import TYPE_CHECKING

import bpy
from mathutils import Quaternion, Vector

from ..scene.viewing import face_the_front, show_texture

if TYPE_CHECKING:
    from ..core.arrays import Pixels

TAB = "Face from Photo"
VIEW_SETTINGS = ("location", "rotation", "distance", "perspective")
VIEW_SENSOR = 72  # mm, the width of the sensor that Blender takes for a 3D view's focal length


def show_sidebar(context: bpy.types.Context) -> None:
    if not in_3d_view(context):
        return
    context.space_data.show_region_ui = True
    context.area.tag_redraw()
    # A sidebar has no tabs until it has been drawn.
    bpy.app.timers.register(partial(_open_tab, context.area), first_interval=0.1)


def _open_tab(area: bpy.types.Area) -> None:
    if any(area in window.screen.areas[:] for window in bpy.context.window_manager.windows):
        sidebar = region_of(area, "UI")
        if not sidebar.is_property_readonly("active_panel_category"):
            sidebar.active_panel_category = TAB
            sidebar.tag_redraw()


def show_head(context: bpy.types.Context) -> None:
    """Frame the selected head, and let Solid shading show its texture."""
    if not in_3d_view(context):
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
    with context.temp_override(region=region_of(context.area, "WINDOW")):
        bpy.ops.view3d.view_selected()


def view_through(context: bpy.types.Context, camera: bpy.types.Object) -> None:
    """Enter a camera's view, or leave it again. The scene keeps its own camera."""
    space = context.space_data
    leaving = is_view_through(context, camera)
    space.use_local_camera = not leaving
    space.camera = context.scene.camera if leaving else camera
    space.region_3d.view_perspective = "PERSP" if leaving else "CAMERA"
    if not leaving:
        with context.temp_override(region=region_of(context.area, "WINDOW")):
            bpy.ops.view3d.view_center_camera()


def is_view_through(context: bpy.types.Context, camera: bpy.types.Object | None) -> bool:
    space = context.space_data
    return bool(space.region_3d.view_perspective == "CAMERA" and camera and space.camera == camera)


def show_image(name: str, pixels: "Pixels") -> None:
    """Put a picture in the file, in place of any of that name, and in each empty Image Editor."""
    from ..scene.images import pack_image

    if earlier := bpy.data.images.get(name):
        bpy.data.images.remove(earlier)
    image, screen = pack_image(name, pixels), bpy.context.screen
    for area in screen.areas if screen else ():
        if area.type == "IMAGE_EDITOR" and area.spaces.active.image is None:
            area.spaces.active.image = image


def open_part(area: bpy.types.Area) -> tuple[tuple[int, int], tuple[int, int]]:
    """Opposite corners, in the view's pixels, of what no header or sidebar covers."""
    view = region_of(area, "WINDOW")
    left, bottom, right, top = 0, 0, view.width, view.height
    for region in area.regions:
        x, y = region.x - view.x, region.y - view.y
        if region.type in ("WINDOW", "HUD") or min(region.width, region.height) <= 1:
            continue
        if region.alignment == "LEFT":
            left = max(left, x + region.width)
        elif region.alignment == "RIGHT":
            right = min(right, x)
        elif region.alignment == "TOP":
            top = min(top, y)
        elif region.alignment == "BOTTOM":
            bottom = max(bottom, y + region.height)
    return (left, bottom), (max(right, left + 1), max(top, bottom + 1))


def show_beside(
    area: bpy.types.Area, head: bpy.types.Object, covered: float, rotation: Quaternion
) -> None:
    """Frame a head on the right of the view, whose left the photo covers by a share `covered`."""
    space, region = area.spaces.active, region_of(area, "WINDOW")
    (left, bottom), (right, top) = open_part(area)
    width, upright = (1 - covered) * (right - left), head.matrix_world.to_quaternion()
    room = max(*head.dimensions, 1e-6)
    # An orthographic view shows this much depth around its centre, so nothing hides the head.
    space.clip_end, space.show_gizmo = 1.15 * room, False
    pixel = room / min(width, top - bottom)
    middle = Vector((right - width / 2 - region.width / 2, (top + bottom - region.height) / 2, 0))
    corners = (head.matrix_world @ Vector(corner) for corner in head.bound_box)
    view = space.region_3d
    view.view_perspective, view.view_rotation = "ORTHO", upright @ rotation
    view.view_distance = pixel * max(region.width, region.height) * space.lens / VIEW_SENSOR
    view.view_location = sum(corners, Vector()) / 8 - view.view_rotation @ middle * pixel


@contextmanager
def restoring_view(area: bpy.types.Area) -> Iterator[None]:
    """Give the artist their own view back after the block, and in a file that is saved in it."""
    space = area.spaces.active
    settings = [(space.region_3d, f"view_{name}") for name in VIEW_SETTINGS]
    settings += [(space, "clip_end"), (space, "show_gizmo")]
    other = [copy(getattr(*setting)) for setting in settings]

    def swap(*_: object) -> None:
        if any(space in area.spaces[:] for screen in bpy.data.screens for area in screen.areas):
            values, other[:] = other[:], [copy(getattr(*setting)) for setting in settings]
            for setting, value in zip(settings, values, strict=True):
                setattr(*setting, value)

    handlers = bpy.app.handlers
    moments = handlers.save_pre, handlers.save_post, handlers.save_post_fail
    for moment in moments:
        moment.append(swap)
    yield
    for moment in moments:
        if swap in moment:  # opening a file removes it
            moment.remove(swap)
    swap()


def in_3d_view(context: bpy.types.Context) -> bool:
    return not bpy.app.background and context.area is not None and context.area.type == "VIEW_3D"


def region_of(area: bpy.types.Area, kind: str) -> bpy.types.Region:
    return next(region for region in area.regions if region.type == kind)
