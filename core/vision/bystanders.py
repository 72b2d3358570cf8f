"""Other people's heads beside the one that is being made, which must stay out of its images."""

from dataclasses import replace
from itertools import takewhile

import numpy as np

from ..arrays import Floats, Mask
from .detection import MARGIN, detect, same_face
from .windows import Pyramid, Window

# Where faces are sought, as (across, side) in shares of the head's window.
SEARCH_WINDOWS = ((-0.32, 0.8), (0.32, 0.8))
FAINTEST = -0.5  # log-odds: a face that is half hidden counts too
# In face boxes, from their middle: (half the width, half the height, how far up).
FACE, HEAD = (0.55, 0.7, 0.0), (0.85, 1.25, 0.2)


def bystanders(pyramid: Pyramid, window: Window, own: Window, face: Mask) -> Mask:
    """Over the head's `window`, at the size of the mask of its `face`, whose window is `own`."""
    found = []
    for across, side in SEARCH_WINDOWS:
        x, y = window.to_picture(np.array([0.5 + across, 0.5]))
        found += detect(pyramid, Window(x, y, window.side * side, window.angle), FAINTEST)
    others = [one for one in found if not same_face(one.window, own)]
    taken = np.zeros_like(face)
    if not others:
        return taken
    # Where two faces overlap, the one in front is the surer.
    together = detect(pyramid, replace(window, side=window.side * 1.3))
    ahead = list(takewhile(lambda one: not same_face(one.window, own), together))
    places = window.to_picture((np.indices(face.shape).T + 0.5) / len(face))
    nearer = np.minimum(1, 1.3 * _out_of(own, HEAD, places))
    for other in others:
        taken |= (_out_of(other.window, HEAD, places) < nearer) & ~face
    for other in ahead:
        taken |= _out_of(other.window, FACE, places) < 1
    return taken


def _out_of(window: Window, oval: tuple[float, float, float], places: Floats) -> Floats:
    """1 on the oval's edge."""
    width, height, up = oval
    boxes = (window.to_window(places) - 0.5) * MARGIN
    return np.hypot(boxes[..., 0] / width, (boxes[..., 1] + up) / height)
