"""The fill: the skin that this person is expected to have, all over the head.

It is their tone, plus the likeliest face, their beard and the colours of ears, plus a smooth
remainder by which it meets the photos. Colours are logarithms.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats
from ..library.format import Library
from ..library.zones import zones_of
from ..ramp import Ramp
from .average_face import chart_of, likeliest_face, load_average_face, traits_of
from .blending import Blend
from .grid import Grid
from .growth import Growth, Seen, find_beard, find_stubble
from .logarithms import from_log, grey_of, hue_of, to_log
from .surroundings import Surroundings

DOUBTED_WEIGHT = 0.01  # of a colour that may be a shadow's, beside a sure one's 1
FEATURE_WEIGHT = 0.02  # of brows and lips, whose colour is not to run out into the skin
DARK_FEATURE = Ramp(-0.08, -0.2)  # the likeliest face, which also tells them behind a lens
# Brows lie a little differently on everybody, so their average is paler than any one of them.
BROW_CORE, BROW_DEEPENING = Ramp(-0.08, -0.22), 0.45
FEWEST_CELLS = 20
MOST_CONTRAST = 0.2  # more than this is an edge, and no detail
REACH = 0.003  # metres over which the remainder is smoothed
# Metres after which it has mostly died away. Lips and lids go on into the mouth and the eye.
SKIN_FADE, LINING_FADE = 0.016, 0.2

# Gains on the codes. Thin skin shows more blood, most of all at the ear's rim.
EAR_TINT, RIM_TINT = np.log([0.985, 0.96, 0.96]), np.log([0.99, 0.955, 0.965])
NECK_TINT = np.array([-0.028, -0.006, -0.006])  # it is less red than the face
# Ears and neck take this share of their hue in the photo, up to this far from the usual one, as
# light that shines through them or comes off clothes colours them too.
OWN_HUE, ODDEST = 0.5, 0.035
UNDER_JAW, JAW_TINT = Ramp(0.95, 0.55), np.log([0.93, 0.92, 0.92])  # openness, and a gain
IN_FOLD = Ramp(0.95, 0.1)  # openness
FOLD_TINT = np.log([0.85, 0.79, 0.79])  # darker, and redder for the light that bounces in it
NOSTRIL_TINT = np.log([0.55, 0.45, 0.45])


@dataclass(frozen=True, eq=False)
class Fill:
    colours: Floats  # (n, n, 3) logarithms
    tone: Floats  # (3,) of the person's plain skin, likewise
    face: Floats  # (n, n, 3) the part of the colours that is the likeliest face
    beard: Growth
    stubble: Growth

    @property
    def skin_tone(self) -> Floats:
        """(3,) sRGB codes."""
        return from_log(self.tone)


def doubt_of(blend: Blend, grid: Grid, library: Library) -> Floats:
    """(n, n) 1 where the photos' detail is the skin's, but their colour may be the light's."""
    zones = zones_of(library)
    throat, scalp = cv2.split(
        grid.spread(np.column_stack([zones.throat_and_ears, zones.near_scalp]))
    )
    doubt = np.maximum(blend.shaded, blend.oblique)
    # A beard is as dark as it looks, but a shaved head's stubble shines under any lamp or sky.
    return np.maximum(doubt + (scalp - doubt) * blend.growth, throat)


def tone_of(blend: Blend, doubt: Floats, grid: Grid, library: Library) -> Floats:
    """(3,) the median of the face's bare skin, of the best cells that there are enough of."""
    zones = zones_of(library)
    face = grid.spread(zones.plain_face)[::4, ::4]
    known, colours = face * blend.weight[::4, ::4], blend.colours[::4, ::4]
    bare = known * blend.skin[::4, ::4]
    choices = (one > 0.5 for one in (bare * (1 - doubt[::4, ::4]), bare, known))
    chosen = next((one for one in choices if one.sum() >= FEWEST_CELLS), face > 0.5)
    return to_log(np.median(colours[chosen], axis=0))


def fill_unseen(
    blend: Blend, doubt: Floats, around: Surroundings, shaved: bool, grid: Grid, library: Library
) -> Fill:
    zones, tone = zones_of(library), tone_of(blend, doubt, grid, library)
    colours, known = (
        cv2.subtract(to_log(blend.colours), _scalar(tone)),
        np.where(grid.skin, blend.weight, 0),
    )
    sure = known * (1 - (1 - DOUBTED_WEIGHT) * doubt)
    chart = chart_of(library, grid, load_average_face())
    # Beside a thing the landmarks are guessed, so plain skin there may lie on the mesh's brow.
    # A brow that shows there counts in full.
    bare = np.maximum(sure, known * blend.features) * (1 - blend.growth)
    face = likeliest_face(chart, colours, bare, traits_of(tone, around.hair))
    brows = grid.spread(zones.brows) * (1 - known) * BROW_CORE(grey_of(face))
    face *= cv2.merge([1 + BROW_DEEPENING * brows] * 3)

    features = np.maximum(blend.features, DARK_FEATURE(grey_of(face)))
    plain = sure * (1 - (1 - FEATURE_WEIGHT) * features)
    seen = _gathered(colours - face, plain, blend.growth, known, grid)
    beard, stubble = find_beard(seen, zones), Growth.none(zones)
    if shaved and around.dull_hair is not None:
        stubble = find_stubble(seen, around.dull_hair - tone, zones)
    usual = beard.colours + stubble.colours + _tints(library, around)
    fade = np.where(zones.inside_lids_and_lips, LINING_FADE, SKIN_FADE)
    smooth = tone + usual + zones.continued(seen.colours - usual, seen.sure, REACH, fade)
    return Fill(grid.spread(smooth) + face, tone, face, beard, stubble)


def _gathered(colours: Floats, sure: Floats, growth: Floats, known: Floats, grid: Grid) -> Seen:
    grey = grey_of(colours)
    contrast = np.minimum(abs(grey - cv2.blur(grey, (5, 5))), MOST_CONTRAST)
    (means, sure), (growth, known) = (
        grid.gather(cv2.merge([colours, contrast]), sure),
        grid.gather(growth, known),
    )
    return Seen(means[:, :3], means[:, 3], sure, growth[:, 0], known)


def _tints(library: Library, around: Surroundings) -> Floats:
    """(vertices, 3) of the ears, the neck, the scalp and the nostrils."""
    zones = zones_of(library)

    def own(hue: Floats | None, usual: Floats) -> Floats | float:
        return 0.0 if hue is None else OWN_HUE * (hue - hue_of(usual)).clip(-ODDEST, ODDEST)

    neck = zones.throat_and_ears * (1 - library.ears)
    tints = (
        (library.ears, EAR_TINT + own(around.ears, EAR_TINT + RIM_TINT)),
        (zones.ear_rims, RIM_TINT),
        (library.ears * IN_FOLD(library.openness), FOLD_TINT),
        (neck, NECK_TINT + own(around.neck, NECK_TINT)),
        (neck * UNDER_JAW(library.openness), JAW_TINT),
        (zones.scalp, NECK_TINT),
        (zones.nostrils, NOSTRIL_TINT),
    )
    return np.sum([np.outer(where, tint) for where, tint in tints], axis=0)


def _scalar(colour: Floats) -> tuple[float, ...]:
    """As OpenCV takes one, which applies it to a picture far quicker than numpy does."""
    return (*colour.tolist(), 0.0)
