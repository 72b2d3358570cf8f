"""Taking the grain out of a path tracer's few samples, in a millisecond."""

import cv2
import numpy as np

from ..arrays import Floats

REACH = 2.2  # pixels of smoothing at one sample; like the grain, it falls with the square root
CLEAN_SAMPLES = 64  # from here on, the picture is left as Cycles made it


def denoise(grainy: Floats, unlit: Floats, samples: int) -> Floats:
    """Smooth the light and not the texture. Both are (height, width, 4), premultiplied.

    `unlit` is the same view's texture alone. It has no back faces, so it also takes away the
    inside of the neck, which the masks do not count as head.
    """
    if samples >= CLEAN_SAMPLES:
        return grainy * (cv2.dilate(unlit[..., 3], np.ones((3, 3))) > 0)[..., None]
    sigma = REACH / samples**0.5
    lit, plain = (cv2.GaussianBlur(picture, (0, 0), sigma) for picture in (grainy, unlit))
    smooth = unlit * (lit + 1e-5) / (plain + 1e-5)
    smooth[..., 3] = unlit[..., 3]
    return smooth
