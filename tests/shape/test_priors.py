"""What the fit assumes where a photo says little: lens, size, expression, and the sample heads."""

from dataclasses import replace

import numpy as np
import pytest

from face_from_photo.core import options
from face_from_photo.core.geometry.alignment import align
from face_from_photo.core.library.format import load_library
from face_from_photo.core.shape.estimate import Estimate, model_of
from face_from_photo.core.shape.evidence.priors import guess_rows
from face_from_photo.core.shape.fit import first_pose, fit_shape
from face_from_photo.core.shape.methods import METHODS
from face_from_photo.core.shape.statistics import load_statistics
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.sighting import Sighting


def test_the_options_offer_every_method():
    assert tuple(METHODS) == options.METHODS


def test_alle_keeps_to_the_sample_heads_that_are_like_the_photo(portrait):
    """Among three families of heads it finds the right one, which a Gaussian prior cannot."""
    library = load_library()
    # The fit holds every head at the mean size, so the families are of that size.
    faces = [library.landmarks.on(library.head(sample)) for sample in library.samples[:40]]
    sizes = np.array([align(library.landmarks.on(library.mean), face).scale for face in faces])
    chosen = np.argsort(abs(sizes - 1))[:3]
    one, families = portrait(int(chosen[0])), library.samples[chosen].repeat(200, axis=0)
    samples = families + np.random.default_rng(0).normal(0, 0.02, families.shape)
    estimate = fit_shape(replace(library, samples=samples), [one.sighting], load_statistics())
    assert one.error(library.head(estimate.identity)) < 0.95


def test_a_known_lens_gives_the_distance(portrait):
    selfie = portrait(1, distance=0.35)
    known = Sighting(replace(selfie.photo, focal=selfie.camera.focal), selfie.sighting.face)
    camera = fit_shape(load_library(), [known], load_statistics()).poses[0].camera
    assert camera.focal == pytest.approx(selfie.camera.focal, rel=0.05)
    assert camera.position[2] == pytest.approx(selfie.camera.position[2], rel=0.08)


def test_an_unknown_lens_leaves_the_camera_near_the_usual_distance(portrait, fitted):
    distances = [1 / fitted(portrait(n)).estimate.poses[0].nearness for n in range(6)]
    assert 0.85 < min(distances) < max(distances) < 2.1


def test_every_face_is_of_the_librarys_mean_size(portrait, fitted):
    library = load_library()
    for sample in range(6):
        made = library.landmarks.on(fitted(portrait(sample)).shape.vertices)
        assert align(library.landmarks.on(library.mean), made).scale == pytest.approx(1, abs=0.015)


def test_a_neutral_face_gets_no_expression(portrait, fitted):
    assert max(fitted(portrait(n)).estimate.expressions.sum() for n in range(6)) < 0.1


def test_only_a_dark_gap_opens_the_jaw(portrait, fitted):
    """Left to itself, the fit takes most of an open jaw for a long chin."""
    gaping = portrait(5, jawOpen=0.5)
    grinning = portrait(5, mouthSmile=0.7, mouthUpperUp=0.5, mouthLowerDown=0.5)
    assert fitted(gaping).shape.values[0]["jawOpen"] == pytest.approx(0.5, abs=0.13)
    assert fitted(grinning).shape.values[0]["jawOpen"] < 0.08


def test_guessed_landmarks_move_their_photos_camera_and_nothing_else(portrait):
    library, sighting = load_library(), portrait(0, 90, hair=True).sighting
    model, pose = model_of(library), first_pose(library, sighting)
    strayed = pose.moved(np.array([0.1, 0.1, 0, 0.01, 0, 0.1, 0]))
    estimate = Estimate(
        model, np.zeros(len(library.basis)), np.zeros((1, len(model.names))), (strayed,)
    )
    rows = guess_rows(estimate, 0, sighting.face)
    back = estimate.moved(np.linalg.lstsq(rows.jacobian, rows.gap, rcond=1e-6)[0])
    assert abs(back.identity).max() < 1e-4

    def miss(one):
        seen = one.camera.project(library.landmarks.on(library.mean))[:, :2]
        gaps = np.linalg.norm(seen - sighting.face.points[: lm.MESH_COUNT, :2], axis=1)
        return portrait(0).in_mm(gaps.mean())

    # The guess need not be of the mean head, so even the best pose misses it a little.
    assert miss(back.poses[0]) < miss(pose) + 0.5 < miss(strayed) / 4
