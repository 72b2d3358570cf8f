"""Curls for where no photo shows them, pieced together from patches of those that one does."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...arrays import Floats
from .picture import BLACK, COARSE, TEXEL, Picture

PATCH = 0.018  # metres across
STAGGER = 0.38  # of their length, between patches side by side
PATCHES = 32  # along each side of the quilt, after which it repeats
BEST = 0.85  # patches are taken from where they are trusted at least this much of the most
GAINS = 0.4, 2.2


def quilt(
    pictures: Sequence[Picture], metres: Floats, length: float, random: np.random.Generator
) -> Floats:
    """(n, n, 3) gains on the hair's broad colour, at (n, n, 2) places on its unrolled surface.

    The patches are `length` metres long, and turned so that their strands run down the surface.
    """
    picture = max(pictures, key=lambda one: float(one.trust.sum()))
    size = picture.colours.shape[1::-1]
    gains = (picture.colours + np.float32(BLACK)) / (cv2.resize(picture.broad, size) + BLACK)
    gains = 1 + (gains.clip(*GAINS) - 1) * cv2.resize(picture.trust, size)[..., None]
    whole = cv2.blur(picture.trust, (round(PATCH / TEXEL / COARSE),) * 2)
    rows, columns = random.choice(np.argwhere(whole >= BEST * whole.max()), (PATCHES,) * 2).T
    cosine, sine = cv2.blur(picture.grain, (5, 5))[rows, columns].transpose(2, 0, 1)
    angle = np.arctan2(sine, cosine) / 2
    # Each patch's middle, and the way that its strands run in the photo.
    patches = np.dstack([columns * COARSE, rows * COARSE, np.cos(angle), np.sin(angle)])
    sides = np.array([PATCH, length], np.float32)
    across, down = cv2.split(metres / sides + 4 * PATCHES)
    down += STAGGER * np.floor(across)
    patch = np.floor(cv2.merge([across, down]))
    found = cv2.remap(
        patches.astype(np.float32), patch, None, cv2.INTER_NEAREST, None, cv2.BORDER_WRAP
    )
    x, y, along_x, along_y = cv2.split(found)
    across, down = cv2.split((cv2.merge([across, down]) - patch - 0.5) * (sides / TEXEL))
    x, y = x + down * along_x - across * along_y, y + down * along_y + across * along_x
    return np.asarray(cv2.remap(gains, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT))
