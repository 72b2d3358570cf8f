"""Moving the segmenter's soft outline of a person onto the picture's own edges.

Colours are OpenCV's 8-bit Lab, and their differences are in its codes.
"""

import cv2
import numpy as np

from ..arrays import Floats, Mask
from ..ramp import Ramp
from .head_window import PIXELS_PER_MM
from .masks import grown, spread

NEUTRAL = 128  # a and b of a grey
BAND = 7 * PIXELS_PER_MM  # either side of the segmenter's edge, within which the true one lies
DISTINCT = 16  # a colour this far from the backdrop's is the person's own

# A pixel's colour is placed on the line from the backdrop's colour, at 0, to the person's, at 1.
ALONG_TO_PERSON, ALONG_TO_MIXED = Ramp(0.25, 0.65), Ramp(0.8, 0.6)
ON_THE_LINE = Ramp(12**2, 6**2)  # the squared distance from that line, of a mix of the two
# Over the distance from the backdrop's colour.
LIKE_BACKDROP, UNLIKE_BACKDROP = Ramp(DISTINCT, 7), Ramp(20, 45)
MAYBE_PERSON = Ramp(0.3, 0.6)  # the segmenter's value, for an unlike colour to be the person's
# The squared length of that line, for colour to tell the outline, and the backdrop in a gap.
CLEAR_CONTRAST, SOME_CONTRAST = Ramp(15**2, 40**2), Ramp(8**2, 20**2)
# A grey backdrop cannot be told from a highlight, so it is not sought as far inside the outline.
GREY_TO_VIVID, GAP_DEPTHS = (6, 16), (9, 35)  # its chroma, and those depths in mm
CHROMA_STRIDE = 16  # every so many of its pixels are enough for that mean
# Clutter is the backdrop's squared Laplacian, after a blur and averaged over a box, both in pixels.
CLUTTER_BLUR, CLUTTER_BOX, UNCLUTTERED = 2, (31, 31), Ramp(25, 4)


def matte(lab: Floats, rough: Floats, pictured: Mask) -> tuple[Floats, Floats]:
    """The person, and the backdrop that shows inside their outline: (SIZE, SIZE), from 0 to 1.

    `rough` is the segmenter's mask of the (SIZE, SIZE, 3) cut `lab`.
    """
    solid = rough > 0.5
    inner, outer = grown(solid, -BAND), ~grown(solid, BAND)
    if not (outer & pictured).any():
        return rough, np.zeros_like(rough)
    behind = spread(lab, outer & pictured)
    apart = np.sqrt(_dot(lab - behind, lab - behind))
    line = spread(lab, inner & (apart > DISTINCT)) - behind
    contrast = _dot(line, line)
    along = _dot(lab - behind, line) / (contrast + 1)

    # Gaps between strands of hair, and beside the neck, show the backdrop well inside the mask.
    off_line = apart**2 - along**2 * contrast
    mixed = ALONG_TO_MIXED(along) * ON_THE_LINE(off_line)
    chroma = np.linalg.norm(lab[outer & pictured][::CHROMA_STRIDE, 1:] - NEUTRAL, axis=1).mean()
    depth = float(np.interp(chroma, GREY_TO_VIVID, GAP_DEPTHS)) * PIXELS_PER_MM
    backdrop = np.maximum(LIKE_BACKDROP(apart), mixed) * ~grown(solid, -depth)

    # In front of clutter, a pixel can be like neither colour; then only the segmenter knows.
    bends = cv2.Laplacian(cv2.GaussianBlur(lab, (0, 0), CLUTTER_BLUR), -1, ksize=3)
    clutter = cv2.blur(_dot(bends, bends) * outer, CLUTTER_BOX)
    trust = CLEAR_CONTRAST(contrast) * UNCLUTTERED(clutter)
    by_colour = np.maximum(
        ALONG_TO_PERSON(along),
        UNLIKE_BACKDROP(apart) * MAYBE_PERSON(rough),
    )
    person = rough + trust * (~inner & ~outer) * (by_colour - rough)
    return person.astype(np.float32), backdrop * SOME_CONTRAST(contrast)


def _dot(one: Floats, other: Floats) -> Floats:
    """The dot product of two pictures' colours, pixel by pixel."""
    return cv2.transform(one * other, np.ones((1, 3)))
