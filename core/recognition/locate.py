"""Placing the face of a photo.

The mesh network places a face that it can read. Side views start from the detector's rough points,
and a cascade of linear steps on the crop's gradients takes them the rest of the way.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Pixels
from ..vision import landmarks as lm
from ..vision.detection import Detection, detect
from ..vision.faces import SURE_DETECTION, SURE_MESH, find_faces, read_mesh, window_around
from ..vision.inference import Pyramid, Window
from ..vision.photo import Photo
from .descriptors import CROP, gradients, pooled, unit_rows
from .face_statistics import face_statistic, pose_shares
from .placement import DETECTED_MIRROR, Placement, from_detection, from_landmarks

MESH_YAW = 50.0  # degrees; beyond it the mesh network sees too small a turn
FAINTEST = -2.0  # log-odds of the detector that are still better than a guess
USUAL_LIKENESS = 0.4  # most side views are more like the usual face than this
TIGHT_CROP = 200  # pixels: a face may fill a picture this small, and needs a margin to be seen
STEP_CROP, STEP_ZOOM, STEP_CELLS = 48, 1.1, 10
STEPS, HURRIED_STEPS = (0, 0, 1, 2, 3), (0, 2)  # each undoes a smaller error than the one before


def locate(
    photo: Photo, pyramid: Pyramid, hurried: bool = False, strict: bool = False
) -> tuple[Placement, bool]:
    """The largest face, and whether one was found. If not, the picture is taken for a face.

    `hurried` takes a quarter of the time, and is less exact. `strict` is for a picture that may
    show anything, and loses the faintest side views.
    """
    height, width = photo.pixels.shape[:2]
    longest = max(width, height)
    seen: list[Detection] = []
    for zoom in (1.4, 2, 1) if longest < TIGHT_CROP else (1, 1.6, 0.6):
        seen += detect(pyramid, Window(width / 2, height / 2, longest * zoom), FAINTEST)
        if sure := [one for one in seen if one.score > SURE_DETECTION]:
            largest = max(sure, key=lambda one: one.window.side)
            if hurried:
                return refine(pyramid, from_detection(largest.points), HURRIED_STEPS), True
            if placement := _from_mesh(pyramid, largest.window):
                return placement, True
            placement, likeness = _from_side(pyramid, largest)
            if likeness < USUAL_LIKENESS and (turned := _from_turned(pyramid, largest.window)):
                return turned, True
            return placement, not strict or _is_face(largest, likeness)
    if faces := find_faces(photo):  # small, or not upright
        return from_landmarks(faces[0].points[lm.MULTI_PIE]), True
    if seen:
        surest = max(seen, key=lambda one: one.score)
        placement, likeness = _from_side(pyramid, surest)
        return placement, _is_face(surest, likeness) if strict else surest.score > 0
    return refine(pyramid, Placement(complex(width, height) / 2, longest * 0.9, 0.0)), False


def refine(pyramid: Pyramid, placement: Placement, steps: Sequence[int] = STEPS) -> Placement:
    for step in steps:
        weights = face_statistic("steps")[step]
        seen = step_features([placement.cut(pyramid, STEP_CROP, STEP_ZOOM)], [placement.yaw])[0]
        placement = placement.moved(pose_shares(np.array([placement.yaw]))[0] @ (seen @ weights))
    return placement


def step_features(crops: Sequence[Pixels], yaws: Sequence[float]) -> Floats:
    """What a step is a linear function of."""
    maps = gradients(np.array(crops), STEP_CELLS, 1.5).reshape(len(crops), -1)
    return np.column_stack([maps, np.abs(yaws) / 30, np.full(len(crops), 5)]).astype(np.float32)


def _from_mesh(pyramid: Pyramid, window: Window) -> Placement | None:
    for least in (0.0, SURE_MESH):
        points, presence, _ = read_mesh(pyramid, window)
        placement = from_landmarks(points[lm.MULTI_PIE])
        if presence < least or abs(placement.yaw) > MESH_YAW:
            return None
        window = window_around(points)
    return placement


def _from_turned(pyramid: Pyramid, window: Window) -> Placement | None:
    """The detector also answers to a face that is sideways or upside down, but misreads it."""
    for quarters in (1, 2, 3):
        turned = Window(window.x, window.y, window.side * 1.5, quarters * np.pi / 2)
        for one in detect(pyramid, turned, SURE_DETECTION)[:1]:
            if abs(one.window.angle) > np.pi / 3 and (placement := _from_mesh(pyramid, one.window)):
                return placement
    return None


def _is_face(found: Detection, likeness: float) -> bool:
    """Without the mesh network, it takes both. Dogs and patterns reach 2.0 in this sum."""
    return found.score + 3 * likeness > 2.05


def _from_side(pyramid: Pyramid, found: Detection) -> tuple[Placement, float]:
    # The eyes overlap, so the line through them says nothing about which way is up.
    window = replace(found.window, side=found.window.side * 1.5, angle=0.0)
    readings = [
        one.points[DETECTED_MIRROR] if mirrored else one.points
        for mirrored in (False, True)
        for one in detect(pyramid, replace(window, mirrored=mirrored), FAINTEST)[:1]
    ]
    # The detector can take a profile for a small turn, which the cascade does not recover from.
    starts = [from_detection(np.mean(readings or [found.points], axis=0))]
    starts += [from_detection(points, 90) for points in (found.points, *readings)]
    ends = [refine(pyramid, start) for start in starts]
    likeness = _likeness(pyramid, ends)
    return ends[int(likeness.argmax())], float(likeness.max())


def _likeness(pyramid: Pyramid, placements: Sequence[Placement]) -> Floats:
    """How well the directions in each crop agree with those of the usual face at its yaw."""
    shares = pose_shares(np.array([placement.yaw for placement in placements]))
    seen = gradients(np.array([placement.cut(pyramid, CROP) for placement in placements]))
    usual = np.tensordot(shares, face_statistic("gradients"), 1)
    masks = pooled(np.tensordot(shares, face_statistic("face"), 1), seen.shape[-1])[:, None]
    seen, usual = (
        unit_rows(((maps - maps.mean(1, keepdims=True)) * masks).reshape(len(maps), -1))
        for maps in (seen, usual)
    )
    return (seen * usual).sum(1)
