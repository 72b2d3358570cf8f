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
from .saving import needs_blender, require_writer, save_here


@dataclass(frozen=True)
class _Order:
    photos: tuple[Path, ...]
    path: Path
    options: HeadOptions
    look: Look
    overwrite: bool


def save_people(
    people: Iterable[Person],
    folder: PathLike,
    file_format: str = "glb",
    options: HeadOptions | None = None,
    look: Look = DEFAULT_LOOK,
    overwrite: bool = False,
    jobs: int | None = None,
    tell: Tell = lambda notice: warnings.warn(notice.text, stacklevel=1),
) -> Iterator[tuple[Path, Exception | None]]:
    """Make `folder/<person>.<format>`, giving each path and its error as it ends.

    `tell` gets each head's notices. Nothing is made if a file would replace one of the photos.
    """
    folder, look = as_path(folder, "the heads' folder"), expect(look, Look, "the look")
    options = expect(options or HeadOptions(), HeadOptions, "the head's options")
    options = replace(options, unattended=True)
    orders = []
    for person in people:
        name = portable_name(expect(person, Person, "each of the people").name)
        orders.append(
            _Order(person.photos, folder / f"{name}.{file_format}", options, look, overwrite)
        )
    if not orders:
        return
    _check_files(orders)
    require_writer(orders[0].path)
    blender = needs_blender(orders[0].path)
    for order, outcome in run_tasks(_make_and_save, orders, jobs or core_count(), blender):
        for notice in outcome.result or ():
            tell(notice)
        yield order.path, outcome.error


def _check_files(orders: list[_Order]) -> None:
    owners: dict[str, _Order] = {}
    files = [(file, order) for order in orders for file in files_of(order.path, order.look)]
    for file, order in files:
        if (other := owners.setdefault(folded(file.name), order)) is not order:
            photos = f"{other.photos[0]} and {order.photos[0]}"
            raise InputError(f"the heads of {photos} would both write {file}; rename one")
    inputs = [orders[0].options.library, *(photo for order in orders for photo in order.photos)]
    check_outputs([file for file, _ in files if file.is_file()], True, inputs)


def _make_and_save(order: _Order) -> tuple[Notice, ...]:
    from .core.pipeline.reconstruct import reconstruct

    check_outputs(files_of(order.path, order.look), order.overwrite)
    head = reconstruct(order.photos, order.options)
    save_here(head, order.path, order.look, order.overwrite)
    return head.notices
