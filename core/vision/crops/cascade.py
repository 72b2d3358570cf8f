"""Placing a face quickly, without a network for its landmarks.

The detector's rough points give a start. Each step of a cascade then corrects the placement by a
linear regression on the crop's gradients.
"""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Pixels
from ..windows import Pyramid
from .descriptors import gradients
from .face_statistics import face_statistic, pose_shares
from .placement import Placement

# What a step sees: the crop's pixels and zoom, and the cells and surround of its gradients. The
# steps in face_statistics.npz were fitted with these and with the next two, so all change together.
STEP_CROP, STEP_ZOOM, STEP_CELLS, STEP_SURROUND = 48, 1.1, 10, 1.5
# The yaw and a constant are features too. They are large beside a gradient, so that the ridge of
# the regression hardly holds them back.
YAW_UNIT, CONSTANT = 30, 5
STEPS, HURRIED_STEPS = (0, 0, 1, 2, 3), (0, 2)  # each undoes a smaller error than the one before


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
