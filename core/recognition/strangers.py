"""The score below which a face is taken for a stranger's.

Rendered strangers score unlike real ones, so a model cannot measure this on its own views. The
figures come from real photos of people who were not enrolled: `scripts/benchmarks/recognition.py`
prints them.
"""

import numpy as np

ADMITTED = 0.05  # the share of strangers' photos that reach the threshold
GALLERY_SIZES = (1, 2, 4, 8, 16, 32)  # people
THRESHOLDS = {
    "default": (0.38, 0.45, 0.5, 0.53, 0.53, 0.53),
    "lle-lda": (0.9, 0.9, 0.9, 0.8, 0.7, 0.6),
    "fisherfaces": (0.9, 0.9, 0.9, 0.8, 0.7, 0.6),
}


def stranger_threshold(method: str, people: int) -> float:
    return round(float(np.interp(np.log(people), np.log(GALLERY_SIZES), THRESHOLDS[method])), 3)
