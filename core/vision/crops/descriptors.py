"""What is measured in a crop. Each descriptor is a stack of small maps over the crop."""

from functools import cache

import numpy as np

from ...arrays import Floats, Pixels

CROP = 64  # pixels: about what a face spans in a view of 112
DIRECTIONS = 8
FAINT = 0.02  # gradients well below this are not raised to full contrast
CHROMA = 3.0  # colour differs far less than brightness does, and lamps change it less
BLACK = 0.05  # added before a logarithm, so that the noise in shadows is not magnified
SHARP_REACH = 0.35  # cells: pooling that only shrinks a picture, with little blur
LIGHT_REACH = 1 / 8  # of the crop: changes of brightness that are broader are taken for the light's
FAINT_VARIANCE = 0.003  # of log brightness: as FAINT, for `pixels`

_LOG = np.log(np.arange(256, dtype=np.float32) / 255 + np.float32(BLACK))
_LUMA = np.array([0.299, 0.587, 0.114], np.float32) / 255
# A gradient is shared softly between the two nearest of the directions. The share is linear in
# (x, y, length): the whole length along the direction itself, and zero along the next one.
_ANGLES, _NEXT = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS, np.cos(2 * np.pi / DIRECTIONS)
_SHARES = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), [-_NEXT] * DIRECTIONS]) / (1 - _NEXT)


@cache
def _pooling(side: int, cells: int, reach: float) -> Floats:
    distances = (np.arange(side) + 0.5) / side * cells - (np.arange(cells) + 0.5)[:, None]
    weights = np.exp(-0.5 * (distances / reach) ** 2)
    # Weights that are next to nothing would be denormal, and slow.
    weights[weights < 1e-6] = 0
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


def pooled(maps: Floats, cells: int, reach: float = 0.5) -> Floats:
    """(..., side, side) -> (..., cells, cells): Gaussian means, `reach` cells in deviation."""
    pooling = _pooling(maps.shape[-1], cells, reach)
    return pooling @ maps @ pooling.T


def grey(crops: Pixels) -> Floats:
    return crops.astype(np.float32) @ _LUMA


def gradients(crops: Pixels, cells: int = 20, surround: float = 5) -> Floats:
    """(n, side, side, 3) -> (n, DIRECTIONS, cells, cells) histograms of gradient directions.

    Each cell is divided by the contrast within about `surround` cells of it.
    """
    light = np.sqrt(grey(crops))
    slopes = np.zeros((len(crops), 3, *light.shape[1:]), np.float32)
    slopes[:, 0, :, 1:-1] = light[:, :, 2:] - light[:, :, :-2]
    slopes[:, 1, 1:-1] = light[:, 2:] - light[:, :-2]
    slopes[:, 2] = np.sqrt(slopes[:, 0] ** 2 + slopes[:, 1] ** 2)
    shares = _SHARES.astype(np.float32) @ slopes.reshape(len(crops), 3, -1)
    np.maximum(shares, 0, out=shares)
    sums = pooled(shares.reshape(len(crops), DIRECTIONS, *light.shape[1:]), cells)
    return np.sqrt(sums / (pooled(sums.sum(1, keepdims=True), cells, surround) + FAINT))


def colours(crops: Pixels, cells: int = 24) -> Floats:
    """(n, 3, cells, cells): brightness, redness and blueness. As logarithms, so that light adds."""
    red, green, blue = pooled(_LOG.take(crops.transpose(3, 0, 1, 2)), cells)
    return np.stack([(red + green + blue) / 3, CHROMA * (red - green), CHROMA * (blue - green)], 1)


def pixels(crops: Pixels, masks: Floats) -> Floats:
    """(n, cells * cells) grey pixels inside (n, cells, cells) masks, with the light evened out."""
    cells = masks.shape[-1]

    def around(maps: Floats) -> Floats:
        reach = cells * LIGHT_REACH
        return pooled(maps * masks, cells, reach) / (pooled(masks, cells, reach) + 1e-3)

    light = np.log(pooled(grey(crops), cells, SHARP_REACH) + BLACK)
    light -= around(light)
    flat = (light * masks / np.sqrt(around(light**2) + FAINT_VARIANCE)).reshape(len(crops), -1)
    return unit_rows(flat)


def unit_rows(rows: Floats) -> Floats:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)
