"""The camera that sees a head as its photo does, with the photo as its background."""

import bpy
from mathutils import Matrix

from ..core.geometry.camera import Camera
from .frames import camera_matrix

SENSOR_MM = 24.0


def add_photo_camera(
    owner: bpy.types.Object, camera: Camera, photo: bpy.types.Image
) -> bpy.types.Object:
    """Parent a camera to a head object, in the same collection."""
    lens = bpy.data.cameras.new(f"{owner.name} Photo Camera")
    set_lens(lens, camera)
    lens.clip_start, lens.clip_end = 0.01 * owner.scale.x, 100 * owner.scale.x
    lens.display_size = 0.05

    lens.show_background_images = True
    background = lens.background_images.new()
    background.image, background.frame_method, background.display_depth = photo, "FIT", "FRONT"

    viewer = bpy.data.objects.new(lens.name, lens)
    viewer.parent = owner
    viewer.matrix_basis = Matrix(camera_matrix(camera).tolist())
    owner.users_collection[0].objects.link(viewer)
    return viewer


def set_lens(lens: bpy.types.Camera, camera: Camera) -> None:
    width, height = camera.size
    # Fitted to the height, it matches in any frame as wide as the photo or wider.
    lens.sensor_fit, lens.sensor_height = "VERTICAL", SENSOR_MM
    lens.lens = camera.focal * SENSOR_MM / height
    lens.shift_x = (width / 2 - camera.centre[0]) / height
    lens.shift_y = (camera.centre[1] - height / 2) / height


def fit_background(viewer: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """Make the photo as high as the frame, whatever the scene's resolution."""
    background = viewer.data.background_images[0]
    width, height = background.image.size
    narrower = scene.render.resolution_x * height < scene.render.resolution_y * width
    background.frame_method = "CROP" if narrower else "FIT"
