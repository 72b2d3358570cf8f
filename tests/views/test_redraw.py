"""A head drawn back over its photo, and what that tells of the head."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from face_from_photo import api
from face_from_photo.cli import main
from face_from_photo.core.outputs import is_own_picture
from face_from_photo.core.shot import UNPICTURED
from face_from_photo.core.views.match import misses_of
from face_from_photo.core.views.render.gbuffer import MASK_CLASSES
from face_from_photo.core.views.verdict import LEAST_MATCH, verdict_of
from face_from_photo.core.vision.labels import Label
from face_from_photo.core.vision.photo import read_photo

ALL = api.HeadOptions().pieces
SMALL = ["--atlas-size", "256"]


@pytest.fixture(scope="module")
def redrawn(astronaut_head):
    (one,) = api.redraw(astronaut_head)
    return one


def lab(pixels):
    return cv2.cvtColor(pixels[..., :3].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def with_shot(head, **changes):
    return replace(head, shots=(replace(head.shots[0], **changes),))


def verdict(head, wanted=ALL, **changes):
    shot = head.shots[0]
    return verdict_of(
        misses_of(head, replace(shot, glimpse=replace(shot.glimpse, **changes)), wanted)
    )


def test_it_lies_on_the_photo_in_its_colours(astronaut, astronaut_head, redrawn):
    photo, classes = read_photo(astronaut).pixels, redrawn.classes
    assert (redrawn.pixels.shape, classes.shape) == ((*photo.shape[:2], 4), photo.shape[:2])
    assert ((redrawn.pixels[..., 3] > 127) != (classes > 0)).mean() < 0.002
    face = (classes > 0) & (classes <= MASK_CLASSES.index("lower lip"))
    assert np.linalg.norm(lab(redrawn.pixels) - lab(photo), axis=2)[face].mean() < 8
    x, y = astronaut_head.shots[0].landmarks[29].astype(int)
    assert MASK_CLASSES[classes[y, x]] == "nose"


def test_it_shows_the_parts_and_nothing_of_the_photo(bald_head):
    (one,) = api.redraw(bald_head.with_maps(lit=np.full((8, 8, 3), 128, np.uint8)))
    assert MASK_CLASSES.index("hair") not in one.classes
    assert np.subtract(*np.quantile(one.pixels[one.classes == 1][:, 1], [0.9, 0.1])) < 20


def test_a_photo_that_was_turned_back_or_read_smaller_is_redrawn_as_it_was_given(bald_head):
    (plain,) = api.redraw(bald_head)
    width, height = bald_head.shots[0].size
    (one,) = api.redraw(with_shot(bald_head, mirrored=True, size=(2 * width, 2 * height)))
    assert one.classes.shape == (2 * height, 2 * width)
    assert (one.classes[::2, ::-2] == plain.classes).mean() > 0.995


def test_another_photo_gets_lamps_from_where_its_light_came(bald_head):
    shot = bald_head.shots[0]
    side = len(shot.glimpse.pixels)
    shaded = shot.glimpse.pixels * np.linspace(1.4, -0.2, side).clip(0, 1)[:, None]
    other = replace(shot, glimpse=replace(shot.glimpse, pixels=shaded.astype(np.uint8)))
    _, one = api.redraw(replace(bald_head, shots=(shot, other)))
    left, right = (
        one.pixels[y, x, 0] for x, y in (shot.landmarks[[[2, 31], [14, 35]]].mean(1)).astype(int)
    )
    assert left > 1.2 * right


def test_a_head_without_its_photos_is_not_redrawn(patch_head, tmp_path):
    with pytest.raises(api.InputError, match="just made from photos"):
        api.save_redrawn(patch_head, tmp_path)


def test_the_command_mirrors_subfolders_and_replaces_nothing(
    astronaut, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos/anna").mkdir(parents=True)
    shutil.copy(astronaut, "photos/anna/J. Smith.png")
    words = ["reconstruct", "photos", "-o", "heads", "--hair", "0", *SMALL]
    assert main([*words, "--redraw", "out"]) == 0
    files = sorted((tmp_path / "out").rglob("*.png"))
    assert [str(one.relative_to(tmp_path / "out").as_posix()) for one in files] == [
        "anna/J. Smith.classes.png",
        "anna/J. Smith.png",
    ]
    assert [Image.open(one).mode for one in files] == ["L", "RGBA"]
    assert all(map(is_own_picture, files))

    assert main([*words, "--redraw", "photos", "--overwrite"]) == 1
    assert "is an input of this run" in capsys.readouterr().err
    assert (tmp_path / "photos/anna/J. Smith.png").read_bytes() == astronaut.read_bytes()
    one = ["reconstruct", "photos/anna/J. Smith.png", "-o", "a.glb", "--redraw", "out/anna"]
    assert main(one) == 1
    assert "already exists" in capsys.readouterr().err
    assert not (tmp_path / "a.glb").exists()


def test_two_photos_of_one_stem_are_refused_before_any_work(tmp_path, capsys):
    photos = [str(tmp_path / name) for name in ("a.jpg", "A.png")]
    assert main(["reconstruct", *photos, "-o", str(tmp_path / "a.glb"), "--redraw", "out"]) == 1
    assert "would both be redrawn" in capsys.readouterr().err


def test_a_good_head_matches_whatever_is_left_off(astronaut_head, bald_head):
    assert astronaut_head.match > 0.85
    assert verdict(bald_head, wanted=()).match > 0.85 > verdict(bald_head).match


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        (Label.OCCLUDER, "something in front of the face hides"),
        (Label.HAIR, "hair hides"),
        (UNPICTURED, "beyond the photo's edge"),
        (Label.BACKGROUND, "does not look like"),
    ],
)
def test_a_hidden_face_is_named_as_the_cause(astronaut_head, label, cause):
    labels = astronaut_head.shots[0].glimpse.labels.copy()
    labels[len(labels) * 7 // 16 :] = label
    found = verdict(astronaut_head, labels=labels)
    assert found.match < LEAST_MATCH
    assert cause in found.cause


def test_a_fit_beside_the_face_and_a_wrong_colour_are_found(astronaut_head):
    glimpse = astronaut_head.shots[0].glimpse
    aside = verdict(astronaut_head, labels=np.roll(glimpse.labels, 10, axis=0))
    assert (aside.match < LEAST_MATCH, aside.cause[:14]) == (True, "the fit failed")
    green = verdict(astronaut_head.with_maps(albedo=np.full((8, 8, 3), (0, 99, 60), np.uint8)))
    assert (green.match < LEAST_MATCH, green.cause[:17]) == (True, "the skin's colour")


def test_a_head_that_does_not_match_is_refused_unless_that_is_accepted(astronaut):
    dark, options = read_photo(astronaut).pixels // 14, api.HeadOptions(atlas_size=256, hair=0)
    with pytest.raises(api.MismatchError, match=r"too dark.*use --accept-mismatch"):
        api.reconstruct(dark, options)
    head = api.reconstruct(dark, replace(options, accept_mismatch=True))
    assert head.match < LEAST_MATCH
    assert [("too dark" in notice.text, notice.failed) for notice in head.notices] == [
        (True, False)
    ]
    (sample,) = api.render_samples(head, "a", api.ViewOptions(views=1, size=16))
    assert sample.labels["match"] == head.match
