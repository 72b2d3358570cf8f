"""The engine that a set of views asks for."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import ClassVar

from .core.head import Head
from .core.notices import Tell
from .core.views.dataset import samples
from .core.views.render.engine import Draw, Engine
from .core.views.render.raster import open_raster
from .core.views.settings import ViewOptions


@dataclass(frozen=True)
class Raster:
    needs_blender: ClassVar[bool] = False

    def open(self, head: Head, threads: int, tell: Tell) -> AbstractContextManager[Draw]:
        return open_raster(head)


@dataclass(frozen=True)
class Cycles:
    samples: int
    needs_blender: ClassVar[bool] = True

    def open(self, head: Head, threads: int, tell: Tell) -> AbstractContextManager[Draw]:
        from .scene.cycles import open_cycles

        return open_cycles(head, self.samples, threads)


def choose_engine(options: ViewOptions) -> Engine:
    return Cycles(options.samples) if options.engine == "cycles" else Raster()


def render_samples(
    head: Head, person: str, options: ViewOptions, indices: Iterable[int] | None = None
) -> Iterator[samples.Sample]:
    """A person's pictures and labels in memory: all their views, or those of `indices`."""
    return samples.render_samples(head, person, options, indices, engine=choose_engine(options))
