"""Specular highlights, which add the light's white to the colour of skin and hair.

The square of an sRGB code stands in for its light.
"""

import cv2
import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..library.format import Library
from ..library.zones import zones_of
from ..ramp import Ramp
from .blending import Blend
from .filling import Fill
from .grid import Grid

# Up to this many times the usual colour's light is not yet a highlight.
BRIGHTEST_SKIN, BRIGHTEST_HAIR = 1.25, 2.5
DARKEST_HAIR = 20  # codes; without it, black hair would be all highlight
BLUR = 1 / 400  # of the atlas's side, so that pores and strands keep their contrast
ON_SCALP = Ramp(0, 0.012)  # metres inside the hairline
REMOVED = 0.85  # of a highlight
LEAST_LEFT = 0.1  # of a cell's light


def highlight_removal(blend: Blend, fill: Fill, grid: Grid, library: Library) -> Floats:
    """(n, n, 3) the gain that takes them off."""
    light = cv2.GaussianBlur(blend.colours, (0, 0), BLUR * grid.size) ** 2 + 1
    scalp = ON_SCALP(fill.in_hairline)

    # On skin, a highlight is the white that all three channels have to spare. Below the nose,
    # that white may be a beard; and under hair that is fairer than the skin, a fringe.
    channels = zip(cv2.split(light), fill.skin_tone.tolist(), strict=True)
    red, green, blue = (one - BRIGHTEST_SKIN * usual**2 for one, usual in channels)
    white = np.minimum(np.minimum(red, green), blue).clip(0)
    is_fair = bool((fill.hair_tone - fill.skin_tone) @ LUMINANCE > 0)
    bare = grid.spread(zones_of(library).above_beard * (1 - scalp))
    white *= bare * (1 - blend.hair * is_fair) * blend.weight

    # On hair, it is the share of the light that exceeds the brightest hair.
    usual = float(fill.hair_tone**2 @ LUMINANCE) + DARKEST_HAIR**2
    excess = (1 - BRIGHTEST_HAIR * usual / cv2.transform(light, LUMINANCE[None])).clip(0)
    excess *= grid.spread(scalp) * blend.hair * blend.weight

    specular = cv2.merge([white] * 3) / light + cv2.merge([excess] * 3)
    return np.sqrt((1 - REMOVED * specular).clip(LEAST_LEFT))
