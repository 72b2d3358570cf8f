"""How a quantity of a preset varies from view to view."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

from ...errors import InputError

FORMS = 'a number, [low, high], or {"bell" | "sweep" | "turn" | "outwards" | "steps": [numbers]}'
_BELL = NormalDist(0.5, 0.2)  # a normal distribution, of which only 0 to 1 is used
# `outwards` cuts each half of the range into 50 bands, numbered from the middle. Every 50 views
# take each band once, on alternate sides. The inner 20 bands come first, because a few views teach
# a recogniser most when they are close together.
_INNER, _OUTER = 20, 30
# Each stride shares no factor with its count, so it reaches every band, and any few are far apart.
_INNER_STRIDE, _OUTER_STRIDE = 7, 11
_BANDS = [n * _INNER_STRIDE % _INNER for n in range(_INNER)]
_BANDS += [_INNER + n * _OUTER_STRIDE % _OUTER for n in range(_OUTER)]


@dataclass(frozen=True)
class Spread:
    """`even` and `bell` draw between two limits; the other kinds go by the view's number."""

    kind: str
    values: tuple[float, ...]

    def at(self, chance: float, index: int, count: int) -> float:
        """The value in view `index` of `count`, given a uniform `chance` from 0 to 1."""
        if self.kind == "steps":
            return self.values[index % len(self.values)]
        if self.kind == "bell":
            chance = _BELL.inv_cdf(_BELL.cdf(0) + chance * (1 - 2 * _BELL.cdf(0)))
        elif self.kind == "sweep":
            chance = index / (count - 1) if count > 1 else 0.5
        elif self.kind == "turn":
            chance = index / count
        elif self.kind == "outwards":
            rounds, place = divmod(index, len(_BANDS))
            side = (-1) ** (place + rounds)  # the next round takes each band's other side
            chance = 0.5 + side * (_BANDS[place] + chance) / len(_BANDS) / 2
        first, last = self.values
        return first + (last - first) * chance

    def to_json(self) -> Any:
        if self.kind != "even":
            return {self.kind: list(self.values)}
        return self.values[0] if self.values[0] == self.values[1] else list(self.values)


def between(low: float, high: float) -> Spread:
    return Spread("even", (float(low), float(high)))


def fixed(value: float) -> Spread:
    return between(value, value)


def parse_spread(name: str, written: Any, limits: tuple[float, float]) -> Spread:
    kind, values = "even", written if isinstance(written, list) else [written, written]
    if isinstance(written, dict) and len(written) == 1:
        ((kind, values),) = written.items()
    if not (
        isinstance(values, list)
        and all(type(value) in (int, float) for value in values)
        and kind in ("even", "bell", "sweep", "turn", "outwards", "steps")
        and (len(values) > 0 if kind == "steps" else len(values) == 2)
    ):
        raise InputError(f"{name} must be {FORMS}, not {written!r}")
    low, high = limits
    for value in values:
        if not low <= value <= high:
            raise InputError(f"{name} must be from {low:g} to {high:g}, not {value}")
    return Spread(kind, tuple(map(float, values)))
