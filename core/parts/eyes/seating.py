"""Seating the eyeballs behind this person's lids, so that they look around and blink cleanly."""

from dataclasses import replace

import cv2
import numpy as np

from ...arkit import SIDES
from ...arrays import Floats, Ints
from ...geometry.alignment import smoothstep
from ...geometry.mesh import unit
from ...library.zones import zones_of
from ...shape.shape import Shape
from ...vision import landmarks as lm

FULL_GAZE = np.array([0.0065, 0.004])  # metres that a pupil moves, across and up, at a value of 1
PLAY = np.array([0.0025, 0.001])  # metres that a ball may shift, across and up, to centre its pupil
PUPIL_DEPTH = 0.003  # metres that a pupil lies behind the eye's surface
LID_MIDDLES = np.array([159, 145])
SHUT = 0.65  # of a blink: from here on, no pupil shows
LID_ZONE = (0.002, 0.007)  # metres off the ball: nearer skin keeps its clearance, further is free


def ball_of(vertices: Floats) -> tuple[Floats, float]:
    centre = vertices.mean(0)
    return centre, float(np.linalg.norm(vertices - centre, axis=1).mean())


def seat_eyes(shape: Shape, unmoved: Floats, points: list[Floats | None]) -> Shape:
    """`unmoved` is the head before its lids were matched; `points` are each photo's landmarks."""
    library = shape.library
    if not library.eyeballs:
        return shape
    vertices, keys = shape.vertices.copy(), dict(shape.keys)
    values = [dict(one) for one in shape.values]
    sides = (np.arange(lm.COUNT), lm.MIRROR)
    for ball, side in zip(library.eyeballs, sides, strict=True):
        lids = library.landmarks[side[lm.RIGHT_EYE]]
        vertices[ball] += (lids.on(vertices) - lids.on(unmoved)).mean(0)
    # Two eyes look the same way. Where they seem not to, it is the balls that are out of place.
    offsets = _pupils(replace(shape, vertices=vertices), 0, points[0])
    apart = np.clip((offsets[1, 0] - offsets[0, 0]) / 2, -PLAY[0], PLAY[0])
    lift = np.clip(offsets[:, 1].mean(), -PLAY[1], PLAY[1])

    for ball, side, name, outward in zip(library.eyeballs, sides, SIDES, (-1, 1), strict=True):
        lids = library.landmarks[side[lm.RIGHT_EYE]]
        vertices[ball] += [apart * outward, lift, 0]
        (centre, radius), (usual_centre, usual_radius) = (
            ball_of(vertices[ball]),
            ball_of(library.mean[ball]),
        )
        wanted = (
            np.linalg.norm(lids.on(library.mean) - usual_centre, axis=1) - usual_radius + radius
        )
        arms = lids.on(vertices) - centre
        ahead = unit(arms)[:, 2]
        vertices[ball, 2] += ahead @ (np.linalg.norm(arms, axis=1) - wanted) / (ahead @ ahead)
        vertices = _wrapped(shape, vertices, library.mean, ball)
        if (blink := keys.get(f"eyeBlink{name}")) is not None:
            closing = _closing(shape, vertices, blink, side)
            shut = _wrapped(shape, vertices + blink * closing[:, None], library.mean + blink, ball)
            keys[f"eyeBlink{name}"] = shut - vertices
            lid = library.landmarks.vertices[side[lm.RIGHT_UPPER_LID[4]], 0]
            for one in values:
                one[f"eyeBlink{name}"] = min(1.0, one[f"eyeBlink{name}"] / closing[lid])
        centre = ball_of(vertices[ball])[0]
        for way, (across, up) in _ways(outward).items():
            key = keys.get(f"eyeLook{way}{name}", np.zeros_like(vertices)).copy()
            across, up = np.arcsin(FULL_GAZE / radius) * (across, up)
            turn = cv2.Rodrigues(np.array([-up, across, 0]))[0]
            key[ball] = (vertices[ball] - centre) @ (turn - np.eye(3)).T
            keys[f"eyeLook{way}{name}"] = key

    shape = replace(shape, vertices=vertices, keys=keys)
    for photo, one in enumerate(values):
        gazes = _pupils(shape, photo, points[photo]) / FULL_GAZE
        gazes = np.clip(0.6 * gazes + 0.4 * gazes.mean(0), -1, 1)
        for name, outward, gaze in zip(SIDES, (-1, 1), gazes, strict=True):
            for way, direction in _ways(outward).items():
                one[f"eyeLook{way}{name}"] = max(0.0, float(gaze @ direction))
    return replace(shape, values=tuple(values))


def _ways(outward: int) -> dict[str, tuple[float, float]]:
    """ARKit's four looks, as steps across and up."""
    return {"Up": (0, 1), "Down": (0, -1), "Out": (outward, 0), "In": (-outward, 0)}


def _pupils(shape: Shape, photo: int, points: Floats | None) -> Floats:
    """(2, 2) metres across and up from each ball's centre to where the photo has its pupil."""
    library, camera = shape.library, shape.cameras[photo]
    balls = [ball_of(shape.vertices[ball]) for ball in library.eyeballs]
    # A pupil that looks straight ahead is in line with the middle of its lids.
    lids = library.landmarks[np.r_[LID_MIDDLES, lm.MIRROR[LID_MIDDLES]]].on(shape.vertices)
    rest = (lids.reshape(2, 2, 3).mean(1) - [centre for centre, _ in balls])[:, :2] * [1, 0]
    if points is None or max(shape.values[photo].get(f"eyeBlink{n}", 0) for n in SIDES) > SHUT:
        return rest
    turn, gazes = unit(camera.position)[0], -rest
    for gaze, (centre, radius), pupil in zip(gazes, balls, points[lm.PUPILS], strict=True):
        ray = unit(np.r_[(pupil[:2] - camera.centre) / camera.focal, 1] @ camera.rotation)
        closest = camera.position - centre - ray * ((camera.position - centre) @ ray)
        gaze += (closest - ray * np.sqrt(np.maximum(0, radius**2 - closest @ closest)))[:2]
        gaze[0] -= PUPIL_DEPTH * turn
    # In a turned head the far eye is half hidden, so the near one speaks for both.
    far = int(turn < 0)
    gazes[far] += (gazes[1 - far] - gazes[far]) * smoothstep(0.25, 0.5, abs(turn))
    return rest + gazes


def _wrapped(shape: Shape, vertices: Floats, usual: Floats, ball: Ints) -> Floats:
    """The lids as far off the ball as they are on the `usual` head."""
    (centre, radius), (usual_centre, usual_radius) = ball_of(vertices[ball]), ball_of(usual[ball])
    clearance = np.linalg.norm(usual - usual_centre, axis=1) - usual_radius
    hold = smoothstep(LID_ZONE[1], LID_ZONE[0], clearance) * zones_of(shape.library).skin
    arms = vertices - centre
    return (
        vertices
        + unit(arms) * (hold * (clearance + radius - np.linalg.norm(arms, axis=1)))[:, None]
    )


def _closing(shape: Shape, vertices: Floats, blink: Floats, side: Ints) -> Floats:
    """(vertices,) how much of the library's blink just closes this eye, along its width."""
    upper, lower = (
        shape.library.landmarks[side[lid[1:-1]]] for lid in (lm.RIGHT_UPPER_LID, lm.RIGHT_LOWER_LID)
    )

    def opening(of: Floats) -> Floats:
        return (upper.on(of) - lower.on(of))[:, 1]

    # A little extra, so that no slit is left.
    shares = np.clip(
        (opening(vertices) + 0.0002) / np.maximum(opening(shape.library.mean), 1e-3), 0.4, 1.8
    )
    x = upper.on(vertices)[:, 0]
    return np.interp(vertices[:, 0], np.sort(x), shares[np.argsort(x)])
