"""Taking a photo's light off the skin, while the lit skin keeps its tone.

`light.py` gives the smooth part of the light. What it leaves is sharp: the edges of cast shadows,
and highlights. Those are taken off here, cell by cell. Gains are on sRGB codes.
"""

import cv2
import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..library.format import Library
from ..library.zones import zones_of
from ..ramp import Ramp
from .grid import Grid
from .highlights import highlight_removal
from .layers import Layer
from .light import BLACK, FACE_MARGIN, LIKE_SKIN, OFF_FEATURES

STRONGEST = 1.1  # a logarithm: no code is changed by more than about three times
FEWEST_CELLS = 20  # of bare skin among those that are sampled; with fewer the photo stays as it is
SAMPLED = 128  # cells a side, from which the tone is read
HIGHLIGHT_BLUR = 1 / 400  # of the atlas's side, so that pores keep their contrast
LIT = Ramp(0.55, 0.75)  # the share of the face's bare skin that is darker


def delighting_gain(layer: Layer, light: Floats, grid: Grid, library: Library) -> Floats:
    """(n, n, 3) turns the layer's colours into albedo. `light` is from `estimate_light`."""
    zones = zones_of(library)
    bare = layer.weight * LIKE_SKIN(layer.skin) * grid.spread(OFF_FEATURES(zones.from_features))
    bare *= grid.skin
    sampled = np.s_[:: max(1, grid.size // SAMPLED), :: max(1, grid.size // SAMPLED)]
    on_face = (bare * grid.spread(zones.from_face < FACE_MARGIN))[sampled] > 0.5
    if on_face.sum() < FEWEST_CELLS:
        return np.ones_like(layer.colours)

    colours = cv2.GaussianBlur(layer.colours, (0, 0), HIGHLIGHT_BLUR * grid.size)
    gain = grid.spread(np.exp(-light))
    tone = np.median((colours * gain)[sampled][on_face], axis=0)
    gain *= highlight_removal(colours * gain, tone, bare * grid.spread(zones.above_beard))

    seen = colours[sampled][on_face] + BLACK
    lit = LIT((seen @ LUMINANCE).argsort().argsort() / len(seen))
    gain /= np.exp(np.average(np.log(gain[sampled][on_face]), axis=0, weights=lit)).astype(
        np.float32
    )
    gain[~grid.skin] = 1
    return gain.clip(np.exp(-STRONGEST), np.exp(STRONGEST))
