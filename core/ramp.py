"""Soft thresholds, so that a tuned pair of numbers can carry a name."""

from dataclasses import dataclass

from .arrays import Floats
from .geometry.alignment import smoothstep


@dataclass(frozen=True)
class Ramp:
    """0 at `zero`, easing to 1 at `one`, and level beyond both. Either may be the larger."""

    zero: float
    one: float

    def __call__(self, values: float | Floats) -> Floats:
        return smoothstep(self.zero, self.one, values)
