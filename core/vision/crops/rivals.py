"""The face that a photo is of, and whether another could as well be meant.

A search for all faces takes several times as long as placing one. So the detector alone looks
first, and most photos end there.
"""

import cmath
from dataclasses import dataclass, replace

import numpy as np

from .. import landmarks as lm
from ..detection import MARGIN, Detection, detect, same_face
from ..faces import FACES_PER_WINDOW, RIVAL, find_faces, has_rival, tiles
from ..photo import Photo
from ..windows import Pyramid, Window
from .locate import SECOND_LOOK, Location, locate
from .placement import Placement, from_landmarks

# A detection's window over the crop's side. On London it runs from 0.93 to 1.36, so a detection
# counts as a possible rival down to LEEWAY of the size that makes one.
WINDOW_PER_CROP, LEEWAY = 1.2, 0.7
# Log-odds from which a detection gets a second look. Hair and ears give many fainter ones.
WORTH_A_LOOK = -1.0


@dataclass(frozen=True)
class MainFace:
    placement: Placement
    found: bool  # if not, the placement takes the whole picture for a face
    contested: int = 0  # the number of faces, where the largest has a rival


def main_face(
    photo: Photo, pyramid: Pyramid, hurried: bool = False, strict: bool = False
) -> MainFace:
    """The largest face, as `locate` places it. Side views count as rivals too."""
    location = locate(photo, pyramid, hurried, strict)
    at = location.placement
    own = Window(
        at.centre.real, at.centre.imag, WINDOW_PER_CROP * abs(at.across), cmath.phase(at.across)
    )
    if not (location.found and _may_have_rival(pyramid, own, location)):
        return MainFace(at, location.found)

    faces = [(one.window, from_landmarks(one.points[lm.MULTI_PIE])) for one in find_faces(photo)]
    if not any(same_face(own, window) for window, _ in faces):
        faces.append((own, at))
    window, largest = max(faces, key=lambda face: face[0].side)
    contested = len(faces) if has_rival([window for window, _ in faces]) else 0
    return MainFace(at if same_face(window, own) else largest, True, contested)


def _may_have_rival(pyramid: Pyramid, own: Window, location: Location) -> bool:
    """Whether the detector sees another face of a rival's size, and sees it again from close up.

    Its windows are as large as a rival allows, as smaller ones take ears and hair for faces.
    """
    height, width = pyramid.levels[0].shape[:2]
    whole = location.overview.side
    side = FACES_PER_WINDOW * RIVAL * own.side / MARGIN  # a wider window would miss that rival
    # Whichever way up the first face is, the others are too.
    angle = round(own.angle / (np.pi / 2)) * np.pi / 2
    seen = [one for one in location.detections if one.score > WORTH_A_LOOK]
    if angle or side < whole:
        for tile in tiles(width, height, min(side, whole)):
            seen += detect(pyramid, replace(tile, angle=angle), WORTH_A_LOOK)

    def is_possible(one: Detection) -> bool:
        return one.window.side > LEEWAY * RIVAL * own.side and not same_face(one.window, own)

    close_ups = (
        replace(one.window, side=one.window.side * SECOND_LOOK, angle=angle)
        for one in filter(is_possible, seen)
    )
    return any(is_possible(one) for window in close_ups for one in detect(pyramid, window))
