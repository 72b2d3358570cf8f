"""What a face's looks say of its depth, which its landmarks alone hardly tell.

A linear regressor reads the main traits of shape from the landmarks, the mesh network's inner
layers and the pattern of light and shade. All three are the same for a face and its mirror image.
"""

from functools import lru_cache

import cv2
import numpy as np

from ...arrays import Floats, Ints, Mask
from ...geometry.alignment import align, multiquadric
from ...library.format import Library
from ...vision import landmarks as lm
from ...vision.masks import filled, grown
from ...vision.sighting import Sighting
from ..estimate import Estimate, Rows
from ..statistics import ShapeStatistics

CELL = 0.0025  # metres, of the flattened face
ROWS, COLUMNS = np.arange(0.07, -0.095, -CELL), (np.arange(56) - 27.5) * CELL
LIGHT_BLUR = 5  # cells: coarser changes in brightness are the light's
CUT = 192
LARGEST_TRAIT = (
    3.0  # standard deviations; beyond this, the photo is unlike all that were learned from
)


def appearance_of(sighting: Sighting, statistics: ShapeStatistics) -> list[Floats]:
    """Three flat groups of features."""
    face, window = sighting.face, sighting.face.window
    assert face.activations is not None
    points = align(face.points[: lm.MESH_COUNT], statistics.face)(face.points[: lm.MESH_COUNT])
    points = (points + points[lm.MIRROR[: lm.MESH_COUNT]] * [-1, 1, 1]) / 2 - statistics.face

    pins, warp, inside = _flattening(statistics)
    places = (window.to_window(warp @ face.points[pins, :2]) * CUT - 0.5).astype(np.float32)
    red = cv2.GaussianBlur(sighting.pyramid.cut(window, CUT)[..., 0], (0, 0), 0.8)
    flat = np.log(cv2.remap(red, places.reshape(*inside.shape, 2), None, cv2.INTER_LINEAR) + 12.0)
    flat, weight = flat + flat[:, ::-1], inside.astype(float)
    flat -= cv2.GaussianBlur(flat * weight, (0, 0), LIGHT_BLUR) / (
        cv2.GaussianBlur(weight, (0, 0), LIGHT_BLUR) + 1e-6
    )
    shade = flat[inside & (COLUMNS < 0)]
    return [
        points[np.r_[lm.MIDLINE, lm.RIGHT]].ravel() * 1000,
        face.activations,
        np.tanh(shade / (2 * shade.std() + 1e-6)),
    ]


def predict_traits(sighting: Sighting, statistics: ShapeStatistics) -> Floats:
    traits = (
        np.concatenate([*appearance_of(sighting, statistics), [1]]).astype(np.float32)
        @ statistics.readout
    )
    return traits.clip(-LARGEST_TRAIT, LARGEST_TRAIT)


def trait_rows(estimate: Estimate, traits: Floats, statistics: ShapeStatistics) -> Rows:
    """The prediction as a measurement, with the library's prior, which it already holds, taken out.

    Traits count from each library's own mean head.
    """
    by_mode = _traits_by_mode(estimate.model.library, statistics)
    precision, axes = np.linalg.eigh(statistics.precision.astype(float))
    root = np.sqrt((precision - 1).clip(0.02))
    jacobian = root[:, None] * axes.T @ by_mode
    gap = precision / root * (traits @ axes) - jacobian @ estimate.identity
    return Rows(np.pad(jacobian, ((0, 0), (0, estimate.unknowns - len(estimate.identity)))), gap)


@lru_cache(maxsize=2)
def _traits_by_mode(library: Library, statistics: ShapeStatistics) -> Floats:
    return statistics.traits @ library.landmarks.on(library.basis).reshape(len(library.basis), -1).T


@lru_cache(maxsize=2)
def _flattening(statistics: ShapeStatistics) -> tuple[Ints, Floats, Mask]:
    """Some landmarks; the matrix from those to a grid over the average face; the cells on it."""
    pins = np.r_[
        lm.MIDLINE,
        lm.RIGHT_JAW,
        lm.RIGHT_TEMPLE,
        lm.RIGHT_EYE[::2],
        lm.OUTER_LIPS[::2],
        lm.RIGHT[::5],
    ]
    pins = np.unique(np.r_[pins, lm.MIRROR[pins]])
    cells = np.dstack(np.meshgrid(COLUMNS, ROWS)).reshape(-1, 2)
    warp = multiquadric(statistics.face[pins, :2], np.eye(len(pins)), cells, 0.01, 0.3)
    outline = (statistics.face[lm.OUTLINE, :2] - (COLUMNS[0], ROWS[0])) / (CELL, -CELL)
    inside = grown(filled(outline, (len(COLUMNS), len(ROWS))), -1.5)
    return pins, warp, inside & inside[:, ::-1]
