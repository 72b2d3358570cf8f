"""What the hair lies on: the bald head, its ears, and a pair of shoulders that is only implied."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Ints
from ...geometry.raster import Fragments, rasterise
from ...library.zones import zones_of
from ...shape.shape import Shape
from . import chart

# An adult's shoulders, in metres: at each height, how far they reach from the chart's axis to the
# side, the front and the back.
SHOULDERS = np.array(
    [
        (-0.30, 0.19, 0.095, 0.105),
        (-0.25, 0.185, 0.075, 0.103),
        (-0.21, 0.155, 0.055, 0.097),
        (-0.175, 0.1, 0.04, 0.088),
        (-0.145, 0.07, 0.035, 0.085),
        (-0.11, 0.04, 0.03, 0.05),
        (-0.05, 0.01, 0.01, 0.01),
    ]
)
HOLLOWS = 0.008  # metres: hair bridges what is narrower, such as the eyes' sockets
OVERHANG = 0.14  # metres that hanging hair draws in for each metre that it falls
OFF_SCALP = -0.1  # metres inside the hairline, where there is no head


@dataclass(frozen=True, eq=False)
class Body:
    """Pictures over the chart, in metres."""

    skin: Floats  # along the rays, to the head without its ears, or to the shoulders
    ears: Floats  # along the rays, to a tent over each ear; elsewhere the same as `skin`
    in_hairline: Floats  # inside the usual hairline of short hair; negative outside
    ear_points: tuple[Floats, Floats]  # (n, 3) the vertices of the right and the left ear


def body_of(shape: Shape) -> Body:
    zones, triangles = zones_of(shape.library), shape.library.skin
    places, radii = chart.locate(shape.vertices)
    of_ear = zones.ears[triangles].any(1)

    def outermost(some: Ints) -> Fragments:
        points = np.column_stack([places + 0.5, 1 - radii])
        return rasterise(points, some, (chart.CELLS, chart.CELLS), cull=False)

    head, ears = outermost(triangles[~of_ear]), outermost(triangles[of_ear])
    skin, on_ear = head.image(1 - head.depth), ears.image(1 - ears.depth)
    hole = (skin == 0) & (on_ear > 0)
    around = chart.blurred(skin, HOLLOWS) / (chart.blurred(skin > 0, HOLLOWS) + 1e-9)
    skin = np.where(hole, around, skin)
    # The neck flares at its lower edge, which may fall between two cells.
    above = chart.read(skin, chart.PLACES - 1.5 * chart.OUTWARDS) + chart.CELL
    skin = np.maximum(np.where(skin == 0, above, skin), _shoulders())
    skin = np.maximum(skin, chart.blurred(skin, HOLLOWS))
    skin = np.maximum(skin, chart.blurred(skin, HOLLOWS))
    rise = cv2.dilate((on_ear - skin).clip(0), np.ones((5, 5), np.uint8))
    in_hairline = head.interpolate(zones.in_short_hair[:, None], triangles[~of_ear])[:, 0]
    in_hairline = np.where(hole, -HOLLOWS, head.image(in_hairline, OFF_SCALP))
    right, left = (shape.vertices[zones.ears & (shape.vertices[:, 0] * s > 0)] for s in (-1, 1))
    return Body(skin, skin + chart.blurred(rise, HOLLOWS), in_hairline, (right, left))


def draped(radii: Floats) -> Floats:
    """The surface with a curtain hanging from wherever it bulges."""
    for cells in (1, 2, 4, 8, 16):
        above = chart.read(radii, chart.PLACES - chart.OUTWARDS * cells)
        hangs = chart.ARC - cells * chart.CELL > 0.85 * chart.EQUATOR
        radii = np.maximum(radii, (above - OVERHANG * cells * chart.CELL) * hangs)
    return radii


def _shoulders() -> Floats:
    heights, *reaches = SHOULDERS.T
    side, front, back = (np.interp(chart.ORIGINS[..., 1], heights, one) for one in reaches)
    x, z = chart.OUTWARDS[..., 0], chart.OUTWARDS[..., 1]
    return (1 / np.hypot(x / side, z / np.where(z > 0, front, back))).astype(np.float32)
