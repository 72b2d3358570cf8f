"""The parser, on the example photo as it is and as it could have been taken, and on real people."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image
from real_people import DATA, needs_data

from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.faces import choose_face
from face_from_photo.core.vision.labels import FACE, GLASSES, Label
from face_from_photo.core.vision.photo import Photo, read_photo
from face_from_photo.core.vision.sighting import Sighting

CHEEKS = [50, 280]


@pytest.fixture(scope="module")
def seen(repository):
    photo = read_photo(repository / "examples/astronaut.png")
    return Sighting(photo, choose_face(photo))


def labels_of(sighting):
    regions, size = sighting.regions, sighting.photo.pixels.shape[1::-1]
    return np.argmax([regions.warped(one, np.zeros(2), 1, size) for one in regions.shares], axis=0)


def with_pixels(sighting, pixels):
    return Sighting(Photo("", np.ascontiguousarray(pixels, np.uint8)), sighting.face)


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


def test_each_part_is_where_the_landmarks_say(seen):
    labels, points = labels_of(seen), seen.face.points[:, :2]
    up = points[lm.FOREHEAD] - points[lm.CHIN]
    places = {
        Label.SKIN: points[CHEEKS[0]],
        Label.EYES: points[lm.PUPILS[0]],
        Label.TEETH: points[[lm.UPPER_LIP_BOTTOM, lm.LOWER_LIP_TOP]].mean(0),
        Label.LIPS: points[[lm.LOWER_LIP_TOP, lm.LOWER_LIP_BOTTOM]].mean(0),
        Label.HAIR: points[lm.FOREHEAD] + 0.3 * up,
        Label.CLOTHES: points[lm.CHIN] - 0.8 * up,
        Label.BACKGROUND: points[lm.FOREHEAD] + np.array([110, 0]),
    }
    assert [labels[int(y), int(x)] for x, y in places.values()] == list(places)
    assert np.isin(labels, [*GLASSES, Label.HEADWEAR, Label.BEARD]).sum() < 30


def test_the_shares_sum_to_one_in_the_photo_and_to_zero_beyond_it(seen):
    regions = seen.regions
    assert 0.5 < regions.pictured.mean() < 1
    np.testing.assert_allclose(regions.shares.sum(0), regions.pictured, atol=1e-4)


@pytest.mark.parametrize(
    "mix", [np.diag([0.74, 0.62, 0.48]), np.diag([0.3, 0.35, 0.45]), np.full((3, 3), 1 / 3)]
)
def test_the_light_and_the_film_change_little(seen, mix):
    changed = with_pixels(seen, seen.photo.pixels @ mix)
    before, after = labels_of(seen), labels_of(changed)
    assert overlap(before == Label.HAIR, after == Label.HAIR) > 0.85
    assert overlap(np.isin(before, FACE), np.isin(after, FACE)) > 0.92
    assert changed.regions.coloured == (mix[0, 1] == 0)


def test_a_thing_before_the_cheek_is_no_skin(seen):
    x, y = seen.face.points[CHEEKS[0], :2].astype(int)
    bar = cv2.line(np.zeros(seen.photo.pixels.shape[:2], np.uint8), (x, y), (x - 20, y + 70), 1, 14)
    labels = labels_of(
        with_pixels(seen, np.where(bar[..., None], (40, 70, 190), seen.photo.pixels))
    )
    on_face = np.isin(labels_of(seen), FACE)
    assert (labels[on_face & (bar > 0)] == Label.OCCLUDER).mean() > 0.85
    assert np.isin(labels[on_face & (bar == 0)], FACE).mean() > 0.95


def test_of_twins_only_the_one_that_is_meant_is_labelled(seen):
    left, right = seen.photo.pixels[:, :300], seen.photo.pixels[:, 150:]
    both = with_pixels(seen, np.hstack([left, right]))
    moved = replace(seen.face, points=seen.face.points + np.array([150, 0, 0]))
    for meant, other in ((seen.face, moved), (moved, seen.face)):
        regions = Sighting(both.photo, meant).regions
        assert regions.at(regions.of(*FACE), meant.points[CHEEKS, :2]).min() > 0.9
        assert regions.at(regions.of(*FACE), other.points[CHEEKS, :2]).max() < 0.1


@needs_data
def test_hair_is_found_where_people_outlined_it():
    overlaps = []
    for path in sorted((DATA / "parts/photos").iterdir())[::8]:
        outlined, photo = (
            np.array(Image.open(DATA / f"parts/labels/{path.stem}.png")),
            read_photo(path),
        )
        if (outlined == 10).mean() > 0.02:
            found = labels_of(Sighting(photo, choose_face(photo))) == Label.HAIR
            overlaps.append(overlap(found, outlined == 10))
    assert np.median(overlaps) > 0.85
