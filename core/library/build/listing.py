"""Which files of a folder are heads, which are expressions, and which are passed over."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from ...arkit import ARKIT
from ...errors import InputError
from ...notices import Notice

FEWEST_HEADS = 3
ICT_FOLDER, ICT_NEUTRAL = "FaceXModel", "generic_neutral_mesh"
NEUTRAL_NAMES = ("neutral", ICT_NEUTRAL)
COMPANIONS = (".mtl", ".bin")  # an OBJ's materials and a glTF's data, which belong to their mesh
_KEYS = {name.lower(): name for name in ARKIT}


@dataclass(frozen=True)
class Listing:
    folder: Path
    heads: tuple[Path, ...]  # the neutral one first, if there is one
    expressions: Mapping[Path, str]  # each one's ARKit name; two halves may share one
    companions: tuple[Path, ...]
    notices: tuple[Notice, ...]  # they name all other files

    @property
    def meshes(self) -> tuple[Path, ...]:
        return (*self.heads, *self.expressions)

    @property
    def has_neutral(self) -> bool:
        return self.heads[0].stem.lower() in NEUTRAL_NAMES

    @property
    def is_ict(self) -> bool:
        return self.heads[0].stem == ICT_NEUTRAL


def list_meshes(folder: Path, suffixes: Collection[str] = (".obj",)) -> Listing:
    """A studio's own meshes with these suffixes, or a checkout of ICT-FaceKit."""
    notices = []
    if (folder / ICT_FOLDER).is_dir():
        beside = [path for path in _entries(folder) if path.name != ICT_FOLDER]
        notices += _passed_over(folder, {f"outside {ICT_FOLDER}": beside})
        folder = folder / ICT_FOLDER
    entries = _entries(folder)
    hidden = [path for path in entries if path.name.startswith(".")]
    folders = [path for path in entries if path.is_dir() and not path.name.startswith(".")]
    files = sorted(set(entries) - {*hidden, *folders})
    meshes = [path for path in files if path.suffix.lower() in suffixes]
    companions = [path for path in files if path.suffix.lower() in COMPANIONS]

    expressions = {path: key for path in meshes if (key := _key_of(path))}
    _refuse_repeats(expressions)
    heads, unknown = [path for path in meshes if path not in expressions], []
    if any(path.stem == ICT_NEUTRAL for path in heads):
        unknown = [path for path in heads if not re.match(r"identity\d|generic", path.stem)]
        heads = [path for path in heads if path not in unknown]
    heads.sort(key=lambda path: path.stem.lower() not in NEUTRAL_NAMES)

    formats = ", ".join(suffixes)
    others = {
        f"not meshes ({formats})": sorted(set(files) - {*meshes, *companions}),
        "subfolders": folders,
        "hidden": hidden,
        "expressions that ARKit lacks": unknown,
    }
    notices += _passed_over(folder, others)
    if len(heads) < FEWEST_HEADS:
        cause = f"{folder}: {len(heads)} heads ({formats}); a library needs {FEWEST_HEADS} or more"
        raise InputError("; ".join([cause, *(notice.text for notice in notices)]))
    return Listing(folder, tuple(heads), expressions, tuple(companions), tuple(notices))


def _entries(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error


def _passed_over(folder: Path, by_reason: Mapping[str, list[Path]]) -> list[Notice]:
    return [
        Notice(f"{folder}: passed over as {reason}: {', '.join(path.name for path in paths)}")
        for reason, paths in by_reason.items()
        if paths
    ]


def _key_of(path: Path) -> str | None:
    """The ARKit shape that a file is named for: jawOpen, eyeBlinkLeft or eyeBlink_L.

    ICT-FaceKit has some of them in two halves, such as cheekPuff_L and cheekPuff_R.
    """
    name, side = _split_side(path)
    return _KEYS.get(name + side) or _KEYS.get(name)


def _split_side(path: Path) -> tuple[str, str]:
    stem = path.stem.lower()
    if sided := re.fullmatch(r"(.+)[_.]([lr])", stem):
        return sided[1], {"l": "left", "r": "right"}[sided[2]]
    return stem, ""


def _refuse_repeats(expressions: Mapping[Path, str]) -> None:
    """The files of one name are added up, which is right only for a left and a right half."""
    faults = []
    for key in dict.fromkeys(expressions.values()):
        paths = [path for path in expressions if expressions[path] == key]
        if len(paths) > 1 and sorted(_split_side(path)[1] for path in paths) != ["left", "right"]:
            names = " and ".join(path.name for path in paths)
            faults.append(f"{paths[0].parent}: {names} are the same expression; keep one")
    if faults:
        raise InputError("; ".join(faults))
