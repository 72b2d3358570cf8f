"""The atlas's layout: the skin on top, and a row of slots below for the eyes, teeth and mouth."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Ints
from ...geometry.mesh import Tissue, Topology
from ...geometry.raster import rasterise
from ...ramp import Ramp
from ..zones import around_nose, crown
from .anatomy import Piece
from .tissues import islands_of
from .unwrap import unwrap

ROW = 0.15  # the slots' height
GAP = 0.008  # around each slot, so that colours do not bleed across

# The source's own UVs are kept if their area exceeds what they cover by no more than rounding
# does, and they fill this share of their bounds. That is measured on this many pixels a side.
MOST_OVERLAP, LEAST_COVER, TEST_SIZE = 1.01, 0.4, 512

# In a new layout, these get this much more room than other skin. Hair enlarges the crown, and
# skin that is out of the light gets next to none.
FACE_ROOM, CROWN_ROOM, EAR_ROOM = 3, 1.5, 0.5
VISIBLE, HIDDEN_ROOM = Ramp(0.02, 0.3), 0.03  # the ramp reads the openness


def lay_out(
    vertices: Floats,
    own: Topology,
    uv: Floats | None,
    added: Sequence[Piece],
    openness: Floats,
    ears: Floats,
) -> Topology:
    """The source's `own` polygons and the added pieces as one topology, with the atlas's UVs."""
    # The mouth's lining is one island with the skin, and is laid out with it.
    islands = islands_of(vertices, own.triangles)
    with_skin = np.isin(islands, islands[: own.vertex_count][own.vertices_of(Tissue.SKIN)])
    corners = with_skin[own.corners]
    polygons = corners[np.cumsum(own.sizes) - own.sizes]
    skin = Topology(own.corners[corners], own.sizes[polygons], np.zeros(0), own.groups[polygons])
    if uv is not None and _is_usable(_fitted(uv[corners]), skin.triangle_corners):
        skin_uv = _fitted(uv[corners])
    else:
        skin_uv = unwrap(vertices, skin, _importance(vertices, openness, ears))
    own_uv = own.uv.copy()
    own_uv[corners] = _in_box(skin_uv, 0, ROW, 1, 1 - ROW)

    # The source's loose teeth share a slot, and so do its gums and tongue. Without UVs of their
    # own, they are laid out as seen from above.
    tissues = np.repeat(own.groups, own.sizes)
    loose = [~corners & (tissues == tissue) for tissue in (Tissue.TEETH, Tissue.MOUTH)]
    loose = [which for which in loose if which.any()]
    flat = vertices[own.corners][:, [0, 2]] if uv is None else uv
    slots = [piece.uv.reshape(-1, 2) for piece in added] + [_fitted(flat[one]) for one in loose]
    slots = _in_row(slots, squares=sum(piece.tissue == Tissue.EYES for piece in added))
    for which, slot in zip(loose, slots[len(added) :], strict=True):
        own_uv[which] = slot

    topology = Topology(own.corners, own.sizes, own_uv, own.groups)
    for piece, slot in zip(added, slots, strict=False):
        topology = _appended(topology, piece, slot)
    return topology


def _importance(vertices: Floats, openness: Floats, ears: Floats) -> Floats:
    room = 1 + FACE_ROOM * around_nose(vertices) + CROWN_ROOM * crown(vertices)
    return room * (HIDDEN_ROOM + VISIBLE(openness)) * (1 + EAR_ROOM * ears)


def _in_row(slots: Sequence[Floats], squares: int) -> list[Floats]:
    """UVs of the unit square, side by side. The first few stay square, and the rest share out."""
    others = len(slots) - squares
    widths = [ROW] * squares + [(1 - ROW * squares) / max(1, others)] * others
    return [_in_box(slot, sum(widths[:n]), 0, widths[n], ROW) for n, slot in enumerate(slots)]


def _appended(topology: Topology, piece: Piece, uv: Floats) -> Topology:
    return Topology(
        np.r_[topology.corners, piece.quads.ravel() + topology.vertex_count],
        np.r_[topology.sizes, np.full(len(piece.quads), 4)],
        np.vstack([topology.uv, uv]),
        np.r_[topology.groups, np.full(len(piece.quads), piece.tissue)],
    )


def _fitted(uv: Floats) -> Floats:
    """Stretched over the unit square."""
    return (uv - uv.min(0)) / (np.ptp(uv, axis=0) + 1e-12)


def _in_box(uv: Floats, left: float, bottom: float, width: float, height: float) -> Floats:
    return uv * [width - 2 * GAP, height - 2 * GAP] + [left + GAP, bottom + GAP]


def _is_usable(uv: Floats, triangles: Ints) -> bool:
    points = np.column_stack([uv * TEST_SIZE, np.ones(len(uv))])
    covered = len(rasterise(points, triangles, (TEST_SIZE, TEST_SIZE), cull=False).pixels)
    a, b, c = points[triangles.T]
    area = abs(np.cross(b - a, c - a)).sum() / 2
    return bool(area < MOST_OVERLAP * covered and covered > LEAST_COVER * TEST_SIZE**2)
