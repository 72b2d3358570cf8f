"""The scripting interface, which the command line and the panel both call.

    head = api.reconstruct([Path("photo.jpg")])
    api.save_head(head, Path("head.glb"))

Bad input raises `InputError`. Blender is imported only by the functions that need it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from .core.errors import InputError
from .core.head import Head
from .core.options import HeadOptions
from .core.outputs import check_outputs
from .core.people import Person, find_people
from .core.pipeline.reconstruct import reconstruct
from .core.recognition.model import Model, load_model, save_model
from .core.views.settings import ViewOptions
from .core.workers.pool import core_count, run_tasks
from .datasets import poll_dataset, render_dataset
from .engines import render_samples
from .libraries import build_library
from .recognition import Evaluation, Identification, Training, evaluate, identify, train
from .saving import export_here, saving_to
from .scene.options import DEFAULT_LOOK, Look, files_of

if TYPE_CHECKING:
    import bpy

__all__ = [
    "Evaluation",
    "Head",
    "HeadOptions",
    "Identification",
    "InputError",
    "Look",
    "Model",
    "Person",
    "Training",
    "ViewOptions",
    "add_head",
    "build_library",
    "evaluate",
    "find_people",
    "identify",
    "load_model",
    "poll_dataset",
    "read_head",
    "reconstruct",
    "render_dataset",
    "render_samples",
    "save_head",
    "save_model",
    "save_people",
    "train",
]

_DEFAULT_OPTIONS = HeadOptions()


def add_head(head: Head, name: str = "Head", look: Look = DEFAULT_LOOK) -> "bpy.types.Object":
    """Put a head in Blender's current scene, at real size, selected, at the 3D cursor."""
    import bpy

    from .scene.placement import place_head

    return place_head(bpy.context, head, name, look)


def read_head(owner: "bpy.types.Object") -> Head:
    """The head of a Blender object, with the artist's sculpting, posing and painting."""
    from .scene import mesh

    return mesh.read_head(owner)


def save_head(head: Head, path: Path, look: Look = DEFAULT_LOOK, overwrite: bool = False) -> None:
    """Write a head in the format of the path's suffix. A failure leaves the disk as it was."""
    with saving_to(path, look, overwrite) as save:
        save(head)


def save_people(
    people: Iterable[Person],
    folder: Path,
    file_format: str = "glb",
    options: HeadOptions = _DEFAULT_OPTIONS,
    look: Look = DEFAULT_LOOK,
    overwrite: bool = False,
    jobs: int | None = None,
) -> Iterator[tuple[Path, Exception | None]]:
    """Make `folder/<person>.<format>` on all cores, giving each path and its error as it ends."""
    options = replace(options, unattended=True)
    orders = [
        _Order(person.photos, folder / f"{person.name}.{file_format}", options, look, overwrite)
        for person in people
    ]
    for order, outcome in run_tasks(_carry_out, orders, jobs or core_count(), blender=True):
        yield order.path, outcome.error


@dataclass(frozen=True)
class _Order:
    photos: tuple[Path, ...]
    path: Path
    options: HeadOptions
    look: Look
    overwrite: bool


def _carry_out(order: _Order) -> None:
    check_outputs(files_of(order.path, order.look), order.overwrite)
    export_here((reconstruct(order.photos, order.options), order.path, order.look))
