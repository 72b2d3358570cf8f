"""Which of the chart's cells have hair: as the photos show, and elsewhere as the cut implies."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...arrays import Floats
from ...ramp import Ramp
from . import chart
from .body import Body, draped
from .cut import EARLOBE, Cut
from .views import View

# Lengths are metres, heights are above the ear canals, and angles are degrees round from the nose.
EDGE = Ramp(-0.008, 0.008)  # inside an outline
DEGREE = 0.0014  # round the head
# By height, the angle behind which loose hair hangs: over the ear, and tucked behind it.
FRONT_EDGE = (-0.16, -0.04, 0.0, 0.03, 0.06, 0.08), (76, 76, 74, 66, 56, 46)
TUCKED_EDGE = (-0.12, -0.04, 0.0, 0.035), (90, 100, 114, 110)
BESIDE_FACE = 68  # behind this angle, hair hides little of the face from the front
SLANT = 0.8  # the most that a falling lock moves sideways for each step down
STANDOFF = 0.007  # of loose hair from the cheeks
ON_SHOULDER = (80, 105, 122, 140), (-0.165, -0.18, -0.22, -0.3)  # the lowest, by angle
# By the height at which hair ends in front, that at which it ends behind. What lies on the chest
# has the shorter way.
BACK_HEM = (-0.34, -0.24, -0.19, -0.13, 0.0), (-0.3, -0.2, -0.145, -0.135, -0.01)
UNEVEN = 0.05  # the share of their length by which long locks differ
EAR_TOP, EAR_BOTTOM, CHIN = 0.035, -0.04, -0.085
# A bald crown's edge is at this quantile of the heights of the hair that shows, within these, and
# dips by these at each angle.
HORSESHOE_QUANTILE, HORSESHOE = 0.9, (0.08, 0.112)
HORSESHOE_DIP = (45, 80, 110, 145, 180), (0.012, 0, 0.002, 0.016, 0.03)

FACING = Ramp(0.2, 0.55)  # the cosine towards the camera from which a cell's pixel is its own
MIRROR_WEIGHT = 0.25
CARRY = 0.011  # how far a photo's difference from the usual hairline is carried on
# The parser's word is not taken for these parts of the scalp, where all who have hair have some.
ALWAYS_GROWS = Ramp(0.008, 0.02)  # inside the usual hairline, behind the ears


def by_side(pair: tuple[float, float]) -> Floats:
    return pair[0] + (pair[1] - pair[0]) * chart.LEFT


def floor_of(body: Body, cut: Cut) -> Floats:
    """Metres along the rays to where hair of no thickness would lie."""
    heights = chart.points_of(body.skin)[..., 1]
    over_ear = Ramp(-0.015, 0.005)(heights - _ear_hem(cut)) * Ramp(0, 0.3)(by_side(cut.over_ears))
    floor = body.skin + (body.ears - body.skin) * over_ear
    if not cut.hangs:
        return floor
    hanging = Ramp(-30, -5)(chart.AROUND - _front_edge(cut, heights))
    hanging *= Ramp(EARLOBE, 2 * EARLOBE)(_hem(cut))
    off_cheeks = STANDOFF * Ramp(0.07, 0.02)(heights) * Ramp(100, 80)(chart.AROUND)
    hung = floor + (draped(floor + off_cheeks) - floor) * hanging
    return np.maximum(floor, chart.blurred(hung, chart.CELL))


def coverage_of(body: Body, cut: Cut, floor: Floats, views: Sequence[View]) -> Floats:
    """(CELLS, CELLS) from 0 to 1. The hair's edge is at a half."""
    points = chart.points_of(floor)
    seen, weight = _seen(body, points, views)
    below_crown = _horseshoe(points[..., 1], seen * weight) if cut.bald_crown else 1.0
    usual = EDGE(_inside_usual(body, cut, points[..., 1])) * below_crown
    settled = ALWAYS_GROWS(body.in_hairline) * Ramp(95, 115)(chart.AROUND)
    on_ear = Ramp(0.0003, 0.002)(body.ears - body.skin) * (by_side(cut.over_ears) > 0.5)
    weight *= 1 - np.maximum(settled, on_ear) * usual
    excess = (seen - usual) * weight
    borrowed = MIRROR_WEIGHT * (1 - weight)
    excess, total = excess + borrowed * excess[:, ::-1], weight + borrowed * weight[:, ::-1]
    guess = usual + chart.blurred(excess, CARRY) / (chart.blurred(total, CARRY) + 0.15)
    coverage = (weight * seen + (1 - weight) * guess).clip(0, below_crown)
    if cut.hangs:
        coverage = _hung(coverage.astype(np.float32), body, cut, points[..., 1])
    else:
        coverage *= Ramp(-0.075, -0.06)(points[..., 1])
    coverage *= Ramp(chart.RIM, chart.RIM - 0.02)(chart.ARC)
    return _rooted(coverage.astype(np.float32), body)


def _ear_hem(cut: Cut) -> Floats:
    bottom = EAR_BOTTOM - 0.022 * Ramp(100, 135)(chart.AROUND)  # it slopes down to the nape
    return EAR_TOP + (bottom - EAR_TOP) * by_side(cut.over_ears)


def _front_edge(cut: Cut, heights: Floats) -> Floats:
    over = Ramp(0.5, 0.9)(by_side(cut.over_ears))
    return over * np.interp(heights, *FRONT_EDGE) + (1 - over) * np.interp(heights, *TUCKED_EDGE)


def _hem(cut: Cut) -> Floats:
    """The height at which hanging hair ends. Behind, it is as long as on its longer side."""
    sides, behind = by_side(cut.ends), Ramp(75, 120)(chart.AROUND)
    hem = sides + (np.interp(min(cut.ends), *BACK_HEM) - sides) * behind
    angles = np.arctan2(chart.FLAT[..., 0], chart.FLAT[..., 1])
    locks = np.sin(11 * angles) + np.sin(19 * angles + 1)
    hem *= 1 + UNEVEN * locks * Ramp(-0.1, -0.2)(hem) * behind
    return np.maximum(hem, np.interp(chart.AROUND, *ON_SHOULDER))


def _inside_usual(body: Body, cut: Cut, heights: Floats) -> Floats:
    """Metres inside the outline that this cut has on most people."""
    behind_temple = (chart.AROUND - np.interp(heights, *FRONT_EDGE)) * DEGREE
    inside = np.maximum(body.in_hairline, np.minimum(behind_temple, heights - _ear_hem(cut)))
    if cut.hangs:
        behind_edge = (chart.AROUND - _front_edge(cut, heights)) * DEGREE
        inside = np.maximum(inside, np.minimum(behind_edge, (heights - _hem(cut)) / 2))
    return inside


def _horseshoe(heights: Floats, hair: Floats) -> Floats:
    """1 below a bald crown, where the `hair` that the photos show goes on round the head."""
    shown = heights[hair > hair.max() / 3]
    top = np.clip(np.quantile(shown, HORSESHOE_QUANTILE) if len(shown) else 0, *HORSESHOE)
    return EDGE(top - np.interp(chart.AROUND, *HORSESHOE_DIP) - heights)


def _seen(body: Body, points: Floats, views: Sequence[View]) -> tuple[Floats, Floats]:
    """How far the photos show hair on each cell, and from 0 to 1 how well they show it."""
    normals, off_scalp = chart.normals_of(points), 1 - EDGE(body.in_hairline + 0.01)
    face = Ramp(62, 50)(chart.AROUND) * off_scalp * (points[..., 1] > CHIN)
    summed, total = np.zeros((2, chart.CELLS, chart.CELLS), np.float32)
    for view in views:
        places, shows = view.project(points)
        hair, known = view.shares(places)
        # The backdrop on the scalp means that the skull was fitted too large, not that it is bare.
        known -= chart.read(view.backdrop, places) * (1 - off_scalp)
        weight = FACING(view.facing(points, normals)) * shows
        # Hair that shows beside the face's outline lies behind the face, and not on it.
        on_head = chart.read(cv2.erode(view.head.astype(np.uint8), np.ones((5, 5))), places)
        weight *= 1 - face * (1 - on_head)
        summed, total = summed + weight * hair, total + weight * known.clip(0)
    return summed / (total + 1e-6), np.minimum(total, 1)


def _hung(coverage: Floats, body: Body, cut: Cut, heights: Floats) -> Floats:
    """With the gaps in each falling lock closed, and without what hangs from nothing."""
    above = below = coverage
    for cells in (1, 2, 4, 4):
        above = np.maximum(above, chart.read(above, chart.PLACES - chart.OUTWARDS * cells))
        below = np.maximum(below, chart.read(below, chart.PLACES + chart.OUTWARDS * cells))
    closed = np.minimum(above, below) * Ramp(-8, 2)(chart.AROUND - BESIDE_FACE)
    coverage = np.maximum(coverage, closed * (by_side(cut.over_ears) > 0.9))
    held = coverage * ((heights > 0) | (body.in_hairline > 0))
    aside = (
        chart.OUTWARDS[..., ::-1] * [1, -1] * (SLANT * (chart.ARC / chart.EQUATOR) ** 2)[..., None]
    )
    ups = [
        (chart.PLACES - 2 * (chart.OUTWARDS + n * aside)).astype(np.float32)
        for n in (-1, -0.4, 0, 0.4, 1)
    ]
    for _ in range(chart.CELLS // 6):
        fallen = np.maximum.reduce([cv2.remap(held, up, None, cv2.INTER_NEAREST) for up in ups])
        held = np.maximum(held, np.minimum(coverage, 1.2 * fallen))
    return chart.blurred(held, 0.6 * chart.CELL)


def _rooted(coverage: Floats, body: Body) -> Floats:
    """Without the patches that do not grow from the scalp."""
    count, patches = cv2.connectedComponents((coverage > 0.5).astype(np.uint8), connectivity=4)
    on_scalp = np.bincount(patches[body.in_hairline > 0], minlength=count)
    on_scalp[0] = 0
    kept = (on_scalp > on_scalp.max() / 20)[patches]
    return coverage * cv2.dilate(kept.astype(np.uint8), np.ones((5, 5), np.uint8))
