"""The atlas: the skin on top, and a row of slots below it for the eyes, teeth and mouth."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...geometry.alignment import smoothstep
from ...geometry.mesh import Tissue, Topology
from ...geometry.raster import rasterise
from .anatomy import Piece
from .unwrap import unwrap

ROW = 0.15  # the slots' height
GAP = 0.008  # around each slot, so that colours do not bleed across


def lay_out(
    vertices: Floats,
    own: Topology,
    uv: Floats | None,
    added: Sequence[Piece],
    exposure: Floats,
    ears: Floats,
) -> Topology:
    """Join the added pieces on. The skin keeps its own `uv`, scaled to fit, unless it overlaps."""
    starts = np.cumsum(own.sizes) - own.sizes
    on_skin = own.vertices_of(Tissue.SKIN)
    # The mouth's lining is one sheet with the skin, and is laid out with it.
    sheet = _joined(own, on_skin)[own.corners[starts]]
    corners = np.repeat(sheet, own.sizes)
    skin = Topology(own.corners[corners], own.sizes[sheet], np.zeros(0), own.groups[sheet])
    if uv is not None and _is_one_to_one(_fitted(uv[corners]), skin.triangle_corners):
        skin_uv = _fitted(uv[corners])
    else:
        face = smoothstep(0.15, 0.07, np.linalg.norm(vertices - [0, 0, 0.11], axis=1))
        scalp = smoothstep(0.05, 0.11, vertices[:, 1])  # hair enlarges it
        importance = (
            (1 + 3 * face + 1.5 * scalp)
            * (0.03 + smoothstep(0.02, 0.3, exposure))
            * (1 + 0.5 * ears)
        )
        skin_uv = unwrap(vertices, skin, importance)

    laid = own.uv.copy()
    laid[corners] = _in_box(skin_uv, 0, ROW, 1, 1 - ROW)
    others = [
        np.repeat(~sheet & (own.groups == part), own.sizes) for part in (Tissue.TEETH, Tissue.MOUTH)
    ]
    others = [which for which in others if which.any()]
    flat = vertices[own.corners][:, [0, 2]] if uv is None else uv
    slots = [piece.uv.reshape(-1, 2) for piece in added] + [
        _fitted(flat[which]) for which in others
    ]
    eyes = sum(piece.part == Tissue.EYES for piece in added)
    widths = [ROW] * eyes + [(1 - ROW * eyes) / max(1, len(slots) - eyes)] * (len(slots) - eyes)
    slots = [_in_box(slot, sum(widths[:n]), 0, widths[n], ROW) for n, slot in enumerate(slots)]
    for which, slot in zip(others, slots[len(added) :], strict=True):
        laid[which] = slot
    firsts = own.vertex_count + np.cumsum([0, *(len(piece.vertices) for piece in added)])
    return Topology(
        np.concatenate(
            [own.corners, *(p.quads.ravel() + n for p, n in zip(added, firsts, strict=False))]
        ),
        np.concatenate([own.sizes, *(np.full(len(piece.quads), 4) for piece in added)]),
        np.vstack([laid, *slots[: len(added)]]),
        np.concatenate([own.groups, *(np.full(len(piece.quads), piece.part) for piece in added)]),
    )


def _joined(topology: Topology, start: Mask) -> Mask:
    """The vertices that hang together with those of `start`."""
    reached = start.copy()
    while True:
        triangles = topology.triangles[reached[topology.triangles].any(1)]
        if reached[triangles].all():
            return reached
        reached[triangles] = True


def _fitted(uv: Floats) -> Floats:
    return (uv - uv.min(0)) / (np.ptp(uv, axis=0) + 1e-12)


def _in_box(uv: Floats, left: float, bottom: float, width: float, height: float) -> Floats:
    return uv * [width - 2 * GAP, height - 2 * GAP] + [left + GAP, bottom + GAP]


def _is_one_to_one(uv: Floats, triangles: Ints, size: int = 512) -> bool:
    """Whether the triangles' areas add up to no more than they cover, and that is worth having."""
    points = np.column_stack([uv * size, np.ones(len(uv))])
    covered = len(rasterise(points, triangles, (size, size), cull=False).pixels)
    a, b, c = points[triangles.T]
    return bool(abs(np.cross(b - a, c - a)).sum() / 2 < 1.01 * covered and covered > 0.4 * size**2)
