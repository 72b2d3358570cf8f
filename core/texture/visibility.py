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
from ..ramp import Ramp

MASK_DETAIL = 1500  # pixels per metre, of the masks and the depth map
EMPTY_DEPTH = 1e3  # metres; stands for infinity, so that depths can be subtracted

# Skin that is seen edge-on is smeared. The middle of the face is taken at steeper angles than the
# rest, to keep the sides of the nose. These are cosines to the camera.
FACING = Ramp(0.27, 0.55)
INNER_FACE_FACING = Ramp(0.0, 0.35)
# From the side, the whole middle of the face is edge-on, and the fill makes it better.
FROM_THE_FRONT = Ramp(0.95, 0.7)  # the sine of the head's turn
EYE_FACING = 0.3
ASKEW = Ramp(0.8, 0.5)
# Metres that a vertex may lie behind the nearest surface around it, and still be in sight.
DEPTH_SLACK, INNER_FACE_DEPTH_SLACK = 0.007, 0.013

# A real ear is never quite where the mesh's is, and from the front its folds hide each other.
EAR = Ramp(0.004, 0.0)  # metres from the mesh's
FROM_ITS_SIDE = Ramp(0.5, 0.8)  # the sine of the camera's angle towards that ear

# Where a turned face curves away at its outline, a small misfit reaches what is behind it.
NEAR_OUTLINE = Ramp(0.012, 0.007)  # metres inside the landmarks' hull
TURNED_AWAY = Ramp(0.12, 0.25)  # how much less the skin faces the camera than straight ahead

# A real jaw ends a little before or after the mesh's, and beyond it lies the neck's shadow.
JAW_STEP = 0.02  # metres in depth, from the jaw to the neck
NEAR_JAW_STEP = Ramp(0.004, 0.002)  # metres across the picture


@dataclass(frozen=True, eq=False)
class Visibility:
    """(vertices,) each, from 0 to 1."""

    facing: Floats  # the cosine to the camera
    trust: Floats  # in sight, and not edge-on
    oblique: Floats  # seen from well aside
    ear: Floats
    hairline: Floats  # where fine hairs grow out beyond the hair's edge
    under_strands: Floats
    jaw_edge: Floats  # beside the jaw's outline in the photo

    def mirrored(self, library: Library) -> "Visibility":
        values = library.mirror.on(np.column_stack(astuple(self)))
        return Visibility(*values.T * zones_of(library).skin)


def visibility_of(
    library: Library,
    posed: Floats,
    normals: Floats,
    camera: Camera,
    depth: Floats,
    face: Mask,
) -> Visibility:
    """The head's `depth` and the landmarks' hull `face` are the camera's, at MASK_DETAIL."""
    zones, seen = zones_of(library), camera.project(posed)
    facing = (normals * unit(camera.position - posed)).sum(1)
    # Beside an edge of the mesh, the photo may still show what is in front of it.
    depth = np.minimum(depth, EMPTY_DEPTH)
    nearest = cv2.erode(depth, np.ones((5, 5), np.uint8))
    is_eye, ear = library.topology.vertices_of(Tissue.EYES), EAR(zones.from_ears)
    aside = unit(camera.position)[0]
    frontal = FROM_THE_FRONT(abs(aside))

    def eased(elsewhere: float, in_inner_face: float) -> Floats:
        return elsewhere + (in_inner_face - elsewhere) * zones.inner_face * frontal

    trust = smoothstep(
        eased(FACING.zero, INNER_FACE_FACING.zero), eased(FACING.one, INNER_FACE_FACING.one), facing
    )
    trust *= in_sight(seen, nearest, eased(DEPTH_SLACK, INNER_FACE_DEPTH_SLACK))
    trust *= 1 - ear * (1 - FROM_ITS_SIDE(aside * np.sign(posed[:, 0])))
    trust *= zones.above_collarbones
    trust[is_eye] = facing[is_eye] > EYE_FACING

    near_outline, turned_away = NEAR_OUTLINE(_metres_inside(face, seen)), normals[:, 2] - facing
    trust *= 1 - near_outline * TURNED_AWAY(turned_away) * ~is_eye
    oblique = ASKEW(facing) * (1 - zones.charted * frontal)

    stepless = cv2.dilate(depth, np.ones((3, 3), np.uint8)) - nearest < JAW_STEP
    jaw_edge = zones.jaw * NEAR_JAW_STEP(_metres_inside(stepless, seen))
    hairline = zones.near_scalp * zones.off_features
    return Visibility(facing, trust, oblique, ear, hairline, zones.under_strands, jaw_edge)


def _metres_inside(mask: Mask, seen: Floats) -> Floats:
    """How far each projected point lies from the nearest pixel that is off the mask."""
    columns, rows = seen[:, :2].astype(np.intp).clip(0, len(mask) - 1).T
    return cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 3)[rows, columns] / MASK_DETAIL
