"""The identity as a mix of sample heads, with weights that sum to one."""

import numpy as np

from ..arrays import Floats
from ..manifold.neighbourhoods import Adaptive
from ..manifold.reconstruction import alle_weights, paper_weights, pca_weights
from ..vision import landmarks as lm
from ..vision.face_mesh import Face
from .estimate import Estimate
from .evidence.landmarks import MM, bias_terms, landmark_gaps, surface_points
from .evidence.priors import size_rows
from .solver import System
from .statistics import ShapeStatistics

PCA_VECTORS = 20  # the most that Zhang and Zhuang try


def mix_by_alle(estimate: Estimate, system: System) -> Floats:
    """The identity by ALLE, from evidence with the poses and expressions in use factored out."""
    samples, everything = estimate.model.library.samples, np.arange(estimate.unknowns)
    free = [everything[estimate.pose_columns(n)] for n in range(len(estimate.poses))]
    free += [
        everything[estimate.expression_columns(n)][values > 0]
        for n, values in enumerate(estimate.expressions)
    ]
    left = system.reduced(everything[: samples.shape[1]], np.concatenate(free))
    precision, axes = np.linalg.eigh(left.matrix)
    informative = precision > 0.01
    root, axes = np.sqrt(precision[informative]), axes[:, informative]
    point = estimate.identity @ axes * root + left.vector @ axes / root
    return alle_weights(point, samples @ axes * root) @ samples


def mix_by_baseline(
    estimate: Estimate, face: Face, statistics: ShapeStatistics, method: str
) -> Floats:
    """The identity from the main photo's 52 points alone, by the `paper`'s steps or by `pca`."""
    library, pose, modes = estimate.model.library, estimate.poses[0], len(estimate.identity)
    places = surface_points(estimate, 0)[0]
    gaps = landmark_gaps(estimate, 0, face.points, places) - np.tensordot(
        bias_terms(estimate, 0), statistics.bias, 1
    )
    jacobian = pose.upright @ estimate.linearise(0, places[lm.PAPER])[1] / (pose.scale * MM)
    jacobian, gaps = jacobian[:, :2].reshape(-1, estimate.unknowns), gaps[lm.PAPER, :2].ravel()
    # Leaving out what the pose can explain brings the photo and all samples into one frame.
    moves = np.linalg.qr(jacobian[:, estimate.pose_columns(0)][:, :-1])[0]
    aligned = np.eye(len(gaps)) - moves @ moves.T
    features = library.samples @ (aligned @ jacobian[:, :modes]).T
    point = aligned @ (jacobian[:, :modes] @ estimate.identity + gaps)
    # That leaves the size open, which the photo cannot tell either: the head keeps the usual one.
    features = np.column_stack(
        [features, library.samples @ size_rows(estimate).jacobian[0, :modes]]
    )
    point = np.r_[point, 0]
    if method == "paper":
        rule = Adaptive(dimensions=library.embedding.shape[1])
        return paper_weights(point, features, library.embedding, rule) @ library.samples
    spread = np.linalg.norm(library.basis.reshape(modes, -1), axis=1)
    return pca_weights(point, features, library.samples * spread, PCA_VECTORS) @ library.samples
