"""Placing a face that the mesh network cannot read, such as one seen from the side.

The detector's rough points give a start. Each step of a cascade then corrects the placement by a
linear regression on the crop's gradients.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Pixels
from ..detection import Detection, detect
from ..windows import Pyramid
from .descriptors import CROP, gradients, pooled, unit_rows
from .face_statistics import face_statistic, pose_shares
from .placement import DETECTED_MIRROR, Placement, from_detection

FAINTEST = -2.0  # log-odds of the detector that are still better than a guess
SECOND_LOOK = 1.5  # the window in which a face is detected again, over the one that it gave
# What a step sees: the crop's pixels and zoom, and the cells and surround of its gradients. The
# steps in face_statistics.npz were fitted with these and with the next two, so all change together.
STEP_CROP, STEP_ZOOM, STEP_CELLS, STEP_SURROUND = 48, 1.1, 10, 1.5
# The yaw and a constant are features too. They are large beside a gradient, so that the ridge of
# the regression hardly holds them back.
YAW_UNIT, CONSTANT = 30, 5
STEPS, HURRIED_STEPS = (0, 0, 1, 2, 3), (0, 2)  # each undoes a smaller error than the one before
# Without the mesh network, it takes the detector's log-odds and this many times the typicality
# together to tell a face. Dogs and patterns reach 2.0 in that sum.
TYPICALITY_WEIGHT, SURE_FACE = 3, 2.05
USUAL_TYPICALITY = 0.4  # most side views are more like the mean face than this
MESH_YAW = 50.0  # degrees; beyond it the mesh network sees too small a turn
# Degrees. London's three-quarter photos are placed at 49 at most, and its side photos from 61 on.
SIDE_YAW = 60.0
# The detector's eyes, over its window, are more than 0.18 apart at 45 degrees and less than 0.13 at
# 90. They back up the cascade, which finds little of a face before a busy backdrop, and which takes
# some half-covered faces for profiles though their eyes are wide apart.
EYES_OVERLAP, EYES_APART = 0.15, 0.2
SURE_ALONE = 0.9  # log-odds from which the detector is trusted without the cascade's support


@dataclass(frozen=True)
class CascadeFit:
    placement: Placement
    typicality: float  # the cosine between the crop's gradients and the mean face's at that yaw
    rough: Placement  # by the detector's points alone, taking the face for a full profile
    score: float  # the detector's log-odds
    eyes_apart: float  # as the detector sees them from close up, over its window

    @property
    def is_face(self) -> bool:
        return self.score + TYPICALITY_WEIGHT * self.typicality > SURE_FACE

    @property
    def is_side_view(self) -> bool:
        yaw = abs(self.placement.yaw)
        by_cascade = self.is_face and yaw >= SIDE_YAW and self.eyes_apart < EYES_APART
        by_eyes = self.score > SURE_ALONE and yaw > MESH_YAW and self.eyes_apart < EYES_OVERLAP
        return by_cascade or by_eyes


def place_by_cascade(pyramid: Pyramid, found: Detection) -> CascadeFit:
    """Refine several starts, and keep the one that ends most like a face."""
    # From the side the eyes overlap, so the line through them says nothing about which way is up.
    window = replace(found.window, side=found.window.side * SECOND_LOOK, angle=0.0)
    close_ups = [
        replace(one, points=one.points[DETECTED_MIRROR]) if mirrored else one
        for mirrored in (False, True)
        for one in detect(pyramid, replace(window, mirrored=mirrored), FAINTEST)[:1]
    ]
    points = np.mean([one.points for one in close_ups or [found]], axis=0)
    side = np.mean([one.window.side for one in close_ups or [found]])
    # The detector can take a profile for a small turn, which the cascade does not recover from.
    starts = [from_detection(points)]
    starts += [from_detection(one.points, least_yaw=90) for one in (found, *close_ups)]
    ends = [refine(pyramid, start) for start in starts]
    typicalities = _typicalities(pyramid, ends)
    best, eyes_apart = int(typicalities.argmax()), np.linalg.norm(points[0] - points[1]) / side
    rough = from_detection(points, least_yaw=90)
    return CascadeFit(ends[best], float(typicalities[best]), rough, found.score, float(eyes_apart))


def refine(pyramid: Pyramid, placement: Placement, steps: Sequence[int] = STEPS) -> Placement:
    for step in steps:
        weights = face_statistic("steps")[step]
        seen = step_features([placement.cut(pyramid, STEP_CROP, STEP_ZOOM)], [placement.yaw])[0]
        placement = placement.moved(pose_shares(np.array([placement.yaw]))[0] @ (seen @ weights))
    return placement


def step_features(crops: Sequence[Pixels], yaws: Sequence[float]) -> Floats:
    """(crops, features): what a step is a linear function of."""
    maps = gradients(np.array(crops), STEP_CELLS, STEP_SURROUND).reshape(len(crops), -1)
    others = np.abs(yaws) / YAW_UNIT, np.full(len(crops), CONSTANT)
    return np.column_stack([maps, *others]).astype(np.float32)


def _typicalities(pyramid: Pyramid, placements: Sequence[Placement]) -> Floats:
    """How well the gradients' directions in each crop agree with the mean face's at its yaw."""
    shares = pose_shares(np.array([placement.yaw for placement in placements]))
    seen = gradients(np.array([placement.cut(pyramid, CROP) for placement in placements]))
    usual = np.tensordot(shares, face_statistic("gradients"), 1)
    masks = pooled(np.tensordot(shares, face_statistic("face"), 1), seen.shape[-1])[:, None]
    seen, usual = (
        unit_rows(((maps - maps.mean(1, keepdims=True)) * masks).reshape(len(maps), -1))
        for maps in (seen, usual)
    )
    return (seen * usual).sum(1)
