"""Taking the noise out of a path tracer's few samples, in a millisecond."""

import cv2
import numpy as np

from ...arrays import Floats
from ...geometry.alignment import smoothstep

REACH = 3.0  # pixels of smoothing at one sample; like the noise, it falls with the square root
CLEAN_SAMPLES = 64  # from here on, the picture is left as Cycles made it
# The two coverages, once smoothed, differ by less than the first of these through noise alone. From
# the second on, the guide is taken to show something else there, and is not used.
COVERAGE_GAP = (0.12, 0.25)


def denoise(noisy: Floats, guide: Floats, samples: int) -> Floats:
    """The path tracer's picture, with the fine detail of `guide`, the raster engine's.

    Both are (height, width, 4), premultiplied. Their ratio is smooth but for the noise, so it can
    be blurred at no cost to edges. What only the path tracer shows is kept, with its noise.
    """
    sigma = REACH / samples**0.5
    # The pixel filter reaches one pixel past the guide's outline.
    beyond = (cv2.dilate(guide[..., 3], np.ones((3, 3))) == 0)[..., None]
    traced, drawn = (cv2.GaussianBlur(one, (0, 0), sigma) for one in (noisy * ~beyond, guide))
    smooth = guide * (traced + 1e-5) / (drawn + 1e-5)
    smooth[..., 3] = guide[..., 3]
    unguided = np.maximum(beyond, smoothstep(*COVERAGE_GAP, abs(traced - drawn)[..., 3:]))
    return smooth + (noisy - smooth) * unguided
