"""Making a fitted head follow landmarks that an artist has moved on the photo.

The library's modes, the expression and the pose take what is plausible of each move. A local bump
takes the rest, so that a pin is always met.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Floats, Ints, Mask
from ..geometry.mesh import SurfacePoints
from ..vision import landmarks as lm
from .estimate import Estimate
from .expressions import expression_prior
from .shape import Shape
from .solver import System, best_step

# Eye, brow, nostril, corner of the mouth and jaw; then the middle, from the brow to the chin.
_RIGHT = np.array([33, 159, 133, 145, 70, 105, 107, 64, 61, 234, 58, 136, 149])
_MIDDLE = [lm.NOSE_BRIDGE, lm.NOSE_TIP, lm.UNDER_NOSE, 0, 17, lm.CHIN]
KEY_LANDMARKS = np.r_[_RIGHT, lm.MIRROR[_RIGHT], _MIDDLE]
INNER_LIPS, LOWER_LIP = np.array([13, 14]), np.array([14, 17])
PARTS_LIPS = ("jawOpen", "mouthLowerDown", "mouthUpperUp")
PROFILE = 0.85  # the sine of the turn from which the far eye is hidden
OPEN_MOUTH = 0.003  # metres between the lips

PIN_NOISE = 0.001  # metres that the modes may leave to the bump
# How far the other key landmarks may drift, in metres, and how freely each freedom of the pose
# moves: where the face was fitted to the photo, and where there is nothing to go by but the pins.
READ = 0.0015, np.array([0.02, 0.02, 0.02, 0.002, 0.002, 0.005, 1e-4])
GUESSED = 0.02, np.array([0.1, 0.15, 0.1, 0.01, 0.01, 0.05, 1e-4])
EXPRESSION_FIRMNESS = 2.0  # a move is more likely meant for the face than for its expression
JAW_DRIFT = 3.0  # times as far, so that the jaw moves as one line
HELD = 1e8  # the precision of what may not move
BUMPS = ((0.25, 0.007), (1.0, 0.022))  # (this much, reaching this many metres)
BUMP_SLACK = 1e-4, 1.0  # at a pin, and at the other key landmarks


def is_profile(estimate: Estimate) -> bool:
    return bool(abs(estimate.poses[0].towards[0]) > PROFILE)


def shown_landmarks(estimate: Estimate) -> Mask:
    """(468,) all of them, but for the far half of a profile."""
    far = lm.RIGHT if estimate.poses[0].towards[0] > 0 else lm.MIRROR[lm.RIGHT]
    return ~(np.isin(np.arange(lm.MESH_COUNT), far) & is_profile(estimate))


def handles_of(estimate: Estimate, points: Floats) -> Ints:
    """The landmarks that can be pinned. Closed lips have no inner edges to tell apart."""
    is_open = lm.lip_gap(points) > OPEN_MOUTH * estimate.poses[0].scale
    handles = np.r_[KEY_LANDMARKS, INNER_LIPS] if is_open else KEY_LANDMARKS
    return handles[shown_landmarks(estimate)[handles]]


def follow_pins(
    start: Estimate, places: SurfacePoints, gaps: Floats, pinned: Mask, handles: Ints, read: bool
) -> Estimate:
    """The least change that moves the `handles`, at `places`, by (n, 2) `gaps` in pixels."""
    drift, freedom = READ if read else GUESSED
    noise = np.where(pinned, PIN_NOISE, drift * np.where(np.isin(handles, lm.JAW), JAW_DRIFT, 1))
    noise = noise[:, None] * start.poses[0].scale
    prior = np.eye(start.unknowns) * HELD
    modes, keys, pose = len(start.identity), start.expression_columns(0), start.pose_columns(0)
    prior[:modes, :modes] = 0  # `best_step` adds the identity's prior
    parts_lips = np.array([name.startswith(PARTS_LIPS) for name in start.model.names], bool)
    shut = parts_lips & ~np.isin(handles[pinned], LOWER_LIP).any()
    prior[keys, keys] = expression_prior(start.model.names)[0] * EXPRESSION_FIRMNESS**2
    prior[keys, keys] += np.diag(shut * HELD)
    prior[pose, pose] = np.diag(freedom**-2.0)
    # That prior draws the identity to zero, and this draws it to the start instead.
    pull = np.pad(start.identity, (0, start.unknowns - modes))

    targets = start.linearise(0, places)[0][:, :2] + gaps
    estimate, taken = start, np.zeros(start.unknowns)
    for _ in range(1 if read else 3):
        seen, jacobian = estimate.linearise(0, places)
        rows = (jacobian[:, :2] / noise[..., None]).reshape(-1, start.unknowns)
        vector = rows.T @ ((targets - seen[:, :2]) / noise).ravel() + pull - prior @ taken
        step = best_step(estimate, System(rows.T @ rows + prior, vector))
        estimate, taken = estimate.moved(step), taken + step
    return estimate


def meet_pins(shape: Shape, places: SurfacePoints, targets: Floats, pinned: Mask) -> Shape:
    """Bend the head across the line of sight until the pinned `places` show at their pixels."""
    camera, posed = shape.cameras[0], shape.posed(0)
    centres = places.on(posed)
    seen = camera.project(centres)
    misses = (targets - seen[:, :2]) * seen[:, 2:] / camera.focal * pinned[:, None]
    apart = cdist(posed, centres, "sqeuclidean").astype(np.float32)
    bumps = sum(size * np.exp(apart / (-2 * reach**2)) for size, reach in BUMPS)
    assert isinstance(bumps, np.ndarray)
    system = places.on(bumps) + np.diag(np.where(pinned, *BUMP_SLACK))
    field = bumps @ np.linalg.solve(system, misses @ camera.rotation[:2])
    for ball in shape.library.eyeballs:  # these stay round
        field[ball] = field[ball].mean(0)
    return replace(shape, vertices=shape.vertices + field)
