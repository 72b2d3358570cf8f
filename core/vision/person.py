"""Which pixels show a person."""

import cv2
import numpy as np

from ..arrays import Floats, Mask, Pixels
from .inference import infer

SIZE = 256


def person_within(pixels: Pixels, pictured: Mask) -> Floats:
    """As `person_mask`, for a square that reaches past the photo, which misleads the network."""
    left, top, width, height = cv2.boundingRect(pictured.astype(np.uint8))
    side, mask = max(width, height, 1), np.zeros(pictured.shape, np.float32)
    left, top = (np.array([left + width // 2, top + height // 2]) - side // 2).clip(
        0, len(mask) - side
    )
    square = slice(top, top + side), slice(left, left + side)
    mask[square] = person_mask(pixels[square])
    return mask


def person_mask(pixels: Pixels) -> Floats:
    """(height, width) from 0 to 1. Its edges are good to about a hundredth of the picture."""
    small = cv2.resize(pixels, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
    (mask,) = infer("selfie_segmentation", small, ("activation_10",))
    return cv2.resize(mask.reshape(SIZE, SIZE), pixels.shape[1::-1], interpolation=cv2.INTER_LINEAR)
