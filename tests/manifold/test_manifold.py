import subprocess
import sys

import numpy as np
import pytest
from sklearn.manifold import LocallyLinearEmbedding

from face_from_photo.core.manifold.lle import embed, reconstruction_weights
from face_from_photo.core.manifold.neighbourhoods import Adaptive, Fixed, nearest
from face_from_photo.core.manifold.reconstruction import alle_weights, paper_weights, pca_weights

SEEDS = range(5)


def curved_sheet(random, count):
    u, v = random.uniform(-1, 1, (2, count))
    return np.column_stack([u, v, np.sin(2 * u), np.cos(2 * v), u * v])


def test_the_manifold_needs_numpy_alone():
    code = (
        "import sys, face_from_photo.core.manifold.reconstruction;"
        "print([name for name in ('scipy', 'cv2', 'PIL', 'bpy', 'sklearn') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("seed", SEEDS)
def test_lle_agrees_with_scikit_learn(seed):
    samples = curved_sheet(np.random.default_rng(seed), 150)
    theirs = LocallyLinearEmbedding(
        n_neighbors=10, n_components=2, eigen_solver="dense"
    ).fit_transform(samples)
    np.testing.assert_allclose(abs(embed(samples, 2, Fixed(10)).T @ theirs), np.eye(2), atol=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_weights_sum_to_one_and_ignore_turns_shifts_and_scale(seed):
    random = np.random.default_rng(seed)
    point, *neighbours = points = random.normal(size=(7, 9))
    moved = 3 * points @ np.linalg.qr(random.normal(size=(9, 9)))[0] + random.normal(size=9)
    weights = reconstruction_weights(point, np.array(neighbours))
    assert weights.sum() == pytest.approx(1)
    np.testing.assert_allclose(reconstruction_weights(moved[0], moved[1:]), weights)


def test_contraction_stops_where_the_patch_ends_and_expansion_takes_back_what_lies_on_it():
    random = np.random.default_rng(0)
    flat = np.pad(random.normal(size=(12, 2)), ((0, 0), (0, 3)))
    ordered = np.vstack([flat, 6 * np.eye(5)[2:], [9, 0, 0, 0, 0.1]])
    rule = Adaptive(dimensions=2, flatness=0.05)
    assert rule.contract(ordered) == 12
    assert rule.expand(ordered, 12).tolist() == [*range(12), 15]


@pytest.mark.parametrize("seed", SEEDS)
def test_contraction_never_goes_below_two_more_than_the_dimensions(seed):
    ordered = np.random.default_rng(seed).normal(size=(30, 20))
    assert Adaptive(dimensions=4, flatness=1e-6).contract(ordered) == 6


@pytest.mark.parametrize("seed", SEEDS)
def test_on_a_curved_manifold_local_methods_beat_pca(seed):
    random = np.random.default_rng(seed)
    samples, truths = curved_sheet(random, 400), curved_sheet(random, 15)
    rule = Adaptive(dimensions=2, most=15)
    embedding, features = embed(samples, 2, rule), samples[:, :2]
    methods = {
        "alle": lambda point: alle_weights(point / 0.01, features / 0.01),
        "paper": lambda point: paper_weights(point, features, embedding, rule),
        "pca": lambda point: pca_weights(point, features, samples, 2),
    }
    errors = {}
    for name, method in methods.items():
        weights = np.array([method(truth[:2]) for truth in truths])
        np.testing.assert_allclose(weights.sum(1), 1)
        errors[name] = np.median(np.linalg.norm(weights @ samples - truths, axis=1))
    assert max(errors["alle"], errors["paper"]) < errors["pca"] / 4


@pytest.mark.parametrize("seed", SEEDS)
def test_alle_gives_lle_weights_of_the_nearest_samples(seed):
    random = np.random.default_rng(seed)
    features, point = 30 * curved_sheet(random, 300), 30 * curved_sheet(random, 1)[0]
    weights = alle_weights(point, features)
    used = np.flatnonzero(weights)
    assert len(used) < 300
    assert set(nearest(point, features, 10)) <= set(used)
    np.testing.assert_allclose(
        weights[used], reconstruction_weights(point, features[used], ridge=len(used)), atol=1e-8
    )


def test_samples_past_the_dense_limit_enter_by_their_weights(monkeypatch):
    monkeypatch.setattr("face_from_photo.core.manifold.lle.MOST_EMBEDDED", 150)
    along = np.random.default_rng(0).uniform(0, 4, 600)
    arc = np.column_stack([np.cos(along), np.sin(along), along])
    assert abs(np.corrcoef(embed(arc, 2, Fixed(12))[:, 0], along)[0, 1]) > 0.98
