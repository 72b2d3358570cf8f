"""What the outlines of lenses are like, as a Gaussian prior on their radii."""

from functools import cache

import numpy as np

from ...arrays import Floats

RAYS = 36
ANGLES = np.arange(RAYS) * 2 * np.pi / RAYS  # from the temple, over the top, to the nose
DIRECTIONS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
CENTRE = np.array([34.0, -4.0])  # of the left lens, from which the rays start

# The rim's outer edge in the usual styles: its width and height, the exponents of the superellipses
# of its upper and lower half, how much narrower it is at the bottom, and how far its temple's side
# is lifted.
STYLES = {
    "round": (50, 47, 2.0, 2.0, 0.0, 0.0),
    "oval": (52, 34, 2.2, 2.2, 0.03, 0.0),
    "panto": (51, 44, 2.7, 2.1, 0.12, 0.0),
    "narrow": (54, 30, 4.0, 3.2, 0.08, 0.02),
    "rectangle": (56, 37, 4.5, 3.2, 0.08, 0.0),
    "square": (58, 49, 4.0, 3.0, 0.08, -0.03),
    "wayfarer": (56, 44, 4.0, 2.6, 0.16, 0.04),
    "cat eye": (55, 38, 3.2, 2.3, 0.14, 0.13),
    "aviator": (60, 51, 3.0, 2.1, 0.08, -0.12),
}
# Standard deviations of what no style says: the size, the place across and up, and a smooth change
# of shape that reaches this many radians.
SIZE_SPREAD, PLACE_SPREAD, SHAPE_SPREAD, SHAPE_REACH = 2.5, (2.0, 4.5), 1.0, 0.45


def style_radii(name: str) -> Floats:
    width, height, upper, lower, taper, lift = STYLES[name]
    turn = np.linspace(0, 2 * np.pi, 240, endpoint=False)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    power = np.where(circle[:, 1:] > 0, upper, lower)
    x, y = (circle / (abs(circle) ** power).sum(1, keepdims=True) ** (1 / power)).T
    # The lower inner corner makes most of the room, for the nose.
    x = x * (1 + taper * (y - 0.5) * np.where(x < 0, 1.5, 0.7))
    x, y = x * width / 2, y * height / 2 + lift * x * width / 2
    return np.interp(ANGLES, np.arctan2(y, x), np.hypot(x, y), period=2 * np.pi)


@cache
def radii_prior() -> tuple[Floats, Floats]:
    """The (RAYS,) mean, and (RAYS, modes) whose weights are standard normal."""
    styles = np.array([style_radii(name) for name in STYLES])
    moves = DIRECTIONS * PLACE_SPREAD
    apart = 2 - 2 * DIRECTIONS @ DIRECTIONS.T
    smooth = SHAPE_SPREAD**2 * np.exp(-apart / (2 * SHAPE_REACH**2))
    variances, modes = np.linalg.eigh(np.cov(styles.T) + SIZE_SPREAD**2 + moves @ moves.T + smooth)
    return styles.mean(0), modes * np.sqrt(variances.clip(0))


def outline_of(radii: Floats) -> Floats:
    """(RAYS, 2) places round the left lens."""
    return CENTRE + radii[:, None] * DIRECTIONS


def normals_of(outline: Floats) -> Floats:
    """(RAYS, 2) pointing away from the lens."""
    x, y = (np.roll(outline, -1, axis=0) - np.roll(outline, 1, axis=0)).T
    return np.column_stack([y, -x]) / np.hypot(x, y)[:, None]
