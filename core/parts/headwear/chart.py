"""Coordinates round a head, and the least radius at which cloth stays off its skin.

They are those of a capsule: a ball round the top of the skull, and a cylinder from there down.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import map_coordinates
from scipy.spatial import ConvexHull

from ...arrays import Floats
from ...geometry.mesh import sphere_directions
from ...library.zones import SKULL_CENTRE, SKULL_RADIUS, zones_of
from ...shape.shape import Shape
from ...vision import landmarks as lm

EQUATOR = SKULL_RADIUS * np.pi / 2  # metres down from the crown, where the cylinder begins
LENGTH = EQUATOR + 0.2  # down to the collarbones
ROWS, COLUMNS = 41, 56  # of a map over the chart
DOWN = np.linspace(0, LENGTH, ROWS)[:, None]
AROUND = np.linspace(-np.pi, np.pi, COLUMNS, endpoint=False)  # 0 at the nose, rising to the left
OFF_SKULL = 0.3  # the value of `Library.ears` from which the skin stands off the skull
# Stands in for the skull of a library that has only faces. Its neck is this share as wide.
SMALLEST_SKULL, NECK_WIDTH = SKULL_CENTRE + sphere_directions(100) * [0.068, 0.088, 0.085], 0.5
NECK = -0.1  # below this y the neck is continued straight down


def to_chart(points: Floats) -> tuple[Floats, Floats, Floats]:
    """(..., 3) -> the angle around, the metres down, and the radius."""
    x, y, z = np.moveaxis(points - SKULL_CENTRE, -1, 0)
    across, above = np.hypot(x, z), y.clip(0)
    down = SKULL_RADIUS * np.arctan2(across, above) + above - y
    return np.arctan2(x, z), down, np.hypot(across, above)


def from_chart(around: Floats, down: Floats, radius: float | Floats) -> Floats:
    polar = np.minimum(down, EQUATOR) / SKULL_RADIUS
    across, up = radius * np.sin(polar), radius * np.cos(polar) - (down - EQUATOR).clip(0)
    parts = np.broadcast_arrays(across * np.sin(around), up, across * np.cos(around))
    return np.stack(parts, -1) + SKULL_CENTRE


def cells(around: Floats, down: Floats) -> Floats:
    """(2, ...) the row and the column of a map, continuous."""
    return np.array(
        np.broadcast_arrays(down / LENGTH * (ROWS - 1), (around / (2 * np.pi) + 0.5) * COLUMNS)
    )


def read(values: Floats, around: Floats, down: Floats) -> Floats:
    """A (ROWS, COLUMNS) map between its cells."""
    closed = np.hstack([values, values[:, :1]])
    return np.asarray(map_coordinates(closed, cells(around, down), order=1, mode="nearest"))


def gathered(points: Floats, choose: np.ufunc, empty: float) -> Floats:
    """The map of the largest or the least radius of the (n, 3) points in each cell."""
    around, down, radius = to_chart(points)
    row, column = cells(around, down).round().astype(np.intp)
    radii = np.full((ROWS, COLUMNS), empty)
    choose.at(radii, (row.clip(0, ROWS - 1), column % COLUMNS), radius)
    return radii


def blurred(values: Floats, reach: float) -> Floats:
    """A map smoothed over this many cells, with no seam at the back."""
    wide = np.hstack([values] * 3)
    smooth = cv2.GaussianBlur(wide, (0, 0), reach, borderType=cv2.BORDER_REPLICATE)
    return smooth[:, values.shape[1] : 2 * values.shape[1]]


@dataclass(frozen=True, eq=False)
class Block:
    """The head as a hatter's block: cloth that is stretched over it spans its hollows."""

    radii: Floats  # (ROWS, COLUMNS)

    def under(self, points: Floats, gap: float | Floats) -> Floats:
        """(..., 3) points, moved along their radii to this far off the block."""
        around, down, _ = to_chart(points)
        return from_chart(around, down, read(self.radii, around, down) + gap)

    def outside(self, points: Floats, gap: float) -> Floats:
        """Only those points are moved that are nearer than the gap, and no crease is left."""
        around, down, radius = to_chart(points)
        least = read(self.radii, around, down) + gap
        return from_chart(around, down, least + np.logaddexp(0, (radius - least) / 1e-3) * 1e-3)


def block_of(shape: Shape, over_ears: bool) -> Block:
    """A hat sits between the ears and the skull, and only a scarf spans from one to the other."""
    zones, vertices = zones_of(shape.library), shape.vertices
    brow = shape.library.landmarks[np.array([lm.BETWEEN_BROWS])].on(vertices)[0]
    in_hull = zones.skin & (vertices[:, 2] <= brow[2])
    if not over_ears:
        # A hat touches none of the face below the brows, whose many vertices would slow the hull.
        in_hull &= (shape.library.ears < OFF_SKULL) & (
            (zones.from_face > 0) | (vertices[:, 1] > brow[1])
        )
    neck = np.vstack([vertices[zones.skin & (vertices[:, 1] < NECK)], SMALLEST_SKULL * NECK_WIDTH])
    hull = _hull_radii(
        np.vstack([vertices[in_hull], SMALLEST_SKULL, neck * [1, 0, 1] - [0, LENGTH, 0]])
    )
    # The nose and the ears stand out of the hull, and the cloth rises smoothly over them.
    skin = cv2.dilate(gathered(vertices[zones.skin], np.maximum, 0.0), np.ones((3, 3), np.uint8))
    standing_out = gathered(vertices[zones.skin & ~in_hull], np.maximum, 0.0) > 0
    bumps = np.where(standing_out, skin - hull, 0).clip(0)
    return Block(hull + np.maximum(bumps, 1.5 * blurred(bumps, 0.8)).clip(0, bumps.max()))


def _hull_radii(points: Floats) -> Floats:
    """The map of where each ray leaves the convex hull of points that surround the axis."""
    planes = ConvexHull(points).equations.astype(np.float32)
    axis = from_chart(AROUND[:1], DOWN, 0.0)
    rays = (from_chart(AROUND, DOWN, 1.0) - axis).astype(np.float32)
    room = -(axis @ planes[:, :3].T + planes[:, 3]).astype(np.float32)
    rows = zip(rays, room, strict=True)
    return 1 / np.array([(row @ (planes[:, :3].T / own)).max(1) for row, own in rows])
