"""The coarse classes that the teacher tells apart, and what was noted of them by eye."""

import tomllib
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np

from face_from_photo.core.arrays import Floats, Ints

from .photos import Square

FOLDER = Path(__file__).parent
UNNAMED = -1


class Kind(IntEnum):
    """Of anybody in the picture. Whose a thing is, is settled later."""

    BACKGROUND = 0
    FACE = 1
    EARS = 2
    NECK = 3
    BEARD = 4
    HAIR = 5
    GLASSES = 6
    DARK_GLASSES = 7
    HEADWEAR = 8
    CLOTHES = 9
    OCCLUDER = 10


@dataclass(frozen=True)
class Worn:
    """What a square's subject wears, as names.toml lists it."""

    headwear: bool
    headscarf: bool
    unsure: bool
    glasses: bool
    dark_glasses: bool
    bald: bool
    bald_crown: bool

    @property
    def absent(self) -> list[Kind]:
        present = {
            Kind.HEADWEAR: self.headwear or self.unsure,
            Kind.GLASSES: self.glasses,
            Kind.DARK_GLASSES: self.dark_glasses,
        }
        return [kind for kind, is_there in present.items() if not is_there]


@cache
def _names() -> dict[str, dict[str, list]]:
    return tomllib.loads((FOLDER / "names.toml").read_text("utf-8"))


@cache
def _clusters() -> tuple[Floats, Ints]:
    centres = np.load(FOLDER / "clusters.npy").astype(np.float32)
    kinds = np.full(len(centres), UNNAMED)
    for name, numbers in _names()["clusters"].items():
        kinds[numbers] = Kind[name.upper()]
    return centres, kinds


def cluster_kinds(features: Floats) -> Ints:
    """For (..., WIDTH) features, the kind of the nearest cluster, or UNNAMED."""
    centres, kinds = _clusters()
    return kinds[(features.astype(np.float32) @ centres.T).argmax(-1)]


@cache
def _listed(what: str) -> frozenset[str]:
    return frozenset(_names()["photos"][what].split())


def worn_in(square: Square) -> Worn:
    return Worn(**{what: square.short_name in _listed(what) for what in _names()["photos"]})
