"""Bringing one set of points onto another."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import RBFInterpolator

from ..arrays import Floats


@dataclass(frozen=True, eq=False)
class Similarity:
    rotation: Floats
    scale: float
    shift: Floats

    def __call__(self, points: Floats) -> Floats:
        return self.scale * points @ self.rotation.T + self.shift


def align(source: Floats, target: Floats, rescale: bool = True) -> Similarity:
    """The turn, scale and shift, unmirrored, that take (n, d) `source` closest to `target`."""
    here, there = source - source.mean(0), target - target.mean(0)
    left, spread, right = np.linalg.svd(there.T @ here)
    signs = np.r_[np.ones(len(spread) - 1), np.sign(np.linalg.det(left @ right))]
    rotation = left * signs @ right
    scale = float(spread @ signs / (here**2).sum()) if rescale else 1.0
    return Similarity(rotation, scale, target.mean(0) - scale * rotation @ source.mean(0))


def multiquadric(
    centres: Floats, values: Floats, points: Floats, width: float, smoothing: float | Floats = 0.0
) -> Floats:
    """Hardy's radial basis interpolation of (n, k) values at (n, d) centres, read at `points`.

    The basis is sqrt(1 + (r / width)^2). `smoothing`, one value or one per centre, lets the result
    miss the values in exchange for bending less.
    """

    return RBFInterpolator(centres, values, None, smoothing, "multiquadric", 1 / width, 0)(points)


def smoothstep(low: float | Floats, high: float | Floats, values: float | Floats) -> Floats:
    """0 at `low`, easing to 1 at `high`, which may be the smaller of the two."""
    ramp = np.clip((values - low) / (high - low), 0, 1)
    return ramp * ramp * (3 - 2 * ramp)
