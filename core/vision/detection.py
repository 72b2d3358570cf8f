"""BlazeFace: roughly where the faces of one window are."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats
from .inference import Pyramid, Window, infer

SIZE = 128
MARGIN = 1.5  # the mesh network expects this much picture around the face's box
OVERLAP = 0.3  # boxes that share more than this are one face


@dataclass(frozen=True)
class Detection:
    window: Window  # upright on the face, as the mesh network wants it
    score: float  # log-odds
    points: Floats  # (6, 2) right eye, left eye, nose tip, mouth, right ear, left ear


def _anchors(cells: int, each: int) -> Floats:
    centres = (np.mgrid[:cells, :cells][::-1].reshape(2, -1).T + 0.5) / cells
    return np.repeat(centres, each, axis=0)


ANCHORS = np.vstack([_anchors(16, 2), _anchors(8, 6)])


def detect(pyramid: Pyramid, window: Window, least_score: float = 0.0) -> list[Detection]:
    """The faces that fill about a seventh of the window's side or more, surest first."""
    cut = pyramid.cut(window, SIZE, cv2.BORDER_CONSTANT)
    scores, offsets = infer(
        "face_detection_short_range", cut, ("classificators", "regressors"), darkest=-1
    )
    left = np.flatnonzero(scores > least_score)
    left = left[np.argsort(-scores[left])]
    # Per anchor: the box's centre, its size, then six key points, the eyes first.
    boxes = offsets.reshape(-1, 8, 2) / SIZE
    boxes[:, np.arange(8) != 1] += ANCHORS[:, None]
    found = []
    while len(left):
        centres, sides = boxes[left, 0], abs(boxes[left, 1])
        low, high = centres - sides / 2, centres + sides / 2
        shared = (np.minimum(high, high[0]) - np.maximum(low, low[0])).clip(0).prod(1)
        same = shared >= OVERLAP * (sides.prod(1) + sides[0].prod() - shared)
        same[0] = True
        box = np.average(boxes[left[same]], axis=0, weights=1 / (1 + np.exp(-scores[left[same]])))
        (x, y), points = window.to_picture(box[0]), window.to_picture(box[2:])
        across = points[1] - points[0]
        side = MARGIN * window.side * float(box[1].max())
        angle = float(np.arctan2(across[1], across[0]))
        found.append(Detection(Window(x, y, side, angle), float(scores[left[0]]), points))
        left = left[~same]
    return found


def same_face(one: Window, other: Window) -> bool:
    return bool(np.hypot(one.x - other.x, one.y - other.y) < max(one.side, other.side) / 4)
