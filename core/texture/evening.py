"""Taking off the photos what is not the skin's own, by comparing them with the fill.

The shadows beside hair, frames and hands, a lens's tint and a smile's creases are evened out, and
the skin's detail stays. What the parser missed there, such as wisps and glints, is left out.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Mask
from ..library.format import Library
from ..library.zones import zones_of
from ..ramp import Ramp
from ..shape.expressions import SMILE_KEYS
from ..shape.shape import Shape
from .blending import Blend
from .filling import Fill
from .grid import Grid
from .logarithms import grey_of, to_log

SHADE_REACH = 0.003  # metres; anything smaller is detail
STRONGEST = 0.7  # the logarithm of a gain
# These read differences in the logarithms. Skin in so deep a shade has no detail left worth having,
TOO_DEEP = Ramp(0.35, 0.6)
FOREIGN = Ramp(0.1, 0.17)  # and what still differs by this much from the fill is no skin.
MOLE = 0.005  # metres across the largest that is told from a speck of something else
MARGIN = 0.0012  # metres around all that is left out

THROAT_FADE = 0.55  # of what is finer than the shade, so that the neck keeps some of its own
CREASE_WIDTH = 0.001  # metres over which a crease is smoothed
CREASE_FADE = 0.7  # a face at rest keeps a trace of its creases
SMILING = Ramp(0.08, 0.4)  # the value of the smile's keys


@dataclass(frozen=True, eq=False)
class Evening:
    """Maps over the grid."""

    kept: Floats  # 0 where the photos are left out after all
    gain: Floats  # (n, n, 3) for the albedo
    lit_gain: Floats  # (n, n, 3) leaves the photo's own light and expression


def smile_of(shape: Shape) -> float:
    """0 for a face at rest in the main photo, and 1 for a smile that creases it."""
    return float(SMILING(float(np.mean([shape.values[0].get(name, 0) for name in SMILE_KEYS]))))


def even_out(
    blend: Blend, doubt: Floats, fill: Fill, smile: float, grid: Grid, library: Library
) -> Evening:
    zones = zones_of(library)
    lacking = fill.colours - to_log(blend.colours)
    stacked = [zones.off_features, zones.creases, zones.throat_and_ears]
    off_features, creases, throat = cv2.split(grid.spread(np.column_stack(stacked)))
    beardless = 1 - blend.growth * grid.spread(1 - zones.near_scalp) * (1 - throat)
    plain = off_features * (1 - blend.features) * beardless
    weight = plain * blend.shown * grid.skin
    shade = _blurred(lacking, weight, SHADE_REACH / grid.pitch).clip(-STRONGEST, STRONGEST)

    rest = lacking - shade
    unlike = np.sqrt(grey_of(rest * rest))
    foreign = (
        FOREIGN(unlike) * np.maximum(blend.shaded, throat) * (1 - creases)
        + TOO_DEEP(abs(grey_of(shade))) * doubt
    )
    foreign *= plain * (weight > 0)
    moles = _moles(foreign > 0.1, grey_of(rest) > 0, weight > 0.9, grid.pitch)
    left_out = (foreign * ~moles).clip(0, 1)
    side = 2 * round(MARGIN / grid.pitch) + 1
    kept = 1 - cv2.blur(cv2.dilate(left_out, np.ones((side, side), np.uint8)), (side, side))

    gain = shade * cv2.merge([doubt * grid.skin] * 3)
    # The jaw's shadow has a sharp edge, and the atlas gives the neck few rows.
    gain += (cv2.blur(lacking, (7, 3)) - gain) * cv2.merge(
        [throat * (1 - blend.growth) * ~moles * THROAT_FADE] * 3
    )
    if strength := CREASE_FADE * smile:
        fold = _along_creases(lacking, grid.pitch)
        gain += (fold - gain) * cv2.merge([creases * plain * np.float32(strength)] * 3)
    lit_gain = shade * cv2.merge([blend.shaded * beardless * grid.skin] * 3)
    return Evening(kept, np.exp(gain), np.exp(lit_gain))


def _blurred(values: Floats, weight: Floats, cells: float) -> Floats:
    """The weighted mean of (n, n, 3) values around each cell. It is worked out at half the size."""
    half = (len(weight) // 2,) * 2
    weighted = cv2.merge([values * cv2.merge([weight] * 3), weight])
    small = cv2.resize(weighted, half, interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), cells / 2)
    return cv2.resize(small[..., :3] / (small[..., 3:] + 1e-3), weight.shape)


def _moles(unlike: Mask, darker: Mask, clear: Mask, pitch: float) -> Mask:
    """The spots of `unlike` that are small and dark, and have clear skin all round them."""
    count, spots, boxes, _ = cv2.connectedComponentsWithStats(unlike.astype(np.uint8))
    is_small = boxes[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(1) * pitch < MOLE
    sound = darker & (cv2.erode(clear.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0)
    return (is_small & (np.bincount(spots[unlike & ~sound], minlength=count) == 0)).take(spots)


def _along_creases(lacking: Floats, pitch: float) -> Floats:
    """(n, n, 3) what the photo lacks, without pores and moles. Creases run down the face."""
    spots = cv2.medianBlur(lacking, 5 if pitch < CREASE_WIDTH else 3)
    return cv2.GaussianBlur(spots, (0, 0), CREASE_WIDTH / pitch / 2, sigmaY=CREASE_WIDTH / pitch)
