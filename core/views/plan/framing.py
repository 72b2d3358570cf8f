"""From the head's pose in the picture to the camera that sees it so."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Floats
from ...geometry.alignment import align
from ...geometry.camera import FRONT, Camera

# Among the 68 landmarks of Multi-PIE. Each eye has six, the person's right first.
CHIN, NOSE_TIP, EYES, MOUTH_CORNERS = 8, 30, slice(36, 48), (48, 54)
# Where ArcFace wants the eyes, nose and mouth corners in its 112 px crop. The published numbers
# put the first pixel's centre at 0, and ours is at 0.5.
ARCFACE_SIDE = 112
ARCFACE_POINTS = 0.5 + np.array(
    [
        [38.2946, 51.6963],
        [73.5318, 51.5014],
        [56.0252, 71.7366],
        [41.5493, 92.3655],
        [70.7299, 92.2041],
    ]
)
# Metres beyond the skull that are framed. A wider brim may leave the picture, not shrink the face.
FRAMED_BEYOND = 0.06


@dataclass(frozen=True)
class HeadAngles:
    """Degrees. Positive is a turn to the picture's right, a look up, a tilt counter-clockwise."""

    yaw: float
    pitch: float
    roll: float


def turn(axis: int, degrees: float) -> Floats:
    """(3, 3) right-handed rotation about X, Y or Z, in a quarter of the time that SciPy takes."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    rotation, a, b = np.eye(3), (axis + 1) % 3, (axis + 2) % 3
    rotation[[a, a, b, b], [a, b, a, b]] = cos, -sin, sin, cos
    return rotation


def head_rotation(pose: HeadAngles) -> Floats:
    """Head frame to camera frame: yaw, then pitch, then roll, so profiles have no gimbal lock."""
    angles = pose.yaw, -pose.pitch, pose.roll
    return FRONT @ Rotation.from_euler("yxz", angles, degrees=True).as_matrix()


def angles_of_head(rotation: Floats) -> HeadAngles:
    """The inverse of `head_rotation`, with yaw and roll from -180 to 180."""
    # SciPy's `as_euler` takes eight times as long, and warns of a view from straight above.
    r = FRONT @ rotation
    pitch = -math.asin(np.clip(r[2, 1], -1, 1))
    yaw, roll = math.atan2(-r[2, 0], r[2, 2]), math.atan2(-r[0, 1], r[1, 1])
    return HeadAngles(*map(math.degrees, (yaw, pitch, roll)))


def five_points(landmarks: Floats) -> Floats:
    """(70, d) -> (5, d): the eyes' centres, which ignore gaze, the nose tip, the mouth corners."""
    eyes = landmarks[EYES].reshape(2, 6, -1).mean(1)
    return np.vstack([eyes, landmarks[[NOSE_TIP, *MOUTH_CORNERS]]])


def above_neck(vertices: Floats, landmarks: Floats) -> Floats:
    """The vertices from the chin up."""
    return vertices.compress(
        vertices[:, 1] >= min(landmarks[CHIN, 1], vertices[:, 1].max()), axis=0
    )


def with_pieces(skull: Floats, pieces: Sequence[Floats]) -> Floats:
    """The points to frame: the `skull` from the chin up, and the hair and headwear round it."""
    low, high = bounds(skull)
    rows = [skull.T]  # numpy is quicker along rows
    for piece in pieces:
        above = piece.T.compress(piece[:, 1] >= low[1], axis=1)
        rows.append(above.clip(low[:, None] - FRAMED_BEYOND, high[:, None] + FRAMED_BEYOND))
    return np.hstack(rows).T


def aim_at(points: Floats, pose: HeadAngles, distance: float, size: tuple[int, int]) -> Camera:
    """A camera of focal length 1, `distance` metres from the middle of the points."""
    rotation, middle = head_rotation(pose), sum(bounds(points)) / 2
    return Camera(rotation, np.array([0, 0, distance]) - rotation @ middle, 1.0, np.zeros(2), size)


def frame_head(camera: Camera, points: Floats, fill: float, shift: Floats) -> Camera:
    """Zoom until the points span `fill` of the picture, and centre them but for `shift`."""
    low, high = bounds(camera.project(points)[:, :2])
    size = np.array(camera.size)
    zoom = fill * float((size / np.maximum(high - low, 1e-9)).min())
    return camera.cropped((low + high) / 2 - (0.5 + shift) * size / zoom, zoom, camera.size)


def frame_arcface(camera: Camera, landmarks: Floats) -> Camera:
    """Fold ArcFace's least-squares similarity into the camera, so that nothing is resampled."""
    side = min(camera.size)
    wanted = ARCFACE_POINTS * (side / ARCFACE_SIDE) + (np.array(camera.size) - side) / 2
    seen = camera.project(five_points(landmarks))[:, :2] - camera.centre
    fit = align(seen, wanted)
    # The picture's turn is a roll of the camera, its scale a zoom, and its shift a new centre.
    roll = np.eye(3)
    roll[:2, :2] = fit.rotation
    focal = camera.focal * fit.scale
    return Camera(roll @ camera.rotation, roll @ camera.translation, focal, fit.shift, camera.size)


def bounds(points: Floats) -> tuple[Floats, Floats]:
    """The lowest and highest of each column. Numpy reduces along rows many times faster."""
    columns = np.ascontiguousarray(points.T)
    return columns.min(1), columns.max(1)
