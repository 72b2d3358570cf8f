"""Where the two rows of teeth end, between parted lips.

The parser's cells are wider than the dark between the rows. Inside the traced lips, teeth are all
that is both paler than the lower lip and about as bright. Brightness is a logarithm here, so that
the photo's exposure does not matter.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Pixels
from ..units import MM
from . import landmarks as lm
from .windows import Pyramid

STEPS, COLUMNS = 32, 15  # samples down the gap, and across its middle
LIP_BODY = np.linspace(0.25, 0.75, 5)  # of the lower lip's thickness, off both its edges
UNDER_MIDDLE = slice(17, 12, -1)  # the outer lips' points under the lower inner lip's middle
DARK_FLOOR = 12.0  # sRGB codes added before the logarithm, so that noise in the dark stays small
# A tooth has this much more green for its red than the lip, and is at most this much darker.
PALER, DARKER = 0.07, 0.35
OF_PALEST = 0.55  # a tongue can be paler than the lip too, but not by this share of the teeth's
PALENESS_GAIN = 3.0  # paleness differs this many times less than brightness does
DIMMEST = 0.6  # below the brightest teeth, where the dark between the rows begins
HOLLOW = 0.85  # how much darker than the lip the inside of a mouth is
BRIGHTER_IN_GREY = (
    0.15  # in a black-and-white photo, brighter than the lip is all there is to go by
)
CLEAR = 0.2  # a score beyond this says no more
MOST_GUM, MOST_SHADOW, MOST_LIP = 10 * MM, 5 * MM, 3.5 * MM
EDGE_BLUR = 1.5 * MM  # a thinner band is only the blur of an edge
OVERLONG = 4 * MM  # no incisor is longer than the usual by this
CROWN = 10 * MM  # of an upper incisor; teeth that fill more than this are of both rows


@dataclass(frozen=True, eq=False)
class Gap:
    """(STEPS, COLUMNS) samples down the middle of what lies between the lips."""

    colours: Pixels  # with a third axis, of sRGB codes
    brighter: Floats  # than the lower lip
    toothness: Floats  # over 0 on teeth


def read_gap(pyramid: Pyramid, points: Floats) -> Gap:
    upper, lower = (
        points[lip[lm.LIP_MIDDLE], :2] for lip in (lm.UPPER_INNER_LIP, lm.LOWER_INNER_LIP)
    )
    colours = _between(pyramid, upper, lower, (np.arange(STEPS) + 0.5) / STEPS)
    lip = _between(pyramid, lower, points[lm.OUTER_LIPS[UNDER_MIDDLE], :2], LIP_BODY)
    light = np.log(colours + DARK_FLOOR) - np.median(np.log(lip + DARK_FLOOR), axis=(0, 1))
    brighter, paler = light[..., 1], light[..., 1] - light[..., 0]
    least_bright = max(-DARKER, float(np.median(brighter, axis=1).max()) - DIMMEST)
    bright_rows = np.median(brighter, axis=1) > least_bright
    least_pale = max(PALER, OF_PALEST * np.median(paler, axis=1)[bright_rows].max(initial=0))
    is_grey = not np.ptp(lip, axis=2).any()
    pale = brighter - BRIGHTER_IN_GREY if is_grey else PALENESS_GAIN * (paler - least_pale)
    return Gap(colours, brighter, np.minimum(pale, brighter - least_bright))


def shows_inside(pyramid: Pyramid, points: Floats) -> bool:
    """Whether the gap between the lips has teeth in it, or more darkness than a lip's shadow."""
    is_dark = np.median(read_gap(pyramid, points).brighter) < -HOLLOW
    return bool(is_dark or teeth_shares(pyramid, points).any())


def teeth_shares(pyramid: Pyramid, points: Floats) -> Floats:
    """(2,) how much of the gap's height the upper and the lower teeth fill."""
    gap, samples = lm.lip_gap(points) * lm.metres_per_pixel(points), read_gap(pyramid, points)
    hollow = -samples.toothness.clip(-CLEAR, CLEAR).mean(1)
    heights = np.arange(STEPS + 1) * gap / STEPS
    # Gum, a lip's wet edge or its shadow may border on the teeth, and counts as part of them.
    above = _border(hollow, samples.brighter, heights, (MOST_GUM, min(MOST_SHADOW, gap / 2)))
    below = _border(hollow[::-1], samples.brighter[::-1], heights, (MOST_LIP, EDGE_BLUR))
    hollow[:above] = hollow[STEPS - below :] = -CLEAR
    # What lies between the rows is the run of steps that is most clearly not teeth.
    sums = np.r_[0, hollow.cumsum()]
    runs = np.triu(sums - sums[:, None])
    upper, end = heights[list(np.divmod(runs.argmax(), len(runs)))]
    if gap - end < EDGE_BLUR:
        end = gap
    upper_row = CROWN + min(heights[above], MOST_SHADOW)
    if end - upper < EDGE_BLUR or upper > upper_row + OVERLONG:  # the rows touch, or one fills all
        upper = end = upper_row if gap > upper_row + heights[below] + EDGE_BLUR else gap
    return np.array([upper, min(gap - end, CROWN)]) / gap


def _border(hollow: Floats, brighter: Floats, heights: Floats, most: tuple[float, float]) -> int:
    """The steps before the first teeth, or 0 if they span more than `most`: if lit, and if dark."""
    first = int(np.argmax(hollow < -CLEAR / 2))
    is_dark = np.median(brighter[: first + 1]) < -HOLLOW / 2
    return first if heights[first] < most[int(is_dark)] else 0


def _between(pyramid: Pyramid, starts: Floats, ends: Floats, shares: Floats) -> Pixels:
    """(shares, COLUMNS, 3) the colours at these shares of the way from one line to another."""
    across = np.linspace(0, len(starts) - 1, COLUMNS)
    starts, ends = (
        np.column_stack([np.interp(across, np.arange(len(line)), axis) for axis in line.T])
        for line in (starts, ends)
    )
    places = starts + shares[:, None, None] * (ends - starts)
    return pyramid.at(places, float(np.linalg.norm(starts[1] - starts[0])) / 2)
