"""The lips' inner edges, read from the pixels.

The mesh network misses them by a millimetre or two: it leaves closed lips ajar, and draws parted
ones across the teeth. Lengths here are pixels of an upright cut around the mouth, and brightness is
a logarithm, so that neither the photo's size nor its exposure matters.
"""

import cv2
import numpy as np

from ..arrays import Floats
from . import landmarks as lm
from .windows import Pyramid, Window

SIZE, WIDTH = 160, 128  # across the cut, and across the mouth in it
BLUR_ALONG, BLUR_DOWN = 2.5, 0.8  # the edges run along the mouth, and must stay sharp down it
DARK_FLOOR = 10  # sRGB codes added before the logarithm, so that noise in the dark stays small
WIDE_MIDDLE = slice(2, 9)  # of an inner lip: one point more than `lm.LIP_MIDDLE` at either end
UNDER_MIDDLE = slice(17, 12, -1)  # the outer lips' points under the lower inner lip's middle
BODY = np.linspace(0.3, 0.9, 7)  # of a lip's thickness: where its colour is read, off both edges

# Teeth are paler than the lower lip's reddest part, and no darker than that lip.
TOOTH = 0.3  # the least score of a tooth
PALENESS_GAIN = 2.5  # the score for green over red, beyond the lip's
DARKEST_TOOTH = 0.05  # how much darker than the lip a tooth may still be
MIDLINE_ROWS = np.arange(-2.0, 4)  # from the line between the lips, where teeth are sought
GAP_ROWS = np.linspace(-0.6, 0.6, 13)  # of the gap, from that line, where darkness is sought
DARK = 0.45  # how much darker than the upper lip the inside of the mouth is

# The network leaves closed lips up to AJAR apart. Below CLOSED they are closed whatever shows, and
# in between they are parted if enough of the gap is teeth, or if it is wide and mostly dark.
AJAR = 17
CLOSED, WIDE = AJAR / 4, AJAR / 2
PARTED_BY_TEETH, PARTED_BY_DARK = 0.25, 0.5

REACH = 7  # within which the line between closed lips is sought
SEAM_ROWS = np.linspace(-REACH, REACH, 21)
SEAM_NOISE = 0.04  # a row that is brighter by this is e times less likely to be that line
FURTHEST = 0.4  # of the lower lip's thickness: how far teeth may reach past the network's edge
THINNEST_LIP = 2  # so that at least one row is searched
# Teeth end where the score falls to this share of this quantile of the scores between the lips.
TOOTH_SHARE, TOOTH_QUANTILE = 0.6, 0.8


def refine_lips(pyramid: Pyramid, points: Floats) -> float:
    """Put the inner outlines around the teeth, or on the line between closed lips.

    The (478, 3) `points` are changed in place. Gives the share of the gap that is dark.
    """
    window = _mouth_window(points)
    upper, lower, outer = (
        window.to_window(points[lip, :2]) * SIZE - 0.5
        for lip in (lm.UPPER_INNER_LIP, lm.LOWER_INNER_LIP, lm.OUTER_LIPS)
    )
    cut = pyramid.cut(window, SIZE).astype(np.float32)
    light = np.log(cv2.GaussianBlur(cut, (0, 0), BLUR_ALONG, sigmaY=BLUR_DOWN) + DARK_FLOOR)
    thickness = float((outer[UNDER_MIDDLE] - lower[lm.LIP_MIDDLE])[:, 1].mean())
    middle, gap = (upper + lower) / 2, (lower - upper)[lm.LIP_MIDDLE, 1].mean()

    green, tooth = light[..., 1], _tooth_scores(light, lower[lm.LIP_MIDDLE], thickness)
    between = _below(tooth, middle[WIDE_MIDDLE], MIDLINE_ROWS)
    # The upper lip is taken to be half as thick as the lower.
    upper_lip = np.median(_below(green, upper[lm.LIP_MIDDLE], -BODY * thickness / 2))
    in_gap = _below(green, middle[lm.LIP_MIDDLE], GAP_ROWS * max(gap, 1))
    dark = float((in_gap < upper_lip - DARK).mean())
    parted = (between > TOOTH).mean() > PARTED_BY_TEETH or (gap > WIDE and dark > PARTED_BY_DARK)
    if gap < CLOSED or (gap < AJAR and not parted):
        middle[:, 1] += _smoothed(_to_darkest(green, middle))
        upper = lower = middle
    else:
        level = max(TOOTH, TOOTH_SHARE * float(np.quantile(between, TOOTH_QUANTILE)))
        lower[1:-1, 1] += _smoothed(_past_teeth(tooth, lower, level, thickness))
    points[lm.UPPER_INNER_LIP, :2] = window.to_picture((upper + 0.5) / SIZE)
    points[lm.LOWER_INNER_LIP, :2] = window.to_picture((lower + 0.5) / SIZE)
    return dark


def _mouth_window(points: Floats) -> Window:
    across = np.diff(points[lm.MOUTH_CORNERS, :2], axis=0)[0]
    x, y = points[lm.INNER_LIPS, :2].mean(0)
    side = float(np.linalg.norm(across)) * SIZE / WIDTH
    return Window(x, y, side, float(np.arctan2(across[1], across[0])))


def _tooth_scores(light: Floats, lip_edge: Floats, thickness: float) -> Floats:
    """(SIZE, SIZE) over TOOTH on teeth, by comparison with the lip under the (n, 2) `lip_edge`."""
    green, paleness = light[..., 1], light[..., 1] - light[..., 0]
    lighter = green - np.median(_below(green, lip_edge, BODY * thickness))
    paler = paleness - _below(paleness, lip_edge, BODY * thickness).mean(0).min()
    # In a black-and-white photo, brightness is all there is to go by.
    score = PALENESS_GAIN * paler if paleness.any() else lighter
    return np.minimum(score, TOOTH + DARKEST_TOOTH + lighter)


def _to_darkest(brightness: Floats, line: Floats) -> Floats:
    """(n,) how far down from each of (n, 2) points the nearby darkest row is."""
    rows = _below(brightness, line, SEAM_ROWS)
    chance = np.exp((rows.min(1, keepdims=True) - rows) / SEAM_NOISE - (SEAM_ROWS / REACH) ** 2)
    return chance @ SEAM_ROWS / chance.sum(1)


def _past_teeth(tooth: Floats, edge: Floats, level: float, thickness: float) -> Floats:
    """(n - 2,) how far down teeth reach from an (n, 2) edge, as the median of three neighbours."""
    on_tooth = _below(tooth, edge, np.arange(0, FURTHEST * max(thickness, THINNEST_LIP))) > level
    past = np.cumprod(on_tooth, axis=1).sum(1)
    return np.median([past[:-2], past[1:-1], past[2:]], axis=0)


def _below(image: Floats, starts: Floats, steps: Floats) -> Floats:
    """(n, steps) the image at these distances under each of (n, 2) points."""
    places = (starts[:, None] + steps[:, None] * [0, 1]).astype(np.float32)
    return cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _smoothed(values: Floats) -> Floats:
    return np.convolve(np.pad(values, 1, "edge"), [0.25, 0.5, 0.25], "valid")
