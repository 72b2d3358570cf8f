"""The engine that a set of views asks for, and its pictures in memory."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, ClassVar

from .core.arguments import expect
from .core.dependencies import require_blender
from .core.errors import InputError
from .core.head import Head
from .core.notices import Tell
from .core.views.dataset import samples
from .core.views.render.engine import Draw, Engine
from .core.views.render.raster import Raster
from .core.views.render.scene import Objects
from .core.views.settings import ViewOptions
from .scene.devices import Devices, chosen_devices


@dataclass(frozen=True)
class Cycles:
    samples: int
    devices: Devices
    needs_blender: ClassVar[bool] = True

    def open(self, objects: Objects, threads: int, tell: Tell) -> AbstractContextManager[Draw]:
        require_blender("the cycles engine")
        from .scene.cycles import open_cycles

        return open_cycles(objects, self.samples, self.devices, threads, tell)


def choose_engine(options: ViewOptions) -> Engine:
    """Call it in the process that the user works in: workers cannot see Blender's preferences."""
    if options.engine == "raster":
        return Raster()
    return Cycles(options.samples, chosen_devices(options.device))


def as_head(value: Any) -> Head:
    """A head, or the head that a Blender object is, as it has been sculpted, posed and painted."""
    if isinstance(value, Head):
        return value
    if "bpy" in sys.modules and isinstance(value, sys.modules["bpy"].types.Object):
        from .scene.reading import read_head

        return read_head(value)
    kinds = "what `reconstruct` gives, or a head's object in Blender"
    raise InputError(f"a head must be {kinds}, not {type(value).__name__}")


def render_samples(
    head: Head,
    person: str,
    options: ViewOptions | None = None,
    indices: Iterable[int] | None = None,
) -> Iterator[samples.Sample]:
    """A person's pictures and labels in memory: all their views, or those of `indices`."""
    options = expect(options or ViewOptions(), ViewOptions, "the views' options")
    return samples.render_samples(
        as_head(head),
        expect(person, str, "the person's name"),
        options,
        indices,
        engine=choose_engine(options),
        tell=lambda notice: warnings.warn(notice.text, stacklevel=1),
    )
