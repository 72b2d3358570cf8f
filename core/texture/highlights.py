"""Specular highlights, which add the light's white to the colour of the skin.

The square of an sRGB code stands in for its light.
"""

import cv2
import numpy as np

from ..arrays import Floats

BRIGHTEST_SKIN = 1.2  # up to this many times the tone's light is not yet a highlight
REMOVED = 0.85  # of a highlight
LEAST_LEFT = 0.1  # of a cell's light


def highlight_removal(colours: Floats, tone: Floats, where: Floats) -> Floats:
    """(h, w, 3) the gain that takes highlights off evenly lit sRGB codes, as far as `where` says.

    A highlight is the white that all three channels have to spare over the skin's `tone`.
    """
    light = colours * colours + 1
    channels = zip(cv2.split(light), tone.tolist(), strict=True)
    red, green, blue = (one - BRIGHTEST_SKIN * usual**2 for one, usual in channels)
    white = np.minimum(np.minimum(red, green), blue).clip(0) * (REMOVED * where)
    return np.sqrt((1 - cv2.merge([white] * 3) / light).clip(LEAST_LEFT))
