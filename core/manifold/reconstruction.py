"""Rebuilding a whole sample from a few of its features.

Each method takes the features of the new sample, (features,), and those of the library's samples,
(samples, features). It gives (samples,) weights that sum to one, for the whole samples.
"""

import numpy as np

from ..arrays import Floats
from .lle import reconstruction_weights
from .neighbourhoods import Neighbourhood, nearest

# A neighbourhood loses this share of its samples at each step of contraction.
CONTRACTION = 0.25
# It keeps this many samples per feature that stands above the noise. With fewer it would seem
# flatter than it is, and trust the features too little.
SAMPLES_PER_DIMENSION = 12


def paper_weights(
    point: Floats, features: Floats, embedding: Floats, rule: Neighbourhood
) -> Floats:
    """Zhang and Zhuang's three steps, through the samples' (samples, d) offline embedding."""
    alike = rule.select(point, features)
    embedded = reconstruction_weights(point, features[alike]) @ embedding[alike]
    chosen = rule.select(embedded, embedding)
    weights = np.zeros(len(features))
    weights[chosen] = reconstruction_weights(embedded, embedding[chosen])
    return weights


def alle_weights(point: Floats, features: Floats) -> Floats:
    """Adaptive neighbours and their weights, for features in units of their own noise.

    The neighbourhood contracts from all samples to the size under which the point is likeliest.
    Its weights go straight to the samples, with the ridge that the noise calls for.
    """
    spread, axes = np.linalg.eigh(np.cov(features.T, bias=True))
    # A feature's variance over that plus the noise's is how far it stands above the noise.
    signal = spread / (1 + spread)
    # Directions that are mostly noise should not decide who is a neighbour.
    trusted = axes * np.sqrt(signal.clip(0))
    order = nearest(point @ trusted, features @ trusted, len(features))
    fewest = max(2, SAMPLES_PER_DIMENSION * signal.sum())
    sizes = [len(features)]
    while (size := int(sizes[-1] * (1 - CONTRACTION))) >= fewest:
        sizes.append(size)
    fits = (_local_fit(point, features[order[:size]]) for size in sizes)
    _, local = max(fits, key=lambda fit: fit[0])
    weights = np.zeros(len(features))
    weights[order[: len(local)]] = local
    return weights


def _local_fit(point: Floats, neighbours: Floats) -> tuple[float, Floats]:
    """The point's log-likelihood among the neighbours, and its LLE weights with a ridge of k.

    Written over the features in place of the samples, so that large neighbourhoods cost little.
    """
    centre = neighbours.mean(0)
    centred = neighbours - centre
    covariance = centred.T @ centred / len(centred) + np.eye(len(centre))
    pull = np.linalg.solve(covariance, point - centre)
    likelihood = -((point - centre) @ pull + np.linalg.slogdet(covariance)[1]) / 2
    return float(likelihood), (1 + centred @ pull) / len(centred)


def pca_weights(
    point: Floats, features: Floats, samples: Floats, vectors: int, noise: float = 0.0
) -> Floats:
    """The baseline: fit the first `vectors` principal components of the whole samples.

    With `noise`, the features' standard error, a ridge keeps the coefficients likely.
    """
    scores = np.linalg.svd(samples - samples.mean(0), full_matrices=False)[0][:, :vectors]
    scores = scores / np.sqrt(len(samples))  # a column mixes the samples into one component
    modes = np.vstack([features.T @ scores, noise * np.eye(scores.shape[1])])
    gap = np.r_[point - features.mean(0), np.zeros(scores.shape[1])]
    return 1 / len(samples) + scores @ np.linalg.lstsq(modes, gap, rcond=None)[0]
