"""Fitting eyeballs, teeth and gums to a head, and making them move with it. Lengths are metres."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Ints
from ...geometry.alignment import align
from ...geometry.mesh import SurfacePoints, Tissue
from ...vision import landmarks as lm
from . import anatomy
from .clay import CAMERA, at_detected_depth, depth_at, front_view

EYE_RADIUS = 0.0135  # head models wrap their lids round a ball a little over life size
SOCKET_DEPTH = 0.007  # skin that is less far behind the lids' opening is a sculpted eye
# The lids' front is this quantile of the skin's z, within this distance of the opening's middle.
LID_QUANTILE, LID_REACH = 0.9, 0.008
LID_THICKNESS = 0.002
# An island is the source's own eyeball if it has such a radius, this close to where ours would go.
OWN_EYE_RADII, OWN_EYE_OFFSET = (0.01, 0.02), 0.008

INCISORS_BELOW_LIP = 0.0008  # at rest
LIP_THICKNESS, LIP_QUANTILE = 0.0095, 0.9  # so much lip or cheek covers this share of the teeth
MIDDLE_OF_LIPS = 0.01  # to either side
TEETH_YIELD = np.array([0, 0, 0.65])  # of the way that an expression draws the lips back
GROWTH = 0.5  # eyes and teeth differ less in size than the openings that they sit behind
LOWER_JAW = np.array([152, 148, 377, 176, 400, 149, 378, 150, 379, 136, 365, 175, 171, 396])


@dataclass(frozen=True, eq=False)
class Addition:
    piece: anatomy.Piece
    follows: SurfacePoints  # it moves with these points from head to head
    on_jaw: bool = False


def eyeballs_for(
    points: Floats, vertices: Floats, skin: Ints, islands: Ints
) -> list[anatomy.Piece]:
    """A ball behind each pair of open lids, of the detected `points`; none unless both are open."""
    view, on_skin, eyes = front_view(vertices, skin), vertices[np.unique(skin)], []
    places = at_detected_depth(points, view)
    for side in lm.SIDES:
        middle = places[side[lm.RIGHT_EYE]].mean(0)
        seen = CAMERA.project(middle[None])
        if depth_at(view, seen)[0] < seen[0, 2] + SOCKET_DEPTH:
            return []
        lids = on_skin[np.linalg.norm((on_skin - middle)[:, :2], axis=1) < LID_REACH]
        front = np.quantile(lids[:, 2], LID_QUANTILE) - LID_THICKNESS
        centre = np.r_[middle[:2], front - EYE_RADIUS]
        eyes.append(anatomy.eyeball(*_own_ball(vertices, islands, centre) or (centre, EYE_RADIUS)))
    return eyes


def _own_ball(vertices: Floats, islands: Ints, near: Floats) -> tuple[Floats, float] | None:
    """The centre and radius of the source's eyeball near this place, if it has one."""
    for island in np.unique(islands):
        ball = vertices[islands == island]
        half = np.ptp(ball, axis=0) / 2
        is_near = np.linalg.norm(ball.min(0) + half - near) < OWN_EYE_OFFSET
        if is_near and OWN_EYE_RADII[0] < half.min() <= half.max() < OWN_EYE_RADII[1]:
            # x^2 = 2 c.x + (r^2 - c^2) is linear in the centre c.
            design = np.column_stack([2 * ball, np.ones(len(ball))])
            fit = np.linalg.lstsq(design, (ball**2).sum(1), rcond=None)[0]
            return fit[:3], float(np.sqrt(fit[3] + fit[:3] @ fit[:3]))
    return None


def dentures_for(vertices: Floats, skin: Ints, landmarks: SurfacePoints) -> list[Addition]:
    """Teeth and gums, as far forward as the lips allow."""
    _, y, z = landmarks[lm.UPPER_INNER_LIP[4:7]].on(vertices).mean(0)
    incisors = np.array([0, y - INCISORS_BELOW_LIP, z])
    seen = CAMERA.project(anatomy.teeth(anatomy.UPPER).vertices + incisors)
    protruding = depth_at(front_view(vertices, skin), seen) - seen[:, 2]
    incisors[2] -= np.nanquantile(protruding, LIP_QUANTILE) + LIP_THICKNESS
    lips = landmarks[lm.INNER_LIPS]
    return [
        Addition(replace(piece, vertices=piece.vertices + incisors), lips, arch is anatomy.LOWER)
        for arch in (anatomy.UPPER, anatomy.LOWER)
        for piece in (anatomy.teeth(arch), anatomy.gums(arch))
    ]


def carry(
    addition: Addition, vertices: Floats, offsets: Floats, landmarks: SurfacePoints, key: str | None
) -> Floats:
    """How an addition moves when the source's vertices move by `offsets`.

    Those are of the expression `key`, or without one, of a mode that leads from head to head.
    """
    own = addition.piece.vertices
    rest, moves = addition.follows.on(vertices), addition.follows.on(offsets)
    arms = rest - rest.mean(0)
    if key is None:
        widening = (arms * moves)[:, 0].sum() / (arms**2)[:, 0].sum()
        return moves.mean(0) + GROWTH * widening * (own - rest.mean(0))
    if key.startswith("jaw"):
        jaw = landmarks[LOWER_JAW].on(vertices)
        moved = align(jaw, jaw + landmarks[LOWER_JAW].on(offsets), rescale=False)(own)
        return (moved - own) * addition.on_jaw
    if addition.piece.tissue == Tissue.EYES:
        return np.zeros_like(own)
    drawn_back = min(0, moves[abs(arms[:, 0]) < MIDDLE_OF_LIPS, 2].mean())
    return np.zeros_like(own) + drawn_back * TEETH_YIELD
