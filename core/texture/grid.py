"""A coarse grid over the atlas. All that varies slowly is worked out on it, or on the vertices."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy import sparse
from scipy.ndimage import distance_transform_edt

from ..arrays import Floats, Mask
from ..geometry.mesh import Part
from ..geometry.raster import rasterise
from ..library.format import Library


@dataclass(frozen=True, eq=False)
class Grid:
    size: int
    blend: sparse.csr_matrix  # (size * size, vertices); a cell between islands copies its nearest
    pool: sparse.csr_matrix  # (vertices, size * size) each vertex's mean over the cells around it
    skin: Mask  # (size, size)

    def spread(self, values: Floats | Mask) -> Floats:
        """(vertices,) or (vertices, d) -> (size, size) or (size, size, d)."""
        return (self.blend @ values.astype(np.float32)).reshape(
            self.size, self.size, *values.shape[1:]
        )

    def gather(self, cells: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Each vertex's weighted mean of (size, size, d) cells, and the mean weight around it."""
        flat = weights.reshape(-1, 1).clip(0).astype(np.float32)
        total = self.pool @ flat
        return self.pool @ (cells.reshape(len(flat), -1) * flat) / (total + 1e-9), total[:, 0]


@lru_cache(maxsize=2)
def grid_of(library: Library, size: int) -> Grid:
    topology = library.topology
    points = np.column_stack([(topology.uv * [1, -1] + [0, 1]) * size, np.ones(len(topology.uv))])
    fragments = rasterise(points, topology.triangle_corners, (size, size), cull=False)
    own = fragments.image(np.arange(len(fragments.pixels)), -1)
    nearest = own[
        tuple(distance_transform_edt(own < 0, return_distances=False, return_indices=True))
    ].ravel()
    triangles = fragments.triangles[nearest]
    rows = (
        fragments.weights[nearest].clip(0).ravel(),
        topology.triangles[triangles].ravel(),
        np.arange(len(nearest) + 1) * 3,
    )
    blend = sparse.csr_matrix(rows, shape=(size * size, topology.vertex_count))
    pool = (sparse.diags((own >= 0).ravel().astype(np.float32)) @ blend).T.tocsr()
    pool = sparse.diags(1 / (pool @ np.ones(size * size, np.float32) + np.float32(1e-9))) @ pool
    return Grid(
        size,
        blend,
        pool.tocsr(),
        (topology.triangle_parts[triangles] == Part.SKIN).reshape(size, size),
    )


def enlarged(cells: Floats, size: int) -> Floats:
    return cv2.resize(cells, (size, size), interpolation=cv2.INTER_LINEAR)
