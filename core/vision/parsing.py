"""Running the parser: how likely each pixel of the head's window is to have each label."""

from dataclasses import replace

import cv2
import numpy as np

from ..arrays import Floats
from ..ramp import Ramp
from .head_window import SIZE
from .inference import NETWORKS
from .labels import Label
from .windows import Pyramid, Window

PARSER = NETWORKS["parser"]
# The parser sees the whole window, for long hair and shoulders, and then this much of its middle,
# for finer edges. The second look is mirrored, so that the two err in different ways.
CLOSE = 9 / 16
CLOSE_WEIGHT = 0.6  # in the mean of the two, where the close look has enough around it
INSIDE_CLOSE = Ramp(0.0, 0.12)  # over the share of its side from its border


def parse(pyramid: Pyramid, window: Window) -> Floats:
    """(labels, SIZE, SIZE) shares, which sum to one."""
    side = round(SIZE * CLOSE)
    whole = _look(pyramid, window)
    close = _look(pyramid, replace(window, side=window.side * CLOSE, mirrored=True))[:, :, ::-1]
    steps = (np.arange(side, dtype=np.float32) + 0.5) / side
    fade = INSIDE_CLOSE(np.minimum(steps, 1 - steps))
    weight = (CLOSE_WEIGHT * np.outer(fade, fade)).astype(np.float32)
    middle = (slice((SIZE - side) // 2, (SIZE + side) // 2),) * 2
    shares = np.empty((len(Label), SIZE, SIZE), np.float32)
    for share, from_whole, from_close in zip(shares, whole, close, strict=True):
        cv2.resize(from_whole, (SIZE, SIZE), share)
        share[middle] += weight * (cv2.resize(from_close, (side, side)) - share[middle])
        cv2.exp(share, share)
    shares /= shares.sum(0)
    return shares


def _look(pyramid: Pyramid, window: Window) -> Floats:
    """(labels, n, n) log-odds against the likeliest label."""
    log_odds = PARSER.run(pyramid.cut(window, PARSER.size))["log_odds"]
    log_odds = log_odds.reshape(len(Label), PARSER.size // 2, PARSER.size // 2)
    return log_odds - log_odds.max(0)
