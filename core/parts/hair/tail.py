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
WIDEST = 0.055  # to each side, where no photo shows its width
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
    if cut.hangs or max(cut.over_ears) > 0.75 or cut.bald_crown:
        return None
    side = min(views, key=lambda view: abs(view.frontal))
    seen = _from_side(body, thickness, side) if abs(side.frontal) < TURNED else None
    return seen or (_from_front(cut, views[0]) if cut.tied else None)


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


def _from_side(body: Body, thickness: float, view: View) -> Tail | None:
    y, z = np.meshgrid(HEIGHTS, BEHIND, indexing="ij")
    points = np.dstack([0 * y, y, z])
    places, radii = chart.locate(points)
    off_skin = radii - chart.read(body.skin, places)
    hair = _hair_at(points, view)
    beyond = hair & (off_skin > (thickness + OFF_THE_HEAD) * (y > BELOW_EARS))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(THINNEST / STEP),) * 2)
    thick = cv2.morphologyEx(beyond.astype(np.uint8), cv2.MORPH_OPEN, disc)
    count, patches, boxes, _ = cv2.connectedComponentsWithStats(thick)
    if count < 2:
        return None
    tail = patches == 1 + boxes[1:, cv2.CC_STAT_AREA].argmax()
    juts = z[tail].min() < z[(off_skin < 0) & (y > 0)].min() - thickness - THINNEST
    if off_skin[tail].min() > thickness + 2 * THINNEST or not (juts or y[tail].min() < NAPE):
        return None
    rows = tail.any(1)
    front, back = np.where(tail, z, -1)[rows].max(1), np.where(tail, z, 1)[rows].min(1)
    gap = np.where(tail, off_skin, 1)[rows].min(1)
    touches = (gap < thickness + OFF_THE_HEAD + 2 * STEP) & (HEIGHTS[rows] > BELOW_EARS)
    front = front + (EMBEDDED + OFF_THE_HEAD) * touches
    front, back = (gaussian_filter1d(one, 2, mode="nearest") for one in (front, back - STEP))
    deep = (front - back) / 2
    middles = np.column_stack([0 * deep, HEIGHTS[rows], back + deep])
    # It is tied near the top of the stretch along which it touches the head.
    tie = middles[int(np.quantile(np.flatnonzero(touches), 0.25)) if touches.any() else 0]
    return Tail(middles, np.column_stack([np.minimum(1.1 * deep, WIDEST), deep]), tie)


def _from_front(cut: Cut, view: View) -> Tail:
    heights = HEIGHTS[(USUAL_TAIL[-1, 0] > HEIGHTS) & (min(cut.ends) - UNSEEN_LENGTH < HEIGHTS)]
    depth, radius = (np.interp(heights, USUAL_TAIL[:, 0], one) for one in USUAL_TAIL.T[1:])
    y, x = np.meshgrid(heights, ASIDE, indexing="ij")
    hair = _hair_at(np.dstack([x, y, 0 * y + depth[:, None]]), view) & (y < BELOW_EARS)
    right, left = (
        gaussian_filter1d(np.maximum((side * x * hair).max(1), radius), 4, mode="nearest")
        for side in (-1, 1)
    )
    # A tail that shows on one side only has swung there, and is no wider for it.
    right, left = (np.minimum(right, 2.4 * WIDEST - left), np.minimum(left, 2.4 * WIDEST - right))
    tip = np.sqrt(Ramp(-0.01, 0.06)(heights - heights[-1]))
    wide = np.maximum((left + right) / 2, radius) * tip
    middles = np.column_stack([(left - right) / 2, heights, depth])
    return Tail(middles, np.column_stack([wide, np.sqrt(wide * radius * tip)]), middles[3])
