"""The zones of a head: where the face, the scalp, the beard and the rest lie on a library's mesh.

Every coordinate that picks a place on the head stands here or in distances.py. They are metres of
the head frame, whose origin is between the ear canals, and suit an adult's head.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Mask
from ..geometry.mesh import unit
from ..ramp import Ramp
from ..vision import landmarks as lm
from .distances import Distances, depth_inside
from .format import Library

# Points on the line from between the ears to the nose, at which a photo's scale is taken.
CHEEK_PLANE = np.array([0.0, 0.0, 0.06])
EYE_PLANE = np.array([0.0, 0.0, 0.08])
FACE_CENTRE = np.array([0.0, 0.0, 0.09])  # about as far forward as the lids and lips
NOSE = np.array([0.0, 0.0, 0.11])
FACE_RADIUS = 0.06  # seen from above, the face is close to an arc of this radius

# While a library is built, the nose is the foremost point within this height from the crown, and
# is put here, which centres the head roughly. The ear canals lie this far from the face's sides.
HEAD_HEIGHT, FRAMED_NOSE = 0.18, np.array([0.0, -0.01, 0.1])
EAR_CANALS = np.array([0.0, -0.005, -0.015])

# The ball that stands in for the skull where strands are laid out, and the direction on it from
# which they fall.
SKULL_CENTRE, SKULL_RADIUS = np.array([0.0, 0.03, 0.0]), 0.095
WHORL = unit(np.array([0.0, 1.0, 0.25]))
AXIS_TOP = 0.04  # the y at which the skull's upright axis ends, under the crown

# A beard's upper edge, as z and y: from the sideburn, down across the cheek and to under the nose.
BEARD_EDGE = (
    (0.018, 0.034, 0.05, 0.07, 0.085, 0.095),
    (0.026, -0.004, -0.02, -0.028, -0.026, -0.019),
)
# Its back edge, as y and z: down the front of the ear, behind the jaw's angle and to the throat.
BEARD_BACK = (-0.115, -0.085, -0.05, -0.025, 0.02), (0.04, 0.012, -0.002, 0.004, 0.006)
# A smile's creases, as lines through (|x|, y) with a half width: from the nose's wing round the
# mouth, under the eye, and at its outer corner.
CREASES = (
    (((0.025, -0.009), (0.035, -0.024), (0.04, -0.042), (0.036, -0.064)), 0.009),
    (((0.024, 0.012), (0.038, 0.009), (0.052, 0.016), (0.058, 0.026)), 0.005),
)
# The chart of the average face: its corner and its size, as |x| and -y.
CHART_CORNER, CHART_SIZE = np.array([0.0, -0.08]), np.array([0.075, 0.17])
# How far out it is used, as y and |x|. Further out, a photo from the front has mostly shading.
CHARTED_WIDTH = (-0.085, -0.05, -0.01, 0.025, 0.05, 0.07), (0.03, 0.05, 0.06, 0.073, 0.07, 0.04)


@dataclass(frozen=True, eq=False)
class Zones(Distances):
    """(vertices,) arrays on the mean head: masks, and weights from 0 to 1.

    Each is worked out when it is first read.
    """

    @cached_property
    def scalp(self) -> Floats:
        """Where short hair grows."""
        return (
            Ramp(-0.008, 0.008)(self.in_short_hair) * Ramp(0.003, 0.012)(self.from_ears) * self.skin
        )

    @cached_property
    def near_scalp(self) -> Floats:
        """The same, and as far beyond as anybody's hairline lies."""
        return Ramp(-0.035, -0.025)(self.in_short_hair) * self.skin

    @cached_property
    def balding(self) -> Floats:
        """The top of the head, which may be bald while the sides and the back are not."""
        return Ramp(0.06, 0.095)(self._up + 0.25 * np.minimum(-self._ahead, 0.04))

    @cached_property
    def beard(self) -> Floats:
        """Where a full one grows: from sideburn to sideburn, and under the jaw."""
        below = np.interp(self._ahead, *BEARD_EDGE) - self._up
        ahead = self._ahead - np.interp(self._up, *BEARD_BACK)
        inside = Ramp(-0.005, 0.009)(below) * Ramp(-0.006, 0.008)(ahead)
        return inside * Ramp(-0.118, -0.1)(self._up) * (1 - self.lips) * self.skin

    @cached_property
    def goatee(self) -> Floats:
        """The beard's zone around the mouth."""
        return self.beard * Ramp(0.036, 0.026)(self._aside) * Ramp(0.025, 0.012)(self.from_face)

    @cached_property
    def lips(self) -> Floats:
        outline = self.library.landmarks[lm.OUTER_LIPS].on(self.library.mean)[:, :2]
        inside = depth_inside(outline * 1000, self.library.mean[:, :2] * 1000) / 1000
        return Ramp(-0.002, 0.0)(inside) * self.eyes_and_mouth

    @cached_property
    def brows(self) -> Floats:
        """Where anybody's may lie."""
        return Ramp(0.035, 0.039)(self._up) * Ramp(0.062, 0.058)(self._up) * self.charted

    @cached_property
    def lids_and_lips(self) -> Floats:
        return Ramp(0.008, 0.005)(self.from_features) * Ramp(0.039, 0.035)(self._up) * self.charted

    @cached_property
    def off_features(self) -> Floats:
        """Clear of the lips, lids, brows and nostrils."""
        return Ramp(0.003, 0.006)(self.from_features) * (1 - self.lips) * (1 - self.nostrils)

    @cached_property
    def plain_face(self) -> Floats:
        """The face's skin that is in the open, and well clear of its features."""
        clear = Ramp(0.006, 0.01)(self.from_features) * Ramp(0.7, 0.85)(self.library.openness)
        return clear * (self.from_face == 0)

    @cached_property
    def cheeks(self) -> Floats:
        """The plain face from the nose's base up, where no beard grows."""
        return self.plain_face * Ramp(-0.015, -0.005)(self._up)

    @cached_property
    def under_strands(self) -> Floats:
        """Skin that has no upright lines of its own: all but the middle of the face."""
        # The middle widens from between the brows to the creases beside the mouth.
        middle = np.interp(
            self._up, [-0.03, 0.0, 0.03, 0.056, 0.06], [0.048, 0.028, 0.021, 0.012, -1]
        )
        return np.asarray(
            Ramp(-0.002, 0.002)(self._aside - middle) * (1 - self.lids_and_lips) * self.skin, float
        )

    @cached_property
    def creases(self) -> Floats:
        """Where a smile folds the skin."""
        places, near = np.column_stack([self._aside, self._up]), []
        for line, width in CREASES:
            along = np.linspace(line[:-1], line[1:], 16).reshape(-1, 2)
            near.append(Ramp(1.6 * width, 0.8 * width)(KDTree(along).query(places)[0]))
        return np.max(near, axis=0) * self.front

    @cached_property
    def charted(self) -> Floats:
        """What the average face's chart holds: the face, as far as it shows from the front."""
        inside = np.interp(self._up, *CHARTED_WIDTH) - self._aside
        within = Ramp(0, 0.014)(inside) * Ramp(0.08, 0.065)(self._up)
        return within * Ramp(-0.088, -0.075)(self._up) * Ramp(0.035, 0.055)(self._ahead) * self.skin

    @cached_property
    def throat_and_ears(self) -> Floats:
        """All off the face but the scalp. The head's own shadows fall there."""
        return Ramp(0.0, 0.008)(self.from_face) * (1 - self.scalp) * Ramp(0.06, 0.04)(self._up)

    @cached_property
    def above_collarbones(self) -> Floats:
        """All but the foot of the neck, where the body hardly follows the head's pose."""
        return Ramp(-0.135, -0.115)(self._up)

    @cached_property
    def ear_rims(self) -> Floats:
        """The part of each ear that stands furthest off the head."""
        out = Ramp(0.007, 0.015)(self._distance_from(self.skin & ~self.ears))
        return out * Ramp(0.6, 0.9)(self.library.openness) * self.ears

    @cached_property
    def beside_chin(self) -> Floats:
        """The beard's zone along the jaw, clear of the lips and of a goatee."""
        return self.beard * (self._aside > 0.032) * (self._up < -0.035)

    @cached_property
    def jaw(self) -> Floats:
        """All below the nose, but the lips."""
        return Ramp(-0.02, -0.035)(self._up) * Ramp(0.012, 0.02)(self.from_features)

    @cached_property
    def inner_face(self) -> Floats:
        """The face, without the cheeks' sides that turn towards the ears."""
        return Ramp(0.012, 0.0)(self.from_face) * Ramp(0.06, 0.045)(self._aside)

    @cached_property
    def front(self) -> Floats:
        """0 at the ears and behind them, easing to 1 on the face."""
        return Ramp(0.02, 0.055)(self._ahead)

    @cached_property
    def eyes_and_mouth(self) -> Floats:
        """All that lies as far forward as they do, where expressions show."""
        return Ramp(0.06, 0.075)(self._ahead)

    @cached_property
    def brows_to_chin(self) -> Mask:
        """The very front of the face, with the inside of its lids, nostrils and lips."""
        return (self._ahead > 0.07) & (abs(self._up) < 0.07)

    @cached_property
    def inside_lids_and_lips(self) -> Mask:
        """The face's skin that folds in, out of the light."""
        return (self.from_face < 0.02) & (self._ahead > 0.06) & (self.library.openness < 0.5)

    @cached_property
    def nostrils(self) -> Floats:
        """The skin that is hidden from the light, near the base of the nose."""
        mean = self.library.mean
        base = self.library.landmarks[lm.NOSTRILS].on(mean).mean(0)
        near = Ramp(0.02, 0.016)(np.linalg.norm(mean - base, axis=1))
        return Ramp(0.45, 0.15)(self.library.openness) * near

    @cached_property
    def sides(self) -> Floats:
        """The two sides of the head, from the temples back."""
        return Ramp(0.055, 0.065)(self._aside)

    @cached_property
    def left(self) -> Floats:
        """0 on the right half, easing to 1 on the left across the mouth."""
        return Ramp(-0.015, 0.015)(self.library.mean[:, 0])


@lru_cache(maxsize=2)
def zones_of(library: Library) -> Zones:
    return Zones(library)


# These zones take bare (n, 3) points, such as those of a library that is still being built.


def in_mid_face(points: Floats) -> Mask:
    """The strip of the nose, lips and chin."""
    return (abs(points[:, 0]) < 0.03) & (points[:, 1] < 0.02)


def nose_tip(vertices: Floats) -> int:
    """The foremost vertex near the midline. A bust's chest reaches as far, but lies much lower."""
    x, y, z = vertices.T
    return int(np.argmax(z - abs(x) - abs(y) / 9))


def around_ears(vertices: Floats) -> Mask:
    """A box on each side of the head that holds the ear."""
    x, y, z = vertices.T
    return (abs(x) > 0.055) & (abs(y) < 0.05) & (abs(z + 0.01) < 0.04)


def around_nose(vertices: Floats) -> Floats:
    """1 on the face's features, fading to 0 behind the ears."""
    return Ramp(0.15, 0.07)(np.linalg.norm(vertices - NOSE, axis=1))


def crown(vertices: Floats) -> Floats:
    """1 on top of the head, fading to 0 at the height of the brows."""
    return Ramp(0.05, 0.11)(vertices[:, 1])
