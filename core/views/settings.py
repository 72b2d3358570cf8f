"""What a user can choose about a set of views. Light to import, for the panel and `--help`."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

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


@dataclass(frozen=True)
class ViewOptions:
    views: int = 50  # per person
    size: int | tuple[int, int] = 112  # the side, or width and height
    cameras: str | Path | CameraPreset = "varied"  # a built-in name, or a preset file
    lights: str | Path | LightPreset = "varied"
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
        _within("the number of views", self.views, 1, MOST_VIEWS)
        _within("the number of samples", self.samples, 1, 65536)
        _within("the seed", self.seed, 0, 2**63 - 1)
        for side in self.frame:
            _within("the size", side, *SIZE_LIMITS)
        _among("the engine", self.engine, ENGINES)
        _among("the device", self.device, DEVICES)
        _among("the framing", self.framing, FRAMINGS)
        _among("expressions", self.expressions, EXPRESSIONS)
        for name in self.passes:
            _among("a pass", name, PASSES)
        for name, share in self.degrade.items():
            _among("a degradation", name, DEGRADATIONS)
            _within(f"the share of {name}", share, 0, 1)
        # Files are read once, here, so that workers need none and a later edit changes nothing.
        object.__setattr__(self, "cameras", self.camera_preset)
        object.__setattr__(self, "lights", self.light_preset)
        if not (self.background in BACKGROUNDS or self.background_colour):
            if self.background == "" or not Path(self.background).is_dir():
                kinds = ", ".join(BACKGROUNDS)
                raise InputError(f"{self.background}: not a folder, nor one of {kinds} or #rrggbb")
            object.__setattr__(self, "background", Path(self.background).resolve())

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
        match = re.fullmatch("#([0-9a-fA-F]{6})", str(self.background))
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


def _within(what: str, value: float, low: int, high: int) -> None:
    if not low <= value <= high:
        raise InputError(f"{what} must be from {low} to {high}, not {value}")


def _among(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{what} must be one of {', '.join(choices)}, not '{value}'")
