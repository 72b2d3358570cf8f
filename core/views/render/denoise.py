"""Taking the grain out of a path tracer's few samples, in a millisecond."""

import cv2
import numpy as np

from ...arrays import Floats

REACH = 3.0  # pixels of smoothing at one sample; like the grain, it falls with the square root
CLEAN_SAMPLES = 64  # from here on, the picture is left as Cycles made it


def denoise(grainy: Floats, guide: Floats, samples: int) -> Floats:
    """The path tracer's light, with the fine detail of `guide`, the raster engine's picture.

    Both are (height, width, 4), premultiplied. Their ratio is smooth but for the grain, so it can
    be blurred at no cost to edges. The guide has no back faces, so it also takes away the inside
    of the neck, which the masks do not count as head.
    """
    if samples >= CLEAN_SAMPLES:
        return grainy * (cv2.dilate(guide[..., 3], np.ones((3, 3))) > 0)[..., None]
    sigma = REACH / samples**0.5
    traced, drawn = (cv2.GaussianBlur(picture, (0, 0), sigma) for picture in (grainy, guide))
    smooth = guide * (traced + 1e-5) / (drawn + 1e-5)
    smooth[..., 3] = guide[..., 3]
    return smooth
