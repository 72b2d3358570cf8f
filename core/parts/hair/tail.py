"""A ponytail or a bun: a mass of its own behind the head, made of level, elliptical slices."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...arrays import Floats, Mask
from ...ramp import Ramp
from . import chart
from .body import Body
from .cut import UNSEEN_LENGTH, Cut
from .views import View
from .volume import Mass

# Lengths are metres, and heights are above the ear canals.
STEP = 0.004
HEIGHTS = np.arange(0.22, -0.3, -STEP)
BEHIND = np.arange(-0.03, -0.27, -STEP)  # searched in the head's middle plane
ASIDE = np.arange(-0.16, 0.16, STEP)
TURNED = 0.85  # the cosine of the turn from which a photo shows what is behind the head
OFF_THE_HEAD = 0.008  # beyond the hair's usual thickness, from which hair may be a tail
THINNEST = 0.02  # of what is taken for one
EMBEDDED = 0.014  # by which it reaches into the hair on the head
WIDEST = 0.045  # to each side, where no photo shows its width
# The ponytail that a front view implies: at each height, its middle's depth, and its radius.
USUAL_TAIL = np.array(
    [
        (-0.3, -0.15, 0.02),
        (-0.16, -0.135, 0.027),
        (-0.07, -0.12, 0.031),
        (-0.02, -0.125, 0.026),
        (0.01, -0.116, 0.02),
        (0.03, -0.1, 0.01),
    ]
)
BELOW_EARS, NAPE = -0.04, -0.09
EARS_HIDDEN = 0.75  # hair that hides more of an ear is loose
TAPER = Ramp(-0.01, 0.06)  # above the tip
SWING = 0.02  # over which a tail bends to the side
CORE = 0.55  # of its radius, that a tail keeps with no volume


@dataclass(frozen=True, eq=False)
class Tail:
    middles: Floats  # (slices, 3) from the top down
    radii: Floats  # (slices, 2) to the side, and from front to back
    tie: Floats  # (3,) where the hair on the head is gathered into it

    @property
    def length(self) -> float:
        return float(np.ptp(self.middles[:, 1]))


def find_tail(body: Body, cut: Cut, thickness: float, views: Sequence[View]) -> Tail | None:
    """`thickness` is the hair's usual one on the head."""
    if max(cut.over_ears) > EARS_HIDDEN or cut.bald_crown:
        return None
    side = min(views, key=lambda view: abs(view.frontal))
    tail = _from_side(body, cut, thickness, side) if abs(side.frontal) < TURNED else None
    if tail is None and cut.tied:
        tail = _usual_tail(min(cut.ends) - UNSEEN_LENGTH)
    return _widened(tail, views[0]) if tail and views[0].frontal > TURNED else tail


def mass_of(tail: Tail) -> Mass:
    """Its top is in the chart's middle, and its tip on the rim."""
    middles = np.vstack([tail.middles[0], tail.middles, tail.middles[-1]])
    radii = np.pad(tail.radii, ((1, 1), (0, 0)))
    slices = np.column_stack([middles, radii])
    way = np.r_[0, np.cumsum(np.linalg.norm(np.diff(slices, axis=0), axis=1) + 1e-6)]
    along = chart.ARC / (0.9 * chart.RIM) * way[-1]
    x, y, z, wide, deep = (chart.blurred(np.interp(along, way, one), 0.008) for one in slices.T)
    middle = np.dstack([x, y, z])
    out = np.dstack([wide * chart.OUTWARDS[..., 0], 0 * y, deep * chart.OUTWARDS[..., 1]])
    from_tip = (way[-1] - along).astype(np.float32)
    coverage, scalp = Ramp(-0.004, 0.004)(from_tip), Ramp(0.06, 0.03)(along)
    return Mass(middle + out, middle + CORE * out, coverage, from_tip, scalp, float(radii.mean()))


def _hair_at(points: Floats, view: View) -> Mask:
    places, shows = view.project(points)
    return (chart.read(view.hair, places) > 0.5) & shows


def _from_side(body: Body, cut: Cut, thickness: float, view: View) -> Tail | None:
    y, z = np.meshgrid(HEIGHTS, BEHIND, indexing="ij")
    points = np.dstack([0 * y, y, z])
    places, radii = chart.locate(points)
    off_skin = radii - chart.read(body.skin, places)
    beyond = _hair_at(points, view) & (off_skin > (thickness + OFF_THE_HEAD) * (y > BELOW_EARS))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(THINNEST / STEP),) * 2)
    thick = cv2.morphologyEx(beyond.astype(np.uint8), cv2.MORPH_OPEN, disc)
    count, patches, boxes, _ = cv2.connectedComponentsWithStats(thick)
    if count < 2:
        return None
    tail = patches == 1 + boxes[1:, cv2.CC_STAT_AREA].argmax()
    occiput, tip = -z[(off_skin < 0) & (y > 0)].min() + thickness, -z[tail].min()
    if cut.hangs:  # loose hair is wide as well, which a half-turned head shows as depth
        stands_out = tip * np.sqrt(1 - view.frontal**2) > occiput + 2 * THINNEST
    else:
        stands_out = tip > occiput + THINNEST or y[tail].min() < NAPE
    if not stands_out or off_skin[tail].min() > thickness + 2 * THINNEST:
        return None

    rows = tail.any(1)
    front, back = np.where(tail, z, -1)[rows].max(1), np.where(tail, z, 1)[rows].min(1) - STEP
    gap = np.where(tail, off_skin, 1)[rows].min(1)
    touches = (gap < thickness + OFF_THE_HEAD + 2 * STEP) & (HEIGHTS[rows] > BELOW_EARS)
    sunk = (EMBEDDED + OFF_THE_HEAD) * touches
    front, back, sunk = gaussian_filter1d([front, back, sunk], 2, mode="nearest")
    deep, wide = (front + sunk - back) / 2, np.minimum((front + sunk / 2 - back) / 2, WIDEST)
    middles = np.column_stack([0 * deep, HEIGHTS[rows], back + deep])
    # It is tied near the top of the stretch along which it touches the head.
    tie = middles[int(np.quantile(np.flatnonzero(touches), 0.25)) if touches.any() else 0]
    return Tail(middles, np.column_stack([wide, deep]), tie)


def _usual_tail(end: float) -> Tail:
    heights = np.arange(USUAL_TAIL[-1, 0], max(end, USUAL_TAIL[0, 0]), -STEP)
    depth, radius = (np.interp(heights, USUAL_TAIL[:, 0], one) for one in USUAL_TAIL.T[1:])
    radius *= np.sqrt(TAPER(heights - heights[-1]))
    middles = np.column_stack([0 * depth, heights, depth])
    return Tail(middles, np.column_stack([radius, radius]), middles[round(EMBEDDED / STEP)])


def _widened(tail: Tail, view: View) -> Tail:
    """Out to the hair that a front view shows beside the neck."""
    points = tail.middles[:, None] + ASIDE[:, None] * [1, 0, 0]
    hair = _hair_at(points, view) & (points[..., 1] < BELOW_EARS)
    wide, deep = tail.radii.T
    # Where the shoulders hide it, it hangs on as it last showed.
    seen = np.maximum.accumulate([(side * ASIDE * hair).max(1) for side in (-1, 1)], axis=1)
    right, left = gaussian_filter1d(np.maximum(seen, wide.max()), SWING / STEP, mode="nearest")
    # A tail that shows on one side only has swung there, and is little wider for it.
    swing = (left - right) / 2
    wider = wide + np.minimum(left, right) - wide.max() + abs(swing) / 2
    wider = wide + (wider - wide) * TAPER(tail.middles[:, 1] - tail.middles[-1, 1])
    middles = tail.middles + np.outer(1.5 * swing, [1, 0, 0])
    return Tail(middles, np.column_stack([wider, np.maximum(deep, wider / 2)]), tail.tie)
