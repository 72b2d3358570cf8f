"""The hair's thickness all round, from the few places where the photos' outlines measure it."""

import numpy as np

from ...arrays import Floats
from ...ramp import Ramp
from . import chart
from .body import Body

# Lengths are metres.
FORWARDS = chart.FLAT[..., 1] / np.maximum(chart.ARC, 0.07)  # 1 in front, and -1 behind
IN_FRONT = Ramp(0.2, 0.8)(FORWARDS) * Ramp(0.15, 0.11)(chart.ARC)  # from the crown to the brow
AT_BACK, AT_SIDES = Ramp(-0.2, -0.9)(FORWARDS), Ramp(0.75, 0.3)(abs(FORWARDS))
ON_TOP = np.exp(-((chart.ARC / chart.EQUATOR) ** 4)) + 1e-4
AT_TIE = Ramp(100, 125)(chart.AROUND) * Ramp(0.04, 0.07)(chart.ARC)
ON_SHOULDERS = Ramp(-0.11, -0.19)(chart.ORIGINS[..., 1])
CROWNWARD = chart.MIDDLE + (chart.PLACES - chart.MIDDLE) * [1, 0.3]

# Behind, the hair has these shares of its thickness on top, and of what the sides have beyond that.
BEHIND, BEHIND_EXCESS = 0.85, 0.5
DEPTH_ONLY = 0.7  # of what it has behind or in front beyond that on top, the sides lack
WIDEST_GUESS = 0.045  # beyond the thickness on top, where no photo measures the sides
FULLEST_CROWN = 1.25  # of the usual thickness; more is a topknot
OVER_FACE, OVER_SHOULDERS = 0.01, 0.016  # the thickest that hair is taken to lie there
BESIDE_TAIL = 0.006  # tied hair is at most this much thicker behind than on top
# A measure pulls the guess over each of these lengths in turn, against this weight of the guess.
PULLS = (0.022, 0.03), (0.006, 0.04)


def continued(measured: Floats, weight: Floats, body: Body, tied: bool) -> tuple[Floats, float]:
    """The thickness of every cell, and the usual one on top of the head."""
    usual = _weighted_median(measured[weight > 0], (weight * ON_TOP)[weight > 0])
    if tied:
        measured = _capped(measured, usual + BESIDE_TAIL, AT_TIE)
    guess = _guess(measured, weight, usual)
    over_face = Ramp(0.01, -0.015)(body.in_hairline) * Ramp(70, 35)(chart.AROUND)
    guess = _capped(_capped(guess, OVER_FACE, over_face), OVER_SHOULDERS, ON_SHOULDERS)
    for reach, doubt in PULLS:
        excess = chart.blurred((measured - guess) * weight, reach)
        guess = guess + excess / (chart.blurred(weight, reach) + doubt)
    return guess, usual


def _guess(measured: Floats, weight: Floats, usual: float) -> Floats:
    """Each cell has about the thickness that was measured at its height."""
    # What a side view shows of the hair's depth says little of its width.
    widths = _capped(measured, usual, DEPTH_ONLY * (1 - AT_SIDES))
    sides = chart.ring_means(np.minimum(widths, usual + WIDEST_GUESS), weight, 4)
    broad = chart.ring_means(measured, weight, 7)
    behind = BEHIND * np.minimum(broad, usual) + BEHIND_EXCESS * (broad - usual).clip(0)
    # Seen from the side, hair is flat on top: it keeps the crown's thickness up to the brow.
    crown = np.minimum(chart.read(broad, CROWNWARD), FULLEST_CROWN * usual)
    behind = np.maximum(behind, BEHIND * crown * Ramp(0.13, 0.06)(chart.ARC))
    return np.asarray(sides + (behind - sides) * AT_BACK + (crown - sides) * IN_FRONT)


def _capped(thickness: Floats, most: float, where: Floats) -> Floats:
    return np.asarray(thickness - (thickness - most).clip(0) * where)


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)])
