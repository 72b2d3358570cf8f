"""What a face's appearance says of its depth, which its landmarks alone hardly tell.

A linear regressor reads the traits, which are the principal components of the face's shape, from
three groups of features: the landmarks, the mesh network's inner layers, and the pattern of light
and shade. All three are the same for a face and its mirror image. The regressor in statistics.npz
was fitted to exactly these features, so a change to any number here needs a new fit.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from ...arrays import Floats, Ints, Mask
from ...geometry.alignment import align, multiquadric
from ...library.format import Library
from ...ramp import Ramp
from ...units import MM
from ...vision import landmarks as lm
from ...vision.masks import filled, grown
from ...vision.sighting import Sighting
from ..estimate import Estimate, Rows
from ..statistics import ShapeStatistics

# The shading is read on a grid over the average face, from its forehead to under its chin.
CELL = 2.5 * MM
ROWS, COLUMNS = np.arange(0.07, -0.095, -CELL), (np.arange(56) - 27.5) * CELL  # metres
BORDER = 1.5  # cells inside the outline that are left out, as the backdrop can reach them
WARP_WIDTH, WARP_SMOOTHING = 0.01, 0.3  # of the multiquadric that takes the grid to the photo
CUT, CUT_BLUR = 192, 0.8  # pixels across the face's window, and the blur that avoids aliasing
DARK_FLOOR = 12.0  # sRGB codes added before the logarithm, so that noise in the dark stays small
LIGHT_BLUR = 5  # cells: coarser changes in brightness are the light's
SHADE_RANGE = 2.0  # standard deviations at which shade levels off, so that brows do not dominate

STRAINS, WIDE_JAWS, SHUT_LIDS = 2, 25 * MM, Ramp(4 * MM, 1 * MM)
# Standard deviations; beyond this, the photo is unlike all that the regressor was fitted to.
LARGEST_TRAIT = 3.0
LEAST_PRECISION = 0.02  # of a trait that the regressor knows no better than the population does


@dataclass(frozen=True, eq=False)
class _Grid:
    landmarks: Ints  # (n,) a symmetric few, which carry the grid onto a photo
    warp: Floats  # (cells, n) from their pixels to the cells'
    on_face: Mask  # (rows, columns)


def appearance_of(sighting: Sighting, statistics: ShapeStatistics) -> list[Floats]:
    """The three flat groups of features, of a face whose landmarks were read."""
    face = sighting.face
    assert face.activations is not None
    points = align(face.points[: lm.MESH_COUNT], statistics.face)(face.points[: lm.MESH_COUNT])
    offsets = (points + points[lm.MIRROR[: lm.MESH_COUNT]] * [-1, 1, 1]) / 2 - statistics.face
    one_half = offsets[np.r_[lm.MIDLINE, lm.RIGHT]].ravel() / MM
    return [one_half, face.activations, _shading(sighting, _grid(statistics))]


def strains_of(points: Floats, teeth: Floats | None) -> Floats:
    """(STRAINS,) from 0 to about 1: how wide the jaws are apart, and how shut the eyes are.

    The regressor saw neither when it was fitted. It takes a dropped jaw for a long face.
    """
    metres = lm.metres_per_pixel(points)
    hollow = 0 if teeth is None else lm.lip_gap(points) * metres * (1 - teeth.sum())
    return np.array([hollow / WIDE_JAWS, SHUT_LIDS(lm.lid_gaps(points) * metres).mean()])


def raw_traits(sighting: Sighting, statistics: ShapeStatistics) -> Floats:
    """(traits,) as the regressor reads them."""
    features = np.concatenate([*appearance_of(sighting, statistics), [1]]).astype(np.float32)
    return features @ statistics.readout


def predict_traits(
    sighting: Sighting, statistics: ShapeStatistics, teeth: Floats | None = None
) -> Floats:
    """(traits,) of the face at rest, in standard deviations. `teeth` are a ParsedFace's."""
    drift = strains_of(sighting.face.points, teeth) @ statistics.drift
    return (raw_traits(sighting, statistics) - drift).clip(-LARGEST_TRAIT, LARGEST_TRAIT)


def trait_rows(estimate: Estimate, traits: Floats, statistics: ShapeStatistics) -> Rows:
    """The predicted traits as a measurement. They count from each library's own mean head.

    A prediction is already drawn towards the mean, and the fit will draw it there again. So the
    population's precision of 1 is taken out of it here.
    """
    by_mode = _traits_by_mode(estimate.model.library, statistics)
    precision, axes = np.linalg.eigh(statistics.precision.astype(float))
    root = np.sqrt((precision - 1).clip(LEAST_PRECISION))
    jacobian = root[:, None] * axes.T @ by_mode
    gap = precision / root * (traits @ axes) - jacobian @ estimate.identity
    return Rows(np.pad(jacobian, ((0, 0), (0, estimate.unknowns - len(estimate.identity)))), gap)


def _shading(sighting: Sighting, grid: _Grid) -> Floats:
    """From -1 to 1 in each cell of half of the face, as the sum of both halves."""
    window, pixels = sighting.face.window, grid.warp @ sighting.face.points[grid.landmarks, :2]
    places = (window.to_window(pixels) * CUT - 0.5).astype(np.float32)
    # Skin's own colour varies least in the red channel, which leaves the shading.
    red = cv2.GaussianBlur(sighting.pyramid.cut(window, CUT)[..., 0], (0, 0), CUT_BLUR)
    cells = cv2.remap(red, places.reshape(*grid.on_face.shape, 2), None, cv2.INTER_LINEAR)
    light = np.log(cells + DARK_FLOOR)
    light, weight = light + light[:, ::-1], grid.on_face.astype(float)
    light -= cv2.GaussianBlur(light * weight, (0, 0), LIGHT_BLUR) / (
        cv2.GaussianBlur(weight, (0, 0), LIGHT_BLUR) + 1e-6
    )
    shade = light[grid.on_face & (COLUMNS < 0)]
    return np.tanh(shade / (SHADE_RANGE * shade.std() + 1e-6))


@lru_cache(maxsize=2)
def _traits_by_mode(library: Library, statistics: ShapeStatistics) -> Floats:
    """(traits, modes)."""
    return statistics.traits @ library.landmarks.on(library.basis).reshape(len(library.basis), -1).T


@lru_cache(maxsize=2)
def _grid(statistics: ShapeStatistics) -> _Grid:
    thinned = np.r_[lm.RIGHT_EYE[::2], lm.OUTER_LIPS[::2], lm.RIGHT[::5]]
    right = np.r_[lm.MIDLINE, lm.RIGHT_JAW, lm.RIGHT_TEMPLE, thinned]
    used = np.unique(np.r_[right, lm.MIRROR[right]])
    cells = np.dstack(np.meshgrid(COLUMNS, ROWS)).reshape(-1, 2)
    centres = statistics.face[used, :2]
    warp = multiquadric(centres, np.eye(len(used)), cells, WARP_WIDTH, WARP_SMOOTHING)
    outline = (statistics.face[lm.OUTLINE, :2] - (COLUMNS[0], ROWS[0])) / (CELL, -CELL)
    inside = grown(filled(outline, (len(COLUMNS), len(ROWS))), -BORDER)
    return _Grid(used, warp, inside & inside[:, ::-1])
