"""Bringing a hat's model, or any sheet of cloth, onto the outline in the photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ...arrays import Floats, Mask
from ...geometry.mesh import unit
from .chart import Block
from .hat import hat_rings
from .styles import Style
from .view import SIDE, STEP, View, at

COARSE = (32, 6, 2)  # points around, rings of the crown and rings of the brim, while fitting
STEPS, NUDGE, DAMPING, LONGEST_STEP = 8, 0.05, 0.5, 1.5  # the last three in standard deviations
SETTLED = 0.04  # of the cost: a step that changes it by less is the last
# Pixels that the outline is trusted to. It is more than the parser's noise, as neighbouring points
# err together, and as no hat is quite like the model.
NOISE = 2.2
OUTLIER = 1.8  # times that: the pull of a point that misses by more falls off
UNDER_HAIR = 0.3  # a band that strays onto the person counts this much, as hair falls over it
MIRROR = np.array([-1.0, 1.0, 1.0])
# Of the smooth correction: its passes, how much of it the other side takes, and the square of the
# outline's noise over its size.
PASSES, SYMMETRY, STIFFNESS = 2, 0.7, 0.8
FARTHEST = 12.0  # pixels that one pass may move the cloth
ASKEW = 6.0  # pixels to the side of a point of the outline, within which its match is sought


@dataclass(frozen=True, eq=False)
class HatFit:
    style: Style
    values: Floats  # (measures,)
    cost: float  # about minus the logarithm of its posterior


def fit_hat(style: Style, views: Sequence[View], block: Block) -> HatFit:
    """Gauss and Newton's method under the style's prior, with Cauchy's loss."""
    mean, modes = style.mean, style.modes
    weights, eye = np.zeros(len(modes)), np.eye(len(modes))
    trials = np.vstack([weights, NUDGE * eye])
    best = HatFit(style, mean, np.inf)
    for _ in range(STEPS):
        rings = hat_rings(mean + (weights + trials) @ modes, style, block, *COARSE)
        misses = (
            np.hstack([_misses(rings.reshape(len(trials), -1, 3), one, style) for one in views])
            / NOISE
        )
        now, slopes = misses[0], (misses[1:] - misses[0]) / NUDGE
        cost = OUTLIER**2 / 2 * np.log1p((now / OUTLIER) ** 2).sum() + weights @ weights / 2
        settled = abs(cost - best.cost) < SETTLED * cost
        if cost < best.cost:
            best = HatFit(style, mean + weights @ modes, float(cost))
        if settled:
            break
        weighted = slopes / (1 + (now / OUTLIER) ** 2)
        step = -np.linalg.solve(weighted @ slopes.T + (1 + DAMPING) * eye, weighted @ now + weights)
        weights = weights + step / max(1.0, abs(step).max() / LONGEST_STEP)
    return best


def _misses(models: Floats, view: View, style: Style) -> Floats:
    """Pixels by which (models, n, 3) points stray from the mask, and fall short of its outline.

    The first model decides what is hidden, and which point goes with which.
    """
    seen, outline = view.project(models), view.outline
    barred = view.hidden(seen[0])[:, None] & ~outline.passing
    nearest = (
        outline.shortfall(seen[0, :, None, :2].astype(np.float32)) + np.float32(SIDE) * barred
    ).argmin(0)
    strayed = view.strayed(seen[..., :2], view.behind(seen[0]))
    if not style.crown:
        strayed *= np.where(at(view.person, seen[0]) > 0.5, UNDER_HAIR, 1)
    return np.hstack([strayed, outline.shortfall(seen[:, nearest, :2])])


def onto_outline(sheet: Floats, views: Sequence[View], reach: float, firm: float) -> Floats:
    """(..., 3) points after the smooth move, over `reach` metres, that takes up what is left.

    The move is a Gaussian process in space. Edges that lie on the person may be a fringe's or a
    shadow's, so they count for `firm`, from 0 to 1.
    """
    points = sheet.reshape(-1, 3)
    for _ in range(PASSES):
        pulls = [_pulls(points, view) for view in views]
        places, ways, lengths, free = (np.concatenate(one) for one in zip(*pulls, strict=True))
        centres = np.vstack([places, places * MIRROR])
        pushes = np.vstack([ways, SYMMETRY * ways * MIRROR])
        kernel = np.exp(-cdist(points, centres, "sqeuclidean").astype(np.float32) / (2 * reach**2))
        among = np.exp(-cdist(places, centres, "sqeuclidean") / (2 * reach**2)) * (ways @ pushes.T)
        noise = STIFFNESS * (1 + (lengths / (reach / 2)) ** 2) / np.where(free, 1, firm + 1e-6)
        system = sum(np.hsplit(among, 2)) + np.diag(noise)
        points = points + kernel @ (pushes * np.tile(np.linalg.solve(system, lengths), 2)[:, None])
    return points.reshape(sheet.shape)


def _pulls(points: Floats, view: View) -> tuple[Floats, Floats, Floats, Mask]:
    """For each point of the outline: the sheet's edge there, a direction, metres, and `free`."""
    seen = view.project(points)
    shown = ~view.hidden(seen) & (at(view.unknown, seen) < 0.5)
    points, pixels = points[shown], seen[shown, :2].astype(np.float32)
    outline = view.outline
    if not len(points):
        return np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0), np.zeros(0, bool)
    beyond = outline.normals @ pixels.T - (outline.normals * outline.points).sum(1)[:, None]
    tangents = outline.normals[:, ::-1] * [1, -1]
    aside = tangents @ pixels.T - (tangents * outline.points).sum(1)[:, None]
    # What lies beyond the outline but inside the mask again is another part, such as the brim.
    outside = view.strayed(pixels, view.behind(seen[shown])) > 0
    fits = (beyond < 1) | (outside & (beyond < 3 * FARTHEST))
    edge = np.where(fits, beyond - aside**2 / ASKEW, -np.inf).argmax(1)
    every = np.arange(len(edge))
    near = (abs(aside[every, edge]) < ASKEW) & (~outline.passing | (beyond[every, edge] < 0))
    lengths = -beyond[every, edge].clip(-FARTHEST, FARTHEST) * STEP
    ways = unit(outline.normals @ view.camera.rotation[:2])
    return points[edge][near], ways[near], lengths[near], outline.free[near]
