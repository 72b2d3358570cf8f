"""The score below which a face is taken for a stranger's.

Rendered strangers score unlike real ones, so a model cannot measure this on its own views. Each
recogniser's `thresholds` come from real photos of people who were not enrolled, and
`scripts/benchmarks/recognition.py` prints them.
"""

import numpy as np

from .recognisers import Recogniser

ADMITTED = 0.05  # the share of strangers' photos that reach the threshold
GALLERY_SIZES = (1, 2, 4, 8, 16, 32)  # people


def stranger_threshold(recogniser: Recogniser, people: int) -> float:
    return round(float(np.interp(np.log(people), np.log(GALLERY_SIZES), recogniser.thresholds)), 3)
