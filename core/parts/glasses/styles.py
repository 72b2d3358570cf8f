"""What the outlines of lenses are like, as a Gaussian prior on their points."""

from functools import cache

import numpy as np

from ...arrays import Floats

POINTS = 36
ANGLES = np.arange(POINTS) * 2 * np.pi / POINTS  # from the temple, over the top, to the nose
DIRECTIONS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
CENTRE = np.array([34.0, -4.0])  # of the left lens

# The rim's outer edge in the usual styles: its width and height, the exponents of the superellipses
# of its upper and lower half, how much narrower it is at the bottom, and how far its temple's side
# is lifted.
STYLES = {
    "round": (50, 47, 2.0, 2.0, 0.0, 0.0),
    "oval": (52, 34, 2.2, 2.2, 0.03, 0.0),
    "panto": (51, 44, 2.7, 2.1, 0.12, 0.0),
    "narrow": (54, 30, 4.0, 3.2, 0.08, 0.02),
    "rectangle": (56, 37, 4.5, 3.2, 0.08, 0.0),
    "sharp": (55, 35, 7.0, 3.6, 0.12, 0.03),
    "square": (58, 49, 4.0, 3.0, 0.08, -0.03),
    "wayfarer": (56, 44, 4.0, 2.6, 0.16, 0.04),
    "cat eye": (55, 38, 3.2, 2.3, 0.14, 0.13),
    "aviator": (60, 51, 3.0, 2.1, 0.08, -0.12),
}
# Standard deviations of what no style says: the width and the height as shares, both together, the
# place across and up, and a smooth change of shape that reaches this many radians.
SIZE_SPREADS, PLACE_SPREADS, SHAPE_SPREAD, SHAPE_REACH = (0.03, 0.06, 0.06), (2.0, 4.0), 0.5, 0.7
MODES = 14  # enough for all but a small part of that variance


def style_outline(name: str) -> Floats:
    """(POINTS, 2) round the left lens."""
    width, height, upper, lower, taper, lift = STYLES[name]
    power = np.where(DIRECTIONS[:, 1:] > 0, upper, lower)
    x, y = (DIRECTIONS / (abs(DIRECTIONS) ** power).sum(1, keepdims=True) ** (1 / power)).T
    # The lower inner corner makes most of the room, for the nose.
    x = x * (1 + taper * (y - 0.5) * (1.1 - 0.4 * x))
    return CENTRE + np.column_stack([x * width, y * height + lift * x * width]) / 2


@cache
def outline_prior() -> tuple[Floats, Floats]:
    """The (POINTS, 2) mean, and (POINTS, 2, MODES) whose weights are standard normal."""
    styles = np.array([style_outline(name) for name in STYLES])
    mean = styles.mean(0)
    sizes = (mean - CENTRE) * (np.array([[1, 0], [0, 1], [1, 1]]) * np.c_[list(SIZE_SPREADS)])[
        :, None
    ]
    places = np.ones_like(mean) * np.diag(PLACE_SPREADS)[:, None]
    changes = np.vstack([(styles - mean) / np.sqrt(len(styles)), sizes, places]).reshape(
        -1, mean.size
    )
    near = np.exp((DIRECTIONS @ DIRECTIONS.T - 1) / SHAPE_REACH**2)
    variances, modes = np.linalg.eigh(
        changes.T @ changes + SHAPE_SPREAD**2 * np.kron(near, np.eye(2))
    )
    return mean, (modes[:, -MODES:] * np.sqrt(variances[-MODES:])).reshape(POINTS, 2, MODES)


def convex(outline: Floats) -> Floats:
    """With its dents pushed out. A lens has none, but a blend of two styles may."""
    for _ in range(POINTS):
        between = (np.roll(outline, 1, axis=0) + np.roll(outline, -1, axis=0)) / 2
        normals = normals_of(outline)
        outline = outline + normals * ((between - outline) * normals).sum(1, keepdims=True).clip(0)
    return outline


def normals_of(outline: Floats) -> Floats:
    """(POINTS, 2) pointing away from the lens."""
    x, y = (np.roll(outline, -1, axis=0) - np.roll(outline, 1, axis=0)).T
    return np.column_stack([y, -x]) / np.hypot(x, y)[:, None]
