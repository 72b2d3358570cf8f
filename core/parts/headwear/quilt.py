"""More of the same cloth: a whole map, pieced together from swatches of the part that was seen."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from ...arrays import Floats, Ints, Mask, Pixels
from ...colour import LUMINANCE
from ...ramp import Ramp

COARSE = (192, 96)  # the size of the maps that vary slowly, U by V
TILE, OVERLAP = 6, Ramp(0.15, 0.85)  # coarse texels between swatches, and how they fade over that
WELL_SEEN = 0.3  # of the best texel's weight
# A swatch is chosen for being usual, by CIE76 from its row's colour and contrast. It costs this
# much to be wholly unseen, and chance adds about this much.
UNSEEN_COST, CHANCE = 60.0, 4.0
# Swatches come from the nearest row that is seen this well beside the best, so that a stripe or a
# hatband goes round.
ROW_SEEN = 0.3
PLAINER = 0.25  # the quantile of a row's contrast that is usual, as badges and edges add to it
# A row has a pattern if it has this much fine contrast, in codes over the square root of the
# brightness, or this much change of hue, in CIE76, as broad stripes have. Without one, a swatch's
# contrast is folds, which must not repeat, and only this share of it is kept.
FINE, BOLD, PLAIN_SHARE = Ramp(0.25, 0.6), Ramp(4.0, 8.0), 0.2
ONE_COLOUR = 32.0  # codes: rows that differ by less do so only by the photo's light
WEAVE = 0.025  # the deviation of the threads' brightness, as a share


def quilted(photo: Pixels, seen: Floats) -> Pixels:
    """The size of `photo`, a whole multiple of COARSE, of which `seen` says what can be used."""
    small = cv2.resize(photo, COARSE, interpolation=cv2.INTER_AREA)
    lab = cv2.cvtColor(small / np.float32(255), cv2.COLOR_RGB2Lab)
    well_seen = seen >= WELL_SEEN * seen.max()
    quilt = _laid(photo, _swatches(lab, seen, well_seen))
    kept = PLAIN_SHARE + (1 - PLAIN_SHARE) * _patterned(photo, lab, well_seen)
    cloth = mixed(cv2.resize(_plain(quilt), photo.shape[1::-1]), quilt, kept[:, None])
    threads = np.random.default_rng(0).normal(128, 128 * WEAVE, (*seen.shape, 1)).astype(np.uint8)
    times = len(photo) // len(seen)
    return np.asarray(
        cv2.multiply(cloth, np.tile(threads, (times, times, 3)), scale=1 / 128), np.uint8
    )


def mixed(under: Pixels, over: Pixels, share: Floats) -> Pixels:
    """`share` is how much of `over` shows, as a map of any size."""
    share = cv2.resize(share.astype(np.float32), under.shape[1::-1])
    return np.asarray(cv2.blendLinear(under, over, 1 - share, share), np.uint8)


def _by_row(values: Floats, well_seen: Mask, quantile: float) -> Floats:
    """(rows,) a quantile of what each row shows, or the nearest row that shows any."""
    counts = well_seen.sum(1)
    shown = np.flatnonzero(counts)
    rows = shown[abs(shown - np.arange(len(counts))[:, None]).argmin(1)]
    ordered = np.sort(np.where(well_seen, values, np.inf))
    return np.asarray(ordered[rows, (quantile * counts[rows]).astype(np.intp)])


def _swatches(lab: Floats, seen: Floats, well_seen: Mask) -> Ints:
    """(rows, columns, 2) coarse texels from each swatch's place to where it is cut."""
    window, (width, height) = (2 * TILE, 2 * TILE), COARSE
    mean = cv2.blur(lab, window)
    contrast = np.sqrt((cv2.blur(lab**2, window) - mean**2).sum(-1).clip(0))
    looks = [*((one, 0.5) for one in cv2.split(mean)), (contrast, PLAINER)]
    odd = [one - _by_row(one, well_seen, quantile)[:, None] for one, quantile in looks]
    costs = np.linalg.norm(odd, axis=0) + UNSEEN_COST * (1 - cv2.blur(seen, window))

    rows, columns = np.arange(0, height + 1, TILE), np.arange(0, width + 1, TILE)
    in_row = cv2.blur(seen, (2 * TILE, 3)).max(1)
    usable = np.flatnonzero(in_row >= ROW_SEEN * in_row.max())
    sources = usable[abs(rows[:, None] - usable).argmin(1)]
    chance = np.random.default_rng(0).gumbel(0, CHANCE, (len(rows), len(columns) - 1, width))
    chosen = (costs[sources, None] - chance).argmin(-1)
    across = np.c_[chosen, chosen[:, 0]] - columns  # the map's two edges meet at the back
    return np.stack(np.broadcast_arrays(across, (sources - rows)[:, None]), -1)


def _laid(photo: Pixels, swatches: Ints) -> Pixels:
    """Each texel is a blend of the four swatches round it."""
    zoom = photo.shape[1] // COARSE[0]
    x, y = (np.arange(one, dtype=np.int16) for one in photo.shape[1::-1])
    (column, across), (row, down) = (np.divmod(one, zoom * TILE) for one in (x, y))
    texels, shifts = np.dstack(np.meshgrid(x, y)), (swatches * zoom).astype(np.int16)

    def layer(below: int, right: int) -> Pixels:
        sources = texels + shifts.take(row + below, 0).take(column + right, 1)
        return np.asarray(
            cv2.remap(photo, sources, None, cv2.INTER_NEAREST, None, cv2.BORDER_REFLECT), np.uint8
        )

    rightwards, downwards = OVERLAP(across / zoom / TILE), OVERLAP(down / zoom / TILE)
    upper, lower = (mixed(layer(one, 0), layer(one, 1), rightwards[None]) for one in (0, 1))
    return mixed(upper, lower, downwards[:, None])


def _patterned(photo: Pixels, lab: Floats, well_seen: Mask) -> Floats:
    """(rows,) from 0 for plain cloth to 1 for checks, stripes, knitting or straw."""
    twice = cv2.resize(photo, (2 * COARSE[0], 2 * COARSE[1]), interpolation=cv2.INTER_AREA)
    grey, hue = twice @ LUMINANCE, lab[..., 1:]
    broad = cv2.blur(grey, (7, 1))
    fine = cv2.resize(cv2.blur(abs(grey - broad) / np.sqrt(broad + 10), (9, 9)), COARSE)
    bold = cv2.blur(np.linalg.norm(hue - cv2.blur(hue, (2 * TILE, 1)), axis=-1), (2 * TILE, 3))
    fine, bold = (
        gaussian_filter1d(_by_row(one, well_seen, PLAINER), TILE / 2) for one in (fine, bold)
    )
    return np.maximum(FINE(fine), BOLD(bold))


def _plain(quilt: Pixels) -> Pixels:
    """(rows, 1, 3) the colour of each row, evened out among rows of nearly one colour."""
    means = cv2.resize(quilt, (1, COARSE[1]), interpolation=cv2.INTER_AREA)
    rows = cv2.medianBlur(means, 3)[:, 0].astype(float)
    for _ in range(2):
        alike = np.exp(-cdist(rows, rows, "sqeuclidean") / (2 * ONE_COLOUR**2))
        rows = alike @ rows / alike.sum(1, keepdims=True)
    return rows[:, None].round().astype(np.uint8)
