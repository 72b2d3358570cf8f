"""Correcting the mean head by the outlines that were traced in London's side photos.

The fit to five views smooths over what all faces share and the scans' sliders lack, such as the
sharp angle under the nose.
"""

import json
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from face_from_photo.core.arrays import Floats
from face_from_photo.core.geometry.mesh import SurfacePoints, unit
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import Library
from face_from_photo.core.shape.solver import System
from face_from_photo.core.units import MM
from face_from_photo.core.vision import landmarks as lm

ROW = 0.25e-3  # metres between the outline's points
NOISE = 3e-3  # of each traced point; large, as neighbouring points err together
OUTLIER = 1e-3  # metres: a traced point that is further from the outline counts for less
HALF_WIDTH = 20  # mm either side of the midline, within which the outline is sought
NORMAL_BLUR = 4  # rows, so that the mesh's facets do not show in the outline's normals
ALIGNING_ROUNDS = 20  # of laying the traced outline on the head's
SLIDER_SPREAD = 0.08  # the standard deviation of each slider's correction
OWN_CHANGE = 1.2  # and that of each mode, in one person's refinement
USUAL_MOVE = 1e-4  # metres, over the whole head: what the outlines do not show should stay


def read_traced(london: Path) -> dict[str, list[Floats]]:
    """Each person's outlines, as (n, 2) metres up and forward from the tip of the nose."""
    traced = json.loads((london / "profiles.json").read_text())
    return {name: [np.array(one)[:, ::-1] / 1000 for one in both] for name, both in traced.items()}


def outline_cost(library: Library, sliders: Floats, head: Floats, traced: Floats) -> System:
    """Over (sliders, vertices, 3) changes to a head. The outline stays where it fits best now.

    Were it free to follow, the middle of the face could sink between the cheeks at no cost.
    """
    places = _outline(library, head)
    line = places.on(head)[:, 1:]
    normals = unit(np.gradient(gaussian_filter1d(line, NORMAL_BLUR, axis=0), axis=0))[:, ::-1] * [
        1,
        -1,
    ]
    points, tree = traced + line[line[:, 1].argmax()], KDTree(line)
    for _ in range(ALIGNING_ROUNDS):
        nearest, arms = tree.query(points)[1], points - points.mean(0)
        # A scale, a turn and two shifts.
        motions = np.stack([arms, arms[:, ::-1] * [-1, 1], *(0 * arms + np.eye(2)[:, None])])
        gaps = ((points - line[nearest]) * normals[nearest]).sum(1)
        weights = (1 + (gaps / OUTLIER) ** 2) ** -0.25 / NOISE
        free = (motions * normals[nearest]).sum(2).T * weights[:, None]
        points = points - np.tensordot(np.linalg.lstsq(free, gaps * weights, None)[0], motions, 1)
    jacobian = (places[nearest].on(sliders)[..., 1:] * normals[nearest]).sum(2).T * weights[:, None]
    return System(jacobian.T @ jacobian, jacobian.T @ (gaps * weights))


def correction(sliders: Floats, costs: list[System]) -> Floats:
    """The (sliders,) change that suits all the outlines best."""
    moves = sliders.reshape(len(sliders), -1) / USUAL_MOVE
    prior = np.eye(len(sliders)) / SLIDER_SPREAD**2 + moves @ moves.T / sliders.shape[1]
    total = sum(costs, System(prior, 0 * costs[0].vector))
    return np.linalg.solve(total.matrix, total.vector)


def refinement(costs: list[System], corrected: Floats, to_sliders: Floats) -> Floats:
    """The (modes,) change that one person's outlines ask for, once the mean is `corrected`."""
    matrix, vector = np.eye(len(to_sliders)) / OWN_CHANGE**2, np.zeros(len(to_sliders))
    for cost in costs:
        matrix += to_sliders @ cost.matrix @ to_sliders.T
        vector += to_sliders @ (cost.vector - cost.matrix @ corrected)
    return np.linalg.solve(matrix, vector)


def _outline(library: Library, head: Floats) -> SurfacePoints:
    """The foremost place in each row, from the forehead to under the chin."""
    top, bottom = library.landmarks[np.array([lm.FOREHEAD, lm.CHIN])].on(head)[:, 1]
    points = (head - [-HALF_WIDTH * MM, top, 10]) / [MM, -ROW, -1]
    fragments = rasterise(points, library.skin, (2 * HALF_WIDTH, int((top - bottom) / ROW)))
    columns = fragments.image(fragments.depth, np.inf).argmin(1)
    index = fragments.image(np.arange(len(fragments.pixels)))[np.arange(len(columns)), columns]
    return SurfacePoints(library.skin[fragments.triangles[index]], fragments.weights[index])
