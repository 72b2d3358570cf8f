"""The headwear's colours: the photo's where it shows them, and more of the same cloth elsewhere."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial import KDTree

from ...arrays import Floats, Mask, Pixels
from ...colour import LUMINANCE
from ...geometry.mesh import unit
from ...geometry.raster import rasterise
from ...geometry.surface import in_sight
from ...ramp import Ramp
from ...vision.labels import Label
from ...vision.masks import spread
from .forms import CROWN_RINGS, Form
from .quilt import COARSE, mixed, quilted
from .scarf import creases
from .styles import CAP
from .view import SQUARE, View, at

GIRTH = 0.62  # metres that U spans, about
FACING = Ramp(0.12, 0.42)  # the cosine towards the camera
SURE = 0.6  # the parser's share from which a pixel gives its colour
INSIDE = Ramp(1.2, 3.0)  # pixels of a view inside the mask, where no backdrop or skin is mixed in
DEPTH_SLACK = 0.008  # metres
# The parser may take some hair or backdrop for headwear, within these pixels of its edge, and
# clothes for a scarf, below this y. A colour there is foreign unless this share of the cloth is
# within this CIE76 of it. Shade changes L, so that counts for less.
NEAR_EDGE, CHIN, RARE, FOREIGN, LAB_WEIGHTS = 7.0, -0.07, 0.05, Ramp(8.0, 14.0), (0.4, 1, 1)
PALETTE = 150  # texels that stand for the cloth
# Light and shade broader than this many coarse texels are evened out, by this share and to within
# these gains. Seams, folds and badges are narrower, and stay.
SHADE_REACH, EVENED, GAINS = 12, 0.7, (0.8, 1.5)
# The photo's tone carries on into the quilt over this many coarse texels, and fades where less than
# this share of them is seen.
JOIN_REACH, JOIN_FADE = 4, 0.15
# The top of a crown shows only near the outline, where the sky lights it and the backdrop mixes in.
# So the quilt takes little from these metres below it, or from where a scarf meets the clothes.
ON_TOP, ON_SHOULDERS, DISTRUST = Ramp(0.04, 0.025), Ramp(-0.11, -0.13), 0.9
PANELS, SEAM_WIDTH, SEAM_SHADE = 6, 0.0018, 0.18  # of a cap; metres; the share of the light lost


def paint_cloth(form: Form, views: Sequence[View], largest: int) -> Pixels:
    """The albedo, twice as wide as high. It is as sharp as the main photo, within `largest`."""
    pixels_round = GIRTH / views[0].shape.cameras[0].metres_per_pixel()
    zoom = max(2, min(round(pixels_round / COARSE[0]), largest // COARSE[0]))
    size, points = (zoom * COARSE[0], zoom * COARSE[1]), _resampled(form.rings, form.heights)
    photo, seen = np.zeros((*size[::-1], 3), np.uint8), np.zeros(COARSE[::-1], np.float32)
    for view in views:
        colours = _projected(points, view, size)
        weight = _seen(points, _coarse(colours), form, view)
        photo, seen = mixed(photo, colours, weight / (seen + weight)), np.maximum(seen, weight)

    photo = _gained(photo, _evening(_coarse(photo), seen))
    small = spread(_coarse(photo), seen).clip(0, 255)
    photo = mixed(cv2.resize(small.astype(np.uint8), size), photo, (3 * seen).clip(0, 1))
    quilt = quilted(photo, seen * _worth_copying(points[..., 1], form))
    apart = _blurred((small - _coarse(quilt)) * seen[..., None], JOIN_REACH)
    apart /= _blurred(seen, JOIN_REACH)[..., None] + JOIN_FADE
    quilt = np.asarray(cv2.add(quilt, cv2.resize(apart, size), dtype=cv2.CV_8U), np.uint8)
    if form.style is CAP:
        quilt = _gained(quilt, _seams(size[0], 1 - form.heights[CROWN_RINGS - 1]))
    if form.style is None:
        quilt = _gained(quilt, creases(points))
    return mixed(quilt, photo, seen)


def _resampled(rings: Floats, heights: Floats) -> Floats:
    """(COARSE, 3) the point of each coarse texel."""
    width, height = COARSE
    rows = np.interp((np.arange(height) + 0.5) / height, 1 - heights, np.arange(len(rings)))
    columns = (np.arange(width) + 0.5) / width * rings.shape[1]
    closed = np.concatenate([rings, rings[:, :1]], 1).astype(np.float32)
    x, y = np.meshgrid(columns.astype(np.float32), rows.astype(np.float32))
    return cv2.remap(closed, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _projected(points: Floats, view: View, size: tuple[int, int]) -> Pixels:
    camera = view.shape.cameras[view.photo]
    pixels = camera.project(points.reshape(-1, 3))[:, :2].reshape(*points.shape[:2], 2)
    spacing = GIRTH / size[0] / camera.metres_per_pixel()
    return view.sighting.pyramid.at(cv2.resize(pixels.astype(np.float32), size), spacing)


def _seen(points: Floats, colours: Floats, form: Form, view: View) -> Floats:
    """(COARSE) from just over 0 to 1: how well the photo shows the cloth at each texel."""
    seen = view.project(points)
    fragments = rasterise(view.project(form.vertices), form.topology.triangles, SQUARE)
    depth = np.minimum(fragments.image(fragments.depth, np.inf), view.head_depth)
    shown = in_sight(seen.reshape(-1, 3), depth, DEPTH_SLACK).reshape(seen.shape[:2])
    sure = view.mask & ~view.unknown & (view.of(Label.HEADWEAR) > SURE)
    room = cv2.distanceTransform(sure.astype(np.uint8), cv2.DIST_L2, 3)
    # A narrow band has a middle too.
    inside = at(room, seen) * max(1.0, INSIDE.one / max(float(room.max()), 1.0))
    normals = unit(np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1)))
    facing = FACING((normals * unit(view.camera.position - points)).sum(-1))
    weight = (shown * facing * INSIDE(inside)).astype(np.float32)
    low = (points[..., 1] < CHIN) & (form.style is None)
    weight *= 1 - _foreign(
        colours, (weight > 0.5) & ~low, (weight > 0) & (low | (inside < NEAR_EDGE))
    )
    # If no texel is well seen, those on the mask stand in.
    return np.minimum(weight, cv2.blur(weight, (3, 3))) + np.float32(1e-6) * (inside > 0) + 1e-9


def _worth_copying(heights: Floats, form: Form) -> Floats:
    doubtful = ON_TOP(heights.max() - heights) * (form.style is None or form.style.crown)
    doubtful += ON_SHOULDERS(heights) * (form.style is None)
    return (1 - DISTRUST * doubtful.clip(0, 1)).astype(np.float32)


def _foreign(colours: Floats, trusted: Mask, judged: Mask) -> Floats:
    """(COARSE) 1 on and round the `judged` texels whose colour the `trusted` hardly have."""
    lab = cv2.cvtColor(cv2.blur(colours, (3, 3)) / 255, cv2.COLOR_RGB2Lab) * LAB_WEIGHTS
    palette, foreign = lab[trusted], np.zeros(judged.shape, np.float32)
    if len(palette) > PALETTE:
        palette = palette[:: len(palette) // PALETTE]
        foreign[judged] = FOREIGN(
            KDTree(palette).query(lab[judged], [int(RARE * len(palette))])[0][:, 0]
        )
    return cv2.blur(cv2.dilate(foreign, np.ones((5, 5), np.uint8)), (3, 3))


def _evening(colours: Floats, seen: Floats) -> Floats:
    """The gain on sRGB codes that takes out most of the light from one side."""
    brightness = np.log(colours @ LUMINANCE + 12)
    broad = _blurred(brightness * seen, SHADE_REACH) / (_blurred(seen, SHADE_REACH) + 1e-6)
    level = (broad * seen).sum(1, keepdims=True) / seen.sum(1, keepdims=True)
    return np.where(seen > 1e-3, np.exp(EVENED * (level - broad)).clip(*GAINS), 1)


def _seams(width: int, crown: float) -> Floats:
    """The gain that draws those between a cap's panels, on the `crown` share of the map."""
    from_seam = abs(((np.arange(width) + 0.5) / width * PANELS + 0.5) % 1 - 0.5) * GIRTH / PANELS
    on_crown = np.arange(COARSE[1]) < crown * COARSE[1]
    return 1 - SEAM_SHADE * np.outer(on_crown, np.exp(-((from_seam / SEAM_WIDTH) ** 2)))


def _gained(picture: Pixels, gain: Floats) -> Pixels:
    gains = cv2.resize(cv2.merge([gain.astype(np.float32)] * 3), picture.shape[1::-1])
    return np.asarray(cv2.multiply(picture, gains, dtype=cv2.CV_8U), np.uint8)


def _coarse(picture: Pixels) -> Floats:
    return cv2.resize(picture, COARSE, interpolation=cv2.INTER_AREA).astype(np.float32)


def _blurred(values: Floats, reach: int) -> Floats:
    side = (2 * reach + 1,) * 2
    return cv2.blur(cv2.blur(values, side), side)
