"""A blink that closes this person's lids along one clean line.

A library's blink is sculpted for its mean head, and may overshoot even there. So it only says which
skin moves. That skin turns about the eyeball, as far as these lids are apart.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.interpolate import PchipInterpolator

from ...arrays import Floats
from ...geometry.surface import mean_laplacian
from ...library.format import Library
from ...library.zones import zones_of
from ...ramp import Ramp
from ...shape.shape import Shape
from ...vision import landmarks as lm
from .eye import Eye, ball_of

OVERLAP = 0.07  # radians that the upper lid passes the lower one, so that no slit is left
BULGE = 0.08  # of its radius for each radian, so that the lid closes over the lower one
SMOOTHING_ROUNDS, SMOOTHING_RATE = 8, 0.6  # which take the sculpting's lumps out of the lid
BEYOND_CORNERS = 0.003  # metres over which that overlap dies away
# A vertex's move over that of the lid's edge, in the library's blink. Those that nearly keep up
# with the edge turn with it as one piece, and those that hardly move, as under the brow, stay.
WITH_EDGE = Ramp(0.05, 0.9)
LEAST_DROP = 1e-3  # metres; stands in for the edge's move at the corners, where it has none


def with_own_blink(shape: Shape, eye: Eye, is_shut: list[bool]) -> Shape:
    """Each photo keeps the opening that it had. Where the eye `is_shut`, the key is 1."""
    name = f"eyeBlink{eye.name}"
    if (usual := shape.keys.get(name)) is None:
        return shape
    centre = ball_of(shape.vertices[eye.ball])[0]
    arms = shape.vertices - centre
    # As complex numbers, a turn about the x axis is one product.
    around = arms[:, 2] + 1j * arms[:, 1]
    angles = _closing_angles(arms, eye) * _shares(shape, eye, usual)
    move = around * (np.exp((BULGE - 1j) * angles) - 1)
    key = np.column_stack([np.zeros(len(move)), move.imag, move.real])

    middle = eye.landmarks[lm.RIGHT_UPPER_LID[lm.LID_MIDDLE]]
    gain = middle.on(usual)[:, 1].mean() / min(middle.on(key)[:, 1].mean(), -LEAST_DROP)
    values = tuple(
        {**one, name: 1.0 if shut else float(np.clip(one[name] * gain, 0, 1))}
        for one, shut in zip(shape.values, is_shut, strict=True)
    )
    return replace(shape, keys={**shape.keys, name: key}, values=values)


def _closing_angles(arms: Floats, eye: Eye) -> Floats:
    """(vertices,) radians from the upper lid to the lower at each one's x, seen from the centre."""
    upper, lower = (eye.landmarks[lid].on(arms) for lid in (lm.RIGHT_UPPER_LID, lm.RIGHT_LOWER_LID))
    x = arms[:, 0]
    top, bottom = (_along(lid[:, 0], np.arctan2(lid[:, 1], lid[:, 2]), x) for lid in (upper, lower))
    outside = np.maximum(upper[:, 0].min() - x, x - upper[:, 0].max())
    return (top - bottom).clip(0) + OVERLAP * Ramp(BEYOND_CORNERS, 0)(outside)


def _shares(shape: Shape, eye: Eye, usual: Floats) -> Floats:
    """(vertices,) 1 on the upper lid's edge, fading to 0 towards the brow."""
    library, edge = shape.library, eye.landmarks[lm.RIGHT_UPPER_LID]
    drop = _along(edge.on(library.mean)[:, 0], -edge.on(usual)[:, 1], library.mean[:, 0])
    share = -usual[:, 1] / np.maximum(drop, LEAST_DROP)
    shares = sculpted = WITH_EDGE(share) * zones_of(library).skin
    for _ in range(SMOOTHING_ROUNDS):
        smoother = shares - SMOOTHING_RATE * (_laplacian(library) @ shares)
        shares = np.where((sculpted < 1) & (share > 0), smoother, sculpted)
    return shares


@lru_cache(maxsize=2)
def _laplacian(library: Library) -> sparse.csr_matrix:
    return mean_laplacian(library.skin, len(library.mean))


def _along(x: Floats, values: Floats, at: Floats) -> Floats:
    """A smooth curve through a lid's values, level beyond its ends."""
    x, order = np.unique(x, return_index=True)
    return PchipInterpolator(x, values[order])(at.clip(x[0], x[-1]))
