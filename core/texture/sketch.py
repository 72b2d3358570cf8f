"""The fine lines that an average of faces loses: the hairs of brows, lashes, and furrows in lips.

They are drawn on its chart, as logarithms of gains. Lengths are millimetres.
"""

from functools import lru_cache

import cv2
import numpy as np

from ..arrays import Floats, Ints
from ..library.zones import CHART_CORNER, CHART_SIZE
from ..vision import landmarks as lm
from ..vision.masks import FRACTION_BITS, filled, grown
from .average_face import ANCHORS, AverageFace

PIXEL = 0.2
WIDTH, HEIGHT = np.round(CHART_SIZE * 1000 / PIXEL).astype(int).tolist()

# Hairs are strewn this far around the brow's landmarks. The face's darkness says where they show.
HAIRS, HAIR_LENGTH, BROW_MARGIN, HAIR_CONTRAST = 900, (2.5, 5), 2.5, 0.2
# They stand up at the brow's head, lie flat along it and fall at its tail. These are shares of the
# way along it, and degrees above the level.
HAIR_SLOPE, HAIR_SCATTER = ((0.08, 0.25, 0.5, 0.9), (70, 28, 8, -30)), 9
LASH_LINE, LASH_DEPTH = 1.4, 0.4  # its width, and how dark it is
FOLD_HEIGHT, FOLD_LINE, FOLD_DEPTH = 3.2, 0.6, 0.16  # of the lid's fold, above the lashes
FURROW, FURROW_CONTRAST = (0.3, 1.6), 0.025  # across and along


@lru_cache(maxsize=1)
def sketch_of(average: AverageFace) -> Floats:
    """(HEIGHT, WIDTH) over the chart."""

    def at(landmarks: Ints) -> Floats:
        x, y = average.anchors[np.searchsorted(ANCHORS, landmarks)].T
        return (np.column_stack([abs(x), -y]) - CHART_CORNER) * 1000 / PIXEL

    random, lid = np.random.default_rng(0), at(lm.RIGHT_UPPER_LID)
    sketch = _brow(at(lm.RIGHT_BROW), random)
    sketch -= LASH_DEPTH * _lines(lid[None, :-1], LASH_LINE, blur=0.35)
    sketch -= FOLD_DEPTH * _lines(lid[None, :-1] - (0, FOLD_HEIGHT / PIXEL), FOLD_LINE, blur=0.35)
    across, along = np.divide(FURROW, PIXEL)
    furrows = random.standard_normal(sketch.shape, np.float32)
    furrows = cv2.GaussianBlur(furrows, (0, 0), across, sigmaY=along)
    lips = filled(
        at(lm.OUTER_LIPS[np.isin(lm.OUTER_LIPS, np.r_[lm.RIGHT, lm.MIDLINE])]), (WIDTH, HEIGHT)
    )
    return sketch + furrows * lips * (FURROW_CONTRAST / furrows.std())


def _brow(outline: Floats, random: np.random.Generator) -> Floats:
    rows, columns = np.nonzero(grown(filled(outline, (WIDTH, HEIGHT)), BROW_MARGIN / PIXEL))
    middles = random.choice(np.column_stack([columns, rows]), HAIRS)
    slopes = np.interp((middles[:, 0] - columns.min()) / np.ptp(columns), *HAIR_SLOPE)
    slopes = np.radians(random.normal(slopes, HAIR_SCATTER))
    halves = np.column_stack([np.cos(slopes), -np.sin(slopes)]) / 2 / PIXEL
    halves *= random.uniform(*HAIR_LENGTH, (HAIRS, 1))
    hairs = np.stack([middles - halves, middles + halves], axis=1)
    # Half of them are the gaps between the others, so that the brow is no darker for them.
    dark, light = (_lines(half, PIXEL, blur=0.1) for half in np.split(hairs, 2))
    return (light - dark) * HAIR_CONTRAST


def _lines(lines: Floats, width: float, blur: float) -> Floats:
    """(HEIGHT, WIDTH) 1 on these (n, points, 2) pixels' lines."""
    canvas, points = np.zeros((HEIGHT, WIDTH), np.uint8), lines * 2**FRACTION_BITS
    thickness = round(width / PIXEL)
    cv2.polylines(
        canvas, list(points.astype(np.int32)), False, (255,), thickness, cv2.LINE_AA, FRACTION_BITS
    )
    return cv2.GaussianBlur(canvas / np.float32(255), (0, 0), blur / PIXEL)
