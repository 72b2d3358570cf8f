"""A view's camera and lamps as Blender objects: for Cycles, and as the rig beside a head."""

import math
import time
from collections.abc import Callable, Sequence

import bpy
import numpy as np
from mathutils import Vector

from ..core.geometry.camera import Camera
from ..core.head import Head
from ..core.views.plan.lighting import Lamp, angles_of
from ..core.views.plan.presets import LampPreset, LightPreset, Setup
from ..core.views.plan.spread import fixed
from .frames import from_blender, to_blender
from .lens import aim_camera
from .reading import read_head
from .stored import RIG, rig_camera, rig_objects

LAMP_DISTANCE = 0.5  # metres; it only shows, as the lamps are suns
CAMERA_SIZE = 0.08  # metres, of its pyramid in the viewport
DRAG_SECONDS = 1.5

_recent: dict[int, tuple[float, Head]] = {}  # by object: until when it serves, and the head


def aim_lamp(holder: bpy.types.Object, lamp: Lamp) -> None:
    towards, peak = Vector(to_blender(lamp.direction)), float(lamp.colour.max())
    holder.location = towards * LAMP_DISTANCE
    holder.rotation_euler = towards.to_track_quat("Z", "Y").to_euler()
    holder.data.color = lamp.colour / peak if peak else (1, 1, 1)
    holder.data.energy, holder.data.angle = math.pi * peak, math.radians(lamp.size)


def add_camera(collection: bpy.types.Collection, name: str) -> bpy.types.Object:
    viewer = bpy.data.objects.new(name, bpy.data.cameras.new(name))
    viewer.data.display_size = CAMERA_SIZE
    collection.objects.link(viewer)
    return viewer


def add_lamp(collection: bpy.types.Collection, name: str) -> bpy.types.Object:
    holder = bpy.data.objects.new(name, bpy.data.lights.new(name, "SUN"))
    collection.objects.link(holder)
    return holder


def recent_head(head: bpy.types.Object) -> Head:
    """`read_head`, which is too slow for each step of a drag, so one reading serves a while."""
    if time.monotonic() > _recent.get(head.session_uid, (0.0, None))[0]:
        _recent.clear()
        _recent[head.session_uid] = 0.0, read_head(head)
    _recent[head.session_uid] = time.monotonic() + DRAG_SECONDS, _recent[head.session_uid][1]
    return _recent[head.session_uid][1]


def show_camera(head: bpy.types.Object, camera: Camera) -> bpy.types.Object:
    """Stand the rig's camera where a view is taken from."""
    viewer = rig_camera(head) or _add_object(head, add_camera, "View Camera")
    aim_camera(viewer, camera)
    return viewer


def show_lamps(head: bpy.types.Object, lamps: Sequence[Lamp]) -> None:
    holders = rig_objects(head, "LIGHT")
    _remove(holders[len(lamps) :])
    holders += [_add_object(head, add_lamp, "Lamp") for _ in lamps[len(holders) :]]
    for holder, lamp in zip(holders, lamps, strict=False):
        aim_lamp(holder, lamp)


def remove_rig(head: bpy.types.Object) -> None:
    _remove([*rig_objects(head, "CAMERA"), *rig_objects(head, "LIGHT")])


def read_lights(head: bpy.types.Object, ambient: float) -> LightPreset:
    """The rig's lamps as the artist has turned, coloured, copied or deleted them."""
    lamps = []
    for holder in rig_objects(head, "LIGHT"):
        local = head.matrix_world.inverted_safe() @ holder.matrix_world
        azimuth, elevation = angles_of(from_blender(np.array(local.col[2][:3])))
        strength = min(max(holder.data.energy / math.pi, 0), 100)
        numbers = azimuth, elevation, strength, math.degrees(getattr(holder.data, "angle", 0.2))
        azimuths, elevations, strengths, sizes = (fixed(round(number, 3)) for number in numbers)
        colour = tuple(round(min(channel, 10), 4) for channel in holder.data.color)
        lamps.append(LampPreset(azimuths, elevations, strengths, sizes, colour))
    setup = Setup(tuple(lamps), fixed(round(ambient, 3)), follow="head")
    return LightPreset(setups=(setup,))


def _add_object(
    head: bpy.types.Object,
    add: Callable[[bpy.types.Collection, str], bpy.types.Object],
    role: str,
) -> bpy.types.Object:
    made = add(head.users_collection[0], f"{head.name} {role}")
    # Hidden from renders, the rig adds no light to the artist's own shots.
    made.parent, made.hide_render, made[RIG] = head, True, True
    return made


def _remove(objects: Sequence[bpy.types.Object]) -> None:
    bpy.data.batch_remove([*objects, *(one.data for one in objects if one.data.users == 1)])
