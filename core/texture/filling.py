"""The fill: skin and hair for what no photo shows, continued from what one does."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..library.format import Library
from ..library.zones import FAR, zones_of
from ..parts.hair import Hairstyle
from ..ramp import Ramp
from .blending import Blend
from .grid import Grid
from .hair_fill import fill_hair, find_hair, fit_hairline
from .seen_colours import CONTRAST, SeenColours, seen_colours

# Metres after which a continued colour has mostly given way to the person's usual one. A beard
# carries further than skin, and lips and lids go on into the mouth and the eye all the way.
SKIN_FADE, BEARD_FADE, LINING_FADE = 0.016, 0.048, 0.2
EAR_TINT = np.array([0.99, 0.93, 0.92])  # thin skin shows more blood
IN_FOLD = Ramp(0.95, 0.1)  # openness
FOLD_TINT = np.array([0.86, 0.78, 0.76])  # darker, and redder for the light that bounces in it
NOSTRIL_TINT = np.array([0.5, 0.4, 0.4])
# A beard has this many times the skin's contrast. A smooth jaw that is darker is only in the shade.
BEARDED = Ramp(1.3, 2.0)
SMOOTHEST_SKIN = 0.004  # contrast that is added to the skin's, as a retouched face has none
GRAZING_WEIGHT = 0.7  # of scalp that is seen edge-on, where only its colour is asked for


@dataclass(frozen=True, eq=False)
class Fill:
    """The colours of every vertex as skin and as hair: sRGB codes, and the detail's contrast."""

    skin: Floats  # (vertices, 4)
    hair: Floats  # (vertices, 4)
    in_hairline: Floats  # (vertices,) metres; negative outside
    skin_tone: Floats  # (3,) the person's usual colour
    hair_tone: Floats


def fill_unseen(blend: Blend, grid: Grid, library: Library, hair: Hairstyle) -> Fill:
    seen, known = seen_colours(blend.colours, grid, library), blend.weight * grid.skin
    tone = seen.usual(known * blend.skin * grid.spread(zones_of(library).from_face == 0))
    if tone is None:
        tone = np.median(seen.colours[grid.skin], axis=0)
    is_hair = find_hair(seen, blend, tone, hair)
    skin = _fill_skin(seen, known, is_hair, tone)
    if hair.colour is None:
        return Fill(skin, skin, np.full(len(skin), -FAR), tone[:3], tone[:3])
    glanced = np.maximum(known, GRAZING_WEIGHT * blend.grazing * grid.skin)
    strands, hair_tone = fill_hair(seen, blend, glanced, is_hair, tone, hair)
    return Fill(skin, strands, fit_hairline(seen, is_hair, glanced, hair), tone[:3], hair_tone[:3])


def _fill_skin(seen: SeenColours, known: Floats, is_hair: Floats, tone: Floats) -> Floats:
    library, zones = seen.library, zones_of(seen.library)
    usual = tone + _beard(seen, known, tone) * zones.beard[:, None]
    fade = SKIN_FADE + (BEARD_FADE - SKIN_FADE) * zones.beard
    fade = np.where(zones.inside_lids_and_lips, LINING_FADE, fade)
    skin = seen.continued(known * (1 - is_hair), usual, fade)
    for where, tint in (
        (library.ears, EAR_TINT),
        (library.ears * IN_FOLD(library.openness), FOLD_TINT),
        (zones.nostrils, NOSTRIL_TINT),
    ):
        skin[:, :3] *= 1 + where[:, None] * (tint - 1)
    return skin


def _beard(seen: SeenColours, known: Floats, tone: Floats) -> Floats:
    """(4,) what a beard adds to the skin's colour and contrast."""
    colours, weight = seen.grid.gather(seen.colours, known)
    weight *= zones_of(seen.library).beside_chin
    if weight.sum() < 1:
        return np.zeros(4)
    jaw = np.average(colours, axis=0, weights=weight)
    return (jaw - tone) * BEARDED(jaw[CONTRAST] / (tone[CONTRAST] + SMOOTHEST_SKIN))
