"""Seating the eyeballs behind this person's lids, so that they turn and blink cleanly."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Floats, Ints
from ...geometry.mesh import unit
from ...library.format import Library
from ...library.zones import zones_of
from ...ramp import Ramp
from ...shape.lids import Lids, or_the_other
from ...shape.shape import Shape
from ...vision import landmarks as lm
from ...vision.face_mesh import Face
from .blinking import with_own_blink
from .eye import Eye, ball_of, eyes_of

PLAY = np.array([0.0025, 0.001])  # metres that a ball may shift, across and up, to centre its pupil
ON_BALL = Ramp(0.007, 0.002)  # metres off it: nearer skin keeps its clearance, and further is free

ON_FRONT = Ramp(0.05, 0.35)  # the cosine from the ball's front; at its side, depth cannot reach it

FULL_GAZE = np.array([0.0065, 0.004])  # metres that a pupil moves, across and up, at a value of 1
SHARED_GAZE = 0.4  # each eye takes this share from the mean of both, as they move together
PUPIL_DEPTH = 0.003  # metres that a pupil lies behind the eye's surface
FAR_PUPIL_HIDDEN = Ramp(0.25, 0.5)  # the sine of the head's turn


def seat_eyes(shape: Shape, unmoved: Floats, faces: Sequence[Face], lids: Sequence[Lids]) -> Shape:
    """`unmoved` is the head before its lids were matched. `faces` and `lids` are each photo's."""
    if not (eyes := eyes_of(shape.library)):
        return shape
    shape = _centred_behind_lids(shape, eyes, unmoved, faces[0], lids[0])
    for eye in eyes:
        shape = _with_gaze_keys(_touching_lids(shape, eye, faces[0].traced), eye)
    each = enumerate(zip(faces, lids, strict=True))
    gazing = replace(shape, values=tuple(_with_gaze(shape, eyes, n, *seen) for n, seen in each))
    if faces[0].traced:  # the lids lie on the photo's already, so the gaze must not move them off
        drawn_along = (gazing.posed(0) - shape.posed(0)) * zones_of(shape.library).skin[:, None]
        gazing = replace(gazing, vertices=shape.vertices - drawn_along)
    for side, eye in enumerate(eyes):
        gazing = with_own_blink(gazing, eye, [one.shut[side] for one in lids])
    return gazing


def _centred_behind_lids(
    shape: Shape, eyes: list[Eye], unmoved: Floats, face: Face, lids: Lids
) -> Shape:
    vertices = shape.vertices.copy()
    for eye in eyes:
        vertices[eye.ball] += (eye.lids.on(vertices) - eye.lids.on(unmoved)).mean(0)
    # Two eyes point the same way. Where they seem not to, it is the balls that are out of place.
    right, left = _pupils(replace(shape, vertices=vertices), 0, face, lids)
    apart, lift = np.clip([(left[0] - right[0]) / 2, (left[1] + right[1]) / 2], -PLAY, PLAY)
    for eye in eyes:
        vertices[eye.ball] += [apart * eye.outward, lift, 0]
    return replace(shape, vertices=vertices)


def _touching_lids(shape: Shape, eye: Eye, traced: bool) -> Shape:
    """Move the ball in depth until the lids lie on it as on the mean head, then wrap them round.

    Lids that were `traced` keep their outline from the front, and reach the ball in depth.
    """
    library, vertices = shape.library, shape.vertices.copy()
    centre, radius = ball_of(vertices[eye.ball])
    wanted = _clearance(eye.lids.on(library.mean), library.mean[eye.ball]) + radius
    arms = eye.lids.on(vertices) - centre
    # A step forward shortens each arm by its `ahead`; this is the step of least squares.
    ahead = unit(arms)[:, 2]
    vertices[eye.ball, 2] += ahead @ (np.linalg.norm(arms, axis=1) - wanted) / (ahead @ ahead)
    wrapped, centre = (
        _wrapped(vertices, library.mean, eye.ball, library),
        vertices[eye.ball].mean(0),
    )
    if traced:
        arms, before = wrapped - centre, vertices - centre
        ahead = np.sqrt(((arms**2).sum(1) - (before[:, :2] ** 2).sum(1)).clip(0))
        share = ON_FRONT(np.minimum(unit(arms)[:, 2], ahead / radius))
        wrapped += share[:, None] * (np.column_stack([before[:, :2], ahead]) - arms)
    return replace(shape, vertices=wrapped)


def _with_gaze_keys(shape: Shape, eye: Eye) -> Shape:
    """Make the four keys turn the ball about its own centre. What they do to the lids stays."""
    keys, (centre, radius) = dict(shape.keys), ball_of(shape.vertices[eye.ball])
    arms = shape.vertices[eye.ball] - centre
    for name, direction in eye.gaze_directions.items():
        across, up = np.arcsin(FULL_GAZE / radius) * direction
        keys[name] = keys.get(name, np.zeros_like(shape.vertices)).copy()
        keys[name][eye.ball] = arms @ Rotation.from_rotvec([-up, across, 0]).as_matrix().T - arms
    return replace(shape, keys=keys)


def _with_gaze(
    shape: Shape, eyes: list[Eye], photo: int, face: Face, lids: Lids
) -> Mapping[str, float]:
    """A photo's key values, with those that put the pupils where it has them."""
    gazes = _pupils(shape, photo, face, lids) / FULL_GAZE
    gazes = np.clip((1 - SHARED_GAZE) * gazes + SHARED_GAZE * gazes.mean(0), -1, 1)
    return dict(shape.values[photo]) | {
        name: max(0.0, float(gaze @ direction))
        for eye, gaze in zip(eyes, gazes, strict=True)
        for name, direction in eye.gaze_directions.items()
    }


def _pupils(shape: Shape, photo: int, face: Face, lids: Lids) -> Floats:
    """(2, 2) metres across and up from each ball's centre to where the photo has its pupil."""
    library, camera = shape.library, shape.cameras[photo]
    balls = [ball_of(shape.vertices[ball]) for ball in library.eyeballs]
    # A pupil that points straight ahead is in line with the middle of its lids.
    middles = [
        library.landmarks[side[lm.RIGHT_LID_MIDDLES]].on(shape.vertices) for side in lm.SIDES
    ]
    rest = (np.mean(middles, axis=1) - [centre for centre, _ in balls])[:, :2] * [1, 0]
    if face.is_turned:  # its pupils are not read
        return rest
    turn, gazes = unit(camera.position)[0], -rest
    for gaze, (centre, radius), pupil in zip(gazes, balls, face.points[lm.PUPILS], strict=True):
        # Where the ray through the photo's pupil meets the ball, or else passes closest to it.
        ray = unit(np.r_[(pupil[:2] - camera.centre) / camera.focal, 1] @ camera.rotation)
        closest = camera.position - centre - ray * ((camera.position - centre) @ ray)
        gaze += (closest - ray * np.sqrt(np.maximum(0, radius**2 - closest @ closest)))[:2]
        gaze[0] -= PUPIL_DEPTH * turn
    # In a turned head the far eye's pupil is hidden long before its lids are.
    belief = lids.readable * (1 - FAR_PUPIL_HIDDEN(turn * np.array([1, -1])))
    return rest + or_the_other(gazes, belief[:, None], 0)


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
