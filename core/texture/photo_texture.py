"""The photo itself as a texture, as Zhang and Zhuang use it, holding nothing but the head."""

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
from .mapping import PhotoMapping

SURELY_HEAD = 0.9  # of the head's mask; the margin takes no colour from its soft edge
LEAST_TRUST = 0.05  # of a vertex that keeps its own place in the photo
LONGEST_SPAN = 0.12  # of the picture: a polygon that spans more would smear the face over itself


@dataclass(frozen=True, eq=False)
class PhotoTexture:
    pixels: Pixels
    uv: Floats  # (corners, 2)
    camera: Camera


def photo_texture(mapping: PhotoMapping, library: Library) -> PhotoTexture:
    """Only the skin's UVs point into the picture; all other polygons keep those of the atlas."""
    topology, size = library.topology, len(mapping.picture)
    places = mapping.places[_nearest_shown(mapping, library)[topology.corners]]
    on_skin = np.repeat(topology.groups == Tissue.SKIN, topology.sizes)[:, None]
    uv = np.where(on_skin, flipped(_without_smears(places, topology)), topology.uv)
    camera = mapping.camera.cropped(np.zeros(2), size / len(mapping.masks), (size, size))
    return PhotoTexture(_with_margin(mapping), uv, camera)


def _with_margin(mapping: PhotoMapping) -> Pixels:
    """The picture, with the head's own colours spread over the backdrop and anybody else."""
    full, coarse = mapping.picture.shape[:2], (len(mapping.masks) // 2,) * 2
    margin = spread(
        cv2.resize(mapping.small, coarse).astype(np.float32),
        cv2.resize(mapping.head_mask, coarse) > SURELY_HEAD,
    )
    margin = cv2.resize(cv2.convertScaleAbs(margin), full)
    is_head = cv2.resize(mapping.head_mask, full)
    return cv2.blendLinear(mapping.picture, margin, is_head, 1 - is_head)


def _nearest_shown(mapping: PhotoMapping, library: Library) -> Ints:
    """(vertices,) the nearest vertex along the skin that the photo shows, which may be itself."""
    seen, size = mapping.visibility, len(mapping.masks)
    column, row = (mapping.places * size).astype(np.intp).clip(0, size - 1).T
    usable, _, like_skin, _ = mapping.masks[row, column].T
    shown = (seen.trust > LEAST_TRUST) & (usable > 0.5) & (like_skin >= 0.5 * seen.only_skin)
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
