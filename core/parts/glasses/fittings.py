"""The bridge and the temples: where the photo has them, and how thick."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...colour import to_linear
from ...vision.labels import Label
from .bars import WIRE, Bars
from .outline import PARSER_FRINGE, Rims
from .view import FINEST, SIDES, View

# As shares of the lens's height from its bottom: the usual place, and its standard deviation.
BRIDGE_LEVEL, HINGE_LEVEL = (0.72, 0.13), (0.76, 0.1)
LEVELS = np.linspace(0.5, 0.92, 32)
BRIDGE_REACHES = (2.0, 4.5)  # from the middle of a thin bridge and of a thick one, to the skin
HINGE_OUT = 3.0  # from the rim to the temple, at least
SKIN_GAP = 1.5  # between a temple and the skin
TEMPLE_STRETCH = np.linspace(0.15, 0.55, 8)  # of the way to the ear, where no hair hides it yet
TEMPLE_IN_VIEW = 0.3  # the sine of the turn from which a temple's side shows
THICKEST_TEMPLE, TEMPLE_HEIGHTS = 11.0, ((WIRE, 2.0, 3.0, 7.0), (1.8, 3.0, 6.0, 10.0))  # by the rim


@dataclass(frozen=True, eq=False)
class Fittings:
    bridge: float  # its y
    hinge: Floats  # (3,)
    temple: float  # its height at the hinge
    temple_colour: Floats  # (3,) linear


def fittings_of(rims: Rims, bridge: float, bars: Bars, view: View) -> Fittings:
    levels = _levels(rims)
    usual = float(np.interp(bars.upper, *TEMPLE_HEIGHTS))
    hinges = np.array([hinge_at(rims, view, level) for level in levels[[0, -1]]])
    hinges = np.linspace(*hinges, len(levels))
    ear = view.wearer.ear + np.array([SKIN_GAP, 0, 0])
    temples = hinges[:, None] + (ear - hinges)[:, None] * TEMPLE_STRETCH[:, None]
    side = int((SIDES * view.towards[0]).argmax())
    frame = view.sighting.regions.of(Label.FRAME)
    found = view.share(frame, rims.seat, temples)[side]
    turned = abs(view.towards[0]) > TEMPLE_IN_VIEW and found.mean(1).max() > 0.5
    best = ((turned * found.mean(1) + 0.2) * _near(HINGE_LEVEL)).argmax()
    hinge = hinge_at(rims, view, levels[best])
    if not turned:
        return Fittings(bridge, hinge, usual, bars.colour)
    upright = temples[best][:, None] + np.outer(np.arange(-9.0, 9.0, FINEST), [0, 1, 0])
    height = (
        np.median(view.share(frame, rims.seat, upright)[side].sum(1)) * FINEST - 2 * PARSER_FRINGE
    )
    height = float(np.clip((height + usual) / 2, WIRE, min(THICKEST_TEMPLE, 2 * usual)))
    colour = np.median(to_linear(view.colours(rims.seat, temples[best])[side]), 0)
    # A thin temple's pixels are mostly skin.
    return Fittings(bridge, hinge, height, colour if height > 4 * view.pixel + 2 else bars.colour)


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


def _near(prior: tuple[float, float]) -> Floats:
    return np.exp(-0.5 * ((LEVELS - prior[0]) / prior[1]) ** 2)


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
    return float(levels[((np.mean(contrasts, 0) + 2) * _near(BRIDGE_LEVEL)).argmax()])
