"""Expressing a population of scanned heads in MakeHuman's sliders."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from face_from_photo.core.arrays import Floats, Ints
from face_from_photo.core.geometry.mesh import vertex_normals
from face_from_photo.core.geometry.surface import closest_points, edge_graph, mean_laplacian
from face_from_photo.core.library.format import Library
from face_from_photo.core.vision import landmarks as lm

# The landmarks that sit on a visible edge, and so mean the same on both meshes.
FEATURES = np.r_[lm.EYES, lm.INNER_LIPS, 98, 327, 64, 294, lm.NOSE_TIP, lm.CHIN]
SLIDING = 0.3  # how much a miss along the skin counts, beside one through it
# Metres of miss, summed in squares over the vertices, that one unit of a slider must save. The
# mean head is held more firmly, as every sample starts from it.
MEAN_RIDGE, MODE_RIDGE = 0.005, 0.002
STIFFNESS = (300, 100, 30, 10, 3, 1)  # of the wrap that finds matching places, round by round


@dataclass(frozen=True, eq=False)
class Registration:
    ours: Library
    sliders: Floats  # (sliders, vertices, 3)
    outer: Ints  # the vertices that are matched
    weights: Floats  # (outer, 1)
    wrinkling: Floats  # (sliders, sliders) the cost of bending the surface

    def solve(
        self, moves: Floats, pins: Floats, normals: Floats, ridge: float
    ) -> tuple[Floats, Floats]:
        """The (n, sliders) values for (n, outer, 3) and (n, features, 3) moves, and the heads made.

        The head may also shift and turn, which costs nothing.
        """
        mean = self.ours.mean
        shifts = [np.broadcast_to(axis, mean.shape) for axis in np.eye(3)]
        freedoms = np.concatenate(
            [self.sliders, shifts, [np.cross(axis, mean) for axis in np.eye(3)]]
        )

        def rows(on_skin: Floats, on_features: Floats) -> Floats:
            through = (on_skin * normals).sum(-1, keepdims=True)
            parts = through * self.weights, on_skin * self.weights * SLIDING, on_features * 1.5
            return np.hstack([part.reshape(len(part), -1) for part in parts])

        design = rows(freedoms[:, self.outer], self.ours.landmarks[FEATURES].on(freedoms))
        penalty = np.pad(self.wrinkling + ridge**2 * np.eye(len(self.sliders)), (0, 6))
        values = np.linalg.solve(design @ design.T + penalty, design @ rows(moves, pins).T).T
        return values[:, : len(self.sliders)], mean + np.tensordot(values, freedoms, 1)

    def wrap(self, head: Floats, gaps: Floats, features: Floats, stiffness: float) -> Floats:
        """Close (outer, 3) gaps and meet the features by a smooth, free displacement."""
        laplacian = 6 * mean_laplacian(self.ours.skin, len(head)) + 1e-6 * sparse.identity(
            len(head)
        )
        pins = self.ours.landmarks[FEATURES]
        places = np.repeat(np.arange(len(FEATURES)), 3), pins.vertices.ravel()
        pin = 4 * sparse.csr_matrix((pins.weights.ravel(), places), (len(FEATURES), len(head)))
        pull = sparse.identity(len(head), format="csr")[self.outer]
        system = stiffness * laplacian + pull.T @ pull + pin.T @ pin
        forces = pull.T @ gaps + pin.T @ (4 * features - pin @ head)
        return np.asarray(head + linalg.splu(system.tocsc()).solve(forces))


def fit_sliders(ours: Library, sliders: Floats, scans: Library) -> tuple[Floats, Floats]:
    """The (sliders,) that make our mean head theirs, and the (modes, sliders) of their modes."""
    outer = np.unique(ours.skin)
    outer = outer[ours.openness[outer] > 0.3]
    # Sparse parts such as the skull count by their spacing, and the ears' many folds count less.
    lengths = edge_graph(ours.mean, ours.skin)
    spacing = (lengths @ np.ones(len(ours.mean)))[outer] / lengths.getnnz(1)[outer]
    weights = np.sqrt(np.minimum(spacing, 0.008) / 0.004) * (1 - 0.6 * ours.ears[outer])
    # Ears and necks match worst, and sliders that chase the misses there leave them crumpled.
    laplacian = mean_laplacian(ours.skin, len(ours.mean))
    stiff = 0.5 + 5 * ours.ears + 2 * (ours.mean[:, 1] < ours.mean[outer, 1].min() + 0.05)
    bends = np.array([(laplacian @ slider * stiff[:, None])[outer].ravel() for slider in sliders])
    registration = Registration(ours, sliders, outer, weights[:, None], bends @ bends.T)

    surface = scans.skin[scans.openness[scans.skin].min(1) > 0.15]
    own_features = ours.landmarks[FEATURES].on(ours.mean)
    target = scans.mean + (own_features - scans.landmarks[FEATURES].on(scans.mean)).mean(0)
    features, normals = scans.landmarks[FEATURES].on(target), vertex_normals(target, scans.skin)
    head = own_features.mean(0) + (ours.mean - own_features.mean(0)) * 1.07
    for stiffness in STIFFNESS:
        gaps = closest_points(target, surface, head[outer], step=2e-3).on(target) - head[outer]
        wrapped = registration.wrap(head, gaps, features, stiffness)
        matches = closest_points(target, surface, wrapped[outer], step=1e-3)
        moves, pins = matches.on(target) - ours.mean[outer], features - own_features
        (mean,), (head,) = registration.solve(
            moves[None], pins[None], matches.on(normals), MEAN_RIDGE
        )
        miss = abs(((head[outer] - matches.on(target)) * matches.on(normals)).sum(1))
        print(f"the mean head is {miss.mean() * 1e3:.2f} mm from the scans'")
    pins = scans.landmarks[FEATURES].on(scans.basis)
    return mean, registration.solve(matches.on(scans.basis), pins, matches.on(normals), MODE_RIDGE)[
        0
    ]
