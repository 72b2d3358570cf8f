"""Recognition on the London set, where FACE_FROM_PHOTO_DATA names a folder that holds it."""

import shutil

import pytest
from PIL import Image
from real_people import DATA, needs_data

from face_from_photo import api
from face_from_photo.core.vision.faces import choose_face
from face_from_photo.core.vision.photo import read_photo

pytestmark = needs_data

PEOPLE = 8


@pytest.fixture(scope="module")
def london():
    """The folders of the first people."""
    return sorted(path.parent for path in DATA.glob("london/*/neutral_front.jpg"))[:PEOPLE]


def test_views_from_one_front_photo_teach_the_side(london, tmp_path):
    photos, probes = tmp_path / "photos", tmp_path / "probes"
    photos.mkdir()
    for folder in london:
        shutil.copyfile(folder / "neutral_front.jpg", photos / f"{folder.name}.jpg")
        (probes / folder.name).mkdir(parents=True)
        for photo in folder.glob("*_profile.jpg"):
            shutil.copyfile(photo, probes / folder.name / photo.name)
    options = api.ViewOptions(views=24, engine="raster")
    api.render_dataset(api.find_people(photos), tmp_path / "set", options, jobs=1)
    with_views, without = (
        api.evaluate(api.train(folder).model, probes) for folder in (tmp_path / "set", photos)
    )
    assert (with_views.probes, with_views.notices) == (4 * PEOPLE, ())
    assert with_views.rank[0] >= 0.65  # chance is 0.125
    assert without.rank[0] <= with_views.rank[0] - 0.25


def test_side_photos_and_no_others_are_side_views(london):
    for photo in (photo for folder in london for photo in folder.glob("neutral_*.jpg")):
        assert choose_face(read_photo(photo)).is_turned == ("profile" in photo.name), photo


def test_two_people_in_one_subfolder_are_not_enrolled_as_one(london, tmp_path, run):
    photos, model = tmp_path / "photos", tmp_path / "model.npz"
    for name, people in {"mixed": london[:2], "true": london[2:3] * 2}.items():
        (photos / name).mkdir(parents=True)
        for folder, mood in zip(people, ("neutral", "smiling"), strict=True):
            shutil.copy(folder / f"{mood}_front.jpg", photos / name)
    status, printed, errors = run("train", photos, "-o", model)
    assert (status, api.load_model(model).names) == (1, ("true",))
    assert "2 different people" in errors
    assert "1 person from 2 images" in printed
    assert run("train", photos, "-o", model, "--overwrite", "--same-person")[0] == 0
    assert api.load_model(model).names == ("mixed", "true")


@pytest.mark.parametrize("view", ["front", "left_3quarter", "right_profile"])
def test_a_couple_is_not_enrolled_as_one_of_them(view, london, tmp_path):
    one, other = (Image.open(folder / f"smiling_{view}.jpg") for folder in london[:2])
    both = Image.new("RGB", (2 * one.width, one.height), "white")
    both.paste(one.resize((one.width * 7 // 8, one.height * 7 // 8)))
    both.paste(other, (one.width, 0))
    both.save(tmp_path / "anna.jpg")
    one.save(tmp_path / "alone.jpg")
    training = api.train(tmp_path)
    assert training.model.names == ("alone",)
    assert training.failures == (
        f"{tmp_path / 'anna.jpg'}: 2 faces, and none stands out; crop it to one",
    )
