"""Landmarks for a side view: a likely head's, once its profile lies on the photo's."""

import cv2
import numpy as np

from ..arrays import Floats, Ints
from ..geometry.alignment import align
from ..geometry.camera import FRONT
from ..library.format import Library
from ..vision import landmarks as lm
from ..vision.faces import Face
from ..vision.photo import Photo
from ..vision.regions import PIXELS_PER_MM, SIZE
from ..vision.side_view import SideView
from ..vision.sighting import Sighting

# Down the middle of the face, from the brow to the chin.
PROFILE = np.array(
    [9, 8, 168, 6, 197, 195, 5, 4, 1, 19, 94, 2, 164, 0, 11, 16, 17, 18, 200, 199, 175, 152]
)
KEYS = np.array([lm.COUNT, lm.NOSE_TIP, 13, lm.COUNT + 1])  # as a SideView has them
EAR_CANAL = np.array([0.07, 0.0, -0.005])


def side_sighting(library: Library, photo: Photo, view: SideView) -> Sighting:
    # A flat nose or full lips would settle wrongly on the mean profile, so several heads are tried.
    modes = library.landmarks.on(library.basis)
    heads = library.landmarks.on(library.mean)
    heads = heads + np.tensordot(_unlike_profiles(library.samples, modes), modes, 1)
    eyes = lm.RIGHT_EYE, lm.MIRROR[lm.RIGHT_EYE]
    pupils = [heads[:, eye].mean(1, keepdims=True).repeat(5, 1) for eye in eyes]
    ears = np.tile(EAR_CANAL * [view.side, 1, 1], (len(heads), 1, 1))
    between_eyes = heads[:, lm.EYES].mean(1, keepdims=True)
    heads = np.concatenate([heads, *pupils, between_eyes, ears], axis=1)

    turn = np.array([0, -view.side * np.pi / 2, 0])
    heads = heads @ (FRONT @ cv2.Rodrigues(turn)[0]).T

    def placed(head: Floats, which: Ints, target: Floats) -> Floats:
        move = align(head[which, :2], target)
        return np.column_stack([move(head[:, :2]), head[:, 2] * move.scale])

    def on_keys(head: Floats) -> Floats:
        return placed(head, KEYS, view.points)

    regions = Sighting(photo, Face(on_keys(heads[0])[: lm.COUNT], guessed=True)).regions
    # Where the photo ends, the face may go on: that is no edge, and not far from one either.
    person, backdrop = regions.person > 0.5, (regions.person <= 0.5) & (regions.pictured > 0)
    off_edge = sum(
        cv2.distanceTransform(np.uint8(~one), cv2.DIST_L2, 3) for one in (person, backdrop)
    )
    off_edge = np.where(
        regions.pictured, np.minimum(off_edge, 6 * PIXELS_PER_MM), 3 * PIXELS_PER_MM
    )
    fits = [
        (*_on_edge(regions.window.to_window(on_keys(head)[PROFILE, :2]) * SIZE, off_edge), head)
        for head in heads
    ]
    _, line, head = min(fits, key=lambda fit: fit[0])
    points = placed(head, PROFILE, regions.window.to_picture(line / SIZE))
    return Sighting(photo, Face(points[: lm.COUNT], guessed=True))


def _unlike_profiles(samples: Floats, modes: Floats) -> Floats:
    """The mean head's coefficients, then those at both ends of the main ways profiles differ."""
    lines = modes[:, PROFILE, 1:] - modes[:, PROFILE, 1:].mean(1, keepdims=True)
    ways = np.linalg.svd(lines.reshape(len(modes), -1), full_matrices=False)[0].T[:4]
    return np.vstack([samples.mean(0), 2 * ways, -2 * ways])


def _on_edge(line: Floats, off_edge: Floats) -> tuple[float, Floats]:
    """The (n, 2) line, shifted, turned and scaled a little to lie on the edge, and at what cost."""
    # As complex numbers, a turn and a scale are one product.
    points = line @ [1, 1j]
    shifts = np.arange(-12, 13, 1.5) * PIXELS_PER_MM
    shifts = (shifts + 1j * shifts[:, None]).ravel()
    changes = np.linspace(-0.24, 0.24, 9)
    changes = (changes + 1j * changes[:, None]).reshape(-1, 1)
    tried = points.mean() + (points - points.mean()) * np.exp(changes)[..., None] + shifts[:, None]
    row, column = (part.astype(np.intp).clip(0, SIZE - 1) for part in (tried.imag, tried.real))
    costs = (
        off_edge[row, column].mean(2)
        + 5 * abs(changes) ** 2
        + (abs(shifts) / (16 * PIXELS_PER_MM)) ** 2
    )
    best = tried.reshape(-1, len(line))[costs.argmin()]
    return float(costs.min()), np.column_stack([best.real, best.imag])
