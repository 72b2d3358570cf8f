"""The way that the strands run, from root to tip, as unit directions on the chart.

A photo shows the line of a strand but not which end is its root, and nothing of the far side. So
the nearest of a few ways to comb hair is chosen, and then bent to follow the photos.
"""

from collections.abc import Iterator, Sequence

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
REACH, DOUBT = 0.007, 0.05  # metres over which the photos bend the flow, and the comb's own weight


def comb(mass: Mass, pictures: Sequence[Picture], hangs: bool, tie: Floats | None) -> Floats:
    """(CELLS, CELLS, 2) for the hair on the head. `tie` is the point where it is gathered."""
    seen = seen_grain(mass, pictures)
    forehead = (chart.AROUND < 25) & (chart.ARC > HAIRLINE + 0.005) & (chart.ARC < HAIRLINE + 0.025)
    fringe = mass.coverage[forehead].mean() > FRINGE
    # The ways of combing differ on top of the head, so they are judged there, at every other cell.
    top = (chart.ARC < chart.EQUATOR) & (mass.coverage > 0.5) & (chart.PLACES % 2 == 0).all(2)

    def combed(flat: Floats) -> Iterator[tuple[Floats, float]]:
        """Each way's directions at these places, and how much it is favoured."""
        sink = NAPE if tie is None else (chart.locate(tie)[0] - chart.MIDDLE) * chart.CELL
        yield _swept(flat, sink), LIKELIEST * (not fringe and not hangs)
        if tie is None:
            yield unit(flat - WHORL), LIKELIEST * (1 if fringe else -2)
            for side in PARTINGS:
                yield _parted(flat, side, fringe), LIKELIEST * hangs - OFF_CENTRE * abs(side)

    total = np.linalg.norm(seen[top], axis=1).sum() + 0.02 * top.sum() + 1e-6
    scores = [
        (_doubled(flow) * seen[top]).sum() / total + favour
        for flow, favour in combed(chart.FLAT[top])
    ]
    flow = next(f for n, (f, _) in enumerate(combed(chart.FLAT)) if n == np.argmax(scores))
    if tie is None:
        falls = FALLS(chart.ARC)[..., None] * (1.0 if hangs else 0.5)
        flow = unit(flow + (chart.OUTWARDS - flow) * falls)
    return bent(flow, seen)


def seen_grain(mass: Mass, pictures: Sequence[Picture]) -> Floats:
    """(CELLS, CELLS, 2) the photos' strands on the chart, at twice their angle, times a weight."""
    summed, normals = np.zeros_like(chart.FLAT), chart.normals_of(mass.outer)
    for picture in pictures:
        places = picture.places(mass.outer)
        coarse, view = coarse_places(places), picture.view
        cosine, sine = np.moveaxis(chart.read(picture.grain, coarse), -1, 0)
        angle = np.arctan2(sine, cosine) / 2
        normal = np.dstack([-np.sin(angle), np.cos(angle)])
        # The strand is the line on the chart that moves nowhere along its normal in the photo.
        along_x, along_y = ((slope * normal).sum(2) for slope in chart.slopes(places))
        weight = np.hypot(cosine, sine) * chart.read(picture.trust, coarse) * mass.coverage
        weight *= FACING(view.facing(mass.outer, normals)) * view.project(mass.outer)[1]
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


def _swept(flat: Floats, sink: Floats) -> Floats:
    """Back from the face to one place, along the lines of a dipole."""
    away, towards = flat - BROW, sink - flat
    return unit(sum(one / ((one**2).sum(-1, keepdims=True) + 1e-6) for one in (away, towards)))


def _parted(flat: Floats, side: float, fringe: bool) -> Floats:
    """To both sides of a line from the whorl to the hairline. A fringe falls from its end."""
    start, end = WHORL + np.array([side / 2, 0]), np.array([side, HAIRLINE])
    line = end - start
    along = ((flat - start) @ line / (line @ line)).clip(0, 0.7 if fringe else 1.6)
    return unit(flat - start - along[..., None] * line)
