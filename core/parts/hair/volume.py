"""The hair's outer surface: out to its outline in each photo, and as full where none shows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.spatial import KDTree

from ...arrays import Floats
from ...ramp import Ramp
from . import chart
from .body import Body
from .cut import Cut
from .views import PIXEL, View

# Lengths are metres.
# Between the skin and the thinnest hair. The neck needs more, as it turns under the hair.
CLEARANCE = 0.0012 + 0.003 * Ramp(-0.08, -0.11)(chart.ORIGINS[..., 1])
USUAL_THICKNESS, THINNEST, THICKEST = 0.012, 0.002, 0.11
# The hair has its full thickness this far inside its edge: sooner where it hangs, and later at a
# tapered nape.
RISE, NAPE_RISE = 0.012, 0.025 * Ramp(115, 155)(chart.AROUND)
RISE_PER_THICKNESS = 0.3 + 0.45 * Ramp(0.17, 0.11)(chart.ARC) * Ramp(20, 70)(chart.AROUND)
BLUNT = 0.013
# Where the hair's outline is hidden, by how far from the crown that is.
THICKEST_UNSEEN = (0.1, 0.2), (0.04, 0.09)
THINNING = 0.55  # hair thins out towards a bald crown, as if its edge were this much nearer
ROUNDS = 3  # of fitting: each finds anew where the surface comes closest to the outline
DEPTHS = np.arange(-0.13, 0.13, 0.006)  # tried along a ray through the outline, from the origin's
DEEPEST_MISS = 0.03  # an outline that crosses the surface further inside is an edge that lies on it
SQUARE = Ramp(0.7, 0.4)  # the cosine between those; a slanted ray needs a great length to reach it
DETAIL, BROAD = 0.006, 0.022  # over which a measured thickness holds, and fades
# Behind, the hair has these shares of its thickness on top, and of what the sides have beyond that.
BEHIND, BEHIND_EXCESS = 0.85, 0.5
WIDEST_GUESS = 0.045  # beyond the thickness on top, where no photo measures the sides
DEPTH_ONLY = 0.7  # of what it has behind or in front beyond that on top, the sides lack
FORWARDS = chart.FLAT[..., 1] / np.maximum(chart.ARC, 0.07)  # 1 in front, -1 behind
CROWNWARD = chart.MIDDLE + (chart.PLACES - chart.MIDDLE) * [1, 0.3]
FULLEST_CROWN = 1.25  # of the usual thickness; more is a topknot
OVER_FACE, ON_SHOULDERS = 0.01, 0.016  # the thickest that hair is taken to lie there
BESIDE_TAIL = 0.006  # tied hair is at most this much thicker behind than on top


@dataclass(frozen=True, eq=False)
class Mass:
    """A body of hair, as pictures over a chart from whose middle it falls."""

    outer: Floats  # (CELLS, CELLS, 3) its surface
    inner: Floats  # (CELLS, CELLS, 3) the same with no volume
    coverage: Floats  # from 0 to 1; the hair's edge is at a half
    from_edge: Floats  # metres inside that edge; negative outside
    scalp: Floats  # from 0 to 1, where strands take root
    thickness: float  # its usual one, in metres

    @cached_property
    def normals(self) -> Floats:
        return chart.normals_of(self.outer)


def fit_volume(
    body: Body, cut: Cut, floor: Floats, coverage: Floats, views: Sequence[View]
) -> Mass:
    floor = floor + CLEARANCE
    from_edge = edge_distances(chart.points_of(floor), coverage)
    if cut.bald_crown:
        from_edge *= 1 - THINNING * Ramp(0.03, 0.06)(chart.points_of(floor)[..., 1]) * (
            from_edge > 0
        )
    # Hanging hair stays full down to its hem, as if its edge were lower.
    drop = BLUNT / chart.CELL * Ramp(0.0, -0.04)(chart.ORIGINS[..., 1:2])
    longer = np.maximum(coverage, chart.read(coverage, chart.PLACES - chart.OUTWARDS * drop))
    full = edge_distances(chart.points_of(floor), longer) if cut.hangs else from_edge
    outlines = [_outline(view) for view in views]
    thickness, usual = np.full_like(floor, USUAL_THICKNESS), USUAL_THICKNESS
    for _ in range(ROUNDS):
        rise = _rise(full, thickness, cut)
        measures = [_measure(*one, floor, thickness, rise) for one in outlines]
        summed, weight = np.sum(measures, axis=0)
        if weight.sum() > 1:
            thickness, usual = _continued(summed, weight, body, cut.tied)
    radii = floor + thickness * _rise(full, thickness, cut)
    least = np.minimum(floor, body.ears + CLEARANCE)
    for view in [*views, *views]:  # a ray that is slanted to the outline needs a second step
        radii = np.maximum(radii - _excess(view, radii, coverage), least)
    scalp = Ramp(-0.004, 0.004)(body.in_hairline)
    inner = chart.points_of(np.minimum(floor, radii))
    return Mass(chart.points_of(radii), inner, coverage, from_edge, scalp, usual)


def edge_distances(points: Floats, coverage: Floats) -> Floats:
    """Metres from each of a surface's cells to the edge of its coverage; negative outside."""
    zoom = 3
    fine = cv2.resize(coverage, None, fx=zoom, fy=zoom) > 0.5
    contours = cv2.findContours(fine.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    distances = np.full(coverage.shape, -0.02, np.float32)
    if contours:
        edge = chart.read(points, (np.vstack(contours)[::2, 0] + 0.5) / zoom - 0.5)
        near = cv2.dilate(coverage, np.ones((5, 5), np.uint8)) > 0.5
        found = KDTree(edge, 32).query(points[near], eps=0.1)[0]
        distances[near] = np.where(coverage[near] > 0.5, found, -np.minimum(found, 0.02))
    return distances


def _rise(from_edge: Floats, thickness: Floats, cut: Cut) -> Floats:
    """The share of its thickness that the hair has: it rounds off towards its edge."""
    way = (from_edge / (RISE + RISE_PER_THICKNESS * thickness + NAPE_RISE * (not cut.hangs))).clip(
        0, 1
    )
    return chart.blurred(way * (2 - way), 0.6 * chart.CELL) * Ramp(-0.004, 0.004)(from_edge)


def _outline(view: View) -> tuple[Floats, Floats, Floats]:
    """Rays through the hair's outline, as (n, depths) places and radii on the chart.

    Also (n,) whether each is the hair's true end, and not just where it goes out of sight.
    """
    solid = ((view.hair > 0.5) | view.head).astype(np.uint8)
    contours = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    pixels = max(contours, key=len, default=np.zeros((0, 1, 2), int))[:, 0]
    column, row = pixels.T
    near = np.ones((5, 5), np.uint8)
    pixels = pixels[cv2.dilate(view.hair, near)[row, column] > 0.5]
    is_end = cv2.erode(view.known, near)[pixels[:, 1], pixels[:, 0]] > 0.5
    rays, camera = view.rays(pixels), view.camera.position
    depths = (rays @ -camera)[:, None] + DEPTHS
    return (*chart.locate(camera + rays[:, None] * depths[..., None]), is_end)


def _measure(
    places: Floats, radii: Floats, is_end: Floats, floor: Floats, thickness: Floats, rise: Floats
) -> Floats:
    """(2, CELLS, CELLS) the weighted thicknesses that would touch the outline, and the weights."""
    floor, thickness, rise = np.moveaxis(
        chart.read(np.dstack([floor, thickness, rise]), places), -1, 0
    )
    misses = np.where(rise > 0.3, radii - floor - thickness * rise, np.inf)
    at = np.arange(len(misses)), misses.argmin(1)
    needed = ((radii - floor + PIXEL / 2)[at] / rise[at].clip(0.3)).clip(THINNEST, THICKEST)
    most = np.interp(chart.read(chart.ARC, places[at]), *THICKEST_UNSEEN)
    needed = np.where(is_end, needed, np.minimum(needed, most))
    weight = rise[at] ** 2 * np.isfinite(misses[at]) * ((radii - floor)[at] > -DEEPEST_MISS / 3)
    # How far the surface's ray is square to the camera's, from how its radii change along that.
    weight *= SQUARE(abs(np.gradient(radii, DEPTHS, axis=1)[at]))
    weight *= (misses[at] > -DEEPEST_MISS) & (is_end | (misses[at] > 0))
    column, row = places[at].round().clip(0, chart.CELLS - 1).astype(np.intp).T
    cells = row * chart.CELLS + column
    sums = [np.bincount(cells, one, chart.CELLS**2) for one in (needed * weight, weight)]
    return np.reshape(sums, (2, chart.CELLS, chart.CELLS))


def _continued(summed: Floats, weight: Floats, body: Body, tied: bool) -> tuple[Floats, float]:
    """The thickness of every cell, and the usual one on top of the head."""
    measured = summed / (weight + 1e-9)
    on_top = weight * (np.exp(-((chart.ARC / chart.EQUATOR) ** 4)) + 1e-4)
    some = weight > 0
    usual = weighted_median(measured[some], on_top[some])
    if tied:
        behind = Ramp(100, 125)(chart.AROUND) * Ramp(0.04, 0.07)(chart.ARC)
        measured -= behind * (measured - usual - BESIDE_TAIL).clip(0)
    # What a side view shows of the hair's depth says little of its width.
    at_sides = measured - DEPTH_ONLY * (measured - usual).clip(0) * Ramp(0.3, 0.75)(abs(FORWARDS))
    around = chart.ring_means(np.minimum(at_sides, usual + WIDEST_GUESS), weight, 4)
    # A quiff or a topknot is no sign of thick hair behind it.
    broad = chart.ring_means(measured, weight, 7)
    behind = BEHIND * np.minimum(broad, usual) + BEHIND_EXCESS * (broad - usual).clip(0)
    # Seen from the side, hair is flat on top: it keeps the crown's thickness up to the brow.
    on_crown = np.minimum(chart.read(broad, CROWNWARD), FULLEST_CROWN * usual)
    behind = np.maximum(behind, BEHIND * on_crown * Ramp(0.13, 0.06)(chart.ARC))
    guess = around + (behind - around) * Ramp(-0.2, -0.9)(FORWARDS)
    guess += (on_crown - around) * Ramp(0.2, 0.8)(FORWARDS) * Ramp(0.15, 0.11)(chart.ARC)
    over_face = Ramp(0.01, -0.015)(body.in_hairline) * Ramp(70, 35)(chart.AROUND)
    guess -= (guess - OVER_FACE).clip(0) * over_face
    guess -= (guess - ON_SHOULDERS).clip(0) * Ramp(-0.11, -0.19)(chart.ORIGINS[..., 1])
    for reach, doubt in ((BROAD, 0.03), (DETAIL, 0.04)):
        excess = chart.blurred((measured - guess) * weight, reach)
        guess = guess + excess / (chart.blurred(weight, reach) + doubt)
    return guess.clip(THINNEST, THICKEST), usual


def weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)])


def _excess(view: View, radii: Floats, coverage: Floats) -> Floats:
    """Metres by which the surface has to draw in, to stay off the photo's backdrop."""
    clear = ((view.backdrop > 0.6) & ~view.head).astype(np.uint8)
    outside = cv2.distanceTransform(clear, cv2.DIST_L2, 3) * PIXEL
    excess = (chart.read(outside, view.project(chart.points_of(radii))[0]) - PIXEL).clip(0)
    return chart.blurred(excess * (coverage > 0.5), 1.2 * chart.CELL)
