"""Faces seen from the side, which the mesh network cannot read."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .crops.locate import MESH_YAW, locate
from .crops.placement import MEAN_FACE, Placement, in_crop
from .photo import Photo
from .windows import Pyramid

# Degrees. London's three-quarter photos are placed at 49 at most, and its side photos from 61 on.
LEAST_YAW = 60.0
# The detector's eyes, over its window, are more than 0.18 apart at 45 degrees and less than 0.13 at
# 90. They back up the cascade, which finds little of a face before a busy backdrop, and which takes
# some half-covered faces for profiles though their eyes are wide apart.
EYES_OVERLAP, EYES_APART = 0.15, 0.2
SURE = 0.9  # log-odds of the detector, from which its eyes are trusted on their own


@dataclass(frozen=True, eq=False)
class SideView:
    placement: Placement

    @property
    def side(self) -> int:
        """Which of the person's sides shows: 1 for their left, -1 for their right."""
        return -self.placement.facing

    @property
    def points(self) -> Floats:
        """(n, 2) pixels: where the mean face's brows, eyes, nose, mouth and chin would be."""
        at = self.placement
        places = at.centre + at.across * in_crop(MEAN_FACE, at.yaw)
        return np.column_stack([places.real, places.imag])


def find_side_view(photo: Photo) -> SideView | None:
    """The photo's largest face, if it is seen from the side."""
    if not (fit := locate(photo, Pyramid(photo.pixels)).cascade):
        return None
    yaw = abs(fit.placement.yaw)
    by_cascade = fit.is_face and yaw >= LEAST_YAW and fit.eyes_apart < EYES_APART
    by_eyes = fit.score > SURE and yaw > MESH_YAW and fit.eyes_apart < EYES_OVERLAP
    return SideView(fit.placement) if by_cascade or by_eyes else None
