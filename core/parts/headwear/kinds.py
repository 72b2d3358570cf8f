"""Telling a cap from a beanie, a brimmed hat and a scarf, which an outline alone often cannot.

It is a logistic regression, which `scripts/fit_headwear.py` fits.
"""

from enum import IntEnum
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy.special import log_softmax

from ...arrays import Floats
from ...colour import LUMINANCE
from ...vision.labels import Label
from .view import STEP, View

FILE = Path(__file__).with_name("kinds.npz")
# The cues are read on two upright planes, each with its x, y and z in metres: through the
# forehead, where a peak is, and through the ears down to the shoulders.
FOREHEAD = np.linspace(-0.12, 0.12, 60), np.linspace(0.17, -0.01, 45), 0.07
BUST = np.linspace(-0.16, 0.16, 40), np.linspace(0.16, -0.16, 40), 0.0
DIRECTIONS = np.arange(8) * np.pi / 4  # of the gradients
CELLS, MASK_CELLS, BARE_CELLS = (6, 5), (10, 9), (5, 5)
BLACK, NOISE = 15, 0.02  # sRGB codes and a gradient, below which shadows and noise are not enlarged
NEAR, FAR = (
    0.016,
    0.05,
)  # metres from the headwear: skin that a brim shades, and skin that it spares


class Kind(IntEnum):
    PEAKED = 0
    BRIMMED = 1
    BRIMLESS = 2
    SCARF = 3


def kind_odds(view: View) -> Floats:
    """The logarithm of each Kind's probability."""
    return np.asarray(log_softmax(np.r_[cues_of(view), 1] @ _weights()))


def cues_of(view: View, shift: Floats | float = 0.0) -> Floats:
    """The headwear's gradients and mask, what it leaves bare, and the shadow under it.

    Heads that are turned to their left are mirrored. `shift` moves the planes, for training.
    """
    forehead, bust = (_pixels(view, *plane, shift) for plane in (FOREHEAD, BUST))
    mask, brightness = view.mask.astype(np.float32), np.log(view.picture @ LUMINANCE + BLACK)

    def cells(picture: Floats, size: tuple[int, int]) -> Floats:
        return cv2.resize(picture.astype(np.float32), size, interpolation=cv2.INTER_AREA).ravel()

    def on(pixels: Floats, picture: Floats) -> Floats:
        return cv2.remap(picture, pixels, None, cv2.INTER_LINEAR)

    down, right = np.gradient(on(forehead, cv2.blur(brightness, (2, 2))))
    strength, angle = np.hypot(right, down), np.arctan2(down, right)
    strength /= cv2.blur(strength, (15, 15)) + NOISE
    strength *= cv2.dilate(on(forehead, mask), np.ones((5, 5), np.uint8))
    gradients = (cells(strength * np.cos(angle - one).clip(0) ** 4, CELLS) for one in DIRECTIONS)
    masks = (cells(on(plane, mask), MASK_CELLS) for plane in (forehead, bust))
    bare = (
        cells(on(bust, view.of(one)), BARE_CELLS) for one in (Label.HAIR, Label.EARS, Label.NECK)
    )

    distance = cv2.distanceTransform((~view.mask).astype(np.uint8), cv2.DIST_L2, 3) * STEP
    skin = view.of(Label.SKIN) > 0.5
    near, far = brightness[skin & (distance < NEAR)], brightness[skin & (distance > FAR)]
    shadow = np.median(far) - np.median(near) if len(near) and len(far) else 0.0
    turn = 1 - view.camera.position[2] / np.linalg.norm(view.camera.position)
    return np.concatenate(
        [*(np.sqrt(one) / 2 for one in gradients), *masks, *bare, [3 * shadow, 3 * turn]]
    )


def _pixels(view: View, xs: Floats, ys: Floats, z: float, shift: Floats | float) -> Floats:
    x, y = np.meshgrid(xs * np.copysign(1, view.camera.position[0]), ys)
    return (view.project(np.stack([x, y, 0 * x + z], -1) + shift)[..., :2] - 0.5).astype(np.float32)


@cache
def _weights() -> Floats:
    with np.load(FILE) as arrays:
        return np.asarray(arrays["weights"], np.float32)
