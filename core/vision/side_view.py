"""Faces seen from the side, which the detector finds but the mesh network cannot read."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from .detection import detect
from .inference import Pyramid, Window
from .photo import Photo

# The detector's eyes are apart by over 0.18 of its window at 45 degrees, and under 0.13 at 90.
EYES_APART = 0.15
SURE = 0.9  # log-odds


@dataclass(frozen=True, eq=False)
class SideView:
    points: Floats  # (4, 2) pixels, good to about a centimetre: eye, nose tip, mouth and ear
    side: int  # 1 for the person's left, -1 for their right


def find_side_view(photo: Photo) -> SideView | None:
    """The surest face of an upright portrait, if it is seen from the side."""
    pyramid, (height, width) = Pyramid(photo.pixels), photo.pixels.shape[:2]
    windows = [Window(width / 2, height / 2, max(width, height) * zoom) for zoom in (1.6, 1, 0.6)]
    found = max(
        (one for window in windows for one in detect(pyramid, window)),
        key=lambda one: one.score,
        default=None,
    )
    if found is None:
        return None
    # The eyes overlap, so the line through them says nothing about which way is up.
    again = detect(pyramid, replace(found.window, side=found.window.side * 1.4, angle=0), SURE)
    if not again:
        return None
    right_eye, left_eye, nose, mouth, *ears = again[0].points
    apart = np.linalg.norm(left_eye - right_eye) / again[0].window.side
    if apart > EYES_APART:
        return None
    ear = max(ears, key=lambda point: abs(point[0] - nose[0]))
    return SideView(
        np.array([(right_eye + left_eye) / 2, nose, mouth, ear]), 1 if nose[0] < ear[0] else -1
    )
