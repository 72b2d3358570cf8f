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
from ..vision import landmarks as lm
from ..vision.face_mesh import Face
from .estimate import Estimate
from .evidence.landmarks import surface_points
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
FIRM = 0.0015, np.array([0.02, 0.02, 0.02, 0.002, 0.002, 0.005, 1e-4])
LOOSE = 0.02, np.array([0.1, 0.15, 0.1, 0.01, 0.01, 0.05, 1e-4])
EXPRESSION_FIRMNESS = 2.0  # a move is more likely meant for the face than for its expression
JAW_DRIFT = 3.0  # times as far, so that the jaw moves as one line
HELD = 1e8  # the precision of what may not move
BUMPS = ((0.25, 0.007), (1.0, 0.022))  # (this much, reaching this many metres)
# How far the bumps may miss: a pin; pins of several photos, which can disagree; other landmarks.
PIN_SLACK, RIVAL_SLACK, FREE_SLACK = 1e-4, 0.02, 1.0


@dataclass(frozen=True, eq=False)
class Marks:
    """The landmarks of one photo."""

    points: Floats  # (478, 3) in the photo
    places: SurfacePoints  # the first 468 of them on the head
    shown: Mask  # (468,) all, but for the far half of a profile
    handles: Ints  # those that can be pinned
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
    pose = estimate.poses[photo]
    is_profile = bool(abs(pose.towards[0]) > PROFILE)
    far = lm.RIGHT if pose.towards[0] > 0 else lm.MIRROR[lm.RIGHT]
    shown = ~(np.isin(np.arange(lm.MESH_COUNT), far) & is_profile)
    # Closed lips have no inner edges to tell apart.
    is_open = lm.lip_gap(face.points) > OPEN_MOUTH * pose.scale
    handles = np.r_[KEY_LANDMARKS, INNER_LIPS] if is_open else KEY_LANDMARKS
    places, loose = surface_points(estimate, photo)[0], face.guessed and not is_profile
    return Marks(face.points, places, shown, handles[shown[handles]], loose)


def follow_pins(start: Estimate, pulls: Sequence[Pull]) -> Estimate:
    """The least change that closes the gaps in all photos."""
    prior, modes = np.zeros((start.unknowns, start.unknowns)), len(start.identity)
    parts_lips = np.array([name.startswith(PARTS_LIPS) for name in start.model.names], bool)
    firmness = expression_prior(start.model.names)[0] * EXPRESSION_FIRMNESS**2
    targets, noises = [], []
    for photo, pull in enumerate(pulls):
        handles, (drift, freedom) = pull.marks.handles, LOOSE if pull.marks.loose else FIRM
        keys, pose = start.expression_columns(photo), start.pose_columns(photo)
        shut = parts_lips & ~np.isin(handles[pull.pinned], LOWER_LIP).any()
        prior[keys, keys], prior[pose, pose] = firmness + np.diag(shut * HELD), np.diag(freedom**-2)
        drifts = drift * np.where(np.isin(handles, lm.JAW), JAW_DRIFT, 1)
        noises.append(np.where(pull.pinned, PIN_NOISE, drifts) * start.poses[photo].scale)
        targets.append(start.poses[photo].camera.project(pull.places.on(start.vertices[photo])))
    target = np.vstack(targets)[:, :2] + np.vstack([pull.gaps for pull in pulls])
    noise = np.concatenate(noises)[:, None]
    # `best_step` adds a prior that draws the identity to zero; this draws it to the start instead.
    back = np.pad(start.identity, (0, start.unknowns - modes))

    estimate, taken = start, np.zeros(start.unknowns)
    for _ in range(3 if any(pull.marks.loose for pull in pulls) else 1):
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
