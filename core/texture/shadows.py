"""The edges of cast shadows, which are too sharp for the smooth light.

What that light leaves of a hard shadow is a step, far higher than any in the skin's own colour.
Around such a step all that is wider than a mole or a wrinkle is smoothed. Elsewhere nothing is, so
that a softly lit face keeps its patches and rings.
"""

import cv2
import numpy as np

from ..arrays import Floats, Mask, Pixels
from ..ramp import Ramp
from .logarithms import grey_of

DETAIL = 0.007  # metres: what is narrower is the skin's own
LARGEST_MOLE, MOLE_MARGIN = 0.012, 0.002  # metres across it, and of plain skin around it
MOLE_DEPTH, MOLE_ASPECT = 0.15, 1.5  # the least logarithm, and its length over its width at most
STEP_REACH = 0.008  # metres around a step, over which it is smoothed
HARD = Ramp(0.03, 0.07)  # the root mean square of the step's logarithms within that reach
# A step must be this many times as high to count, in soft light and where stubble may grow.
SOFT_CAUTION, STUBBLE_CAUTION = 1.7, 1.6
# In soft light, the step round a small patch is a birthmark's. These are metres, with the reach.
LONG_EDGE = Ramp(0.04, 0.05)
SHARP = Ramp(0.1, 0.22)  # the logarithm by which a step rises within the median's side
MEDIAN_SIDE = 5  # cells: the largest for which OpenCV is quick
CODES = 100  # to a logarithm of 1, as the median is taken of an 8-bit picture
LEAST_BARE = 0.03  # of the cells within reach; with less, no step is seen


def hard_shadows(
    left: Floats, bare: Floats, stubble: Floats, hardness: float, pitch: float
) -> Floats:
    """(h, w, 3) the part that is light, of the logarithms that the smooth light has `left`.

    It is read where the skin is `bare`. `pitch` is the metres across a cell.
    """
    bare = bare * ~_moles(grey_of(left), pitch)
    reach, on_bare = STEP_REACH / pitch, cv2.merge([bare] * 3)
    # Brows and lips take on the skin beside them, so that a shadow runs on over their edges.
    beside = _mean_around(left, bare, reach / 2)
    codes = _as_codes(beside + (left - beside) * on_bare)
    # A median keeps a step sharp and drops a spot. Each further pass drops wider ones.
    for _ in range(max(1, round(DETAIL / pitch / MEDIAN_SIDE) ** 2)):
        codes = cv2.medianBlur(codes, MEDIAN_SIDE)
    steps = (codes - np.float32(128)) / CODES
    # The median misses a sharp edge by a cell or so, which would leave a line along it.
    green = cv2.extractChannel(codes, 1)
    rise = cv2.morphologyEx(green, cv2.MORPH_GRADIENT, np.ones((MEDIAN_SIDE,) * 2, np.uint8))
    steps += (left - steps) * cv2.merge([SHARP(rise * np.float32(1 / CODES)) * bare] * 3)
    steps -= _mean_around(steps, bare, reach)
    height = np.sqrt(_mean_around(grey_of(steps) ** 2, bare, reach / 2).clip(0))
    caution = (SOFT_CAUTION + (1 - SOFT_CAUTION) * hardness) * (1 + (STUBBLE_CAUTION - 1) * stubble)
    edges = HARD(height / caution)
    _, patches, boxes, _ = cv2.connectedComponentsWithStats((edges * bare > 0).astype(np.uint8))
    lengths = boxes[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(1) * pitch
    edges *= np.maximum(LONG_EDGE(lengths), hardness).astype(np.float32).take(patches)
    return steps * cv2.merge([edges] * 3)


def _moles(grey: Floats, pitch: float) -> Mask:
    """Round dark spots that stand alone, as the shadows in creases do not. With a margin."""
    codes, side = _as_codes(grey), 2 * round(LARGEST_MOLE / pitch / 2) + 1
    depth = cv2.morphologyEx(codes, cv2.MORPH_BLACKHAT, np.ones((side, side), np.uint8))
    margin = np.ones((2 * round(MOLE_MARGIN / pitch) + 1,) * 2, np.uint8)
    dark = cv2.dilate(depth, margin) > MOLE_DEPTH * CODES
    count, spots, boxes, _ = cv2.connectedComponentsWithStats(dark.astype(np.uint8))
    short, long = np.sort(boxes[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]]).T
    is_mole = (long < side + len(margin)) & (long < MOLE_ASPECT * short) & (np.arange(count) > 0)
    return is_mole.take(spots)


def _as_codes(logarithms: Floats) -> Pixels:
    return (logarithms * CODES + 128.5).clip(0, 255).astype(np.uint8)


def _mean_around(values: Floats, weight: Floats, cells: float) -> Floats:
    """Of (h, w) or (h, w, 3) values, weighted. It is worked out at a quarter of the size."""
    weights = weight if values.ndim == 2 else cv2.merge([weight] * 3)
    total, share = (
        cv2.GaussianBlur(
            cv2.resize(one, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), (0, 0), cells / 4
        )
        for one in (values * weights, weights)
    )
    return cv2.resize(total / np.maximum(share, LEAST_BARE), weight.shape[::-1])
