"""Where each vertex is in a photo.

After Zhang and Zhuang, the mapping is a multiquadric RBF that is constrained at the landmarks. Its
linear part is the fitted camera, so the basis functions carry only what the camera misses.
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..arrays import Floats, Pixels
from ..geometry.camera import Camera
from ..geometry.mesh import Tissue, vertex_normals
from ..geometry.surface import depth_map
from ..library.format import Library
from ..library.zones import zones_of
from ..parts.hair import Hair
from ..shape.contours import LIPS_MEET, carried, edge_misses
from ..shape.shape import Shape
from ..vision import landmarks as lm
from ..vision.inference import Window
from ..vision.masks import filled, grown, hull
from ..vision.sighting import Sighting
from .visibility import DETAIL, Visibility, visibility_of

TEETH_MARGIN = 0.0012  # metres of lip around parted ones, where teeth may show


@dataclass(frozen=True, eq=False)
class Mapping:
    """One photo on the head. Places run from 0 to 1 across the square `picture`."""

    picture: Pixels  # the head's part of the photo, as sharp as the atlas can use
    small: Pixels  # the same at the masks' size
    masks: Floats  # (n, n, 4) over it: usable as skin, usable as eye, like skin, like hair
    own: Floats  # (n, n) 1 where it shows the person's head, and nothing else
    camera: Camera  # of the masks
    places: Floats  # (vertices, 2)
    normals: Floats  # (vertices, 3)
    visibility: Visibility


def map_photo(shape: Shape, photo: int, sighting: Sighting, hair: Hair, detail: float) -> Mapping:
    """`detail` is the pixels per metre that the atlas resolves."""
    library, posed, camera = shape.library, shape.posed(photo), shape.cameras[photo]
    regions, points = sighting.regions, sighting.face.points
    pixels = camera.project(posed)[:, :2]
    low, high = pixels.min(0), pixels.max(0)
    side = math.ceil(1.04 * (high - low).max())
    corner = ((low + high - side) / 2).round()  # on whole pixels, so that cutting blurs nothing
    if not sighting.face.guessed:
        misses = carried(library, edge_misses(shape, photo, points))
        pixels += misses * zones_of(library).skin[:, None]

    metres = float(np.linalg.norm(camera.position - [0, 0, 0.06])) / camera.focal
    size, sharp = int(side * metres * DETAIL), int(side * metres * detail)
    window = Window(corner[0] + side / 2, corner[1] + side / 2, side)
    picture = sighting.pyramid.cut(window, min(side, sharp))
    # A small face is enlarged without blocks.
    picture = cv2.resize(picture, (min(sharp, 3 * side),) * 2, interpolation=cv2.INTER_CUBIC)

    zoom, square = size / side, (size, size)
    small, local = camera.cropped(corner, zoom, square), (points[:, :2] - corner) * zoom - 0.5
    maps = regions.clean, regions.skin, regions.hair
    clean, skin, like_hair = (regions.warped(one, corner, zoom, square) for one in maps)
    eyes = filled(local[lm.RIGHT_EYE], square) | filled(local[lm.MIRROR[lm.RIGHT_EYE]], square)
    holes, face = grown(eyes, -1), filled(hull(local), square)
    if lm.lip_gap(points) * metres > LIPS_MEET:
        holes |= grown(filled(local[lm.INNER_LIPS], square), TEETH_MARGIN * DETAIL)

    outer = library.topology.triangles[
        np.isin(library.topology.triangle_groups, (Tissue.SKIN, Tissue.EYES))
    ]
    depth, normals = depth_map(posed, outer, small), vertex_normals(posed, outer)
    return Mapping(
        picture,
        sighting.pyramid.cut(window, size),
        cv2.merge([clean * ~holes, clean * eyes, skin, like_hair]),
        clean * (np.isfinite(depth) | face),  # with the gap between the lips
        small,
        (pixels - corner) / side,
        normals,
        visibility_of(library, posed, normals, hair, small, depth, face),
    )


def mirrored(mapping: Mapping, library: Library) -> Mapping:
    """The photo as it would fall on a symmetric head, for the side that it does not show."""
    places = library.mirror.on(mapping.places)
    return replace(mapping, places=places, visibility=mapping.visibility.mirrored(library))
