"""The score below which a face is taken for a stranger's.

Rendered strangers score unlike real ones, so a model cannot measure this on its own views. The
figures come from real photos of people who were not enrolled: `scripts/benchmarks/recognition.py`
prints them. From 8 people on, the default method's show no trend, and their mean is taken.
"""

import numpy as np

ADMITTED = 0.05  # the share of strangers' photos that reach the threshold
GALLERY_SIZES = (1, 2, 4, 8, 16, 32)  # people
THRESHOLDS = {
    "default": (0.22, 0.32, 0.44, 0.5, 0.5, 0.5),
    "lle-lda": (0.92, 0.92, 0.9, 0.86, 0.72, 0.59),
    "fisherfaces": (0.97, 0.97, 0.92, 0.86, 0.71, 0.6),
}


def stranger_threshold(method: str, people: int) -> float:
    return round(float(np.interp(np.log(people), np.log(GALLERY_SIZES), THRESHOLDS[method])), 3)
