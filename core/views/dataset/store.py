"""Adding people to a dataset and removing them, so that a kill at any moment loses nothing.

Each file is renamed into place when it is whole. `publish` ends a run by gathering the labels.
Workers share nothing but the folder.
"""

import io
import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...formats.pictures import encode_png
from ...notices import Notice, Tell
from ...people import Person, Roster, read_roster
from ...retries import remove
from ...vision.photo import read_photo
from .layout import (
    LAYER_FOLDERS,
    LAYERS,
    MANIFEST,
    METADATA,
    SHEET,
    STAGING,
    is_whole,
    names_in,
    view_file,
)
from .listing import entries, staged_file, staged_folders, write_listing
from .lock import LockedDataset, locking, remove_if_empty
from .manifest import Manifest, joined, manifest_bytes, read_manifest, same_accents, spelt_as
from .samples import Sample
from .sheet import contact_sheet, evenly

__all__ = [
    "LAYERS", "MANIFEST", "METADATA", "REMOVE", "SHEET", "begin", "foreign_files", "found_in",
    "missing_views", "people_of", "publish", "read_manifest", "remove_people", "write_sample",
]  # fmt: skip

SHEET_PEOPLE, SHEET_PICTURES, SHEET_SIDE = 12, 96, 160  # the most of each; the side is in pixels
MOST_NAMED = 10  # people in a notice on those who simply stay; dataset.json has them all
REMOVE = "`face-from-photo remove`"


def found_in(dataset: LockedDataset) -> Manifest:
    """What a dataset holds when a run begins. A new one has no settings and no people."""
    is_new = not (dataset.folder / MANIFEST).exists()
    return Manifest({}, {}) if is_new else read_manifest(dataset.folder)


def begin(dataset: LockedDataset, found: Manifest, wanted: Manifest, tell: Tell) -> Manifest:
    """Enter a run's people, beside those who are there. A refusal changes nothing."""
    folder = dataset.folder
    gone = _without_images(folder, found)
    _check_none_moved(folder, found, gone - wanted.people.keys())
    manifest = joined(folder, found.without(gone), wanted)
    if gone:
        _erase(dataset, found, {found.people[name].folder for name in gone})
    dataset.write(folder / MANIFEST, manifest_bytes(manifest))

    if unbegun := gone - wanted.people.keys():
        tell(Notice(f"{folder}: drops those of whom it holds nothing: {_quoted(unbegun)}"))
    if others := sorted(manifest.people.keys() - wanted.people.keys()):
        more = f" and {len(others) - MOST_NAMED} more" if len(others) > MOST_NAMED else ""
        tell(Notice(f"{folder}: keeps, from earlier runs, {_quoted(others[:MOST_NAMED])}{more}"))
    if strays := _strays(folder, manifest):
        cause = f"holds files of {_quoted(strays)}, whom {MANIFEST} does not list"
        tell(Notice(f"{folder}: {cause}; {REMOVE} deletes them"))
    return manifest


def missing_views(folder: Path, manifest: Manifest) -> Iterator[tuple[str, list[int]]]:
    """Each person, with the views of which the labels or a file are missing or cut short."""
    views, layers = range(manifest.settings["views"]), ("image", *manifest.settings["passes"])
    names = {member.folder: name for name, member in manifest.people.items()}
    for own, labelled in groupby(entries(folder, set(names)), lambda entry: entry[0][0]):
        whole = {
            index
            for (_, index), _ in labelled
            if all(is_whole(view_file(folder, layer, own, index)) for layer in layers)
        }
        if own not in names:
            raise InputError(f"{folder / METADATA}: its lines were reordered; sort them again")
        yield names.pop(own), [index for index in views if index not in whole]
    for name in names.values():
        yield name, list(views)


def write_sample(dataset: LockedDataset, person_folder: str, sample: Sample) -> None:
    index = sample.labels["view"]
    for layer, values in {**sample.passes, "image": sample.pixels}.items():
        target = view_file(dataset.folder, layer, person_folder, index)
        dataset.write(target, _encoded(values, target.suffix))
    record = {"file_name": f"{person_folder}/{index:05}.png", **sample.labels}
    line = json.dumps(record, separators=(",", ":")).encode() + b"\n"
    dataset.write(staged_file(dataset.folder, person_folder, index), line)


def publish(dataset: LockedDataset, manifest: Manifest) -> None:
    """List every whole view, draw the contact sheet and clear up. Of nobody, nothing is left."""
    folder = dataset.folder
    images = write_listing(dataset, manifest.folders)
    unrendered = _without_images(folder, manifest)
    _remove_files(folder, {manifest.people[name].folder for name in unrendered})
    manifest = replace(manifest.without(unrendered), skipped=manifest.skipped | unrendered)
    _write_sheet(dataset, sorted(manifest.folders))
    dataset.write(folder / MANIFEST, manifest_bytes(manifest, images))
    for name in staged_folders(folder):
        remove(folder / STAGING / name)
    if names_in(folder) == [MANIFEST]:
        remove(folder / MANIFEST)


def remove_people(folder: Path, names: Iterable[str]) -> tuple[str, ...]:
    """Delete all that a dataset holds of these people, and give their names as it had them.

    dataset.json changes last, so that after a kill the same call finishes the work.
    """
    read_manifest(folder := folder.absolute())  # before a lock is made in what is no dataset
    with locking(folder) as dataset:
        manifest = read_manifest(folder)
        folders = {name: name for name in _strays(folder, manifest)}
        folders |= {name: member.folder for name, member in manifest.people.items()}
        everybody = {*folders, *manifest.skipped}
        known = {same_accents(own): name for name, own in folders.items()} | spelt_as(everybody)
        names = [same_accents(name) for name in names]
        if unknown := [name for name in names if name not in known]:
            there = _quoted(everybody) or "nobody"
            raise InputError(f"{folder}: holds nobody called {_quoted(unknown)}; it has {there}")
        leaving = {known[name] for name in names}
        _check_none_moved(folder, manifest, _without_images(folder, manifest) - leaving)
        _erase(dataset, manifest, {folders[name] for name in leaving & folders.keys()})
        publish(dataset, manifest.without(leaving))
    return tuple(sorted(leaving))


def people_of(folder: Path) -> Roster:
    """A dataset's people by their true names, each with all the pictures in their folder."""
    manifest = read_manifest(folder)
    members = manifest.people
    true_names = {same_accents(member.folder): name for name, member in members.items()}
    roster = read_roster(folder / "images")
    people = (
        Person(true_names.get(same_accents(person.name), person.name), person.photos)
        for person in roster.people
    )
    notices = (one for one in roster.notices if not one.text.endswith(f": {Path(METADATA).name}"))
    by_name = tuple(sorted(people, key=lambda person: person.name))
    return replace(roster, people=by_name, notices=(*notices, *_gaps(folder, manifest, by_name)))


def foreign_files(folder: Path) -> list[str]:
    """What else lies in a dataset's folder, such as a model that was trained on it."""
    return [name for name in names_in(folder) if name not in (MANIFEST, SHEET, *LAYER_FOLDERS)]


def _gaps(folder: Path, manifest: Manifest, people: Iterable[Person]) -> Iterator[Notice]:
    """On whom a stopped or failed render has left out, or left short."""
    counts = {person.name: len(person.photos) for person in people}
    if absent := {*manifest.people, *manifest.skipped} - counts.keys():
        yield Notice(f"{folder}: has no views of {_quoted(absent)}")
    views = manifest.settings["views"]
    if short := [name for name in manifest.people if 0 < counts.get(name, 0) < views]:
        yield Notice(f"{folder}: has fewer than its {views} views of {_quoted(short)}")


def _check_none_moved(folder: Path, manifest: Manifest, imageless: set[str]) -> None:
    """Their images may only have been moved, and going on would cost their labels and passes."""
    folders = {manifest.people[name].folder: name for name in imageless}
    kept = {own for (own, _), _ in entries(folder, folders)} if folders else set()
    kept |= {own for own in folders for layer in LAYER_FOLDERS if names_in(folder / layer / own)}
    if kept:
        cause = f"the images of {_quoted(folders[own] for own in kept)} are gone"
        raise InputError(f"{folder}: {cause}; put them back, or delete the rest with {REMOVE}")


def _without_images(folder: Path, manifest: Manifest) -> set[str]:
    people = manifest.people.items()
    return {name for name, one in people if not names_in(folder / "images" / one.folder)}


def _strays(folder: Path, manifest: Manifest) -> set[str]:
    """Folders of nobody in the manifest, as release 0.1.0 left of a person deleted by hand."""
    listed = spelt_as(manifest.folders)
    return {
        name
        for layer in LAYER_FOLDERS
        for name in names_in(folder / layer)
        if same_accents(name) not in listed and (folder / layer / name).is_dir()
    }


def _erase(dataset: LockedDataset, manifest: Manifest, folders: set[str]) -> None:
    """The labels go first, so that a loader never meets one without its picture."""
    write_listing(dataset, manifest.folders - folders)
    remove(dataset.folder / SHEET)
    _remove_files(dataset.folder, folders)


def _remove_files(folder: Path, person_folders: Collection[str]) -> None:
    leaving = spelt_as(person_folders)
    for layer in (STAGING, *LAYER_FOLDERS):
        for name in names_in(folder / layer):
            if same_accents(name) in leaving:
                remove(folder / layer / name)
        remove_if_empty(folder / layer)


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(map(repr, sorted(names)))


def _encoded(values: NDArray[Any], suffix: str) -> bytes:
    if suffix == ".npy":
        np.save(buffer := io.BytesIO(), values)
        return buffer.getvalue()
    stored = cv2.cvtColor(values, cv2.COLOR_RGB2BGR) if values.ndim == 3 else values
    return cv2.imencode(suffix, stored)[1].tobytes()


def _write_sheet(dataset: LockedDataset, person_folders: list[str]) -> None:
    """With views from the whole of each person's range."""
    shown, pictures = evenly(person_folders, SHEET_PEOPLE), []
    for name in shown:
        files = sorted((dataset.folder / "images" / name).glob("[0-9]" * 5 + ".png"))
        for file in evenly(files, SHEET_PICTURES // len(shown)):
            try:
                pixels = read_photo(file).pixels
            except InputError:  # the damaged view of somebody whom this run did not render
                continue
            zoom = min(1.0, SHEET_SIDE / max(pixels.shape[:2]))
            size = [max(1, round(side * zoom)) for side in pixels.shape[1::-1]]
            small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
            pictures.append(np.asarray(small, np.uint8))
    if pictures:
        dataset.write(dataset.folder / SHEET, encode_png(contact_sheet(pictures)))
    else:
        remove(dataset.folder / SHEET)
