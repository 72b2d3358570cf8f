"""Parts with a mesh of their own, which hang on the skin and move with it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats
from ..geometry.mesh import SurfacePoints, Tissue, Topology
from ..head import Head, Mesh, Part
from ..material import Material


def bound_mesh(
    head: Head,
    name: str,
    topology: Topology,
    vertices: Floats,
    shape_keys: Mapping[str, Floats] | None = None,
) -> Mesh:
    """A mesh that takes the skin weights of the nearest skin, and its keys unless it has some."""
    skin = np.flatnonzero(head.topology.vertices_of(Tissue.SKIN))
    distances, nearest = KDTree(head.vertices[skin]).query(vertices, 3)
    closeness = 1 / (distances + 1e-9)
    binding = SurfacePoints(skin[nearest], closeness / closeness.sum(1, keepdims=True))
    if shape_keys is None:
        shape_keys = {key: binding.on(offsets) for key, offsets in head.shape_keys.items()}
    weights = binding.on(head.mesh.skin_weights)
    return Mesh(name, topology, vertices, shape_keys, weights, binding=binding)


def attach(
    head: Head, name: str, topology: Topology, vertices: Floats, material: Material, mask_class: str
) -> Head:
    """The head with one more part, made of all these polygons, in the neutral head's frame."""
    mesh = bound_mesh(head, name, replace(topology, groups=0 * topology.sizes), vertices)
    return replace(head, parts=(*head.parts, Part(name, mesh, 0, material, mask_class)))
