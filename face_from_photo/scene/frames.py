"""Between the frames of `core` and Blender's, where +Z is up and a head looks along -Y."""

import numpy as np

from ..core.arrays import Floats
from ..core.geometry.camera import Camera

_HEAD_TO_BLENDER = np.array([[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]])
# Blender's cameras look along their -Z with +Y up; OpenCV's along +Z with +Y down.
_CAMERA_AXES = np.diag([1.0, -1.0, -1.0])


def to_blender(points: Floats) -> Floats:
    """(..., 3) points or directions of the head frame, in the head object's own space."""
    return points @ _HEAD_TO_BLENDER.T


def from_blender(points: Floats) -> Floats:
    return points @ _HEAD_TO_BLENDER


def camera_matrix(camera: Camera) -> Floats:
    """The (4, 4) transform of a camera object, relative to the head object."""
    matrix = np.eye(4)
    matrix[:3, :3] = _HEAD_TO_BLENDER @ camera.rotation.T @ _CAMERA_AXES
    matrix[:3, 3] = to_blender(camera.position)
    return matrix
