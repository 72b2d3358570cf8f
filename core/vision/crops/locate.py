"""Placing the largest face of a photo, from the front to the side.

The mesh network places a face that it can read, and the cascade any other.
"""

from dataclasses import dataclass

import numpy as np

from .. import landmarks as lm
from ..detection import Detection, detect
from ..face_mesh import read_mesh, window_around
from ..faces import SURE_DETECTION, SURE_MESH, find_faces
from ..photo import Photo
from ..windows import Pyramid, Window
from .cascade import (
    FAINTEST,
    HURRIED_STEPS,
    MESH_YAW,
    SECOND_LOOK,
    USUAL_TYPICALITY,
    CascadeFit,
    place_by_cascade,
    refine,
)
from .placement import Placement, from_detection, from_landmarks

TIGHT_CROP = 200  # pixels: a face may fill a picture this small, and needs a margin to be seen
# The detector's windows over the picture's longest side, likeliest first. The first of each holds
# the whole picture.
TIGHT_ZOOMS, ZOOMS = (1.4, 2, 1), (1, 1.6, 0.6)
TIGHT_FILL = 0.9  # of a picture without a detection: the crop that is tried in case it is all face
NOT_UPRIGHT = np.pi / 3  # a face that leans further lies on its side or upside down


@dataclass(frozen=True)
class Location:
    placement: Placement
    found: bool  # if not, the placement takes the whole picture for a face
    cascade: CascadeFit | None  # where that placed the face, as the mesh network could not
    overview: Window  # the detector's window over the whole picture
    detections: tuple[Detection, ...]  # what it saw there, however faint


def locate(photo: Photo, pyramid: Pyramid, hurried: bool = False, strict: bool = False) -> Location:
    """The largest face that the detector is sure of, or else the best guess.

    `hurried` takes a quarter of the time, and is less exact. `strict` is for a picture that may
    show anything: it takes no dog or pattern for a face, and loses the faintest side views.
    """
    height, width = photo.pixels.shape[:2]
    longest = max(width, height)
    zooms = TIGHT_ZOOMS if longest < TIGHT_CROP else ZOOMS
    overview, *others = (Window(width / 2, height / 2, longest * zoom) for zoom in zooms)
    first = detect(pyramid, overview, FAINTEST)
    seen = list(first)
    while others and not any(one.score > SURE_DETECTION for one in seen):
        seen += detect(pyramid, others.pop(0), FAINTEST)

    fit = None
    if sure := [one for one in seen if one.score > SURE_DETECTION]:
        largest = max(sure, key=lambda one: one.window.side)
        placement, fit = _from_detection(pyramid, largest, hurried)
        found = fit.is_face if strict and fit else True
    elif faces := find_faces(photo):  # small, or not upright
        placement, found = from_landmarks(faces[0].points[lm.MULTI_PIE]), True
    elif seen:
        fit = place_by_cascade(pyramid, max(seen, key=lambda one: one.score))
        placement, found = fit.placement, fit.is_face if strict else fit.score > 0
    else:
        whole = Placement(complex(width, height) / 2, longest * TIGHT_FILL, 0.0)
        placement, found = refine(pyramid, whole), False
    return Location(placement, found, fit, overview, tuple(first))


def _from_detection(
    pyramid: Pyramid, found: Detection, hurried: bool
) -> tuple[Placement, CascadeFit | None]:
    if hurried:
        return refine(pyramid, from_detection(found.points), HURRIED_STEPS), None
    if placement := _from_mesh(pyramid, found.window):
        return placement, None
    fit = place_by_cascade(pyramid, found)
    if fit.typicality < USUAL_TYPICALITY and (placement := _not_upright(pyramid, found.window)):
        return placement, None
    return fit.placement, fit


def _from_mesh(pyramid: Pyramid, window: Window) -> Placement | None:
    # The first reading only centres the window for the second, which has to be sure.
    for least in (0.0, SURE_MESH):
        points, presence, _ = read_mesh(pyramid, window)
        placement = from_landmarks(points[lm.MULTI_PIE])
        if presence < least or abs(placement.yaw) > MESH_YAW:
            return None
        window = window_around(points)
    return placement


def _not_upright(pyramid: Pyramid, window: Window) -> Placement | None:
    """The detector also answers to a face that is on its side or upside down, but misreads it."""
    for quarters in (1, 2, 3):
        turned = Window(window.x, window.y, window.side * SECOND_LOOK, quarters * np.pi / 2)
        for one in detect(pyramid, turned, SURE_DETECTION)[:1]:
            leans = abs(one.window.angle) > NOT_UPRIGHT
            if leans and (placement := _from_mesh(pyramid, one.window)):
                return placement
    return None
