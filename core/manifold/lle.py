"""Locally linear embedding (Roweis and Saul, 2000), over any rule for neighbourhoods."""

import numpy as np

from ..arrays import Floats
from .neighbourhoods import Fixed, Neighbourhood

TEXTBOOK_RIDGE = 1e-3  # of the trace of the neighbours' Gram matrix
MOST_EMBEDDED = 2500  # the eigenproblem is dense; further samples enter by their weights
ANCHORS_PER_DIMENSION = 2  # embedded neighbours of such a sample: enough to surround it


def reconstruction_weights(point: Floats, neighbours: Floats, ridge: float | None = None) -> Floats:
    """The (k,) weights w that sum to one and minimise |point - w @ neighbours|^2 + ridge |w|^2."""
    gaps = neighbours - point
    gram = gaps @ gaps.T
    if ridge is None:
        ridge = TEXTBOOK_RIDGE * (np.trace(gram) or 1.0)
    # With sum(w) = 1 the cost is w' (gram + ridge I) w, least where that matrix times w has
    # equal entries.
    weights = np.linalg.solve(gram + ridge * np.eye(len(gram)), np.ones(len(gram)))
    return weights / weights.sum()


def weight_matrix(samples: Floats, neighbourhood: Neighbourhood) -> Floats:
    """(n, n): row i rebuilds sample i from its neighbours among the others."""
    matrix = np.zeros((len(samples), len(samples)))
    for index, sample in enumerate(samples):
        others = np.delete(np.arange(len(samples)), index)
        chosen = others[neighbourhood.select(sample, samples[others])]
        matrix[index, chosen] = reconstruction_weights(sample, samples[chosen])
    return matrix


def embed(samples: Floats, dimensions: int, neighbourhood: Neighbourhood) -> Floats:
    """(n, dimensions) coordinates that the samples' own weights rebuild best, as unit columns."""
    if dimensions >= len(samples):
        raise ValueError(f"{len(samples)} samples span fewer than {dimensions} dimensions")
    if len(samples) > MOST_EMBEDDED:
        anchors = samples[np.linspace(0, len(samples) - 1, MOST_EMBEDDED).astype(np.intp)]
        embedded = embed(anchors, dimensions, neighbourhood)
        rule = Fixed(ANCHORS_PER_DIMENSION * dimensions)
        near = ((sample, rule.select(sample, anchors)) for sample in samples)
        return np.array(
            [reconstruction_weights(x, anchors[own]) @ embedded[own] for x, own in near]
        )
    misfit = np.eye(len(samples)) - weight_matrix(samples, neighbourhood)
    # The bottom eigenvector is constant, because each row of weights sums to one.
    return np.linalg.eigh(misfit.T @ misfit)[1][:, 1 : dimensions + 1]
