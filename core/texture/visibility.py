"""How far a photo can be trusted on each vertex of the head."""

from dataclasses import astuple, dataclass

import cv2
import numpy as np

from ..arrays import Floats, Mask
from ..geometry.alignment import smoothstep
from ..geometry.camera import Camera
from ..geometry.mesh import Tissue, unit
from ..geometry.surface import in_sight
from ..library.format import Library
from ..library.zones import zones_of
from ..parts.hair import Hair

DETAIL = 1500  # pixels per metre, for deciding what is in sight
JAW_STEP = 0.02  # metres in depth, from the jaw to the neck


@dataclass(frozen=True, eq=False)
class Visibility:
    """(vertices,) each, from 0 to 1."""

    facing: Floats  # the cosine to the camera
    trust: Floats  # in sight, and not edge-on
    only_skin: Floats  # only what looks like skin will do here
    only_hair: Floats
    grazing: Floats  # the scalp's colour shows, if too edge-on for its detail
    jaw_edge: Floats

    def mirrored(self, library: Library) -> "Visibility":
        values = library.mirror.on(np.column_stack(astuple(self)))
        return Visibility(*values.T * zones_of(library).skin)


def visibility_of(
    library: Library,
    posed: Floats,
    normals: Floats,
    hair: Hair,
    camera: Camera,
    depth: Floats,
    face: Mask,
) -> Visibility:
    """The head's `depth` and the landmarks' hull `face` are in the camera's pixels, at DETAIL."""
    zones, (x, y, _), seen = zones_of(library), library.mean.T, camera.project(posed)
    columns, rows = seen[:, :2].astype(np.intp).clip(0, len(depth) - 1).T

    def metres_inside(mask: Mask) -> Floats:
        return cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 3)[rows, columns] / DETAIL

    facing = (normals * unit(camera.position - posed)).sum(1)
    # Beside an edge of the mesh, the photo may still show what is in front of it.
    depth = np.minimum(depth, 1e3)
    nearest = cv2.erode(depth, np.ones((5, 5), np.uint8))
    in_face = smoothstep(0.012, 0.0, zones.from_face) * smoothstep(0.06, 0.045, abs(x))
    on_scalp, is_eye = (
        smoothstep(-0.015, 0.0, hair.inside),
        library.topology.vertices_of(Tissue.EYES),
    )
    bare = (1 - on_scalp) * ~is_eye

    trust = smoothstep(0.27 - 0.3 * in_face, 0.55 - 0.35 * in_face, facing)
    trust *= in_sight(seen, nearest, 0.007 + 0.006 * in_face)
    # Collars begin a little below the jaw, and a real ear is never quite where the mesh's is.
    trust *= np.maximum(smoothstep(0.05, 0.025, zones.from_face), on_scalp)
    trust *= np.maximum(hair.over_ears, smoothstep(0.002, 0.008, zones.from_ears))
    trust[is_eye] = facing[is_eye] > 0.3
    # Where the face turns away at its outline, a small misfit reaches what is behind it.
    near_outline, turned_away = (
        smoothstep(0.012, 0.007, metres_inside(face)),
        normals[:, 2] - facing,
    )
    trust *= 1 - near_outline * smoothstep(0.12, 0.25, turned_away) * bare
    far_side = near_outline * smoothstep(0.04, 0.15, turned_away) * smoothstep(0.8, 0.6, facing)
    only_skin = np.maximum(smoothstep(0.002, 0.012, zones.from_face), far_side) * bare
    only_hair = smoothstep(0.022, 0.012, zones.from_ears)
    only_hair *= smoothstep(-0.002, 0.006, zones.from_face)

    grazing = in_sight(seen, nearest, 0.025) * smoothstep(0.0, 0.25, facing) * on_scalp
    grazing *= np.maximum(hair.over_ears, smoothstep(0.012, 0.02, zones.from_ears))
    # A real jaw ends a little before or after the mesh's, and beyond it lies the neck's shadow.
    even = cv2.dilate(depth, np.ones((3, 3), np.uint8)) - nearest < JAW_STEP
    jaw_edge = smoothstep(-0.02, -0.035, y) * smoothstep(0.012, 0.02, zones.from_features)
    jaw_edge *= smoothstep(0.004, 0.002, metres_inside(even))
    return Visibility(facing, trust, only_skin, only_hair, grazing, jaw_edge)
