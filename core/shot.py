"""A photo as a finished head remembers it, to be drawn again and compared."""

from collections.abc import Mapping
from dataclasses import dataclass

from .arrays import Floats, Pixels
from .geometry.camera import Camera

UNPICTURED = 255  # the label of what lies beyond the photo


@dataclass(frozen=True, eq=False)
class Glimpse:
    """A small square of a photo around the head."""

    camera: Camera
    pixels: Pixels  # (side, side, 3) in the photo's own exposure and colour cast
    labels: Pixels  # (side, side) the parser's likeliest Label


@dataclass(frozen=True, eq=False)
class Shot:
    name: str  # the photo's
    size: tuple[int, int]  # of the upright photo. A huge one was read smaller than this
    mirrored: bool  # it was turned back to agree with the others, and all below is of that
    camera: Camera  # of the whole photo, as it was read
    key_values: Mapping[str, float]  # its whole expression, whatever the head now wears
    landmarks: Floats | None  # (68, 2) pixels, as they were read; None if they were guessed
    glimpse: Glimpse
