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
# It is a beard if it has this many times the cheeks' contrast, or is this far from their colour.
BRISTLY, UNLIKE_SKIN = Ramp(0.9, 1.3), Ramp(0.25, 0.45)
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
    sure: Floats  # (vertices,) the weight of those two, from 0 to 1
    growth: Floats  # (vertices,) the parser's share
    weight: Floats  # (vertices,) of that


@dataclass(frozen=True, eq=False)
class Growth:
    share: Floats  # (vertices,) how much of the skin it covers
    colours: Floats  # (vertices, 3) logarithms: what it adds to the skin's colour

    @classmethod
    def none(cls, zones: Zones) -> "Growth":
        return cls(np.zeros(len(zones.skin)), np.zeros((len(zones.skin), 3)))


def find_beard(seen: Seen, zones: Zones) -> Growth:
    """The chin's and the jaw's are read apart, as they often differ in colour and in density."""
    labelled, parts = seen.growth * (1 - zones.scalp), (zones.goatee, zones.beside_chin)
    shares = [_mean(labelled, seen.weight * zone, zones) for zone in parts]
    chin, jaw = (0.0 if share is None else FULL(share) for share in _or_other(shares))
    rough, cheeks = (
        _mean(seen.contrast, seen.sure * zone, zones) for zone in (zones.beside_chin, zones.cheeks)
    )
    roughness = 0.0 if rough is None or cheeks is None else rough / (cheeks + SMOOTHEST_SKIN)
    on_chin, on_jaw = _or_other(
        [_mean(seen.colours, seen.sure * labelled**DENSEST * zone, zones) for zone in parts]
    )
    if on_chin is None or on_jaw is None:
        return Growth.none(zones)
    # The parser may run a goatee on along a jaw that is only in the shade.
    jaw = jaw * np.maximum(BRISTLY(roughness), UNLIKE_SKIN(abs(on_jaw).max()))
    usual = np.maximum(jaw * zones.beard, chin * zones.goatee)
    share = _continued(labelled, seen.weight, usual, zones)
    return Growth(share, share[:, None] * (on_jaw + np.outer(zones.goatee, on_chin - on_jaw)))


def find_stubble(seen: Seen, colour: Floats, zones: Zones) -> Growth:
    """Whoever has any has it at the sides and the back. The crown may be bald."""
    crown = ON_CROWN(zones.in_short_hair) * zones.balding
    on_crown = _mean(seen.growth, seen.weight * crown, zones)
    usual = zones.scalp * (1 - zones.balding * (0 if on_crown is None else 1 - FULL(on_crown)))
    share = _continued(seen.growth * zones.near_scalp, seen.weight, usual, zones)
    return Growth(share, np.outer(share, STUBBLE_DEPTH * colour))


def _or_other(pair: list[Floats | None]) -> list[Floats | None]:
    """One of two that is not known is taken to be like the other."""
    return [other if own is None else own for own, other in zip(pair, pair[::-1], strict=True)]


def _mean(values: Floats, weight: Floats, zones: Zones) -> Floats | None:
    """Of (vertices, ...) values; None if too little skin has weight."""
    areas = weight * zones.areas
    return areas @ values / areas.sum() if areas.sum() > LEAST_SEEN else None


def _continued(shown: Floats, weight: Floats, usual: Floats, zones: Zones) -> Floats:
    excess = zones.continued((shown - usual)[:, None], weight, REACH, FADE)[:, 0]
    return (usual + excess).clip(0, 1) * zones.skin
