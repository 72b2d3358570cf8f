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
from .light import BARE, FACE_MARGIN, PINKNESS, bare_skin, hardness_of, is_plain
from .logarithms import from_log, grey_of, to_log
from .shadows import hard_shadows

LEAST_GAIN = 0.25  # keeps a black cell's logarithm finite
FEWEST_CELLS = 20  # of bare skin among those that are sampled; with fewer the photo stays as it is
SAMPLED = 128  # cells a side, from which the tone is read
PORES = 0.001  # metres. Nothing smaller is taken for a highlight
LIT = Ramp(0.57, 0.81)  # the share of the face's bare skin that is darker
HARD_SHIFT = 0.23  # hard or strong light bleaches all that faces it, so more of the face counts
# Near white a camera makes any colour pale, which is no sheen. This reads the codes of the skin's
# strongest channel, at this quantile.
BELOW_WHITE, BRIGHT_SIDE = Ramp(240, 205), 0.8
WITHOUT_SHEEN = 0.85  # less than 1, so that a grey photo's skin has an order too
# In soft light, skin is shining if its weakest channel is this much nearer to its strongest than is
# usual, as a logarithm. In hard light the camera makes all lit skin paler.
PALE, PALE_DISCOUNT = Ramp(0.12, 0.3), 0.95
BLOWN = Ramp(185, 220)  # codes of the weakest channel, at which skin has lost its colour
LIPS_HIGHLIGHT = 0.6  # of that on skin, as lips may be paler than the skin

# These read how much the light is lifted, as a logarithm. A camera raises the contrast of the dark
# and garbles its colour, and neither is the skin's own.
DEEP = Ramp(0.25, 0.9)
DEEP_CONTRAST, DEEP_COLOUR = 0.5, 0.15  # the shares of them that are kept
SHEEN = Ramp(0.06, 0.25)  # what has to be darkened by this much has the lamp's colour in it
HARD_COLOUR = 0.55  # the share of all colour, but the tone's, that is kept in hard light
LIPS_COLOUR, HAIR_COLOUR = 0.45, 0.8  # and the least that these keep
LIPSTICK = Ramp(0.15, 0.4)  # how much pinker it is than the skin. It keeps all its colour
# Nothing is lifted past these, over the tone. A lip may be lit where the rest is in shade.
BRIGHTEST_LIFTED, BRIGHTEST_LIPS = 0.05, -0.12
CRUSHED = Ramp(3.5, 6)  # the gain that a shadow needs, from which nothing of the face is left in it


def without_crushed(layer: Layer, light: Floats, grid: Grid, library: Library) -> Layer:
    """The layer, without weight in shadows that are too dark to be lifted."""
    zones, grey = zones_of(library), from_log(light) @ LUMINANCE + 1
    crushed = CRUSHED(np.quantile(grey[zones.plain_face > 0.5], LIT.one) / grey) * zones.skin
    return replace(layer, weight=layer.weight * grid.spread(1 - crushed))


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
    hardness = hardness_of(seen[sampled], np.ones(len(sampled[0])))
    lit = _lit(layer.colours[sampled], hardness)
    tone = np.average(seen[sampled], axis=0, weights=lit).astype(np.float32)

    smooth -= np.average(smooth[sampled], axis=0, weights=lit).astype(np.float32)
    own = seen - smooth - tone  # the skin's own colour, over its tone
    bare *= is_plain(own, hardness)
    own -= hard_shadows(own, bare, stubble, hardness, grid.pitch)
    hair = np.maximum(layer.features, layer.growth) * (1 - lips)
    own = _tamed(own, seen - tone, hardness, lips, hair, grid.pitch)

    even = from_log(own + tone)
    shiny = bare * (1 - stubble) + LIPS_HIGHLIGHT * lips
    even *= highlight_removal(_blurred(even, grid.pitch), from_log(tone), shiny)
    gain = np.maximum(even / layer.colours, LEAST_GAIN)
    gain /= np.exp(np.average(np.log(gain[sampled]), axis=0, weights=lit)).astype(np.float32)
    gain[~grid.skin] = 1
    return gain


def _lit(skin: Floats, hardness: float) -> Floats:
    """(n,) how far each of the face's (n, 3) codes shows its tone: lit, but not shining."""
    # Sheen adds the same light to all channels, so it hardly changes their difference.
    most, least = skin.max(1), skin.min(1)
    room = BELOW_WHITE(np.quantile(most, BRIGHT_SIDE))
    matt, paleness = most**2 - room * WITHOUT_SHEEN * least**2, np.log(least / most)
    shining = PALE(paleness - np.median(paleness)) * (1 - hardness) * room * PALE_DISCOUNT
    darker = matt.argsort().argsort() / len(skin) + HARD_SHIFT * max(hardness, float(1 - room))
    return LIT(darker) * (1 - np.maximum(shining, PALE_DISCOUNT * BLOWN(least)))


def _tamed(
    own: Floats, seen: Floats, hardness: float, lips: Floats, hair: Floats, pitch: float
) -> Floats:
    """`own`, without what lifting it out of the shade has overdone. Both are over the tone.

    `hair` is 1 on brows and beards, which are dark and of another colour in any light.
    """
    grey, depth = grey_of(own), -grey_of(seen)
    lift = _blurred(grey + depth, pitch)
    lift, in_sheen = lift.clip(0), SHEEN(-lift)
    lifted, in_hard_shade = DEEP(lift), hardness * DEEP(depth)
    flattened = np.maximum(lifted * (1 - hair), in_hard_shade * lips)
    tamed = grey * (1 - (1 - DEEP_CONTRAST) * flattened)
    brightest = BRIGHTEST_LIFTED + (BRIGHTEST_LIPS - BRIGHTEST_LIFTED) * lips
    tamed -= np.minimum((_blurred(tamed, pitch) - brightest).clip(0), lift)

    colour = 1 - (1 - DEEP_COLOUR) * np.maximum(np.maximum(lifted, in_hard_shade), in_sheen)
    lipstick = LIPSTICK(cv2.transform(own, PINKNESS[None]))
    least = np.maximum(HAIR_COLOUR * hair, lips * np.maximum(LIPS_COLOUR, lipstick))
    colour = np.maximum(colour * (1 - (1 - HARD_COLOUR) * hardness), least)
    return own * cv2.merge([colour] * 3) + cv2.merge([tamed - grey * colour] * 3)


def _blurred(values: Floats, pitch: float) -> Floats:
    return cv2.GaussianBlur(values, (0, 0), PORES / pitch)
