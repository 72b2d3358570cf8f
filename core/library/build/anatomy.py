"""Eyeballs, teeth and gums, modelled in quads for the heads that come without them."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...geometry.mesh import Tissue, unit

EYE_GRID = 7  # quads along an edge of the cube that is blown up into an eyeball
MM = 1e-3


@dataclass(frozen=True, eq=False)
class Piece:
    part: Tissue
    vertices: Floats  # (vertices, 3)
    quads: Ints  # (quads, 4)
    uv: Floats  # (quads, 4, 2) in the unit square


@dataclass(frozen=True)
class Arch:
    """One jaw's teeth, from the middle back, in mm: average adult crowns."""

    widths: tuple[float, ...]
    heights: tuple[float, ...]
    depths: tuple[float, ...]
    half_width: float  # of the ellipse that the crowns stand on
    length: float
    towards_gum: int  # along Y
    offset: tuple[float, float]  # Y and Z of the incisors' edges from the upper ones'


UPPER = Arch(
    (8.6, 6.8, 7.6, 7.0, 6.8, 10.0, 9.2), (10.5, 9.2, 10.0, 8.5, 8.0, 7.5, 7.0),
    (6.0, 5.5, 7.5, 8.5, 8.5, 10.5, 10.5), 28.0, 38.0, 1, (0.0, 0.0),
)  # fmt: skip
LOWER = Arch(
    (5.3, 5.9, 6.9, 7.0, 7.0, 11.0, 10.4), (9.0, 9.2, 10.0, 8.5, 8.0, 7.5, 7.0),
    (5.0, 5.2, 7.0, 7.5, 8.0, 10.0, 10.0), 25.5, 37.0, -1, (1.5, -3.0),
)  # fmt: skip
# A crown's rings from biting edge to root: height, width, and depth for front and back teeth.
CROWN = np.array(
    [
        [0.0, 0.84, 0.22, 0.7],
        [0.12, 1.04, 0.42, 0.96],
        [0.55, 1.04, 0.86, 1.0],
        [1.1, 0.76, 0.95, 0.85],
    ]
)
RING = np.array(
    [[-1, 0], [-0.86, 0.8], [0, 1], [0.86, 0.8], [1, 0], [0.7, -0.8], [0, -1], [-0.7, -0.8]]
)
SMILE_LINE = 0.09  # the bite rises towards the back by this slope


def eyeball(centre: Floats, radius: float) -> Piece:
    """A ball whose UVs are a disc around the pupil, with the hidden back in a corner."""
    steps = np.tan(np.linspace(-np.pi / 4, np.pi / 4, EYE_GRID + 1))
    side = np.dstack([*np.meshgrid(steps, steps), np.ones((EYE_GRID + 1,) * 2)]).reshape(-1, 3)
    sides = [np.roll(side * flip, turn, axis=1) for turn in range(3) for flip in (1, [-1, 1, -1])]
    quads = np.vstack([_grid(EYE_GRID + 1, EYE_GRID + 1) + n * len(side) for n in range(6)])
    points, merged = np.unique(np.vstack(sides).round(9) + 0.0, axis=0, return_inverse=True)
    directions, quads = unit(points), merged.ravel()[quads]
    corners = directions[quads]
    angle = np.arccos(corners[..., 2:].clip(-1, 1))
    uv = 0.5 + 0.5 * unit(corners[..., :2]) * np.tanh(angle * 0.9)  # most room for the iris
    back = slice(EYE_GRID**2, 2 * EYE_GRID**2)
    uv[back] = 0.06 + 0.08 * corners[back, :, :2] * [-1, 1]
    return Piece(Tissue.EYES, centre + radius * directions, quads, uv)


def teeth(arch: Arch) -> Piece:
    """Fourteen crowns, with the upper incisors' edges at the origin."""
    vertices, quads, uv = [], [], []
    rings, around = len(CROWN), len(RING)
    # The first ring is closed by a fan of quads around one more vertex.
    cap = [[rings * around, (k + 2) % around, k + 1, k] for k in range(0, around, 2)]
    one = np.vstack([_grid(rings, around, closed=True), cap])
    disc = unit(RING) * np.linspace(0.15, 0.48, rings)[:, None, None]
    disc = np.vstack([disc.reshape(-1, 2), [0, 0]]) + 0.5
    for number, (tooth, middle) in enumerate(_stations(arch, 0.5)):
        depth = CROWN[:, 2] + (CROWN[:, 3] - CROWN[:, 2]) * min(1, max(0, tooth - 1) / 2.5)
        along = middle + np.outer(CROWN[:, 1], RING[:, 0]) * arch.widths[tooth] / 2
        out = np.outer(depth, RING[:, 1]) * arch.depths[tooth] / 2
        up = np.outer(CROWN[:, 0], np.ones(around)) * arch.heights[tooth]
        up[0] += abs(RING[:, 0]) * (
            1.4 if tooth in (2, 3, 4) else 0.3
        )  # canines and premolars peak
        up[:2] += 0.6 * (tooth == 1)  # the side incisors are shorter
        crown = _on_arch(arch, along.ravel(), out.ravel(), up.ravel())
        vertices.append(np.vstack([crown, crown[:around].mean(0)]))
        quads.append(one + number * len(disc))
        uv.append((disc[one] + divmod(number, 2)) / [7, 2])
    return _facing_out(arch, Tissue.TEETH, np.vstack(vertices), np.vstack(quads), np.vstack(uv))


def gums(arch: Arch) -> Piece:
    """A ridge around the roots, which dips between the teeth."""
    stations = [(*one, share) for share in (0, 0.25, 0.75) for one in _stations(arch, share)]
    rows = []
    for tooth, along, share in sorted(
        [*stations, (6, sum(arch.widths), 0)], key=lambda one: one[1]
    ):
        margin = arch.heights[tooth] * (0.93 if share else 0.58)
        half = arch.depths[tooth] / 2
        out = [-half - 3, -half, half * (0.9 if share else 0.55), half + 0.5, half - 4.5]
        rows.append(
            _on_arch(arch, np.full(5, along), np.array(out), np.array([15, margin, margin, 11, 18]))
        )
    quads = _grid(len(rows), 5)[:, ::-1]
    uv = np.column_stack(np.divmod(np.arange(len(rows) * 5), 5)) / [len(rows) - 1, 4]
    return _facing_out(arch, Tissue.MOUTH, np.vstack(rows), quads, uv[quads])


def _stations(arch: Arch, share: float) -> list[tuple[int, float]]:
    """Each tooth's kind, from right to left, and the way along the arch to `share` of its width."""
    kinds = [*range(6, -1, -1), *range(7)]
    widths = np.array(arch.widths)[kinds]
    return list(
        zip(kinds, np.cumsum(widths) - widths * (1 - share) - widths.sum() / 2, strict=True)
    )


def _on_arch(arch: Arch, along: Floats, out: Floats, up: Floats) -> Floats:
    """mm along the arch, out from it and towards the gum -> metres."""
    angles = np.linspace(-2, 2, 401)
    speed = np.hypot(arch.half_width * np.cos(angles), arch.length * np.sin(angles))
    way = (np.cumsum(speed) - speed / 2 - speed.sum() / 2) * (angles[1] - angles[0])
    angle = np.interp(along, way, angles)
    normal = unit(np.column_stack([arch.length * np.sin(angle), arch.half_width * np.cos(angle)]))
    back = arch.length * (1 - np.cos(angle))
    x, z = (np.column_stack([arch.half_width * np.sin(angle), -back]) + normal * out[:, None]).T
    y = arch.towards_gum * up + SMILE_LINE * back
    return np.column_stack([x, y + arch.offset[0], z + arch.offset[1]]) * MM


def _facing_out(arch: Arch, part: Tissue, vertices: Floats, quads: Ints, uv: Floats) -> Piece:
    """The lower jaw is the upper one's mirror image, so its quads wind the other way."""
    return Piece(part, vertices, quads[:, :: arch.towards_gum], uv[:, :: arch.towards_gum])


def _grid(rows: int, columns: int, closed: bool = False) -> Ints:
    row, column = (axis.ravel() for axis in np.mgrid[: rows - 1, : columns - (not closed)])
    here, beside = row * columns + column, row * columns + (column + 1) % columns
    return np.column_stack([here, beside, beside + columns, here + columns])
