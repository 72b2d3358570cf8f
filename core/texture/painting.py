"""The fill on the atlas: smooth colours at half its size, under a grain at its full size."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Pixels
from ..geometry.alignment import smoothstep
from ..library.format import Library
from ..library.zones import zones_of
from .detail_noise import SPREAD, detail_noise_of
from .filling import HAIRLINE_SOFTNESS, Fill
from .grid import Grid, boxes_over, enlarged, gained
from .mapping import Mapping

SKIN_GRAIN, HAIR_GRAIN = 1.5, 2.2  # times the roughness that the photo shows
ROUGHEST = 0.2
RAGGED = 0.14 / SPREAD  # of the hairline's width


@dataclass(frozen=True, eq=False)
class Painting:
    colours: Pixels  # (size / 2, size / 2, 3)
    grain: Pixels  # (size, size) a gain, where the code 128 is 1

    def times(self, gain: Floats) -> Pixels:
        """The whole atlas, times the (n, n, 3) gain."""
        size = len(self.grain)
        small = gained(self.colours, gain, size // 2, np.s_[0 : size // 2, 0 : size // 2])
        atlas = np.empty((size, size, 3), np.uint8)
        for box in boxes_over(np.ones(gain.shape[:2], bool), size):
            grain = cv2.cvtColor(self.grain[box], cv2.COLOR_GRAY2RGB)
            cv2.multiply(enlarged(small, size, box), grain, atlas[box], scale=1 / 128)
        return atlas


def paint(
    fill: Fill, others: Floats, grid: Grid, library: Library, size: int, straightness: float
) -> Painting:
    """`others` are the (vertices, 3) colours of what is not skin."""
    grain, on_skin, half = detail_noise_of(library, grid, size), zones_of(library).skin, size // 2
    straight, curly = np.sqrt([straightness, 1 - straightness])
    fibres = cv2.addWeighted(grain.strands, straight, grain.curls, curly, 0)
    # Strands reach over the hairline, so that it is no clean curve.
    inside = grid.spread(np.where(on_skin, fill.inside, -1) / (2 * HAIRLINE_SOFTNESS) + 0.5)
    ragged = cv2.resize(fibres.view(np.uint8) ^ 128, (half, half), interpolation=cv2.INTER_AREA)
    inside = cv2.addWeighted(
        enlarged(inside, half), 1, ragged, -RAGGED, 128 * RAGGED, dtype=cv2.CV_32F
    )
    is_hair = inside.clip(0, 1)

    def on_half(colours: Floats) -> Pixels:
        return enlarged(cv2.convertScaleAbs(grid.spread(colours)), half)

    skin = np.where(on_skin[:, None], fill.skin, np.pad(others, ((0, 0), (0, 1))))
    colours = cv2.blendLinear(on_half(fill.hair[:, :3]), on_half(skin[:, :3]), is_hair, 1 - is_hair)
    changes = []
    for noise, roughness, share in (
        (grain.pores, skin[:, 3] * SKIN_GRAIN, 1 - is_hair),
        (fibres, fill.hair[:, 3] * HAIR_GRAIN, is_hair),
    ):
        strength = cv2.convertScaleAbs(on_half(roughness * (255 / ROUGHEST)) * share)
        scale = 128 * ROUGHEST / 255 / SPREAD
        changes.append(cv2.multiply(noise, enlarged(strength, size), scale=scale, dtype=cv2.CV_8S))
    return Painting(colours, cv2.add(*changes).view(np.uint8) ^ 128)


def straightness(mapping: Mapping) -> float:
    """1 for hair in strands, 0 for curls and stubble: how far its edges share a direction."""
    hair = mapping.masks[..., 0] * mapping.masks[..., 3]
    inner = cv2.erode(hair, np.ones((9, 9), np.uint8)) > 0.6
    if not inner.any():
        return 0.0
    x, y = cv2.spatialGradient(cv2.cvtColor(mapping.small, cv2.COLOR_RGB2GRAY))
    xx, xy, yy = (
        cv2.blur(cv2.multiply(one, other, dtype=cv2.CV_32F), (11, 11))[inner]
        for one, other in ((x, x), (x, y), (y, y))
    )
    coherence = np.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-9)
    return float(smoothstep(0.38, 0.6, float(np.median(coherence))))
