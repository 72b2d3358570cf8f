"""The way that the strands run, from root to tip, as unit directions on the chart.

A photo shows the line of a strand but not which end is its root, and nothing of the far side. So
the nearest of a few ways to comb hair is chosen, and then bent to follow the photos.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ...arrays import Floats
from ...geometry.mesh import unit
from ...ramp import Ramp
from . import chart
from .picture import Picture, coarse_places
from .volume import Mass

# Places on the chart, in metres from the crown.
WHORL, BROW, NAPE = np.array([(0.0, -0.04), (0.0, 0.15), (0.0, -0.26)], np.float32)
PARTINGS = np.arange(-0.048, 0.05, 0.012)  # to the side, at the front hairline
HAIRLINE = 0.09
FALLS = Ramp(0.08, 0.17)  # from the crown: loose hair gives way to gravity
FACING = Ramp(0.15, 0.5)
FRINGE = 0.5  # the coverage of the upper forehead from which hair is combed forwards
# How much better than the likeliest way of combing another has to agree with the photos.
LIKELIEST, OFF_CENTRE = 0.1, 1.0
FAINT_GRAIN = 0.02  # a photo whose strands are no clearer than this has little say in that
REACH, DOUBT = 0.007, 0.05  # metres over which the photos bend the flow, and the comb's own weight


def comb(mass: Mass, pictures: Sequence[Picture], hangs: bool, tie: Floats | None) -> Floats:
    """(CELLS, CELLS, 2) for the hair on the head. `tie` is the point where it is gathered."""
    seen = seen_grain(mass, pictures)
    forehead = (chart.AROUND < 25) & (chart.ARC > HAIRLINE + 0.005) & (chart.ARC < HAIRLINE + 0.025)
    fringe = mass.coverage[forehead].mean() > FRINGE
    # The ways of combing differ on top of the head, so they are judged there, at every other cell.
    top = (chart.ARC < chart.EQUATOR) & (mass.coverage > 0.5) & (chart.PLACES % 2 == 0).all(2)
    sink = NAPE if tie is None else (chart.locate(tie)[0] - chart.MIDDLE) * chart.CELL
    # Each way gives its directions at places on the chart, and is favoured by so much.
    ways: list[tuple[Callable[[Floats], Floats], float]] = [
        (partial(_swept, sink), LIKELIEST * (not fringe and not hangs))
    ]
    if tie is None:
        ways.append((_from_whorl, LIKELIEST * (1 if fringe else -2)))
        ways += [
            (partial(_parted, side, fringe), LIKELIEST * hangs - OFF_CENTRE * abs(side))
            for side in PARTINGS
        ]
    flat, grain = chart.FLAT[top], seen[top]
    grain = grain / (np.linalg.norm(grain, axis=1).sum() + FAINT_GRAIN * (len(grain) + 1))
    flow = max(ways, key=lambda way: (_doubled(way[0](flat)) * grain).sum() + way[1])[0](chart.FLAT)
    if tie is None:
        falls = FALLS(chart.ARC)[..., None] * (1.0 if hangs else 0.5)
        flow = unit(flow + (chart.OUTWARDS - flow) * falls)
    return bent(flow, seen)


def seen_grain(mass: Mass, pictures: Sequence[Picture]) -> Floats:
    """(CELLS, CELLS, 2) the photos' strands on the chart, at twice their angle, times a weight."""
    summed = np.zeros_like(chart.FLAT)
    for picture in pictures:
        places = picture.places(mass.outer)
        coarse, view = coarse_places(places), picture.view
        cosine, sine = np.moveaxis(chart.read(picture.grain, coarse), -1, 0)
        angle = np.arctan2(sine, cosine) / 2
        normal = np.dstack([-np.sin(angle), np.cos(angle)])
        # The strand is the line on the chart that moves nowhere along its normal in the photo.
        along_x, along_y = ((slope * normal).sum(2) for slope in chart.slopes(places))
        weight = np.hypot(cosine, sine) * chart.read(picture.trust, coarse) * mass.coverage
        weight *= FACING(view.facing(mass.outer, mass.normals)) * view.project(mass.outer)[1]
        summed += _doubled(unit(np.dstack([along_y, -along_x]))) * weight[..., None]
    return summed


def bent(flow: Floats, seen: Floats) -> Floats:
    """The flow, turned by the smallest angle that lays it along the grain that is seen nearby."""
    own = _doubled(flow)
    agree = (seen * own).sum(2)
    differ = seen[..., 1] * own[..., 0] - seen[..., 0] * own[..., 1]
    agree, differ = (chart.blurred(one, REACH) for one in (agree, differ))
    return turned(flow, np.arctan2(differ, agree.clip(0) + DOUBT) / 2 * 1.2)


def turned(flow: Floats, angles: Floats) -> Floats:
    x, y, cosine, sine = flow[..., 0], flow[..., 1], np.cos(angles), np.sin(angles)
    return np.dstack([x * cosine - y * sine, x * sine + y * cosine]).astype(np.float32)


def _doubled(directions: Floats) -> Floats:
    """Unit directions at twice their angle, at which opposite ones are the same."""
    x, y = directions[..., 0], directions[..., 1]
    return np.stack([x * x - y * y, 2 * x * y], -1)


def _from_whorl(flat: Floats) -> Floats:
    return unit(flat - WHORL)


def _swept(sink: Floats, flat: Floats) -> Floats:
    """Back from the face to one place, along the lines of a dipole."""
    away, towards = flat - BROW, sink - flat
    away, towards = (one / ((one**2).sum(-1, keepdims=True) + 1e-6) for one in (away, towards))
    return unit(away + towards)


def _parted(side: float, fringe: bool, flat: Floats) -> Floats:
    """To both sides of a line from the whorl to the hairline. A fringe falls from its end."""
    start, end = WHORL + np.array([side / 2, 0]), np.array([side, HAIRLINE])
    line = end - start
    along = ((flat - start) @ line / (line @ line)).clip(0, 0.7 if fringe else 1.6)
    return unit(flat - start - along[..., None] * line)
