"""A pinhole camera as a Blender camera."""

import bpy
from mathutils import Matrix

from ..core.geometry.camera import Camera
from .frames import camera_matrix

SENSOR_MM = 24.0  # high, as a full frame is
CLIP = (0.01, 100.0)  # metres


def set_lens(lens: bpy.types.Camera, camera: Camera) -> None:
    width, height = camera.size
    # Fitted to the height, it matches in any frame as wide as the picture or wider.
    lens.sensor_fit, lens.sensor_height = "VERTICAL", SENSOR_MM
    lens.lens = camera.focal * SENSOR_MM / height
    lens.shift_x = (width / 2 - camera.centre[0]) / height
    lens.shift_y = (camera.centre[1] - height / 2) / height


def aim_camera(viewer: bpy.types.Object, camera: Camera) -> None:
    """For a camera whose parent is the head, or that has none where the head is at the origin."""
    set_lens(viewer.data, camera)
    viewer.matrix_basis = Matrix(camera_matrix(camera).tolist())
    units_per_metre = viewer.parent.scale.x if viewer.parent else 1
    viewer.data.clip_start, viewer.data.clip_end = (metres * units_per_metre for metres in CLIP)
