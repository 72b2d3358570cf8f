"""The bridge and the temples: where the photo has them, and how thick."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...vision.labels import Label
from .bars import OFFSETS, STANDS_OUT, WIRE, Bar, Bars, bar_in, over_nose
from .outline import Rims
from .view import SIDES, View

# As shares of the lens's height from its bottom: the usual places, and a standard deviation.
BRIDGE_LEVEL, HINGE_LEVEL, BRIDGE_SPREAD = 0.72, 0.76, 0.13
LEVELS = np.linspace(0.5, 0.92, 32)
BRIDGE_REACHES = (2.0, 4.5)  # from the middle of a thin bridge and of a thick one, to the skin
# A brow bar lies this far below the top of the rims and above the bridge, and has their colour to
# within this, in the square root of the light.
BROW_BAR_DROP, BRIDGES_APART, ALIKE = 2.5, 6.0, 0.25
HINGE_OUT = 3.0  # from the rim to the temple, at least
SKIN_GAP = 1.5  # between a temple and the skin
TEMPLE_STRETCH = np.linspace(0.1, 0.5, 9)  # of the way to the ear, where no hair hides it yet
UP, TEMPLE_SEARCH = np.array([0.0, 1, 0]), np.arange(-16.0, 16.1)  # above its usual line
TEMPLE_SHIFTS = (-1.0, 1.5, 4.0)  # where its upper edge is tried, above the parser's middle
TEMPLE_IN_VIEW = 0.4  # the sine of the turn from which a temple's side shows
TEMPLE_HEIGHTS = ((WIRE, 2.0, 3.0, 7.0), (1.8, 3.0, 6.0, 10.0))  # by the rim's width


@dataclass(frozen=True, eq=False)
class Fittings:
    bridge: float  # its y
    brow_bar: float | None  # the y of a second bridge, as aviators have
    hinge: Floats  # (3,)
    temple: float  # its height at the hinge
    temple_colour: Floats  # (3,) linear


@dataclass(frozen=True, eq=False)
class Temple:
    """As a turned photo shows it."""

    level: float  # the y of its hinge
    bar: Bar


def seen_temple(rims: Rims, view: View) -> Temple | None:
    """The near one, if the parser finds it and it stands out in the photo."""
    if abs(view.towards[0]) < TEMPLE_IN_VIEW:
        return None
    side, levels = int((SIDES * view.towards[0]).argmax()), _levels(rims)
    hinge = hinge_at(rims, view, float(levels.mean()))
    line = hinge + np.outer(TEMPLE_STRETCH, view.wearer.ear - hinge)
    frame = view.sighting.regions.of(Label.FRAME)
    found = view.share(frame, rims.seat, line[:, None] + np.outer(TEMPLE_SEARCH, UP))[side]
    weights = (found > 0.5).any(1)
    if weights.sum() < len(line) / 2:
        return None
    middles = found @ TEMPLE_SEARCH / (found.sum(1) + 1e-6)
    straight = np.polyfit(TEMPLE_STRETCH, middles, 1, w=weights)
    line = (line + np.outer(np.polyval(straight, TEMPLE_STRETCH), UP))[weights]
    across = (line[:, None] + np.outer(OFFSETS + one, UP) for one in TEMPLE_SHIFTS)
    bars = (bar_in(np.median(view.colours(rims.seat, one)[side], 0), view) for one in across)
    bar = max(bars, key=lambda one: one.ink)
    level = float(np.clip(hinge[1] + straight[1], levels[0], levels[-1]))
    return Temple(level, bar) if bar.contrast > STANDS_OUT else None


def matching(temple: Temple) -> Bars:
    """The rims that usually go with it."""
    width = float(np.interp(temple.bar.width, *TEMPLE_HEIGHTS[::-1]))
    return Bars(width, width, temple.bar.colour)


def fittings_of(
    rims: Rims, bridge: float, bars: Bars, temple: Temple | None, view: View
) -> Fittings:
    level = temple.level if temple else float(np.interp(HINGE_LEVEL, LEVELS, _levels(rims)))
    height = temple.bar.width if temple else float(np.interp(bars.upper, *TEMPLE_HEIGHTS))
    height, colour = max(height, TEMPLE_HEIGHTS[1][0]), (temple.bar if temple else bars).colour
    return Fittings(
        bridge, _brow_bar(rims, bridge, bars, view), hinge_at(rims, view, level), height, colour
    )


def _brow_bar(rims: Rims, bridge: float, bars: Bars, view: View) -> float | None:
    level = float(rims.outline[:, 1].max()) - BROW_BAR_DROP
    bar = over_nose(rims, level, view)
    alike = abs(np.sqrt(bar.colour) - np.sqrt(bars.colour)).max() < ALIKE
    return (
        level
        if alike and bar.contrast > 2 * STANDS_OUT and level > bridge + BRIDGES_APART
        else None
    )


def rim_at(outline: Floats, level: float, outer: bool) -> float:
    """The x at which the outline crosses a level, on the temple's side or on the nose's."""
    half = outline[(outline[:, 0] > outline[:, 0].mean()) == outer]
    half = half[half[:, 1].argsort()]
    return float(np.interp(level, half[:, 1], half[:, 0]))


def hinge_at(rims: Rims, view: View, level: float) -> Floats:
    """(3,) far enough out that the temple passes the side of the face."""
    beside = view.wearer.flank(np.array([[0, level, -35.0]]))[0]
    x = max(rim_at(rims.outline, level, True) + HINGE_OUT, beside - 1)
    return rims.seat.surface(np.array([x, level])) - [0, 0, 3]


def _levels(rims: Rims) -> Floats:
    return np.interp(LEVELS, [0, 1], np.quantile(rims.outline[:, 1], [0, 1]))


def bridge_level(rims: Rims, view: View) -> float:
    """The y at which the photo looks most like a bar between the lenses."""
    levels = _levels(rims)
    contrasts = []
    for reach in BRIDGE_REACHES:
        places = np.stack(np.broadcast_arrays(2.0, np.add.outer(levels, [0, -reach, reach])), -1)
        bar, below, above = view.lab(rims.seat, rims.seat.surface(places)).mean(0).swapaxes(0, 1)
        contrasts.append(np.sqrt(((bar - below) * (bar - above)).sum(1).clip(0)))
    usual = np.exp(-0.5 * ((LEVELS - BRIDGE_LEVEL) / BRIDGE_SPREAD) ** 2)
    return float(levels[((np.mean(contrasts, 0) + 2) * usual).argmax()])
