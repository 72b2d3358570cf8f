"""A mass of hair with the way that its strands grow."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...ramp import Ramp
from . import chart
from .curl import Curl
from .flow import turned
from .volume import Mass

# Lengths are metres.
WAVE, WAVE_ANGLE = 0.06, 0.55  # from crest to crest, and radians to each side
TUFT, TUFT_ANGLE = 0.007, 0.3  # the size of one, and the radians by which it leaves the flow
# Hair lies in tufts if its strands are this short, and in this much disorder in the photos.
SHORT, UNCOMBED = Ramp(0.13, 0.08), Ramp(0.02, 0.25)
# Forward of the ears the photos give the flow, and only this share of waves and tufts is added.
UNSEEN, SEEN_SHARE = Ramp(0.025, -0.03), 0.3


@dataclass(frozen=True, eq=False)
class Growth:
    mass: Mass
    flow: Floats  # (CELLS, CELLS, 2)
    length: float  # of its strands
    curl: Curl
    tousle: float  # from 0 for hair that lies flat to 1 for short hair in tufts


def grown(mass: Mass, combed: Floats, length: float, curl: Curl, disorder: float) -> Growth:
    """With the waves and tufts that the `combed` flow lacks."""
    random, tousle = np.random.default_rng(0), float(SHORT(length) * UNCOMBED(disorder))
    phase = 2 * np.pi * chart.ARC / WAVE + 1.5 * chart.noise(random, WAVE / 3)
    slopes = WAVE_ANGLE * curl.waves * np.sin(phase) + TUFT_ANGLE * tousle * chart.noise(
        random, TUFT
    )
    stretch = np.maximum(chart.ARC / chart.EQUATOR, 1) ** 1.5  # of the chart, round the head
    angles = np.arctan(slopes * stretch * UNSEEN(mass.outer[..., 2]).clip(SEEN_SHARE))
    return Growth(mass, turned(combed, angles), length, curl, tousle)
