"""Everything that is seen of one person in one photo."""

from dataclasses import dataclass, replace
from functools import cached_property

from ..arrays import Pixels
from .face_mesh import Face
from .photo import Photo
from .regions import Regions, find_regions
from .windows import Pyramid


@dataclass(frozen=True, eq=False)
class Sighting:
    photo: Photo
    face: Face

    @cached_property
    def pyramid(self) -> Pyramid:
        return Pyramid(self.photo.pixels)

    @cached_property
    def regions(self) -> Regions:
        return find_regions(self.pyramid, self.face)

    def recoloured(self, pixels: Pixels, coloured: bool) -> "Sighting":
        """The same photo in other colours, which keeps the regions that were found in this one."""
        other = Sighting(replace(self.photo, pixels=pixels), self.face)
        other_regions = replace(self.regions, coloured=coloured and self.regions.coloured)
        vars(other)["regions"] = other_regions  # where `cached_property` looks first
        return other
