"""The hair's own pixels in a photo: their colour without the light, and the way that they run."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from ...arrays import Floats, Pixels, Values
from ...colour import LUMINANCE
from ...geometry.camera import Camera
from ...geometry.mesh import unit
from ...ramp import Ramp
from ...vision.labels import Label
from .views import PIXEL, View

TEXEL = 0.0007  # metres
COARSE = 3  # texels to a pixel of the maps that vary slowly
MARGIN = 4  # pixels of the view, round its hair
SURELY_HAIR = Ramp(0.6, 0.9)
# Metres inside the hair's outline. Nearer to it, the backdrop shows through and rim lights shine.
CLEAR_OF_EDGE = Ramp(0.001, 0.006)
BLACK = 12.0  # codes added before colours are compared, as the darkest are mostly noise
SHADING = 0.016  # metres: the light varies over longer distances than this, and locks over shorter
SHADING_REMOVED = 0.65  # the rest may be the hair's own, such as dark roots
# By how much more red than blue the hair has, the quantile of its brightness that is taken for its
# own. Black and grey hair are lightened by their sheen, and fair hair is darkened by its shade.
OWN_QUANTILE = (5, 35), (0.3, 0.6)
LEAST_GAINS = 0.85, 0.4  # below the crown, where a light patch may be a dyed lock, and on it
# If the sides are this dark beside the rest, a short crop mirrors a lamp all over its crown.
TOP_LIT, CROWN = Ramp(0.75, 0.55), np.array([(0, 0.06, 0.0), (0, 0.11, 0)])
SHEEN, SHEEN_REMOVED = 1.35, 0.6  # a patch that is this much brighter than that mirrors a lamp
DYED = 1.45  # hair with this much more green or blue than red does not just mirror the sky
# From the logarithms of red, green and blue to brightness and two hues.
OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0, -1, 1]], np.float32)
LEAST_DEVIATIONS = np.array([0.08, 0.025, 0.025], np.float32)  # of those, as in any photo's noise
# Near the outline, a pixel that is this many deviations nearer to the backdrop's colour shows it.
OWN_COLOUR, NEAR_OUTLINE = Ramp(2.8, 1.6), Ramp(0.04, 0.025)
NEAR_HAIRLINE = Ramp(0.016, 0.008)  # further inside, a strange hue is a dyed lock
GRAIN, LOCK = 0.002, 0.009  # metres over which directions are averaged
NOISE = 2e-4  # the squared change of brightness from one texel to the next that means nothing


@dataclass(frozen=True, eq=False)
class Picture:
    view: View
    camera: Camera
    colours: Pixels  # (height, width, 3), evenly lit, and continued over what is not hair
    trust: Floats  # coarse, from 0 to 1: the pixel is hair and nothing else
    broad: Floats  # coarse: `colours` without its strands and locks
    # Coarse: the cosine and sine of twice the strands' angle, times how clearly they show.
    grain: Floats
    disorder: float  # from 0 where neighbouring strands run alike to 1 where they run any way
    sharpness: float  # from 0 to 1, how well single strands show

    def places(self, points: Floats) -> Floats:
        """(..., 3) points -> (..., 2) places in `colours`."""
        return (
            self.camera.project(points.reshape(-1, 3))[:, :2].reshape(*points.shape[:-1], 2) - 0.5
        )


def coarse_places(places: Floats) -> Floats:
    return (places + 0.5) / COARSE - 0.5


def picture_of(view: View) -> Picture | None:
    """None if the photo shows no hair."""
    left, top, width, height = cv2.boundingRect((view.hair > 0.5).astype(np.uint8))
    if not width:
        return None
    whole, regions = view.photo_camera, view.sighting.regions
    to_view = view.camera.focal / whole.focal
    corner = whole.centre + (np.array([left, top]) - MARGIN - view.camera.centre) / to_view
    zoom = to_view * PIXEL / TEXEL
    across, down = (int((n + 2 * MARGIN) * PIXEL / TEXEL / COARSE) for n in (width, height))
    camera = whole.cropped(corner, zoom, (across * COARSE, down * COARSE))
    columns, rows = (
        ((np.arange(count) + 0.5) / zoom + start).astype(np.float32)
        for count, start in zip(camera.size, corner, strict=True)
    )
    pixels = view.sighting.pyramid.at(cv2.merge(np.meshgrid(columns, rows)), 1 / zoom)
    hair, behind = (
        regions.warped(regions.of(*labels), corner, zoom / COARSE, (across, down))
        for labels in ((Label.HAIR,), (Label.BACKGROUND, Label.CLOTHES))
    )
    small = cv2.resize(pixels, (across, down), interpolation=cv2.INTER_AREA).astype(np.float32)
    trust = _trust(small, hair, behind)
    if trust.sum() < 1:
        return None
    usual = (small * trust[..., None]).sum((0, 1)) / trust.sum() + BLACK
    if usual.max() < DYED * usual[0]:
        pixels, small = _without_sky(pixels), _without_sky(small)
    gain = _even_light(small, trust, hair, _on_crown(camera, hair.shape))
    codes = cv2.resize(cv2.convertScaleAbs(gain, alpha=64), camera.size)
    colours = cv2.multiply(pixels, cv2.merge([codes] * 3), scale=1 / 64)
    small *= gain[..., None]
    broad = _mean_around(small, trust, LOCK)
    return Picture(view, camera, colours, trust, broad, *_grain(pixels, trust))


def _mean_around(values: Floats, weights: Floats, metres: float) -> Floats:
    side = 2 * round(1.2 * metres / TEXEL / COARSE) + 1

    def blurred(one: Floats) -> Floats:
        return np.asarray(cv2.blur(cv2.blur(one, (side, side)), (side, side)))

    weights = (weights + 1e-5).astype(np.float32)
    weights = weights if values.ndim == 2 else cv2.merge([weights] * values.shape[2])
    return blurred(values * weights) / blurred(weights)


def _trust(small: Floats, hair: Floats, behind: Floats) -> Floats:
    """`behind` is how far each pixel is what may show through the hair: backdrop or clothes."""
    inside = cv2.distanceTransform((hair > 0.5).astype(np.uint8), cv2.DIST_L2, 3)
    inside = (inside - 0.5) * TEXEL * COARSE
    # Of a thin fringe round a bald crown, the middle has to do.
    inside *= max(1.0, CLEAR_OF_EDGE.one / max(float(inside.max()), 1e-4))
    trust = SURELY_HAIR(hair / max(float(hair.max()), 0.5)) * CLEAR_OF_EDGE(inside)
    if not (core := trust > 0.5 * trust.max()).any():
        return trust
    # Brightness and two hues, each in the hair's own deviations from its usual value.
    logs = cv2.transform(np.log(small + BLACK), OPPONENTS)
    off = logs - np.median(logs[core], axis=0)
    off /= 1.5 * np.median(abs(off[core]), axis=0) + LEAST_DEVIATIONS
    backdrop = _mean_around(off, behind, SHADING)
    towards = unit(backdrop)
    like_behind = np.maximum(
        (off * towards).sum(2), (off[..., 1:] * unit(towards[..., 1:])).sum(2)
    ) * NEAR_OUTLINE(inside)
    # What is further from the hair's colour than the backdrop is cannot be a mix of the two.
    like_behind *= np.linalg.norm(off, axis=2) < 1.5 * np.linalg.norm(backdrop, axis=2)
    strange = np.linalg.norm(off[..., 1:], axis=2) * NEAR_HAIRLINE(inside)
    own = OWN_COLOUR(np.maximum(like_behind, strange / 1.5)).astype(np.float32)
    return np.asarray(
        trust * cv2.blur(cv2.erode(own, np.ones((2, 2), np.uint8)), (3, 3)), np.float32
    )


def _without_sky(colours: Values) -> Values:
    """No hair that grows is greener or bluer than it is red."""
    return cast(Values, cv2.min(colours, cv2.merge([cv2.extractChannel(colours, 0)] * 3)))


def _on_crown(camera: Camera, shape: tuple[int, ...]) -> Floats:
    """Over the coarse pixels: 0 at the sides of the head and lower, easing to 1 on its top."""
    (x, y), (top_x, top_y) = coarse_places(camera.project(CROWN)[:, :2])
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    rise = (columns - x) * (top_x - x) + (rows - y) * (top_y - y)
    return Ramp(0, 1)(rise / ((top_x - x) ** 2 + (top_y - y) ** 2 + 1e-6))


def _even_light(small: Floats, trust: Floats, hair: Floats, on_crown: Floats) -> Floats:
    """The gain that takes out broad light and shade."""
    brightness, sides = small @ LUMINANCE, (hair > 0.6) & (on_crown < 0.5)
    broad = _mean_around(brightness, trust, SHADING) + BLACK
    sure = trust > 0.5 * trust.max()
    warmth = np.median(small[sure, 0] - small[sure, 2])
    own = np.quantile(brightness[sure], np.interp(warmth, *OWN_QUANTILE)) + BLACK
    at_sides = np.quantile(brightness[sides], 0.4) + BLACK if sides.sum() > 20 else own
    top_lit = TOP_LIT(at_sides / own) * (sides.sum() < sure.sum() / 2)
    own += top_lit * (at_sides - own)
    gain = (own / broad) ** (SHADING_REMOVED + (1 - SHADING_REMOVED) * top_lit)
    patches = gain * (_mean_around(brightness, trust, LOCK / 2) + BLACK)
    gain *= np.minimum(SHEEN * own / patches, 1) ** SHEEN_REMOVED
    return np.asarray(gain.clip(np.interp(on_crown, (0, 1), LEAST_GAINS), 2), np.float32)


def _grain(pixels: Pixels, trust: Floats) -> tuple[Floats, float, float]:
    """From the structure tensor, of the brightness's logarithm so that dark hair counts too."""
    logs = np.log(np.arange(256, dtype=np.float32) + BLACK)
    grey = cv2.LUT(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), logs)
    x, y = (cv2.Scharr(grey, -1, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    # Strands run across the gradient, which turns the doubled angle by half a circle.
    xx, yy = x * x, y * y
    tensor = cv2.resize(
        cv2.merge([yy - xx, -2 * x * y, xx + yy]), trust.shape[::-1], interpolation=cv2.INTER_AREA
    )
    fine = _mean_around(tensor, trust, GRAIN)
    grain = fine[..., :2] / (fine[..., 2:] + NOISE)
    clarity = np.linalg.norm(grain, axis=2)
    agreed = np.linalg.norm(_mean_around(grain, trust, LOCK), axis=2)
    disorder = 1 - (agreed * trust).sum() / ((clarity * trust).sum() + 1e-6)
    return grain, float(disorder), float((clarity * trust).sum() / trust.sum())
