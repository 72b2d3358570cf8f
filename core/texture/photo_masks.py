"""Which pixels of a photo may go into the skin, and what they show."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import cv2
import numpy as np

from ..arrays import Floats, Mask
from ..ramp import Ramp
from ..shape.contours import LIPS_MEET
from ..vision import landmarks as lm
from ..vision.head_window import PIXELS_PER_MM
from ..vision.labels import FEATURES, FLESH, Label
from ..vision.masks import filled, grown
from ..vision.regions import Regions
from .visibility import MASK_DETAIL

# The parser's share from which a pixel counts. A thin frame never gets a high one.
SURELY_FLESH, SURELY_THERE, MAYBE_FRAME = 0.6, 0.5, 0.25
# The parser's edges are a few millimetres off, so these metres beside them are not used either.
# A frame's margin is narrower, as the brows and lids lie close to it.
CLEAR_OF_THINGS, CLEAR_OF_FRAME = Ramp(0.003, 0.006), Ramp(0.0015, 0.0035)
IN_THEIR_SHADE = Ramp(0.02, 0.008)  # metres
THINGS = (Label.FRAME, Label.DARK_LENS, Label.HEADWEAR, Label.CLOTHES, Label.OCCLUDER)
SPECK = 100  # square millimetres; anything smaller that stands alone is more likely a mole
TEETH_MARGIN = 0.0012  # metres of lip around parted ones, where teeth may show
INSIDE_MOUTH = Ramp(0.3, 0.6)  # the parser's share


@dataclass(frozen=True, eq=False)
class PhotoMasks:
    """(n, n) maps from 0 to 1 over a picture."""

    for_skin: Floats  # may go onto the skin
    for_eyes: Floats  # or is the person's own between the lids or the lips
    shaded: Floats  # is behind a lens, or so near hair or a thing that it may be in its shadow
    skin: Floats  # is bare skin
    growth: Floats  # is a beard, or the stubble of a shaved head
    features: Floats  # is a brow, an eye or the mouth
    ears: Floats
    neck: Floats

    def each(self, change: Callable[[Floats], Floats]) -> "PhotoMasks":
        return PhotoMasks(*(change(getattr(self, field.name)) for field in fields(self)))


def photo_masks(
    regions: Regions, points: Floats, corner: Floats, zoom: float, size: int, shaved: bool
) -> PhotoMasks:
    """Over the square that `Camera.cropped` describes. `points` are the photo's landmarks."""
    square = (size, size)

    def warped(region: Floats) -> Floats:
        return regions.warped(region, corner, zoom, square)

    growth = (Label.BEARD, Label.HAIR) if shaved else (Label.BEARD,)
    things = THINGS if shaved else (*THINGS, Label.HAIR)
    lens, frame = regions.of(Label.LENS) > SURELY_THERE, regions.of(Label.FRAME) > MAYBE_FRAME
    frame = _without_specks(frame | lens) & frame
    frame |= lens & ~grown(lens, -1)  # a lens without a frame still has a bright or dark rim
    flesh = regions.of(*{*FLESH, *growth}, Label.LENS, Label.FRAME) > SURELY_FLESH
    flesh = ~_without_specks(~flesh)
    near = _without_specks(regions.of(*things) > SURELY_THERE) | frame | lens
    clear = regions.clean * CLEAR_OF_THINGS(_metres_to(~flesh)) * CLEAR_OF_FRAME(_metres_to(frame))
    shaded = IN_THEIR_SHADE(_metres_to(near))

    points = (points - corner) * zoom - 0.5
    eyes = filled(points[lm.RIGHT_EYE], square) | filled(points[lm.MIRROR[lm.RIGHT_EYE]], square)
    clear = warped(clear)
    for_skin = clear * ~grown(eyes, -1)
    if lm.lip_gap(points) / MASK_DETAIL > LIPS_MEET:
        mouth = grown(filled(points[lm.INNER_LIPS], square), TEETH_MARGIN * MASK_DETAIL)
        eyes, for_skin = eyes | mouth, for_skin * ~mouth
        for_skin *= 1 - INSIDE_MOUTH(warped(regions.of(Label.MOUTH, Label.TEETH)))
    return PhotoMasks(
        for_skin=for_skin,
        for_eyes=clear * eyes,
        shaded=warped(shaded),
        skin=warped(regions.of(Label.SKIN, Label.EARS, Label.NECK)),
        growth=warped(regions.of(*growth)),
        features=warped(regions.of(*FEATURES)),
        ears=warped(regions.of(Label.EARS)),
        neck=warped(regions.of(Label.NECK)),
    )


def _without_specks(mask: Mask) -> Mask:
    _, blobs, sizes, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return mask & (sizes[:, cv2.CC_STAT_AREA] > SPECK * PIXELS_PER_MM**2).take(blobs)


def _metres_to(mask: Mask) -> Floats:
    """From each pixel of the head's window to the mask's nearest; at most a metre."""
    pixels = cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3)
    return np.minimum(pixels / (1000 * PIXELS_PER_MM), 1)
