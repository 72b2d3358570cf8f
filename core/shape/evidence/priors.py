"""What is known before the pixels are asked: of lenses, of a head's size, of how mouths open."""

from functools import lru_cache

import numpy as np

from ...arrays import Floats
from ...library.format import Library
from ...vision import landmarks as lm
from ...vision.face_mesh import Face
from ..estimate import Estimate, Rows

# Without EXIF, the distance to the face is taken to be log-normal: selfies to studio portraits.
USUAL_DISTANCE, DISTANCE_SPREAD = 1.3, 0.7
FOCAL_SPREAD = 0.05  # with EXIF; close focus and rounding to whole millimetres change it a little
SIZE_SPREAD = 0.005
LIPS_ALONE, JAW_OPENS = 0.015, 0.03  # metres between the lips without the jaw, and from it alone
GUESSED = np.array([lm.FOREHEAD, lm.NOSE_TIP, lm.CHIN, 33, 263, 61, 291, 234, 454])
GUESS_NOISE = 0.012  # metres


def lens_rows(estimate: Estimate, photo: int, focal: float | None) -> Rows:
    pose, jacobian = estimate.poses[photo], np.zeros((1, estimate.unknowns))
    lens = jacobian[0, estimate.pose_columns(photo)][5:]
    if focal:
        lens[:] = 1, -1
        return Rows(jacobian / FOCAL_SPREAD, np.log([focal / pose.camera.focal]) / FOCAL_SPREAD)
    lens[1] = 1
    return Rows(
        jacobian / DISTANCE_SPREAD, -np.log([pose.nearness * USUAL_DISTANCE]) / DISTANCE_SPREAD
    )


def size_rows(estimate: Estimate) -> Rows:
    """No photo tells a head's size. Left free, it shrinks, so that each deviation goes further."""
    growth = _growth(estimate.model.library) / SIZE_SPREAD
    return Rows(
        np.pad(growth, (0, estimate.unknowns - len(growth)))[None],
        -growth[None] @ estimate.identity,
    )


@lru_cache(maxsize=2)
def _growth(library: Library) -> Floats:
    """(modes,) the share by which each enlarges the face."""
    arms = library.landmarks.on(library.mean)
    arms = arms - arms.mean(0)
    return np.tensordot(library.landmarks.on(library.basis), arms, 2) / (arms**2).sum()


def mouth_rows(estimate: Estimate, photo: int, face: Face) -> Rows:
    """The gap between the lips limits the keys that part them, which could pass for a long chin.

    The lips part on their own at first, as in a smile, and only a wide or dark gap needs the jaw.
    """
    gap = max(lm.lip_gap(face.points) / estimate.poses[photo].scale, 0)
    names = estimate.model.names
    is_jaw = np.array([name == "jawOpen" for name in names], bool)
    is_lip = np.array([name.startswith(("mouthLowerDown", "mouthUpperUp")) for name in names], bool)
    firmness = is_jaw / (0.005 + (0.5 + 2 * face.dark_share) * gap) + is_lip / (0.005 + 100 * gap)
    jaw = max(0.6 * face.dark_share * gap, gap - LIPS_ALONE) / JAW_OPENS
    jacobian = np.zeros((len(names), estimate.unknowns))
    jacobian[:, estimate.expression_columns(photo)] = np.diag(firmness)
    return Rows(jacobian, firmness * (is_jaw * jaw - estimate.expressions[photo]))


def guess_rows(estimate: Estimate, photo: int, face: Face) -> Rows:
    """A side view's guessed landmarks keep its pose from straying, and say nothing of the shape."""
    places = estimate.model.library.landmarks[GUESSED]
    seen, jacobian = estimate.linearise(photo, places)
    jacobian[..., : estimate.pose_columns(photo).start] = 0
    gaps, noise = face.points[GUESSED] - seen, GUESS_NOISE * estimate.poses[photo].scale
    gaps[:, 2] -= gaps[:, 2].mean()
    jacobian[:, 2] -= jacobian[:, 2].mean(0)
    return Rows(jacobian.reshape(-1, estimate.unknowns) / noise, gaps.ravel() / noise)
