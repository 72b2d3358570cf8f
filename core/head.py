"""The finished head: what reconstruction gives, and what Blender and the renderers take."""

from collections.abc import Mapping
from dataclasses import dataclass

from .arrays import Floats, Pixels
from .geometry.camera import Camera
from .geometry.mesh import SurfacePoints, Topology
from .notices import Notice
from .options import Adjustments, Pin

HAIR_KEY = "Hair Volume"


@dataclass(frozen=True, eq=False)
class FitRecord:
    """Where a head's shape came from: enough to refit it after it was edited, saved and opened."""

    fit: str  # as `core.fitted.to_text` gives it
    adjustments: Adjustments
    textured_pins: tuple[Pin, ...]  # the pins that the texture and the hair were made for
    places: Floats  # (vertices, 3) on the library's head, by `core.refit.library_places`
    hair: Floats  # (vertices, 3) the hair's key as it was grown: before scaling and sculpting


@dataclass(frozen=True, eq=False)
class Head:
    """One mesh of skin, eyes, teeth and mouth, upright, with its origin between the ears."""

    topology: Topology
    vertices: Floats  # (vertices, 3) neutral, without hair
    shape_keys: Mapping[str, Floats]  # offsets (vertices, 3): ARKit's names, and HAIR_KEY
    key_values: Mapping[str, float]  # 0..1 for every key: the photo's expression, and the hair
    landmarks: SurfacePoints  # the 68 points of Multi-PIE, then the right and left pupil

    albedo: Pixels  # the atlas, on `topology.uv`, with the photo's light removed
    colours: Pixels  # the same atlas in the photo's own light

    photo: Pixels  # the head's part of the first photo, and nothing else of it
    photo_uv: Floats  # (corners, 2) into `photo` on the skin; other parts keep their atlas UVs
    camera: Camera  # sees the posed head as `photo` does
    source: FitRecord | None = None
    notices: tuple[Notice, ...] = ()  # about its photos; they are not stored with it

    def posed(self, key_values: Mapping[str, float] | None = None) -> Floats:
        """The (vertices, 3) under the head's own key values, or under these in their place."""
        values = self.key_values if key_values is None else key_values
        offsets = (self.shape_keys[name] * value for name, value in values.items() if value)
        return sum(offsets, self.vertices)
