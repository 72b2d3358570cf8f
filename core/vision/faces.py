"""Finding the faces of a photo, however large they are and however it is turned."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from ..arrays import Floats
from ..errors import InputError, NoFaceError
from . import landmarks as lm
from .detection import MARGIN, Detection, detect, same_face
from .face_mesh import TURNED_YAW, Face, read_mesh, read_whole_face, window_around
from .photo import Photo
from .turned_face import read_turned_face, settle_turned, starts_from, turned_window
from .windows import Pyramid, Window

# The photo is searched in square tiles, whose side is halved from one level to the next.
SMALLEST_FACE = 54  # pixels: the search ends here
FACES_PER_WINDOW = 6  # the detector sees faces down to this fraction of its window
TILE_STEP = 0.72  # of the side, so that tiles overlap by about the largest face that is new to them
WIDEST_TILE = 1.6  # of the photo: a face that fills a tight crop is only seen from further away
TURNED_LEVELS = 3  # how many levels are also searched sideways and upside down
BYSTANDER = 3  # the search stops at faces this many times smaller than the largest
RIVAL = 0.6  # a face this large beside the largest could as well be the one that is meant

# Log-odds. The mesh network gives a face that it reads well 14 to 32, and an upside-down or side
# view, which it misreads, under 10. The detector gives human faces over 1.
SURE_MESH, SURE_DETECTION = 10.0, 0.5
SETTLED = 0.015  # of its size: a window that moves less from one reading to the next is on its face
MOST_READINGS = 5  # after the first, for a window to settle in
CHECK_MARGIN = 1.5  # the detector's window over the face's, when it checks that face
UPSIDE_DOWN_LEAD = 1.0  # log-odds: a face that scores this much more when turned over is misread
FAINTEST = -2.0  # log-odds of the detector from which a place is shown to the turned faces' network
# Degrees. The mesh network reads a side view as a turn of more than this, so a smaller one is true.
SURELY_FRONTAL = 20.0
AGREEMENT = 0.025  # of the face's window: two readings that are this close on average agree


def find_faces(photo: Photo, at_least: int = 1) -> list[Face]:
    """The photo's faces, largest first. Far smaller ones are sought until `at_least` are found."""
    pyramid = Pyramid(photo.pixels)
    height, width = photo.pixels.shape[:2]
    longest = max(width, height)
    found: list[Face] = []
    for level in count():
        side = max(longest / 2**level, min(longest, SMALLEST_FACE * FACES_PER_WINDOW))
        windows = list(tiles(width, height, side))
        if level == 0:
            windows.append(Window(width / 2, height / 2, side * WIDEST_TILE))
        for quarter in range(4 if level < TURNED_LEVELS and not found else 1):
            # Whichever way up the first face is, the others are too.
            turn = round(found[0].window.angle / (np.pi / 2)) if found else quarter
            for tile in windows:
                _search(pyramid, replace(tile, angle=turn * np.pi / 2), found)
            if found:
                break
        largest = max((face.window.side / MARGIN for face in found), default=0.0)
        sought = largest / BYSTANDER if len(found) >= at_least else 0.0
        if side / FACES_PER_WINDOW <= max(SMALLEST_FACE, sought):
            break
    return sorted(found, key=lambda face: -face.window.side)


def choose_face(photo: Photo, number: int | None = None, unattended: bool = False) -> Face:
    """Face `number`, counted from 1 and largest first.

    `unattended`, as in a batch, refuses to guess between faces of about one size.
    """
    faces = find_faces(photo, at_least=number or 1)
    if unattended and not number and has_rival([face.window for face in faces]):
        raise InputError(none_stands_out(photo.name, len(faces)))
    number = number or 1
    if not faces:
        raise NoFaceError(f"{photo.name}: no face found")
    if number > len(faces):
        raise InputError(f"{photo.name}: there is no face {number}, as it shows only {len(faces)}")
    return replace(faces[number - 1], among=len(faces))


def has_rival(windows: Sequence[Window]) -> bool:
    """Whether the second largest of these faces could as well be the one that is meant."""
    sides = sorted(window.side for window in windows)
    return len(sides) > 1 and sides[-2] > RIVAL * sides[-1]


def none_stands_out(name: str, faces: int) -> str:
    """Why a photo with a rival face is refused."""
    return f"{name}: {faces} faces, and none stands out; crop it to one"


def tiles(width: int, height: int, side: float) -> Iterator[Window]:
    """Overlapping windows that cover a picture."""
    for y in _centres(height, side):
        for x in _centres(width, side):
            yield Window(x, y, side)


def _centres(length: int, side: float) -> Floats:
    """Where tiles stand along one side of the photo."""
    number = int(np.ceil(max(0, length - side) / (side * TILE_STEP))) + 1
    return (
        np.linspace(side / 2, length - side / 2, number) if number > 1 else np.array([length / 2])
    )


def _search(pyramid: Pyramid, tile: Window, found: list[Face]) -> None:
    """Add the tile's new faces to `found`."""

    def is_new(window: Window) -> bool:
        return not any(same_face(window, face.window) for face in found)

    for rank, detection in enumerate(detect(pyramid, tile, FAINTEST)):
        # Ears, hair and leaves give many faint detections. One is followed up only if it is the
        # best of an upright tile, and large enough to matter.
        least = RIVAL * max((face.window.side for face in found), default=0)
        is_promising = not (rank or tile.angle) and detection.window.side > least
        if (detection.score > 0 or is_promising) and is_new(detection.window):
            face = _read(pyramid, detection)
            if face and is_new(face.window):
                found.append(face)


def _read(pyramid: Pyramid, detection: Detection) -> Face | None:
    """By the mesh network wherever that can be believed, as it is the finer of the two."""
    window = _confirm(pyramid, detection.window) if detection.score > 0 else None
    face = read_whole_face(pyramid, window) if window else None
    if face and abs(lm.yaw(face.points)) < SURELY_FRONTAL:
        return face
    starts = (
        [turned_window(face.points, lm.yaw(face.points) < 0)] if face else starts_from(detection)
    )
    if not (reading := settle_turned(pyramid, starts)):
        return face
    if face and not face.is_turned and abs(lm.yaw(reading.points)) < TURNED_YAW:
        return face
    turned = Face(read_turned_face(pyramid, reading))
    if turned.is_turned:
        return turned
    # The mesh network is unsure of many a face with strands or dark glasses that it reads well.
    face = face or read_whole_face(pyramid, turned.window)
    apart = np.linalg.norm((face.points - turned.points)[lm.EDGES, :2], axis=1).mean()
    return face if apart < AGREEMENT * turned.window.side and not face.is_turned else turned


def _confirm(pyramid: Pyramid, window: Window) -> Window | None:
    """Settle the window on its face, if the mesh network and the detector agree that it is one."""
    # The detector's window is rough, so the first reading need only make a face likelier than not.
    for least in (0.0, *[SURE_MESH] * MOST_READINGS):
        points, presence, _ = read_mesh(pyramid, window)
        if presence < least:
            return None
        last, window = window, window_around(points)
        change = np.array([window.x - last.x, window.y - last.y, window.side - last.side])
        if least and abs(change).max() < SETTLED * window.side:
            break

    def score(turn: float) -> float:
        wider = replace(window, side=window.side * CHECK_MARGIN, angle=window.angle + turn)
        return max(
            (one.score for one in detect(pyramid, wider) if same_face(one.window, window)),
            default=0,
        )

    # The mesh network can take a face for an upright one when it is upside down.
    return window if score(0) > max(SURE_DETECTION, score(np.pi) - UPSIDE_DOWN_LEAD) else None
