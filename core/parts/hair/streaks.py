"""Noise that is smeared along the hair's flow: a line integral convolution, by doubling."""

import cv2
import numpy as np

from ...arrays import Floats
from .curl import Curl

LONGEST_STRAND = 0.024  # metres; the smear is straight, and would leave a bending flow


def streaks(
    flow: Floats, texel: float, curl: Curl, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Streaks as wide as locks, and as single strands, each with a deviation of one.

    `flow` is (n, n, 2), and `texel` the metres that each of its texels spans.
    """
    size = len(flow)

    def smeared(side: int, grain: int, length: float) -> Floats:
        noise = cv2.resize(random.standard_normal((grain, grain), np.float32), (side, side))
        grid = cv2.merge(np.meshgrid(*[np.arange(side, dtype=np.float32)] * 2))
        way, step = cv2.resize(flow, (side, side)), max(1.0, side / grain)
        while 1.5 * abs(step) < length / texel * side / size:
            places = cv2.scaleAdd(way, step, grid)
            noise += cv2.remap(noise, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
            step *= -2
        return np.asarray(cv2.resize(noise / noise.std(), (size, size)))

    locks = smeared(
        size // 2, int(np.clip(2 * size * texel / curl.lock, 4, size // 2)), curl.pitch / 2
    )
    return locks, smeared(size, size, min(curl.pitch, LONGEST_STRAND))
