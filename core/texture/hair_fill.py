"""The hair that no photo shows: its colour, and where it ends.

Colours have the four numbers of `seen_colours`. Maps are over the grid, and from 0 to 1.
"""

import cv2
import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..library.zones import zones_of
from ..parts.hair import Hairstyle
from ..ramp import Ramp
from .blending import Blend
from .seen_colours import BLACK, CONTRAST, REACH, SeenColours, greyness

LIKE_HAIR = Ramp(0.3, 0.7)  # the photo's mask of hair
# These are metres inside the usual hairline.
NEAR_SCALP = Ramp(-0.05, -0.025)  # a fringe reaches this far
ON_SCALP, WELL_ON_SCALP = Ramp(0, 0.015), Ramp(0.01, 0.02)
TONE_MARGIN = -0.01  # the hair's colour is read no further out

# A cell differs from the skin by one unit if it is this much darker, or this much more or less red
# than blue, in logarithms.
DARKER, OTHER_HUE = 0.3, 0.2
UNLIKE_SKIN = Ramp(0.8, 2)  # the sum of the two units' squares

LEAST_SCALP = 0.02  # the share of it that has to show hair, for its colour to be read off the mesh
ASSUMED_CONTRAST, LEAST_CONTRAST = 0.04, 0.025  # the latter keeps strands in a blurred photo
FADE = 0.03  # metres after which a continued colour has mostly given way to the usual one
# How far the hair's colour moves to that of darker sides, and how much further if it is grey.
SIDES_SHARE, GREY_SIDES_SHARE = 0.3, 0.4
STUBBLE = Ramp(0.005, 0.003)  # metres of the hair's thickness
BRIGHTEST_STUBBLE = 0.85  # of the skin's brightness
NO_HIGHLIGHT = Ramp(2.2, 1.3)  # a cell's brightness over the hair's
OWN_HUE = Ramp(30**2, 15**2)  # its squared distance in codes from the hair's hue

HAIRLINE = Ramp(-0.007, 0.007)  # metres over which skin turns into hair
HAIRLINE_FADE = 0.04  # metres after which the photo's hairline gives way to the usual one
# Within this many metres of the ears, the usual hairline has this much weight against the photo.
NEAR_EARS, NEAR_EARS_WEIGHT = 0.01, 0.3
# Metres that the hairline moves back or forward at most. The depth inside it is capped below the
# first, so that a crown can go bald.
RECEDES, ADVANCES, DEEPEST = 0.04, 0.012, 0.02
EAR_CLEARANCE = 0.008  # metres of bare skin around an ear that shows


def find_hair(seen: SeenColours, blend: Blend, skin_tone: Floats, hair: Hairstyle) -> Floats:
    """Which cells show hair."""
    is_hair = LIKE_HAIR(blend.hair) * seen.grid.spread(NEAR_SCALP(hair.in_hairline))
    if hair.colour is None:
        return is_hair
    # On the scalp, all that is unlike this person's skin is hair, whatever the mask says.
    unlike = _unlike_skin(seen, skin_tone) * seen.grid.spread(ON_SCALP(hair.in_hairline))
    # Whoever has any hair has it at the sides, even when it is cropped too close to tell from skin.
    return np.maximum(np.maximum(is_hair, unlike), _sides(seen, hair))


def fill_hair(
    seen: SeenColours,
    blend: Blend,
    weight: Floats,
    is_hair: Floats,
    skin_tone: Floats,
    hair: Hairstyle,
) -> tuple[Floats, Floats]:
    """The hair's (vertices, 4) colours and its usual one, from the cells that have `weight`."""
    scalp = seen.grid.spread(ON_SCALP(hair.in_hairline))
    tone = seen.usual(weight * is_hair * seen.grid.spread(hair.in_hairline > TONE_MARGIN))
    # In a tight crop, the little hair that shows may not fall on the mesh at all.
    if tone is None or (weight * blend.hair * scalp).sum() < LEAST_SCALP * scalp.sum():
        tone = np.r_[hair.colour, ASSUMED_CONTRAST]
    tone = _without_highlights(tone, seen.usual(weight * _sides(seen, hair)), skin_tone, hair)
    colours = seen.continued(weight * is_hair * _shows_own_colour(seen, tone), tone, FADE)
    colours[:, CONTRAST] = max(tone[CONTRAST], LEAST_CONTRAST)
    return colours, tone


def fit_hairline(seen: SeenColours, is_hair: Floats, weight: Floats, hair: Hairstyle) -> Floats:
    """(vertices,) metres inside this person's own hairline.

    Where the photo has hair further out or back than most people, so has the skin around.
    """
    zones = zones_of(seen.library)
    share, weight = seen.grid.gather(is_hair, weight)
    usual_weight = (REACH / HAIRLINE_FADE) ** 2 + NEAR_EARS_WEIGHT * (zones.from_ears < NEAR_EARS)
    total = weight + usual_weight
    excess = (share[:, 0] - HAIRLINE(hair.in_hairline)) * weight / total
    excess = zones.membrane.fit(excess[:, None], total, REACH)[:, 0]
    shift = np.where(excess < 0, RECEDES, ADVANCES) * excess
    # Over a covered ear, `over_ears` lifts the limit by a whole metre.
    limit = zones.from_ears - EAR_CLEARANCE + hair.over_ears
    return np.minimum(np.minimum(hair.in_hairline, DEEPEST) + shift, limit)


def _sides(seen: SeenColours, hair: Hairstyle) -> Floats:
    return seen.grid.spread(zones_of(seen.library).sides * WELL_ON_SCALP(hair.in_hairline))


def _unlike_skin(seen: SeenColours, tone: Floats) -> Floats:
    """How far each cell is darker than the skin, or of another hue."""
    red, blue, brightness = float(tone[0]), float(tone[2]), float(tone[:3] @ LUMINANCE)
    darker = np.log((seen.grey + BLACK) / (brightness + BLACK)).clip(max=0)
    warmth = (seen.colours[..., 0] + BLACK) / (seen.colours[..., 2] + BLACK)
    warmer = np.log(warmth * ((blue + BLACK) / (red + BLACK)))
    return UNLIKE_SKIN((darker / DARKER) ** 2 + (warmer / OTHER_HUE) ** 2)


def _without_highlights(
    tone: Floats, sides: Floats | None, skin_tone: Floats, hair: Hairstyle
) -> Floats:
    """The top of the head catches lamps and sky, so unseen hair is more like that at the sides."""
    if sides is not None and (sides - tone)[:3] @ LUMINANCE < 0:
        tone = tone + (SIDES_SHARE + GREY_SIDES_SHARE * greyness(tone[:3])) * (sides - tone)
    # Stubble is never lighter than the skin that it grows from, except in its highlights.
    brightest = BRIGHTEST_STUBBLE * (skin_tone[:3] @ LUMINANCE)
    darker = np.minimum(1, brightest / (tone[:3] @ LUMINANCE + 1))
    return np.r_[tone[:3] * darker ** STUBBLE(hair.thickness), tone[CONTRAST]]


def _shows_own_colour(seen: SeenColours, tone: Floats) -> Floats:
    """How far each cell has the hair's own colour, and neither a highlight's nor the backdrop's."""
    brightness = float(tone[:3] @ LUMINANCE)
    # This takes from a cell the hair's colour at that cell's brightness.
    off_hue = np.eye(3, 4) - np.outer(tone[:3] / (brightness + 1), np.r_[LUMINANCE, 0])
    squared = cv2.transform(cv2.transform(seen.colours, off_hue) ** 2, np.ones((1, 3)))
    return NO_HIGHLIGHT((seen.grey + BLACK) / (brightness + BLACK)) * OWN_HUE(squared)
