import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from face_from_photo.core.manifold.lle import reconstruction_weights
from face_from_photo.core.recognition import lle
from face_from_photo.core.recognition.evaluation import draw_curve, rates_by_rank, true_ranks
from face_from_photo.core.recognition.linear import discriminants, person_means, principal_axes
from face_from_photo.core.vision.crops.descriptors import CROP, colours, gradients
from face_from_photo.core.vision.crops.placement import (
    MEAN_FACE,
    USED,
    Placement,
    from_landmarks,
    in_crop,
)

seeded = settings(max_examples=20, deadline=None, derandomize=True, database=None)
RANDOM = st.integers(0, 2**32).map(np.random.default_rng)


def flat_patch(random, count, dimensions, features, noise=1e-3):
    axes = np.linalg.qr(random.normal(size=(features, dimensions)))[0].T
    points = random.uniform(-1, 1, (count, dimensions)) @ axes
    return (points + random.normal(0, noise, points.shape)).astype(np.float32)


@seeded
@given(RANDOM, st.floats(-95, 95))
def test_a_placement_is_found_again_from_its_landmarks_and_its_steps(random, yaw):
    true = Placement(complex(*random.uniform(0, 500, 2)), complex(*random.uniform(20, 90, 2)), yaw)
    places = true.centre + true.across * in_crop(MEAN_FACE, yaw)
    points = np.zeros((68, 2))
    points[USED] = np.column_stack([places.real, places.imag])
    assert np.allclose(from_landmarks(points, yaw).step_to(true), 0, atol=1e-9)
    step = random.uniform(-0.08, 0.08, 5)
    assert np.allclose(true.step_to(true.moved(step)), step)


@seeded
@given(RANDOM, st.sampled_from([(30, 200), (200, 30), (120, 150)]))
def test_principal_axes_agree_with_the_singular_values(random, shape):
    rows = (random.normal(size=(shape[0], 8)) @ random.normal(size=(8, shape[1]))).astype("f")
    energy, axes = principal_axes(rows, 20)
    assert np.allclose(energy, np.linalg.svd(rows, compute_uv=False)[:8] ** 2, rtol=1e-3)
    assert np.allclose(rows @ axes.T @ axes, rows, atol=1e-2)


@seeded
@given(RANDOM)
def test_sparse_weights_are_the_textbook_ones(random):
    points, queries = random.normal(size=(40, 6)), random.normal(size=(3, 6))
    found = lle.weights(queries, points, lle.Settings(9, 2, 0.1)).toarray()
    for query, row in zip(queries, found, strict=True):
        near = np.argsort(np.linalg.norm(points - query, axis=1))[:9]
        assert np.allclose(row[near], reconstruction_weights(query, points[near], 0.1), atol=1e-5)
        assert np.count_nonzero(row) == 9
    assert not lle.weights(points, points, lle.Settings(9, 2, 0.1), own=True).diagonal().any()


@pytest.mark.parametrize("dimensions", [2, 4])
def test_the_estimators_find_the_dimensions_of_a_flat_patch(dimensions):
    found = lle.estimate(flat_patch(np.random.default_rng(0), 300, dimensions, 30))
    assert found.neighbours == dimensions
    assert 1 <= found.dimensions < found.neighbours
    assert found.ridge > 0


def test_the_embedding_unrolls_a_curve_and_new_points_land_on_it():
    along = np.linspace(0, 1, 200)
    spiral = np.column_stack([np.cos(8 * along), np.sin(8 * along), 3 * along])
    known, new, rule = spiral[::2], spiral[1:-1:2], lle.Settings(4, 1, 1e-3)
    embedding = lle.embed(known, rule)
    assert abs(np.corrcoef(embedding[:, 0], along[::2])[0, 1]) > 0.99
    between = (embedding[:-1] + embedding[1:]) / 2
    assert np.allclose(lle.weights(new, known, rule) @ embedding, between, atol=0.02)


def test_the_discriminants_span_what_scikit_learn_finds():
    analysis = pytest.importorskip("sklearn.discriminant_analysis").LinearDiscriminantAnalysis
    random, labels = np.random.default_rng(0), np.repeat(np.arange(3), 200)
    rows = random.normal(size=(600, 5)) * [1, 2, 1, 2, 1] + 3 * random.normal(size=(3, 5))[labels]
    theirs = analysis(solver="eigen").fit(rows, labels).transform(rows)
    ours = rows @ discriminants(rows, labels)
    assert abs(np.corrcoef(ours[:, 0], theirs[:, 0])[0, 1]) > 0.999
    assert np.allclose(person_means(rows, labels)[1], rows[200:400].mean(0))


@seeded
@given(RANDOM)
def test_descriptors_are_finite_and_grey_has_no_colour(random):
    crops = random.integers(0, 256, (3, CROP, CROP, 1), np.uint8).repeat(3, axis=3)
    crops[0], crops[1] = 0, 255
    assert np.isfinite(gradients(crops, 8, 2)).all()
    assert not gradients(crops, 8, 2)[:2].any()
    assert np.allclose(colours(crops, 8)[:, 1:], 0, atol=1e-5)


@seeded
@given(RANDOM, st.integers(1, 30))
def test_rates_rise_to_the_share_that_was_ranked(random, people):
    scores, truth = random.random((50, people)), random.integers(people, size=50)
    rates = rates_by_rank(true_ranks(scores, truth), 100, people)
    assert rates[0] == (scores.argmax(1) == truth).sum() / 100
    assert (np.diff(rates) >= 0).all()
    assert (len(rates), rates[-1]) == (people, 0.5)


def test_ties_are_lost_and_any_curve_can_be_drawn():
    assert true_ranks(np.zeros((1, 4)), np.array([0])) == [4]
    assert len({draw_curve(np.array(r), "t").tobytes() for r in ([1.0], [0, 0], [0.2, 1])}) == 3
