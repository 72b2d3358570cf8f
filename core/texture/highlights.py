"""Highlights, which add the light's white to the colour of skin and hair."""

import cv2
import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..geometry.alignment import smoothstep
from ..library.format import Library
from ..library.zones import zones_of
from .filling import Fill, Seen
from .grid import Grid

SKIN_GLOW, HAIR_GLOW = 1.25, 2.5  # up to this many times the usual colour is not yet sheen
REMOVED = 0.85


def highlight_removal(seen: Seen, fill: Fill, grid: Grid, library: Library) -> Floats:
    """(n, n, 3) the gain that takes them off. The square of a code stands in for its light."""
    # Below the nose, what is white may be a beard.
    bare = (zones_of(library).from_face < 0.05) * smoothstep(-0.025, -0.012, library.mean[:, 1])
    scalp = smoothstep(0, 0.012, fill.inside)
    light = cv2.GaussianBlur(seen.colours, (0, 0), grid.size / 400) ** 2 + 1
    channels = zip(cv2.split(light), fill.tone.tolist(), strict=True)
    red, green, blue = (one - SKIN_GLOW * usual**2 for one, usual in channels)
    white = np.minimum(np.minimum(red, green), blue).clip(0)
    is_fair = bool((fill.hair_tone - fill.tone) @ LUMINANCE > 0)  # then white may be a fringe
    white *= grid.spread(bare * (1 - scalp)) * (1 - seen.hair * is_fair) * seen.weight
    usual = float(fill.hair_tone**2 @ LUMINANCE) + 20**2
    shine = (1 - HAIR_GLOW * usual / cv2.transform(light, LUMINANCE[None])).clip(0)
    shine *= grid.spread(scalp) * seen.hair * seen.weight
    sheen = cv2.merge([white] * 3) / light + cv2.merge([shine] * 3)
    return np.sqrt((1 - REMOVED * sheen).clip(0.1))
