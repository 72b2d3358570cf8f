"""Curls for where no photo shows them, pieced together from patches of those that one does."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...arrays import Floats
from .picture import BLACK, COARSE, TEXEL, Picture

PATCH = 0.02  # metres
PATCHES = 32  # along each side of the quilt, after which it repeats
BEST = 0.85  # patches are taken from where they are trusted at least this much of the most
GAINS = 0.4, 2.2


def quilt(pictures: Sequence[Picture], metres: Floats, random: np.random.Generator) -> Floats:
    """(n, n, 3) gains on the hair's broad colour, at (n, n, 2) places on its unrolled surface."""
    picture = max(pictures, key=lambda one: float(one.trust.sum()))
    size = picture.colours.shape[1::-1]
    gains = (picture.colours + np.float32(BLACK)) / (cv2.resize(picture.broad, size) + BLACK)
    gains = 1 + (gains.clip(*GAINS) - 1) * cv2.resize(picture.trust, size)[..., None]
    whole = cv2.blur(picture.trust, (round(PATCH / TEXEL / COARSE),) * 2)
    sources = np.argwhere(whole >= BEST * whole.max())[:, ::-1] * COARSE
    middles = random.choice(sources, (PATCHES, PATCHES)).astype(np.float32)
    within, patch = np.modf(metres / np.float32(PATCH) + 4 * PATCHES)
    places = cv2.remap(middles, patch, None, cv2.INTER_NEAREST, None, cv2.BORDER_WRAP)
    places += (within - 0.5) * (PATCH / TEXEL)
    return np.asarray(cv2.remap(gains, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT))
