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
REACH, FADE = 0.002, 0.012  # metres: what shows is smoothed, and gives way to the usual share


@dataclass(frozen=True, eq=False)
class Seen:
    """What the photos show around each vertex."""

    colours: Floats  # (vertices, 3) logarithms, over the skin's tone
    contrast: Floats  # (vertices,) of the finest detail
    growth: Floats  # (vertices,) the parser's share
    weight: Floats  # (vertices,) from 0 to 1
    area: Floats  # (vertices,) square metres of it

    def mean(self, values: Floats, zone: Floats) -> Floats | None:
        """Of (vertices, ...) values over what shows of a zone; None if that is too little."""
        weights = self.area * zone
        return weights @ values / weights.sum() if weights.sum() > LEAST_SEEN else None


@dataclass(frozen=True, eq=False)
class Growth:
    share: Floats  # (vertices,) how much of the skin it covers
    colour: Floats  # (3,) logarithms, over the skin's tone


def find_beard(seen: Seen, zones: Zones) -> Growth:
    labelled = seen.growth * (1 - zones.scalp)
    on_sides, on_chin = (seen.mean(labelled, zone) for zone in (zones.beside_chin, zones.goatee))
    sides = 0.0 if on_sides is None else FULL(on_sides)
    chin = sides if on_chin is None else FULL(on_chin)
    if on_sides is None:  # most who have a beard on the chin have it on the jaw too
        sides = chin
    stubble = _stubble(seen, zones.beside_chin, zones) * (1 - sides) * zones.beard
    usual = np.maximum(np.maximum(sides * zones.beard, chin * zones.goatee), stubble)
    return _continued(seen, np.maximum(labelled, stubble), usual, zones)


def find_stubble(seen: Seen, zones: Zones, shaved: bool) -> Growth:
    """Whoever has any has it at the sides and the back. The crown may be bald."""
    if not shaved:
        return Growth(np.zeros(len(seen.weight)), np.zeros(3))
    on_crown = seen.mean(seen.growth, zones.scalp * zones.balding)
    usual = zones.scalp * (1 - zones.balding * (0 if on_crown is None else 1 - FULL(on_crown)))
    return _continued(seen, seen.growth * zones.near_scalp, usual, zones)


def _stubble(seen: Seen, zone: Floats, zones: Zones) -> Floats | float:
    own, skin = (seen.mean(seen.contrast, one) for one in (zone, zones.cheeks))
    return 0.0 if own is None or skin is None else STUBBLY(own / (skin + SMOOTHEST_SKIN))


def _continued(seen: Seen, shown: Floats, usual: Floats, zones: Zones) -> Growth:
    colour = seen.mean(seen.colours, shown**4)
    if colour is None:
        return Growth(np.zeros(len(usual)), np.zeros(3))
    total = seen.weight + (REACH / FADE) ** 2
    excess = zones.membrane.fit(((shown - usual) * seen.weight / total)[:, None], total, REACH)
    return Growth((usual + excess[:, 0]).clip(0, 1) * zones.skin, colour)
