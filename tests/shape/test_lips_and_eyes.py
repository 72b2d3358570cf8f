"""Lips, lids and pupils, from the pixels to the finished shape."""

import numpy as np
import pytest

from face_from_photo.core.library.format import load_library
from face_from_photo.core.parts.eyes.seating import FULL_GAZE
from face_from_photo.core.shape.labels import labels_of
from face_from_photo.core.units import MM
from face_from_photo.core.vision import landmarks as lm

GRIN = {"mouthSmile": 0.7, "mouthUpperUp": 0.5, "mouthLowerDown": 0.5}


def seen(shape, landmarks):
    return shape.cameras[0].project(shape.library.landmarks[landmarks].on(shape.posed(0)))[:, :2]


@pytest.mark.parametrize("sample", [1, 5])
def test_closed_lips_are_read_as_the_one_line_between_them(portrait, sample):
    one = portrait(sample)
    points = one.sighting.face.points
    assert lm.lip_gap(points) == 0
    middle = lm.UPPER_INNER_LIP[lm.LIP_MIDDLE]
    assert one.in_mm(abs(points[middle, 1] - one.pixels_of(middle)[:, 1]).mean()) < 0.7


def test_parted_lips_are_read_with_the_teeth_or_the_darkness_between_them(portrait):
    grinning, gaping = portrait(5, **GRIN), portrait(5, jawOpen=0.5)
    for one in (grinning, gaping):
        assert one.miss(one.sighting.face.points[lm.INNER_LIPS], lm.INNER_LIPS) < 2.7


@pytest.mark.parametrize("gaze", [(0.0, 0.0), (4.0, 0.0), (-4.0, 0.0)])
def test_the_pupils_are_read_and_the_eyes_turn_to_them(portrait, fitted, gaze):
    one = portrait(1, gaze=gaze)
    pupils = labels_of(load_library())[[-2, -1]]
    true = one.camera.project(pupils.on(one.posed) + np.r_[gaze, 0] * MM)[:, :2]
    read = one.sighting.face.points[lm.PUPILS, :2]
    assert one.in_mm(np.linalg.norm(read - true, axis=1).max()) < 0.75

    shape = fitted(one).shape
    made = shape.cameras[0].project(pupils.on(shape.posed(0)))[:, :2]
    assert one.in_mm(np.linalg.norm(made - true, axis=1).max()) < 0.75
    leftwards = shape.values[0]["eyeLookOutLeft"] - shape.values[0]["eyeLookInLeft"]
    assert leftwards == pytest.approx(gaze[0] * MM / FULL_GAZE[0], abs=0.25)


def test_half_shut_lids_are_read_as_such(portrait):
    """The mesh network alone leaves them twice as far apart."""
    one, lids = (
        portrait(5, eyeBlink=0.4),
        np.r_[lm.RIGHT_LID_MIDDLES, lm.MIRROR[lm.RIGHT_LID_MIDDLES]],
    )
    read, true = (
        np.diff(y)[::2] for y in (one.sighting.face.points[lids, 1], one.pixels_of(lids)[:, 1])
    )
    assert one.in_mm(abs(read - true).max()) < 1


@pytest.mark.parametrize("keys", [{}, GRIN], ids=["neutral", "grin"])
def test_lids_and_lips_lie_on_those_of_the_photo(portrait, fitted, keys):
    one = portrait(5, **keys)
    for edges, bound in ((lm.EYES, 0.65), (lm.INNER_LIPS, 0.25)):
        misses = seen(fitted(one).shape, edges) - one.sighting.face.points[edges, :2]
        assert one.in_mm(np.linalg.norm(misses, axis=1).mean()) < bound


def test_a_grin_goes_into_the_keys_and_leaves_the_neutral_lips_closed(portrait, fitted):
    one = portrait(5, **GRIN)
    shape = fitted(one).shape
    assert one.error(shape.vertices) < 2.45
    assert -0.5 * MM < lm.lip_gap(shape.library.landmarks.on(shape.vertices)) <= 0
    assert shape.values[0]["mouthSmileLeft"] == pytest.approx(0.85, abs=0.1)


def test_the_whole_of_a_smile_is_found(portrait, fitted):
    assert fitted(portrait(5, **GRIN)).estimate.smile(0) > 0.44
