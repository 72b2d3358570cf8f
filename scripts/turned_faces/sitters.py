"""Real photos with a head fitted to each, which gives their labels and lets them be turned."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from face_from_photo.core.arrays import Floats
from face_from_photo.core.geometry.camera import Camera
from face_from_photo.core.library.format import Library
from face_from_photo.core.shape.estimate import Estimate
from face_from_photo.core.shape.evidence.landmarks import landmark_places, unbiased_gaps
from face_from_photo.core.shape.statistics import load_statistics
from face_from_photo.core.units import MM
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.crops.placement import from_landmarks
from face_from_photo.core.vision.detection import Detection, detect
from face_from_photo.core.vision.face_mesh import Face, read_mesh, window_around
from face_from_photo.core.vision.faces import FAINTEST, SURE_MESH
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.sighting import Sighting
from face_from_photo.core.vision.turned_face import read_turned_face, settle_turned, starts_from
from face_from_photo.core.vision.windows import Pyramid, Window

from ..population.london import MEASURING, VIEWS, fitted, sightings_of

OFF_CENTRE = 0.2  # of the picture: the subject's face is nearer than this to its middle
# The mesh network is believed up to this many degrees of turn, and while the detector's eyes are
# this far apart over its window.
MESH_YAW, EYES_APART = 40.0, 0.17
FRONTAL_YAW, FRONTAL_SHARE = 12.0, 0.3  # only this share of the faces that turn less is used
TEACHING_MISS = 0.015  # of its window: a reading that the network doubts more teaches nothing


@dataclass(frozen=True, eq=False)
class Sitter:
    photo: Path
    vertices: Floats  # (vertices, 3) of the head, with the photo's expression
    camera: Camera
    misses: Floats  # (468, 2) pixels from the head's landmarks to the photo's


def middle_face(pyramid: Pyramid, least_score: float) -> Detection | None:
    """The detector's surest face near the middle of a picture."""
    height, width = pyramid.levels[0].shape[:2]
    whole = Window(width / 2, height / 2, max(width, height))
    for one in detect(pyramid, whole, least_score):
        if np.hypot(one.window.x - whole.x, one.window.y - whole.y) < OFF_CENTRE * whole.side:
            return one
    return None


def read_by_mesh(path: Path, library: Library, random: np.random.Generator) -> Sitter | None:
    """None unless the mesh network can be believed on this photo."""
    photo = read_photo(path)
    pyramid = Pyramid(photo.pixels)
    found = middle_face(pyramid, 0.0)
    if not found or np.linalg.norm(np.subtract(*found.points[:2])) < EYES_APART * found.window.side:
        return None
    points = read_mesh(pyramid, found.window).points
    yaw = abs(from_landmarks(points[lm.MULTI_PIE]).yaw)
    if yaw < FRONTAL_YAW and random.random() > FRONTAL_SHARE:
        return None
    window = window_around(points)
    readings = [read_mesh(pyramid, replace(window, mirrored=flip)) for flip in (False, True)]
    points = np.mean([one.points for one in readings], axis=0)
    is_sure = min(one.presence for one in readings) > SURE_MESH
    if not is_sure or abs(from_landmarks(points[lm.MULTI_PIE]).yaw) > MESH_YAW:
        return None
    estimate = fitted(library, [Sighting(photo, Face(points))], load_statistics())
    return _sitter(path, estimate, 0, points)


def read_by_network(path: Path, library: Library) -> Sitter | None:
    """By the network as it is so far, for a face that the mesh network cannot be believed on."""
    photo = read_photo(path)
    pyramid = Pyramid(photo.pixels)
    if not (found := middle_face(pyramid, FAINTEST)):
        return None
    by_mesh = read_mesh(pyramid, found.window)
    if by_mesh.presence > SURE_MESH and abs(lm.yaw(by_mesh.points)) < MESH_YAW:
        return None
    reading = settle_turned(pyramid, starts_from(found))
    if not reading or reading.miss > TEACHING_MISS:
        return None
    face = Face(read_turned_face(pyramid, reading))
    estimate = fitted(library, [Sighting(photo, face)], load_statistics())
    vertices, camera = estimate.vertices[0], estimate.poses[0].camera
    misses = face.points[: lm.MESH_COUNT] - camera.project(library.landmarks.on(vertices))
    return Sitter(path, vertices.astype(np.float32), camera, misses[:, :2])


def measured(person: Path, library: Library, mood: str) -> Iterator[Sitter]:
    """One person of London in each of their five views, from one fit to all of them."""
    sightings = sightings_of(person, library, VIEWS, mood)
    estimate = fitted(library, sightings, load_statistics(), MEASURING)
    is_side = np.array(["profile" in one.photo.name for one in sightings])
    # A side view says little of the expression, which the person held through all five.
    held = np.where(is_side[:, None], estimate.expressions[~is_side].mean(0), estimate.expressions)
    estimate = replace(estimate, expressions=held)
    for number, one in enumerate(sightings):
        points = None if is_side[number] else one.face.points
        yield _sitter(person / Path(one.photo.name).name, estimate, number, points)


def _sitter(path: Path, estimate: Estimate, photo: int, points: Floats | None) -> Sitter:
    pose, misses = estimate.poses[photo], np.zeros((lm.MESH_COUNT, 2))
    if points is not None:
        places = landmark_places(estimate, photo)[0]
        gaps = unbiased_gaps(estimate, photo, points, places, load_statistics().bias)
        misses = (gaps @ pose.upright)[:, :2] * pose.scale * MM
        misses[lm.OUTLINE] = 0  # those slide, and so say nothing of one place on the head
    return Sitter(path, estimate.vertices[photo].astype(np.float32), pose.camera, misses)
