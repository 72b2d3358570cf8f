"""Placing a face at any turn, telling a side view, and noticing a second face."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

from face_from_photo import api
from face_from_photo.core.recognition.reading import ENOUGH, read_person
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.crops.locate import locate
from face_from_photo.core.vision.crops.placement import USED, from_landmarks
from face_from_photo.core.vision.crops.rivals import main_face
from face_from_photo.core.vision.faces import choose_face
from face_from_photo.core.vision.photo import Photo, read_photo
from face_from_photo.core.vision.windows import Pyramid


@pytest.fixture(scope="module")
def portrait(astronaut):
    return Image.open(astronaut).convert("RGB").crop((130, 20, 322, 212))


def couple(one, other, share, size=(420, 220), zoom=1):
    """`one` at the top left, and `other` mirrored and of a share of its size at the far corner."""
    picture = Image.new("RGB", size, "grey")
    side = round(one.width * zoom)
    picture.paste(one.resize((side, side)), (10, 10))
    side = round(side * share)
    picture.paste(ImageOps.mirror(other).resize((side, side)), (size[0] - side, size[1] - side))
    return picture


def face_of(picture, **options):
    pixels = np.asarray(picture)
    return main_face(Photo("", pixels), Pyramid(pixels), **options)


def test_faces_are_placed_from_the_front_to_the_side(astronaut_head, turned):
    for sample in api.render_samples(astronaut_head, "a", turned(0, 30, -60, 75)):
        true = from_landmarks(np.array(sample.labels["landmarks_68"]), sample.labels["yaw"])
        location = locate(Photo("", sample.pixels), Pyramid(sample.pixels))
        found = location.placement
        assert location.found
        assert (abs(found.step_to(true)) < [0.05, 0.05, 0.12, 0.15, 0.3]).all()


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_photo_on_its_side_is_placed_upright(astronaut, quarters):
    pixels = np.ascontiguousarray(np.rot90(read_photo(astronaut).pixels[:256, 100:356], quarters))
    location = locate(Photo("", pixels), Pyramid(pixels))
    found = location.placement
    assert location.found
    assert abs(np.angle(found.across * 1j**quarters)) < 0.2


def test_side_views_are_told_from_three_quarter_ones(astronaut_head, turned):
    for sample in api.render_samples(astronaut_head, "a", turned(0, 40, -40, 85, -85, size=256)):
        yaw, face = sample.labels["yaw"], choose_face(Photo("", sample.pixels))
        assert face.is_turned == (abs(yaw) > 80)
        assert lm.yaw(face.points) == pytest.approx(yaw, abs=12)
        true = np.array(sample.labels["landmarks_68"])[USED]
        misses = np.linalg.norm(face.points[lm.MULTI_PIE[USED], :2] - true, axis=1)
        assert misses.mean() < 0.04 * np.ptp(true[:, 1])


@pytest.mark.parametrize("hurried", [False, True])
@pytest.mark.parametrize("share", [1, 0.7, 0.45])
@pytest.mark.parametrize(
    ("size", "zoom", "turn"),
    [((420, 220), 1, 0), ((420, 220), 1, 90), ((1000, 600), 1.8, 0), ((1600, 900), 1.4, 0)],
    ids=["close", "sideways", "one at the detector's limit", "small faces"],
)
def test_a_rival_is_what_a_head_would_refuse(portrait, share, size, zoom, turn, hurried):
    picture = couple(portrait, portrait, share, size, zoom).rotate(turn, expand=True)
    assert face_of(picture, hurried=hurried).contested == (2 if share > 0.6 else 0)
    photo = Photo("", np.asarray(picture))
    if share > 0.6:
        with pytest.raises(api.InputError, match="none stands out"):
            choose_face(photo, unattended=True)
    else:
        chosen = choose_face(photo, unattended=True).window
        at = face_of(picture, hurried=hurried).placement
        assert abs(at.centre - complex(chosen.x, chosen.y)) < 0.2 * chosen.side


def test_a_side_view_is_a_rival_too(portrait, astronaut_head, turned):
    (side,) = api.render_samples(astronaut_head, "a", turned(85, size=256))
    side = Image.fromarray(side.pixels)
    assert face_of(couple(portrait, side, 1.3, (520, 280))).contested == 2
    assert face_of(couple(side, portrait, 0.75, (520, 280))).contested == 2


def test_train_refuses_a_couple_and_the_others_tell_of_it(portrait, home, tmp_path, run):
    people, model = tmp_path / "people", tmp_path / "model.npz"
    shutil.copytree(home / "probes/c", people / "c")
    for name in ("anna.jpg", "c/party.jpg"):
        couple(portrait, portrait, 0.85).save(people / name)
    status, out, err = run("train", people, "-o", model)
    assert (status, api.load_model(model).names) == (1, ("c",))
    assert "from 3 images" in out
    assert err.splitlines() == [
        f"error: {people / name}: 2 faces, and none stands out; crop it to one"
        for name in ("anna.jpg", "c/party.jpg")
    ]
    note = f"note: {people / 'c/party.jpg'}: 2 faces, and none stands out; the largest was used"
    for words in (["identify", model, people / "c"], ["evaluate", model, people]):
        status, _, err = run(*words)
        assert (status, note in err.splitlines()) == (0, True)
    assert "none stands out" in api.identify(model, people / "anna.jpg").notes[0]

    pictures = [(people / "c/0.png", None)] * ENOUGH + [(people / "anna.jpg", None)]
    crops, (notice,) = read_person(pictures, hurried=True)
    assert (len(crops), notice.failed, "anna.jpg" in notice.text) == (ENOUGH, True, True)
