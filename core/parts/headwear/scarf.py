"""A headscarf or a hood: a sheet over the head and down the neck, open where the photo's is."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import label

from ...arrays import Floats, Mask
from ...geometry.mesh import unit
from ...library.zones import SKULL_CENTRE
from ...ramp import Ramp
from ...vision.labels import FACE, GLASSES, Label
from ..lofting import Patch, loft
from .chart import (
    AROUND,
    COLUMNS,
    DOWN,
    EQUATOR,
    LENGTH,
    ROWS,
    Block,
    blurred,
    from_chart,
    read,
    to_chart,
)
from .fitting import onto_outline
from .view import View, at

# The usual opening is an oval round the face: the y of its middle, half its height, and half its
# width in radians.
OPENING = (-0.008, 0.082, 0.95)
# By the distance from the opening's middle, where 1 is its edge.
LOOSE, USUALLY_COVERED, EYES_CLEAR = Ramp(0.95, 1.45), Ramp(0.85, 1.15), 0.016
HUGGING, EASE = 0.0045, 0.009  # metres off the block at the opening, and away from it
# The cloth spreads over the shoulders: from this y down to that, by so much in front and aside.
SPREADING, SPREAD = Ramp(-0.06, -0.21), (0.04, 0.06)
BUN = (0.018, 0.045)  # metres that hair gathered at the back adds, and how far that reaches
REACH = 0.045  # metres over which the outline moves the cloth
FACING = Ramp(0.05, 0.35)  # the cosine towards the camera, from which a pixel speaks for the cloth
MIRROR_WEIGHT, USUAL_WEIGHT = 0.12, 0.02  # beside a pixel's 1
FOLD_DEPTH, FOLD_SPACING = (0.0012, 0.005), 0.42  # on the head and below it; in openings
OFF_CROWN, BEHIND_EARS = Ramp(0.02, 0.08), Ramp(1.6, 2.6)  # metres down, and radians around
BELOW_EARS, BELOW_SKULL = Ramp(0.0, -0.1), Ramp(0.12, -0.02)  # y
FOLD_SHADE, CREASE_SHADE, CREASES_PER_FOLD = 0.05, 0.2, 2.3
HEM = 0.003  # metres that the edge is turned in
SMALLEST_HOLE = 12  # quads

HEIGHTS = SKULL_CENTRE[1] + EQUATOR - DOWN  # y, on the chart's cylinder


def _from_face(around: Floats, heights: Floats) -> Floats:
    return np.hypot((heights - OPENING[0]) / OPENING[1], around / OPENING[2])


FROM_FACE = _from_face(AROUND, HEIGHTS)


def draped(views: Sequence[View], block: Block) -> Floats:
    """(ROWS, COLUMNS, 3) the cloth, with no opening yet."""
    loose, spreading = LOOSE(FROM_FACE), SPREADING(HEIGHTS)
    spread = spreading * (SPREAD[0] + (SPREAD[1] - SPREAD[0]) * np.sin(AROUND) ** 2)
    tight = from_chart(AROUND, DOWN, block.radii + HUGGING)
    back = np.linalg.norm(tight - tight[np.searchsorted(DOWN[:, 0], EQUATOR), 0], axis=-1)
    extra = EASE + spread + BUN[0] * np.exp(-0.5 * (back / BUN[1]) ** 2)
    usual = from_chart(AROUND, DOWN, block.radii + HUGGING + extra * loose)
    fitted = onto_outline(usual, views, REACH, 0.0)
    # The moves are taken along the radii, so that the sheet stays one layer that cannot fold over.
    ways = from_chart(AROUND, DOWN, 1.0) - from_chart(AROUND, DOWN, 0.0)
    extra = blurred((extra + ((fitted - usual) * ways).sum(-1)).clip(0), 0.8) + _folds()
    extra[0] = extra[0].mean()
    return from_chart(AROUND, DOWN, block.radii + HUGGING + extra.clip(0) * loose)


def coverage(sheet: Floats, views: Sequence[View], eyes: float) -> Floats:
    """(ROWS, COLUMNS) from 0 where the photos show the person to 1 where they show cloth."""
    ways = unit(sheet - from_chart(AROUND, DOWN, 0.0))
    covered, weight = np.zeros((2, ROWS, COLUMNS))
    for view in views:
        seen = view.project(sheet)
        facing = FACING((ways * unit(view.camera.position - sheet)).sum(-1))
        bare = at(view.of(*FACE, *GLASSES, Label.EARS, Label.NECK, Label.HAIR), seen)
        cloth = at(view.mask, seen)
        covered, weight = covered + facing * cloth, weight + facing * (cloth + bare)
    twin = -np.arange(COLUMNS)
    covered = covered + MIRROR_WEIGHT * covered[:, twin] + USUAL_WEIGHT * USUALLY_COVERED(FROM_FACE)
    weight = weight + MIRROR_WEIGHT * weight[:, twin] + USUAL_WEIGHT
    at_eyes = (abs(HEIGHTS - eyes) < EYES_CLEAR) & (abs(AROUND) < 0.55)
    return blurred(covered / weight * ~at_eyes, 0.7)


def cut(sheet: Floats, covered: Floats) -> Patch:
    """The covered quads, whose rim is moved onto the opening's edge, and a hem along it."""
    whole = loft(sheet)
    kept = _without_specks(covered.ravel()[whole.polygons].mean(1) > 0.5)
    quads = whole.polygons[kept]
    edges = np.stack([quads, np.roll(quads, -1, axis=1)], -1).reshape(-1, 2)
    alone = ~np.isin(edges @ [1, ROWS * COLUMNS], edges @ [ROWS * COLUMNS, 1])
    alone &= edges.max(1) >= COLUMNS  # the crown's ring is one point
    rim = np.unique(edges[alone])

    start = np.array(np.divmod(np.arange(ROWS * COLUMNS), COLUMNS), float)
    places = start.copy()
    slopes = np.gradient(covered, axis=0), (np.roll(covered, -1, 1) - np.roll(covered, 1, 1)) / 2
    for _ in range(3):
        where = _on_chart(places[:, rim])
        slope = np.array([read(one, *where) for one in slopes])
        places[:, rim] += slope * (0.5 - read(covered, *where)) / ((slope**2).sum(0) + 0.01)
        places = (start + (places - start).clip(-0.85, 0.85)).clip(
            [[0], [-1]], [[ROWS - 1], [COLUMNS]]
        )
    around, down = _on_chart(places)
    radii = read(to_chart(sheet)[2], around, down)
    vertices, inner = (from_chart(around, down, one) for one in (radii, radii - HEM))
    shift = (places - start).T[:, ::-1] / [COLUMNS, 1 - ROWS]
    uv = (whole.uv[kept] + shift[quads]).clip(0, 1)
    hem = np.hstack([edges[alone, ::-1], edges[alone] + len(vertices)])
    ends = np.stack([np.roll(uv, -1, axis=1), uv], 2).reshape(-1, 2, 2)[alone]
    uv = np.vstack([uv, ends[:, [0, 1, 1, 0]]])
    return Patch(np.vstack([vertices, inner]), np.vstack([quads, hem]), uv)


def _on_chart(places: Floats) -> tuple[Floats, Floats]:
    return (places[1] % COLUMNS / COLUMNS - 0.5) * 2 * np.pi, places[0] / (ROWS - 1) * LENGTH


def _without_specks(kept: Mask) -> Mask:
    """Without the islands that stray pixels make, and without their small holes."""
    grid = kept.reshape(ROWS - 1, COLUMNS)
    for value, least in ((True, grid.sum() / 4), (False, SMALLEST_HOLE)):
        pieces = label(grid == value)[0]
        grid = np.where(
            (pieces > 0) & (np.bincount(pieces.ravel())[pieces] < least), not value, grid
        )
    return grid.ravel()


def creases(points: Floats) -> Floats:
    """The gain that shades the folds at (..., 3) points, and draws finer ones between them."""
    around, down, _ = to_chart(points)
    broad, fine = (_waves(around, down, one) for one in (1, CREASES_PER_FOLD))
    valleys = (1 - fine).clip(0) ** 2 / 4 * (0.5 + 0.5 * _waves(around + 1, down + 0.03, 0.6))
    return 1 + (FOLD_SHADE * broad - CREASE_SHADE * (valleys - valleys.mean())) * OFF_CROWN(down)


def _folds() -> Floats:
    """(ROWS, COLUMNS) metres."""
    depth = FOLD_DEPTH[0] + (FOLD_DEPTH[1] - FOLD_DEPTH[0]) * BELOW_EARS(HEIGHTS)
    return depth * _waves(AROUND, DOWN, 1) * OFF_CROWN(DOWN)


def _waves(around: Floats, down: Floats, fineness: float) -> Floats:
    """From -1 to 1. Wrapped cloth gathers in rings round the face, and hangs in pleats behind.

    The numbers only make the folds irregular.
    """
    heights = SKULL_CENTRE[1] + EQUATOR - down
    turn = np.arctan2(around, (heights - OPENING[0]) / OPENING[1])
    rings = (
        _from_face(around, heights) / FOLD_SPACING
        + 0.35 * np.sin(2 * turn + 1)
        + 0.25 * np.sin(3 * around + 2)
    )
    pleats = round(11 * fineness) * around + 1.5 * fineness * np.sin(4 * around + 20 * heights)
    behind = BEHIND_EARS(abs(around))
    return (1 - behind) * np.sin(2 * np.pi * fineness * rings) + behind * np.sin(
        pleats
    ) * BELOW_SKULL(heights)
