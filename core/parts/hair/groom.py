"""A head's guide strands, read back from its cards and rooted on its scalp.

The cards are all that a saved head keeps of them, so the guides follow whatever was done to those.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from ...arrays import Floats, Mask
from ...colour import to_linear
from ...errors import InputError
from ...geometry.mesh import SurfacePoints, Tissue, flipped, unit
from ...geometry.surface import closest_points, edge_graph
from ...head import ZONES, Head, Part
from ...material import ALBEDO
from .curl import CURLS, Curl
from .piece import STRANDS, TAIL

# Lengths are metres.
POINTS = 12  # of a guide
STEP, MOST_STEPS = 0.008, 50  # by which a guide is led back from its card towards the scalp
NEIGHBOURS = 8  # points of other cards that show it the way
SLANT = 1.2  # a root lies this far upstream for each metre that its card is off the scalp
TIE = 0.015  # below a tail's top, where its strands enter the hair on the head
ROOT_SPACING = 0.002


@dataclass(frozen=True, eq=False)
class Groom:
    points: Floats  # (guides, POINTS, 3) from root to tip, on the neutral head
    colours: Floats  # (guides, POINTS, 3) linear
    root_uv: Floats  # (guides, 2) on the skin's atlas
    width: float  # of a usual card, which is how far strands spread round a guide
    curl: Curl


def groom_of(head: Head) -> Groom:
    parts = [one for one in head.parts if one.name.endswith(STRANDS) and len(one.triangles)]
    if not parts or head.mesh.zones is None:
        raise InputError("this head has no hair cards to make curves from")
    scalp = head.mesh.zones[:, ZONES.index("scalp")] > 0.5
    cards = [_cards(part, head) for part in parts]
    lines = [
        line
        for part, (middles, _, _) in zip(parts, cards, strict=True)
        for line in _led_back(middles, head, scalp, TAIL in part.name)
    ]
    middles, colours, widths = (np.concatenate(one) for one in zip(*cards, strict=True))
    starts, heading = np.array([one[0] for one in lines]), unit(middles[:, 1] - middles[:, 0])
    height = KDTree(head.vertices[scalp]).query(starts)[0]
    roots, uv = _roots(starts - heading * SLANT * height[:, None] / 2, head, scalp)
    points = np.array([_evenly(np.vstack(one)) for one in zip(roots, lines, strict=True)])
    curl = next((one for one in CURLS if parts[0].name.startswith(one.name)), CURLS[0])
    return Groom(points, colours, uv, float(np.median(widths)), curl)


def _cards(part: Part, head: Head) -> tuple[Floats, Floats, Floats]:
    """Each card's (POINTS, 3) middle line and colours, and its width."""
    topology, vertices = part.mesh.topology, part.mesh.posed(head.key_values)
    triangles, uv = topology.triangles[part.triangles], np.zeros((len(vertices), 2))
    uv[triangles] = flipped(topology.uv[topology.triangle_corners[part.triangles]])
    used = np.unique(triangles)
    owners = csgraph.connected_components(edge_graph(vertices, triangles))[1][used]
    order = np.argsort(owners, kind="stable")
    lines, widths = [], []
    for card in np.split(used[order], np.flatnonzero(np.diff(owners[order])) + 1):
        rows, row = np.unique(uv[card, 1].round(5), return_inverse=True)
        values = np.column_stack([vertices[card], uv[card]])
        middles = np.column_stack([np.bincount(row, one) / np.bincount(row) for one in values.T])
        # The very ends of a card's tile are shared with its neighbours.
        down = rows[0] + np.ptp(rows) * np.linspace(0.04, 0.96, POINTS)
        lines.append(np.column_stack([np.interp(down, rows, one) for one in middles.T]))
        widths.append(2 * np.linalg.norm(vertices[card] - middles[row, :3], axis=1).mean())
    found = np.array(lines)
    colours = np.broadcast_to(part.material.colour, found[..., :3].shape)
    if (picture := part.material.maps.get(ALBEDO)) is not None:
        size = np.array(picture.shape[1::-1])
        x, y = np.moveaxis((found[..., 3:] * size).astype(np.intp).clip(0, size - 1), -1, 0)
        colours = to_linear(picture[y, x])
    return found[..., :3], colours, np.array(widths)


def _led_back(middles: Floats, head: Head, scalp: Mask, is_tail: bool) -> list[Floats]:
    """Each line, continued against the flow of the others until it lies over the scalp."""
    skin = np.flatnonzero(head.topology.vertices_of(Tissue.SKIN))
    on_skin, points = KDTree(head.vertices[skin]), middles.reshape(-1, 3)
    on_cards, tangents = KDTree(points), unit(np.gradient(middles, axis=1)).reshape(-1, 3)
    path, going, steps = [middles[:, 0]], np.ones(len(middles), bool), np.zeros(len(middles), int)
    for _ in range(MOST_STEPS):
        if is_tail:
            going &= path[-1][:, 1] < points[:, 1].max() - TIE
        else:
            going &= ~scalp[skin[on_skin.query(path[-1])[1]]]
        apart, near = on_cards.query(path[-1], NEIGHBOURS)
        going &= apart[:, 0] < 2 * STEP
        if not going.any():
            break
        path.append(path[-1] - STEP * unit(tangents[near].sum(1)) * going[:, None])
        steps += going
    paths = np.stack(path, 1)
    return [np.vstack([paths[n, count:0:-1], middles[n]]) for n, count in enumerate(steps)]


def _roots(points: Floats, head: Head, scalp: Mask) -> tuple[Floats, Floats]:
    """The nearest places on the scalp, and their UVs."""
    topology = head.topology
    corners = topology.triangle_corners[scalp[topology.triangles].any(1)]
    at_corners = head.vertices[topology.corners]
    found = closest_points(at_corners, corners, points, ROOT_SPACING)
    # On a triangle's very edge, Blender may find a root in no triangle of the UV map.
    found = SurfacePoints(found.vertices, 0.97 * found.weights + 0.01)
    return found.on(at_corners), found.on(topology.uv)


def _evenly(line: Floats) -> Floats:
    way = np.r_[0, np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1))]
    steps = np.linspace(0, way[-1], POINTS)
    return np.column_stack([np.interp(steps, way, one) for one in line.T])
