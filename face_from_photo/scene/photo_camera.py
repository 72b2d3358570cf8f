"""The camera that sees a head as its photo does, with the photo as its background."""

import bpy

from ..core.geometry.camera import Camera
from .lens import aim_camera
from .stored import make_part

DISPLAY_SIZE = 0.05  # metres, of the camera's pyramid in the viewport


def add_photo_camera(
    owner: bpy.types.Object, camera: Camera, photo: bpy.types.Image
) -> bpy.types.Object:
    """Parent a camera to a head object, in the same collection."""
    lens = bpy.data.cameras.new(f"{owner.name} Photo Camera")
    lens.display_size = DISPLAY_SIZE
    lens.show_background_images = True
    background = lens.background_images.new()
    background.image, background.frame_method, background.display_depth = photo, "FIT", "FRONT"

    viewer = bpy.data.objects.new(lens.name, lens)
    make_part(viewer, owner)
    aim_camera(viewer, camera)
    owner.users_collection[0].objects.link(viewer)
    return viewer


def fit_background(viewer: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """Make the photo as high as the frame, whatever the scene's resolution."""
    background = viewer.data.background_images[0]
    width, height = background.image.size
    narrower = scene.render.resolution_x * height < scene.render.resolution_y * width
    background.frame_method = "CROP" if narrower else "FIT"
