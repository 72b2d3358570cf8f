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
ANCHORS = np.r_[lm.EYES, lm.INNER_LIPS, lm.NOSE_WINGS[:4], lm.NOSE_TIP, lm.CHIN]
SLIDING = 0.3  # how much a miss along the skin counts, beside one through it
# Metres of miss, summed in squares over the vertices, that one unit of a slider must save. The
# mean head is held more firmly, as every sample starts from it.
MEAN_RIDGE, MODE_RIDGE = 0.005, 0.002
STIFFNESS = (300, 100, 30, 10, 3, 1)  # of the wrap that finds matching places, round by round
WRAP_STIFFNESS = 6  # what those are multiplied by
ANCHOR_WEIGHT, WRAP_ANCHOR_WEIGHT = 1.5, 4  # beside a vertex, for the sliders and for the wrap
FIRST_SCALE = 1.07  # our mean head is enlarged by this before the first round
ROUGH_STEP, FINE_STEP = 2e-3, 1e-3  # metres to which places are matched before the wrap and after
# Skin that sees less of the sky is inside the head and is not matched: ours, and that of the scans.
OUR_OPENNESS, THEIR_OPENNESS = 0.3, 0.15
USUAL_EDGE, LONGEST_EDGE = 0.004, 0.008  # metres of spacing for a weight of 1, and for the most
EAR_DISCOUNT = 0.6  # of that weight is taken off on the ears
# What a bend costs everywhere, and how much more on the ears and on this many metres of the neck.
BEND, EAR_BEND, NECK_BEND, NECK_HEIGHT = 0.5, 5, 2, 0.05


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
        """The (n, sliders) values for (n, outer, 3) and (n, anchors, 3) moves, and the heads made.

        The head may also shift and turn, which costs nothing.
        """
        mean = self.ours.mean
        shifts = [np.broadcast_to(axis, mean.shape) for axis in np.eye(3)]
        freedoms = np.concatenate(
            [self.sliders, shifts, [np.cross(axis, mean) for axis in np.eye(3)]]
        )

        def rows(on_skin: Floats, on_anchors: Floats) -> Floats:
            through = (on_skin * normals).sum(-1, keepdims=True)
            parts = (
                through * self.weights,
                on_skin * self.weights * SLIDING,
                on_anchors * ANCHOR_WEIGHT,
            )
            return np.hstack([part.reshape(len(part), -1) for part in parts])

        design = rows(freedoms[:, self.outer], self.ours.landmarks[ANCHORS].on(freedoms))
        penalty = np.pad(self.wrinkling + ridge**2 * np.eye(len(self.sliders)), (0, 6))
        values = np.linalg.solve(design @ design.T + penalty, design @ rows(moves, pins).T).T
        return values[:, : len(self.sliders)], mean + np.tensordot(values, freedoms, 1)

    def wrap(self, head: Floats, gaps: Floats, anchors: Floats, stiffness: float) -> Floats:
        """Close (outer, 3) gaps and meet the anchors by a smooth, free displacement."""
        laplacian = WRAP_STIFFNESS * mean_laplacian(self.ours.skin, len(head))
        laplacian += 1e-6 * sparse.identity(len(head))
        pins = self.ours.landmarks[ANCHORS]
        places = np.repeat(np.arange(len(ANCHORS)), 3), pins.vertices.ravel()
        weights = WRAP_ANCHOR_WEIGHT * pins.weights.ravel()
        pin = sparse.csr_matrix((weights, places), (len(ANCHORS), len(head)))
        pull = sparse.identity(len(head), format="csr")[self.outer]
        system = stiffness * laplacian + pull.T @ pull + pin.T @ pin
        forces = pull.T @ gaps + pin.T @ (WRAP_ANCHOR_WEIGHT * anchors - pin @ head)
        return np.asarray(head + linalg.splu(system.tocsc()).solve(forces))


def fit_sliders(ours: Library, sliders: Floats, scans: Library) -> tuple[Floats, Floats]:
    """The (sliders,) that make our mean head theirs, and the (modes, sliders) of their modes."""
    outer = np.unique(ours.skin)
    outer = outer[ours.openness[outer] > OUR_OPENNESS]
    # Sparse parts such as the skull count by their spacing, and the ears' many folds count less.
    lengths = edge_graph(ours.mean, ours.skin)
    spacing = (lengths @ np.ones(len(ours.mean)))[outer] / lengths.getnnz(1)[outer]
    weights = np.sqrt(np.minimum(spacing, LONGEST_EDGE) / USUAL_EDGE)
    weights *= 1 - EAR_DISCOUNT * ours.ears[outer]
    # Ears and necks match worst, and sliders that chase the misses there leave them crumpled.
    laplacian = mean_laplacian(ours.skin, len(ours.mean))
    on_neck = ours.mean[:, 1] < ours.mean[outer, 1].min() + NECK_HEIGHT
    stiff = BEND + EAR_BEND * ours.ears + NECK_BEND * on_neck
    bends = np.array([(laplacian @ slider * stiff[:, None])[outer].ravel() for slider in sliders])
    registration = Registration(ours, sliders, outer, weights[:, None], bends @ bends.T)

    surface = scans.skin[scans.openness[scans.skin].min(1) > THEIR_OPENNESS]
    own_anchors = ours.landmarks[ANCHORS].on(ours.mean)
    target = scans.mean + (own_anchors - scans.landmarks[ANCHORS].on(scans.mean)).mean(0)
    anchors, normals = scans.landmarks[ANCHORS].on(target), vertex_normals(target, scans.skin)
    head = own_anchors.mean(0) + (ours.mean - own_anchors.mean(0)) * FIRST_SCALE
    for stiffness in STIFFNESS:
        gaps = closest_points(target, surface, head[outer], ROUGH_STEP).on(target) - head[outer]
        wrapped = registration.wrap(head, gaps, anchors, stiffness)
        matches = closest_points(target, surface, wrapped[outer], FINE_STEP)
        moves, pins = matches.on(target) - ours.mean[outer], anchors - own_anchors
        (mean,), (head,) = registration.solve(
            moves[None], pins[None], matches.on(normals), MEAN_RIDGE
        )
        miss = abs(((head[outer] - matches.on(target)) * matches.on(normals)).sum(1))
        print(f"the mean head is {miss.mean() * 1e3:.2f} mm from the scans'")
    pins = scans.landmarks[ANCHORS].on(scans.basis)
    modes, _ = registration.solve(matches.on(scans.basis), pins, matches.on(normals), MODE_RIDGE)
    return mean, modes
