"""How close the fit comes, in millimetres, to heads that are known.

Each bound is about a tenth above what the fit reaches.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_less

from face_from_photo.core.geometry.alignment import align
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import load_library
from face_from_photo.core.pipeline.sightings import find_sightings
from face_from_photo.core.units import MM
from face_from_photo.core.vision import landmarks as lm

SAMPLES = range(6)
# Down the middle of the face, from the brow to the chin.
PROFILE = np.array(
    [9, 8, 168, 6, 197, 195, 5, 4, 1, 19, 94, 2, 164, 0, 11, 16, 17, 18, 200, 199, 175, 152]
)


def yaws(estimate):
    return [np.degrees(np.arctan2(*pose.towards[[0, 2]])) for pose in estimate.poses]


def identity_error(one, estimate):
    return one.error(load_library().head(estimate.identity))


def profile_error(one, vertices):
    made, true = (
        load_library().landmarks[PROFILE].on(head)[:, 1:] for head in (vertices, one.neutral)
    )
    return np.linalg.norm(align(made, true)(made) - true, axis=1).mean() / MM


def test_one_photo_gives_the_face(portrait, fitted):
    """The mean head is 2.2 mm from these."""
    fits = {one: fitted(one) for one in map(portrait, SAMPLES)}
    assert np.mean([identity_error(one, fit.estimate) for one, fit in fits.items()]) < 2.0
    assert np.mean([one.error(fit.shape.vertices) for one, fit in fits.items()]) < 2.25


def test_one_photo_gives_the_depth_of_the_profile(portrait, fitted):
    errors = [profile_error(one, fitted(one).shape.vertices) for one in map(portrait, SAMPLES)]
    assert np.mean(errors) < 1.72


def test_the_silhouette_gives_the_skull_and_the_ears(portrait, fitted):
    misses = []
    for one in map(portrait, SAMPLES):
        shape = fitted(one).shape
        camera = shape.cameras[0]
        drawn = rasterise(camera.project(shape.posed(0)), shape.library.skin, camera.size)
        misses.append(one.outline_miss(drawn.image(np.ones(len(drawn.pixels), bool))))
    assert np.mean(misses) < 1.6


def test_a_turned_photo_gives_the_face_and_the_turn(portrait, fitted):
    """Without the detector's bias taken off, the turn comes out ten degrees too far."""
    fits = {one: fitted(one).estimate for one in (portrait(n, 35) for n in range(3))}
    assert_allclose([yaws(estimate) for estimate in fits.values()], 35, atol=4)
    assert np.mean([identity_error(*fit) for fit in fits.items()]) < 1.92


@pytest.mark.parametrize(("sample", "bound"), [(0, 1.42), (1, 1.2), (2, 1.28)])
def test_three_photos_give_the_face_by_stereo(portrait, fitted, sample, bound):
    estimate = fitted(*(portrait(sample, yaw) for yaw in (0, -35, 35))).estimate
    assert identity_error(portrait(sample), estimate) < bound
    assert_allclose(yaws(estimate), [0, -35, 35], atol=2)


@pytest.mark.parametrize("yaw", [90, -90])
def test_a_side_view_gives_the_profile(portrait, fitted, yaw):
    """The mean head's is 2.2 mm from this one's."""
    front, side = portrait(0), portrait(0, yaw, hair=True)
    assert side.sighting.face.is_turned
    fits = fitted(side), fitted(front, side)
    assert_array_less([profile_error(side, fit.shape.vertices) for fit in fits], [0.97, 1.25])
    assert_allclose([yaws(fit.estimate)[-1] for fit in fits], yaw, atol=6)


@pytest.mark.parametrize("yaw", [60, -70, 90])
def test_a_turned_face_has_real_landmarks(portrait, fitted, yaw):
    side, near = portrait(1, yaw, hair=True), lm.SIDES[yaw < 0]
    face = side.sighting.face
    assert (face.is_turned, face.guessed) == (True, False)
    shown = lm.MIDLINE, near[lm.MOUTH_CORNERS[:1]], near[lm.RIGHT_EYE]
    assert_array_less([side.miss(face.points[one], one) for one in shown], [2.5, 3, 6])
    assert_allclose(yaws(fitted(side).estimate), yaw, atol=7)


def test_a_side_view_alone_gives_a_sound_and_even_mouth(portrait, fitted):
    resting, smiling = (portrait(1, 80, hair=True, mouthSmile=value) for value in (0, 0.9))
    corners = load_library().landmarks[lm.MOUTH_CORNERS]
    made, true = (
        np.ptp(corners.on(one)[:, 0]) for one in (fitted(resting).shape.posed(0), resting.posed)
    )
    assert abs(made - true) < 5 * MM
    assert fitted(smiling).estimate.smile(0) > fitted(resting).estimate.smile(0) + 0.15
    values = fitted(smiling).shape.values[0]
    assert values["mouthSmileLeft"] == pytest.approx(values["mouthSmileRight"], abs=0.05)


def test_the_most_frontal_photo_becomes_the_main_one(portrait):
    given = [portrait(0, 90, hair=True).photo, portrait(0, -35).photo, portrait(0).photo]
    assert [one.photo for one in find_sightings(given, load_library())] == given[::-1]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("paper", [1.84, 3.13, 2.06, 1.4, 2.93, 2.62]),
        ("pca", [2.71, 2.46, 2.76, 2.4, 1.86, 2.51]),
    ],
)
def test_the_baselines_keep_their_errors(portrait, fitted, method, expected):
    """They are what the default is compared with, so they may get neither better nor worse."""
    fits = {one: fitted(one, method=method).estimate for one in map(portrait, SAMPLES)}
    errors = [identity_error(*fit) for fit in fits.items()]
    # The paper's neighbourhoods jump with the last digit of a landmark, so one head may differ.
    assert np.median(abs(np.subtract(errors, expected))) < 0.05
