"""Finished training samples: the engine's picture over a background, degraded and labelled."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Pixels
from ...head import Head
from ...material import PHOTO
from ...notices import Tell
from ..plan.view import Stream, plan_view, random_for
from ..render.backgrounds import open_backdrop
from ..render.degrade import degrade
from ..render.engine import Engine
from ..render.gbuffer import MASK_CLASSES
from ..render.passes import render_passes
from ..render.scene import resting_objects, scene_of
from ..settings import ViewOptions
from .labels import label


@dataclass(frozen=True, eq=False)
class Sample:
    pixels: Pixels
    labels: dict[str, Any]
    passes: dict[str, NDArray[Any]]


def in_format(sample: Sample, mask_classes: Sequence[str], absent_labels: Sequence[str]) -> Sample:
    """As a dataset that was begun with these has it. A class that it lacks counts as skin."""
    names = (name if name in mask_classes else "skin" for name in MASK_CLASSES)
    numbers = np.array([mask_classes.index(name) for name in names], np.uint8)
    masks = {name: numbers[one] for name, one in sample.passes.items() if name == "mask"}
    labels = {name: value for name, value in sample.labels.items() if name not in absent_labels}
    return Sample(sample.pixels, labels, sample.passes | masks)


def render_samples(
    head: Head,
    person: str,
    options: ViewOptions,
    indices: Iterable[int] | None = None,
    *,
    engine: Engine,
    tell: Tell = lambda _: None,
    threads: int = 0,
    photo: Path | None = None,
) -> Iterator[Sample]:
    """All of a person's views, or those of `indices`, one at a time.

    `photo` is the whole photo, for its background; a head keeps only its own part of it.
    """
    backdrop = open_backdrop(options, photo or head.maps[PHOTO])
    with engine.open(resting_objects(head), threads, tell) as draw:
        for index in range(options.views) if indices is None else indices:
            view = plan_view(head, person, options, index)
            drawing = draw(scene_of(head, view))
            drawn, surfaces = drawing.colour, drawing.surfaces
            behind = backdrop(
                options.frame, random_for(options.seed, person, index, Stream.BACKGROUND)
            )
            degraded = degrade(
                drawn[..., :3] + behind * (1 - drawn[..., 3:]),
                options.degrade,
                random_for(options.seed, person, index, Stream.DEGRADATION),
            )
            passes = render_passes(head, surfaces, options.passes, degraded.hidden)
            yield Sample(degraded.pixels, label(view, surfaces, degraded, head.match), passes)
