"""The face that a photo is of, and whether another could as well be meant.

A search for all faces takes several times as long as placing one. So the detector alone looks
first, and most photos end there.
"""

import cmath
from dataclasses import dataclass, replace

import numpy as np

from .. import landmarks as lm
from ..detection import MARGIN, Detection, detect, same_face
from ..face_mesh import Face
from ..faces import BYSTANDER, FACES_PER_WINDOW, RIVAL, SURE_DETECTION, find_faces, has_rival, tiles
from ..photo import Photo
from ..windows import Pyramid, Window
from .cascade import SECOND_LOOK, SURE_ALONE, USUAL_TYPICALITY, place_by_cascade
from .locate import Location, locate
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
    if not (location.found and (others := _possible_rivals(pyramid, own, location=location))):
        return MainFace(at, location.found)

    faces = [(one.window, from_landmarks(one.points[lm.MULTI_PIE])) for one in find_faces(photo)]

    def is_new(window: Window) -> bool:
        return not any(same_face(window, known) for known, _ in faces)

    if is_new(own):
        faces.append((own, at))
    for one in others:
        placement = _confirmed(pyramid, one) if is_new(one.window) else None
        if placement:
            faces.append((one.window, placement))
    window, largest = max(faces, key=lambda face: face[0].side)
    contested = len(faces) if has_rival([window for window, _ in faces]) else 0
    return MainFace(at if same_face(window, own) else largest, True, contested)


def other_faces(pyramid: Pyramid, face: Face) -> list[Detection]:
    """Those that are surely faces, down to a bystander's size, from the front or the side."""
    # The eyes of a side view overlap, so the line through them does not say which way is up.
    own = replace(face.window, angle=0.0) if face.guessed else face.window
    possible = _possible_rivals(pyramid, own, 1 / BYSTANDER)
    large = (one for one in possible if one.window.side > own.side / BYSTANDER)
    return [one for one in large if _confirmed(pyramid, one)]


def _possible_rivals(
    pyramid: Pyramid, own: Window, smallest: float = RIVAL, location: Location | None = None
) -> list[Detection]:
    """All else that the detector sees again from close up, down to `smallest` times `own`'s size.

    Its windows are as large as a rival allows, as smaller ones take ears and hair for faces.
    With the `location` that found `own`, the whole picture is not searched a second time.
    """
    height, width = pyramid.levels[0].shape[:2]
    whole = location.overview.side if location else max(width, height)
    side = FACES_PER_WINDOW * RIVAL * own.side / MARGIN  # a wider window would miss that rival
    # Whichever way up the first face is, the others are too.
    angle = round(own.angle / (np.pi / 2)) * np.pi / 2
    seen = [one for one in location.detections if one.score > WORTH_A_LOOK] if location else []
    if not location or angle or side < whole:
        for tile in tiles(width, height, min(side, whole)):
            seen += detect(pyramid, replace(tile, angle=angle), WORTH_A_LOOK)
    others: list[Detection] = []

    def is_possible(one: Detection) -> bool:
        known = own, *(other.window for other in others)
        is_large = one.window.side > LEEWAY * smallest * own.side
        return is_large and not any(same_face(one.window, window) for window in known)

    for one in filter(is_possible, seen):
        close_up = replace(one.window, side=one.window.side * SECOND_LOOK, angle=angle)
        others += filter(is_possible, detect(pyramid, close_up))
    return others


def _confirmed(pyramid: Pyramid, possible: Detection) -> Placement | None:
    """Its placement if it is a face, which the mesh network need not be able to read."""
    if possible.score <= SURE_DETECTION:
        return None
    fit = place_by_cascade(pyramid, possible)
    # Either sign will do, as a missed rival may enrol the wrong person.
    is_face = possible.score > SURE_ALONE or fit.typicality > USUAL_TYPICALITY
    return fit.placement if is_face else None
