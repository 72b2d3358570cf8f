"""What a method of recognition has to offer, and the one that each name stands for."""

from collections.abc import Mapping
from typing import Protocol

from numpy.typing import DTypeLike

from ..arrays import Floats
from ..errors import InputError
from .gallery import Crops, Gallery
from .matcher import PoseMatcher
from .subspaces import Fisherfaces, LleLda


class Recogniser(Protocol):
    precision: DTypeLike  # of its arrays in a file
    least_people: int
    # The stranger threshold at each of `strangers.GALLERY_SIZES`. See there for where it is from.
    thresholds: tuple[float, ...]

    def fit(self, gallery: Gallery) -> dict[str, Floats]:
        """All that it learns, as named arrays."""

    def shapes(self, people: int) -> dict[str, tuple[int | str, ...]]:
        """Of those arrays. A word stands for any length, the same wherever the word is."""

    def score(self, arrays: Mapping[str, Floats], crops: Crops) -> Floats:
        """(crops, people): about 0 for no likeness, and 1 for a picture just like those learnt."""

    def agreement(self, arrays: Mapping[str, Floats], gallery: Gallery) -> Floats:
        """(gallery's people, arrays' people): 1 where those very crops made that template."""

    def settings(self, arrays: Mapping[str, Floats]) -> str:
        """What it chose from the data, in words, or nothing."""


# `methods.METHODS` describes the same names, without loading any of this.
RECOGNISERS: dict[str, Recogniser] = {
    "default": PoseMatcher(),
    "lle-lda": LleLda(),
    "fisherfaces": Fisherfaces(),
}


def recogniser_named(method: str) -> Recogniser:
    if not (isinstance(method, str) and method in RECOGNISERS):
        found = repr(method) if isinstance(method, str) else type(method).__name__
        raise InputError(f"the method must be one of {', '.join(RECOGNISERS)}, not {found}")
    return RECOGNISERS[method]
