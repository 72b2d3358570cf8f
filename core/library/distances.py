"""A library's skin, and how far each vertex lies from its face, ears, features and hairline."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Mask
from ..geometry.membrane import Membrane, membrane_over
from ..geometry.mesh import Tissue
from ..geometry.surface import distance_along
from ..vision import landmarks as lm
from .format import Library

# The usual hairline as (degrees round from the nose, mm above the ear canal). It dips at the
# sideburn, clears the ear and falls to the nape.
# fmt: off
SHORT_HAIRLINE = np.array([
    (0, 92), (30, 92), (44, 82), (53, 58), (64, 38), (73, 20), (77, 2), (86, 0), (89, 25),
    (100, 31), (110, 24), (116, -2), (126, -31), (146, -51), (180, -56),
])
# fmt: on
HAIRLINE_RADIUS = 78  # mm, to turn those degrees into lengths
FEATURES = np.r_[lm.OUTER_LIPS, lm.INNER_LIPS, lm.EYES, lm.RIGHT_BROW, lm.MIRROR[lm.RIGHT_BROW]]
OUTLINE_SLACK = 2  # mm outside the landmarks' outline that still count as face
FAR = 1.0  # metres: the distance of a vertex that no path along the skin reaches


@dataclass(frozen=True, eq=False)
class Distances:
    """(vertices,) arrays on the mean head, in metres. Each is worked out when it is first read."""

    library: Library

    @cached_property
    def skin(self) -> Mask:
        return self.library.topology.vertices_of(Tissue.SKIN)

    @cached_property
    def sheet(self) -> Mask:
        """The skin, and the mouth's lining that is joined to it."""
        mean, triangles = self.library.mean, self.library.topology.triangles
        return np.isfinite(distance_along(mean, triangles, np.flatnonzero(self.skin)))

    @cached_property
    def membrane(self) -> Membrane:
        """Smooths values over the skin."""
        return membrane_over(self.library.mean, self.library.skin)

    @cached_property
    def areas(self) -> Floats:
        """The square metres of skin around each vertex."""
        membrane = self.membrane
        return np.bincount(membrane.used, membrane.areas, membrane.count).astype(float)

    @cached_property
    def from_face(self) -> Floats:
        """The distance along the skin; zero inside the landmarks' outline."""
        mean = self.library.mean
        outline = self.library.landmarks[lm.OUTLINE].on(mean)
        # From the side the outline is a curve, and the face is what lies in front of it.
        heights = mean[:, 1].clip(outline[:, 1].min(), outline[:, 1].max())
        in_front = mean[:, 2] > np.polyval(np.polyfit(outline[:, 1], outline[:, 2], 4), heights)
        inside = depth_inside(outline[:, :2] * 1000, mean[:, :2] * 1000) > -OUTLINE_SLACK
        return self._distance_from(self.skin & in_front & inside)

    @cached_property
    def ears(self) -> Mask:
        return self.library.ears > 0.9

    @cached_property
    def from_ears(self) -> Floats:
        """The distance along the skin."""
        return self._distance_from(self.ears)

    @cached_property
    def from_features(self) -> Floats:
        """The distance from the lips, lids and brows, whose colours are not the skin's."""
        mean = self.library.mean
        return KDTree(self.library.landmarks[FEATURES].on(mean)).query(mean)[0]

    @cached_property
    def in_short_hair(self) -> Floats:
        """The distance inside the hairline; negative outside."""
        # It is measured on a cylinder round the head, unrolled, in mm.
        around = np.arctan2(self._aside, self._ahead) * HAIRLINE_RADIUS
        # The outline is closed far above the crown and past the nape, where no vertex is near.
        closing = [[270, SHORT_HAIRLINE[-1, 1]], [270, 999], [-180, 999]]
        outline = np.vstack([SHORT_HAIRLINE[::-1] * [-1, 1], SHORT_HAIRLINE, closing])
        points = np.column_stack([around, self._up * 1000])
        return depth_inside(outline * [np.radians(HAIRLINE_RADIUS), 1], points) / 1000

    def continued(
        self, values: Floats, weights: Floats, reach: float, fade: float | Floats
    ) -> Floats:
        """The weighted (vertices, d) values, smoothed over `reach` and dying away over `fade`."""
        total = weights + (reach / fade) ** 2
        return self.membrane.fit(values * (weights / total)[:, None], total, reach)

    @property
    def _aside(self) -> Floats:
        return abs(self.library.mean[:, 0])

    @property
    def _up(self) -> Floats:
        return self.library.mean[:, 1]

    @property
    def _ahead(self) -> Floats:
        return self.library.mean[:, 2]

    def _distance_from(self, sources: Mask) -> Floats:
        library = self.library
        return np.minimum(distance_along(library.mean, library.skin, np.flatnonzero(sources)), FAR)


def depth_inside(outline: Floats, points: Floats) -> Floats:
    """Signed distances to a closed outline, positive inside."""
    contour = outline.astype(np.float32)
    return np.array([cv2.pointPolygonTest(contour, point, True) for point in points.tolist()])
