"""Seating the eyeballs behind this person's lids, so that they turn and blink cleanly."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arkit import SIDES
from ...arrays import Floats, Ints
from ...geometry.mesh import SurfacePoints, unit
from ...library.format import Library
from ...library.zones import zones_of
from ...ramp import Ramp
from ...shape.shape import Shape
from ...vision import landmarks as lm

PLAY = np.array([0.0025, 0.001])  # metres that a ball may shift, across and up, to centre its pupil
ON_BALL = Ramp(0.007, 0.002)  # metres off it: nearer skin keeps its clearance, and further is free

FULL_GAZE = np.array([0.0065, 0.004])  # metres that a pupil moves, across and up, at a value of 1
SHARED_GAZE = 0.4  # each eye takes this share from the mean of both, as they move together
PUPIL_DEPTH = 0.003  # metres that a pupil lies behind the eye's surface
SHUT = 0.65  # of a blink: from here on, no pupil shows
FAR_EYE_HIDDEN = Ramp(0.25, 0.5)  # the sine of the head's turn

BLINK_OVERLAP = 0.0002  # metres, so that no slit is left
BLINK_RANGE = (0.4, 1.8)  # times the library's blink
NARROWEST = 1e-3  # metres between the library's lids, which meet at the corners


@dataclass(frozen=True, eq=False)
class _Eye:
    name: str  # as in ARKit's keys
    outward: int  # the sign of x
    ball: Ints  # its vertices
    landmarks: SurfacePoints  # the library's, with this eye's under the right eye's numbers

    @property
    def lids(self) -> SurfacePoints:
        return self.landmarks[lm.RIGHT_EYE]

    @property
    def gaze_directions(self) -> dict[str, tuple[int, int]]:
        """ARKit's four keys that turn it, as steps across and up."""
        ways = {"Up": (0, 1), "Down": (0, -1), "Out": (self.outward, 0), "In": (-self.outward, 0)}
        return {f"eyeLook{way}{self.name}": step for way, step in ways.items()}


def ball_of(vertices: Floats) -> tuple[Floats, float]:
    """The centre and the radius of an eyeball's vertices."""
    centre = vertices.mean(0)
    return centre, float(np.linalg.norm(vertices - centre, axis=1).mean())


def seat_eyes(shape: Shape, unmoved: Floats, points: list[Floats | None]) -> Shape:
    """`unmoved` is the head before its lids were matched; `points` are each photo's landmarks."""
    library = shape.library
    if not library.eyeballs:
        return shape
    landmarks = library.landmarks, library.landmarks[lm.MIRROR[: lm.MESH_COUNT]]
    eyes = list(map(_Eye, SIDES, (-1, 1), library.eyeballs, landmarks))
    shape = _centred_behind_lids(shape, eyes, unmoved, points[0])
    for eye in eyes:
        shape = _with_gaze_keys(_with_fitted_blink(_touching_lids(shape, eye), eye), eye)
    values = (_with_gaze(shape, eyes, photo, points[photo]) for photo in range(len(shape.values)))
    return replace(shape, values=tuple(values))


def _centred_behind_lids(
    shape: Shape, eyes: list[_Eye], unmoved: Floats, points: Floats | None
) -> Shape:
    vertices = shape.vertices.copy()
    for eye in eyes:
        vertices[eye.ball] += (eye.lids.on(vertices) - eye.lids.on(unmoved)).mean(0)
    # Two eyes point the same way. Where they seem not to, it is the balls that are out of place.
    right, left = _pupils(replace(shape, vertices=vertices), 0, points)
    apart, lift = np.clip([(left[0] - right[0]) / 2, (left[1] + right[1]) / 2], -PLAY, PLAY)
    for eye in eyes:
        vertices[eye.ball] += [apart * eye.outward, lift, 0]
    return replace(shape, vertices=vertices)


def _touching_lids(shape: Shape, eye: _Eye) -> Shape:
    """Move the ball in depth until the lids lie on it as on the mean head, then wrap them round."""
    library, vertices = shape.library, shape.vertices.copy()
    centre, radius = ball_of(vertices[eye.ball])
    wanted = _clearance(eye.lids.on(library.mean), library.mean[eye.ball]) + radius
    arms = eye.lids.on(vertices) - centre
    # A step forward shortens each arm by its `ahead`; this is the step of least squares.
    ahead = unit(arms)[:, 2]
    vertices[eye.ball, 2] += ahead @ (np.linalg.norm(arms, axis=1) - wanted) / (ahead @ ahead)
    return replace(shape, vertices=_wrapped(vertices, library.mean, eye.ball, library))


def _with_fitted_blink(shape: Shape, eye: _Eye) -> Shape:
    """Make the blink just close these lids. Each photo keeps the opening that it had."""
    library, name = shape.library, f"eyeBlink{eye.name}"
    if (blink := shape.keys.get(name)) is None:
        return shape
    scale = _blink_scale(shape, eye)
    shut = shape.vertices + blink * scale[:, None]
    key = _wrapped(shut, library.mean + blink, eye.ball, library) - shape.vertices
    at_middle = scale[eye.landmarks.vertices[lm.RIGHT_LID_MIDDLES[0], 0]]
    values = tuple({**one, name: min(1.0, one[name] / at_middle)} for one in shape.values)
    return replace(shape, keys={**shape.keys, name: key}, values=values)


def _blink_scale(shape: Shape, eye: _Eye) -> Floats:
    """(vertices,) this eye's opening over the mean head's, along its width."""
    upper, lower = eye.landmarks[lm.RIGHT_UPPER_LID[1:-1]], eye.landmarks[lm.RIGHT_LOWER_LID[1:-1]]
    own, usual = (
        (upper.on(head) - lower.on(head))[:, 1] for head in (shape.vertices, shape.library.mean)
    )
    scales = np.clip((own + BLINK_OVERLAP) / np.maximum(usual, NARROWEST), *BLINK_RANGE)
    x = upper.on(shape.vertices)[:, 0]
    return np.interp(shape.vertices[:, 0], np.sort(x), scales[np.argsort(x)])


def _with_gaze_keys(shape: Shape, eye: _Eye) -> Shape:
    """Make the four keys turn the ball about its own centre. What they do to the lids stays."""
    keys, (centre, radius) = dict(shape.keys), ball_of(shape.vertices[eye.ball])
    arms = shape.vertices[eye.ball] - centre
    for name, direction in eye.gaze_directions.items():
        across, up = np.arcsin(FULL_GAZE / radius) * direction
        keys[name] = keys.get(name, np.zeros_like(shape.vertices)).copy()
        keys[name][eye.ball] = arms @ Rotation.from_rotvec([-up, across, 0]).as_matrix().T - arms
    return replace(shape, keys=keys)


def _with_gaze(
    shape: Shape, eyes: list[_Eye], photo: int, points: Floats | None
) -> Mapping[str, float]:
    """A photo's key values, with those that put the pupils where it has them."""
    gazes = _pupils(shape, photo, points) / FULL_GAZE
    gazes = np.clip((1 - SHARED_GAZE) * gazes + SHARED_GAZE * gazes.mean(0), -1, 1)
    return dict(shape.values[photo]) | {
        name: max(0.0, float(gaze @ direction))
        for eye, gaze in zip(eyes, gazes, strict=True)
        for name, direction in eye.gaze_directions.items()
    }


def _pupils(shape: Shape, photo: int, points: Floats | None) -> Floats:
    """(2, 2) metres across and up from each ball's centre to where the photo has its pupil."""
    library, camera = shape.library, shape.cameras[photo]
    balls = [ball_of(shape.vertices[ball]) for ball in library.eyeballs]
    # A pupil that points straight ahead is in line with the middle of its lids.
    lids = [library.landmarks[side[lm.RIGHT_LID_MIDDLES]].on(shape.vertices) for side in lm.SIDES]
    rest = (np.mean(lids, axis=1) - [centre for centre, _ in balls])[:, :2] * [1, 0]
    if points is None or max(shape.values[photo].get(f"eyeBlink{n}", 0) for n in SIDES) > SHUT:
        return rest
    turn, gazes = unit(camera.position)[0], -rest
    for gaze, (centre, radius), pupil in zip(gazes, balls, points[lm.PUPILS], strict=True):
        # Where the ray through the photo's pupil meets the ball, or else passes closest to it.
        ray = unit(np.r_[(pupil[:2] - camera.centre) / camera.focal, 1] @ camera.rotation)
        closest = camera.position - centre - ray * ((camera.position - centre) @ ray)
        gaze += (closest - ray * np.sqrt(np.maximum(0, radius**2 - closest @ closest)))[:2]
        gaze[0] -= PUPIL_DEPTH * turn
    # In a turned head the far eye is half hidden, so it takes the near one's gaze.
    far = int(turn < 0)
    gazes[far] += (gazes[1 - far] - gazes[far]) * FAR_EYE_HIDDEN(abs(turn))
    return rest + gazes


def _clearance(points: Floats, ball: Floats) -> Floats:
    """(n,) metres from the surface of the ball that has these vertices."""
    centre, radius = ball_of(ball)
    return np.linalg.norm(points - centre, axis=1) - radius


def _wrapped(vertices: Floats, usual: Floats, ball: Ints, library: Library) -> Floats:
    """The vertices, with the lids as far off the ball as they are on the `usual` head."""
    wanted = _clearance(usual, usual[ball])
    step = (
        (wanted - _clearance(vertices, vertices[ball])) * ON_BALL(wanted) * zones_of(library).skin
    )
    return vertices + unit(vertices - vertices[ball].mean(0)) * step[:, None]
