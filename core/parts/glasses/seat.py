"""Where glasses sit on a head, and what they must stay clear of."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import map_coordinates
from scipy.spatial import KDTree

from ...arrays import Floats
from ...geometry.raster import rasterise
from ...library.zones import zones_of
from ...ramp import Ramp
from ...shape.shape import Shape
from ...units import MM
from ...vision import landmarks as lm

RELIEF_CORNER, RELIEF_SIZE = np.array([-90.0, -50.0]), (180, 90)  # a pixel for each mm
BEHIND = -200.0  # the relief where there is no face
# Opticians set lenses about 12 mm from the cornea, which leaves room for the lashes, and lean them
# some 6 degrees towards the cheeks.
VERTEX_DISTANCE, PANTOSCOPIC_TILT = 12.0, 0.1
FRONT_HALF = Ramp(-70, -20)  # z
WRAP = 0.002  # times the square of x: how far the front curves back, 8 mm at the hinges
EAR_ROOT = 0.5  # the value of `Library.ears` where the ear leaves the skull
SIDE = 0.7  # of the head's half width, from where its side begins
FLANK_NEIGHBOURS = 4  # vertices, of which the outermost counts
EAR_REST = np.array([-3.0, 8.0])  # y and z from the ear's highest point to where a temple rests
USUAL_EAR = np.array([[5.0, -100.0]])  # that point, for a library whose heads have no ears
FAR_AWAY = 1e4  # a camera this far off has next to no perspective


@dataclass(frozen=True, eq=False)
class Wearer:
    """The head in the glasses' frame. Its two halves are merged, each where it stands out more."""

    origin: Floats  # (3,) metres of the head frame: between the eyes, as far forward as they reach
    eye: float  # from the midline to the middle of an eye
    relief: Floats  # the z of the face from the front, over RELIEF_SIZE
    skull: Floats  # (n, 3) the side of the head, without the ear
    ear: Floats  # (3,) where the top of the ear leaves the skull

    def to_head(self, points: Floats) -> Floats:
        return points * MM + self.origin

    def front(self, points: Floats) -> Floats:
        """The z of the face behind (..., 2 or 3) points."""
        x, y = np.moveaxis(points[..., :2] - RELIEF_CORNER - 0.5, -1, 0)
        return np.asarray(map_coordinates(self.relief, [y, x], order=1, mode="nearest"))

    def flank(self, points: Floats) -> Floats:
        """The x of the side of the head, level with (n, 3) points."""
        near = KDTree(self.skull[:, 1:]).query(points[:, 1:], FLANK_NEIGHBOURS)[1]
        return np.asarray(self.skull[near, 0].max(1))


@dataclass(frozen=True)
class Seat:
    """The curved surface in which the rims lie, and how it is moved from the middle of the face."""

    ahead: float  # its z between the eyes
    wrap: float = WRAP
    aside: float = 0.0
    roll: float = 0.0  # radians

    def surface(self, places: Floats) -> Floats:
        """(..., 2) places on it -> (..., 3), on glasses that sit straight."""
        x, y = np.moveaxis(places, -1, 0)
        return np.stack([x, y, self.ahead - self.wrap * x**2 + PANTOSCOPIC_TILT * y], -1)

    def worn(self, points: Floats) -> Floats:
        """(..., 3) points of straight glasses, as they are worn. The ears hold the temples."""
        cos, sin = np.cos(self.roll), np.sin(self.roll)
        moved = points @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) + [self.aside, 0, 0]
        return points + (moved - points) * FRONT_HALF(points[..., 2:])


def usual_seat(wearer: Wearer) -> Seat:
    return Seat(VERTEX_DISTANCE + WRAP * wearer.eye**2)


def wearer_of(shape: Shape) -> Wearer:
    library, zones = shape.library, zones_of(shape.library)
    lids = library.landmarks[lm.EYES].on(shape.vertices)
    origin = np.r_[lids[:, :2].mean(0), lids[:, 2].max()]
    points = (shape.vertices - origin) / MM
    eye = float(abs(lids[:, 0] - origin[0]).mean() / MM)

    # From the front the face is the right way up, but rows run upwards, which turns the winding.
    seen = np.column_stack([points[:, :2] - RELIEF_CORNER, FAR_AWAY - points[:, 2]])
    near = library.skin[zones.front[library.skin].min(1) > 0]
    fragments = rasterise(seen, near[:, ::-1], RELIEF_SIZE)
    relief = fragments.image(FAR_AWAY - fragments.depth, BEHIND)
    relief = cv2.dilate(np.maximum(relief, relief[:, ::-1]), np.ones((2, 2), np.uint8))

    points[:, 0] = abs(points[:, 0])
    side = zones.skin & (points[:, 0] > SIDE * points[zones.skin & ~zones.ears, 0].max())
    skull = points[side & (library.ears < EAR_ROOT)]
    ear = points[zones.ears][:, 1:] if zones.ears.any() else USUAL_EAR
    rest = ear[ear[:, 0].argmax()] + EAR_REST
    inside = skull[np.linalg.norm(skull[:, 1:] - rest, axis=1).argmin(), 0]
    return Wearer(origin, eye, relief, skull, np.r_[inside, rest])
