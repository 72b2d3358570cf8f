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
    vertices: Floats  # (vertices, 3) neutral
    keys: Mapping[str, Floats]
    values: tuple[Mapping[str, float], ...]  # per photo
    cameras: tuple[Camera, ...]

    def posed(self, photo: int) -> Floats:
        offsets = (self.keys[name] * value for name, value in self.values[photo].items() if value)
        return sum(offsets, self.vertices)
