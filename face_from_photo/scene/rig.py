"""A view's camera and lamps as Blender objects: for Cycles, and as the rig beside a head."""

import math
from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ..core.geometry.camera import Camera
from ..core.views.lighting import Lamp, angles_of
from ..core.views.plan import View
from ..core.views.presets import LampPreset, LightPreset, Setup
from ..core.views.spread import fixed
from .frames import camera_matrix, from_blender, to_blender
from .photo_camera import SENSOR_MM

RIG = "face_from_photo_rig"  # marks the objects of a rig; on its camera, it holds the ambient level
LAMP_DISTANCE = 0.5  # metres; it only shows, as the lamps are suns


def aim_camera(viewer: bpy.types.Object, camera: Camera) -> None:
    width, height = camera.size
    lens = viewer.data
    lens.sensor_fit, lens.sensor_height = "VERTICAL", SENSOR_MM
    lens.lens = camera.focal * SENSOR_MM / height
    lens.shift_x, lens.shift_y = (camera.centre - (width / 2, height / 2)) / (-height, height)
    viewer.matrix_basis = Matrix(camera_matrix(camera).tolist())


def aim_lamp(holder: bpy.types.Object, lamp: Lamp) -> None:
    towards, peak = Vector(to_blender(lamp.direction)), float(lamp.colour.max())
    holder.location = towards * LAMP_DISTANCE
    holder.rotation_euler = towards.to_track_quat("Z", "Y").to_euler()
    holder.data.color = lamp.colour / peak if peak else (1, 1, 1)
    holder.data.energy, holder.data.angle = math.pi * peak, math.radians(lamp.size)


def add_camera(collection: bpy.types.Collection, name: str) -> bpy.types.Object:
    viewer = bpy.data.objects.new(name, bpy.data.cameras.new(name))
    viewer.data.clip_start, viewer.data.display_size = 0.01, 0.08
    collection.objects.link(viewer)
    return viewer


def add_lamp(collection: bpy.types.Collection, name: str) -> bpy.types.Object:
    holder = bpy.data.objects.new(name, bpy.data.lights.new(name, "SUN"))
    collection.objects.link(holder)
    return holder


def rig_camera(head: bpy.types.Object) -> bpy.types.Object | None:
    return next(iter(_parts(head, "CAMERA")), None)


def show_rig(head: bpy.types.Object, view: View) -> bpy.types.Object:
    """Stand a view's camera and lamps round a head, as its children. Gives the camera."""
    collection, lamps = head.users_collection[0], _parts(head, "LIGHT")
    viewer = rig_camera(head) or add_camera(collection, f"{head.name} View Camera")
    wanted = view.lighting.lamps
    _remove(lamps[len(wanted) :])
    lamps = lamps[: len(wanted)]
    lamps += [add_lamp(collection, f"{head.name} Lamp") for _ in wanted[len(lamps) :]]
    for holder, lamp in zip(lamps, wanted, strict=True):
        aim_lamp(holder, lamp)
    for part in (viewer, *lamps):
        # Hidden from renders, the rig adds no light to the artist's own shots.
        part.parent, part.hide_render, part[RIG] = head, True, 0.0
    aim_camera(viewer, view.camera)
    viewer.data.clip_start, viewer.data.clip_end = 0.01 * head.scale.x, 100 * head.scale.x
    viewer[RIG] = 0.3 if view.lighting.environment else float(view.lighting.ambient.mean())
    return viewer


def remove_rig(head: bpy.types.Object) -> None:
    _remove([*_parts(head, "CAMERA"), *_parts(head, "LIGHT")])


def read_lights(head: bpy.types.Object) -> LightPreset:
    """The rig's lamps as the artist has turned, coloured, copied or deleted them."""
    lamps = []
    for holder in _parts(head, "LIGHT"):
        local = head.matrix_world.inverted_safe() @ holder.matrix_world
        azimuth, elevation = angles_of(from_blender(np.array(local.col[2][:3])))
        strength = min(max(holder.data.energy / math.pi, 0), 100)
        numbers = azimuth, elevation, strength, math.degrees(getattr(holder.data, "angle", 0.2))
        azimuths, elevations, strengths, sizes = (fixed(round(number, 3)) for number in numbers)
        colour = tuple(round(min(channel, 10), 4) for channel in holder.data.color)
        lamps.append(LampPreset(azimuths, elevations, strengths, sizes, colour))
    viewer = rig_camera(head)
    ambient = fixed(round(viewer[RIG], 3) if viewer else 0)
    return LightPreset(setups=(Setup(tuple(lamps), ambient, follow="head"),))


def _parts(head: bpy.types.Object, kind: str) -> list[bpy.types.Object]:
    return [child for child in head.children if RIG in child and child.type == kind]


def _remove(parts: Sequence[bpy.types.Object]) -> None:
    bpy.data.batch_remove([*parts, *(part.data for part in parts if part.data.users == 1)])
