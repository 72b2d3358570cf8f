"""A UV layout for the skin: one piece, cut up the back, with most room for the face."""

from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from ...arrays import Floats, Ints
from ...geometry.mesh import Topology, unit
from ...geometry.surface import edge_graph

ROUNDS, STEP = 16, 0.3  # of reweighting, each by this power of the area that a vertex has too much
SQUARENESS = 5  # the outline is |u|^5 + |v|^5 = 1: strictly convex, so no triangle on it collapses

# The seam runs from the nape, the rearmost vertex of the neck's rim, to the crown, the highest.
OFF_CENTRE = 5  # in choosing those, a metre to the side costs as much as this many
CROWN_FORWARD = 0.1  # and a metre forward gains the crown this many
SEAM_OFF_CENTRE = 500  # per metre to the side, an edge of the seam counts as this much longer
LOWEST = 0.01  # the share of the vertices that stands in for the rim, on a closed mesh


def unwrap(vertices: Floats, topology: Topology, importance: Floats) -> Floats:
    """(corners, 2) in the unit square; each vertex gets room in proportion to its `importance`.

    Every inner vertex is a positive mix of its neighbours inside a convex outline, so by Tutte's
    theorem nothing overlaps. The mix is then reweighted where it is stretched (Yoshizawa et al.,
    2004).
    """
    cut, original = _cut_open(vertices, topology)
    vertices, importance = vertices[original], importance[original]
    triangles = cut[topology.triangle_corners]
    outline, *holes = _rims(vertices, triangles)
    for hole in holes:  # a fan of triangles over each hole keeps it convex
        fan = np.column_stack([np.roll(hole, -1), hole, np.full(len(hole), len(vertices))])
        vertices = np.vstack([vertices, vertices[hole].mean(0)])
        importance, triangles = np.r_[importance, importance.min()], np.vstack([triangles, fan])

    uv = np.zeros((len(vertices), 2))
    uv[outline] = _on_outline(vertices[outline])
    free = np.setdiff1d(triangles, outline)
    weights = _mean_value_weights(vertices, triangles)
    wanted = _vertex_areas(vertices, triangles) * importance
    for _ in range(ROUNDS):
        mix = (sparse.diags(1 / (weights @ np.ones(len(uv)) + 1e-300)) @ weights).tocsr()[free]
        system = sparse.identity(len(free)) - mix[:, free]
        uv[free] = linalg.splu(system.tocsc()).solve(mix[:, outline] @ uv[outline])
        got = _vertex_areas(np.column_stack([uv, np.zeros(len(uv))]), triangles)
        weights = weights @ sparse.diags(((got + 1e-14) / (wanted + 1e-14)) ** STEP)
        weights /= weights.max()
    return uv[cut]


def _cut_open(vertices: Floats, topology: Topology) -> tuple[Ints, Ints]:
    """Split the vertices along the seam: each corner's new vertex, and each new vertex's old."""
    starts = np.cumsum(topology.sizes) - topology.sizes
    following = np.arange(len(topology.corners)) + 1
    following[starts + topology.sizes - 1] = starts
    edges = np.column_stack([topology.corners, topology.corners[following]])

    # Corners at one vertex stay together where their polygons share an edge off the seam.
    along = {frozenset(pair) for pair in pairwise(_seam(vertices, topology, edges))}
    corner_of = {(a, b): corner for corner, (a, b) in enumerate(edges.tolist())}
    joined = np.array(
        [
            (corner, following[corner_of[b, a]])
            for (a, b), corner in corner_of.items()
            if (b, a) in corner_of and frozenset((a, b)) not in along
        ]
    )
    links = sparse.coo_matrix((np.ones(len(joined)), joined.T), shape=(len(edges), len(edges)))
    cut = csgraph.connected_components(links)[1].astype(np.intp)
    return cut, topology.corners[np.unique(cut, return_index=True)[1]]


def _seam(vertices: Floats, topology: Topology, edges: Ints) -> list[int]:
    """The vertices from the crown to the nape, along the polygons' (n, 2) edges."""
    x, y, z = vertices.T
    rims, used = _rims(vertices, topology.triangles), np.unique(topology.corners)
    bottom = rims[0] if rims else used[y[used] < np.quantile(y[used], LOWEST)]
    nape = bottom[np.argmin((z + OFF_CENTRE * abs(x))[bottom])]
    graph = edge_graph(vertices, edges).tocoo()
    graph.data *= 1 + SEAM_OFF_CENTRE * abs(x[graph.col])
    before = csgraph.dijkstra(graph, indices=nape, return_predecessors=True)[1]
    seam = [used[_crown_of(vertices[used])]]
    while before[seam[-1]] >= 0:
        seam.append(before[seam[-1]])
    return seam


def _crown_of(points: Floats) -> int:
    x, y, z = points.T
    return int(np.argmax(y + CROWN_FORWARD * z - OFF_CENTRE * abs(x)))


def _rims(vertices: Floats, triangles: Ints) -> list[Ints]:
    """The loops of open edges, longest first, each with the surface on its left."""
    edges = set(
        zip(triangles.ravel().tolist(), np.roll(triangles, -1, 1).ravel().tolist(), strict=True)
    )
    onward = {a: b for a, b in sorted(edges) if (b, a) not in edges}
    loops = []
    while onward:
        loop = [next(iter(onward))]
        while loop[-1] in onward:
            loop.append(onward.pop(loop[-1]))
        loops.append(np.array(loop[:-1]))
    return sorted(loops, key=lambda loop: -_steps(vertices[loop]).sum())


def _steps(loop: Floats) -> Floats:
    """The length of each edge of a closed loop of points."""
    return np.linalg.norm(np.roll(loop, -1, axis=0) - loop, axis=1)


def _on_outline(loop: Floats) -> Floats:
    """Spread a loop of points around the unit square's rounded edge, its highest at the top."""
    share = (np.cumsum(_steps(loop)) - _steps(loop)) / _steps(loop).sum()
    angle = 2 * np.pi * (share - share[_crown_of(loop)]) + np.pi / 2
    ray = np.column_stack([np.cos(angle), np.sin(angle)])
    return 0.5 + 0.5 * ray / np.linalg.norm(ray, SQUARENESS, axis=1, keepdims=True)


def _mean_value_weights(vertices: Floats, triangles: Ints) -> sparse.csr_matrix:
    """Floater's positive weights: tan(half the angle) over the length, for a corner's edges."""
    here, sides = triangles.ravel(), [np.roll(triangles, step, 1).ravel() for step in (1, -1)]
    arms = [vertices[side] - vertices[here] for side in sides]
    cosine = (unit(arms[0]) * unit(arms[1])).sum(1).clip(-0.999, 0.999)
    half = np.sqrt((1 - cosine) / (1 + cosine))
    values = np.concatenate([half / (np.linalg.norm(arm, axis=1) + 1e-9) for arm in arms])
    return sparse.csr_matrix(
        (values, (np.tile(here, 2), np.concatenate(sides))), (len(vertices),) * 2
    )


def _vertex_areas(vertices: Floats, triangles: Ints) -> Floats:
    """(vertices,) the area of the triangles around each, as a share of the whole."""
    a, b, c = vertices[triangles.T]
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    return np.bincount(triangles.ravel(), np.repeat(areas, 3), len(vertices)) / areas.sum()
