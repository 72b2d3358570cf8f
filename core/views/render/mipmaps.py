"""Reading a map at the sharpness that a picture's fragments can show."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from ...arrays import Floats, Mask, Pixels
from ...colour import to_linear

# An atlas is finest on the face. Of a head's triangles, this quantile has the face's density.
FINE_QUANTILE = 0.65
_ROW = 1024  # cv2.remap takes maps of at most 32,767 on a side


@dataclass(frozen=True, eq=False)
class Mipmap:
    """U and V are halved apart, because a hair card is far finer across its strands than along."""

    pixels: Pixels  # sRGB colours, or alpha
    density: tuple[float, float]  # texels to a metre, along U and along V
    _levels: dict[tuple[int, ...], Floats] = field(default_factory=dict)

    def sample(self, u: Floats, v: Floats, fragment_size: float) -> Floats:
        """(n, 3) linear colours or (n,) alphas, from the level with 1 or 2 texels to a fragment."""
        halvings = tuple(int(math.log2(max(one * fragment_size, 1))) for one in self.density)
        if halvings not in self._levels:
            self._levels[halvings] = self._halved(*halvings)
        height, width = self._levels[halvings].shape[:2]
        return sample_bilinear(self._levels[halvings], u * float(width), (1 - v) * float(height))

    def _halved(self, across: int, down: int) -> Floats:
        height, width, *channels = self.pixels.shape
        codes = np.arange(256, dtype=np.uint8)
        linear = cv2.LUT(self.pixels, to_linear(codes) if channels else codes / np.float32(255))
        size = max(width >> across, 1), max(height >> down, 1)
        return np.asarray(cv2.resize(linear, size, interpolation=cv2.INTER_AREA))


def mipmap_of(pixels: Pixels, tangents: tuple[Floats, Floats], wearers: Mask) -> Mipmap:
    """`tangents` are a batch's, and `wearers` says which of its triangles wear the map."""

    def density(along: Floats, texels: int) -> float:
        metres = np.linalg.norm(along[wearers], axis=1)
        metres = metres[metres > 0]  # a triangle without area in the map has no tangents
        return texels / float(np.quantile(metres, 1 - FINE_QUANTILE)) if len(metres) else 0.0

    height, width = pixels.shape[:2]
    return Mipmap(pixels, (density(tangents[0], width), density(tangents[1], height)))


def sample_bilinear(picture: Floats, x: Floats, y: Floats) -> Floats:
    """Bilinear values at (n,) continuous pixel coordinates."""
    maps = np.zeros((2, len(x) // _ROW + 1, _ROW), np.float32)
    flat = maps.reshape(2, -1)[:, : len(x)]
    flat[0], flat[1] = x - 0.5, y - 0.5
    found = cv2.remap(picture, maps[0], maps[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(found, np.float32).reshape(-1, *picture.shape[2:])[: len(x)]
