"""The points that a finished head is labelled with."""

import numpy as np

from ..arrays import Floats
from ..geometry.mesh import SurfacePoints
from ..library.format import Library
from ..units import MM
from ..vision import landmarks as lm


def labels_of(library: Library) -> SurfacePoints:
    """Multi-PIE's 68 points, then the right pupil and the left."""
    points = library.landmarks[lm.MULTI_PIE]
    vertices, weights = [points.vertices], [points.weights]
    for eye, side in enumerate(lm.SIDES):
        if library.eyeballs:  # the pupil is in the middle of the foremost quad, so on its diagonal
            front = library.eyeballs[eye][np.argsort(-library.mean[library.eyeballs[eye], 2])[:4]]
            ends = front[np.argsort(library.mean[front, :2].sum(1))[[0, 3]]]
        else:  # without eyeballs, it is halfway between the lids
            ends = library.landmarks.vertices[side[lm.RIGHT_LID_MIDDLES], 0]
        vertices.append(ends[None, [0, 1, 1]])
        weights.append(np.array([[0.5, 0.5, 0.0]]))
    return SurfacePoints(np.vstack(vertices), np.vstack(weights))


def eye_distance(labels: SurfacePoints, vertices: Floats) -> float:
    """Millimetres between the pupils."""
    right, left = labels.on(vertices)[-2:]
    return float(np.linalg.norm(left - right)) / MM
