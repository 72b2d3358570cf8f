"""The colour of the lenses, and how much of the face they let through."""

import numpy as np

from ...arrays import Floats
from ...colour import LUMINANCE, to_linear, to_srgb
from ...material import ALBEDO, ALPHA, Material
from ...vision.labels import Label
from .outline import Rims
from .styles import DIRECTIONS
from .view import View

# A paler one would lay a haze on dark skin.
CLEAR = Material(0.03, 1.5, colour=(0.1, 0.1, 0.11), opacity=0.05, two_sided=True)
INSIDE = np.array([0.3, 0.45, 0.6, 0.72])  # of the way to the outline, where the lens is sampled
CHEEK = np.array([5.0, 8.0, 11.0])  # mm below the outline, where bare skin is
# Eye sockets are darker than cheeks, so lenses are judged by this quantile of their brightness over
# the cheek's. By the share that the parser finds dark, they are tinted below these values.
BRIGHTER, TINTED_BELOW = 0.7, ((0.0, 0.4, 0.7, 0.8), (0.2, 0.4, 0.8, 100))
# Of the face's light that seems to come through, this share does. The rest is the lens's own
# colour. A lens that hides the eyes passes at most the last share.
PASSED, MOST_PASSED = 0.7, (0.45, 0.1)
ROWS = 16  # of the maps, which hold the gradient from the top of the lens to its bottom
UNREFLECTING = 0.35  # the quantile of a lens's brightness that is clear of the lights' reflections


def _parsed_dark(rims: Rims, view: View) -> float:
    """How much of the lenses the parser takes for dark."""
    shares, points = view.sighting.regions.shares, rims.within(INSIDE)
    dark, clear = (
        view.share(shares[one], rims.seat, points).sum() for one in (Label.DARK_LENS, Label.LENS)
    )
    return float(dark / (dark + clear + 1e-6))


def lens_material(rims: Rims, view: View) -> Material:
    """CLEAR itself, unless the lenses are tinted."""
    points, dark = rims.within(INSIDE), _parsed_dark(rims, view)
    colours = to_linear(view.colours(rims.seat, points))
    shown = view.share(view.glasses, rims.seat, points) * view.in_sight(rims.seat, points)
    above = DIRECTIONS[:, 1, None]
    top, bottom = (_typical(colours, shown * (way * above > 0.3)) for way in (1, -1))
    below = rims.across(CHEEK)[DIRECTIONS[:, 1] < -0.5]
    bare = view.share(view.sighting.regions.of(Label.SKIN), rims.seat, below)
    skin = _typical(to_linear(view.colours(rims.seat, below)), bare, 0.5) + 1e-4
    through = _typical(colours, shown, BRIGHTER) @ LUMINANCE / (skin @ LUMINANCE)
    if through > np.interp(dark, *TINTED_BELOW):
        return CLEAR
    seen = np.linspace(top, bottom, ROWS)[:, None]
    passed = np.minimum(PASSED * (seen / skin).min(-1), np.interp(dark, [0.3, 0.8], MOST_PASSED))
    own = (seen - passed[..., None] * skin) / (1 - passed[..., None])
    alpha = np.round(255 * (1 - passed)).astype(np.uint8)
    maps = {ALBEDO: to_srgb(own).repeat(ROWS, 1), ALPHA: alpha.repeat(ROWS, 1)}
    return Material(CLEAR.roughness, CLEAR.ior, maps, two_sided=True)


def _typical(colours: Floats, weights: Floats, quantile: float = UNREFLECTING) -> Floats:
    """(3,) the mean of the colours whose brightness is near a weighted quantile."""
    colours, weights = colours.reshape(-1, 3), weights.ravel() + 1e-6
    order = np.argsort(colours @ LUMINANCE)
    ranks = np.cumsum(weights[order]) / weights.sum()
    near = weights[order] * np.exp(-(((ranks - quantile) / 0.15) ** 2))
    return np.asarray(near @ colours[order] / near.sum())
