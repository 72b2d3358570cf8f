"""Landmarks for a side view: those of a likely head, once its profile lies on the photo's outline.

`vision.side_view` places the face roughly, which is where the search starts.
"""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Floats, Ints
from ..geometry.alignment import align
from ..geometry.camera import FRONT
from ..library.format import Library
from ..vision import landmarks as lm
from ..vision.crops.placement import USED
from ..vision.face_mesh import Face
from ..vision.head_window import PIXELS_PER_MM, SIZE
from ..vision.photo import Photo
from ..vision.regions import Regions
from ..vision.side_view import SideView
from ..vision.sighting import Sighting

# Down the middle of the face, from the brow to the chin.
PROFILE = np.array(
    [9, 8, 168, 6, 197, 195, 5, 4, 1, 19, 94, 2, 164, 0, 11, 16, 17, 18, 200, 199, 175, 152]
)
PLACED = lm.MULTI_PIE[USED]  # the landmarks that a SideView's points stand for
# A flat nose or full lips would settle wrongly on the mean profile. So heads are also tried at this
# many deviations along each of the main ways in which profiles differ.
DEVIATIONS, PROFILE_AXES = 2, 4
# A point's distance from the outline counts up to this, so that a fringe or a beard cannot drag the
# rest. Beyond the photo's border the face may go on, and a point there counts half as much.
FAR_OFF = 6 * PIXELS_PER_MM
# The search moves the profile by these pixels along each axis, and by these changes of its log size
# and of its roll in radians.
SHIFTS = np.arange(-12, 13, 1.5) * PIXELS_PER_MM
SIZES, ROLLS = np.linspace(-0.12, 0.12, 9), np.linspace(-0.24, 0.24, 9)
# A straight stretch of outline fits anywhere, so leaving the start has a cost. Each of these costs
# as much as lying one pixel off the outline. On London, the outline says little more about the size
# than the start does.
COSTLY_SHIFT, COSTLY_SIZE, COSTLY_ROLL = 16 * PIXELS_PER_MM, 0.16, 0.45


def side_sighting(library: Library, photo: Photo, view: SideView) -> Sighting:
    turn = Rotation.from_euler("y", -view.side * np.pi / 2).as_matrix()
    heads = _likely_landmarks(library) @ (FRONT @ turn).T
    starts = [_placed(head, PLACED, view.points) for head in heads]
    regions = Sighting(photo, Face(starts[0], guessed=True)).regions
    off_outline = _distances_from_outline(regions)
    fits = [
        (*_onto_outline(regions.window.to_window(head[PROFILE, :2]) * SIZE, off_outline), head)
        for head in starts
    ]
    _, line, head = min(fits, key=lambda fit: fit[0])
    points = _placed(head, PROFILE, regions.window.to_picture(line / SIZE))
    return Sighting(photo, Face(points, guessed=True))


def _likely_landmarks(library: Library) -> Floats:
    """(heads, COUNT, 3): of the mean head, then of heads with the most unlike profiles."""
    modes = library.landmarks.on(library.basis)
    lines = modes[:, PROFILE, 1:] - modes[:, PROFILE, 1:].mean(1, keepdims=True)
    axes = np.linalg.svd(lines.reshape(len(modes), -1), full_matrices=False)[0].T[:PROFILE_AXES]
    coefficients = np.vstack([library.samples.mean(0), DEVIATIONS * axes, -DEVIATIONS * axes])
    heads = library.landmarks.on(library.mean) + np.tensordot(coefficients, modes, 1)
    # A library has no landmarks on the irises, so all of an iris's go to the middle of its eye.
    eyes = lm.RIGHT_EYE, lm.MIRROR[lm.RIGHT_EYE]
    irises = [heads[:, eye].mean(1, keepdims=True).repeat(len(lm.RIGHT_IRIS), 1) for eye in eyes]
    return np.concatenate([heads, *irises], axis=1)


def _placed(head: Floats, which: Ints, target: Floats) -> Floats:
    """(n, 3) landmarks, moved in the picture's plane until `which` are nearest to the target."""
    move = align(head[which, :2], target)
    return np.column_stack([move(head[:, :2]), head[:, 2] * move.scale])


def _distances_from_outline(regions: Regions) -> Floats:
    """(SIZE, SIZE) pixels to the edge between the person and the backdrop, up to FAR_OFF."""
    person, backdrop = regions.person > 0.5, (regions.person <= 0.5) & (regions.pictured > 0)
    distances = sum(
        cv2.distanceTransform(np.uint8(~one), cv2.DIST_L2, 3) for one in (person, backdrop)
    )
    return np.where(regions.pictured, np.minimum(distances, FAR_OFF), FAR_OFF / 2)


def _onto_outline(line: Floats, off_outline: Floats) -> tuple[float, Floats]:
    """The least cost of laying an (n, 2) line on the outline, and the line as it then lies."""
    # As complex numbers, a turn and a scale are one product.
    points = line @ [1, 1j]
    shifts = (SHIFTS + 1j * SHIFTS[:, None]).ravel()
    changes = (SIZES + 1j * ROLLS[:, None]).reshape(-1, 1)
    tried = points.mean() + (points - points.mean()) * np.exp(changes)[..., None] + shifts[:, None]
    row, column = (part.astype(np.intp).clip(0, SIZE - 1) for part in (tried.imag, tried.real))
    # Over the line's size, or a smaller one would always fit better.
    costs = off_outline[row, column].mean(2) / np.exp(changes.real)
    costs += (changes.real / COSTLY_SIZE) ** 2 + (changes.imag / COSTLY_ROLL) ** 2
    costs += abs(shifts / COSTLY_SHIFT) ** 2
    best = tried.reshape(-1, len(line))[costs.argmin()]
    return float(costs.min()), np.column_stack([best.real, best.imag])
