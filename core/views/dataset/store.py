"""The dataset on disk, written so that a kill or a full disk at any moment loses nothing.

A view's files are written under STAGING and renamed into place. Its labels go last, to a file of
their own there, so labels are the proof that the view is whole. `publish` gathers them in
metadata.jsonl. Workers share nothing but the folder.
"""

import heapq
import io
import json
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...files import PARTIAL_PREFIX, replacing
from ...outputs import DATASET_FORMAT, DATASET_MANIFEST
from ...vision.photo import read_photo
from ..render.passes import MASK_CLASSES
from .samples import Sample
from .sheet import contact_sheet, evenly

FORMAT, VERSION = DATASET_FORMAT, 1
MANIFEST, METADATA, SHEET = DATASET_MANIFEST, "images/metadata.jsonl", "contact-sheet.png"
STAGING = ".unfinished"
# Where each picture of a view goes, and as what.
LAYERS = {
    "image": ("images", ".png"),
    "mask": ("masks", ".png"),
    "depth": ("depth", ".npy"),
    "normal": ("normals", ".png"),
}
SHEET_PICTURES, SHEET_SIDE = 96, 160
_SYSTEM_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")

Entry = tuple[tuple[str, int], str]  # person and view, and the line of labels


def view_file(folder: Path, layer: str, person: str, index: int) -> Path:
    home, suffix = LAYERS[layer]
    return folder / home / person / f"{index:05}{suffix}"


def begin(folder: Path, settings: Mapping[str, Any], people: Mapping[str, str]) -> None:
    """Claim a folder for these settings and people, by name with a digest of their photos.

    A dataset that is there already may gain people, but nothing that it holds may change.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file, not a folder")
    manifest = {"format": FORMAT, "version": VERSION, "settings": settings, "people": people}
    manifest = json.loads(json.dumps(manifest | {"mask_classes": MASK_CLASSES}))
    if (folder / MANIFEST).exists():
        _check_same(folder, manifest)
    elif folder.exists():
        for path in folder.iterdir():
            if path.name not in _SYSTEM_FILES and not path.name.startswith(PARTIAL_PREFIX):
                raise InputError(f"{folder}: holds other files; choose a new or an empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    _write_manifest(folder, manifest)


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except ValueError:
        manifest = None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise InputError(f"{folder / MANIFEST}: not written by Face from Photo, or damaged")
    if manifest.get("version") != VERSION:
        found = manifest.get("version")
        raise InputError(f"{folder}: a dataset of version {found}; this release knows {VERSION}")
    if not all(isinstance(manifest.get(part), dict) for part in ("settings", "people")):
        raise InputError(f"{folder / MANIFEST}: damaged, as it lacks the settings or the people")
    return manifest


def missing_views(
    folder: Path, people: Sequence[str], count: int, passes: Sequence[str]
) -> dict[str, list[int]]:
    """The views that each person still lacks, be it the labels or one of the files."""
    labelled: dict[str, bytearray] = defaultdict(lambda: bytearray(count))
    for (person, index), _ in _entries(folder, people):
        labelled[person][index] = all(
            view_file(folder, layer, person, index).exists() for layer in ("image", *passes)
        )
    return {person: [n for n, done in enumerate(labelled[person]) if not done] for person in people}


def write_sample(folder: Path, sample: Sample) -> None:
    person, index = sample.labels["person"], sample.labels["view"]
    staging = folder / STAGING / person
    staging.mkdir(parents=True, exist_ok=True)
    # Not beside its target, where a loader that walks the folder would take it for a picture.
    partial = staging / f"{index}-{os.getpid()}.partial"
    for layer, values in {**sample.passes, "image": sample.pixels}.items():
        target = view_file(folder, layer, person, index)
        partial.write_bytes(_encoded(values, target.suffix))
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.replace(target)
    record = {"file_name": f"{person}/{index:05}.png", **sample.labels}
    partial.write_bytes(json.dumps(record, separators=(",", ":")).encode() + b"\n")
    partial.replace(staging / f"{index:05}.json")


def staged_people(folder: Path) -> list[str]:
    return _names(folder / STAGING)


def staged_views(folder: Path, person: str) -> list[int]:
    names = _names(folder / STAGING / person)
    return sorted(int(name[:5]) for name in names if name.endswith(".json"))


def publish(folder: Path, skipped: Sequence[str]) -> int:
    """List every whole view, draw the contact sheet and clear up. Gives the number of images."""
    manifest = read_manifest(folder)
    (folder / STAGING).mkdir(exist_ok=True)
    listing, counts = folder / STAGING / ".metadata", dict.fromkeys(manifest["people"], 0)
    with listing.open("w", encoding="utf-8", newline="") as lines:
        for (person, index), line in _entries(folder, list(counts)):
            if view_file(folder, "image", person, index).exists():
                lines.write(line)
                counts[person] += 1
    total = sum(counts.values())
    if total:
        listing.replace(folder / METADATA)
        _write_sheet(folder, [person for person, count in counts.items() if count])
        _write_manifest(folder, manifest | {"images": total, "skipped": sorted(skipped)})
    shutil.rmtree(folder / STAGING)
    for path in folder.glob(f"{PARTIAL_PREFIX}*"):
        path.unlink()
    if not total:
        (folder / MANIFEST).unlink()
        # A kill between a first picture and its labels leaves that picture behind.
        for layer in LAYERS:
            for person in counts:
                first = view_file(folder, layer, person, 0)
                first.unlink(missing_ok=True)
                with suppress(OSError):
                    first.parent.rmdir()
                    first.parent.parent.rmdir()
    return total


def _check_same(folder: Path, wanted: dict[str, Any]) -> None:
    found, remedy = read_manifest(folder), "choose another folder"
    for name, value in wanted["settings"].items():
        if (before := found["settings"].get(name)) != value:
            shown = "" if isinstance(value, dict) else f" ({before}, not {value})"
            raise InputError(f"{folder}: holds a dataset with other {name}{shown}; {remedy}")
    for person, digest in found["people"].items():
        if wanted["people"].get(person) != digest and _names(folder / "images" / person):
            why = "another photo or head" if person in wanted["people"] else "another input"
            raise InputError(f"{folder}: holds views of '{person}' from {why}; {remedy}")


def _entries(folder: Path, people: Sequence[str]) -> Iterator[Entry]:
    """The labels of every view in order, published or staged, one line in memory at a time."""
    staged = (
        ((person, index), (folder / STAGING / person / f"{index:05}.json").read_text("utf-8"))
        for person in sorted(people)
        for index in staged_views(folder, person)
    )
    place, known = itemgetter(0), set(people)
    for _, same in groupby(heapq.merge(staged, _published(folder), key=place), place):
        entry = next(same)
        # A power cut can leave a renamed file empty.
        if entry[0][0] in known and entry[1].endswith("}\n"):
            yield entry


def _published(folder: Path) -> Iterator[Entry]:
    if not (folder / METADATA).exists():
        return
    decoder = json.JSONDecoder()
    with (folder / METADATA).open(encoding="utf-8", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                # The file's name comes first, and the rest of the line takes long to parse.
                name, _ = decoder.raw_decode(line, len('{"file_name":'))
                person, file = name.split("/")
                index = int(file.removesuffix(".png"))
            except (ValueError, AttributeError):
                raise InputError(f"{folder / METADATA}: line {number} was changed") from None
            yield (person, index), line


def _names(folder: Path) -> list[str]:
    return [p.name for p in folder.iterdir() if p.name[0] != "."] if folder.is_dir() else []


def _encoded(values: NDArray[Any], suffix: str) -> bytes:
    if suffix == ".npy":
        np.save(buffer := io.BytesIO(), values)
        return buffer.getvalue()
    stored = cv2.cvtColor(values, cv2.COLOR_RGB2BGR) if values.ndim == 3 else values
    return cv2.imencode(suffix, stored)[1].tobytes()


def _write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    with replacing(folder / MANIFEST) as partial:
        partial.write_bytes(json.dumps(manifest, indent=1).encode() + b"\n")


def _write_sheet(folder: Path, people: Sequence[str]) -> None:
    """Up to 12 people, with views from the whole of each one's range."""
    shown, pictures = evenly(people, 12), []
    for person in shown:
        files = sorted(name for name in _names(folder / "images" / person) if name[:5].isdigit())
        for name in evenly(files, SHEET_PICTURES // len(shown)):
            pixels = read_photo(folder / "images" / person / name).pixels
            zoom = min(1.0, SHEET_SIDE / max(pixels.shape[:2]))
            size = [max(1, round(side * zoom)) for side in pixels.shape[1::-1]]
            small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
            pictures.append(np.asarray(small, np.uint8))
    with replacing(folder / SHEET) as partial:
        partial.write_bytes(_encoded(contact_sheet(pictures), ".png"))
