"""Locally linear embedding of many images, with Bai et al.'s estimates of its three settings."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh

from ..arrays import Floats, Ints
from .linear import batched, principal_axes, subsample

# The shares of the variance that the paper calls e, e' and e''. It gives no values.
GLOBAL_SHARE, NEIGHBOUR_SHARE, LOCAL_SHARE = 0.99, 0.999, 0.999
MOST_COMPONENTS = 300  # k can be as large, and each image's weights take k cubed in time
ESTIMATED_FROM = 200  # neighbourhoods; more change the estimates by under one
BATCH = 128  # images whose weights are solved at a time, which bounds the memory
LEAST_RIDGE = 1e-6  # keeps a Gram matrix solvable where neighbours coincide


@dataclass(frozen=True)
class Settings:
    neighbours: int  # k
    dimensions: int  # d
    ridge: float  # r


def needed(variances: Floats, share: float) -> Ints:
    """How many of the descending (..., n) variances it takes to reach a share of their sum."""
    sums = variances.cumsum(-1)
    return (sums < share * sums[..., -1:]).sum(-1) + 1


def components(centred: Floats) -> Floats:
    """The (t, features) principal axes that hold GLOBAL_SHARE of the variance."""
    variances, axes = principal_axes(centred, MOST_COMPONENTS)
    return axes[: needed(variances, GLOBAL_SHARE)]


def estimate(points: Floats) -> Settings:
    """From (n, t) points on their principal axes.

    k is the most dimensions that any point and its t neighbours span, d the mean number that k
    neighbours span, and r the mean variance that those d leave over.
    """
    some = points[subsample(len(points), ESTIMATED_FROM)]
    order = nearest(some, points, min(points.shape[1] + 1, len(points)))
    k = int(needed(_local_variances(points, order), NEIGHBOUR_SHARE).max())
    variances = _local_variances(points, order[:, : k + 1])[:, :k]
    d = max(1, min(round(float(needed(variances, LOCAL_SHARE).mean())), k - 1))
    # The paper does not say how r is scaled. Here it is scaled as the Gram matrix it is added to.
    return Settings(k, d, max(float(variances[:, min(d, k - 1) :].mean()), LEAST_RIDGE))


def nearest(queries: Floats, points: Floats, count: int) -> Ints:
    """(queries, count) indices of the closest points, nearest first."""
    distances = np.einsum("nd,nd->n", points, points) - 2 * queries @ points.T
    found = np.argpartition(distances, count - 1, axis=1)[:, :count]
    return np.take_along_axis(found, np.take_along_axis(distances, found, 1).argsort(1), 1)


def weights(
    queries: Floats, points: Floats, settings: Settings, own: bool = False
) -> sparse.csr_array:
    """Sparse (queries, points): rows that sum to one and rebuild each query from k neighbours.

    With `own`, the queries are the points, and none is its own neighbour.
    """
    k = min(settings.neighbours, len(points) - own)

    def solve(some: slice) -> Floats:
        chosen = nearest(queries[some], points, k + own)[:, own:]
        gaps = points[chosen] - queries[some, None]
        gram = gaps @ gaps.transpose(0, 2, 1) + settings.ridge * np.eye(k)
        solved = np.linalg.solve(gram, np.ones((len(gram), k, 1)))[..., 0]
        return np.stack([solved / solved.sum(1, keepdims=True), chosen], 1).astype(np.float32)

    values, columns = batched(solve, len(queries), BATCH).transpose(1, 0, 2)
    rows = (values.ravel(), columns.ravel().astype(np.int32), np.arange(len(queries) + 1) * k)
    return sparse.csr_array(rows, shape=(len(queries), len(points)))


def embed(points: Floats, settings: Settings) -> Floats:
    """(n, d) coordinates of unit variance that the points' own weights rebuild best."""
    misfit = sparse.identity(len(points)) - weights(points, points, settings, own=True)
    count = min(settings.dimensions + 1, len(points) - 1)
    start = np.random.default_rng(0).uniform(-1, 1, len(points))
    # The matrix is singular, so the smallest eigenvalues are sought from just below zero.
    values, vectors = eigsh((misfit.T @ misfit).tocsc(), count, sigma=-1e-6, v0=start, tol=1e-6)
    # The bottom eigenvector is constant, because each row of weights sums to one.
    return (vectors[:, values.argsort()[1:]] * np.sqrt(len(points))).astype(np.float32)


def _local_variances(points: Floats, neighbourhoods: Ints) -> Floats:
    """(neighbourhoods, size) eigenvalues of each one's scatter, descending."""

    def spectrum(some: slice) -> Floats:
        local = points[neighbourhoods[some]]
        local -= local.mean(1, keepdims=True)
        return np.linalg.eigvalsh(local @ local.transpose(0, 2, 1))[:, ::-1].clip(0)

    return batched(spectrum, len(neighbourhoods))
