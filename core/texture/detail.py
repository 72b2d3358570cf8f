"""Fine detail for what no photo shows, quilted from patches of the person's own skin and beard.

A tile holds logarithms of gains, and repeats without a seam.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from ..arrays import Floats, Ints, Pixels
from ..geometry.mesh import vertex_normals
from ..library.format import Library
from .grid import Grid, boxes_over, enlarged
from .logarithms import to_log
from .mapping import PhotoMapping
from .visibility import MASK_DETAIL

PIXEL = 0.0003  # metres of skin, in a tile
PATCH, TILE = 32, 256  # pixels a side
PATCHES = 20  # the most that are taken
SHUFFLE = 0.1  # they come from where the zone is highest, give or take this much
SQUARELY = 0.55  # the cosine to the camera, from which a patch is hardly foreshortened
WHOLE = 0.85  # the share of a patch that has to be of the wanted kind
OUTLIER = 2.5  # standard deviations; a mole would be repeated all over the head
# A small or retouched photo has no pores, so noise of this strength and size is added to its tile.
LEAST_DETAIL, PORE = 0.009, 0.00025

# Behind the ears a texel may span a millimetre. It reads a blurred copy of the tile, as it would
# otherwise draw noise out into streaks. These are the copies' blurs, in pixels.
BLURS = (0.0, 0.9, 1.8, 3.6)


@dataclass(frozen=True)
class Grain:
    coarsest: float  # metres; what is larger is left to the fill
    calmest: float  # this share of the patches is used. The others hold wrinkles, moles or edges
    turns: bool  # False if it has a direction to keep


SKIN, STUBBLE, BEARD = Grain(0.0016, 0.6, True), Grain(0.001, 0.5, True), Grain(0.003, 0.85, False)


def quilt(mapping: PhotoMapping, mask: Floats, zone: Floats, grain: Grain) -> Floats:
    """(TILE, TILE) from where the photo has this mask, around the vertices of this zone."""
    random = np.random.default_rng(0)
    patches = _patches(mapping, mask, zone, grain, random)
    tile = np.zeros((TILE, TILE), np.float32)
    if len(patches):
        kinds = [patches, patches[..., ::-1]]
        kinds += [np.rot90(one, k, (1, 2)) for one in kinds for k in (1, 2, 3) if grain.turns]
        # The squares of four overlapping windows sum to one, so the mix is as strong as any patch.
        wave = np.sin(np.pi * (np.arange(PATCH, dtype=np.float32) + 0.5) / PATCH)
        patches, count = np.concatenate(kinds) * np.outer(wave, wave), TILE // PATCH
        for shift in np.ndindex(2, 2):
            laid = patches[random.integers(len(patches), size=(count, count))].swapaxes(1, 2)
            tile += np.roll(laid.reshape(TILE, TILE), np.multiply(shift, PATCH // 2), (0, 1))
    pores = _wrapped_blur(random.standard_normal(tile.shape, np.float32), PORE / PIXEL)
    return tile + pores * (LEAST_DETAIL / pores.std())


def with_blurs(tile: Floats) -> Floats:
    """The picture that `tile_places` point into: the tile's copies, each with a pixel to spare."""
    copies = [_wrapped_blur(tile, blur) if blur else tile for blur in BLURS]
    return np.vstack([np.pad(one, (0, 1), "wrap") for one in copies])


@lru_cache(maxsize=2)
def tile_places(library: Library, grid: Grid, size: int) -> tuple[Ints, Ints]:
    """Where each texel is in a tile, as `cv2.remap` takes it.

    The tile is projected along the axis that the skin faces most, so it runs on across UV seams.
    """
    cells = grid.spread(library.mean / PIXEL)
    facing = abs(grid.spread(vertex_normals(library.mean, library.topology.triangles))).argmax(2)
    span = np.maximum(*(np.linalg.norm(np.gradient(cells, axis=k), axis=2) for k in (0, 1)))
    copy = np.searchsorted(np.add(BLURS[1:], BLURS[:-1]) * 1.5, span * grid.size / size)

    def nearest(values: Ints) -> Pixels:
        return cv2.resize(values.astype(np.uint8), (size, size), interpolation=cv2.INTER_NEAREST)

    axis, copy = nearest(facing), nearest(copy)
    whole, fractions = np.empty((size, size, 2), np.int16), np.empty((size, size), np.uint16)
    for box in boxes_over(np.ones_like(grid.skin), size):
        x, y, z = cv2.split(enlarged(cells, size, box))
        places = np.where(axis[box] == 0, z, x), np.where(axis[box] == 1, z, -y)
        whole[box], fractions[box] = cv2.convertMaps(*places, cv2.CV_16SC2)
        whole[box] &= TILE - 1
        whole[box][..., 1] += copy[box] * np.int16(TILE + 1)
    return whole, fractions


def _patches(
    mapping: PhotoMapping, mask: Floats, zone: Floats, grain: Grain, random: np.random.Generator
) -> Floats:
    """(n, PATCH, PATCH), and n may be 0."""
    side = round(PATCH * PIXEL * MASK_DETAIL)
    seen, pixels = mapping.visibility, (mapping.places * len(mask)).astype(np.intp)
    columns, rows = pixels.clip(0, len(mask) - 1).T
    is_whole = cv2.blur(mask, (side, side))[rows, columns] > WHOLE
    chosen = np.flatnonzero((zone * seen.trust > 0.5) & (seen.facing > SQUARELY) & is_whole)
    chosen = chosen[np.argsort(random.normal(-zone[chosen], SHUFFLE))]
    places = mapping.places[chosen[: round(PATCHES / grain.calmest)]]
    if not len(places):
        return np.zeros((0, PATCH, PATCH), np.float32)
    zoom = len(mapping.picture) / len(mask) * MASK_DETAIL * PIXEL
    steps = (np.moveaxis(np.indices((PATCH, PATCH)), 0, -1)[..., ::-1] - PATCH / 2) * zoom
    pixels = (places[:, None, None] * len(mapping.picture) + steps).astype(np.float32)
    cut = cv2.remap(mapping.picture, pixels.reshape(-1, PATCH, 2), None, cv2.INTER_CUBIC)
    grey = to_log(cv2.cvtColor(cut, cv2.COLOR_RGB2GRAY)).reshape(-1, PATCH, PATCH)
    # A slope would leave a step at a patch's edge, where the blur sees only one side.
    line = (np.arange(PATCH) - (PATCH - 1) / 2) / np.sqrt(PATCH * (PATCH**2 - 1) / 12)
    grey -= (grey.mean(1) @ line)[:, None, None] * line
    grey -= (grey.mean(2) @ line)[:, None, None] * line[:, None]
    patches = np.array(
        [one - cv2.GaussianBlur(one, (0, 0), grain.coarsest / PIXEL) for one in grey]
    )
    strengths = patches.std((1, 2))
    # A patch that is far rougher than the rest would show as a blotch wherever it is laid.
    patches *= np.minimum(1, np.median(strengths) / (strengths + 1e-6))[:, None, None]
    patches = patches[strengths <= np.quantile(strengths, grain.calmest)]
    return patches.clip(-OUTLIER * patches.std(), OUTLIER * patches.std())


def _wrapped_blur(tile: Floats, pixels: float) -> Floats:
    margin = int(3 * pixels) + 1
    blurred = cv2.GaussianBlur(np.pad(tile, margin, "wrap"), (0, 0), pixels)
    return blurred[margin:-margin, margin:-margin]
