"""Finished training samples: the engine's picture over a background, degraded and labelled."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ..arrays import Pixels
from ..head import Head
from .backgrounds import open_backdrop
from .degrade import degrade
from .engine import OpenEngine, see
from .labels import label
from .passes import render_passes
from .plan import Stream, plan_view, random_for
from .raster import open_raster
from .settings import ViewOptions


@dataclass(frozen=True, eq=False)
class Sample:
    pixels: Pixels
    labels: dict[str, Any]
    passes: dict[str, NDArray[Any]]


def render_samples(
    head: Head,
    person: str,
    options: ViewOptions,
    indices: Iterable[int] | None = None,
    *,
    open_engine: OpenEngine = open_raster,
    threads: int = 0,
    photo: Path | None = None,
) -> Iterator[Sample]:
    """All of a person's views, or those of `indices`, one at a time.

    `photo` is the whole photo, for its background; a head keeps only its own part of it.
    """
    backdrop = open_backdrop(options, photo or head.photo)
    with open_engine(head, options.samples, threads) as engine:
        for index in range(options.views) if indices is None else indices:
            view = plan_view(head, person, options, index)
            fragments = see(head, view)
            drawn = engine(view, fragments)
            behind = backdrop(
                options.frame, random_for(options.seed, person, index, Stream.BACKGROUND)
            )
            degraded = degrade(
                drawn[..., :3] + behind * (1 - drawn[..., 3:]),
                options.degrade,
                random_for(options.seed, person, index, Stream.DEGRADATION),
            )
            passes = render_passes(head, view, options.passes, degraded.hidden)
            yield Sample(degraded.pixels, label(view, fragments, degraded), passes)
