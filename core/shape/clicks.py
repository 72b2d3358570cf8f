"""Landmarks from five clicks, for a face that the detector does not find: a drawing, a statue."""

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..geometry.alignment import align
from ..geometry.camera import FRONT
from ..library.format import Library
from ..units import MM
from ..vision import landmarks as lm
from ..vision.face_mesh import Face, read_face, window_around
from ..vision.photo import Photo
from ..vision.windows import Pyramid
from .evidence.priors import USUAL_DISTANCE
from .pose import NEARNESS, PIVOT, TURNS, Pose

CLICKED = np.r_[lm.EYE_CORNERS, lm.NOSE_TIP, lm.MOUTH_CORNERS]  # as `options.CLICKS` names them
CLICK_NOISE = 3 * MM  # mostly in how this face differs from the average one
USUAL_TURNS = np.array([0.15, 0.5])  # radians that a head usually nods and turns
ROUNDS = 6  # of Gauss-Newton, from a head that faces the camera
NEAREST_EYES = 8  # pixels; clicks that are closer than this fix no pose
WORST_MISS = 25 * MM  # no face in any pose is further than this from the average one
AGREEMENT = 5 * MM  # a reading that is this close to every click has found the face


def click_pixels(photo: Photo, clicks: tuple[tuple[float, float], ...]) -> Floats:
    """(5, 2) in the order of CLICKED, whichever eye and corner was taken for the left one."""
    pixels = np.multiply(clicks, photo.pixels.shape[1::-1])
    eyes, mouth = pixels[:2], pixels[3:]
    down = mouth.mean(0) - eyes.mean(0)
    for pair in (eyes, mouth):
        if np.linalg.det([pair[1] - pair[0], down]) < 0:
            pair[:] = pair[::-1].copy()
    return pixels


def clicked_face(library: Library, photo: Photo, pixels: Floats) -> Face:
    """The mesh network's reading where that agrees with the clicks, or else the average face."""
    average = library.landmarks.on(library.mean)
    pose = _pose_of(average[CLICKED], pixels, photo)
    points = pose.linearise(lm.with_irises(average))[0]
    pyramid = Pyramid(photo.pixels)
    # The first reading only brings the window onto the face.
    read = read_face(pyramid, read_face(pyramid, window_around(points)).window)
    agrees = _worst_miss(read.points[CLICKED], pixels) < AGREEMENT * pose.scale
    return read if agrees else Face(points, guessed=True)


def _pose_of(points: Floats, pixels: Floats, photo: Photo) -> Pose:
    """The likeliest pose, at the usual distance, that shows (5, 3) points at these pixels."""
    refusal = InputError(
        f"{photo.name}: the clicks do not form a face; click the eyes, the nose, then the mouth"
    )
    if np.linalg.norm(pixels[1] - pixels[0]) < NEAREST_EYES:
        raise refusal
    flat = align(((points - PIVOT) @ FRONT)[:, :2], pixels)
    roll = np.eye(3)
    roll[:2, :2] = flat.rotation
    height, width = photo.pixels.shape[:2]
    pose = Pose(
        roll @ FRONT, np.zeros(2), flat.scale, 1 / USUAL_DISTANCE, flat.shift, (width, height)
    )
    # Five points leave the nod and the turn unsure, so two more rows draw those towards zero.
    prior, turned = np.zeros((2, NEARNESS)), np.zeros(2)
    prior[:, TURNS] = roll.T[:2] / USUAL_TURNS[:, None]
    noise = CLICK_NOISE * flat.scale
    for _ in range(ROUNDS):
        seen, _, by_pose = pose.linearise(points)
        rows = np.vstack([by_pose[:, :2, :NEARNESS].reshape(pixels.size, -1) / noise, prior])
        gaps = np.r_[(pixels - seen[:, :2]).ravel() / noise, -turned]
        step = np.linalg.lstsq(rows, gaps, rcond=None)[0]
        pose, turned = pose.moved(np.r_[step, 0]), turned + prior @ step
    if not _worst_miss(pose.linearise(points)[0], pixels) < WORST_MISS * pose.scale:
        raise refusal
    return pose


def _worst_miss(seen: Floats, pixels: Floats) -> float:
    return float(np.linalg.norm(seen[:, :2] - pixels, axis=1).max())
