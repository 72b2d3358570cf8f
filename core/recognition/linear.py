"""The linear algebra that the recognisers share. Time and memory are linear in the rows."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse

from ..arrays import Floats, Ints

BATCH = 32  # crops at a time: their maps then stay in the processor's cache
LDA_RIDGE = 0.03  # of the mean variance within people
SPREAD_FLOOR = 1e-3  # of the variance between people: stands in where nobody's pictures vary
LEAST_DISCRIMINANTS = 8  # two people need one, but it would leave a cosine nothing but its sign
# Subspace iteration finds the last of its axes poorly, so it carries this many times the number
# that is wanted, through this many passes.
OVERSAMPLING, PASSES = 1.25, 2
NEGLIGIBLE = 1e-6  # of the largest eigenvalue: what is smaller is the rounding of single precision


def batched(function: Callable[[slice], Floats], count: int, size: int = BATCH) -> Floats:
    """`function` of each stretch of `count` rows, gathered without a second copy."""
    first = function(slice(size))
    whole = np.empty((count, *first.shape[1:]), first.dtype)
    whole[:size] = first
    for start in range(size, count, size):
        whole[start : start + size] = function(slice(start, start + size))
    return whole


def subsample(count: int, most: int) -> Ints:
    """Up to `most` of `count` indices, in order: at random, but the same ones every time."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def person_means(rows: Floats, labels: Ints, weights: Floats | None = None) -> Floats:
    """(people, features) weighted means of the rows that have each label."""
    weights = np.ones(len(rows)) if weights is None else weights
    shares = (weights / np.bincount(labels, weights)[labels]).astype(rows.dtype)
    return sparse.csr_array((shares, (labels, np.arange(len(rows))))) @ rows


def principal_axes(rows: Floats, most: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues of rows' @ rows, descending, and their (axes, features) vectors."""
    if min(rows.shape) > 2 * most:
        # Subspace iteration from a random start (Halko, Martinsson and Tropp, 2011).
        shape = len(rows), int(most * OVERSAMPLING)
        span = np.random.default_rng(0).standard_normal(shape, np.float32)
        for _ in range(PASSES):
            span = linalg.qr(rows @ (rows.T @ span), mode="economic", check_finite=False)[0]
        rows = span.T @ rows
    # Of rows @ rows' and rows' @ rows, which share their eigenvalues, the smaller is solved.
    wide = len(rows) < rows.shape[1]
    energy, vectors = np.linalg.eigh((rows @ rows.T if wide else rows.T @ rows).astype(float))
    kept = np.flatnonzero(energy > NEGLIGIBLE * energy[-1] + 1e-12)[::-1][:most]
    energy, axes = energy[kept].astype(np.float32), vectors[:, kept].T.astype(np.float32)
    return energy, axes @ rows / np.sqrt(energy)[:, None] if wide else axes


def discriminants(rows: Floats, labels: Ints) -> Floats:
    """Fisher's (features, axes): most spread between people for a unit of spread within them."""
    means = person_means(rows, labels)
    gaps, centred = rows - means[labels], means - means.mean(0)
    within, between = gaps.T @ gaps / len(gaps), centred.T @ centred / len(means)
    ridge = LDA_RIDGE * (np.trace(within) + SPREAD_FLOOR * np.trace(between)) / len(within) + 1e-12
    axes = linalg.eigh(between.astype(float), within + ridge * np.eye(len(within)))[1]
    return axes[:, ::-1][:, : max(len(means) - 1, LEAST_DISCRIMINANTS)].astype(np.float32)
