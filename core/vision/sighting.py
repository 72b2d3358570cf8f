"""Everything that is seen of one person in one photo."""

from dataclasses import dataclass
from functools import cached_property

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
