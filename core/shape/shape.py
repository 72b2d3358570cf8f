"""What the shape stage gives."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..arrays import Floats
from ..geometry.camera import Camera
from ..library.format import Library


@dataclass(frozen=True, eq=False)
class Shape:
    """An untextured head, and how it stands in each photo. The first photo is the main one."""

    library: Library
    vertices: Floats  # (vertices, 3) metres, with no expression
    keys: Mapping[str, Floats]  # each shape key's (vertices, 3) offsets
    values: tuple[Mapping[str, float], ...]  # of the keys, in each photo
    cameras: tuple[Camera, ...]

    def posed(self, photo: int) -> Floats:
        """(vertices, 3) with that photo's expression."""
        offsets = (self.keys[name] * value for name, value in self.values[photo].items() if value)
        return sum(offsets, self.vertices)
