"""The headwear's colours: the photo's where it shows them, and more of the same cloth elsewhere."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ...arrays import Floats, Mask, Pixels
from ...colour import LUMINANCE
from ...geometry.mesh import unit
from ...geometry.raster import rasterise
from ...geometry.surface import in_sight
from ...ramp import Ramp
from ...vision.labels import Label
from ...vision.masks import spread
from .forms import CROWN_RINGS, Form
from .styles import CAP
from .view import SQUARE, View, at

COARSE = (192, 96)  # the size of the maps that vary slowly, U by V
GIRTH = 0.62  # metres that U spans, about
FACING = Ramp(0.12, 0.42)  # the cosine towards the camera
INSIDE = Ramp(1.2, 3.0)  # pixels of a view inside the mask, where no backdrop or skin is mixed in
DEPTH_SLACK = 0.008  # metres
# Light and shade broader than this many coarse texels are evened out, by this share and to within
# these gains. Seams, folds and badges are narrower, and stay.
SHADE_REACH, EVENED, GAINS = 12.0, 0.7, (0.8, 1.5)
TILE = 6  # coarse texels between the swatches that are laid over what no photo shows
# A swatch is chosen for being usual, by CIE76 from its row's colour and contrast. It costs this
# much to be wholly unseen, and chance adds about this much.
UNSEEN_COST, CHANCE = 60.0, 2.5
# Swatches keep to their row, so that a stripe or a hatband goes round, if it is seen this well.
# Each row that one comes from further off costs this share of that.
ROW_SEEN, ROW_COST = 0.5, 0.015
# Below a scarf's chin the parser may take clothes for it. A colour there is foreign at this CIE76
# from all that lie above, of which so many are compared. Shade changes L, so that counts for less.
CHIN, FOREIGN, PALETTE, LAB_WEIGHTS = -0.07, Ramp(7.0, 13.0), 150, np.array([0.4, 1, 1])
PLAINER = 0.2  # the quantile of the contrast that is usual, as badges and edges add to it
# Cloth has a pattern if even its plainer parts have this much fine contrast, in codes over the
# square root of the brightness. Without one, a swatch's contrast is folds, which must not repeat.
PATTERNED, PLAIN_SHARE = Ramp(0.25, 0.6), 0.2
PANELS, SEAM_WIDTH, SEAM_SHADE = 6, 0.0018, 0.18  # of a cap; metres; the share of the light lost
BOLD = Ramp(3.5, 7.0)  # or this much change of hue along a row, in CIE76, as broad stripes have
ONE_COLOUR = 32.0  # codes
WEAVE = 0.025  # the deviation of the threads' brightness, as a share
JOIN_REACH = 4.0  # coarse texels over which the photo's tone carries on into the swatches


def paint_cloth(form: Form, views: Sequence[View], largest: int) -> Pixels:
    """The albedo, twice as wide as high. It is as sharp as the main photo, within `largest`."""
    points = _resampled(form.rings, form.heights)
    normals = unit(np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1)))
    pixels_round = GIRTH / views[0].shape.cameras[0].metres_per_pixel()
    size = COARSE[0] * max(2, min(round(pixels_round / COARSE[0]), largest // COARSE[0]))
    full = (size, size // 2)
    photo, seen = np.zeros((*full[::-1], 3), np.uint8), np.zeros(COARSE[::-1], np.float32)
    for view in views:
        weight = _seen(points, normals, form, view)
        camera = view.shape.cameras[view.photo]
        pixels = camera.project(points.reshape(-1, 3))[:, :2].reshape(*points.shape[:2], 2)
        spacing = GIRTH / size / camera.metres_per_pixel()
        colours = view.sighting.pyramid.at(cv2.resize(pixels.astype(np.float32), full), spacing)
        photo = _mixed(photo, colours, (weight + 1e-6) / (seen + weight + 1e-6))
        seen = np.maximum(seen, weight)

    small = cv2.resize(photo, COARSE, interpolation=cv2.INTER_AREA).astype(np.float32)
    if form.style is None:
        seen *= 1 - _foreign(small, seen, points[..., 1] < CHIN)
    gain = _evening(small, seen)
    small = spread(small * gain[..., None], seen + 1e-7 * _on_mask(points, views[0])).clip(0, 255)
    photo = cv2.multiply(photo, cv2.resize(cv2.merge([gain] * 3), full), dtype=cv2.CV_8U)
    photo = _mixed(cv2.resize(small.astype(np.uint8), full), photo, (3 * seen).clip(0, 1))
    quilt = _calmed(_quilted(photo, small, seen), _pattern(photo, seen))
    apart = small - cv2.resize(quilt, COARSE, interpolation=cv2.INTER_AREA)
    carried = _blurred(apart * seen[..., None], JOIN_REACH) / (
        _blurred(seen, JOIN_REACH)[..., None] + 0.15
    )
    quilt = cv2.add(quilt, cv2.resize(carried, full), dtype=cv2.CV_8U)
    if form.style is CAP:
        quilt = _panelled(quilt, 1 - form.heights[CROWN_RINGS - 1])
    return _mixed(quilt, photo, seen)


def _resampled(rings: Floats, heights: Floats) -> Floats:
    """(COARSE, 3) the point of each coarse texel."""
    width, height = COARSE
    rows = np.interp((np.arange(height) + 0.5) / height, 1 - heights, np.arange(len(rings)))
    columns = (np.arange(width) + 0.5) / width * rings.shape[1]
    closed = np.concatenate([rings, rings[:, :1]], 1).astype(np.float32)
    x, y = np.meshgrid(columns.astype(np.float32), rows.astype(np.float32))
    return cv2.remap(closed, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _seen(points: Floats, normals: Floats, form: Form, view: View) -> Floats:
    """(COARSE) from 0 to 1: how well the photo shows each texel."""
    seen = view.project(points)
    fragments = rasterise(view.project(form.vertices), form.topology.triangles, SQUARE)
    depth = np.minimum(fragments.image(fragments.depth, np.inf), view.head_depth)
    shown = in_sight(seen.reshape(-1, 3), depth, DEPTH_SLACK).reshape(seen.shape[:2])
    sure = view.mask & ~view.unknown & (view.of(Label.HEADWEAR) > 0.6)
    inside = cv2.distanceTransform(sure.astype(np.uint8), cv2.DIST_L2, 3)
    inside *= max(1.0, INSIDE.one / max(float(inside.max()), 1.0))  # a narrow band has a middle too
    facing = FACING((normals * unit(view.camera.position - points)).sum(-1))
    weight = (shown * facing * INSIDE(at(inside, seen))).astype(np.float32)
    return np.minimum(weight, cv2.blur(weight, (3, 3)))


def _on_mask(points: Floats, view: View) -> Floats:
    """Stands in where no texel is well seen."""
    return at(view.mask, view.project(points)) + 1e-3


def _mixed(under: Pixels, over: Pixels, share: Floats) -> Pixels:
    share = cv2.resize(share.astype(np.float32), under.shape[1::-1])
    return np.asarray(cv2.blendLinear(under, over, 1 - share, share), np.uint8)


def _blurred(values: Floats, reach: float) -> Floats:
    side = 2 * int(reach) + 1
    return cv2.blur(cv2.blur(values, (side, side)), (side, side))


def _foreign(small: Floats, seen: Floats, low: Mask) -> Floats:
    """(COARSE) 1 on the `low` texels whose colour the others do not have."""
    lab = cv2.cvtColor(cv2.blur(small, (3, 3)) / 255, cv2.COLOR_RGB2Lab) * LAB_WEIGHTS
    palette, judged = lab[(seen > 0.9) & ~low], low & (seen > 0)
    foreign = np.zeros_like(seen)
    if len(palette) > PALETTE:
        # The third nearest, so that one stray texel of backdrop does not vouch for a colour.
        nearest = KDTree(palette[:: len(palette) // PALETTE]).query(lab[judged], [3])[0]
        foreign[judged] = FOREIGN(nearest[:, 0])
    return cv2.blur(cv2.dilate(foreign, np.ones((5, 5), np.uint8)), (5, 5)) * cv2.blur(
        low.astype(np.float32), (1, 5)
    )


def _evening(small: Floats, seen: Floats) -> Floats:
    """The gain on sRGB codes that takes out most of the light from one side."""
    brightness = np.log(small @ LUMINANCE + 12)
    broad = _blurred(brightness * seen, SHADE_REACH) / (_blurred(seen, SHADE_REACH) + 1e-6)
    level = (broad * seen).sum(1, keepdims=True) / (seen.sum(1, keepdims=True) + 1e-6)
    return np.where(seen > 0, np.exp(EVENED * (level - broad)).clip(*GAINS), 1).astype(np.float32)


def _pattern(photo: Pixels, seen: Floats) -> float:
    """From 0 for plain cloth to 1 for checks, knitting or straw."""
    twice = cv2.resize(photo, (2 * COARSE[0], 2 * COARSE[1]), interpolation=cv2.INTER_AREA)
    grey = twice @ LUMINANCE
    broad = cv2.blur(grey, (7, 7))
    fine = cv2.resize(cv2.blur(abs(grey - broad) / np.sqrt(broad + 10), (9, 9)), COARSE)
    lab = cv2.cvtColor(twice[::2, ::2] / np.float32(255), cv2.COLOR_RGB2Lab)[..., 1:]
    bold = cv2.blur(np.linalg.norm(lab - cv2.blur(lab, (3 * TILE, 1)), axis=-1), (3 * TILE, TILE))
    plainer = (np.quantile(one[seen >= 0.8 * seen.max()], PLAINER) for one in (fine, bold))
    return float(max(ramp(one) for ramp, one in zip((PATTERNED, BOLD), plainer, strict=True)))


def _calmed(quilt: Pixels, pattern: float) -> Pixels:
    """Plain cloth takes the mean colour of each row, and a fine weave."""
    # Rows of nearly one colour take their mean, as they differ only by the photo's light.
    rows = cv2.resize(quilt, (1, COARSE[1]), interpolation=cv2.INTER_AREA)
    rows = cv2.medianBlur(rows, 3)[:, 0].astype(float)
    for _ in range(2):
        alike = np.exp(-cdist(rows, rows, "sqeuclidean") / (2 * ONE_COLOUR**2))
        rows = alike @ rows / alike.sum(1, keepdims=True)
    plain = cv2.resize(rows[:, None].round().astype(np.uint8), quilt.shape[1::-1])
    kept = PLAIN_SHARE + (1 - PLAIN_SHARE) * pattern
    threads = np.random.default_rng(0).normal(128, 128 * WEAVE, (COARSE[1], COARSE[0], 1))
    times = len(quilt) // COARSE[1]
    weave = np.tile(threads.astype(np.uint8), (times, times, 3))
    return cv2.multiply(cv2.addWeighted(quilt, kept, plain, 1 - kept, 0), weave, scale=1 / 128)


def _panelled(cloth: Pixels, crown: float) -> Pixels:
    """With the seams between a cap's panels, on the `crown` share of the map from its top."""
    height, width = cloth.shape[:2]
    from_seam = abs(((np.arange(width) + 0.5) / width * PANELS + 0.5) % 1 - 0.5) * GIRTH / PANELS
    gain = 1 - SEAM_SHADE * np.exp(-((from_seam / SEAM_WIDTH) ** 2))
    rows = round(crown * height)
    return np.vstack(
        [(cloth[:rows] * gain[:, None].astype(np.float32)).astype(np.uint8), cloth[rows:]]
    )


def _quilted(photo: Pixels, small: Floats, seen: Floats) -> Pixels:
    """A whole map of overlapping swatches of the photo's plainest, most usual cloth."""
    window = (2 * TILE, 2 * TILE)
    lab = cv2.cvtColor(small / 255, cv2.COLOR_RGB2Lab)
    mean = cv2.blur(lab, window)
    contrast = np.sqrt((cv2.blur(lab**2, window) - mean**2).sum(-1).clip(0))
    looks = np.dstack([mean, 1.5 * contrast])
    well_seen = seen >= 0.3 * seen.max()
    rows_seen = [
        np.median(row[kept], 0) for row, kept in zip(mean, well_seen, strict=True) if kept.any()
    ]
    nearest = abs(np.flatnonzero(well_seen.any(1)) - np.arange(len(seen))[:, None]).argmin(1)
    plainer = np.quantile(looks[well_seen, -1], PLAINER)
    usual = np.pad(rows_seen, ((0, 0), (0, 1)), constant_values=plainer)[nearest, None]
    costs = np.linalg.norm(looks - usual, axis=-1) + UNSEEN_COST * (1 - cv2.blur(seen, window))

    # Each row of swatches comes from the nearest row that the photo shows.
    width, height = COARSE
    rows, columns = np.arange(0, height + 1, TILE), np.arange(0, width + 1, TILE)
    in_row = cv2.blur(seen, (2 * TILE, 3)).max(1)
    sources = (
        ROW_COST * abs(rows[:, None] - np.arange(height))
        - np.minimum(in_row / in_row.max(), ROW_SEEN) / ROW_SEEN
    ).argmin(1)
    chance = np.random.default_rng(0).gumbel(0, CHANCE, (len(rows), len(columns) - 1, width))
    chosen = (costs[sources, None] - chance).argmin(-1)
    shifts = np.stack(
        np.broadcast_arrays(np.c_[chosen, chosen[:, 0]] - columns, (sources - rows)[:, None]), -1
    )

    zoom = photo.shape[1] / width
    x, y = (np.arange(one) for one in photo.shape[1::-1])
    (column, across), (row, down) = (np.divmod((one + 0.5) / zoom / TILE, 1) for one in (x, y))
    pixels = np.stack(np.meshgrid(x, y), -1).astype(np.int16)
    shifts = (shifts * zoom).astype(np.int16)

    def layer(below: int, right: int) -> Pixels:
        moved = shifts.take(row.astype(int) + below, 0).take(column.astype(int) + right, 1)
        return np.asarray(
            cv2.remap(photo, pixels + moved, None, cv2.INTER_NEAREST, None, cv2.BORDER_REFLECT),
            np.uint8,
        )

    overlap = Ramp(0.15, 0.85)
    upper, lower = (_mixed(layer(one, 0), layer(one, 1), overlap(across)[None]) for one in (0, 1))
    return _mixed(upper, lower, overlap(down)[:, None])
