"""Where the two rows of teeth end, between parted lips.

The parser's cells are wider than the dark between the rows. Inside the traced lips, teeth are all
that is both paler than the lower lip and about as bright. Brightness is a logarithm here, so that
the photo's exposure does not matter.
"""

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
PALER, DARKER = 0.1, 0.2
PALENESS_GAIN = 3.0  # paleness differs this many times less than brightness does
DIMMEST = 0.6  # below the brightest teeth, where the dark between the rows begins
PALER_IN_GREY = 0.15  # in a black-and-white photo, brighter than the lip is all there is to go by
CLEAR = 0.2  # a score beyond this says no more
MOST_GUM = 6 * MM
EDGE_BLUR = 1.2 * MM  # a thinner band is only the blur of an edge
CROWN = 10 * MM  # of an upper incisor; teeth that fill more than this are of both rows


def gap_colours(pyramid: Pyramid, points: Floats) -> tuple[Pixels, Floats]:
    """(STEPS, COLUMNS, 3) down the middle of the gap, and their scores, which teeth have over 0."""
    upper, lower = (
        points[lip[lm.LIP_MIDDLE], :2] for lip in (lm.UPPER_INNER_LIP, lm.LOWER_INNER_LIP)
    )
    colours = _between(pyramid, upper, lower, (np.arange(STEPS) + 0.5) / STEPS)
    lip = _between(pyramid, lower, points[lm.OUTER_LIPS[UNDER_MIDDLE], :2], LIP_BODY)
    light = np.log(colours + DARK_FLOOR)
    red, green, _ = np.moveaxis(light - np.median(np.log(lip + DARK_FLOOR), axis=(0, 1)), -1, 0)
    paler = (
        PALENESS_GAIN * (green - red - PALER)
        if np.ptp(lip, axis=2).any()
        else green - PALER_IN_GREY
    )
    darkest = max(-DARKER, float(np.median(green, axis=1).max()) - DIMMEST)
    return colours, np.minimum(paler, green - darkest)


def teeth_shares(pyramid: Pyramid, points: Floats) -> Floats:
    """(2,) how much of the gap's height the upper and the lower teeth fill."""
    gap = lm.lip_gap(points) * lm.metres_per_pixel(points)
    hollow = -gap_colours(pyramid, points)[1].clip(-CLEAR, CLEAR).mean(1)
    heights = np.arange(STEPS + 1) * gap / STEPS
    # Gum or the lip's shadow may lie over the upper row, and counts as part of it.
    first = int(np.argmax(hollow < -CLEAR / 2))
    if heights[first] < min(MOST_GUM, gap / 2):
        hollow[:first] = -CLEAR
    # What lies between the rows is the run of steps that is most clearly not teeth.
    sums = np.r_[0, hollow.cumsum()]
    runs = np.triu(sums - sums[:, None])
    upper, end = heights[list(np.divmod(runs.argmax(), len(runs)))]
    if gap - end < EDGE_BLUR:
        end = gap
    if end - upper < EDGE_BLUR:  # the rows touch, or the upper one fills the gap
        upper = end = min(gap, CROWN + heights[first])
    return np.array([upper, min(gap - end, CROWN)]) / gap


def _between(pyramid: Pyramid, starts: Floats, ends: Floats, shares: Floats) -> Pixels:
    """(shares, COLUMNS, 3) the colours at these shares of the way from one line to another."""
    across = np.linspace(0, len(starts) - 1, COLUMNS)
    starts, ends = (
        np.column_stack([np.interp(across, np.arange(len(line)), axis) for axis in line.T])
        for line in (starts, ends)
    )
    places = starts + shares[:, None, None] * (ends - starts)
    return pyramid.at(places, float(np.linalg.norm(starts[1] - starts[0])) / 2)
