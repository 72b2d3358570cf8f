"""Meshes made of grids of points: sheets of cloth, and bars that are swept along a path."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..geometry.mesh import Topology, unit

# A bar's section, one unit across and deep: a square whose corners are cut.
SECTION = np.array([(5, 3), (5, -3), (3, -5), (-3, -5), (-5, -3), (-5, 3), (-3, 5), (3, 5)]) / 10
QUAD = np.array([[0, 1, 1, 0], [0, 0, 1, 1]])  # the steps to its corners: in rings, and along one
WELD = 1e-6  # metres within which vertices share a place


@dataclass(frozen=True, eq=False)
class Patch:
    """Polygons that all have as many corners, counter-clockwise seen from outside."""

    vertices: Floats  # (vertices, 3)
    polygons: Ints  # (polygons, corners)
    uv: Floats  # (polygons, corners, 2)

    def mirrored(self) -> "Patch":
        """Its twin across x = 0."""
        return Patch(self.vertices * [-1, 1, 1], self.polygons[:, ::-1], self.uv[:, ::-1])


def loft(rings: Floats, heights: Floats | None = None) -> Patch:
    """The tube through (rings, points, 3) closed rings, as quads.

    Seen from outside with the first ring on top, the points run to the right. U goes once round,
    and V is each ring's value in `heights`, or falls evenly from 1 to 0.
    """
    count, around = rings.shape[:2]
    heights = np.linspace(1, 0, count) if heights is None else heights
    ring, point = np.mgrid[: count - 1, :around].reshape(2, -1, 1) + QUAD[:, None]
    uv = np.stack([point / around, heights[ring]], -1)
    return Patch(rings.reshape(-1, 3), ring * around + point % around, uv)


def sweep(path: Floats, facing: Floats, widths: float | Floats, depths: float | Floats) -> Patch:
    """A bar with a rounded section along an (n, 3) path, closed at both ends or into a loop.

    It is `depths` thick towards `facing`, and `widths` thick across that. A path that ends where
    it began is a loop.
    """
    loop = np.array_equal(path[0], path[-1])
    tangents = np.gradient(path, axis=0)
    if loop:
        tangents[[0, -1]] = path[1] - path[-2]
    across = unit(np.cross(facing, tangents))
    ahead = unit(np.cross(tangents, across))
    sides, fronts = across * np.reshape(widths, (-1, 1)), ahead * np.reshape(depths, (-1, 1))
    rings = path[:, None] + SECTION[:, :1] * sides[:, None] + SECTION[:, 1:] * fronts[:, None]
    if not loop:
        rings = np.concatenate([0 * rings[:1] + path[0], rings, 0 * rings[:1] + path[-1]])
    return loft(rings)


def joined(groups: Sequence[Sequence[Patch]]) -> tuple[Topology, Floats]:
    """One mesh with a polygon group for each list of patches, and its vertices.

    Vertices of a patch that share a place become one, so that a pole has triangles round it and a
    loop has no seam.
    """
    corners, sizes, uvs, numbers, vertices, count = [], [], [], [], [], 0
    for number, patch in ((n, one) for n, group in enumerate(groups) for one in group):
        places = np.round(patch.vertices / WELD).astype(np.int64) @ [1, 1 << 21, 1 << 42]
        _, first, index = np.unique(places[patch.polygons], return_index=True, return_inverse=True)
        polygons = index.reshape(patch.polygons.shape)
        kept = polygons != np.roll(polygons, 1, axis=1)
        kept &= kept.sum(1, keepdims=True) >= 3
        corners.append(polygons[kept] + count)
        sizes.append(kept.sum(1)[kept.any(1)])
        uvs.append(patch.uv[kept])
        numbers.append(np.full(len(sizes[-1]), number))
        vertices.append(patch.vertices[patch.polygons.ravel()[first]])
        count += len(first)
    topology = Topology(*map(np.concatenate, (corners, sizes, uvs, numbers)))
    return topology, np.concatenate(vertices)
