"""What a user can choose about a reconstruction. Light to import, for the panel and `--help`."""

from dataclasses import asdict, dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

from .arguments import as_path
from .errors import InputError

METHODS = ("alle", "paper", "pca")
PIECES = ("hair", "glasses", "headwear")  # the mask classes of what has a mesh of its own
WORN = ("keep", "none")  # what becomes of the glasses or the headwear in a photo
ATLAS_SIZES = (256, 512, 1024, 2048, 4096)
STRONGEST_EXPRESSION = 2.0
EYE_DISTANCES = (10.0, 1000.0)  # mm, from a doll's to a monument's; an adult's is about 63
FOCALS = (8.0, 2000.0)  # mm on full frame, from a fisheye to a small crop of a long lens's picture
MOST_EXPOSURE = 3.0  # stops, either way
# The stops by which a warmth or a tint of 1 changes red, green and blue. Grey keeps its luminance.
WARMTH, TINT = (0.6, -0.08, -0.97), (0.4, -0.16, 0.4)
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
        _keep(
            self,
            likeness=_number("likeness", self.likeness, 0, 1),
            expression=_number("expression", self.expression, 0, STRONGEST_EXPRESSION),
            pins=_pins(self.pins),
        )
        if self.eye_distance is not None:
            name = "the eye distance in millimetres"
            _keep(self, eye_distance=_number(name, self.eye_distance, *EYE_DISTANCES))


@dataclass(frozen=True)
class Grade:
    """How a head's colours differ from its photos'."""

    exposure: float = 0.0  # stops
    warmth: float = 0.0  # from -1, bluer, to 1, yellower
    tint: float = 0.0  # from -1, greener, to 1, pinker
    correct_colour: bool = True  # the photos' own exposure and cast are corrected first

    def __post_init__(self) -> None:
        _keep(
            self,
            exposure=_number("the exposure in stops", self.exposure, -MOST_EXPOSURE, MOST_EXPOSURE),
            warmth=_number("warmth", self.warmth, -1, 1),
            tint=_number("tint", self.tint, -1, 1),
            correct_colour=_switch("correct_colour", self.correct_colour),
        )

    def gains_over(self, other: "Grade") -> tuple[float, ...]:
        """On linear red, green and blue, from the other grade to this one."""
        exposure, warmth = self.exposure - other.exposure, self.warmth - other.warmth
        return tuple(
            2 ** (exposure + warmth * warmer + (self.tint - other.tint) * pinker)
            for warmer, pinker in zip(WARMTH, TINT, strict=True)
        )


@dataclass(frozen=True)
class HeadOptions:
    method: str = "alle"
    library: Path | None = None  # None: the built-in sample heads
    face: int | None = None  # counted from 1, largest first; None: the largest
    unattended: bool = False  # refuse a photo where it is not obvious which face is meant
    neutral: bool = False  # leave the photo's expression off
    hair: float = 1.0  # the value of the hair's shape key; at 0 the head is bald, with no hair part
    atlas_size: int = 2048
    likeness: float = Adjustments.likeness
    expression: float = Adjustments.expression
    eye_distance: float | None = None
    # In place of the detector: x and y of the CLICKS, from 0 to 1 across and down the first photo.
    clicks: tuple[tuple[float, float], ...] = ()
    focal: float | None = None  # mm on full frame, for the picture as given; None: from its EXIF
    same_person: bool = False  # take all the photos for one person, however unlike they are
    accept_mismatch: bool = False  # make the head even if it is unlike its photo
    glasses: str = "keep"
    headwear: str = "keep"
    exposure: float = Grade.exposure
    warmth: float = Grade.warmth
    tint: float = Grade.tint
    correct_colour: bool = Grade.correct_colour

    def __post_init__(self) -> None:
        _choice("the method", self.method, METHODS)
        _choice("glasses", self.glasses, WORN)
        _choice("headwear", self.headwear, WORN)
        adjustments = Adjustments(self.likeness, self.expression, self.eye_distance)
        _keep(
            self,
            unattended=_switch("unattended", self.unattended),
            neutral=_switch("neutral", self.neutral),
            hair=_number("hair", self.hair, 0, 1),
            atlas_size=_whole("the atlas size", self.atlas_size),
            likeness=adjustments.likeness,
            expression=adjustments.expression,
            eye_distance=adjustments.eye_distance,
            clicks=_clicks(self.clicks),
            same_person=_switch("same_person", self.same_person),
            accept_mismatch=_switch("accept_mismatch", self.accept_mismatch),
            **asdict(self.grade),
        )
        if self.atlas_size not in ATLAS_SIZES:
            sizes = ", ".join(map(str, ATLAS_SIZES))
            raise InputError(f"the atlas size must be one of {sizes}, not {self.atlas_size}")
        if self.library is not None:
            _keep(self, library=as_path(self.library, "the library"))
        if self.face is not None:
            _keep(self, face=_whole("the face's number", self.face))
            if self.face < 1:
                raise InputError(f"faces count from 1, so there is no face {self.face}")
        if self.focal is not None:
            _keep(self, focal=_number("the focal length in millimetres", self.focal, *FOCALS))

    @property
    def pieces(self) -> tuple[str, ...]:
        """The mask classes of those that the head is to have, where the photos show them."""
        kept = self.hair > 0, self.glasses == "keep", self.headwear == "keep"
        return tuple(name for name, keep in zip(PIECES, kept, strict=True) if keep)

    @property
    def adjustments(self) -> Adjustments:
        return Adjustments(self.likeness, 0 if self.neutral else self.expression, self.eye_distance)

    @property
    def grade(self) -> Grade:
        return Grade(self.exposure, self.warmth, self.tint, self.correct_colour)


def _keep(options: object, **values: object) -> None:
    """Put checked values in a frozen dataclass. As plain types, they can be hashed and stored."""
    for name, value in values.items():
        object.__setattr__(options, name, value)


def _choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value}")


def _real(name: str, value: Any) -> float:
    if not isinstance(value, Real):
        raise InputError(f"{name} must be a number, not {type(value).__name__}")
    return float(value)


def _number(name: str, value: Any, least: float, most: float) -> float:
    if not least <= (number := _real(name, value)) <= most:
        raise InputError(f"{name} must be from {least:g} to {most:g}, not {number:g}")
    return number


def _whole(name: str, value: Any) -> int:
    if not isinstance(value, Integral):
        raise InputError(f"{name} must be a whole number, not {type(value).__name__}")
    return int(value)


def _switch(name: str, value: Any) -> bool:
    """Any text counts as true in Python, "no" included, so only 0, 1 and their like are taken."""
    if hasattr(value, "__len__") or value not in (False, True):
        raise InputError(f"{name} must be True or False, not {type(value).__name__}")
    return bool(value)


def _clicks(clicks: Any) -> tuple[tuple[float, float], ...]:
    wrong, name = f"clicks must be {len(CLICKS)} pairs of x and y", "a click's x and y"
    try:
        pairs = tuple((_number(name, x, 0, 1), _number(name, y, 0, 1)) for x, y in clicks)
    except (TypeError, ValueError) as error:
        raise InputError(wrong) from error
    if len(pairs) not in (0, len(CLICKS)):
        raise InputError(wrong)
    return pairs


def _pins(pins: Any) -> tuple[Pin, ...]:
    try:
        given = [Pin(*pin) for pin in pins]
    except TypeError as error:
        raise InputError("each pin must be a landmark's number, x and y") from error
    return tuple(
        Pin(
            _whole("a pin's landmark", landmark),
            _real("a pin's x", x),
            _real("a pin's y", y),
            _whole("a pin's photo", photo),
        )
        for landmark, x, y, photo in given
    )
