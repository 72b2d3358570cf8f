"""Questions about a mesh's surface: what is connected, near, in sight or in the open."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from ..arrays import Floats, Ints, Mask
from .camera import Camera
from .mesh import SurfacePoints, counted, sphere_directions, unit, vertex_normals
from .raster import rasterise

SAMPLE_STEP = 7e-4  # metres between the places that `closest_points` tries
OCCLUSION_SIDE = 320  # pixels of the depth maps behind `openness`: about a millimetre each


def edge_graph(vertices: Floats, triangles: Ints) -> sparse.csr_matrix:
    """Symmetric (vertices, vertices), holding each edge's length."""
    count = len(vertices)
    start, end = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    start, end = np.divmod(np.unique(np.r_[start * count + end, end * count + start]), count)
    lengths = np.linalg.norm(vertices[start] - vertices[end], axis=1) + 1e-12
    return sparse.csr_matrix((lengths, (start, end)), shape=(count, count))


def mean_laplacian(triangles: Ints, count: int) -> sparse.csr_matrix:
    """Takes (count, d) values to each one's difference from the mean of its neighbours."""
    start, end = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    links = sparse.csr_matrix((start != end, (start, end)), shape=(count, count))
    links = (links + links.T > 0).astype(float)
    degree = links @ np.ones(count)
    return sparse.csr_matrix(
        sparse.diags((degree > 0) * 1.0) - sparse.diags(1 / degree.clip(1)) @ links
    )


def distance_along(vertices: Floats, triangles: Ints, sources: Ints) -> Floats:
    """(vertices,) the way along edges to the nearest source vertex; infinite on other pieces."""
    return np.asarray(
        csgraph.dijkstra(edge_graph(vertices, triangles), indices=sources, min_only=True)
    )


def closest_points(
    vertices: Floats, triangles: Ints, points: Floats, step: float = SAMPLE_STEP
) -> SurfacePoints:
    """The places on the mesh that are nearest to (n, 3) points, to within about `step`."""
    corners = vertices[triangles]
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(1)
    side = np.ceil(longest / step).astype(np.intp) + 1
    owner, cell = np.repeat(np.arange(len(triangles)), side**2), counted(side**2)
    u, v = np.divmod(cell, side[owner]) / (side[owner] - 1)
    inside = u + v <= 1 + 1e-9
    samples = SurfacePoints(triangles[owner[inside]], np.column_stack([1 - u - v, u, v])[inside])
    return samples[KDTree(samples.on(vertices), balanced_tree=False).query(points)[1]]


def in_sight(seen: Floats, depth: Floats, slack: float | Floats) -> Mask:
    """Which projected (n, 3) points lie in the picture, at most `slack` behind its depth map."""
    height, width = depth.shape
    column, row = np.floor(seen[:, :2]).astype(np.intp).T
    inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
    return inside & (
        seen[:, 2] <= depth[row.clip(0, height - 1), column.clip(0, width - 1)] + slack
    )


def depth_map(vertices: Floats, triangles: Ints, camera: Camera) -> Floats:
    """(height, width) metres; infinite where the mesh is not."""
    fragments = rasterise(camera.project(vertices), triangles, camera.size)
    return fragments.image(fragments.depth, np.inf)


def openness(vertices: Floats, triangles: Ints, directions: int = 96) -> Floats:
    """(vertices,) ambient occlusion: 1 under the open sky, 0 inside the closed mouth."""
    normals = vertex_normals(vertices, triangles)
    centred = vertices - vertices.mean(0)
    size = OCCLUSION_SIDE
    scale = size / 2 / np.linalg.norm(centred, axis=1).max()
    lit, possible = np.zeros(len(vertices)), np.full(len(vertices), 1e-9)
    # With X and Z swapped, as the built-in library's openness was measured.
    for towards in sphere_directions(directions)[:, ::-1]:
        right = unit(np.cross([0, 1, 0], towards))
        axes = np.array([right, np.cross(right, towards), -towards]).T * scale
        fragments = rasterise(centred @ axes + size / 2, triangles, (size, size), cull=False)
        lifted = (centred + normals / scale) @ axes + size / 2
        facing = (normals @ towards).clip(0)
        lit += facing * in_sight(lifted, fragments.image(fragments.depth, np.inf), 1.0)
        possible += facing
    return lit / possible
