import json
import shutil
from pathlib import Path

import bpy
import pytest
from PIL import Image

from face_from_photo import api
from face_from_photo.ui.recognition.operators import CURVE

operators = bpy.ops.face_from_photo


@pytest.fixture
def recognition(settings):
    return bpy.context.window_manager.face_from_photo_recognition


@pytest.fixture
def trained(recognition, astronaut_head, astronaut, tmp_path):
    """A model of two people, "Eileen" and "Other", and the dataset that it learnt from."""
    wide = api.add_head(astronaut_head)
    wide.data.transform(
        [[1.3, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0.85, 0], [0, 0, 0, 1]], shape_keys=True
    )
    heads = {"Eileen": astronaut_head, "Other": api.read_head(wide)}
    api.render_dataset(
        heads, tmp_path / "set", api.ViewOptions(views=4, size=128, cameras="frontal"), jobs=1
    )
    recognition.dataset, recognition.model = str(tmp_path / "set"), str(tmp_path / "model.npz")
    assert operators.train() == {"FINISHED"}
    return tmp_path / "model.npz"


def test_the_panel_identifies_and_evaluates_as_the_api_does(
    recognition, trained, astronaut, tmp_path, shown
):
    assert "2 people from 8 images" in recognition.result
    # The model has seen none of these. All show Eileen, so the one under Other is a miss.
    photo, probes = Image.open(astronaut).convert("RGB"), tmp_path / "probes"
    for name, side in (
        ("Eileen/a.jpg", 512),
        ("Eileen/b.jpg", 400),
        ("Eileen/c.jpg", 450),
        ("Other/d.jpg", 480),
    ):
        (probes / name).parent.mkdir(parents=True, exist_ok=True)
        photo.resize((side, side)).save(probes / name)
    recognition.probes = str(probes)
    operators.evaluate()
    assert recognition.result.splitlines() == ["4 probes", "Rank 1: 75.0%", "Rank 2: 100.0%"]
    assert bpy.data.images[CURVE].size[0] > 0

    operators.identify(filepath=str(astronaut))
    who = api.identify(trained, astronaut)
    (_, first), (_, second) = who.ranking
    ranking = [f"{first:.3f}", "Eileen", f"{second:.3f}", "Other"]
    assert recognition.result.split() == ["astronaut.png:", who.verdict, *ranking]

    for name in ("bad.jpg", "worse.jpg"):
        (probes / "Eileen" / name).write_text("no photo")
    operators.identify(directory=str(probes / "Eileen"))
    named = [Path(text.split(": ")[0]).name for text in shown()]
    assert named == ["bad.jpg", "worse.jpg", "a.jpg", "b.jpg", "c.jpg"]


def test_a_person_is_removed_from_the_set_and_from_the_model(trained, tmp_path):
    with pytest.raises(RuntimeError, match="Nobody"):
        operators.remove_person(person="Nobody")
    assert operators.remove_person(person="Other") == {"FINISHED"}
    assert list(api.load_model(trained).names) == ["Eileen"]
    assert list(json.loads((tmp_path / "set/dataset.json").read_text())["people"]) == ["Eileen"]
    assert not list((tmp_path / "set").rglob("Other*"))


def test_buttons_say_what_they_lack_and_no_file_is_replaced(recognition, tmp_path):
    with pytest.raises(RuntimeError, match="Choose a training set"):
        operators.train()
    (tmp_path / "model.npz").write_text("mine")
    recognition.dataset = recognition.probes = recognition.model = str(tmp_path)
    with pytest.raises(RuntimeError, match="already exists"):
        operators.train()
    with pytest.raises(RuntimeError, match="not a model"):
        operators.evaluate()
    assert (tmp_path / "model.npz").read_text() == "mine"


def test_a_model_never_replaces_a_photo(recognition, astronaut, tmp_path):
    photo = shutil.copy(astronaut, tmp_path / "Eileen.png")
    recognition.dataset, recognition.model = str(tmp_path), str(photo)
    with pytest.raises(RuntimeError, match="is an input"):
        operators.train(overwrite=True)
    assert photo.read_bytes() == astronaut.read_bytes()
