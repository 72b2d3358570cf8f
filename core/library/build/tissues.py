"""Telling a source mesh's skin, ears, teeth and mouth apart by their geometry.

An island is a set of vertices that edges connect. Lengths are in metres.
"""

import numpy as np
from scipy.sparse import csgraph

from ...arrays import Floats, Ints, Mask
from ...formats.obj_reader import SourceMesh
from ...geometry.mesh import Tissue, vertex_normals
from ...geometry.surface import distance_along, edge_graph
from ...ramp import Ramp
from ...vision import landmarks as lm
from ..distances import FAR
from ..zones import around_ears, nose_tip

DROPPED = -1  # in place of a Tissue

IN_THE_OPEN = 0.3  # openness
LINING_START = 0.004  # along the skin, from the last of it that is in the open
NEAR_LIPS = 0.016  # from their middle; a hidden pocket that comes this close is the mouth
MOUTH_DEPTH, MOUTH_RADIUS = 0.035, 0.045  # a ball behind the lips, which holds teeth and tongue
LARGEST_TOOTH = 0.03

EAR_CURVATURE = 150  # radians per metre, which is a radius under 7 mm
ON_EAR = Ramp(0.009, 0.003)  # from such a curve


def islands_of(vertices: Floats, triangles: Ints) -> Ints:
    """(vertices,) the number of each one's island."""
    return csgraph.connected_components(edge_graph(vertices, triangles))[1]


def skin_island(vertices: Floats, islands: Ints) -> Mask:
    """(vertices,) the island that has the nose."""
    return islands == islands[nose_tip(vertices)]


def mouth_lining(vertices: Floats, skin: Ints, landmarks: Floats, openness: Floats) -> Mask:
    """(vertices,) the hidden skin that is reached through the lips."""
    depth = distance_along(vertices, skin, np.flatnonzero(openness > IN_THE_OPEN))
    hidden = np.isfinite(depth) & (depth > LINING_START)
    pockets = islands_of(vertices, skin[hidden[skin].all(1)])
    near = np.linalg.norm(vertices - landmarks[lm.INNER_LIPS].mean(0), axis=1) < NEAR_LIPS
    return hidden & np.isin(pockets, pockets[hidden & near])


def tissues_of(
    mesh: SourceMesh, islands: Ints, skin: Mask, lining: Mask, landmarks: Floats
) -> Ints:
    """Each polygon's Tissue, or DROPPED on loose islands outside the mouth: eyes, lashes."""
    starts = np.cumsum(mesh.sizes) - mesh.sizes
    first = mesh.corners[starts]
    tissues = np.where(skin[first], Tissue.SKIN, DROPPED)
    tissues[np.logical_and.reduceat(lining[mesh.corners], starts)] = Tissue.MOUTH
    mouth = landmarks[lm.INNER_LIPS].mean(0) - [0, 0, MOUTH_DEPTH]
    named = np.array(["teeth" in name.lower() or "tooth" in name.lower() for name in mesh.groups])
    for island in np.unique(islands[first[~skin[first]]]):
        points, polygons = mesh.vertices[islands == island], islands[first] == island
        if np.linalg.norm(points.mean(0) - mouth) < MOUTH_RADIUS:
            is_small = np.ptp(points, axis=0).max() < LARGEST_TOOTH
            is_tooth = is_small or (named.size and named[polygons].any())
            tissues[polygons] = Tissue.TEETH if is_tooth else Tissue.MOUTH
    return tissues


def find_ears(vertices: Floats, skin: Ints) -> Floats:
    """(vertices,) 1 on the ears, which are the only tightly curved skin at the head's sides."""
    edges, normals = edge_graph(vertices, skin).tocoo(), vertex_normals(vertices, skin)
    curvature = np.linalg.norm(normals[edges.row] - normals[edges.col], axis=1) / edges.data
    curved = np.unique(edges.row[(curvature > EAR_CURVATURE) & around_ears(vertices)[edges.row]])
    if not len(curved):
        return np.zeros(len(vertices))
    return ON_EAR(np.minimum(distance_along(vertices, skin, curved), FAR))
