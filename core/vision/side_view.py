"""Faces seen from the side, which the mesh network cannot read."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .crops.locate import locate
from .crops.placement import MEAN_FACE, Placement, in_crop
from .photo import Photo
from .windows import Pyramid

# Degrees. London's three-quarter photos are placed at 49 at most, and its side photos from 61 on.
LEAST_YAW = 60.0
SURE = 0.9  # log-odds of the detector on a close-up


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
    location = locate(photo, Pyramid(photo.pixels), strict=True)
    is_side = location.found and abs(location.placement.yaw) >= LEAST_YAW
    return SideView(location.placement) if is_side else None
