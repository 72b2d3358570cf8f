import bpy
import pytest

import face_from_photo


@pytest.fixture
def settings(empty_scene):
    """The panel's settings, with the extension enabled in an empty file."""
    face_from_photo.register()
    bpy.context.window_manager.face_from_photo.atlas_size = "512"
    yield bpy.context.window_manager.face_from_photo
    face_from_photo.unregister()
