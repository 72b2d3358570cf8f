"""The fill on the atlas: smooth colours at half its size, times detail noise at its full size."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Pixels
from ..library.format import Library
from ..library.zones import FAR, zones_of
from ..ramp import Ramp
from .detail_noise import DEVIATION, Noise, detail_noise_of, plus_128
from .filling import Fill
from .grid import Grid, boxes_over, enlarged, gain_codes, gained
from .hair_fill import HAIRLINE
from .mapping import PhotoMapping
from .seen_colours import CONTRAST

# The noise's strength over the contrast that was measured on the grid, which misses the finest.
SKIN_NOISE, HAIR_NOISE = 1.5, 2.2
STRONGEST_NOISE = 0.2  # its standard deviation, as a share of the colour
RAGGED = 0.14  # of the hairline's width, that a strand of usual strength moves it by

SURELY_HAIR = 0.6  # the photo's mask, a few pixels inside its edge
STRAIGHT = Ramp(0.38, 0.6)  # the coherence of the structure tensor


@dataclass(frozen=True, eq=False)
class PaintedFill:
    colours: Pixels  # (size / 2, size / 2, 3)
    detail: Pixels  # (size, size) a gain, where the code 128 is 1

    def times(self, gain: Floats) -> Pixels:
        """The whole atlas, times the (n, n, 3) gain."""
        size = len(self.detail)
        small = gained(self.colours, gain_codes(gain), size // 2)
        atlas = np.empty((size, size, 3), np.uint8)
        for box in boxes_over(np.ones(gain.shape[:2], bool), size):
            detail = cv2.cvtColor(self.detail[box], cv2.COLOR_GRAY2RGB)
            cv2.multiply(enlarged(small, size, box), detail, atlas[box], scale=1 / 128)
        return atlas


def paint_fill(
    fill: Fill, mouth: Floats, grid: Grid, library: Library, size: int, straightness: float
) -> PaintedFill:
    """`mouth` holds the (vertices, 3) colours of what is not skin."""
    noise, on_skin = detail_noise_of(library, grid, size), zones_of(library).skin
    # The squares of the two weights sum to one, so the mix is as strong as either.
    straight, curly = np.sqrt([straightness, 1 - straightness])
    fibres = cv2.addWeighted(noise.strands, straight, noise.curls, curly, 0)
    is_hair = _ragged_hairline(np.where(on_skin, fill.in_hairline, -FAR), fibres, grid)
    skin = np.where(on_skin[:, None], fill.skin, np.pad(mouth, ((0, 0), (0, 1))))

    def at_half_size(codes: Floats) -> Pixels:
        return enlarged(cv2.convertScaleAbs(grid.spread(codes)), size // 2)

    def scaled(pattern: Noise, strength: Floats, share: Floats) -> Noise:
        codes = cv2.convertScaleAbs(at_half_size(strength * (255 / STRONGEST_NOISE)) * share)
        scale = 128 * STRONGEST_NOISE / 255 / DEVIATION
        return cv2.multiply(pattern, enlarged(codes, size), scale=scale, dtype=cv2.CV_8S)

    colours = cv2.blendLinear(
        at_half_size(fill.hair[:, :3]), at_half_size(skin[:, :3]), is_hair, 1 - is_hair
    )
    pores = scaled(noise.pores, skin[:, CONTRAST] * SKIN_NOISE, 1 - is_hair)
    strands = scaled(fibres, fill.hair[:, CONTRAST] * HAIR_NOISE, is_hair)
    return PaintedFill(colours, plus_128(cv2.add(pores, strands)))


def straightness(mapping: PhotoMapping) -> float:
    """1 for hair in strands, 0 for curls and stubble: how far its edges share a direction."""
    usable, _, _, like_hair = np.moveaxis(mapping.masks, -1, 0)
    inner = cv2.erode(usable * like_hair, np.ones((9, 9), np.uint8)) > SURELY_HAIR
    if not inner.any():
        return 0.0
    x, y = cv2.spatialGradient(cv2.cvtColor(mapping.small, cv2.COLOR_RGB2GRAY))
    xx, xy, yy = (
        cv2.blur(cv2.multiply(one, other, dtype=cv2.CV_32F), (11, 11))[inner]
        for one, other in ((x, x), (x, y), (y, y))
    )
    coherence = np.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-9)
    return float(STRAIGHT(float(np.median(coherence))))


def _ragged_hairline(in_hairline: Floats, fibres: Noise, grid: Grid) -> Floats:
    """The hair's share at half the atlas's size. Strands reach over the line, and break it up."""
    half, step = len(fibres) // 2, RAGGED / DEVIATION
    share = enlarged(grid.spread(in_hairline / (HAIRLINE.one - HAIRLINE.zero) + 0.5), half)
    codes = cv2.resize(plus_128(fibres), (half, half), interpolation=cv2.INTER_AREA)
    return cv2.addWeighted(share, 1, codes, -step, 128 * step, dtype=cv2.CV_32F).clip(0, 1)
