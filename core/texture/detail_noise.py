"""Fine detail for what no photo shows: pores, strands and curls."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..geometry.mesh import unit
from ..library.format import Library
from .grid import Grid, enlarged

Noise = NDArray[np.int8]
Scales = tuple[tuple[float, float, float], ...]

SPREAD = 28  # the noise's standard deviation
TILE = 1024
TILE_LENGTH = 0.32  # metres of scalp
WHORL = unit(np.array([0.0, 1.0, 0.25]))  # hair falls away from here
SKULL_CENTRE, SKULL_RADIUS = np.array([0.0, 0.03, 0.0]), 0.095
# (mm across, mm along, strength) of each scale of detail
STRANDS = ((0.28, 7, 1.0), (0.8, 14, 0.8), (2.6, 22, 0.55))
CURLS = ((0.35, 0.45, 1.0), (0.9, 1.2, 0.7), (2.5, 3, 0.35))
PORES = ((0.25, 0.25, 1.0), (0.8, 0.8, 0.5), (3, 3, 0.4))


@dataclass(frozen=True, eq=False)
class DetailNoise:
    strands: Noise
    curls: Noise
    pores: Noise


@lru_cache(maxsize=2)
def detail_noise_of(library: Library, grid: Grid, size: int) -> DetailNoise:
    """Over the atlas. It is laid out on the head, so it runs on across UV seams."""
    arms = library.mean - SKULL_CENTRE
    ahead = np.cross([1, 0, 0], WHORL)
    # Round from the back both ways, with a slow wave so that the two sides differ.
    wave = 0.035 * np.sin(arms @ [31, 47, 23]) + 0.02 * np.sin(arms @ [-67, 83, 41] + 1)
    x, front, up, wave = cv2.split(
        grid.spread(np.column_stack([arms[:, 0], arms @ ahead, arms @ WHORL, wave]))
    )
    around, down = np.arctan2(abs(x), -front) + wave, np.arctan2(np.hypot(x, front), up)
    down -= np.minimum(up, 0) * 4  # the neck hangs straight down, where the angle grows ever slower
    places = cv2.merge([around, down + x * 4]) * np.float32(SKULL_RADIUS / TILE_LENGTH * TILE)
    places = enlarged(places, size)

    def laid(scales: Scales, seed: int) -> Noise:
        tile = _noise(scales, seed)
        tile = cv2.GaussianBlur(tile, (0, 0), 0.35 * 2048 / size) if size < 2048 else tile
        codes = cv2.convertScaleAbs(tile, alpha=SPREAD, beta=128)
        codes = cv2.remap(codes, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        return (codes ^ 128).view(np.int8)

    return DetailNoise(laid(STRANDS, 0), laid(CURLS, 1), laid(PORES, 2))


def _noise(scales: Scales, seed: int) -> Floats:
    random, total = np.random.default_rng(seed), np.zeros((TILE, TILE), np.float32)
    for across, along, strength in scales:
        cells = [min(TILE, int(TILE_LENGTH * 1000 / (2 * size))) for size in (along, across)]
        noise = strength * random.standard_normal(cells, np.float32)
        total += cv2.resize(noise, (TILE, TILE), interpolation=cv2.INTER_CUBIC)
    return total / total.std()
