"""What a user can choose about a set of views. Light to import, for the panel and `--help`."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from ..arguments import PathLike, expect
from ..errors import InputError
from .plan.presets import CameraPreset, LightPreset, load_preset

ENGINES = ("raster", "cycles")
DEVICES = ("auto", "cpu", "gpu")
FRAMINGS = ("head", "arcface")
EXPRESSIONS = ("varied", "photo", "neutral")
BACKGROUNDS = ("procedural", "plain", "photo")
PASSES = ("mask", "depth", "normal")
# The share of images that each degradation touches under "all".
DEGRADATIONS = {
    "occlusion": 0.2,
    "exposure": 0.5,
    "colour": 0.4,
    "blur": 0.3,
    "lowres": 0.25,
    "noise": 0.4,
    "grey": 0.08,
    "jpeg": 0.4,
}
SIZE_LIMITS = (16, 1024)  # twice the side would take a worker over 2 GB
MOST_VIEWS = 100_000  # the files of one person are numbered with five digits
MOST_SAMPLES, MOST_SEED = 2**16, 2**63 - 1
_COLOUR = re.compile("#([0-9a-fA-F]{6})")


@dataclass(frozen=True)
class ViewOptions:
    """`size`, `degrade` and `passes` also take the command line's text, and the last two a list."""

    views: int = 50  # per person
    size: int | tuple[int, int] = 112  # the side, or width and height
    cameras: PathLike | Mapping[str, Any] | CameraPreset = "varied"  # a name, a file or its dict
    lights: PathLike | Mapping[str, Any] | LightPreset = "varied"
    engine: str = "raster"
    samples: int = 2  # per pixel, for Cycles
    framing: str = "head"
    expressions: str = "varied"
    background: str | Path = "procedural"  # one of BACKGROUNDS, "#rrggbb", or a folder of pictures
    degrade: Mapping[str, float] = field(default_factory=dict)  # name -> share of the images
    passes: tuple[str, ...] = ()
    seed: int = 0
    device: str = "auto"  # for Cycles; "auto" follows the preferences of the Blender that asks

    def __post_init__(self) -> None:
        _among("the engine", self.engine, ENGINES)
        _among("the device", self.device, DEVICES)
        _among("the framing", self.framing, FRAMINGS)
        _among("expressions", self.expressions, EXPRESSIONS)
        checked = {
            "views": _whole("the number of views", self.views, 1, MOST_VIEWS),
            "samples": _whole("the number of samples", self.samples, 1, MOST_SAMPLES),
            "seed": _whole("the seed", self.seed, 0, MOST_SEED),
            "size": _size(self.size),
            "passes": _passes(self.passes),
            "degrade": _degradations(self.degrade),
            "background": _background(self.background),
            # Files are read here, so that workers need none and a later edit changes nothing.
            "cameras": self.camera_preset,
            "lights": self.light_preset,
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def frame(self) -> tuple[int, int]:
        """Width and height."""
        return (self.size, self.size) if isinstance(self.size, int) else self.size

    @property
    def camera_preset(self) -> CameraPreset:
        return load_preset(CameraPreset, self.cameras)

    @property
    def light_preset(self) -> LightPreset:
        return load_preset(LightPreset, self.lights)

    @property
    def background_colour(self) -> bytes | None:
        """The three sRGB codes of a background given as "#rrggbb"."""
        match = _COLOUR.fullmatch(str(self.background))
        return bytes.fromhex(match[1]) if match else None


def parse_degradations(text: str) -> dict[str, float]:
    """Read "all", "none", or a list such as "blur,noise" or "all,grey=1,occlusion=0"."""
    shares: dict[str, float] = {}
    for word in filter(None, text.replace(" ", "").split(",")):
        name, equals, share = word.partition("=")
        if word == "all":
            shares = DEGRADATIONS | shares
        elif word != "none":
            _among("a degradation", name, DEGRADATIONS)
            try:
                shares[name] = float(share) if equals else DEGRADATIONS[name]
            except ValueError:
                raise InputError(f"the share of {name} must be a number, not '{share}'") from None
    return shares


def _degradations(given: object) -> dict[str, float]:
    if not isinstance(given, Mapping):
        given = parse_degradations(",".join(_words("the degradations", given)))
    for name, share in given.items():
        _among("a degradation", name, DEGRADATIONS)
        if not (isinstance(share, Real) and 0 <= float(share) <= 1):
            raise InputError(f"the share of {name} must be from 0 to 1, not {_shown(share)}")
    return {name: float(share) for name, share in given.items()}


def _passes(given: object) -> tuple[str, ...]:
    names = _words("the passes", given)
    for name in names:
        _among("a pass", name, PASSES)
    return tuple(dict.fromkeys(names))


def _words(what: str, given: object) -> list[str]:
    """The words of "a, b", of ["a", "b"], or of None."""
    if given is None:
        return []
    parts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    texts = [expect(part, str, f"each of {what}") for part in parts]
    return list(filter(None, ",".join(texts).replace(" ", "").split(",")))


def _size(given: object) -> int | tuple[int, ...]:
    if isinstance(given, str):
        if not (sides := re.fullmatch(r"\s*(\d+)\s*(?:[xX]\s*(\d+)\s*)?", given)):
            raise InputError(f"the size must be like 112 or 92x112, not {given!r}")
        given = int(sides[1]), int(sides[2] or sides[1])
    if not isinstance(given, Iterable):
        return _whole("the size", given, *SIZE_LIMITS)
    if len(frame := tuple(_whole("the size", side, *SIZE_LIMITS) for side in given)) != 2:
        raise InputError(f"the size must be a side, or a width and a height, not {frame}")
    return frame


def _background(given: PathLike) -> str | Path:
    if isinstance(given, str) and (given in BACKGROUNDS or _COLOUR.fullmatch(given)):
        return given
    kinds = f"one of {', '.join(BACKGROUNDS)} or #rrggbb"
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"the background must be a folder, or {kinds}, not {_shown(given)}")
    if given == "" or not Path(given).is_dir():
        raise InputError(f"{given}: not a folder, nor {kinds}")
    return Path(given).resolve()


def _whole(what: str, value: object, low: int, high: int) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise InputError(f"{what} must be a whole number, not {_shown(value)}")
    if not low <= int(value) <= high:
        raise InputError(f"{what} must be from {low} to {high}, not {value}")
    return int(value)


def _among(what: str, value: object, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise InputError(f"{what} must be one of {', '.join(choices)}, not {_shown(value)}")


def _shown(value: object) -> str:
    """In one line, which an array's own text is not."""
    return repr(value) if isinstance(value, str | int | float | None) else type(value).__name__
