"""The square around a head in which its regions are found, at one scale for every photo."""

import numpy as np

from ..arrays import Floats
from . import landmarks as lm
from .windows import Window

SIZE = 512  # pixels across a cut of it
SQUARE = (SIZE, SIZE)
SIDE = 0.5  # metres across it, which holds hair and shoulders too
FACE_HEIGHT = 0.165  # metres from the forehead's landmark to the chin, on average
PIXELS_PER_MM = SIZE / SIDE / 1000


def head_window(points: Floats) -> Window:
    """Upright on the face with these (478, 3) landmarks, and centred between its ears."""
    up = points[lm.FOREHEAD] - points[lm.CHIN]
    x, y = points[lm.FACE_SIDES, :2].mean(0)
    side = SIDE * float(np.linalg.norm(up)) / FACE_HEIGHT
    return Window(x, y, side, float(np.arctan2(up[0], -up[1])))
