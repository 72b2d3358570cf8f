"""Other people's heads beside the one that is being made, which must stay out of its images."""

from dataclasses import replace
from itertools import takewhile

import numpy as np

from ..arrays import Floats, Mask
from .crops.rivals import other_faces
from .detection import MARGIN, detect, same_face
from .face_mesh import Face
from .windows import Pyramid, Window

# Where faces are sought, as (across, side) in shares of the head's window.
SEARCH_WINDOWS = ((-0.32, 0.8), (0.32, 0.8))
FAINTEST = -0.5  # log-odds: a face that is half hidden counts too
WHOLE_GROUP = 1.3  # times the head's window, for one search that sees all those faces
# Between two heads, a pixel is the bystander's unless it is this many times further from theirs.
GIVING_WAY = 1.3
# Ovals, in the detector's box from its middle: (half the width, half the height, how far up).
FACE, HEAD = (0.55, 0.7, 0.0), (0.85, 1.25, 0.2)


def bystanders(pyramid: Pyramid, window: Window, person: Face, face: Mask) -> Mask:
    """Which pixels of the head's `window` show another head.

    `face` is the mask of the person's face, whose size the result has.
    """
    own, found = person.window, []
    for across, side in SEARCH_WINDOWS:
        x, y = window.to_picture(np.array([0.5 + across, 0.5]))
        found += detect(pyramid, Window(x, y, window.side * side, window.angle), FAINTEST)
    others = [one for one in found if not same_face(one.window, own)]
    if others and person.guessed:  # the ear and hair of a side view pass for a faint face
        others = other_faces(pyramid, person)
    taken = np.zeros_like(face)
    if not others:
        return taken
    # Where two faces overlap, the detector is surer of the one in front.
    together = detect(pyramid, replace(window, side=window.side * WHOLE_GROUP))
    ahead = list(takewhile(lambda one: not same_face(one.window, own), together))
    places = window.to_picture((np.indices(face.shape).T + 0.5) / len(face))
    nearer = np.minimum(1, GIVING_WAY * _oval_radius(own, HEAD, places))
    for other in others:
        taken |= (_oval_radius(other.window, HEAD, places) < nearer) & ~face
    for other in ahead:
        taken |= _oval_radius(other.window, FACE, places) < 1
    return taken


def _oval_radius(window: Window, oval: tuple[float, float, float], places: Floats) -> Floats:
    """For (..., 2) pixels: 0 in the middle of the oval on this face, and 1 on its edge."""
    width, height, up = oval
    boxes = (window.to_window(places) - 0.5) * MARGIN
    return np.hypot(boxes[..., 0] / width, (boxes[..., 1] + up) / height)
