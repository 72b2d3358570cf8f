"""Making a fitted head follow landmarks that an artist has moved on its photos.

The library's modes, the expression and the pose take what is plausible of each move. A local bump
takes the rest, so that a pin is always met.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Floats, Ints, Mask
from ..geometry.mesh import SurfacePoints
from ..units import MM
from ..vision import landmarks as lm
from ..vision.face_mesh import Face
from .estimate import Estimate
from .evidence.landmarks import landmark_places
from .expressions import JAW_KEY, LIP_KEYS, expression_prior
from .shape import Shape
from .solver import System, best_step

_MIDDLE = np.r_[lm.NOSE_BRIDGE, lm.NOSE_TIP, lm.UNDER_NOSE, lm.UPPER_LIP_TOP, lm.LOWER_LIP_BOTTOM]
KEY_LANDMARKS = np.r_[lm.RIGHT_KEY_POINTS, lm.MIRROR[lm.RIGHT_KEY_POINTS], _MIDDLE, lm.CHIN]
INNER_LIPS = np.array([lm.UPPER_LIP_BOTTOM, lm.LOWER_LIP_TOP])
LOWER_LIP = np.array([lm.LOWER_LIP_TOP, lm.LOWER_LIP_BOTTOM])
PROFILE = 0.85  # the sine of the turn from which the far eye is hidden
OPEN_MOUTH = 3 * MM  # between the lips

PIN_NOISE = 1 * MM  # what the modes may leave to the bump
EXPRESSION_FIRMNESS = 2.0  # a move is more likely meant for the face than for its expression
JAW_DRIFT = 3.0  # times as far as other landmarks, so that the jaw moves as one line
HELD = 1e8  # the precision of what may not move
# The bump is the sum of a narrow and a wide Gaussian: (this high, reaching this far).
BUMPS = ((0.25, 7 * MM), (1.0, 22 * MM))
# How far the bumps may miss: a pin; pins of several photos, which can disagree; other landmarks.
PIN_SLACK, RIVAL_SLACK, FREE_SLACK = 1e-4, 0.02, 1.0


@dataclass(frozen=True, eq=False)
class Leeway:
    """How far what is not pinned may follow the pins."""

    drift: float  # metres, the standard deviation of the other key landmarks
    pose: Floats  # (FREEDOMS,) that of each part of the pose's step
    rounds: int  # of Gauss-Newton; a pose that may move far needs several


# Where the head was fitted to the photo, and where there is nothing to go by but the pins.
FIRM = Leeway(1.5 * MM, np.array([0.02, 0.02, 0.02, 0.002, 0.002, 0.005, 1e-4]), 1)
LOOSE = Leeway(20 * MM, np.array([0.1, 0.15, 0.1, 0.01, 0.01, 0.05, 1e-4]), 3)


@dataclass(frozen=True, eq=False)
class Marks:
    """The landmarks of one photo."""

    points: Floats  # (478, 3) in the photo
    places: SurfacePoints  # the first 468 of them on the head
    shown: Mask  # (468,) all, but for the far half of a profile
    handles: Ints  # the landmarks that can be pinned
    loose: bool  # the head was not fitted to this photo, but only placed in it


@dataclass(frozen=True, eq=False)
class Pull:
    """What is asked of one photo's handles."""

    marks: Marks
    pinned: Mask  # (handles,)
    gaps: Floats  # (handles, 2) pixels still to go; zero where there is no pin

    @property
    def places(self) -> SurfacePoints:
        return self.marks.places[self.marks.handles]


def marks_of(estimate: Estimate, photo: int, face: Face) -> Marks:
    """The face's landmarks, with those of them that an artist can see and pin."""
    pose = estimate.poses[photo]
    is_profile = bool(abs(pose.towards[0]) > PROFILE)
    far = lm.RIGHT if pose.towards[0] > 0 else lm.MIRROR[lm.RIGHT]
    shown = ~(np.isin(np.arange(lm.MESH_COUNT), far) & is_profile)
    # Closed lips have no inner edges to tell apart.
    is_open = lm.lip_gap(face.points) > OPEN_MOUTH * pose.scale
    handles = np.r_[KEY_LANDMARKS, INNER_LIPS] if is_open else KEY_LANDMARKS
    fixed, loose = estimate.model.library.landmarks, face.guessed and not is_profile
    is_fixed = face.is_turned and not face.guessed
    places = fixed if is_fixed else landmark_places(estimate, photo)[0]
    return Marks(face.points, places, shown, handles[shown[handles]], loose)


def follow_pins(start: Estimate, pulls: Sequence[Pull]) -> Estimate:
    """The least change that closes the gaps in all photos."""
    prior, modes = np.zeros((start.unknowns, start.unknowns)), len(start.identity)
    opens = np.array([name.startswith((JAW_KEY, *LIP_KEYS)) for name in start.model.names], bool)
    firmness = expression_prior(start.model.names)[0] * EXPRESSION_FIRMNESS**2
    leeways = [LOOSE if pull.marks.loose else FIRM for pull in pulls]
    targets, noises = [], []
    for photo, (pull, leeway) in enumerate(zip(pulls, leeways, strict=True)):
        handles = pull.marks.handles
        keys, pose = start.expression_columns(photo), start.pose_columns(photo)
        # A pinned chin makes the face longer; only a pinned lower lip may open the mouth.
        shut = opens & ~np.isin(handles[pull.pinned], LOWER_LIP).any()
        prior[keys, keys] = firmness + np.diag(shut * HELD)
        prior[pose, pose] = np.diag(leeway.pose**-2)
        drifts = leeway.drift * np.where(np.isin(handles, lm.JAW), JAW_DRIFT, 1)
        noises.append(np.where(pull.pinned, PIN_NOISE, drifts) * start.poses[photo].scale)
        targets.append(start.poses[photo].camera.project(pull.places.on(start.vertices[photo])))
    target = np.vstack(targets)[:, :2] + np.vstack([pull.gaps for pull in pulls])
    noise = np.concatenate(noises)[:, None]
    # `best_step` adds a prior that draws the identity to zero; this draws it to the start instead.
    back = np.pad(start.identity, (0, start.unknowns - modes))

    estimate, taken = start, np.zeros(start.unknowns)
    for _ in range(max(leeway.rounds for leeway in leeways)):
        linear = [estimate.linearise(photo, pull.places) for photo, pull in enumerate(pulls)]
        seen, jacobian = (np.concatenate(parts)[:, :2] for parts in zip(*linear, strict=True))
        rows = (jacobian / noise[..., None]).reshape(-1, start.unknowns)
        vector = rows.T @ ((target - seen) / noise).ravel() + back - prior @ taken
        step = best_step(estimate, System(rows.T @ rows + prior, vector))
        estimate, taken = estimate.moved(step), taken + step
    return estimate


def meet_pins(shape: Shape, pulls: Sequence[Pull]) -> Shape:
    """Close the gaps by bending the head across each photo's line of sight."""
    posed, pinned = shape.posed(0), np.concatenate([pull.pinned for pull in pulls])
    centres = np.vstack([pull.places.on(posed) for pull in pulls])
    apart = cdist(posed, centres, "sqeuclidean").astype(np.float32)
    bumps = np.sum([size * np.exp(apart / (-2 * reach**2)) for size, reach in BUMPS], axis=0)
    # Each handle has one bump along its photo's x, and one along its y.
    ways, misses = [], []
    for camera, pull in zip(shape.cameras, pulls, strict=True):
        ways.append(np.tile(camera.rotation[:2], (len(pull.gaps), 1)))
        misses.append(pull.gaps * camera.project(pull.places.on(posed))[:, 2:] / camera.focal)
    way, at_handles = np.vstack(ways), np.vstack([pull.places.on(bumps) for pull in pulls])
    rivals = sum(pull.pinned.any() for pull in pulls) > 1
    slack = np.where(pinned, RIVAL_SLACK if rivals else PIN_SLACK, FREE_SLACK).repeat(2)
    system = np.kron(at_handles, np.ones((2, 2))) * (way @ way.T) + np.diag(slack)
    heights = np.linalg.solve(system, np.vstack(misses).ravel())
    field = bumps @ (heights[:, None] * way).reshape(-1, 2, 3).sum(1)
    for ball in shape.library.eyeballs:  # these stay round
        field[ball] = field[ball].mean(0)
    return replace(shape, vertices=shape.vertices + field)
