"""Strands of hair that hang over the face, and are too thin for the parser.

They are dark lines that come out of the hair and run more or less downwards. Brows, lids and the
forehead's wrinkles run across, and so are not taken for them.
"""

import cv2
import numpy as np

from ..arrays import Floats
from .logarithms import grey_of, to_log

DARKER = 0.045  # than the skin on both its sides, as a logarithm
WIDEST, SHORTEST = 0.006, 0.01  # metres
STRAIGHT = 0.005  # metres along which a line is averaged, so that pores and noise drop out
SLANTS = (-0.7, 0.0, 0.7)  # across, for each step down
ROOTED = 0.7  # the mask of shade, which tells how near the hair is
MARGIN = 0.0015  # metres around a strand, for its shadow


def find_strands(colours: Floats, where: Floats, shaded: Floats, pitch: float) -> Floats:
    """(n, n) 1 on those among the cells of `where`. `pitch` is the metres across a cell."""

    def cells(metres: float) -> int:
        return 2 * round(metres / pitch / 2) + 1

    across = np.ones((1, max(3, cells(WIDEST))), np.uint8)
    darkness = cv2.morphologyEx(to_log(grey_of(colours)), cv2.MORPH_BLACKHAT, across)
    along = [cv2.filter2D(darkness, -1, _line(cells(STRAIGHT), slant)) for slant in SLANTS]
    lines = np.maximum.reduce(along) - np.minimum.reduce(along) / 2
    thin = (lines > DARKER) & (where > 0.5)
    count, numbers, boxes, _ = cv2.connectedComponentsWithStats(thin.astype(np.uint8))
    is_long = boxes[:, cv2.CC_STAT_HEIGHT] * pitch > SHORTEST
    is_rooted = np.bincount(numbers[thin & (shaded > ROOTED)], minlength=count) > 0
    strands, side = (is_long & is_rooted).astype(np.float32).take(numbers), cells(2 * MARGIN)
    return cv2.blur(cv2.dilate(strands, np.ones((side, side), np.uint8)), (side, side))


def _line(length: int, slant: float) -> Floats:
    kernel, steps = np.zeros((length, length), np.float32), np.arange(length)
    kernel[steps, np.round(length // 2 + slant * (steps - length // 2)).astype(int)] = 1 / length
    return kernel
