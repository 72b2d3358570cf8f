"""Choosing what kind of headwear the photos show, and giving it a mesh."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...arrays import Floats
from ...geometry.mesh import Topology, unit
from ...library.zones import SKULL_CENTRE
from ...shape.shape import Shape
from ...vision import landmarks as lm
from ..lofting import Patch, joined, loft
from .chart import ROWS, block_of
from .fitting import fit_hat, onto_outline
from .hat import CLOTH, GAP, closed, hat_rings
from .kinds import Kind, kind_odds
from .scarf import coverage, cut, draped
from .styles import ALICE_BAND, BEANIE, CAP, HAT, HEADBAND, UPTURNED, VISOR, Style
from .view import STEP, View

AROUND, CROWN_RINGS, BAND_RINGS, BRIM_RINGS = 56, 14, 5, 4
REACH, FIRM = 0.04, 0.12  # of the move from a hat's model onto the outline: see `onto_outline`
UNDERSIDE, LINING = 0.5, 0.1  # the shares that they get of their due in the map
# Hair or scalp lies above this share of a band's upper edge, whose normal has this cosine upwards.
OPEN_TOP, UPWARDS, WIDEST_BAND = 0.5, 0.6, 0.05
# A kind is fitted if its log-odds are this near the best kind's. Its fit then counts by the
# logarithm of its cost, as a ragged outline raises the cost of every kind alike.
IN_THE_RUNNING, FIT_WEIGHT = 2.0, 3.0
RARER = 0.7  # log-odds against the less usual of two styles of a kind
BUTTON = np.array([(0, 0.004), (0.005, 0.0035), (0.008, 0.001), (0.007, -0.002)])  # radius, height


@dataclass(frozen=True, eq=False)
class Form:
    """Headwear before it is painted: a mesh whose UVs are those of the loft through `rings`."""

    topology: Topology
    vertices: Floats
    rings: Floats
    heights: Floats
    style: Style | None  # None for a scarf


def form_of(shape: Shape, views: Sequence[View]) -> Form:
    odds = np.mean([kind_odds(one) for one in views], 0)
    return _scarf(shape, views) if odds.argmax() == Kind.SCARF else _hat(shape, views, odds)


def _scarf(shape: Shape, views: Sequence[View]) -> Form:
    sheet = draped(views, block_of(shape, over_ears=True))
    eyes = shape.library.landmarks[lm.EYES].on(shape.vertices)[:, 1].mean()
    cloth = cut(sheet, coverage(sheet, views, float(eyes)))
    return Form(*joined([[cloth]]), sheet, np.linspace(1, 0, ROWS), None)


def _hat(shape: Shape, views: Sequence[View], odds: Floats) -> Form:
    block = block_of(shape, over_ears=False)
    peaked, brimmed, brimless = odds[[Kind.PEAKED, Kind.BRIMMED, Kind.BRIMLESS]]
    styles = {CAP: peaked, HAT: brimmed, UPTURNED: brimmed - RARER, BEANIE: brimless}
    if _is_band(views[0]):
        styles = {VISOR: peaked - RARER, HEADBAND: brimless, ALICE_BAND: brimless}
    least = max(styles.values()) - IN_THE_RUNNING
    fits = [fit_hat(style, views, block) for style, own in styles.items() if own > least]
    fit = max(fits, key=lambda one: styles[one.style] - FIT_WEIGHT * np.log(one.cost + 1))

    crown = CROWN_RINGS if fit.style.crown else BAND_RINGS
    outside = hat_rings(fit.values[None], fit.style, block, AROUND, crown, BRIM_RINGS)[0]
    outside = block.outside(onto_outline(outside, views, REACH, FIRM), GAP + CLOTH / 2)
    under, lining = closed(outside, fit.style, crown - 1, block)
    rings = np.concatenate([outside, under, lining])
    dues = np.repeat([1, UNDERSIDE, LINING], [len(outside) - 1, len(under), len(lining)])
    downwards = np.cumsum(dues * (np.linalg.norm(np.diff(rings, axis=0), axis=-1).max(1) + 1e-6))
    heights = 1 - np.r_[0, downwards] / downwards[-1]
    patches = [loft(rings, heights), *([_button(rings)] if fit.style is CAP else [])]
    return Form(*joined([patches]), rings, heights, fit.style)


def _button(rings: Floats) -> Patch:
    """On top of a cap, in the cloth that is round it."""
    top, spokes = rings[0, 0], rings[1, :: AROUND // 8] - rings[1].mean(0)
    up = unit(np.cross(spokes[0], spokes[2]))
    button = loft(top + BUTTON[:, :1, None] * unit(spokes) + BUTTON[:, 1:, None] * up)
    return replace(button, uv=button.uv * [1, 0.01] + [0, 0.99])


def _is_band(view: View) -> bool:
    """Whether hair or scalp shows above the headwear, or it is too narrow to have a crown."""
    middle, above = view.project(SKULL_CENTRE + np.outer([0, STEP], [0, 1, 0]))[:, :2]
    upper = view.outline.normals @ unit(above - middle) > UPWARDS
    is_bare = (upper & ~view.outline.free).sum() > OPEN_TOP * upper.sum() > 0
    room = cv2.distanceTransform((view.mask | view.unknown).astype(np.uint8), cv2.DIST_L2, 3)
    return bool(is_bare or 2 * room[view.mask].max() * STEP < WIDEST_BAND)
