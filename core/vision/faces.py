"""Finding the faces of a photo, however it is turned, and their 478 landmarks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from ..arrays import Floats
from ..errors import InputError, NoFaceError
from . import landmarks as lm
from .detection import MARGIN, detect, same_face
from .inference import Pyramid, Window, infer
from .lips import refine_lips
from .photo import Photo

MESH_SIZE = 192
IRIS_SIZE = 64
IRIS_OUTPUTS = ("output_iris", "output_eyes_contours_and_brows")
# The mesh network's score and points, then the inner layers that are kept as features.
MESH_OUTPUTS = ("conv2d_31", "conv2d_21", "p_re_lu_12", "p_re_lu_15", "p_re_lu_17")
EYE_MARGIN = 2.3  # the iris network's window over the eye's width
SMALLEST_FACE = 54  # pixels
FACES_PER_WINDOW = 6  # the detector sees faces down to this fraction of its window
CUT_OFF = 0.02  # of its window: a face that reaches this far past the border is cut by it
WHOLE_SIZE = 640
RIVAL = 0.6  # a face this large beside the largest could as well be the one that is meant
SETTLED = 0.015  # of its size: a window that moves less from one reading to the next is on its face
BYSTANDER = 3  # the search stops at faces this many times smaller than the largest
TURNED_LEVELS = 3  # how many window sizes are also searched sideways and upside down
# Log-odds. The mesh network gives a face that it reads well 14 to 32, and an upside-down or side
# view, which it misreads, under 10. The detector gives human faces over 1.
SURE_MESH, SURE_DETECTION = 10.0, 0.5
# Each of a face's final readings: (window size, turn in radians, mirrored). Their mean is steadier
# than one reading, and treats both halves of the face alike.
READINGS = ((1.0, 0.0, False), (1.0, 0.0, True), (0.92, 0.05, False), (0.92, -0.05, True))


@dataclass(frozen=True, eq=False)
class Face:
    points: Floats  # (478, 3) pixel x, pixel y, and depth in pixels away from the viewer
    # True where no network read the points: they are an average face's, placed on a side view or
    # on five clicks.
    guessed: bool = False
    # The mesh network's inner layers, the same for a face and its mirror image. Never stored.
    features: Floats | None = None
    gape: float = 0.0  # the share of the gap between the lips that no teeth fill
    among: int = 1  # how many faces its photo shows

    @property
    def window(self) -> Window:
        """The square that holds the face with a margin, upright on its eyes."""
        return window_around(self.points)


def find_faces(photo: Photo, at_least: int = 1) -> list[Face]:
    """The photo's faces, largest first. Far smaller ones are sought until `at_least` are found."""
    pyramid = Pyramid(photo.pixels)
    height, width = photo.pixels.shape[:2]
    found: list[Window] = []
    for level in count():
        longest = max(width, height)
        side = max(longest / 2**level, min(longest, SMALLEST_FACE * FACES_PER_WINDOW))
        tiles = list(_tiles(width, height, side))
        if level == 0:  # a face that fills a tight crop is only seen from further away
            tiles.append(Window(width / 2, height / 2, side * 1.6))
        for quarter in range(4 if level < TURNED_LEVELS and not found else 1):
            # Whichever way up the first face is, the others are too.
            turn = round(found[0].angle / (np.pi / 2)) if found else quarter
            for tile in tiles:
                _search(pyramid, replace(tile, angle=turn * np.pi / 2), found)
            if found:
                break
        largest = max((window.side / MARGIN for window in found), default=0.0)
        sought = largest / BYSTANDER if len(found) >= at_least else 0.0
        if side / FACES_PER_WINDOW <= max(SMALLEST_FACE, sought):
            break
    return [_read_whole(pyramid, window) for window in sorted(found, key=lambda one: -one.side)]


def choose_face(photo: Photo, number: int | None = None, unattended: bool = False) -> Face:
    """Face `number`, counted from 1 and largest first.

    `unattended`, as in a batch, refuses to guess between faces of about one size.
    """
    faces = find_faces(photo, at_least=number or 1)
    if (
        unattended
        and not number
        and len(faces) > 1
        and faces[1].window.side > RIVAL * faces[0].window.side
    ):
        raise InputError(f"{photo.name}: {len(faces)} faces, and none stands out; crop it to one")
    number = number or 1
    if not faces:
        raise NoFaceError(f"{photo.name}: no face found")
    if number > len(faces):
        raise InputError(f"{photo.name}: there is no face {number}, as it shows only {len(faces)}")
    return replace(faces[number - 1], among=len(faces))


def _read_whole(pyramid: Pyramid, window: Window) -> Face:
    """Where the border cuts a face, the networks are shown its other half in that place."""
    face, pixels = read_face(pyramid, window), pyramid.levels[0]
    for _ in range(2):
        points = face.points[:, :2]
        if max(-points.min(), (points - pixels.shape[1::-1]).max()) < CUT_OFF * window.side:
            break
        middle = points[lm.MIDLINE].mean(0)
        whole = replace(face.window, x=middle[0], y=middle[1], side=face.window.side * 1.5)
        pair = [pyramid.cut(one, WHOLE_SIZE) for one in (whole, replace(whole, mirrored=True))]
        inside = whole.pictured(pixels.shape[1::-1], WHOLE_SIZE)
        picture = np.where((~inside & inside[:, ::-1])[..., None], pair[1], pair[0])
        local = np.column_stack([whole.to_window(points) * WHOLE_SIZE, face.points[:, 2]])
        face = read_face(Pyramid(picture), window_around(local))
        local = face.points / WHOLE_SIZE
        points = np.column_stack([whole.to_picture(local[:, :2]), local[:, 2] * whole.side])
        face = replace(face, points=points)
    return face


def read_face(pyramid: Pyramid, window: Window) -> Face:
    """The landmarks of the face that a window holds."""
    readings = [
        read_mesh(
            pyramid, Window(window.x, window.y, window.side * zoom, window.angle + turn, flip)
        )
        for zoom, turn, flip in READINGS
    ]
    points = np.zeros((lm.COUNT, 3))
    points[: lm.MESH_COUNT] = np.mean([mesh for mesh, _, _ in readings], axis=0)
    for mirrored in (False, True):
        _read_eye(pyramid, points, mirrored)
    gape = refine_lips(pyramid, points)
    features = np.mean([features for _, _, features in readings], axis=0)
    return Face(points, features=features, gape=gape)


def read_mesh(pyramid: Pyramid, window: Window) -> tuple[Floats, float, Floats]:
    """One pass of the mesh network: (468, 3) points, the log-odds of a face, and its features."""
    score, flat, *inner = infer("face_landmark", pyramid.cut(window, MESH_SIZE), MESH_OUTPUTS)
    raw = flat.reshape(-1, 3) / MESH_SIZE
    points = np.column_stack([window.to_picture(raw[:, :2]), raw[:, 2] * window.side])
    if window.mirrored:
        points = points[lm.MIRROR[: lm.MESH_COUNT]]
    inner[0] = inner[0].reshape(-1, 6, 2, 6, 2).mean((2, 4)).ravel()  # 12 x 12 cells are too fine
    return (
        points,
        float(score[0]),
        np.concatenate([layer / np.linalg.norm(layer) for layer in inner]),
    )


def window_around(points: Floats) -> Window:
    """The mesh network's window for a face with these landmarks."""
    across = np.diff(points[lm.EYE_CORNERS, :2], axis=0)[0]
    turned = Window(0, 0, 1, float(np.arctan2(across[1], across[0])))
    upright = turned.to_window(points[: lm.MESH_COUNT, :2])
    x, y = turned.to_picture((upright.min(0) + upright.max(0)) / 2)
    return Window(x, y, MARGIN * float(np.ptp(upright, axis=0).max()), turned.angle)


def _tiles(width: int, height: int, side: float) -> Iterator[Window]:
    """Windows that overlap by about the size of the largest face that is new to them."""
    for y in _centres(height, side):
        for x in _centres(width, side):
            yield Window(x, y, side)


def _centres(length: int, side: float) -> Floats:
    count = int(np.ceil(max(0, length - side) / (side * 0.72))) + 1
    return np.linspace(side / 2, length - side / 2, count) if count > 1 else np.array([length / 2])


def _search(pyramid: Pyramid, tile: Window, found: list[Window]) -> None:
    """Add the tile's new faces to `found`."""
    for detection in detect(pyramid, tile):
        if not any(same_face(detection.window, window) for window in found):
            settled = _confirm(pyramid, detection.window)
            if settled and not any(same_face(settled, window) for window in found):
                found.append(settled)


def _confirm(pyramid: Pyramid, window: Window) -> Window | None:
    """Settle the window on its face, if both networks then agree that it is one."""
    for least in (0.0, *[SURE_MESH] * 5):
        points, presence, _ = read_mesh(pyramid, window)
        if presence < least:
            return None
        last, window = window, window_around(points)
        change = np.array([window.x - last.x, window.y - last.y, window.side - last.side])
        if least and abs(change).max() < SETTLED * window.side:
            break

    def score(turn: float) -> float:
        wider = replace(window, side=window.side * 1.5, angle=window.angle + turn)
        return max(
            (one.score for one in detect(pyramid, wider) if same_face(one.window, window)),
            default=0,
        )

    # The mesh network can take a face for an upright one when it is upside down.
    return window if score(0) > max(SURE_DETECTION, score(np.pi) - 1) else None


def _read_eye(pyramid: Pyramid, points: Floats, left: bool) -> None:
    """Put the iris network's lids and iris in place of the mesh's coarser ones."""
    side = lm.MIRROR if left else np.arange(lm.COUNT)
    lids = side[np.r_[lm.RIGHT_LOWER_LID, lm.RIGHT_UPPER_LID[1:-1]]]
    outer, inner = points[lids[0]], points[lids[8]]
    across = (inner - outer) * (-1 if left else 1)
    x, y, depth = (outer + inner) / 2
    width = float(np.linalg.norm(across))
    window = Window(x, y, EYE_MARGIN * width, float(np.arctan2(across[1], across[0])), left)
    iris, contour = infer("iris_landmark", pyramid.cut(window, IRIS_SIZE), IRIS_OUTPUTS)
    points[lids, :2] = window.to_picture(contour.reshape(-1, 3)[: len(lids), :2] / IRIS_SIZE)
    points[side[lm.RIGHT_IRIS], :2] = window.to_picture(iris.reshape(-1, 3)[:, :2] / IRIS_SIZE)
    points[side[lm.RIGHT_IRIS], 2] = depth
