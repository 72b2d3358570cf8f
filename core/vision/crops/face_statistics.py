"""Statistics of face crops in general. `scripts/fit_recogniser.py` fits them to rendered heads.

| Name | Shape | Contents |
| --- | --- | --- |
| `face`, `cheeks` | (YAWS, CROP, CROP) | Masks of the face; `cheeks` reaches further back |
| `gradients`, `colours` | (YAWS, maps, cells, cells) | The mean of each descriptor |
| `steps` | (steps, YAWS, features, 5) | The regressions of `cascade.refine` |
"""

from functools import cache
from pathlib import Path

import numpy as np

from ...arrays import Floats

FILE = Path(__file__).with_name("face_statistics.npz")
YAWS = np.array([0.0, 20, 40, 60, 80])  # degrees: the poses that have masks, templates and steps


@cache
def face_statistic(name: str) -> Floats:
    with np.load(FILE) as arrays:
        return arrays[name].astype(np.float32)


def pose_shares(yaws: Floats) -> Floats:
    """(n, YAWS) weights that interpolate between the two nearest poses, left and right alike."""
    shares = [np.interp(np.abs(yaws), YAWS, own) for own in np.eye(len(YAWS))]
    return np.array(shares, np.float32).T
