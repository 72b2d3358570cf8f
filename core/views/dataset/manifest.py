"""dataset.json: a dataset's settings and people, and who may join them."""

import json
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...names import folded, person_folder
from ...options import HeadOptions
from ...outputs import DATASET_FORMAT
from ..render.gbuffer import MASK_CLASSES
from .layout import MANIFEST

# In version 1, each person's folder had their very name, and PHOTO_OPTIONS were among the settings.
# Up to version 2, labels had no "match", and masks had only the first ten classes.
VERSION = 3
HEAD_OPTIONS = "head options"  # among the settings; None until a head is made from photos
# These describe one person's photos, so they may differ between the people of a dataset.
PHOTO_OPTIONS = ("face", "eye_distance", "clicks", "focal")
_FLAGS = ("views", "engine", "samples", "framing", "expressions", "seed")  # as `render` has them
_ELSEWHERE = "choose another folder"


@dataclass(frozen=True)
class Member:
    folder: str  # its name, in images/ and in each pass
    digest: str  # of their photos or head
    photo_options: Mapping[str, Any] = field(default_factory=dict)  # those that were set


@dataclass(frozen=True)
class Manifest:
    settings: Mapping[str, Any]
    people: Mapping[str, Member]  # by true name
    mask_classes: tuple[str, ...] = MASK_CLASSES
    skipped: frozenset[str] = frozenset()
    # Labels that it was begun without. Loaders want the same fields in all of its lines.
    absent_labels: tuple[str, ...] = ()

    @property
    def folders(self) -> set[str]:
        return {member.folder for member in self.people.values()}

    def without(self, names: Collection[str]) -> "Manifest":
        people = {name: one for name, one in self.people.items() if name not in names}
        return replace(self, people=people, skipped=self.skipped.difference(names))


def new_manifest(
    settings: Mapping[str, Any], digests: Mapping[str, str], heads: Collection[str] = ()
) -> Manifest:
    """For one run's people. `heads` came finished, so that no head option applies to them."""
    shared, photo_options = _split_settings(json.loads(json.dumps(settings)))
    if digests.keys() <= set(heads):
        shared[HEAD_OPTIONS] = None
    people = {
        name: Member(person_folder(name), digest, {} if name in heads else photo_options)
        for name, digest in digests.items()
    }
    return Manifest(shared, people)


def joined(dataset: Path, found: Manifest, wanted: Manifest) -> Manifest:
    """Everybody of both. A dataset may gain people, but nothing that it holds may change."""
    if not found.people:
        return replace(wanted, skipped=found.skipped)
    settings = _common_settings(dataset, found.settings, wanted.settings)
    people = dict(found.people)
    holders = {folded(one.folder): name for name, one in people.items()}
    holders |= {folded(name): name for name in people}
    for name, member in wanted.people.items():
        if name in people:
            people[name] = _same_member(dataset, name, people[name], member)
        elif other := holders.get(folded(name)) or holders.get(folded(member.folder)):
            cause = f"holds '{other}', who would share a folder with '{name}' on Windows and macOS"
            raise InputError(f"{dataset}: {cause}; rename the photo or head")
        else:
            people[name] = member
    return replace(found, settings=settings, people=people)


def spelt_as(names: Collection[str]) -> dict[str, str]:
    """The names by their `same_accents`."""
    return {same_accents(name): name for name in names}


def same_accents(name: str) -> str:
    """macOS and other systems encode the accents of a file's name differently."""
    return unicodedata.normalize("NFC", name)


def read_manifest(dataset: Path) -> Manifest:
    path = dataset / MANIFEST
    try:
        written = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{dataset}: not a dataset, as it has no {MANIFEST}") from None
    except ValueError:
        written = None
    if not isinstance(written, dict) or written.get("format") != DATASET_FORMAT:
        raise InputError(f"{path}: not written by Face from Photo, or damaged")
    if (version := written.get("version")) not in range(1, VERSION + 1):
        raise InputError(f"{dataset}: a dataset of version {version}; this release knows {VERSION}")
    try:
        if version == 1:
            written = _from_version_1(written)
        return _parsed(written if version == VERSION else written | {"absent labels": ["match"]})
    except (KeyError, TypeError, AttributeError, ValueError):
        raise InputError(f"{path}: damaged, in its settings or its people") from None


def manifest_bytes(manifest: Manifest, images: int | None = None) -> bytes:
    """`images` is their number, which is known only when a run ends."""
    people = sorted(manifest.people.items())
    written = {
        "format": DATASET_FORMAT,
        "version": VERSION,
        "settings": manifest.settings,
        "people": {name: one.digest for name, one in people},
        "folders": {name: one.folder for name, one in people if one.folder != name},
        "photo options": {name: one.photo_options for name, one in people if one.photo_options},
        "mask_classes": manifest.mask_classes,
        "absent labels": manifest.absent_labels,
        "images": images,
        "skipped": sorted(manifest.skipped),
    }
    return json.dumps(written, indent=1).encode() + b"\n"


def _from_version_1(written: dict[str, Any]) -> dict[str, Any]:
    settings, photo_options = _split_settings(written["settings"])
    everybodys = dict.fromkeys(written["people"], photo_options)
    return written | {"settings": settings, "folders": {}, "photo options": everybodys}


def _parsed(written: dict[str, Any]) -> Manifest:
    people = {}
    for name, digest in written["people"].items():
        folder = written["folders"].get(name, name)
        if folder[:1] in ("", ".") or Path(folder).name != folder:  # it would lead elsewhere
            raise ValueError(folder)
        options = written["photo options"].get(name, {})
        people[name] = Member(folder, digest, {key: options[key] for key in _set_in(options)})
    settings, skipped = dict(written["settings"]), frozenset(written.get("skipped", ()))
    classes, absent = tuple(written["mask_classes"]), tuple(written["absent labels"])
    return Manifest(settings, people, classes, skipped, absent)


def _split_settings(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings that all people share, and the photo options that are set."""
    head = settings[HEAD_OPTIONS]
    shared = {name: value for name, value in head.items() if name not in PHOTO_OPTIONS}
    return {**settings, HEAD_OPTIONS: shared}, {name: head[name] for name in _set_in(head)}


def _set_in(options: Mapping[str, Any]) -> list[str]:
    return [name for name in PHOTO_OPTIONS if options.get(name)]


def _common_settings(
    dataset: Path, found: Mapping[str, Any], wanted: Mapping[str, Any]
) -> dict[str, Any]:
    before, now = found.get(HEAD_OPTIONS), wanted[HEAD_OPTIONS]
    pairs = [(name, found.get(name), wanted[name]) for name in wanted if name != HEAD_OPTIONS]
    if before and now:
        before = {name: getattr(HeadOptions, name) for name in now} | before  # newer options
        pairs += [(f"{HEAD_OPTIONS}: {name}", before[name], now[name]) for name in now]
    for name, was, value in pairs:
        if _undescribed(was) != _undescribed(value):
            shown = "" if dict in (type(was), type(value)) else f" ({was}, not {value})"
            remedy = f"give --{name} {was}" if name in _FLAGS else "give the same"
            cause = f"holds a dataset with other {name}{shown}"
            raise InputError(f"{dataset}: {cause}; {remedy}, or {_ELSEWHERE}")
    return {**found, HEAD_OPTIONS: before or now}


def _undescribed(setting: Any) -> Any:
    """A preset's description changes no view."""
    return setting | {"description": ""} if isinstance(setting, dict) else setting


def _same_member(dataset: Path, name: str, found: Member, wanted: Member) -> Member:
    """A run without photo options takes the recorded ones, so that a whole folder resumes."""
    remedy = f"give the new one another name, remove '{name}' first, or {_ELSEWHERE}"
    if found.digest != wanted.digest:
        raise InputError(f"{dataset}: holds views of '{name}' from another photo or head; {remedy}")
    recorded = {"face": 1, **found.photo_options}
    for option, value in wanted.photo_options.items():
        if (was := recorded.get(option)) != value:
            cause = f"holds views of '{name}' with another {option} ({was}, not {value})"
            raise InputError(f"{dataset}: {cause}; {remedy}")
    return replace(found, photo_options={**found.photo_options, **wanted.photo_options})
