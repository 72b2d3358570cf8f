"""Eyeballs, teeth and gums, modelled in quads for the heads that come without them."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...geometry.mesh import Tissue, unit
from ...units import MM

EYE_GRID = 7  # quads along an edge of the cube that is blown up into an eyeball
IRIS_ROOM = 0.9  # per radian from the pupil; the more, the more of an eye's UV disc is iris
BACK_CENTRE, BACK_SCALE = 0.06, 0.08  # of the hidden back's UVs


@dataclass(frozen=True, eq=False)
class Piece:
    """A small mesh that is added to a head."""

    tissue: Tissue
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
# A ring's outline: along the arch, and out from it.
RING = np.array(
    [[-1, 0], [-0.86, 0.8], [0, 1], [0.86, 0.8], [1, 0], [0.7, -0.8], [0, -1], [-0.7, -0.8]]
)
SMILE_LINE = 0.09  # the bite rises towards the back by this slope
KINDS = len(UPPER.widths)  # of teeth, which are numbered from the middle
SIDE_INCISOR, SIDE_INCISOR_SHORTER = 1, 0.6  # mm
POINTED = (2, 3, 4)  # the canine and the premolars
POINT, ROUNDING = 1.4, 0.3  # mm that the corners of a pointed and of a flat edge are set back
TO_BACK_TOOTH = 2.5  # teeth after the side incisor, over which a crown's depth becomes a molar's
RING_UV_RADII = (0.15, 0.48)  # a tooth's UVs are rings in a square of its own

# The gum's margin, on a tooth and between two: its height and its depth, as shares of the crown's.
MARGIN_ON_TOOTH, MARGIN_BETWEEN = (0.93, 0.9), (0.58, 0.55)
GUM_STATIONS = (0, 0.25, 0.75)  # of each tooth's width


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
    uv = 0.5 + 0.5 * unit(corners[..., :2]) * np.tanh(angle * IRIS_ROOM)
    back = slice(EYE_GRID**2, 2 * EYE_GRID**2)
    uv[back] = BACK_CENTRE + BACK_SCALE * corners[back, :, :2] * [-1, 1]
    return Piece(Tissue.EYES, centre + radius * directions, quads, uv)


def teeth(arch: Arch) -> Piece:
    """Fourteen crowns, with the upper incisors' edges at the origin."""
    rings, around = len(CROWN), len(RING)
    # The first ring is closed by a fan of quads around one more vertex.
    cap = [[rings * around, (k + 2) % around, k + 1, k] for k in range(0, around, 2)]
    one = np.vstack([_grid(rings, around, closed=True), cap])
    disc = unit(RING) * np.linspace(*RING_UV_RADII, rings)[:, None, None]
    disc = np.vstack([disc.reshape(-1, 2), [0, 0]]) + 0.5
    crowns = [_crown(arch, kind, middle) for kind, middle in _stations(arch, 0.5)]
    quads = [one + number * len(disc) for number in range(len(crowns))]
    uv = [(disc[one] + divmod(number, 2)) / [KINDS, 2] for number in range(len(crowns))]
    return _facing_out(arch, Tissue.TEETH, np.vstack(crowns), np.vstack(quads), np.vstack(uv))


def _crown(arch: Arch, kind: int, middle: float) -> Floats:
    """The vertices of one tooth's rings, and last the middle of its biting edge."""
    heights, widths, front_depths, back_depths = CROWN.T
    to_back = np.clip((kind - SIDE_INCISOR) / TO_BACK_TOOTH, 0, 1)
    depths = front_depths + (back_depths - front_depths) * to_back
    along = middle + np.outer(widths, RING[:, 0]) * arch.widths[kind] / 2
    out = np.outer(depths, RING[:, 1]) * arch.depths[kind] / 2
    up = np.outer(heights, np.ones(len(RING))) * arch.heights[kind]
    up[0] += abs(RING[:, 0]) * (POINT if kind in POINTED else ROUNDING)
    up[:2] += SIDE_INCISOR_SHORTER * (kind == SIDE_INCISOR)
    rings = _on_arch(arch, along.ravel(), out.ravel(), up.ravel())
    return np.vstack([rings, rings[: len(RING)].mean(0)])


def gums(arch: Arch) -> Piece:
    """A ridge around the roots, which reaches further between the teeth."""
    stations = [(*one, share) for share in GUM_STATIONS for one in _stations(arch, share)]
    stations = sorted([*stations, (KINDS - 1, sum(arch.widths), 0)], key=lambda one: one[1])
    rows = [_gum_section(arch, kind, along, share > 0) for kind, along, share in stations]
    columns = len(rows[0])
    quads = _grid(len(rows), columns)[:, ::-1]
    uv = np.indices((len(rows), columns)).reshape(2, -1).T / [len(rows) - 1, columns - 1]
    return _facing_out(arch, Tissue.MOUTH, np.vstack(rows), quads, uv[quads])


def _gum_section(arch: Arch, kind: int, along: float, on_tooth: bool) -> Floats:
    height, depth = MARGIN_ON_TOOTH if on_tooth else MARGIN_BETWEEN
    margin, half = arch.heights[kind] * height, arch.depths[kind] / 2
    section = [  # mm out from the arch, and towards the root
        (-half - 3, 15),  # the palate, or the floor of the mouth
        (-half, margin),  # behind the tooth
        (half * depth, margin),  # in front of it
        (half + 0.5, 11),  # the bulge over the root
        (half - 4.5, 18),  # hidden behind the lip
    ]
    out, up = np.transpose(section)
    return _on_arch(arch, np.full(len(section), along), out, up)


def _stations(arch: Arch, share: float) -> list[tuple[int, float]]:
    """Each tooth's kind, from right to left, and the way along the arch to `share` of its width."""
    kinds = [*reversed(range(KINDS)), *range(KINDS)]
    widths = np.array(arch.widths)[kinds]
    return list(
        zip(kinds, np.cumsum(widths) - widths * (1 - share) - widths.sum() / 2, strict=True)
    )


def _on_arch(arch: Arch, along: Floats, out: Floats, up: Floats) -> Floats:
    """mm along the arch, out from it and towards the gum -> metres."""
    angles = np.linspace(-2, 2, 401)  # a table of the ellipse's arc length, to past the molars
    speed = np.hypot(arch.half_width * np.cos(angles), arch.length * np.sin(angles))
    way = (np.cumsum(speed) - speed / 2 - speed.sum() / 2) * (angles[1] - angles[0])
    angle = np.interp(along, way, angles)
    normal = unit(np.column_stack([arch.length * np.sin(angle), arch.half_width * np.cos(angle)]))
    back = arch.length * (1 - np.cos(angle))
    x, z = (np.column_stack([arch.half_width * np.sin(angle), -back]) + normal * out[:, None]).T
    y = arch.towards_gum * up + SMILE_LINE * back
    return np.column_stack([x, y + arch.offset[0], z + arch.offset[1]]) * MM


def _facing_out(arch: Arch, tissue: Tissue, vertices: Floats, quads: Ints, uv: Floats) -> Piece:
    """The lower jaw is the upper one's mirror image, so its quads wind the other way."""
    return Piece(tissue, vertices, quads[:, :: arch.towards_gum], uv[:, :: arch.towards_gum])


def _grid(rows: int, columns: int, closed: bool = False) -> Ints:
    """(n, 4) quads over rows of vertices. `closed` joins the last column to the first."""
    row, column = (axis.ravel() for axis in np.mgrid[: rows - 1, : columns - (not closed)])
    here, beside = row * columns + column, row * columns + (column + 1) % columns
    return np.column_stack([here, beside, beside + columns, here + columns])
