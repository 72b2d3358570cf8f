"""Fitting eyeballs, teeth and gums to a head, and making them move with it."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Ints
from ...geometry.alignment import align
from ...geometry.mesh import SurfacePoints, Tissue
from ...geometry.surface import depth_map
from ...vision import landmarks as lm
from . import anatomy, calibration

EYE_RADIUS = 0.0135  # metres; head models wrap their lids round a ball a little over life size
LIP_THICKNESS = 0.0095  # metres of lip and cheek, at least, in front of the teeth
GIVE = np.array([0, 0, 0.65])  # of the lips' way back
LOWER_JAW = np.array([152, 148, 377, 176, 400, 149, 378, 150, 379, 136, 365, 175, 171, 396])


@dataclass(frozen=True, eq=False)
class Addition:
    piece: anatomy.Piece
    follows: SurfacePoints  # it moves with these points from head to head
    on_jaw: bool = False


def eyeballs_for(points: Floats, vertices: Floats, skin: Ints, pieces: Ints) -> list[anatomy.Piece]:
    """A ball behind each pair of open lids, where the source had its own if it had one."""
    depth = depth_map(vertices, skin, calibration.CAMERA)
    eyes = []
    for lids in (points[lm.RIGHT_EYE], points[lm.MIRROR[lm.RIGHT_EYE]]):
        column, row, lid_depth = calibration.CAMERA.project(lids.mean(0)[None])[0]
        if depth[int(row), int(column)] < lid_depth + 0.007:
            return []
        near = vertices[np.unique(skin)]
        near = near[np.linalg.norm((near - lids.mean(0))[:, :2], axis=1) < 0.008]
        centre = np.r_[lids.mean(0)[:2], np.quantile(near[:, 2], 0.9) - 0.002 - EYE_RADIUS]
        radius, best = EYE_RADIUS, 0.008
        for piece in np.unique(pieces):
            ball = vertices[pieces == piece]
            half = np.ptp(ball, axis=0) / 2
            miss = np.linalg.norm(ball.min(0) + half - centre)
            if miss < best and 0.01 < half.min() <= half.max() < 0.02:
                # x^2 = 2 c.x + (r^2 - c^2) is linear in the centre c.
                design = np.column_stack([2 * ball, np.ones(len(ball))])
                fit = np.linalg.lstsq(design, (ball**2).sum(1), rcond=None)[0]
                centre, radius, best = fit[:3], float(np.sqrt(fit[3] + fit[:3] @ fit[:3])), 0.0
        eyes.append(anatomy.eyeball(centre, radius))
    return eyes


def dentures_for(vertices: Floats, skin: Ints, landmarks: SurfacePoints) -> list[Addition]:
    """Teeth and gums, as far forward as the lips allow."""
    arches = (anatomy.UPPER, anatomy.LOWER)
    pieces = [(make(arch), arch) for arch in arches for make in (anatomy.teeth, anatomy.gums)]
    # At rest the upper incisors reach a little below the upper lip.
    edge = landmarks[lm.UPPER_INNER_LIP[4:7]].on(vertices).mean(0) * [0, 1, 1] - [0, 0.0008, 0]
    seen = calibration.CAMERA.project(pieces[0][0].vertices + edge)
    front = depth_map(vertices, skin, calibration.CAMERA)[
        seen[:, 1].astype(int), seen[:, 0].astype(int)
    ]
    edge[2] -= np.quantile((front - seen[:, 2])[np.isfinite(front)], 0.9) + LIP_THICKNESS
    return [
        Addition(
            replace(piece, vertices=piece.vertices + edge),
            landmarks[lm.INNER_LIPS],
            arch is arches[1],
        )
        for piece, arch in pieces
    ]


def carry(
    one: Addition, vertices: Floats, offsets: Floats, landmarks: SurfacePoints, key: str | None
) -> Floats:
    """How an added piece moves when the source's vertices move by `offsets`, of a key or a mode."""
    own = one.piece.vertices
    if key and key.startswith("jaw"):
        rest = landmarks[LOWER_JAW].on(vertices)
        moved = align(rest, rest + landmarks[LOWER_JAW].on(offsets), rescale=False)(own)
        return (moved - own) * one.on_jaw
    rest, moves = one.follows.on(vertices), one.follows.on(offsets)
    if key and one.piece.part == Tissue.EYES:
        return np.zeros_like(own)
    if key:  # teeth give way to lips that are drawn back over them
        middle = abs(rest[:, 0] - rest[:, 0].mean()) < 0.01
        return np.zeros_like(own) + min(0, moves[middle, 2].mean()) * GIVE
    arms = rest - rest.mean(0)
    growth = (arms * moves)[:, 0].sum() / (arms**2)[:, 0].sum()
    # Eyes and teeth differ less in size than the openings that they sit behind.
    return moves.mean(0) + 0.5 * growth * (own - rest.mean(0))
