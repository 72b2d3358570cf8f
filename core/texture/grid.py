"""A coarse grid over the atlas. All that varies slowly is worked out on it, or on the vertices."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy import sparse
from scipy.ndimage import distance_transform_edt

from ..arrays import Floats, Mask, Pixels, Values
from ..geometry.mesh import Tissue, flipped
from ..geometry.raster import rasterise
from ..library.format import Library

Box = tuple[slice, slice]  # rows and columns of texels, in whole cells
BAND = 32  # cells
UNIT_GAIN = 80  # gains are applied as 8-bit pictures, where this code is 1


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
        pool = self.pool.copy()
        pool.data *= weights.ravel().take(pool.indices).clip(0)
        total = np.asarray(pool.sum(1))
        return pool @ cells.reshape(weights.size, -1) / (total + 1e-9), total[:, 0]


@lru_cache(maxsize=2)
def grid_of(library: Library, size: int) -> Grid:
    topology = library.topology
    points = np.column_stack([flipped(topology.uv) * size, np.ones(len(topology.uv))])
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
    # Every other cell is enough for a mean, except around vertices that have few.
    few = np.bincount(triangles[own.ravel() >= 0], minlength=len(topology.triangles)) < 16
    pooled = (own >= 0) & (
        (np.indices(own.shape) % 2 == 0).all(0) | few[triangles].reshape(own.shape)
    )
    pool = (
        sparse.diags(pooled.ravel() * np.where(few[triangles], 1, 4).astype(np.float32)) @ blend
    ).T.tocsr()
    pool.eliminate_zeros()
    pool = sparse.diags(1 / (pool @ np.ones(size * size, np.float32) + np.float32(1e-9))) @ pool
    return Grid(
        size,
        blend,
        pool.tocsr(),
        (topology.triangle_groups[triangles] == Tissue.SKIN).reshape(size, size),
    )


def enlarged(cells: Values, size: int, box: Box | None = None) -> Values:
    """Cells over the whole atlas, at `size` texels a side: all of them, or those of `box`."""
    if box is None:
        return cv2.resize(cells, (size, size))
    zoom = size // len(cells)
    around, inner = _with_margin(box, zoom)
    return cv2.resize(cells[around], None, fx=zoom, fy=zoom)[inner]


def gained(texels: Pixels, gain: Floats, size: int, box: Box) -> Pixels:
    """The texels of `box`, times the (n, n, 3) gain over the whole atlas."""
    zoom = size // len(gain)
    around, inner = _with_margin(box, zoom)
    codes = cv2.resize(cv2.convertScaleAbs(gain[around], alpha=UNIT_GAIN), None, fx=zoom, fy=zoom)
    return cv2.multiply(texels, codes[inner], scale=1 / UNIT_GAIN)


def boxes_over(cells: Mask, size: int) -> Iterator[Box]:
    """Bands of texels that hold all that these cells reach. They are small enough for the cache."""
    zoom, reached = (
        size // len(cells),
        cv2.dilate(cells.astype(np.uint8), np.ones((3, 3), np.uint8)),
    )
    for top in range(0, len(cells), BAND):
        if len(columns := np.flatnonzero(reached[top : top + BAND].any(0))):
            yield np.s_[
                top * zoom : (top + BAND) * zoom, columns[0] * zoom : (columns[-1] + 1) * zoom
            ]


def _with_margin(box: Box, zoom: int) -> tuple[Box, Box]:
    """The cells under a box and one more all round, and the box's place in their enlargement."""
    rows, columns = (slice(max(0, side.start // zoom - 1), side.stop // zoom + 1) for side in box)
    top, left = rows.start * zoom, columns.start * zoom
    inner = np.s_[box[0].start - top : box[0].stop - top, box[1].start - left : box[1].stop - left]
    return (rows, columns), inner
