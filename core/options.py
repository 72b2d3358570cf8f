"""What a user can choose about a reconstruction. Light to import, for the panel and `--help`."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .errors import InputError

METHODS = ("alle", "paper", "pca")
ATLAS_SIZES = (256, 512, 1024, 2048, 4096)
STRONGEST_EXPRESSION = 2.0
EYE_DISTANCES = (10.0, 1000.0)  # mm, from a doll's to a monument's; an adult's is about 63
# What is clicked where no face is found. Left and right are the picture's, and may be swapped.
CLICKS = (
    "outer corner of the eye on the left",
    "outer corner of the eye on the right",
    "tip of the nose",
    "corner of the mouth on the left",
    "corner of the mouth on the right",
)


class Pin(NamedTuple):
    """One of the detector's landmarks, held at a pixel of a photo."""

    landmark: int
    x: float
    y: float
    photo: int = 0  # as the fit orders them, the main one first


@dataclass(frozen=True)
class Adjustments:
    """What can still be changed on a finished head, without its photos."""

    likeness: float = 1.0  # 0: the smooth average head; 1: all that the photos show
    expression: float = 1.0  # times the photo's
    eye_distance: float | None = None  # mm between the pupils; None: a head of average size
    pins: tuple[Pin, ...] = ()

    def __post_init__(self) -> None:
        _check_range("likeness", self.likeness, 0, 1)
        _check_range("expression", self.expression, 0, STRONGEST_EXPRESSION)
        if self.eye_distance is not None:
            _check_range("the eye distance in millimetres", self.eye_distance, *EYE_DISTANCES)


@dataclass(frozen=True)
class HeadOptions:
    method: str = "alle"
    library: Path | None = None  # None: the built-in sample heads
    face: int | None = None  # counted from 1, largest first; None: the largest
    unattended: bool = False  # refuse a photo where it is not obvious which face is meant
    neutral: bool = False  # leave the photo's expression off
    hair: float = 1.0  # the value of the hair's shape key
    atlas_size: int = 2048
    likeness: float = Adjustments.likeness
    expression: float = Adjustments.expression
    eye_distance: float | None = None
    # In place of the detector: x and y of the CLICKS, from 0 to 1 across and down the first photo.
    clicks: tuple[tuple[float, float], ...] = ()
    focal: float | None = None  # mm on full frame, for the picture as given; None: from its EXIF
    same_person: bool = False  # take all the photos for one person, however unlike they are

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"the method must be one of {', '.join(METHODS)}, not {self.method}")
        if self.face is not None and self.face < 1:
            raise InputError(f"faces count from 1, so there is no face {self.face}")
        _check_range("hair", self.hair, 0, 1)
        if self.atlas_size not in ATLAS_SIZES:
            sizes = ", ".join(map(str, ATLAS_SIZES))
            raise InputError(f"the atlas size must be one of {sizes}, not {self.atlas_size}")
        Adjustments(self.likeness, self.expression, self.eye_distance)
        if self.clicks and [len(click) for click in self.clicks] != [2] * len(CLICKS):
            raise InputError(f"clicks must be {len(CLICKS)} pairs of x and y")
        for click in self.clicks:
            for share in click:
                _check_range("a click's x and y", share, 0, 1)

    @property
    def adjustments(self) -> Adjustments:
        return Adjustments(self.likeness, 0 if self.neutral else self.expression, self.eye_distance)


def _check_range(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise InputError(f"{name} must be from {least:g} to {most:g}, not {value:g}")
