"""A coarse grid over the atlas. All that varies slowly is worked out on it, or on the vertices.

A cell is a pixel of the grid, and a texel one of the atlas.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy import sparse
from scipy.ndimage import distance_transform_edt

from ..arrays import Floats, Ints, Mask, Pixels, Values
from ..geometry.mesh import Tissue, flipped
from ..geometry.raster import rasterise
from ..library.format import Library
from ..library.zones import zones_of

Box = tuple[slice, slice]  # rows and columns of texels, in whole cells
BAND = 32  # rows of cells that are worked on at a time, to stay in the processor's cache
UNIT_GAIN = 80  # gains are applied as 8-bit pictures, for speed; this code means 1
FEW_CELLS = 16  # a triangle with fewer cannot spare any from its vertices' means


@dataclass(frozen=True, eq=False)
class Grid:
    size: int
    blend: sparse.csr_matrix  # (size * size, vertices); a cell between islands copies its nearest
    pool: sparse.csr_matrix  # (vertices, size * size) each vertex's mean over the cells around it
    skin: Mask  # (size, size)
    pitch: float  # metres of the face's skin across a cell, on average

    def spread(self, values: Floats | Mask) -> Floats:
        """(vertices,) or (vertices, d) -> (size, size) or (size, size, d)."""
        cells = self.blend @ values.astype(np.float32)
        return cells.reshape(self.size, self.size, *values.shape[1:])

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
    fragment_at = fragments.image(np.arange(len(fragments.pixels)), -1)
    covered = fragment_at >= 0
    nearest_cell = distance_transform_edt(~covered, return_distances=False, return_indices=True)
    nearest = fragment_at[tuple(nearest_cell)].ravel()
    triangles = fragments.triangles[nearest]
    weights, vertices = fragments.weights[nearest].clip(0), topology.triangles[triangles]
    blend = sparse.csr_matrix(
        (weights.ravel(), vertices.ravel(), np.arange(size * size + 1) * 3),
        shape=(size * size, topology.vertex_count),
    )
    triangles = triangles.reshape(size, size)
    skin = topology.triangle_groups[triangles] == Tissue.SKIN
    zones = zones_of(library)
    on_face = zones.from_face == 0
    area = zones.areas @ on_face
    pitch = float(np.sqrt(area / ((blend @ on_face) @ covered.ravel())))
    return Grid(size, blend, _pool(blend, triangles, covered), skin, pitch)


def _pool(blend: sparse.csr_matrix, triangles: Ints, covered: Mask) -> sparse.csr_matrix:
    """The transpose of `blend` with rows that sum to one. For speed, it reads one cell in four."""
    is_small = np.bincount(triangles[covered], minlength=triangles.max() + 1)[triangles] < FEW_CELLS
    is_fourth = (np.indices(covered.shape) % 2 == 0).all(0)
    counts_for = covered * np.where(is_small, 1, 4 * is_fourth)
    pool = (sparse.diags(counts_for.ravel().astype(np.float32)) @ blend).T.tocsr()
    pool.eliminate_zeros()
    totals = pool @ np.ones(covered.size, np.float32) + np.float32(1e-9)
    return (sparse.diags(1 / totals) @ pool).tocsr()


def enlarged(cells: Values, size: int, box: Box | None = None) -> Values:
    """Cells over the whole atlas, at `size` texels a side: all of them, or those of `box`."""
    if box is None:
        return cv2.resize(cells, (size, size))
    zoom = size // len(cells)
    # With one more cell all round, the box's border is interpolated as it is in the whole.
    rows, columns = (slice(max(0, side.start // zoom - 1), side.stop // zoom + 1) for side in box)
    top, left = rows.start * zoom, columns.start * zoom
    texels = cv2.resize(cells[rows, columns], None, fx=zoom, fy=zoom)
    return texels[box[0].start - top : box[0].stop - top, box[1].start - left : box[1].stop - left]


def gain_codes(gain: Floats) -> Pixels:
    """An (n, n, 3) gain as `gained` takes it."""
    return cv2.convertScaleAbs(gain, alpha=UNIT_GAIN)


def gained(texels: Pixels, codes: Pixels, size: int, box: Box | None = None) -> Pixels:
    """The texels of `box`, times a gain that is given over the whole atlas."""
    return cv2.multiply(texels, enlarged(codes, size, box), scale=1 / UNIT_GAIN)


def boxes_over(cells: Mask, size: int) -> Iterator[Box]:
    """Bands of texels that hold all that these cells reach when they are enlarged."""
    zoom = size // len(cells)
    reached = cv2.dilate(cells.astype(np.uint8), np.ones((3, 3), np.uint8))
    for top in range(0, len(cells), BAND):
        if len(columns := np.flatnonzero(reached[top : top + BAND].any(0))):
            left, right = columns[0], columns[-1] + 1
            yield np.s_[top * zoom : (top + BAND) * zoom, left * zoom : right * zoom]
