"""The derivatives, the solver and the patch matcher, each against an independent answer."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import lsq_linear
from scipy.spatial.transform import Rotation

from face_from_photo.core.geometry.camera import FRONT
from face_from_photo.core.library.format import load_library
from face_from_photo.core.shape.estimate import Estimate, model_of, whitened
from face_from_photo.core.shape.evidence.patches import fine_detail, match_patches
from face_from_photo.core.shape.evidence.stereo import pairs_to_match
from face_from_photo.core.shape.pose import FREEDOMS, Pose
from face_from_photo.core.shape.solver import System, best_step

SEEDS = range(3)


def pose_at(turn, shift=(0, 0)):
    rotation = FRONT @ Rotation.from_rotvec(turn).as_matrix()
    return Pose(rotation, np.array(shift, float), 2000.0, 2.5, np.array([300.0, 200]), (600, 400))


def estimate_at(random, poses):
    model = model_of(load_library())
    expressions = random.uniform(0, 0.2, (len(poses), len(model.names)))
    return Estimate(model, random.normal(size=len(model.library.basis)), expressions, poses)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_poses_derivatives_and_camera_agree_with_it(seed):
    random = np.random.default_rng(seed)
    pose = pose_at(random.normal(0, 0.3, 3), random.normal(0, 80, 2))
    points = random.normal(0, 0.05, (10, 3))
    seen, by_point, by_pose = pose.linearise(points)
    assert_allclose(seen[:, :2], pose.camera.project(points)[:, :2])
    step, move = random.normal(0, 1e-7, FREEDOMS), random.normal(0, 1e-7, 3)
    change = pose.moved(step).linearise(points + move)[0] - seen
    assert_allclose(change, by_pose @ step + by_point @ move, atol=1e-8)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_estimates_derivatives_agree_with_it_in_every_photo(seed):
    random = np.random.default_rng(seed)
    estimate = estimate_at(random, tuple(map(pose_at, random.normal(0, 0.3, (2, 3)))))
    step, places = random.normal(0, 3e-4, estimate.unknowns), load_library().landmarks
    for photo in range(2):
        ahead, behind = (estimate.moved(way * step).linearise(photo, places)[0] for way in (1, -1))
        assert_allclose(
            (ahead - behind) / 2, estimate.linearise(photo, places)[1] @ step, atol=1e-4
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_the_best_step_is_that_of_bounded_least_squares(seed):
    random = np.random.default_rng(seed)
    estimate = estimate_at(random, (pose_at(np.zeros(3)),))
    count, modes, keys = estimate.unknowns, len(estimate.identity), estimate.expression_columns(0)
    rows, gap = random.normal(size=(2 * count, count)), random.normal(0, 2, 2 * count)
    low = np.full(count, -np.inf)
    low[keys] = -estimate.expressions[0]
    with_prior = np.vstack([rows, np.eye(modes, count)]), np.r_[gap, -estimate.identity]
    expected = lsq_linear(*with_prior, (low, np.inf), "bvls").x
    assert (expected == low).any()
    assert_allclose(best_step(estimate, System(rows.T @ rows, rows.T @ gap)), expected, atol=1e-8)


def test_a_key_that_stops_at_one_leaves_the_rest_to_another():
    estimate = estimate_at(np.random.default_rng(0), (pose_at(np.zeros(3)),))
    estimate, count = replace(estimate, expressions=0 * estimate.expressions), estimate.unknowns
    first = estimate.expression_columns(0).start
    rows = np.vstack([np.eye(count), np.zeros(count)])
    rows[-1, first : first + 2] = 900, 100  # the two together must make 950
    step = best_step(estimate, System(rows.T @ rows, rows[-1] * 950))
    assert_allclose(step[first : first + 2], [1, 0.5], atol=1e-3)


@pytest.mark.parametrize("seed", SEEDS)
def test_whitened_rows_weigh_by_the_inverse_covariance(seed):
    random = np.random.default_rng(seed)
    jacobian, gap, mix = (random.normal(size=shape) for shape in ((8, 3), 8, (8, 20)))
    rows = whitened(np.linalg.cholesky(mix @ mix.T), jacobian, gap)
    expected = jacobian.T @ np.linalg.solve(mix @ mix.T, gap)
    assert_allclose(rows.jacobian.T @ rows.gap, expected, atol=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_patches_are_found_under_another_light_and_never_in_other_skin(seed):
    random = np.random.default_rng(seed)
    skin, unrelated = (
        cv2.GaussianBlur(one, (0, 0), 1) for one in random.normal(size=(2, 120, 120)).astype("f")
    )
    shift, valid = random.integers(-3, 4, 2), np.ones_like(skin)
    relit = 0.5 * np.roll(skin, shift, (1, 0)) + np.linspace(0, 1, 120, dtype="f")
    one, other, unrelated = (fine_detail(image, valid) for image in (skin, relit, unrelated))
    matches = match_patches(one, other, valid)
    assert len(matches.shifts) == 20 * 20
    assert abs(matches.shifts - shift).max() < 0.1
    assert len(match_patches(one, unrelated, valid).shifts) < 0.1 * 20 * 20


def test_each_photo_is_matched_with_the_nearest_that_is_more_frontal():
    """Photos from nearly the same place, or from too far round, are not."""
    poses = tuple(pose_at([0, np.radians(yaw), 0]) for yaw in (40, 0, 3, 80, -75))
    assert sorted(pairs_to_match(estimate_at(np.random.default_rng(0), poses))) == [(0, 3), (2, 0)]
