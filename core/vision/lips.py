"""The lips' inner edges, read from the pixels.

The mesh network misses them by a millimetre or two: it leaves closed lips ajar, and draws parted
ones across the teeth.
"""

import cv2
import numpy as np

from ..arrays import Floats
from . import landmarks as lm
from .windows import Pyramid, Window

SIZE = 160  # pixels across the window
WIDTH = 128  # and across the mouth
AJAR = 17  # pixels that the network parts closed lips by, at most
REACH = 7  # pixels within which the line between closed lips is sought
FURTHEST = 0.4  # of the lower lip's thickness: how far teeth may reach past the network's edge
TOOTH = 0.3  # how much paler than lips a tooth is, as a logarithm


def refine_lips(pyramid: Pyramid, points: Floats) -> float:
    """Put the inner outlines around the teeth, or on the line between closed lips, in place.

    Gives the share of the gap that is dark: little where the teeth meet.
    """
    across = points[291, :2] - points[61, :2]
    x, y = points[lm.INNER_LIPS, :2].mean(0)
    window = Window(
        x, y, float(np.linalg.norm(across)) * SIZE / WIDTH, float(np.arctan2(across[1], across[0]))
    )
    upper, lower, outer = (
        window.to_window(points[lip, :2]) * SIZE - 0.5
        for lip in (lm.UPPER_INNER_LIP, lm.LOWER_INNER_LIP, lm.OUTER_LIPS)
    )
    light = np.log(
        cv2.GaussianBlur(pyramid.cut(window, SIZE).astype(np.float32), (0, 0), 2.5, sigmaY=0.8) + 10
    )
    green, paleness = light[..., 1], light[..., 1] - light[..., 0]

    def down(image: Floats, starts: Floats, steps: Floats) -> Floats:
        places = starts[:, None] + steps[:, None] * [0, 1]
        return cv2.remap(
            image,
            places.astype(np.float32),
            None,
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        )

    # The lower lip is the lighter one. Teeth are paler than its reddest part, and no darker.
    thickness = float((outer[17:12:-1] - lower[3:8])[:, 1].mean())
    body = np.linspace(0.3, 0.9, 7) * thickness
    lighter = green - np.median(down(green, lower[3:8], body))
    paler = paleness - down(paleness, lower[3:8], body).mean(0).min()
    tooth = np.minimum(2.5 * paler if paleness.any() else lighter, TOOTH + 0.05 + lighter)
    middle, gap = (upper + lower) / 2, (lower - upper)[3:8, 1].mean()
    between = down(tooth, middle[2:9], np.arange(-2.0, 4))
    across_gap = down(green, middle[3:8], np.linspace(-0.6, 0.6, 13) * max(gap, 1))
    dark = float((across_gap < np.median(down(green, upper[3:8], -body / 2)) - 0.45).mean())
    parted = (between > TOOTH).mean() > 0.25 or (gap > AJAR / 2 and dark > 0.5)
    if gap < AJAR / 4 or (gap < AJAR and not parted):
        steps = np.linspace(-REACH, REACH, 21)
        profile = down(green, middle, steps)
        darkness = np.exp((profile.min(1, keepdims=True) - profile) / 0.04 - (steps / REACH) ** 2)
        middle[:, 1] += _eased(darkness @ steps / darkness.sum(1))
        upper = lower = middle
    else:
        # The lower edge moves down for as long as it is on a tooth.
        level = max(TOOTH, 0.6 * float(np.quantile(between, 0.8)))
        on_tooth = down(tooth, lower, np.arange(0, FURTHEST * max(thickness, 2))) > level
        past = np.cumprod(on_tooth, axis=1).sum(1)
        lower[1:-1, 1] += _eased(np.median([past[:-2], past[1:-1], past[2:]], axis=0))
    points[lm.UPPER_INNER_LIP, :2] = window.to_picture((upper + 0.5) / SIZE)
    points[lm.LOWER_INNER_LIP, :2] = window.to_picture((lower + 0.5) / SIZE)
    return dark


def _eased(values: Floats) -> Floats:
    return np.convolve(np.pad(values, 1, "edge"), [0.25, 0.5, 0.25], "valid")
