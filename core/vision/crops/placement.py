"""Where a face is in a picture and how far it is turned, in one form from the front to the side.

Places in a picture are complex numbers, x + iy in pixels, so that a similarity is a product and a
sum.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Pixels
from ...geometry.alignment import align
from ..windows import Pyramid, Window

Places = NDArray[np.complexfloating[Any, Any]]

SPAN = 0.19  # metres: the side of a crop, which holds the face from the hairline to the chin
MOST_YAW = 100.0  # degrees; further round, there is no face to see
# Metres. The crop's centre lies this far above the mean face's origin, and in a side view this far
# behind it, so that the face is in the middle.
RAISED, SET_BACK = 0.006, 0.01

# A mean face in millimetres, from a point 2 cm behind the eyes, by Multi-PIE's numbers. The jaw's
# outline is left out, because it slides with the view.
_MIDLINE = {  # number: (y, z)
    8: (-91, 30),
    27: (25, 40),
    28: (12, 49),
    30: (-8, 64),
    33: (-22, 50),
    51: (-36, 51),
    57: (-55, 46),
}
_PAIRS = {  # (right, left): the left one's (x, y, z)
    (17, 26): (58, 35, 13),
    (19, 24): (39, 43, 33),
    (21, 22): (13, 40, 40),
    (31, 35): (16, -21, 39),
    (36, 45): (45, 21, 20),
    (37, 44): (37, 24, 26),
    (39, 42): (19, 21, 24),
    (40, 47): (27, 19, 26),
    (48, 54): (26, -43, 34),
}
# The Multi-PIE number of each point of MEAN_FACE, which is in metres.
USED = np.array([*_MIDLINE, *(number for pair in _PAIRS for number in pair)])
MEAN_FACE = 0.001 * np.array(
    [(0, y, z) for y, z in _MIDLINE.values()]
    + [(side * x, y, z) for x, y, z in _PAIRS.values() for side in (-1, 1)]
)

# Where the detector puts the eyes, nose, mouth and ears in a crop, measured on rendered heads.
_DETECTED_YAWS = (0, 30, 60, 90)
_DETECTED = np.array(
    [
        [-0.17 - 0.08j, 0.17 - 0.08j, 0.09j, 0.26j, -0.35 + 0.01j, 0.35 + 0.01j],
        [-0.07 - 0.07j, 0.22 - 0.08j, 0.18 + 0.09j, 0.13 + 0.26j, -0.41 + 0.01j, 0.22],
        [0.01 - 0.07j, 0.23 - 0.08j, 0.27 + 0.09j, 0.21 + 0.25j, -0.39 + 0.01j, 0.12 - 0.02j],
        [0.09 - 0.05j, 0.22 - 0.06j, 0.31 + 0.1j, 0.24 + 0.24j, -0.29 + 0.02j, 0.04 - 0.01j],
    ]
)
DETECTED_MIRROR = [1, 0, 2, 3, 5, 4]  # the order of those points in a mirrored picture
_YAW_STEP = 10  # degrees between the turns that are tried; the cascade refines the best


@dataclass(frozen=True)
class Placement:
    centre: complex  # of the crop
    across: complex  # from the crop's left edge to its right one
    yaw: float  # degrees, positive towards the picture's right

    @property
    def facing(self) -> int:
        return -1 if self.yaw < 0 else 1

    def cut(self, pyramid: Pyramid, size: int, zoom: float = 1.0) -> Pixels:
        """The upright crop, mirrored if need be so that the face turns to the right."""
        side, angle = abs(self.across) * zoom, float(np.angle(self.across))
        window = Window(self.centre.real, self.centre.imag, side, angle, self.yaw < 0)
        return pyramid.cut(window, size)

    def moved(self, step: Floats) -> "Placement":
        """After a step as seen in the crop: right, down, log zoom, roll, and yaw in radians."""
        right, down, zoom, roll, turn = step.tolist()
        return Placement(
            self.centre + self.across * complex(right * self.facing, down),
            self.across * np.exp(complex(zoom, roll * self.facing)),
            float(np.clip(self.yaw + self.facing * np.degrees(turn), -MOST_YAW, MOST_YAW)),
        )

    def step_to(self, other: "Placement") -> Floats:
        """The inverse of `moved`."""
        shift, change = (other.centre - self.centre) / self.across, other.across / self.across
        turn = np.radians(other.yaw - self.yaw)
        step = np.array([shift.real, shift.imag, np.log(abs(change)), np.angle(change), turn])
        return step * (self.facing, 1, 1, self.facing, self.facing)


def in_crop(points: Floats, yaw: float) -> Places:
    """Where (n, 3) points in the mean face's frame show, from -0.5 to 0.5 across the crop."""
    cos, sin = np.cos(np.radians(yaw)), np.sin(np.radians(yaw))
    return (points @ (cos, -1j, sin) + SET_BACK * sin + RAISED * 1j) / SPAN


def from_landmarks(points: Floats, yaw: float | None = None) -> Placement:
    """From Multi-PIE's (68, 2) pixels and the yaw, or from (68, 3) with depth in pixels."""
    if yaw is None:
        # The rotation's last row is the camera's line of sight, in the face's frame.
        sideways, _, forwards = align(MEAN_FACE, points[USED]).rotation[2]
        yaw = float(np.degrees(np.arctan2(sideways, -forwards)))
    return _fitted(in_crop(MEAN_FACE, yaw), points[USED, :2], yaw)


def from_detection(points: Floats, least_yaw: int = 0) -> Placement:
    """Roughly, from the detector's (6, 2) points."""
    usual, yaws = _as_detected(least_yaw)
    # Of two centred shapes in the plane, the size of their complex correlation says how alike they
    # are, whatever their position, size and roll.
    centred = usual - usual.mean(1, keepdims=True)
    best = int(np.argmax(abs(centred.conj() @ points @ (1, 1j)) / np.linalg.norm(centred, axis=1)))
    return _fitted(usual[best], points, yaws[best])


@cache
def _as_detected(least_yaw: int) -> tuple[Places, list[int]]:
    """(yaws, 6) places of the detector's points at turns to the right and left, and the yaws."""
    yaws = list(range(least_yaw, _DETECTED_YAWS[-1] + 1, _YAW_STEP))
    right = np.transpose([np.interp(yaws, _DETECTED_YAWS, places) for places in _DETECTED.T])
    return np.vstack([right, -right[:, DETECTED_MIRROR].conj()]), yaws + [-yaw for yaw in yaws]


def _fitted(places: Places, points: Floats, yaw: float) -> Placement:
    """The placement that takes (n,) places in the crop closest to (n, 2) pixels."""
    move = align(np.column_stack([places.real, places.imag]), points)
    return Placement(complex(*move.shift), move.scale * complex(*move.rotation[:, 0]), yaw)
