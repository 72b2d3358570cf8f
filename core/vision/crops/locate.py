"""Placing the largest face of a photo, from the front to the side.

The mesh network places a face that it can read, and the turned faces' network any other. What
neither can read is left to the cascade.
"""

from dataclasses import dataclass

import numpy as np

from .. import landmarks as lm
from ..detection import Detection, detect
from ..face_mesh import TURNED_YAW, read_mesh, window_around
from ..faces import FAINTEST, SURE_DETECTION, SURE_MESH, SURELY_FRONTAL, find_faces
from ..photo import Photo
from ..turned_face import settle_turned, starts_from
from ..windows import Pyramid, Window
from .cascade import HURRIED_STEPS, STEPS, refine
from .placement import Placement, from_detection, from_landmarks

TIGHT_CROP = 200  # pixels: a face may fill a picture this small, and needs a margin to be seen
# The detector's windows over the picture's longest side, likeliest first. The first of each holds
# the whole picture.
TIGHT_ZOOMS, ZOOMS = (1.4, 2, 1), (1, 1.6, 0.6)
TIGHT_FILL = 0.9  # of a picture without a detection: the crop that is tried in case it is all face
NOT_UPRIGHT = np.pi / 3  # a face that leans further lies on its side or upside down
SECOND_LOOK = 1.5  # the window in which a face is detected again, over the one that it gave


@dataclass(frozen=True)
class Location:
    placement: Placement
    found: bool  # if not, the placement takes the whole picture for a face
    overview: Window  # the detector's window over the whole picture
    detections: tuple[Detection, ...]  # what it saw there, however faint


def locate(photo: Photo, pyramid: Pyramid, hurried: bool = False, strict: bool = False) -> Location:
    """The largest face that the detector is sure of, or else the best guess.

    `hurried` takes a quarter of the time, and is less exact. `strict` is for a picture that may
    show anything: it takes no dog or pattern for a face.
    """
    height, width = photo.pixels.shape[:2]
    longest = max(width, height)
    zooms = TIGHT_ZOOMS if longest < TIGHT_CROP else ZOOMS
    overview, *others = (Window(width / 2, height / 2, longest * zoom) for zoom in zooms)
    first = detect(pyramid, overview, FAINTEST)
    seen = list(first)
    while others and not any(one.score > SURE_DETECTION for one in seen):
        seen += detect(pyramid, others.pop(0), FAINTEST)

    if sure := [one for one in seen if one.score > SURE_DETECTION]:
        largest = max(sure, key=lambda one: one.window.side)
        read = None if hurried else _read(pyramid, largest)
        steps = HURRIED_STEPS if hurried else STEPS
        placement = read or refine(pyramid, from_detection(largest.points), steps)
        found = bool(read or hurried or not strict)
    elif faces := find_faces(photo):  # faint, small, or not upright
        placement, found = from_landmarks(faces[0].points[lm.MULTI_PIE]), True
    elif seen:
        surest = max(seen, key=lambda one: one.score)
        placement = refine(pyramid, from_detection(surest.points))
        found = surest.score > 0 and not strict
    else:
        whole = Placement(complex(width, height) / 2, longest * TIGHT_FILL, 0.0)
        placement, found = refine(pyramid, whole), False
    return Location(placement, found, overview, tuple(first))


def _read(pyramid: Pyramid, found: Detection) -> Placement | None:
    by_mesh = _from_mesh(pyramid, found.window)
    if by_mesh and abs(by_mesh.yaw) < SURELY_FRONTAL:
        return by_mesh
    reading = settle_turned(pyramid, starts_from(found))
    turned = from_landmarks(reading.points[lm.MULTI_PIE]) if reading else None
    if turned and not (by_mesh and abs(turned.yaw) < TURNED_YAW):
        return turned
    return by_mesh or _not_upright(pyramid, found.window)


def _from_mesh(pyramid: Pyramid, window: Window) -> Placement | None:
    # The first reading only centres the window for the second, which has to be sure.
    for least in (0.0, SURE_MESH):
        points, presence, _ = read_mesh(pyramid, window)
        placement = from_landmarks(points[lm.MULTI_PIE])
        if presence < least or abs(placement.yaw) > TURNED_YAW:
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
