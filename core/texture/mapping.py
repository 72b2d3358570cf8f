"""Where each vertex is in a photo, and how far the photo can be trusted there.

After Zhang and Zhuang, the mapping is a multiquadric RBF that is constrained at the landmarks. Its
linear part is the fitted camera, so the basis functions carry only what the camera misses.
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..arrays import Floats, Pixels
from ..geometry.alignment import smoothstep
from ..geometry.camera import Camera
from ..geometry.mesh import Part, unit, vertex_normals
from ..geometry.surface import depth_map, in_sight
from ..library.zones import zones_of
from ..shape.features import LIPS_MEET, carried, edge_misses
from ..shape.hair import Hair
from ..shape.shape import Shape
from ..vision import landmarks as lm
from ..vision.inference import Window
from ..vision.masks import filled, grown, hull
from ..vision.sighting import Sighting

MASK_DETAIL = 1500  # pixels per metre, for deciding what is in sight


@dataclass(frozen=True, eq=False)
class Mapping:
    """One photo on the head. Places run from 0 to 1 across the square `picture`."""

    picture: Pixels  # the head's part of the photo, as sharp as the atlas can use
    small: Pixels  # the same at the masks' size
    masks: Floats  # (n, n, 4) over it: usable as skin, usable as eye, like skin, like hair
    places: Floats  # (vertices, 2)
    normals: Floats  # (vertices, 3)
    trust: Floats  # (vertices,) in sight, and not edge-on
    facing: Floats  # (vertices,) the cosine to the camera
    needs: Floats  # (vertices, 2) how far only skin will do there, and how far only hair
    camera: Camera  # of the masks
    clean: Floats  # (n, n) 1 on the person
    outline: Floats  # (n, n) 1 on the head


def map_photo(shape: Shape, photo: int, sighting: Sighting, hair: Hair, detail: float) -> Mapping:
    """`detail` is the pixels per metre that the atlas resolves."""
    library, posed, camera = shape.library, shape.posed(photo), shape.cameras[photo]
    zones, regions, points = zones_of(library), sighting.regions, sighting.face.points
    pixels = camera.project(posed)[:, :2]
    low, high = pixels.min(0), pixels.max(0)
    side = math.ceil(1.04 * (high - low).max())
    corner = ((low + high - side) / 2).round()  # on whole pixels, so that cutting blurs nothing
    metres = float(np.linalg.norm(camera.position - [0, 0, 0.06])) / camera.focal
    if not sighting.face.guessed:
        pixels += carried(library, edge_misses(shape, photo, points)) * zones.skin[:, None]

    size = int(side * metres * MASK_DETAIL)
    zoom = size / side
    small = camera.cropped(corner, zoom, (size, size))
    outer = library.topology.triangles[library.topology.triangle_parts <= Part.EYES]
    depth = depth_map(posed, outer, small)
    normals = vertex_normals(posed, outer)
    facing = (normals * unit(camera.position - posed)).sum(1)
    # Beside an edge of the mesh, the photo may still show what is in front of it.
    nearest = cv2.erode(np.minimum(depth, 1e3), np.ones((5, 5), np.uint8))
    in_face = smoothstep(0.012, 0.0, zones.from_face) * smoothstep(
        0.06, 0.045, abs(library.mean[:, 0])
    )
    visible = in_sight(small.project(posed), nearest, 0.007 + 0.006 * in_face)
    face_area = filled(hull((points[:, :2] - corner) * zoom), (size, size)).astype(np.uint8)
    columns, rows = ((pixels - corner) * zoom).astype(np.intp).clip(0, size - 1).T
    is_eye = library.topology.vertices_of(Part.EYES)
    on_scalp = smoothstep(-0.015, 0.0, hair.inside)
    # Collars begin a little below the jaw, and a real ear is never quite where the mesh's is.
    usable = visible * np.maximum(smoothstep(0.05, 0.025, zones.from_face), on_scalp)
    usable *= np.maximum(hair.over_ears, smoothstep(0.002, 0.008, zones.from_ears))
    trust = usable * smoothstep(0.27 - 0.3 * in_face, 0.55 - 0.35 * in_face, facing)
    trust[is_eye] = facing[is_eye] > 0.3
    glimpse = (
        in_sight(small.project(posed), nearest, 0.025) * smoothstep(0.0, 0.25, facing) * on_scalp
    )
    glimpse *= np.maximum(hair.over_ears, smoothstep(0.012, 0.02, zones.from_ears))
    # Where the face turns away at its outline, a small misfit reaches what is behind it.
    near_outline = smoothstep(
        0.012, 0.007, cv2.distanceTransform(face_area, cv2.DIST_L2, 3)[rows, columns] / MASK_DETAIL
    )
    far_side = smoothstep(0.04, 0.15, normals[:, 2] - facing) * smoothstep(0.8, 0.6, facing)
    trust *= (
        1 - near_outline * smoothstep(0.12, 0.25, normals[:, 2] - facing) * (1 - on_scalp) * ~is_eye
    )
    only_skin = np.maximum(smoothstep(0.002, 0.012, zones.from_face), near_outline * far_side)
    only_skin *= (
        (1 - on_scalp) * ~is_eye * (1 - zones.beard * (1 - far_side) * (zones.from_face < 0.008))
    )
    only_hair = smoothstep(0.022, 0.012, zones.from_ears) * smoothstep(
        -0.002, 0.006, zones.from_face
    )

    clean, skin, like_hair = (
        regions.warped(one, corner, zoom, (size, size))
        for one in (regions.clean, regions.skin, regions.hair)
    )
    local = (points[:, :2] - corner) * zoom - 0.5
    eyes = filled(local[lm.RIGHT_EYE], (size, size)) | filled(
        local[lm.MIRROR[lm.RIGHT_EYE]], (size, size)
    )
    holes = grown(eyes, -1)
    if lm.lip_gap(points) * metres > LIPS_MEET:
        holes |= grown(filled(local[lm.INNER_LIPS], (size, size)), 0.0012 * MASK_DETAIL)
    masks = np.dstack([clean * ~holes, clean * eyes, skin, like_hair]).astype(np.float32)
    sharp = int(side * metres * detail)
    window = Window(corner[0] + side / 2, corner[1] + side / 2, side)
    # A small face is enlarged without blocks.
    picture = sighting.pyramid.cut(window, min(side, sharp))
    picture = cv2.resize(picture, (min(sharp, 3 * side),) * 2, interpolation=cv2.INTER_CUBIC)
    needs = np.column_stack([only_skin, only_hair, glimpse])
    return Mapping(
        picture,
        sighting.pyramid.cut(window, size),
        masks,
        (pixels - corner) / side,
        normals,
        trust,
        facing,
        needs,
        small,
        clean,
        np.isfinite(depth) | (face_area > 0),  # with the gap between the lips
    )


def mirrored(mapping: Mapping, shape: Shape) -> Mapping:
    """The photo as it would fall on a symmetric head, for the side that it does not show."""
    mirror, skin = shape.library.mirror, zones_of(shape.library).skin
    return replace(
        mapping,
        places=mirror.on(mapping.places),
        trust=mirror.on(mapping.trust[:, None])[:, 0] * skin,
        facing=mirror.on(mapping.facing[:, None])[:, 0],
        needs=mirror.on(mapping.needs),
    )
