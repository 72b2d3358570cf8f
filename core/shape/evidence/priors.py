"""What is known before the pixels are asked: of lenses, and of a head's size."""

from functools import lru_cache

import numpy as np

from ...arrays import Floats
from ...library.format import Library
from ...vision import landmarks as lm
from ...vision.face_mesh import Face
from ..estimate import Estimate, Rows
from ..pose import NEARNESS, SCALE

# Without EXIF, the distance to the face is taken to be log-normal, from selfies to studio
# portraits: its median in metres, and the standard deviation of its logarithm.
USUAL_DISTANCE, DISTANCE_SPREAD = 1.3, 0.7
FOCAL_SPREAD = 0.05  # with EXIF; close focus and rounding to whole millimetres change it a little
SIZE_SPREAD = 0.005  # the share by which a face may be larger or smaller than the library's mean

# Few enough of a guessed face's landmarks that their errors can be taken as independent.
GUESSED = np.r_[lm.FOREHEAD, lm.NOSE_TIP, lm.CHIN, lm.EYE_CORNERS, lm.MOUTH_CORNERS, lm.FACE_SIDES]
GUESS_NOISE = 0.012  # metres


def lens_rows(estimate: Estimate, photo: int, focal: float | None) -> Rows:
    """Hold the focal length, in pixels, near the known one, or else the distance near the usual."""
    pose, jacobian = estimate.poses[photo], np.zeros((1, estimate.unknowns))
    by_pose = jacobian[0, estimate.pose_columns(photo)]
    if focal:
        by_pose[[SCALE, NEARNESS]] = 1, -1  # the focal length is the scale over the nearness
        return Rows(jacobian / FOCAL_SPREAD, np.log([focal / pose.camera.focal]) / FOCAL_SPREAD)
    by_pose[NEARNESS] = 1
    gap = -np.log([pose.nearness * USUAL_DISTANCE])
    return Rows(jacobian / DISTANCE_SPREAD, gap / DISTANCE_SPREAD)


def size_rows(estimate: Estimate) -> Rows:
    """Hold the face at the library's mean size, as no photo tells it.

    Left free, the head would shrink: on a small head, a small and therefore likely change of the
    identity explains as much of the photo as a large one does on a large head.
    """
    growth = _growth(estimate.model.library) / SIZE_SPREAD
    jacobian = np.pad(growth, (0, estimate.unknowns - len(growth)))
    return Rows(jacobian[None], -growth[None] @ estimate.identity)


def guess_rows(estimate: Estimate, photo: int, face: Face) -> Rows:
    """Guessed landmarks keep their photo's pose from straying, and say nothing of the shape."""
    places = estimate.model.library.landmarks[GUESSED]
    seen, jacobian = estimate.linearise(photo, places)
    jacobian[..., : estimate.pose_columns(photo).start] = 0
    gaps, noise = face.points[GUESSED] - seen, GUESS_NOISE * estimate.poses[photo].scale
    # Depth has no origin, so it counts from its mean.
    gaps[:, 2] -= gaps[:, 2].mean()
    jacobian[:, 2] -= jacobian[:, 2].mean(0)
    return Rows(jacobian.reshape(-1, estimate.unknowns) / noise, gaps.ravel() / noise)


@lru_cache(maxsize=2)
def _growth(library: Library) -> Floats:
    """(modes,) the share by which each enlarges the face."""
    arms = library.landmarks.on(library.mean)
    arms = arms - arms.mean(0)
    return np.tensordot(library.landmarks.on(library.basis), arms, 2) / (arms**2).sum()
