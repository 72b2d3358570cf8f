"""The kinds of hat, each as a Gaussian prior on the measures of one model."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ...arrays import Floats


class Measures(NamedTuple):
    """Metres and radians, each (hats, 1), so that many hats are made at once."""

    level: Floats  # of the band above the skull's middle, as an angle
    pitch: Floats  # the band's front is lifted by this
    roll: Floats
    saddle: Floats  # its front and back are lifted by this, and its sides lowered
    ease: Floats  # from the skull to the band's outside
    rise: Floats  # of the crown above the skull, beyond the ease
    squareness: Floats  # the logarithm of its superellipse's exponent over 2
    flare: Floats  # how much wider its top is, as a share
    bulge: Floats  # and its middle
    lean: Floats  # of its top, forwards
    slant: Floats  # and to the left
    width: Floats  # of a band that has no crown, as an angle
    brim: Floats  # its length
    oval: Floats  # how much longer it is in front and behind, as a share
    droop: Floats
    dip: Floats  # it droops this much more in front, and less behind
    curl: Floats  # its sides are turned up by this
    swing: Floats  # a peak is turned to the left by this


class Brim(Enum):
    NONE = auto()
    PEAK = auto()
    ROUND = auto()


@dataclass(frozen=True, eq=False)
class Style:
    crown: bool
    brim: Brim
    priors: dict[str, tuple[float, float]]  # the mean and standard deviation; 0 for the rest

    @property
    def mean(self) -> Floats:
        return np.array([self.priors.get(name, (0, 0))[0] for name in Measures._fields])

    @property
    def modes(self) -> Floats:
        """(free, measures) each measure that can vary, at one standard deviation."""
        spreads = np.array([self.priors.get(name, (0, 0))[1] for name in Measures._fields])
        return np.diag(spreads)[spreads > 0]


# fmt: off
SEAT = {"level": (0.14, 0.13), "pitch": (0.24, 0.12), "roll": (0, 0.07), "saddle": (0, 0.04)}
CROWN = SEAT | {
    "ease": (0.009, 0.004), "rise": (0.008, 0.015), "squareness": (0.15, 0.2), "flare": (0, 0.08),
    "lean": (0, 0.008), "slant": (0, 0.005),
}
BAND = SEAT | {"pitch": (0.35, 0.22), "ease": (0.009, 0.004), "width": (0.35, 0.2)}
PEAK = {"brim": (0.068, 0.009), "droop": (0.4, 0.2), "curl": (-0.45, 0.25), "swing": (0, 0.12)}
BRIMLESS = CROWN | {
    "pitch": (0.32, 0.15), "saddle": (0.02, 0.06), "ease": (0.01, 0.007), "rise": (0.008, 0.022),
    "squareness": (0.1, 0.3), "flare": (0, 0.12), "bulge": (0, 0.08), "slant": (0, 0.01),
}
BRIMMED = CROWN | {
    "level": (0.2, 0.1), "pitch": (0.17, 0.12), "rise": (0.018, 0.022), "squareness": (0.55, 0.3),
    "flare": (-0.08, 0.1), "brim": (0.065, 0.025), "oval": (0.04, 0.06), "droop": (0.25, 0.3),
    "dip": (0, 0.15), "curl": (0.05, 0.22),
}
# fmt: on

BEANIE = Style(True, Brim.NONE, BRIMLESS)  # also turbans, berets, fezzes and helmets
CAP = Style(True, Brim.PEAK, CROWN | PEAK)
HAT = Style(True, Brim.ROUND, BRIMMED)
UPTURNED = Style(True, Brim.ROUND, BRIMMED | {"droop": (-0.3, 0.3), "curl": (0.5, 0.25)})
HEADBAND = Style(False, Brim.NONE, BAND)
ALICE_BAND = Style(
    False, Brim.NONE, BAND | {"level": (0.25, 0.12), "pitch": (0.95, 0.25), "width": (0.28, 0.07)}
)
VISOR = Style(False, Brim.PEAK, BAND | SEAT | PEAK)
