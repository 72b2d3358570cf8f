"""The quick half of the fit: the population, the detector's bias and the depth regressor."""

from dataclasses import replace

import numpy as np
from scipy import linalg

from face_from_photo.core.arrays import Floats, Ints
from face_from_photo.core.library.format import Library
from face_from_photo.core.shape.evidence.depth_regressor import STRAINS
from face_from_photo.core.shape.statistics import ShapeStatistics
from face_from_photo.core.vision import landmarks as lm

from .examples import NOBODY, Examples
from .london import with_bias
from .outlines import correction, refinement
from .sliders import Population

# How far the scans' population moves towards the measured people, who are few and mostly young.
MEAN_SHARE, COVARIANCE_SHARE = 0.75, 0.3
TRAITS = 60  # principal components of the landmarks that the regressor predicts
GROUP_WEIGHTS = (0.25, 0.55, 0.2)  # of the landmarks, the network's layers and the shading
# A larger ridge makes an example count for less: clay busts least, and real photos most.
BUST_RIDGE, RENDER_RIDGE, REAL_RIDGE = 4.0, 3.5, 1.3
REAL_ONLY = 0.5  # how freely the regressor may treat real photos differently from renders
FROM_RENDERS = 0.7  # the renders' share in the covariance of the regressor's error


def train(examples: Examples, people: Ints) -> tuple[Population, ShapeStatistics]:
    """From these people's photos and portraits alone."""
    measured = [examples.people[person] for person in people]
    identities = np.array([one.identity for one in measured])
    mean, spread = MEAN_SHARE * identities.mean(0), COVARIANCE_SHARE * np.cov(identities.T)
    scans, to_sliders = examples.population, examples.to_sliders
    corrected = correction(examples.sliders, [one for n in people for one in examples.outlines[n]])
    population = Population(
        scans.names,
        scans.mean + mean @ to_sliders + corrected,
        (1 - COVARIANCE_SHARE) * scans.covariance + to_sliders.T @ spread @ to_sliders,
        (examples.smiling[people] - identities).mean(0) @ to_sliders,
    )
    modes = examples.library.landmarks.on(examples.library.basis).reshape(len(mean), -1)
    traits = _main_traits(
        examples.library, modes, (1 - COVARIANCE_SHARE) * np.eye(len(mean)) + spread
    )
    used = np.isin(examples.person, [*people, NOBODY])
    refined = np.array([refinement(own, corrected, to_sliders) for own in examples.outlines])
    truths = examples.identities + refined[examples.person] * examples.is_real[:, None]
    targets = (truths[used] - mean) @ modes @ traits.T
    appearance = [group[used] for group in examples.appearance]
    readout, errors = _regress(appearance, targets, examples.is_real[used], examples.person[used])
    # Real photos are too few for a whole covariance, so renders give its form and they its size.
    real = errors[examples.is_real[used] == 1]
    made = errors[(examples.is_real[used] == 0) & (examples.person[used] != NOBODY)]
    form = made.T @ made / len(made) / (made**2).mean()
    covariance = FROM_RENDERS * form * (real**2).mean()
    covariance += (1 - FROM_RENDERS) * real.T @ real / len(real)
    no_drift = np.zeros((STRAINS, TRAITS))
    statistics = replace(with_bias(examples.statistics, measured), drift=no_drift)
    return population, replace(
        statistics, traits=traits, readout=readout, precision=np.linalg.inv(covariance)
    )


def _main_traits(library: Library, modes: Floats, covariance: Floats) -> Floats:
    """The landmarks' principal components, leaving out asymmetry, size and pose."""
    arms = library.landmarks.on(library.mean)
    arms = arms - arms.mean(0)
    motions = [
        arms,
        *(np.cross(axis, arms) for axis in np.eye(3)),
        *(axis + 0 * arms for axis in np.eye(3)),
    ]
    motions = np.linalg.qr(np.reshape(motions, (len(motions), -1)).T)[0]
    moves = (np.linalg.cholesky(covariance).T @ modes).reshape(len(modes), -1, 3)
    moves = (moves + moves[:, lm.MIRROR[: lm.MESH_COUNT]] * [-1, 1, 1]).reshape(len(modes), -1) / 2
    _, spread, axes = np.linalg.svd(moves - moves @ motions @ motions.T, full_matrices=False)
    return axes[:TRAITS] / spread[:TRAITS, None]


def _regress(
    appearance: list[Floats], targets: Floats, is_real: Ints, person: Ints
) -> tuple[Floats, Floats]:
    """Ridge regression: the readout for real photos, and the errors with each person left out."""
    is_bust = person == NOBODY
    middle = np.concatenate([group[~is_bust].mean(0) for group in appearance])
    scale = np.concatenate(
        [
            np.full(group.shape[1], np.sqrt(weight / group[~is_bust].var(0).sum()))
            for group, weight in zip(appearance, GROUP_WEIGHTS, strict=True)
        ]
    )
    features = ((np.hstack(appearance) - middle) * scale).astype(np.float32)
    # The constant terms give all examples, the real ones and the busts an intercept each.
    both_real = np.outer(is_real, is_real)
    kernel = features @ features.T * (1 + REAL_ONLY * both_real) + 1 + both_real
    kernel += np.outer(is_bust, is_bust)
    kernel += np.diag(np.select([is_real == 1, is_bust], [REAL_RIDGE, BUST_RIDGE], RENDER_RIDGE))
    inverse = linalg.inv(kernel.astype(np.float32))
    dual, errors = inverse @ targets, np.zeros_like(targets)
    for own in (person == one for one in np.unique(person[~is_bust])):
        errors[own] = np.linalg.solve(inverse[np.ix_(own, own)], dual[own])
    weights = features.T @ (dual * (1 + REAL_ONLY * is_real[:, None])) * scale[:, None]
    return np.vstack([weights, (1 + is_real) @ dual - middle @ weights]), errors
