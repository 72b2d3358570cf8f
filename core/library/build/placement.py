"""Bringing the meshes of one folder into line: the same way up, in the same units and place.

Their vertices correspond, so a similarity fit between two meshes says how one was turned, mirrored,
scaled or moved. Most of the heads decide what is right. A head is only ever turned, mirrored, moved
or scaled by a power of ten, so its shape and its real size stay exactly as they are.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Floats, Ints
from ...geometry.alignment import Similarity, align

# Lengths are in radii: a mesh's root mean square distance from its centroid, 75 mm on a head.
# Against their mean, 600 heads each of the built-in library and of ICT-FaceKit were turned by up to
# 5.3 degrees, were 0.87 to 1.17 times its size, and missed it by up to 0.11, or 0.62 at one vertex.
NATURAL_TURN = np.radians(6)
NATURAL_SIZE = 1.5  # times larger or smaller, which leaves room for children
CONVERTED_SIZE = 1.25  # a power of ten is taken for other units only if it comes this close
LARGEST_MISS, LARGEST_VERTEX_MISS = 0.18, 1.2
USUAL_SIZE, USUAL_MISS = 1.25, 0.13  # a head beyond these is used, but is worth a word
FAR_AWAY = 1.0  # every head is moved onto the others, but only from further is that worth a word

# An expression leaves at least this share of the vertices within this distance of where they were.
# A scanned one has noise, and is refused only if no placement brings them nearly that close.
STILL_SHARE, STILL, NEARLY_STILL = 0.25, 0.01, 0.05
TRIMMING = (0.5,) * 6 + (STILL_SHARE,) * 2  # the best-fitting share that each further fit uses
SAMPLED_EDGES = 2000  # enough to tell whose expression a mesh is
SIZE_TIEBREAK = 0.01  # between heads that differ in nothing but size

MIRROR = np.diag([-1.0, 1.0, 1.0])
MISSHAPEN = "not shaped like the others: it is stretched, or has vertices out of place or order"
INSIDE_OUT = "its polygons face inward; flip its normals, or undo its mirroring"


@dataclass(frozen=True, eq=False)
class Cloud:
    """A mesh's vertices about their centroid, where float32 holds them exactly enough."""

    centre: Floats
    arms: Floats  # (vertices, 3)

    @cached_property
    def radius(self) -> float:
        return float(np.sqrt((self.arms.astype(float) ** 2).sum(1).mean()))

    @property
    def unit_arms(self) -> Floats:
        return self.arms / self.radius


@dataclass(frozen=True, eq=False)
class Correction:
    """What takes a mesh into line. Its `rotation` may also mirror."""

    move: Similarity
    changes: tuple[str, ...] = ()  # as the user is told of them
    fault: str | None = None  # why it cannot be used
    doubt: str | None = None  # how it is unusual

    def __call__(self, cloud: Cloud) -> Floats:
        return self.move(cloud.centre + cloud.arms).astype(np.float32)


def cloud_of(vertices: Floats) -> Cloud:
    centre = vertices.mean(0, dtype=float)
    return Cloud(centre, (vertices - centre).astype(np.float32))


def place_heads(heads: Sequence[Cloud], triangles: Ints) -> list[Correction]:
    """Each head goes to the origin, in the units of most of them and facing as those do."""
    typical = _most_typical(heads)
    fits = [_fit(head.unit_arms, typical.unit_arms) for head in heads]
    misses = [
        np.linalg.norm(fit(head.unit_arms) - typical.unit_arms, axis=1)
        for head, fit in zip(heads, fits, strict=True)
    ]
    faults = list(map(_shape_fault, misses))
    sound = np.array([fault is None for fault in faults])
    # A mirror image with the same polygons is inside out, so it is known whatever the majority.
    outward = MIRROR if _volume(typical.arms, triangles) < 0 else np.eye(3)
    turns = np.array([outward @ fit.rotation for fit in fits])
    voters = sound & (np.linalg.det(turns) > 0)
    if not voters.any():
        return [Correction(fits[0], fault=fault or INSIDE_OUT) for fault in faults]

    usual_turn = _usual_turn(turns[voters])
    usual_radius = _usual_radius(np.array([head.radius for head in heads])[sound])
    moves = []
    for head, turn, fault, miss in zip(heads, turns, faults, misses, strict=True):
        scale = _unit_factor(head.radius / usual_radius)
        move = Similarity(_in_quarter_turns(usual_turn.T @ turn), scale or 1.0, np.zeros(3))
        if not (scale or fault):
            fault = _size_fault(head.radius / usual_radius)
        doubt = _doubt(move.scale * head.radius / usual_radius, miss)
        moves.append(Correction(move, _changes_of(move), fault, doubt))
    return _at_origin(heads, moves, usual_radius)


def place_expression(expression: Cloud, rest: Cloud, placement: Correction) -> Correction:
    """It goes where its head at `rest` went, unless none of it would then lie on that head."""
    target, radius = placement(rest), rest.radius * placement.move.scale
    misses = np.linalg.norm(placement(expression) - target, axis=1) / radius
    if np.quantile(misses, STILL_SHARE) > STILL:
        move = _fit_still_vertices(expression.centre + expression.arms, target)
        placement = Correction(move, _changes_of(move, placement.move) or ("moved",))
        misses = np.linalg.norm(placement(expression) - target, axis=1) / radius
    is_sound = (
        np.quantile(misses, STILL_SHARE) < NEARLY_STILL and misses.max() < LARGEST_VERTEX_MISS
    )
    return replace(placement, fault=None if is_sound else MISSHAPEN, doubt=None)


def most_alike(mesh: Cloud, heads: Sequence[Cloud], triangles: Ints) -> int:
    """The head whose edges are most nearly in proportion to the mesh's, however each stands."""
    start, end = triangles[:: 1 + len(triangles) // SAMPLED_EDGES, :2].T

    def lengths(one: Cloud) -> Floats:
        return np.log(np.linalg.norm(one.arms[start] - one.arms[end], axis=1) + 1e-9 * one.radius)

    ratios = np.array([lengths(head) for head in heads]) - lengths(mesh)
    scales = np.median(ratios, axis=1)
    spreads = np.median(abs(ratios - scales[:, None]), axis=1)
    return int(np.argmin(spreads + SIZE_TIEBREAK * abs(scales)))


def _most_typical(heads: Sequence[Cloud]) -> Cloud:
    """By each vertex's distance from the centroid, which no placement changes."""
    profiles = np.array([np.linalg.norm(head.unit_arms, axis=1) for head in heads])
    return heads[int(((profiles - np.median(profiles, axis=0)) ** 2).sum(1).argmin())]


def _fit(source: Floats, target: Floats) -> Similarity:
    """The closest similarity, with a mirroring if that comes closer."""
    if np.linalg.det((source - source.mean(0)).T @ (target - target.mean(0))) >= 0:
        return align(source.astype(float), target.astype(float))
    fit = align(source @ MIRROR, target.astype(float))
    return replace(fit, rotation=fit.rotation @ MIRROR)


def _fit_still_vertices(source: Floats, target: Floats) -> Similarity:
    fit = _fit(source, target)
    for share in TRIMMING:
        misses = np.linalg.norm(fit(source) - target, axis=1)
        still = misses <= np.quantile(misses, share)
        fit = _fit(source[still], target[still])
    return fit


def _volume(arms: Floats, triangles: Ints) -> float:
    """Negative where the polygons face the centroid."""
    return float(np.linalg.det(arms[triangles].astype(float)).sum() / 6)


def _usual_turn(turns: Floats) -> Floats:
    """The mean of the largest group of (n, 3, 3) rotations that are alike."""
    flat = turns.reshape(-1, 9)
    alike = flat @ flat.T > 1 + 2 * np.cos(2 * NATURAL_TURN)  # the trace is 1 + 2 cos(angle)
    return Rotation.from_matrix(turns[alike[alike.sum(1).argmax()]]).mean().as_matrix()


def _usual_radius(radii: Floats) -> float:
    """The median of the largest group of radii that are alike."""
    alike = abs(np.log(radii[:, None] / radii)) < np.log(NATURAL_SIZE)
    return float(np.median(radii[alike[alike.sum(1).argmax()]]))


def _in_quarter_turns(turn: Floats) -> Floats:
    """A turn that comes close to a change of axes is exactly that, and the rest is the head's."""
    axes = turn.round() + 0.0
    is_change_of_axes = np.array_equal(axes @ axes.T, np.eye(3))
    return axes if is_change_of_axes and _angle(axes.T @ turn) < NATURAL_TURN else turn


def _angle(rotation: Floats) -> float:
    return float(np.arccos(np.clip((np.trace(rotation) - 1) / 2, -1, 1)))


def _unit_factor(size: float) -> float | None:
    """The power of ten that takes a head of this many times the usual size to the usual units."""
    factor = 10.0 ** -round(np.log10(size))
    allowed = NATURAL_SIZE if factor == 1 else CONVERTED_SIZE
    return factor if abs(np.log(size * factor)) < np.log(allowed) else None


def _at_origin(heads: Sequence[Cloud], moves: list[Correction], radius: float) -> list[Correction]:
    centres = np.array([one.move(head.centre) for head, one in zip(heads, moves, strict=True)])
    # A head that was turned or scaled has been told of already.
    as_given = np.array([not (one.changes or one.fault) for one in moves])
    usual = np.median(centres[as_given] if as_given.any() else centres, axis=0)
    far = as_given & (np.linalg.norm(centres - usual, axis=1) > FAR_AWAY * radius)
    return [
        replace(
            one,
            move=replace(one.move, shift=-centre),
            changes=("moved",) if is_far else one.changes,
        )
        for one, centre, is_far in zip(moves, centres, far, strict=True)
    ]


def _changes_of(move: Similarity, beside: Similarity | None = None) -> tuple[str, ...]:
    """In words, how a move differs from another, or from none at all."""
    turn = move.rotation if beside is None else beside.rotation.T @ move.rotation
    scale = f"{move.scale / (beside.scale if beside else 1):.3g}"
    changes = []
    if np.linalg.det(turn) < 0:
        changes.append("mirrored")
    elif degrees := round(np.degrees(_angle(turn))):
        changes.append(f"turned by {degrees} degrees")
    if scale != "1":
        changes.append(f"scaled by {scale}")
    return tuple(changes)


def _doubt(size: float, misses: Floats) -> str | None:
    if abs(np.log(size)) > np.log(USUAL_SIZE):
        return f"is {size:.2g} times the size of the others"
    return "is shaped unlike the others" if np.sqrt((misses**2).mean()) > USUAL_MISS else None


def _shape_fault(misses: Floats) -> str | None:
    is_sound = np.sqrt((misses**2).mean()) < LARGEST_MISS and misses.max() < LARGEST_VERTEX_MISS
    return None if is_sound else MISSHAPEN


def _size_fault(size: float) -> str:
    return f"{size:.3g} times the size of the others; save it in their units"
