"""Examples with exact labels: a real photo, laid on its fitted head and turned further.

Skin, hair, light and noise are the photo's own, so these look far more like photos than renders of
a finished head do. Zhu et al. (2016) call it face profiling.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from face_from_photo.core.arrays import Floats, Pixels
from face_from_photo.core.geometry.alignment import multiquadric
from face_from_photo.core.geometry.camera import FRONT, Camera
from face_from_photo.core.geometry.mesh import Tissue, unit, vertex_normals
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import Library
from face_from_photo.core.ramp import Ramp
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.turned_face import turned_window
from face_from_photo.core.vision.windows import Pyramid, Window

from .sitters import Sitter

CUT, CUT_ZOOM = 192, 1.6  # an example's pixels, and its side over the network's window
SOURCE, SOURCE_ZOOM = 288, 2.0  # the same of the picture that is laid on the head
# A pair of numbers is the range that a value is drawn from evenly.
YAWS, MOST_TURN = (40, 103), 72  # degrees; turned further, the photo is smeared over the cheek
ELEVATION_SPREAD = 11  # degrees
DISTANCES = (0.6, 3.0)  # metres
IDENTITY_SPREAD = 0.7  # of the population's, by which the head's shape is changed
OWN_BACKDROP = 0.65  # of the examples keep the photo's hair, shoulders and backdrop round the head
RELIT = (0.0, 0.6)  # how much of the brightness a new lamp gives
MISS_WIDTH, MISS_SMOOTHING = 0.004, 0.5  # of the multiquadric that lays the landmarks on the photo
MISSED = np.unique(np.r_[lm.EDGES, lm.OUTLINE[::2], np.arange(0, lm.MESH_COUNT, 9)])
# Metres in the head frame. The head fades into the photo behind the ears and down the neck.
BEHIND_EARS, DOWN_NECK = Ramp(-0.075, -0.03), Ramp(-0.15, -0.11)


@dataclass(frozen=True, eq=False)
class Example:
    """Every face is turned towards the picture's right, or else is nearly frontal."""

    pixels: Pixels  # (CUT, CUT, 3)
    points: Floats  # (468, 3) in widths of that picture


def as_seen(camera: Camera, points: Floats) -> Floats:
    """(n, 3) points of the head frame, as a Face has them."""
    seen = camera.project(points)
    seen[:, 2] = (seen[:, 2] / seen[:, 2].mean() - 1) * camera.focal
    return seen


def example_of(pyramid: Pyramid, points: Floats, mirrored: bool) -> Example:
    """The photo as it is, round a face with these (468, 3) landmarks."""
    window = turned_window(points, mirrored)
    window = replace(window, side=window.side * CUT_ZOOM)
    local = np.column_stack([window.to_window(points[:, :2]), points[:, 2] / window.side])
    local = local[lm.MIRROR[: lm.MESH_COUNT]] if mirrored else local
    return Example(pyramid.cut(window, CUT), local)


def yaw_of(camera: Camera) -> float:
    """Degrees, positive where the face is turned towards the picture's right."""
    return float(np.degrees(np.arctan2(-camera.position[0], camera.position[2])))


def examples_of(
    sitter: Sitter,
    library: Library,
    turns: int,
    backdrop: Callable[[], Pixels],
    random: np.random.Generator,
) -> Iterator[Example]:
    """The photo as it is, and then turned in so many ways."""
    pyramid, yaw = Pyramid(read_photo(sitter.photo).pixels), yaw_of(sitter.camera)
    landmarks = library.landmarks.on(sitter.vertices).astype(float)
    points = as_seen(sitter.camera, landmarks)
    points[:, :2] += sitter.misses
    yield example_of(pyramid, points, yaw < 0)
    if not turns:
        return

    window = turned_window(points)
    window = replace(window, side=window.side * SOURCE_ZOOM)
    source = pyramid.cut(window, SOURCE)
    misses = multiquadric(
        landmarks[MISSED], sitter.misses[MISSED], sitter.vertices, MISS_WIDTH, MISS_SMOOTHING
    )
    misses *= ~library.topology.vertices_of(Tissue.TEETH, Tissue.MOUTH)[:, None]
    places = window.to_window(sitter.camera.project(sitter.vertices)[:, :2] + misses) * SOURCE - 0.5
    for _ in range(turns):
        vertices = sitter.vertices + _change_of_shape(library, random)
        least = max(YAWS[0], abs(yaw) - 15)
        turn = random.uniform(least, min(YAWS[1], abs(yaw) + MOST_TURN))
        camera = _camera(library.landmarks.on(vertices), np.copysign(turn, yaw), random)
        is_own = random.random() < OWN_BACKDROP
        behind = _own_backdrop(pyramid, sitter.camera, camera) if is_own else backdrop()
        picture = _drawn(library, vertices, camera, source, places, behind, is_own, random)
        seen = as_seen(camera, library.landmarks.on(vertices).astype(float)) / CUT
        if yaw < 0:
            picture, seen = picture[:, ::-1], seen[lm.MIRROR[: lm.MESH_COUNT]] * [-1, 1, 1]
            seen[:, 0] += 1
        yield Example(picture, seen)


def _change_of_shape(library: Library, random: np.random.Generator) -> Floats:
    """(vertices, 3) offsets that leave the lips as far apart as the photo shows them."""
    upper, lower = (
        library.landmarks[lip[2:9:3]].on(library.basis)
        for lip in (lm.UPPER_INNER_LIP, lm.LOWER_INNER_LIP)
    )
    parting = np.linalg.qr((upper - lower)[..., 1])[0]
    change = IDENTITY_SPREAD * random.normal(size=len(parting))
    return library.head(change - parting @ (parting.T @ change)) - library.mean


def _camera(landmarks: Floats, yaw: float, random: np.random.Generator) -> Camera:
    """It frames the head's (468, 3) landmarks as an example does."""
    angles = [-yaw, random.normal() * ELEVATION_SPREAD]
    rotation = FRONT @ Rotation.from_euler("YX", angles, degrees=True).as_matrix().T
    translation = [0, 0, random.uniform(*DISTANCES)] - rotation @ landmarks.mean(0)
    camera = Camera(rotation, translation, 1.0, np.zeros(2), (1, 1))
    window = turned_window(as_seen(camera, landmarks))
    side = window.side * CUT_ZOOM
    return camera.cropped(np.array([window.x, window.y]) - side / 2, CUT / side, (CUT, CUT))


def _own_backdrop(pyramid: Pyramid, taken: Camera, turned: Camera) -> Pixels:
    """The photo, moved so that its head's upright axis is where the turned head's is."""
    axis = np.array([[0, 0.05, 0], [0, -0.05, 0]])
    here, there = (camera.project(axis)[:, :2] @ [1, 1j] for camera in (turned, taken))
    change = np.diff(there)[0] / np.diff(here)[0]
    middle = there.mean() + change * (CUT / 2 * (1 + 1j) - here.mean())
    window = Window(middle.real, middle.imag, abs(change) * CUT, float(np.angle(change)))
    return pyramid.cut(window, CUT)


def _drawn(
    library: Library,
    vertices: Floats,
    camera: Camera,
    source: Pixels,
    places: Floats,
    behind: Pixels,
    fades: bool,
    random: np.random.Generator,
) -> Pixels:
    """The head with each vertex coloured as at its (vertices, 2) place in the source."""
    triangles = library.topology.triangles
    fragments = rasterise(camera.project(vertices), triangles, camera.size)
    lamp = unit(unit(camera.position) + random.normal([0, 0.5, 0.3], 0.6))
    lit = (vertex_normals(vertices, triangles) @ lamp).clip(0) * library.openness
    relit = random.uniform(*RELIT)
    opacity = (
        DOWN_NECK(library.mean[:, 1]) * BEHIND_EARS(library.mean[:, 2]) if fades else 1 + 0 * lit
    )
    values = np.column_stack([places, 1 - relit + 1.5 * relit * lit, opacity])
    maps = fragments.image(fragments.interpolate(values, triangles))
    colours = cv2.remap(source, maps[..., :2], None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    # Blurring the outline by half a pixel stands in for anti-aliasing.
    opacity = np.minimum(maps[..., 3], cv2.GaussianBlur(maps[..., 3], (3, 3), 0.5))[..., None]
    return (behind + opacity * (colours * maps[..., 2:3] - behind)).clip(0, 255).astype(np.uint8)
