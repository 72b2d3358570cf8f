"""How wide the rim is and of what colour, from the photo's profile across it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from ...arrays import Floats, Mask
from ...colour import LUMINANCE, decode_srgb
from .outline import Rims
from .styles import DIRECTIONS
from .view import FINEST, View

WIRE = 1.1  # the width of the thinnest rim
ACETATE = 2.5  # a rim this wide is plastic
WIDTHS = np.array([WIRE, 1.5, 2.0, 2.5, 3.0, 3.6, 4.3, 5.0, 6.0, 7.0])
EDGES = np.arange(-2.0, 1.6, FINEST / 2)  # where the rim's outer edge may be, outside the outline
OFFSETS = np.arange(-10.0, 4.1, FINEST)
UPPER, LOWER = DIRECTIONS[:, 1] > 0.6, DIRECTIONS[:, 1] < -0.35
WOBBLE = 0.35  # by which the outline misses the rim, which blurs the profile further
# A lens blurs light and an enlargement blurs sRGB codes, so the profile is fitted in between: on
# the codes to this power.
BLURRED_IN = 1.6
CODES = (30.0, 245.0)  # sRGB of a black and a white frame, unless the photo shows a darker one
# Folds of skin are wide and faint. So a bar may be this many mm wider than a wire for each unit of
# its contrast beyond a fold's, as a share of the codes that are left to black or to white.
WIDTH_PER_CONTRAST, FOLD, LEAST_ROOM = 9.0, 0.22, 50
WIDTH_COST = 0.02  # for each mm, as a share of the misfit: a wire and its shadow look like more
# There is only the lens's edge where the rim darkens less than this many codes times mm, or less
# than these shares of what the top and the bridge do.
RIMLESS, HALF_RIM, BESIDE_BRIDGE = 12.0, 0.15, 0.18
TOP_HEAVY = 2.0  # how much wider the top may be than the bottom. Beyond that it is a brow
SUNGLASSES_RIM = (5.0, 3.8)  # above and below a dark lens, where a dark rim cannot be measured
STANDS_OUT = 30.0  # codes by which a rim must differ from what is beside it to show its colour
# JPEG keeps colour more coarsely than brightness, so a thin line has the skin's hue. At these
# widths over the blur, this much of its saturation is believed.
SATURATION = (1.5, 4.0), (0.4, 1.0)
GUNMETAL = np.array([95.0, 90, 88])  # for one that does not


@dataclass(frozen=True, eq=False)
class Bars:
    """The widths of the rim above and below the lens, 0 where it has none, and its colour."""

    upper: float
    lower: float
    colour: Floats  # (3,) linear


@dataclass(frozen=True, eq=False)
class Bar:
    width: float
    codes: Floats  # (3,) sRGB, before the blur mixed its flanks into it
    contrast: float  # codes from the flank that is more like it
    blur: float

    @property
    def colour(self) -> Floats:
        """(3,) linear, as far as the photo can show it."""
        codes = self.codes if self.contrast > STANDS_OUT else GUNMETAL
        grey, saturation = codes @ LUMINANCE, np.interp(self.width / self.blur, *SATURATION)
        return decode_srgb((grey + (codes - grey) * saturation) / 255)

    @property
    def ink(self) -> float:
        return self.width * self.contrast


def bars_of(rims: Rims, bridge: float, view: View, dark: bool) -> Bars:
    profiles = view.colours(rims.seat, rims.across(OFFSETS)).astype(float)
    seen = view.in_sight(rims.seat, rims.across(np.zeros(1)))[..., 0] > 0.5
    upper, lower = (bar_in(_typical(profiles, seen, arc), view) for arc in (UPPER, LOWER))
    across = over_nose(rims, bridge, view)
    clearest = max(upper, lower, across, key=lambda one: one.contrast)
    # Round dark lenses only the bridge tells a wire frame from a plastic one.
    unmeasured = dark and lower.contrast < STANDS_OUT
    if unmeasured and (across.width >= ACETATE or across.contrast < STANDS_OUT):
        near = abs(OFFSETS + SUNGLASSES_RIM[1] / 2 + view.blur) < 1
        codes = _typical(profiles, seen, UPPER | LOWER)[near].mean(0)
        return Bars(*SUNGLASSES_RIM, decode_srgb(codes / 255))
    bridge_ink = min(across.width, ACETATE) * across.contrast
    if unmeasured:
        widths = across.width, across.width
    elif lower.ink > max(RIMLESS, HALF_RIM * upper.ink, BESIDE_BRIDGE * bridge_ink):
        widths = min(max(upper.width, lower.width), lower.width + TOP_HEAVY), lower.width
    else:
        widths = min(upper.width, WIRE + TOP_HEAVY) * (upper.ink > 2 * RIMLESS), 0.0
    return Bars(*widths, clearest.colour)


def over_nose(rims: Rims, level: float, view: View) -> Bar:
    """The bar that crosses the midline near this y."""
    places = np.stack(np.broadcast_arrays(np.c_[:4.0], level + 1 + OFFSETS), -1)
    return bar_in(view.colours(rims.seat, rims.seat.surface(places)).mean((0, 1)), view)


def _typical(profiles: Floats, seen: Mask, arc: Mask) -> Floats:
    """(OFFSETS, 3) the median profile along an arc, once each is brought to the same level."""
    chosen = profiles[seen & arc] if (seen & arc).any() else profiles[0, arc]
    levels = chosen.mean(1, keepdims=True)
    return np.asarray(np.median(chosen - levels, 0) + np.median(levels, 0)).clip(0)


def bar_in(profile: Floats, view: View) -> Bar:
    """The blurred bar between two sloping flanks that is most like (OFFSETS, 3) codes."""
    blur = float(np.hypot(view.blur, WOBBLE))
    edges, widths = (one.reshape(-1, 1) for one in np.meshgrid(EDGES, WIDTHS))
    outside, inside = ndtr((OFFSETS - edges) / blur), ndtr((edges - widths - OFFSETS) / blur)
    middle = OFFSETS - edges + widths / 2
    terms = np.stack([1 - outside - inside, inside, outside, middle * (inside + outside) / 10], -1)
    light, rows = 255 * (profile / 255) ** BLURRED_IN, terms.swapaxes(1, 2)
    solved = np.linalg.solve(rows @ terms + np.diag([1e-3, 1e-3, 1e-3, 0.1]), rows @ light)
    darkest, palest = 255 * (np.array(CODES) / 255) ** BLURRED_IN
    solved[:, 0] = solved[:, 0].clip(np.minimum(darkest, light.min(0)), palest)
    misfit = (((terms @ solved - light) ** 2).mean((1, 2)) + 1) * (1 + WIDTH_COST * widths[:, 0])
    solved = 255 * (solved.clip(0) / 255) ** (1 / BLURRED_IN)
    bar, flanks = solved[:, 0], solved[:, 1:3]
    one, other = np.moveaxis((bar[:, None] - flanks) * np.sqrt(LUMINANCE), 1, 0)
    contrast = np.linalg.norm([one, other], axis=-1).min(0) * ((one * other).sum(1) > 0)
    around = (flanks @ LUMINANCE).min(1)
    possible = np.where(bar @ LUMINANCE < around, around, 255 - around).clip(LEAST_ROOM)
    widest = WIRE + WIDTH_PER_CONTRAST * (contrast / possible - FOLD).clip(0)
    best = np.where(widths[:, 0] <= widest, misfit, np.inf).argmin()
    return Bar(float(widths[best, 0]), bar[best], float(contrast[best]), blur)
