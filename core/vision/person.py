"""Which pixels show a person."""

import cv2
import numpy as np

from ..arrays import Floats, Mask, Pixels
from .inference import NETWORKS

SEGMENTER = NETWORKS["person_segmenter"]


def person_mask(pixels: Pixels) -> Floats:
    """(height, width) from 0 to 1. Its edges are good to about a hundredth of the picture."""
    square = SEGMENTER.size, SEGMENTER.size
    mask = SEGMENTER.run(cv2.resize(pixels, square, interpolation=cv2.INTER_AREA))["person"]
    return cv2.resize(mask.reshape(square), pixels.shape[1::-1], interpolation=cv2.INTER_LINEAR)


def person_within(pixels: Pixels, pictured: Mask) -> Floats:
    """As `person_mask`, for a square cut of which only the part `pictured` is inside the photo.

    The filling around that part misleads the network, so it is shown as little of it as can be.
    """
    left, top, width, height = cv2.boundingRect(pictured.astype(np.uint8))
    side, mask = max(width, height, 1), np.zeros(pictured.shape, np.float32)
    middle = np.array([left + width // 2, top + height // 2])
    left, top = (middle - side // 2).clip(0, len(mask) - side)
    square = slice(top, top + side), slice(left, left + side)
    mask[square] = person_mask(pixels[square])
    return mask
