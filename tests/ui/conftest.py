import pytest

import face_from_photo


@pytest.fixture
def settings(empty_scene):
    """The panel's settings, with the extension enabled in an empty file."""
    import bpy

    face_from_photo.register()
    bpy.context.window_manager.face_from_photo.atlas_size = "512"
    yield bpy.context.window_manager.face_from_photo
    face_from_photo.unregister()


@pytest.fixture
def shown():
    """Gives the text of each message that the panel holds."""
    import bpy

    def texts():
        topics = bpy.context.window_manager.face_from_photo_messages
        return [message.text for topic in topics for message in topic.messages]

    return texts
