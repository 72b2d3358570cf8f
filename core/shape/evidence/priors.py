"""What is known before the pixels are asked: of lenses, of a head's size, of how mouths open."""

from functools import lru_cache

import numpy as np

from ...arrays import Floats
from ...library.format import Library
from ...vision import landmarks as lm
from ...vision.face_mesh import Face
from ..estimate import Estimate, Rows
from ..expressions import JAW_KEY, LIP_KEYS
from ..pose import NEARNESS, SCALE

# Without EXIF, the distance to the face is taken to be log-normal, from selfies to studio
# portraits: its median in metres, and the standard deviation of its logarithm.
USUAL_DISTANCE, DISTANCE_SPREAD = 1.3, 0.7
FOCAL_SPREAD = 0.05  # with EXIF; close focus and rounding to whole millimetres change it a little
SIZE_SPREAD = 0.005  # the share by which a face may be larger or smaller than the library's mean

LIPS_ALONE, JAW_OPENS = 0.015, 0.03  # metres between the lips without the jaw, and from it alone
DARK_FROM_JAW = 0.6  # of a gap that shows no teeth is put down to the jaw
# The standard deviations of the keys that part the lips. They are next to nothing while the mouth
# is shut, and grow by this much for each metre of gap; the jaw's by more where that gap is dark.
SHUT_SPREAD, LIP_SPREAD, JAW_SPREAD, DARK_JAW_SPREAD = 0.005, 100.0, 0.5, 2.0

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


def mouth_rows(estimate: Estimate, photo: int, face: Face) -> Rows:
    """Limit the keys that part the lips by the gap between them, or they could mimic a long chin.

    The lips part on their own at first, as in a smile, and only a wide or dark gap needs the jaw.
    """
    gap = max(lm.lip_gap(face.points) / estimate.poses[photo].scale, 0)  # metres
    names = estimate.model.names
    is_jaw = np.array([name == JAW_KEY for name in names], bool)
    is_lip = np.array([name.startswith(LIP_KEYS) for name in names], bool)
    jaw_spread = SHUT_SPREAD + (JAW_SPREAD + DARK_JAW_SPREAD * face.dark_share) * gap
    firmness = is_jaw / jaw_spread + is_lip / (SHUT_SPREAD + LIP_SPREAD * gap)
    jaw = max(DARK_FROM_JAW * face.dark_share * gap, gap - LIPS_ALONE) / JAW_OPENS
    jacobian = np.zeros((len(names), estimate.unknowns))
    jacobian[:, estimate.expression_columns(photo)] = np.diag(firmness)
    return Rows(jacobian, firmness * (is_jaw * jaw - estimate.expressions[photo]))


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
