"""Guide strands, grown through the flow over a mass of hair. Each carries one card."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...geometry.mesh import unit
from . import chart
from .growth import Growth
from .volume import Mass

# Lengths are metres.
LAYERS = 4.0  # of cards over the mass, on average
SEGMENT = 0.016  # the length of a card's quads, where the triangles allow it
STEPS = 20  # that a guide is traced each way from its seed
WIDTHS = 0.008, 0.02  # of the shortest cards and of long ones
NEAR_EDGE, EDGE_SHARE = 0.015, 1.6  # seeds lie this much closer together along the hair's edge
STRAY = 0.12  # radians by which a guide leaves the flow, as a deviation
OVER_EDGE = 0.005  # by which a tip may pass the hair's edge
SHORTEST = 0.006


@dataclass(frozen=True, eq=False)
class Guides:
    places: Floats  # (guides, points, 2) on the chart, from root to tip
    across: Floats  # (guides, points, 2) from there to the card's edge
    lengths: Floats  # (guides,)
    width: float  # of a usual card


def grow_guides(growth: Growth, triangles: int, random: np.random.Generator) -> Guides:
    """As many guides as cover the mass, within so many `triangles` for their cards."""
    mass, flow, curl = growth.mass, growth.flow, growth.curl
    length = min(growth.length, curl.longest)
    along_x, along_y = chart.slopes(mass.outer)
    areas = np.linalg.norm(np.cross(along_x, along_y), axis=2) * (mass.from_edge > 0)
    width = float(np.interp(length, (0.015, 0.15), WIDTHS)) + 2.5 * curl.radius
    segments = int(np.clip(round(length / SEGMENT), 2, 12))
    count = (
        int(min(LAYERS * areas.sum() / (width * 0.7 * length), max(triangles, 0) / 2 / segments))
        + 1
    )
    seeds = _scattered(areas * np.where(mass.from_edge < NEAR_EDGE, EDGE_SHARE, 1), count, random)

    forwards = along_x * flow[..., :1] + along_y * flow[..., 1:]
    speed = np.linalg.norm(forwards, axis=2, keepdims=True) + 1e-9
    # The direction on the chart that is square to the strands on the surface itself.
    slant = [(slope * forwards).sum(2) for slope in (along_x, along_y)]
    square = unit(np.dstack([slant[1], -slant[0]]))
    sideways = np.linalg.norm(along_x * square[..., :1] + along_y * square[..., 1:], axis=2)
    field = np.dstack([flow / speed, square / (sideways[..., None] + 1e-4)]).astype(np.float32)

    lengths, before = length * random.uniform(0.6, 1.3, count), random.uniform(0.2, 0.8, count)
    stray = random.normal(0, STRAY * min(1.0, 0.05 / length) * (1 + 300 * curl.radius), count)
    back, behind = _traced(mass, field, seeds, -lengths * before / STEPS, stray)
    on, ahead = _traced(mass, field, seeds, lengths * (1 - before) / STEPS, stray)
    paths = np.concatenate([back[:, :0:-1], on], axis=1)
    behind, ahead = behind * before, ahead * (1 - before)
    way = -behind[:, None] + (behind + ahead)[:, None] * np.linspace(0, 1, segments + 1)
    steps = STEPS + way / np.where(way < 0, before[:, None], 1 - before[:, None])
    lengths = lengths * (behind + ahead) / STEPS
    kept = lengths > min(SHORTEST, lengths.max() / 2)
    places = _along(paths, steps)[kept]
    # Where the flow parts, the direction across it flips, and a card must not twist there.
    across = chart.read(field[..., 2:], places)
    across *= np.sign((across * across[:, segments // 2, None]).sum(2, keepdims=True))
    widths = np.minimum(width * random.uniform(0.75, 1.25, kept.sum()), 1.2 * lengths[kept])
    return Guides(places, across * widths[:, None, None] / 2, lengths[kept], width)


def _scattered(weights: Floats, count: int, random: np.random.Generator) -> Floats:
    """(count, 2) places, evenly spread with this density."""
    # Taken at even steps through narrow bands of cells, so that no two fall close together.
    order = np.arange(weights.size).reshape(-1, 4, chart.CELLS).swapaxes(1, 2).ravel()
    summed = np.cumsum(weights.ravel()[order], dtype=float)
    cells = order[np.searchsorted(summed, (np.arange(count) + 0.5) / count * summed[-1])]
    return chart.PLACES.reshape(-1, 2)[cells] + random.uniform(-0.5, 0.5, (count, 2))


def _traced(
    mass: Mass, field: Floats, seeds: Floats, step: Floats, stray: Floats
) -> tuple[Floats, Ints]:
    """(seeds, STEPS + 1, 2) places, and how many steps each went before an edge or a parting."""
    path, steps = [seeds], np.zeros(len(seeds), np.intp)
    going, last = np.ones(len(seeds), bool), None
    for _ in range(STEPS):
        velocity = chart.read(field, path[-1])
        move = (velocity[:, :2] + stray[:, None] * velocity[:, 2:]) * step[:, None]
        going &= chart.read(mass.from_edge, path[-1] + move) > -OVER_EDGE
        if last is not None:
            going &= (unit(move) * last).sum(1) > 0.6
        path.append(path[-1] + move * going[:, None])
        steps, last = steps + going, unit(move)
    return np.stack(path, 1), steps


def _along(paths: Floats, steps: Floats) -> Floats:
    """(n, m, 2) paths at (n, k) fractional steps."""
    whole = steps.astype(np.intp).clip(0, paths.shape[1] - 2)
    rows, rest = np.arange(len(paths))[:, None], (steps - whole)[..., None]
    return paths[rows, whole] * (1 - rest) + paths[rows, whole + 1] * rest
