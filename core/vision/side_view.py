"""Faces seen from the side, which the mesh network cannot read."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from .crops.locate import locate
from .crops.placement import MEAN_FACE, Placement, in_crop
from .photo import Photo
from .windows import Pyramid

# Where the cascade ends on a crop that is less typical than this, a busy backdrop has often drawn
# it off the face, and the detector's points are the better guide.
DRAWN_OFF = 0.3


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
    fit = locate(photo, Pyramid(photo.pixels)).cascade
    if not (fit and fit.is_side_view):
        return None
    if fit.typicality <= DRAWN_OFF:
        return SideView(fit.rough)
    # On London the cascade makes a head 7% too small and the detector 2% too large, and their
    # errors differ, so the mean is better than either.
    centre, across = (
        fit.placement.centre + fit.rough.centre,
        fit.placement.across + fit.rough.across,
    )
    return SideView(replace(fit.placement, centre=centre / 2, across=across / 2))
