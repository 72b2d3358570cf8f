"""Hair that stays in the skin: a beard, and the stubble of a shaved head.

Where a photo shows it, the parser says how much there is. Elsewhere it goes on over the zone in
which it grows, as fully as it covers the part of that zone which shows.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..library.zones import Zones
from ..ramp import Ramp

LEAST_SEEN = 5e-5  # square metres; less tells nothing of a zone
FULL = Ramp(0.15, 0.55)  # the share of the jaw's sides that is beard
# Stubble that the parser takes for skin has this many times the skin's contrast. A smooth jaw that
# is darker is only in the shade.
STUBBLY = Ramp(1.15, 1.7)
SMOOTHEST_SKIN = 0.004  # contrast that is added to the skin's, as a retouched face has none
ON_CROWN = Ramp(0.015, 0.03)  # metres inside the usual hairline; many have theirs a little higher
DENSEST = 4  # the power of its share by which a spot counts towards the beard's colour
STUBBLE_DEPTH = 0.8  # of its difference from the skin; the rest is taken for shade
REACH, FADE = 0.002, 0.012  # metres: what shows is smoothed, and gives way to the usual share


@dataclass(frozen=True, eq=False)
class Seen:
    """What the photos show around each vertex."""

    colours: Floats  # (vertices, 3) logarithms, over the skin's tone
    contrast: Floats  # (vertices,) of the finest detail
    growth: Floats  # (vertices,) the parser's share
    weight: Floats  # (vertices,) from 0 to 1


@dataclass(frozen=True, eq=False)
class Growth:
    share: Floats  # (vertices,) how much of the skin it covers
    colour: Floats  # (3,) logarithms, over the skin's tone

    @classmethod
    def none(cls, zones: Zones) -> "Growth":
        return cls(np.zeros(len(zones.skin)), np.zeros(3))


def find_beard(seen: Seen, zones: Zones) -> Growth:
    def mean(values: Floats, zone: Floats) -> Floats | None:
        return _mean(values, seen.weight * zone, zones)

    labelled = seen.growth * (1 - zones.scalp)
    on_sides, on_chin = (mean(labelled, zone) for zone in (zones.beside_chin, zones.goatee))
    sides = 0.0 if on_sides is None else FULL(on_sides)
    chin = sides if on_chin is None else FULL(on_chin)
    if on_sides is None:  # most who have a beard on the chin have it on the jaw too
        sides = chin
    jaw, cheeks = (mean(seen.contrast, zone) for zone in (zones.beside_chin, zones.cheeks))
    stubbly = 0.0 if jaw is None or cheeks is None else STUBBLY(jaw / (cheeks + SMOOTHEST_SKIN))
    stubble = stubbly * (1 - sides) * zones.beard
    usual = np.maximum(np.maximum(sides * zones.beard, chin * zones.goatee), stubble)
    shown = np.maximum(labelled, stubble)
    colour = mean(seen.colours, shown**DENSEST)
    if colour is None:
        return Growth.none(zones)
    return Growth(_continued(shown, seen.weight, usual, zones), colour)


def find_stubble(growth: Floats, weight: Floats, colour: Floats, zones: Zones) -> Growth:
    """From the parser's share and its weight at each vertex.

    Whoever has any has it at the sides and the back. The crown may be bald.
    """
    on_crown = _mean(growth, weight * ON_CROWN(zones.in_short_hair) * zones.balding, zones)
    usual = zones.scalp * (1 - zones.balding * (0 if on_crown is None else 1 - FULL(on_crown)))
    share = _continued(growth * zones.near_scalp, weight, usual, zones)
    return Growth(share, STUBBLE_DEPTH * colour)


def _mean(values: Floats, weight: Floats, zones: Zones) -> Floats | None:
    """Of (vertices, ...) values; None if too little skin has weight."""
    areas = weight * zones.areas
    return areas @ values / areas.sum() if areas.sum() > LEAST_SEEN else None


def _continued(shown: Floats, weight: Floats, usual: Floats, zones: Zones) -> Floats:
    excess = zones.continued((shown - usual)[:, None], weight, REACH, FADE)[:, 0]
    return (usual + excess).clip(0, 1) * zones.skin
