import shutil

import bpy
import pytest

import face_from_photo
from face_from_photo import api
from face_from_photo.ui.recognition.operators import CURVE

operators = bpy.ops.face_from_photo


@pytest.fixture
def settings(empty_scene):
    face_from_photo.register()
    yield bpy.context.window_manager.face_from_photo_recognition
    face_from_photo.unregister()


def test_the_panel_trains_identifies_and_evaluates_as_the_api_does(settings, astronaut, tmp_path):
    (tmp_path / "people").mkdir()
    photo = tmp_path / "people" / "Eileen.png"
    shutil.copy(astronaut, photo)
    settings.dataset = settings.probes = str(photo.parent)
    settings.model = str(tmp_path / "model.npz")
    assert operators.train() == {"FINISHED"}
    assert "1 person" in settings.result
    operators.identify(filepath=str(photo))
    _, score = api.identify(api.load_model(tmp_path / "model.npz"), photo).ranking[0]
    assert settings.result.split() == ["Eileen.png:", "Eileen", f"{score:.3f}", "Eileen"]
    operators.evaluate()
    assert "Rank 1: 100.0%" in settings.result
    assert bpy.data.images[CURVE].size[0] > 0


def test_buttons_say_what_they_lack_and_no_file_is_replaced(settings, tmp_path):
    with pytest.raises(RuntimeError, match="Choose a training set"):
        operators.train()
    (tmp_path / "model.npz").write_text("mine")
    settings.dataset = settings.probes = settings.model = str(tmp_path)
    with pytest.raises(RuntimeError, match="already exists"):
        operators.train()
    with pytest.raises(RuntimeError, match="not a model"):
        operators.evaluate()
    assert (tmp_path / "model.npz").read_text() == "mine"
