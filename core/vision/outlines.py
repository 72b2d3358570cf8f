"""Tracing the lips and the lids.

The mesh network reads a wide mouth too narrow and shut lids as open, and misses the lips' edges by
a millimetre or two. So a small network of our own looks at the mouth, and another at each eye.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..units import MM
from . import landmarks as lm
from .inference import NETWORKS
from .teeth import shows_inside
from .windows import Pyramid, Window

# The tracers leave closed lips and lids up to this far apart.
LIPS_AJAR, LIDS_AJAR = 1.6 * MM, 1.8 * MM
LIP_SHADOW = 5.2 * MM  # a narrower gap may well be just the shadow between full lips
# Beside a shut eye, one that is less open than this is shut too: nobody winks by so little.
LEAST_WINK = 3.2 * MM


@dataclass(frozen=True, eq=False)
class Outline:
    network: str  # its name in networks.toml
    landmarks: Ints  # (n,) in the order of that network's points
    side: float  # of its window, over the distance between the eyes' outer corners
    drop: float  # how far that window's middle lies below the landmarks', over its side

    def window(self, points: Floats, mirrored: bool = False) -> Window:
        """Upright on the face with these (468 or more, 3) landmarks.

        The `mirrored` window shows the other eye as if it were the right one.
        """
        across = np.diff(points[lm.EYE_CORNERS], axis=0)[0]
        x, y = points[lm.SIDES[mirrored][self.landmarks], :2].mean(0)
        side, angle = self.side * float(np.linalg.norm(across)), np.arctan2(across[1], across[0])
        drop = self.drop * side
        return Window(x - drop * np.sin(angle), y + drop * np.cos(angle), side, angle, mirrored)

    def traced(self, pyramid: Pyramid, points: Floats, mirrored: bool) -> Floats:
        """A copy of the (478, 3) `points`, with this outline or its mirror image traced."""
        network, window = NETWORKS[self.network], self.window(points, mirrored)
        read = network.run(pyramid.cut(window, network.size))["points"].reshape(2, -1).T
        points = points.copy()
        points[lm.SIDES[mirrored][self.landmarks], :2] = window.to_picture((read + 1) / 2)
        return points


# A wide-open mouth reaches further down than the mesh network reads it.
LIPS = Outline("lips", np.r_[lm.OUTER_LIPS, lm.INNER_LIPS], side=1.0, drop=0.04)
LIDS = Outline("lids", lm.RIGHT_EYE, side=0.56, drop=0.0)


def trace_outlines(pyramid: Pyramid, rough: Floats) -> Floats:
    """The (478, 3) landmarks with their lips and lids traced. Closed ones are a single line."""
    points = (LIPS.traced(pyramid, rough, False) + LIPS.traced(pyramid, rough, True)) / 2
    for mirrored in (False, True):
        lids = lm.SIDES[mirrored][lm.RIGHT_EYE]
        points[lids] = LIDS.traced(pyramid, rough, mirrored)[lids]
    metres = lm.metres_per_pixel(rough)
    gap = lm.lip_gap(points) * metres
    if gap < LIPS_AJAR or (gap < LIP_SHADOW and not shows_inside(pyramid, points)):
        _close(points, lm.UPPER_INNER_LIP, lm.LOWER_INNER_LIP)
    gaps = lm.lid_gaps(points) * metres
    for side, gap in zip(lm.SIDES, gaps, strict=True):
        if gaps.min() < LIDS_AJAR and gap < LEAST_WINK:
            _close(points, side[lm.RIGHT_UPPER_LID], side[lm.RIGHT_LOWER_LID])
    return points


def _close(points: Floats, upper: Ints, lower: Ints) -> None:
    points[upper, :2] = points[lower, :2] = (points[upper, :2] + points[lower, :2]) / 2
