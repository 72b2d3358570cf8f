"""BlazeFace: roughly where the faces of one window are."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Mask
from .inference import NETWORKS
from .windows import Pyramid, Window

DETECTOR = NETWORKS["face_detector"]
MARGIN = 1.5  # a face's window over its box: the mesh network expects this much picture around it
OVERLAP = 0.3  # boxes with more intersection over union than this are one face
SAME_PLACE = 0.25  # of the larger side: windows whose centres are closer than this hold one face


@dataclass(frozen=True)
class Detection:
    window: Window  # upright on the face, as the mesh network wants it
    score: float  # log-odds
    points: Floats  # (6, 2) right eye, left eye, nose tip, mouth, right ear, left ear


def _anchors(cells: int, each: int) -> Floats:
    """The centres of a square grid's cells, from 0 to 1, with `each` anchors on every one."""
    centres = (np.mgrid[:cells, :cells][::-1].reshape(2, -1).T + 0.5) / cells
    return np.repeat(centres, each, axis=0)


# The network gives one box for each anchor of its two grids, measured from that anchor.
ANCHORS = np.vstack([_anchors(16, 2), _anchors(8, 6)])


def detect(pyramid: Pyramid, window: Window, least_score: float = 0.0) -> list[Detection]:
    """The faces that fill about a seventh of the window's side or more, surest first."""
    outputs = DETECTOR.run(pyramid.cut(window, DETECTOR.size, cv2.BORDER_CONSTANT))
    scores = outputs["scores"]
    pending = np.flatnonzero(scores > least_score)
    pending = pending[np.argsort(-scores[pending])]
    # Per anchor: the box's centre, its size, then six key points, the eyes first.
    boxes = outputs["boxes"].reshape(-1, 8, 2) / DETECTOR.size
    boxes[:, np.arange(8) != 1] += ANCHORS[:, None]
    found = []
    # The surest box is averaged with all that overlap it, which is steadier than dropping those.
    while len(pending):
        same = _overlap_first(boxes[pending, 0], abs(boxes[pending, 1]))
        chances = 1 / (1 + np.exp(-scores[pending[same]]))
        box = np.average(boxes[pending[same]], axis=0, weights=chances)
        (x, y), points = window.to_picture(box[0]), window.to_picture(box[2:])
        across = points[1] - points[0]
        side = MARGIN * window.side * float(box[1].max())
        angle = float(np.arctan2(across[1], across[0]))
        found.append(Detection(Window(x, y, side, angle), float(scores[pending[0]]), points))
        pending = pending[~same]
    return found


def same_face(one: Window, other: Window) -> bool:
    apart = np.hypot(one.x - other.x, one.y - other.y)
    return bool(apart < SAME_PLACE * max(one.side, other.side))


def _overlap_first(centres: Floats, sides: Floats) -> Mask:
    """Which of the boxes with these (n, 2) centres and sides are on the first one's face."""
    low, high = centres - sides / 2, centres + sides / 2
    shared = (np.minimum(high, high[0]) - np.maximum(low, low[0])).clip(0).prod(1)
    same = shared >= OVERLAP * (sides.prod(1) + sides[0].prod() - shared)
    same[0] = True
    return same
