"""Fine detail for what no photo shows: pores, strands and curls."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Pixels
from ..library.format import Library
from ..library.zones import SKULL_CENTRE, SKULL_RADIUS, WHORL
from .grid import Grid, enlarged

Noise = NDArray[np.int8]


class Octave(NamedTuple):
    across: float  # mm
    along: float  # mm, the way that hair falls
    strength: float


STRANDS = (Octave(0.28, 7, 1.0), Octave(0.8, 14, 0.8), Octave(2.6, 22, 0.55))
CURLS = (Octave(0.35, 0.45, 1.0), Octave(0.9, 1.2, 0.7), Octave(2.5, 3, 0.35))
PORES = (Octave(0.25, 0.25, 1.0), Octave(0.8, 0.8, 0.5), Octave(3, 3, 0.4))
DEVIATION = 28  # the noise's standard one, which keeps it within 8 bits

TILE = 1024  # pixels a side
TILE_LENGTH = 0.32  # metres of scalp
# An atlas under this size cannot resolve the tile, which is blurred by this many of its texels.
SHARP_ATLAS, BLUR = 2048, 0.35
# The tile is mirrored about the back of the head. Two slow waves, each of (radians, its radians
# per metre along x, y and z, phase), and a shear in radians per metre keep the sides from matching.
WAVES = ((0.035, (31, 47, 23), 0), (0.02, (-67, 83, 41), 1))
SHEAR = 4
# Down the neck, the angle from the whorl grows ever slower. These radians per metre make up for it.
NECK_STRETCH = 4


@dataclass(frozen=True, eq=False)
class DetailNoise:
    """(size, size) each, over the atlas."""

    strands: Noise
    curls: Noise
    pores: Noise


@lru_cache(maxsize=2)
def detail_noise_of(library: Library, grid: Grid, size: int) -> DetailNoise:
    """It is laid out on the head, so it runs on across UV seams."""
    places = enlarged(_places_in_tile(library, grid), size)

    def laid(octaves: tuple[Octave, ...], seed: int) -> Noise:
        tile = _tile(octaves, seed)
        if size < SHARP_ATLAS:
            tile = cv2.GaussianBlur(tile, (0, 0), BLUR * SHARP_ATLAS / size)
        codes = cv2.convertScaleAbs(tile, alpha=DEVIATION, beta=128)
        codes = cv2.remap(codes, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        return (codes ^ 128).view(np.int8)

    return DetailNoise(laid(STRANDS, 0), laid(CURLS, 1), laid(PORES, 2))


def plus_128(noise: Noise) -> Pixels:
    """The noise as unsigned codes, for the functions of OpenCV that take no signed ones."""
    return np.bitwise_xor(noise.view(np.uint8), 128)


def _places_in_tile(library: Library, grid: Grid) -> Floats:
    """(n, n, 2) pixels: longitude from the back and latitude from the whorl, on the skull."""
    arms = library.mean - SKULL_CENTRE
    wave = sum(height * np.sin(arms @ rate + phase) for height, rate, phase in WAVES)
    on_vertices = [arms[:, 0], arms @ np.cross([1, 0, 0], WHORL), arms @ WHORL, wave]
    x, ahead, up, waves = cv2.split(grid.spread(np.column_stack(on_vertices)))
    around = np.arctan2(abs(x), -ahead) + waves
    down = np.arctan2(np.hypot(x, ahead), up) - np.minimum(up, 0) * NECK_STRETCH + x * SHEAR
    return cv2.merge([around, down]) * np.float32(SKULL_RADIUS / TILE_LENGTH * TILE)


def _tile(octaves: tuple[Octave, ...], seed: int) -> Floats:
    """(TILE, TILE) with a standard deviation of 1."""
    random, total = np.random.default_rng(seed), np.zeros((TILE, TILE), np.float32)
    for across, along, strength in octaves:
        cells = [min(TILE, int(TILE_LENGTH * 1000 / (2 * size))) for size in (along, across)]
        noise = strength * random.standard_normal(cells, np.float32)
        total += cv2.resize(noise, (TILE, TILE), interpolation=cv2.INTER_CUBIC)
    return total / total.std()
