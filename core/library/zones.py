"""The zones of a library's skin: face, scalp and ears, found from its mean head."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Mask
from ..geometry.alignment import smoothstep
from ..geometry.membrane import Membrane, membrane_over
from ..geometry.mesh import Tissue
from ..geometry.surface import distance_along
from ..vision import landmarks as lm
from .format import Library

# Hairlines as (degrees round from the nose, mm above the ear canal). The short one dips at the
# sideburn, clears the ear and falls to the nape; the long one covers the ear.
# fmt: off
SHORT_HAIRLINE = np.array([
    (0, 92), (30, 92), (44, 82), (53, 56), (66, 33), (74, 14), (82, 10), (88, 30), (100, 37),
    (112, 28), (120, -2), (130, -32), (146, -52), (180, -58),
])
LONG_HAIRLINE = np.array([
    (0, 92), (30, 90), (44, 78), (54, 52), (66, 25), (75, 0), (82, -38), (98, -64), (130, -82),
    (180, -88),
])
# fmt: on
FEATURES = np.r_[lm.OUTER_LIPS, lm.INNER_LIPS, lm.EYES, lm.RIGHT_BROW, lm.MIRROR[lm.RIGHT_BROW]]
SKULL_RADIUS = 78  # mm, to turn those degrees into lengths


@dataclass(frozen=True, eq=False)
class Zones:
    """Per vertex; distances are in metres."""

    skin: Mask
    sheet: Mask  # the skin, and the mouth's lining that hangs on it
    membrane: Membrane  # over the skin
    from_face: Floats  # along the skin; zero inside the landmarks' outline
    from_ears: Floats
    from_features: Floats  # from the lips, lids and brows, whose colours are their own
    beard: Floats  # 1 where one may grow
    in_short_hair: Floats  # how far inside the hairline; negative outside
    in_long_hair: Floats


@lru_cache(maxsize=2)
def zones_of(library: Library) -> Zones:
    mean, skin = library.mean, library.topology.vertices_of(Tissue.SKIN)
    outline = library.landmarks[lm.OUTLINE].on(mean)
    # The outline is close to a bent sheet; the face is what lies in front of it and inside it.
    sheet = np.polyval(
        np.polyfit(outline[:, 1], outline[:, 2], 4),
        mean[:, 1].clip(*np.sort(outline[:, 1])[[0, -1]]),
    )
    face = skin & (mean[:, 2] > sheet) & (_inside(outline[:, :2] * 1000, mean[:, :2] * 1000) > -2)
    around = np.column_stack(
        [np.arctan2(abs(mean[:, 0]), mean[:, 2]) * SKULL_RADIUS, mean[:, 1] * 1000]
    )

    def within(hairline: Floats) -> Floats:
        line = np.vstack(
            [hairline[::-1] * [-1, 1], hairline, [[270, hairline[-1, 1]], [270, 999], [-180, 999]]]
        )
        return _inside(line * [np.radians(SKULL_RADIUS), 1], around) / 1000

    def way_from(sources: Mask) -> Floats:
        return np.minimum(distance_along(mean, library.skin, np.flatnonzero(sources)), 1)

    from_face = way_from(face)
    # A beard's edge runs from the corner of the mouth up to the sideburn.
    below = np.interp(abs(mean[:, 0]), [0.03, 0.055, 0.07], [-0.022, -0.022, 0.005]) - mean[:, 1]
    return Zones(
        skin,
        np.isfinite(distance_along(mean, library.topology.triangles, np.flatnonzero(skin))),
        membrane_over(mean, library.skin),
        from_face,
        way_from(library.ears > 0.9),
        KDTree(library.landmarks[FEATURES].on(mean)).query(mean)[0],
        smoothstep(-0.005, 0.015, below) * smoothstep(0.03, 0.012, from_face),
        within(SHORT_HAIRLINE),
        within(LONG_HAIRLINE),
    )


def _inside(outline: Floats, points: Floats) -> Floats:
    """Signed distances to a closed outline, positive inside."""
    contour = outline.astype(np.float32)
    return np.array([cv2.pointPolygonTest(contour, point, True) for point in points.tolist()])
