"""Camera and light presets: the built-in ones, and users' files of the same form.

Each field's declaration holds its default and its limits, and the reader follows those.
"""

# ruff: noqa: RUF009  (the calls in the dataclasses give fields, not shared values)

import json
import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from ...arguments import PathLike
from ...errors import InputError
from ...files import replacing
from .spread import Spread, fixed, parse_spread

VERSION = 1
DATA = Path(__file__).with_name("data")
ENVIRONMENTS = ("city", "courtyard", "forest", "interior", "night", "studio", "sunrise", "sunset")

Record = TypeVar("Record")


def _read_by(default: Any, reader: Callable[[str, Any], Any]) -> Any:
    """A dataclass field, with the function that checks and converts its name and JSON value."""
    return field(default=default, metadata={"reader": reader})


def _spread(default: float, low: float, high: float) -> Any:
    return _read_by(fixed(default), lambda name, value: parse_spread(name, value, (low, high)))


def _one_of(default: Any, choices: Collection[Any]) -> Any:
    def read(name: str, value: Any) -> Any:
        if not any(value == choice and type(value) is type(choice) for choice in choices):
            raise InputError(f"{name} must be one of {json.dumps(list(choices))}, not {value!r}")
        return value

    return _read_by(default, read)


def _list_of(kind: type, least: int) -> Any:
    def read(name: str, value: Any) -> tuple[Any, ...]:
        if not isinstance(value, list) or len(value) < least:
            raise InputError(f"{name} must be a list of {least} or more, not {value!r}")
        return tuple(_record(kind, f"{name}[{n}].", entry) for n, entry in enumerate(value))

    return _read_by((kind(),) * least, read)


def _text(_name: str, value: Any) -> str:
    return "" if value is None else str(value)


def _colour(name: str, value: Any) -> tuple[float, ...]:
    if not isinstance(value, list) or len(value) != 3:
        raise InputError(f"{name} must be [red, green, blue], not {value!r}")
    return parse_spread(name, {"steps": value}, (0, 10)).values


@dataclass(frozen=True)
class CameraPreset:
    """Angles are the head's as the camera sees it, in degrees: see `framing.head_rotation`."""

    description: str = _read_by("", _text)
    yaw: Spread = _spread(0, -360, 360)
    pitch: Spread = _spread(0, -90, 90)
    roll: Spread = _spread(0, -180, 180)
    distance: Spread = _spread(1.2, 0.25, 50)  # metres; the focal length follows from it
    fill: Spread = _spread(0.88, 0.05, 4)  # the head's share of the picture's side
    shift: Spread = _spread(0, -0.5, 0.5)  # of the picture's side, drawn for x and for y


@dataclass(frozen=True)
class LampPreset:
    """A distant lamp. At strength 1, a surface that faces it shows its texture's colour."""

    azimuth: Spread = _spread(0, -360, 360)  # degrees, towards the picture's right
    elevation: Spread = _spread(0, -90, 90)
    strength: Spread = _spread(1, 0, 100)
    size: Spread = _spread(15, 0, 180)  # degrees across
    colour: tuple[float, ...] = _read_by((1.0, 1.0, 1.0), _colour)


@dataclass(frozen=True)
class Setup:
    """One arrangement of lamps and surrounding light."""

    lamps: tuple[LampPreset, ...] = _list_of(LampPreset, 0)
    ambient: Spread = _spread(0, 0, 100)  # even light from all round, or the environment's level
    environment: str = _one_of("", ("", *ENVIRONMENTS))
    mirror: bool = _one_of(False, (False, True))  # swap left and right in half of the views
    follow: str = _one_of("camera", ("camera", "head"))  # where azimuth 0 is
    texture: str = _one_of("albedo", ("albedo", "photo"))  # "photo" keeps the photo's own light


@dataclass(frozen=True)
class LightPreset:
    """Each view takes one of the setups at random."""

    description: str = _read_by("", _text)
    setups: tuple[Setup, ...] = _list_of(Setup, 1)


KINDS: dict[type, str] = {CameraPreset: "cameras", LightPreset: "lights"}


def built_in(kind: type[Record]) -> dict[str, Record]:
    """The presets of one kind that come with the product, by name."""
    written = json.loads((DATA / f"{KINDS[kind]}.json").read_bytes())
    for preset in written.values():
        if "mix" in preset:  # it names other presets, and has all of their setups
            preset["setups"] = [s for name in preset.pop("mix") for s in written[name]["setups"]]
    return {name: _record(kind, "", preset) for name, preset in written.items()}


def load_preset(kind: type[Record], source: PathLike | Mapping[str, Any] | Record) -> Record:
    """A built-in preset by its name, a preset file by its path, or what such a file holds."""
    if isinstance(source, kind):
        return source
    if isinstance(source, Mapping):
        return _from_mapping(kind, source)
    if not isinstance(source, str | os.PathLike):
        kinds = f"a preset's name, a file, a dict or a {kind.__name__}"
        raise InputError(f"the {KINDS[kind]} must be {kinds}, not {type(source).__name__}")
    named = built_in(kind)
    if isinstance(source, str) and source in named:
        return named[source]
    try:
        written = json.loads(Path(source).read_bytes(), object_pairs_hook=_without_repeats)
        return _from_json(kind, written)
    except OSError as error:
        names = ", ".join(named)
        raise InputError(f"{source}: {error.strerror}, and not one of {names}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not valid JSON ({error})") from error
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def preset_json(preset: CameraPreset | LightPreset) -> dict[str, Any]:
    return {"kind": KINDS[type(preset)], "version": VERSION, **_written(preset)}


def save_preset(preset: CameraPreset | LightPreset, path: Path) -> None:
    text = json.dumps(preset_json(preset), indent=2)
    with replacing(path) as partial:
        partial.write_text(text + "\n", encoding="utf-8")


def _from_mapping(kind: type[Record], source: Mapping[str, Any]) -> Record:
    """A script need not say what the preset is, and may use tuples and numpy's numbers."""
    whole = {"kind": KINDS[kind], "version": VERSION, **source}
    try:
        return _from_json(kind, json.loads(json.dumps(whole, default=_as_builtin)))
    except (InputError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"the {KINDS[kind]}: {error}") from error


def _as_builtin(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise InputError(f"a preset cannot hold a {type(value).__name__}")
    return value.tolist()


def _from_json(kind: type[Record], written: Any) -> Record:
    found = written.pop("kind", None) if isinstance(written, dict) else None
    if found != KINDS[kind]:
        other = "" if found is None else f", not {json.dumps(found)}"
        raise InputError(f'a preset for {KINDS[kind]} must have "kind": "{KINDS[kind]}"{other}')
    if (version := written.pop("version", None)) != VERSION:
        raise InputError(f'this release reads presets with "version": {VERSION}, not {version!r}')
    return _record(kind, "", written)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    names = [name for name, _ in pairs]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{repeated[0]} is given twice")
    return dict(pairs)


def _record(kind: type[Record], place: str, written: Any) -> Record:
    declared: Any = kind
    readers = {entry.name: entry.metadata["reader"] for entry in fields(declared)}
    if not isinstance(written, dict):
        raise InputError(f"{place.rstrip('.')} must be an object in braces, not {written!r}")
    if unknown := sorted(written.keys() - readers):
        raise InputError(f"'{place}{unknown[0]}' is not one of the settings {', '.join(readers)}")
    return kind(**{name: readers[name](place + name, value) for name, value in written.items()})


def _written(value: Any) -> Any:
    if isinstance(value, Spread):
        return value.to_json()
    if isinstance(value, tuple):
        return [_written(entry) for entry in value]
    if isinstance(value, str | bool | int | float):
        return value
    return {entry.name: _written(getattr(value, entry.name)) for entry in fields(value)}
