"""Smoothing values over a surface, and continuing them to where they are not known."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from ..arrays import Floats, Ints

# Cotangent weights are kept positive, so that no value overshoots its neighbours, and finite, so
# that a sliver of a triangle does not tie two vertices together.
COTANGENTS = (0.02, 20)
LEAST_WEIGHT = 1e-7  # keeps the system solvable on a piece where nothing is known


@dataclass(frozen=True, eq=False)
class Membrane:
    count: int  # of all the mesh's vertices
    used: Ints  # those on this surface, in the order that is quickest to solve in
    areas: Floats  # (used,) square metres
    stiffness: sparse.csc_matrix  # the cotangent Laplacian

    def fit(self, values: Floats, weights: Floats, reach: float) -> Floats:
        """The (vertices, d) field near `values` where `weights` is 1, blurred over `reach` metres.

        Where the weight is 0 it is as smooth as can be. It runs on across UV seams.
        """
        pull = (weights[self.used] + LEAST_WEIGHT) * self.areas / reach**2
        system = self.stiffness + sparse.diags(pull)
        solver = _factorised(system, "NATURAL")
        field = np.zeros((self.count, values.shape[1]), np.float32)
        field[self.used] = solver.solve(values[self.used] * pull[:, None])
        return field


def membrane_over(vertices: Floats, triangles: Ints) -> Membrane:
    count, corners = len(vertices), vertices[triangles].astype(float)
    after, before = np.roll(corners, -1, axis=1) - corners, np.roll(corners, 1, axis=1) - corners
    doubled = np.linalg.norm(np.cross(after[:, 0], before[:, 0]), axis=1) + 1e-14
    cotangents = ((after * before).sum(2) / doubled[:, None]).clip(*COTANGENTS)
    opposite = np.roll(triangles, -1, axis=1).ravel(), np.roll(triangles, 1, axis=1).ravel()
    links = sparse.csr_matrix((cotangents.ravel() / 2, opposite), (count, count))
    used = np.unique(triangles)
    areas = np.bincount(triangles.ravel(), np.repeat(doubled / 6, 3), count).astype(float)
    stiffness = csgraph.laplacian((links + links.T)[used][:, used]).tocsc()
    order = np.argsort(
        _factorised(stiffness + sparse.diags(areas[used] + 1), "MMD_AT_PLUS_A").perm_c
    )
    return Membrane(count, used[order], areas[used[order]], stiffness[order][:, order].tocsc())


def _factorised(system: sparse.spmatrix, order: str) -> linalg.SuperLU:
    """The system is symmetric and positive, and too sparse to gain from dense blocks."""
    symmetric = {"SymmetricMode": True}
    return linalg.splu(system.tocsc(), order, 0, relax=1, panel_size=1, options=symmetric)
