"""Landmarks for a side view: the mean head's, once its profile lies on the photo's."""

from itertools import product

import cv2
import numpy as np

from ..arrays import Floats
from ..geometry.alignment import align
from ..geometry.camera import FRONT
from ..library.format import Library
from ..vision import landmarks as lm
from ..vision.faces import Face
from ..vision.photo import Photo
from ..vision.regions import MM, SIZE
from ..vision.side_view import SideView
from ..vision.sighting import Sighting

# Down the middle of the face, from the brow to the chin.
PROFILE = np.array([9, 8, 168, 6, 197, 195, 5, 4, 1, 19, 94, 2, 164, 0, 11, 16, 17, 18, 200, 199, 175, 152])
EAR_CANAL = np.array([0.0, 0.0, -0.005])


def side_sighting(library: Library, photo: Photo, view: SideView) -> Sighting:
    places = library.landmarks.on(library.mean)
    pupils = [np.tile(places[eye].mean(0), (5, 1)) for eye in (lm.RIGHT_EYE, lm.MIRROR[lm.RIGHT_EYE])]
    turn = FRONT @ cv2.Rodrigues(np.array([0, -view.side * np.pi / 2, 0]))[0]
    points = np.vstack([places, *pupils]) @ turn.T
    keys = np.vstack([points[[468, lm.NOSE_TIP, 13]], turn @ EAR_CANAL])

    def placed(source: Floats, target: Floats) -> Sighting:
        move = align(source[:, :2], target)
        return Sighting(photo, Face(np.column_stack([move(points[:, :2]), points[:, 2] * move.scale])))

    rough = placed(keys, view.points)
    regions = rough.regions
    inside = (regions.person > 0.5).astype(np.uint8)
    off_edge = cv2.distanceTransform(inside, cv2.DIST_L2, 3) + cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3)
    # As complex numbers, a turn and a scale are one product.
    line = (regions.window.to_window(rough.face.points[PROFILE, :2]) * SIZE) @ [1, 1j]
    shifts = np.arange(-18, 19, 1.5) * MM
    shifts = (shifts + 1j * shifts[:, None]).ravel()
    best = np.inf, line
    for growth, angle in product(np.linspace(-0.24, 0.24, 9), np.linspace(-0.24, 0.24, 9)):
        tried = line.mean() + (line - line.mean()) * np.exp(growth + 1j * angle) + shifts[:, None]
        row, column = (part.astype(np.intp).clip(0, SIZE - 1) for part in (tried.imag, tried.real))
        costs = np.minimum(off_edge[row, column], 6 * MM).mean(1) / np.exp(growth) + 3 * (growth**2 + angle**2) + (abs(shifts) / (30 * MM)) ** 2
        best = min(best, (costs.min(), tried[costs.argmin()]), key=lambda one: one[0])
    return placed(points[PROFILE], regions.window.to_picture(np.column_stack([best[1].real, best[1].imag]) / SIZE))
