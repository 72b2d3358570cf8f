"""Which pixels show a person."""

import cv2

from ..arrays import Floats, Pixels
from .inference import infer

SIZE = 256


def person_mask(pixels: Pixels) -> Floats:
    """(height, width) from 0 to 1. Its edges are good to about a hundredth of the picture."""
    small = cv2.resize(pixels, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
    (mask,) = infer("selfie_segmentation", small, ("activation_10",))
    return cv2.resize(mask.reshape(SIZE, SIZE), pixels.shape[1::-1], interpolation=cv2.INTER_LINEAR)
