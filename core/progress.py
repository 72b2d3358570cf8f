"""How far a run over many images has come."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .notices import Notice


@dataclass(frozen=True)
class Progress:
    done: int  # images, those of earlier runs included
    total: int  # without what skipped people lack
    resumed: int  # images that earlier runs had made
    seconds: float
    failures: Mapping[str, str] = field(default_factory=dict)  # person -> one line on the cause
    notices: tuple[Notice, ...] = ()  # all so far, in order and once each, the failures included

    @property
    def seconds_left(self) -> float | None:
        made = self.done - self.resumed
        return self.seconds / made * (self.total - self.done) if made > 0 else None

    @property
    def summary(self) -> str:
        """Such as "20/50 images, 0:07 left"."""
        left = self.seconds_left
        ending = "" if left is None else f", {clock(left)} left"
        return f"{self.done}/{self.total} images{ending}"


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
