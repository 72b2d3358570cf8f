"""Textures of real people, from the folder that FACE_FROM_PHOTO_DATA names."""

from functools import cache

import cv2
import numpy as np
import pytest
from real_people import DATA, needs_data

from face_from_photo.core.colour import LUMINANCE
from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.vision.masks import filled
from face_from_photo.core.vision.photo import read_photo

pytestmark = needs_data

LIBRARY = load_library()
ZONES = zones_of(LIBRARY)
X, Y, Z = LIBRARY.mean.T
CHEEKS = (ZONES.from_face == 0) & (ZONES.from_features > 0.015) & (abs(Y) < 0.015)
BACK = ZONES.skin & (Z < -0.06) & (Y > 0.03)
UNDER_JAW = ZONES.skin & (Y < -0.06) & (ZONES.from_face > 0.01) & (ZONES.from_face < 0.018)


@pytest.fixture(scope="module")
def head(head_of):
    return cache(lambda name: head_of(read_photo(DATA / name).pixels))


@pytest.fixture(scope="module")
def against_cheeks(head, colour_of):
    """The brightness of a zone of the albedo, over that of the cheeks."""

    def ratio(name, zone):
        own, cheeks = (colour_of(head(name), one) @ LUMINANCE for one in (zone, CHEEKS))
        return own / cheeks

    return ratio


@pytest.mark.parametrize(
    "name",
    ["london/001/neutral_front.jpg", "london/042/smiling_front.jpg", "wild/dark_skin_dim.jpg"],
)
def test_the_lit_head_is_its_photo_again_and_the_albedo_keeps_its_tone(head, name, draw):
    made = head(name)
    photo, points = made.maps["photo"], made.camera.project(made.landmarks.on(made.posed()))
    face = filled(cv2.convexHull(points[17:68, :2].astype(np.float32))[:, 0], made.camera.size)
    lit, albedo = (draw(made, made.camera, one)[face].astype(float) for one in ("lit", "albedo"))
    assert abs(lit - photo[face]).mean() < 3
    well_lit = np.quantile(photo[face], 0.7, axis=0)
    np.testing.assert_allclose(np.median(albedo, axis=0), well_lit, rtol=0.15)


def test_a_beard_goes_on_under_the_jaw_and_a_shadow_does_not(against_cheeks):
    assert against_cheeks("wild/full_dark_beard.jpg", UNDER_JAW) < 0.7
    assert against_cheeks("london/001/neutral_front.jpg", UNDER_JAW) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(
    "name", ["wild/bald_dark_skin_smile.jpg", "wild/over_shoulder_long_dark_hair.jpg"]
)
def test_the_scalp_and_the_ears_have_the_skins_tone(against_cheeks, name):
    assert against_cheeks(name, BACK) == pytest.approx(1, abs=0.15)
    assert against_cheeks(name, ZONES.ears) == pytest.approx(0.9, abs=0.15)
