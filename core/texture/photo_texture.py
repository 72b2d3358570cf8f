"""The photo itself as a texture, as Zhang and Zhuang use it, holding nothing but the head."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.sparse import csgraph

from ..arrays import Floats, Pixels
from ..geometry.camera import Camera
from ..geometry.mesh import Tissue, flipped
from ..geometry.surface import edge_graph
from ..library.format import Library
from ..vision.masks import spread
from .mapping import Mapping

LONGEST_SPAN = 0.12  # of the picture: a polygon that spans more would smear the face over itself


@dataclass(frozen=True, eq=False)
class PhotoTexture:
    pixels: Pixels
    uv: Floats  # (corners, 2)
    camera: Camera


def photo_texture(mapping: Mapping, library: Library) -> PhotoTexture:
    """Outside the head, and outside the person, the picture holds only the margin's colours."""
    size, small = len(mapping.picture), len(mapping.masks)
    own, seen = mapping.own, mapping.visibility
    margin = spread(
        cv2.resize(mapping.small, (small // 2,) * 2).astype(np.float32),
        cv2.resize(own, (small // 2,) * 2) > 0.9,
    )
    own, margin = (
        cv2.resize(own, (size, size)),
        cv2.resize(cv2.convertScaleAbs(margin), (size, size)),
    )
    pixels = cv2.blendLinear(mapping.picture, margin, own, 1 - own)

    # A vertex that the photo does not show takes the place of the nearest one that it does.
    topology = library.topology
    column, row = (mapping.places * small).astype(np.intp).clip(0, small - 1).T
    clean, _, skin, _ = mapping.masks[row, column].T
    in_face = (library.mean[:, 2] > 0.07) & (abs(library.mean[:, 1]) < 0.07)
    shown = in_face | ((seen.trust > 0.05) & (clean > 0.5) & (skin >= 0.5 * seen.only_skin))
    graph = edge_graph(library.mean, library.skin)
    source = csgraph.dijkstra(
        graph, indices=np.flatnonzero(shown), min_only=True, return_predecessors=True
    )[2]
    places = mapping.places[source.clip(0)[topology.corners]]
    starts = np.cumsum(topology.sizes) - topology.sizes
    span = (np.maximum.reduceat(places, starts) - np.minimum.reduceat(places, starts)).max(1)
    torn = np.repeat(span > LONGEST_SPAN, topology.sizes)
    places[torn] = np.repeat(places[starts], topology.sizes, axis=0)[torn]
    on_skin = np.repeat(topology.groups == Tissue.SKIN, topology.sizes)[:, None]
    uv = np.where(on_skin, flipped(places), topology.uv)
    return PhotoTexture(pixels, uv, mapping.camera.cropped(np.zeros(2), size / small, (size, size)))
