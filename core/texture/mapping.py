"""Where each vertex is in a photo.

After Zhang and Zhuang, the mapping is a multiquadric RBF that is constrained at the landmarks. Its
linear term is the fitted camera, so the basis functions carry only what the camera misses.
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..arrays import Floats, Pixels
from ..geometry.camera import Camera
from ..geometry.mesh import Tissue, flipped, vertex_normals
from ..geometry.raster import rasterise
from ..library.format import Library
from ..library.zones import CHEEK_PLANE, zones_of
from ..shape.contours import carried, edge_misses
from ..shape.shape import Shape
from ..vision.masks import filled, hull
from ..vision.sighting import Sighting
from ..vision.windows import Window
from .photo_masks import PhotoMasks, photo_masks
from .visibility import MASK_DETAIL, Visibility, visibility_of

CROP = 1.04  # the square that is cut from the photo, over the head's extent in it
MOST_ENLARGED = 3  # a small face is enlarged smoothly up to this, so that it shows no blocks


@dataclass(frozen=True, eq=False)
class PhotoMapping:
    """One photo on the head. Places run from 0 to 1 across the square `picture`."""

    picture: Pixels  # the photo around the head, as sharp as the atlas can use
    small: Pixels  # the same at the masks' size
    masks: PhotoMasks  # over it
    drawn: Floats  # (n, n, 2) where each of its pixels is in the atlas; negative off the head
    camera: Camera  # of the masks
    places: Floats  # (vertices, 2)
    normals: Floats  # (vertices, 3)
    visibility: Visibility


def map_photo(
    shape: Shape, photo: int, sighting: Sighting, shaved: bool, detail: float
) -> PhotoMapping:
    """`detail` is the pixels per metre that the atlas resolves."""
    library, posed, camera = shape.library, shape.posed(photo), shape.cameras[photo]
    regions, points = sighting.regions, sighting.face.points
    pixels = camera.project(posed)[:, :2]
    low, high = pixels.min(0), pixels.max(0)
    side = math.ceil(CROP * (high - low).max())
    corner = ((low + high - side) / 2).round()  # on whole pixels, so that cutting blurs nothing
    window = Window(corner[0] + side / 2, corner[1] + side / 2, side)
    if not sighting.face.guessed:
        pixels += _rbf_correction(shape, photo, points)

    metres = camera.metres_per_pixel(CHEEK_PLANE)
    size, sharp_size = int(side * metres * MASK_DETAIL), int(side * metres * detail)
    picture = sighting.pyramid.cut(window, min(side, sharp_size))
    sharp_size = min(sharp_size, MOST_ENLARGED * side)
    picture = cv2.resize(picture, (sharp_size, sharp_size), interpolation=cv2.INTER_CUBIC)

    zoom, square = size / side, (size, size)
    small_camera = camera.cropped(corner, zoom, square)
    face = filled(hull((points[:, :2] - corner) * zoom - 0.5), square)

    topology = library.topology
    is_outer = np.isin(topology.triangle_groups, (Tissue.SKIN, Tissue.EYES))
    outer = topology.triangles[is_outer]
    fragments = rasterise(small_camera.project(posed), outer, square)
    depth, normals = fragments.image(fragments.depth, np.inf), vertex_normals(posed, outer)
    drawn = fragments.interpolate(flipped(topology.uv), topology.triangle_corners[is_outer])
    return PhotoMapping(
        picture=picture,
        small=sighting.pyramid.cut(window, size),
        masks=photo_masks(regions, points[:, :2], corner, zoom, size, shaved),
        drawn=fragments.image(drawn, -1),
        camera=small_camera,
        places=(pixels - corner) / side,
        normals=normals,
        visibility=visibility_of(library, posed, normals, small_camera, depth, face),
    )


def mirrored(mapping: PhotoMapping, library: Library) -> PhotoMapping:
    """The photo as it would fall on a symmetric head, for the side that it does not show."""
    places = library.mirror.on(mapping.places)
    return replace(mapping, places=places, visibility=mapping.visibility.mirrored(library))


def _rbf_correction(shape: Shape, photo: int, points: Floats) -> Floats:
    """(vertices, 2) pixels that bring the skin's lids, lips and nostrils onto the photo's."""
    misses = carried(shape.library, edge_misses(shape, photo, points))
    return misses * zones_of(shape.library).skin[:, None]
