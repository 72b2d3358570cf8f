"""Colours as the logarithms of their sRGB codes, in which gains add up."""

import cv2
import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE

BLACK = 8  # codes that are added before the logarithm, which would enlarge the noise in the dark


def to_log(codes: Floats) -> Floats:
    return np.log(codes + np.float32(BLACK))


def from_log(logarithms: Floats) -> Floats:
    return np.maximum(np.exp(logarithms) - BLACK, 0)


def grey_of(picture: Floats) -> Floats:
    """(n, n) of an (n, n, 3) picture."""
    return cv2.transform(picture, LUMINANCE[None])


def hue_of(colour: Floats) -> Floats:
    """A (3,) colour without its brightness."""
    return colour - colour @ LUMINANCE
