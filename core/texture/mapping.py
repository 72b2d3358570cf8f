"""Where each vertex is in a photo.

After Zhang and Zhuang, the mapping is a multiquadric RBF that is constrained at the landmarks. Its
linear term is the fitted camera, so the basis functions carry only what the camera misses.
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..arrays import Floats, Mask, Pixels
from ..geometry.camera import Camera
from ..geometry.mesh import Tissue, vertex_normals
from ..geometry.surface import depth_map
from ..library.format import Library
from ..library.zones import CHEEK_PLANE, zones_of
from ..parts.hair import Hairstyle
from ..shape.contours import LIPS_MEET, carried, edge_misses
from ..shape.shape import Shape
from ..vision import landmarks as lm
from ..vision.masks import filled, grown, hull
from ..vision.sighting import Sighting
from ..vision.windows import Window
from .visibility import MASK_DETAIL, Visibility, visibility_of

CROP = 1.04  # the square that is cut from the photo, over the head's extent in it
MOST_ENLARGED = 3  # a small face is enlarged smoothly up to this, so that it shows no blocks
TEETH_MARGIN = 0.0012  # metres of lip around parted ones, where teeth may show


@dataclass(frozen=True, eq=False)
class PhotoMapping:
    """One photo on the head. Places run from 0 to 1 across the square `picture`."""

    picture: Pixels  # the photo around the head, as sharp as the atlas can use
    small: Pixels  # the same at the masks' size
    masks: Floats  # (n, n, 4) over it: usable on skin, usable on eyes, like skin, like hair
    head_mask: Floats  # (n, n) 1 where it shows the person's head, and nothing else
    camera: Camera  # of the masks
    places: Floats  # (vertices, 2)
    normals: Floats  # (vertices, 3)
    visibility: Visibility


def map_photo(
    shape: Shape, photo: int, sighting: Sighting, hair: Hairstyle, detail: float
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
    maps = regions.clean, regions.skin, regions.hair
    clean, like_skin, like_hair = (regions.warped(one, corner, zoom, square) for one in maps)
    lips_parted = lm.lip_gap(points) * metres > LIPS_MEET
    face, eyes, holes = _face_masks((points[:, :2] - corner) * zoom - 0.5, square, lips_parted)

    topology = library.topology
    outer = topology.triangles[np.isin(topology.triangle_groups, (Tissue.SKIN, Tissue.EYES))]
    depth, normals = depth_map(posed, outer, small_camera), vertex_normals(posed, outer)
    return PhotoMapping(
        picture=picture,
        small=sighting.pyramid.cut(window, size),
        masks=cv2.merge([clean * ~holes, clean * eyes, like_skin, like_hair]),
        head_mask=clean * (np.isfinite(depth) | face),  # `face` adds the gap between the lips
        camera=small_camera,
        places=(pixels - corner) / side,
        normals=normals,
        visibility=visibility_of(library, posed, normals, hair, small_camera, depth, face),
    )


def mirrored(mapping: PhotoMapping, library: Library) -> PhotoMapping:
    """The photo as it would fall on a symmetric head, for the side that it does not show."""
    places = library.mirror.on(mapping.places)
    return replace(mapping, places=places, visibility=mapping.visibility.mirrored(library))


def _rbf_correction(shape: Shape, photo: int, points: Floats) -> Floats:
    """(vertices, 2) pixels that bring the skin's lids, lips and nostrils onto the photo's."""
    misses = carried(shape.library, edge_misses(shape, photo, points))
    return misses * zones_of(shape.library).skin[:, None]


def _face_masks(
    points: Floats, size: tuple[int, int], lips_parted: bool
) -> tuple[Mask, Mask, Mask]:
    """The landmarks' hull, the eyes, and the holes in the skin: the eyes and an open mouth."""
    eyes = filled(points[lm.RIGHT_EYE], size) | filled(points[lm.MIRROR[lm.RIGHT_EYE]], size)
    holes = grown(eyes, -1)
    if lips_parted:
        holes |= grown(filled(points[lm.INNER_LIPS], size), TEETH_MARGIN * MASK_DETAIL)
    return filled(hull(points), size), eyes, holes
