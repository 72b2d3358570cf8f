"""Making and saving the heads of many people, on all cores."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from .core.arguments import PathLike, as_path, expect
from .core.errors import InputError
from .core.formats.names import files_of
from .core.material import DEFAULT_LOOK, Look
from .core.names import folded, portable_name
from .core.notices import Notice, Tell
from .core.options import HeadOptions
from .core.outputs import check_outputs
from .core.people import Person
from .core.workers.pool import core_count, run_tasks
from .redrawing import Redrawn, all_files, redrawn_files, write_redrawn
from .saving import needs_blender, require_writer, save_here


@dataclass(frozen=True)
class _Order:
    photos: tuple[Path, ...]
    path: Path
    options: HeadOptions
    look: Look
    overwrite: bool
    redrawn: Redrawn

    @property
    def files(self) -> list[Path]:
        return [*files_of(self.path, self.look), *all_files(self.redrawn)]


def save_people(
    people: Iterable[Person],
    folder: PathLike,
    file_format: str = "glb",
    options: HeadOptions | None = None,
    look: Look = DEFAULT_LOOK,
    overwrite: bool = False,
    jobs: int | None = None,
    tell: Tell = lambda notice: warnings.warn(notice.text, stacklevel=1),
    redraw: PathLike | None = None,
    root: PathLike | None = None,
) -> Iterator[tuple[Path, Exception | None]]:
    """Make `folder/<person>.<format>`, giving each path and its error as it ends.

    `tell` gets each head's notices. Nothing is made if a file would replace one of the photos.
    `redraw` is a folder for the heads drawn over their photos, in subfolders like those of `root`,
    which by default is the folder that holds all the photos.
    """
    folder, look = as_path(folder, "the heads' folder"), expect(look, Look, "the look")
    options = expect(options or HeadOptions(), HeadOptions, "the head's options")
    options = replace(options, unattended=True)
    people = [expect(person, Person, "each of the people") for person in people]
    if not people:
        return
    redrawn: Redrawn = {}
    if redraw is not None:
        photos = (photo for person in people for photo in person.photos)
        top = None if root is None else as_path(root, "the photos' folder")
        redrawn = redrawn_files(photos, as_path(redraw, "the redrawings' folder"), top)
    orders = []
    for person in people:
        path = folder / f"{portable_name(person.name)}.{file_format}"
        own = {name: redrawn[name] for name in map(str, person.photos) if name in redrawn}
        orders.append(_Order(person.photos, path, options, look, overwrite, own))
    _check_files(orders)
    require_writer(orders[0].path)
    blender = needs_blender(orders[0].path)
    for order, outcome in run_tasks(_make_and_save, orders, jobs or core_count(), blender):
        for notice in outcome.result or ():
            tell(notice)
        yield order.path, outcome.error


def _check_files(orders: list[_Order]) -> None:
    owners: dict[str, _Order] = {}
    files = [(file, order) for order in orders for file in order.files]
    for file, order in files:
        if (other := owners.setdefault(folded(str(file)), order)) is not order:
            photos = f"{other.photos[0]} and {order.photos[0]}"
            raise InputError(f"the heads of {photos} would both write {file}; rename one")
    inputs = [orders[0].options.library, *(photo for order in orders for photo in order.photos)]
    check_outputs([file for file, _ in files if file.is_file()], True, inputs)


def _make_and_save(order: _Order) -> tuple[Notice, ...]:
    from .core.pipeline.reconstruct import reconstruct

    check_outputs(order.files, order.overwrite)
    head = reconstruct(order.photos, order.options)
    save_here(head, order.path, order.look, order.overwrite)
    if order.redrawn:
        write_redrawn(head, order.redrawn, order.overwrite)
    return head.notices
