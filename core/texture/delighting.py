"""Taking a photo's light off the skin, while the lit skin keeps its tone.

`light.py` gives the smooth part of the light. What it leaves is sharp: the edges of cast shadows,
and highlights. Those are taken off here, cell by cell. Gains are on sRGB codes.
"""

from dataclasses import replace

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
from .light import BARE, FACE_MARGIN, bare_skin, hardness_of, is_plain
from .logarithms import from_log, grey_of, to_log
from .shadows import hard_shadows

STRONGEST = 3.0  # no code is changed by more than this many times
FEWEST_CELLS = 20  # of bare skin among those that are sampled; with fewer the photo stays as it is
SAMPLED = 128  # cells a side, from which the tone is read
PORES = 0.001  # metres. Nothing smaller is taken for a highlight
LIT = Ramp(0.48, 0.72)  # the share of the face's bare skin that is darker
# Sheen is paler than the skin: its blue is nearer to its red, by this logarithm.
SHEEN, SHEEN_DISCOUNT = Ramp(0.08, 0.25), 0.7
LIPS_HIGHLIGHT = 0.6  # of that on skin, as lips may be paler than the skin

# These read how much the light is lifted, as a logarithm. A camera raises the contrast of the dark
# and garbles its colour, and neither is the skin's own.
DEEP = Ramp(0.25, 0.9)
DEEP_CONTRAST, DEEP_COLOUR = 0.5, 0.15  # the shares of them that are kept
BRIGHTEST_LIFTED = 0.05  # over the tone. A lip may catch the light where all around it is in shade
HARD_COLOUR, LIPS_COLOUR = 0.55, 0.6  # what is kept of all colour in hard light, and always of lips
# These read the gain that a channel would need.
IN_SHADE, CRUSHED = Ramp(1.25, 1.6), Ramp(0.9 * STRONGEST, 1.4 * STRONGEST)


def without_crushed(layer: Layer, light: Floats, grid: Grid, library: Library) -> Layer:
    """The layer, without weight in shadows that are too dark to be lifted."""
    zones, codes = zones_of(library), from_log(light) + 1
    tone = np.quantile(codes[zones.plain_face > 0.5], LIT.one, axis=0)
    needed = (tone / codes).max(1) * zones.skin
    stacked = [CRUSHED(needed), IN_SHADE(needed) * zones.off_features]
    broadly, in_shade = cv2.split(grid.spread(np.column_stack(stacked)))
    # A dark mole needs as high a gain, but does not lie in the shade.
    red, green, blue = cv2.split(_blurred(layer.colours, grid.pitch) + 1)
    needed = np.maximum(np.maximum(tone[0] / red, tone[1] / green), tone[2] / blue)
    crushed = np.maximum(broadly, CRUSHED(needed) * in_shade * BARE(layer.skin))
    return replace(layer, weight=layer.weight * (1 - crushed).clip(0).astype(np.float32))


def delighting_gain(layer: Layer, light: Floats, grid: Grid, library: Library) -> Floats:
    """(n, n, 3) turns the layer's colours into albedo. `light` is from `estimate_light`."""
    zones = zones_of(library)
    stacked = [zones.off_features, zones.from_face < FACE_MARGIN, zones.beard, zones.lips]
    off_features, face, stubble, lips = cv2.split(grid.spread(np.column_stack(stacked)))
    bare, step = bare_skin(layer, grid) * off_features, max(1, grid.size // SAMPLED)
    on_face = layer.shown * BARE(layer.skin) * off_features * face
    sampled = tuple(step * one for one in np.nonzero(on_face[::step, ::step] > 0.5))
    if len(sampled[0]) < FEWEST_CELLS:
        return np.ones_like(layer.colours)

    smooth, seen = grid.spread(light), to_log(layer.colours)
    lit = _lit(seen[sampled])
    tone = np.average(seen[sampled], axis=0, weights=lit).astype(np.float32)
    hardness = hardness_of(seen[sampled], np.ones(len(lit)))

    own = seen - smooth  # the skin's own colour, over its tone
    own -= np.average(own[sampled], axis=0, weights=lit).astype(np.float32)
    bare *= is_plain(own, hardness)
    own -= hard_shadows(own, bare, stubble, hardness, grid.pitch)
    own = _tamed(own, seen - tone, hardness, lips, grid.pitch)

    even = from_log(own + tone)
    shiny = bare * (1 - stubble) + LIPS_HIGHLIGHT * lips
    even *= highlight_removal(_blurred(even, grid.pitch), from_log(tone), shiny)
    gain = (even + 1) / (layer.colours + 1)
    gain /= np.exp(np.average(np.log(gain[sampled]), axis=0, weights=lit)).astype(np.float32)
    gain[~grid.skin] = 1
    return gain.clip(1 / STRONGEST, STRONGEST)


def _lit(skin: Floats) -> Floats:
    """(n,) how far each of the face's (n, 3) logarithms shows its tone: lit, but not shining."""
    darker, paleness = (skin @ LUMINANCE).argsort().argsort() / len(skin), skin[:, 2] - skin[:, 0]
    return LIT(darker) * (1 - SHEEN_DISCOUNT * SHEEN(paleness - np.median(paleness)))


def _tamed(own: Floats, seen: Floats, hardness: float, lips: Floats, pitch: float) -> Floats:
    """`own`, without what lifting it out of the shade has overdone. Both are over the tone."""
    grey = grey_of(own)
    lift = _blurred(grey - grey_of(seen), pitch).clip(0)
    deep = DEEP(lift)
    tamed = grey * (1 - (1 - DEEP_CONTRAST) * deep)
    tamed -= np.minimum((_blurred(tamed, pitch) - BRIGHTEST_LIFTED).clip(0), lift)
    deep = np.maximum(deep, hardness * DEEP(-grey_of(seen)))
    colour = (1 - (1 - DEEP_COLOUR) * deep) * (1 - (1 - HARD_COLOUR) * hardness)
    colour = np.maximum(colour, LIPS_COLOUR * lips)
    return own * cv2.merge([colour] * 3) + cv2.merge([tamed - grey * colour] * 3)


def _blurred(values: Floats, pitch: float) -> Floats:
    return cv2.GaussianBlur(values, (0, 0), PORES / pitch)
