"""The labels on disk: a file for each view while a run lasts, and then metadata.jsonl.

A view's labels are written after its pictures, so they are the proof that it was finished.
"""

import heapq
import json
import re
from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from ...errors import InputError
from ...retries import remove, retrying
from .layout import METADATA, STAGING, is_whole, names_in, view_file
from .lock import LockedDataset

Entry = tuple[tuple[str, int], str]  # the person's folder and the view, and the line of labels

# The file's name comes first in a line, and the rest takes long to parse.
_FILE_NAME = re.compile(r'\{\s*"file_name":\s*("(?:[^"\\]|\\.)*")')


def staged_file(dataset: Path, person_folder: str, index: int) -> Path:
    return dataset / STAGING / person_folder / f"{index:05}.json"


def staged_folders(dataset: Path) -> list[str]:
    return names_in(dataset / STAGING)


def staged_views(dataset: Path, person_folder: str) -> list[int]:
    names = names_in(dataset / STAGING / person_folder)
    return [int(name.removesuffix(".json")) for name in names if name.endswith(".json")]


def entries(dataset: Path, folders: Collection[str]) -> Iterator[Entry]:
    """The labels of these people in order, published or staged, one line in memory at a time."""
    staged = (
        (
            (folder, index),
            retrying(staged_file(dataset, folder, index).read_text, "utf-8", "replace"),
        )
        for folder in sorted(folders)
        for index in staged_views(dataset, folder)
    )
    # A power cut can leave a renamed file empty, and a broken copy can cut a line.
    whole = (entry for entry in staged if entry[1].endswith("}\n"))
    place = itemgetter(0)
    for (folder, _), same in groupby(heapq.merge(whole, _published(dataset), key=place), place):
        if folder in folders:
            yield next(same)


def write_listing(dataset: LockedDataset, folders: Collection[str]) -> int:
    """List these people's views in metadata.jsonl, and nobody else's. Gives their number."""
    partial, count = dataset.new_file(), 0
    with partial.open("w", encoding="utf-8", newline="") as lines:
        for (folder, index), line in entries(dataset.folder, folders):
            if is_whole(view_file(dataset.folder, "image", folder, index)):
                lines.write(line)
                count += 1
    if count:
        dataset.put(partial, dataset.folder / METADATA)
    else:
        remove(dataset.folder / METADATA)
    return count


def _published(dataset: Path) -> Iterator[Entry]:
    if not (dataset / METADATA).exists():
        return
    with (dataset / METADATA).open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            # An editor may add an empty line, or drop the last line's end.
            if not line.strip() or not (line.endswith("\n") or _is_json(line)):
                continue
            try:
                found = _FILE_NAME.match(line)
                folder, file = json.loads(found[1] if found else "").split("/")
                index = int(file.removesuffix(".png"))
            except ValueError:
                remedy = "delete that line, and its view is drawn again"
                raise InputError(
                    f"{dataset / METADATA}: line {number} was changed; {remedy}"
                ) from None
            yield (folder, index), line.rstrip() + "\n"


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True
