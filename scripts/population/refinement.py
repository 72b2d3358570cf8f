"""More edge loops where MakeHuman's skull is so coarse that its outline shows corners."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from face_from_photo.core.arrays import Floats, Ints


def split_long_rings(
    vertices: Floats, quads: Ints, longest: float
) -> tuple[sparse.csr_matrix, Ints, sparse.csr_matrix]:
    """Cut a new loop through each ring of quads that has an edge over `longest`.

    Gives the matrix from the old vertices to the new, which start with the old; the new quads; and
    the matrix from the old corners to the new.
    """
    ends = np.sort(np.stack([quads, np.roll(quads, -1, axis=1)], axis=2), axis=2)
    edges, sides = np.unique(ends.reshape(-1, 2), axis=0, return_inverse=True)
    sides = sides.reshape(-1, 4)
    facing = sides[:, :2].ravel(), sides[:, 2:].ravel()
    rings = csgraph.connected_components(
        sparse.coo_matrix((np.ones(quads.size // 2), facing), (len(edges),) * 2)
    )[1]
    lengths = np.linalg.norm(vertices[edges[:, 0]] - vertices[edges[:, 1]], axis=1)
    split = np.isin(rings, rings[lengths > longest])

    mixes = [{vertex: 1.0} for vertex in range(len(vertices))]
    middles = {}
    for edge in np.flatnonzero(split):
        middles[edge] = len(mixes)
        mixes.append(_on_curve(vertices, quads, *edges[edge]))
    new_quads, corner_mixes = [], []
    for number, (quad, side) in enumerate(zip(quads, sides, strict=True)):
        middle = [middles.get(edge, -1) for edge in side]
        nine = [
            [quad[0], middle[0], quad[1]],
            [middle[3], len(mixes), middle[1]],
            [quad[3], middle[2], quad[2]],
        ]
        if min(middle) >= 0:  # a Coons patch through the four curved edges
            terms = [(v, w / 2) for m in middle for v, w in mixes[m].items()] + [
                (v, -0.25) for v in quad
            ]
            mixes.append({v: sum(w for other, w in terms if other == v) for v, _ in terms})
        columns, rows = ([(0, 1), (1, 2)] if middle[k] >= 0 else [(0, 2)] for k in (0, 1))
        for top, bottom in rows:
            for left, right in columns:
                places = [(top, left), (top, right), (bottom, right), (bottom, left)]
                new_quads.append([nine[row][column] for row, column in places])
                for row, column in places:
                    shares = np.array(
                        [
                            (2 - row) * (2 - column),
                            (2 - row) * column,
                            row * column,
                            row * (2 - column),
                        ]
                    )
                    corner_mixes.append(dict(enumerate(shares / 4, start=4 * number)))
    return _matrix(mixes), np.array(new_quads), _matrix(corner_mixes)


def _on_curve(vertices: Floats, quads: Ints, start: int, end: int) -> dict[int, float]:
    """The middle of an edge, on the curve through it and the edges that continue it."""
    mix = {start: 0.5, end: 0.5}
    length = np.linalg.norm(vertices[start] - vertices[end])
    for here, other in ((start, end), (end, start)):
        around = quads[(quads == here).any(1)]
        ahead = around[~(around == other).any(1)]
        if len(around) == 4 and len(ahead) == 2:
            (beyond,) = set(ahead[0]) & set(ahead[1]) - {here}
            step = np.linalg.norm(vertices[beyond] - vertices[here])
            # Half of what the parabola through the three points adds to the edge's middle.
            bow = length**2 / (8 * (length + step))
            mix[here] += bow * (1 / length + 1 / step)
            mix[other] -= bow / length
            mix[beyond] = -bow / step
    return mix


def _matrix(rows: list[dict[int, float]]) -> sparse.csr_matrix:
    row, column, value = zip(
        *((n, *item) for n, mix in enumerate(rows) for item in mix.items()), strict=True
    )
    return sparse.csr_matrix((value, (row, column)))
