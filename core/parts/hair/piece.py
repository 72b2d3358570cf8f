"""The hair as one mesh, with its materials and its key."""

from collections.abc import Sequence

import numpy as np

from ...geometry.mesh import Topology
from ...head import HAIR_KEY
from ...options import HeadOptions
from ...shape.shape import Shape
from ...vision.sighting import Sighting
from ..attachment import Piece
from ..headwear import cover_of
from .growth import Growth
from .guides import grow_guides
from .painting import paint
from .sheets import Sheet, base_sheet, card_sheet, layers_of
from .style import Style, style_of

HAIR, TAIL, STRANDS = "Hair", "Tail", "Strands"  # the words in the parts' names
TRIANGLES, TAIL_SHARE = 11_500, 0.35
BASE_SHARE = 0.45  # of them, at most
SEED = 0  # the same photos always give the same hair


def hair_pieces(shape: Shape, sightings: Sequence[Sighting], options: HeadOptions) -> list[Piece]:
    """The hair of a bald, neutral shape; nothing for a head that has none."""
    cover = cover_of(shape, sightings, options)
    style = style_of(shape, sightings, cover)
    if style is None:
        return []
    size, share = options.atlas_size // 2, TAIL_SHARE * (style.tail is not None)
    sheets = _sheets(HAIR, style.head, style, size, 1 - share)
    if style.tail is not None:
        sheets |= _sheets(TAIL, style.tail, style, size // 2, share)
    full = np.vstack([one.full for one in sheets.values()]).astype(float)
    flat = np.vstack([one.flat for one in sheets.values()]).astype(float)
    if cover is not None:
        full, flat = cover.tucked(full), cover.tucked(flat)
    materials = {name: one.material for name, one in sheets.items()}
    topology = _topology(list(sheets.values()))
    return [Piece(HAIR, topology, flat, materials, "hair", shape_keys={HAIR_KEY: full - flat})]


def _sheets(name: str, growth: Growth, style: Style, size: int, share: float) -> dict[str, Sheet]:
    """A mass's base and cards, by their parts' names. They have this `share` of the triangles."""
    mass, curl, random = growth.mass, growth.curl, np.random.default_rng(SEED)
    painting = paint(growth, style.pictures, style.tones, size, random)
    layers = layers_of(growth, random)
    base = base_sheet(mass, layers, painting, TRIANGLES * share * BASE_SHARE)
    guides = grow_guides(growth, int(TRIANGLES * share) - 2 * len(base.quads), random)
    return {
        name: base,
        f"{curl.name} {name} {STRANDS}": card_sheet(guides, layers, painting, curl, random),
    }


def _topology(sheets: Sequence[Sheet]) -> Topology:
    starts = np.cumsum([0, *(len(one.full) for one in sheets)])
    corners = np.vstack([one.quads + n for one, n in zip(sheets, starts, strict=False)]).ravel()
    groups = np.repeat(np.arange(len(sheets)), [len(one.quads) for one in sheets])
    uv = np.vstack([one.uv for one in sheets])[corners]
    return Topology(corners, np.full(len(groups), 4), uv, groups)
