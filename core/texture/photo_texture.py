"""The photo itself as a texture, as Zhang and Zhuang use it, holding nothing but the head.

Where the photo has hair, glasses or anything else over the skin, it is given the lit atlas.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.sparse import csgraph

from ..arrays import Floats, Ints, Pixels
from ..geometry.camera import Camera
from ..geometry.mesh import Tissue, Topology, flipped
from ..geometry.surface import edge_graph
from ..library.format import Library
from ..library.zones import zones_of
from ..vision.masks import spread
from .atlas import Atlas
from .mapping import PhotoMapping

LEAST_TRUST = 0.05  # of a vertex that keeps its own place in the photo
LONGEST_SPAN = 0.12  # of the picture: a polygon that spans more would smear the face over itself


@dataclass(frozen=True, eq=False)
class PhotoTexture:
    pixels: Pixels
    uv: Floats  # (corners, 2)
    camera: Camera


def photo_texture(atlas: Atlas, library: Library) -> PhotoTexture:
    """Only the skin's UVs point into the picture; all other polygons keep those of the atlas."""
    mapping = atlas.main
    topology, size = library.topology, len(mapping.picture)
    places = mapping.places[_nearest_shown(mapping, library)[topology.corners]]
    on_skin = np.repeat(topology.groups == Tissue.SKIN, topology.sizes)[:, None]
    uv = np.where(on_skin, flipped(_without_smears(places, topology)), topology.uv)
    camera = mapping.camera.cropped(np.zeros(2), size / len(mapping.small), (size, size))
    return PhotoTexture(_bare_head(atlas), uv, camera)


def _bare_head(atlas: Atlas) -> Pixels:
    """The picture, with the head's own colours spread over the backdrop and anybody else."""
    mapping = atlas.main
    full, coarse = mapping.picture.shape[:2], (len(mapping.small) // 2,) * 2
    on_head = mapping.drawn[..., 0] >= 0
    drawn, own = (
        cv2.remap(one, mapping.drawn * len(one) - 0.5, None, cv2.INTER_LINEAR)
        for one in (atlas.colours, atlas.as_it_is.astype(np.float32))
    )
    margin = spread(
        cv2.resize(drawn, coarse).astype(np.float32),
        cv2.resize(on_head.astype(np.float32), coarse) > 0.99,
    )
    margin = cv2.resize(cv2.convertScaleAbs(margin), on_head.shape)
    rest = cv2.resize(np.where(on_head[..., None], drawn, margin), full)
    own = cv2.resize(np.maximum(own, mapping.masks.for_eyes), full)
    return cv2.blendLinear(mapping.picture, rest, own, 1 - own)


def _nearest_shown(mapping: PhotoMapping, library: Library) -> Ints:
    """(vertices,) the nearest vertex along the skin that the camera sees, which may be itself."""
    shown = mapping.visibility.trust > LEAST_TRUST
    sources = np.flatnonzero(shown | zones_of(library).brows_to_chin)
    graph = edge_graph(library.mean, library.skin)
    *_, nearest = csgraph.dijkstra(graph, indices=sources, min_only=True, return_predecessors=True)
    return nearest.clip(0)


def _without_smears(places: Floats, topology: Topology) -> Floats:
    """The (corners, 2) places, with each polygon that spans too much shrunk to its first corner."""
    starts = np.cumsum(topology.sizes) - topology.sizes
    span = (np.maximum.reduceat(places, starts) - np.minimum.reduceat(places, starts)).max(1)
    smeared = np.repeat(span > LONGEST_SPAN, topology.sizes)[:, None]
    return np.where(smeared, np.repeat(places[starts], topology.sizes, axis=0), places)
