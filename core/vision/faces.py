"""Finding the faces of a photo, however large they are and however it is turned."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from ..arrays import Floats
from ..errors import InputError, NoFaceError
from .detection import MARGIN, detect, same_face
from .face_mesh import Face, read_mesh, read_whole_face, window_around
from .photo import Photo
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


def find_faces(photo: Photo, at_least: int = 1) -> list[Face]:
    """The photo's faces, largest first. Far smaller ones are sought until `at_least` are found."""
    pyramid = Pyramid(photo.pixels)
    height, width = photo.pixels.shape[:2]
    longest = max(width, height)
    found: list[Window] = []
    for level in count():
        side = max(longest / 2**level, min(longest, SMALLEST_FACE * FACES_PER_WINDOW))
        windows = list(tiles(width, height, side))
        if level == 0:
            windows.append(Window(width / 2, height / 2, side * WIDEST_TILE))
        for quarter in range(4 if level < TURNED_LEVELS and not found else 1):
            # Whichever way up the first face is, the others are too.
            turn = round(found[0].angle / (np.pi / 2)) if found else quarter
            for tile in windows:
                _search(pyramid, replace(tile, angle=turn * np.pi / 2), found)
            if found:
                break
        largest = max((window.side / MARGIN for window in found), default=0.0)
        sought = largest / BYSTANDER if len(found) >= at_least else 0.0
        if side / FACES_PER_WINDOW <= max(SMALLEST_FACE, sought):
            break
    return [read_whole_face(pyramid, one) for one in sorted(found, key=lambda one: -one.side)]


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


def _search(pyramid: Pyramid, tile: Window, found: list[Window]) -> None:
    """Add the tile's new faces to `found`."""
    for detection in detect(pyramid, tile):
        if not any(same_face(detection.window, window) for window in found):
            settled = _confirm(pyramid, detection.window)
            if settled and not any(same_face(settled, window) for window in found):
                found.append(settled)


def _confirm(pyramid: Pyramid, window: Window) -> Window | None:
    """Settle the window on its face, if both networks then agree that it is one."""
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
