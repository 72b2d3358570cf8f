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
from .thickness import continued
from .views import PIXEL, View

# Lengths are metres.
# Between the skin and the thinnest hair. The neck needs more, as it turns under the hair.
CLEARANCE = 0.0012 + 0.003 * Ramp(-0.08, -0.11)(chart.ORIGINS[..., 1])
USUAL_THICKNESS, THINNEST, THICKEST = 0.012, 0.002, 0.11
# The hair has its full thickness this far inside its edge: sooner where it hangs, and later at a
# tapered nape.
RISE, NAPE_RISE = 0.012, 0.025 * Ramp(115, 155)(chart.AROUND)
RISE_PER_THICKNESS = 0.3 + 0.45 * Ramp(0.17, 0.11)(chart.ARC) * Ramp(20, 70)(chart.AROUND)
BLUNT = 0.013  # hanging hair stays full down to its hem, as if its edge were this much lower
# Where the hair's outline is hidden, by how far from the crown that is.
THICKEST_UNSEEN = (0.1, 0.2), (0.04, 0.09)
# At these heights hair thins out towards a bald crown, as if its edge were this much nearer.
THINNING, NEAR_CROWN = 0.55, Ramp(0.03, 0.06)
ROUNDS = 3  # of fitting: each finds anew where the surface comes closest to the outline
DEPTHS = np.arange(-0.13, 0.13, 0.006)  # tried along a ray through the outline, from the origin's
DEEPEST_MISS = 0.03  # an outline that crosses the surface further inside is an edge that lies on it
# The cosine between a cell's ray and the camera's. A slanted ray would need a great length to reach
# the outline.
SQUARE = Ramp(0.7, 0.4)
LEAST_RISE = 0.3  # nearer to the hair's edge, a cell cannot be what makes the outline
OUTSIDE = 0.02  # the farthest that distances outside the edge are measured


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
    points = chart.points_of(floor)
    from_edge = _edge_distances(points, coverage)
    if cut.bald_crown:
        from_edge *= 1 - THINNING * NEAR_CROWN(points[..., 1]) * (from_edge > 0)
    drop = BLUNT / chart.CELL * Ramp(0.0, -0.04)(chart.ORIGINS[..., 1:2])
    longer = np.maximum(coverage, chart.read(coverage, chart.PLACES - chart.OUTWARDS * drop))
    full = _edge_distances(points, longer) if cut.hangs else from_edge
    outlines = [_outline(view) for view in views]
    thickness, usual = np.full_like(floor, USUAL_THICKNESS), USUAL_THICKNESS
    for _ in range(ROUNDS):
        rise = _rise(full, thickness, cut)
        measures = [_measure(*one, floor, thickness, rise) for one in outlines]
        summed, weight = np.sum(measures, axis=0)
        if weight.sum() > 1:
            thickness, usual = continued(summed / (weight + 1e-9), weight, body, cut.tied)
            thickness = thickness.clip(THINNEST, THICKEST)
    radii = floor + thickness * _rise(full, thickness, cut)
    least = np.minimum(floor, body.ears + CLEARANCE)
    for view in [*views, *views]:  # a ray that is slanted to the outline needs a second step
        radii = np.maximum(radii - _excess(view, radii, coverage), least)
    scalp = Ramp(-0.004, 0.004)(body.in_hairline)
    inner = chart.points_of(np.minimum(floor, radii))
    return Mass(chart.points_of(radii), inner, coverage, from_edge, scalp, usual)


def _edge_distances(points: Floats, coverage: Floats) -> Floats:
    """Metres from each of a surface's cells to the edge of its coverage; negative outside."""
    zoom = 3
    fine = cv2.resize(coverage, None, fx=zoom, fy=zoom) > 0.5
    contours = cv2.findContours(fine.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    distances = np.full(coverage.shape, -OUTSIDE, np.float32)
    if contours:
        edge = chart.read(points, (np.vstack(contours)[::2, 0] + 0.5) / zoom - 0.5)
        near = cv2.dilate(coverage, np.ones((5, 5), np.uint8)) > 0.5
        found = KDTree(edge, 32).query(points[near], eps=0.1)[0]
        distances[near] = np.where(coverage[near] > 0.5, found, -np.minimum(found, OUTSIDE))
    return distances


def _rise(from_edge: Floats, thickness: Floats, cut: Cut) -> Floats:
    """The share of its thickness that the hair has: it rounds off towards its edge."""
    run = RISE + RISE_PER_THICKNESS * thickness + NAPE_RISE * (not cut.hangs)
    way = (from_edge / run).clip(0, 1)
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
    misses = np.where(rise > LEAST_RISE, radii - floor - thickness * rise, np.inf)
    at = np.arange(len(misses)), misses.argmin(1)
    needed = ((radii - floor + PIXEL / 2)[at] / rise[at].clip(LEAST_RISE)).clip(THINNEST, THICKEST)
    most = np.interp(chart.read(chart.ARC, places[at]), *THICKEST_UNSEEN)
    needed = np.where(is_end, needed, np.minimum(needed, most))
    weight = rise[at] ** 2 * np.isfinite(misses[at]) * ((radii - floor)[at] > -DEEPEST_MISS / 3)
    # The radii change along the camera's ray by the cosine between it and the cell's.
    weight *= SQUARE(abs(np.gradient(radii, DEPTHS, axis=1)[at]))
    weight *= (misses[at] > -DEEPEST_MISS) & (is_end | (misses[at] > 0))
    column, row = places[at].round().clip(0, chart.CELLS - 1).astype(np.intp).T
    cells = row * chart.CELLS + column
    sums = [np.bincount(cells, one, chart.CELLS**2) for one in (needed * weight, weight)]
    return np.reshape(sums, (2, chart.CELLS, chart.CELLS))


def _excess(view: View, radii: Floats, coverage: Floats) -> Floats:
    """Metres by which the surface has to draw in, to stay off the photo's backdrop."""
    clear = ((view.backdrop > 0.6) & ~view.head).astype(np.uint8)
    outside = cv2.distanceTransform(clear, cv2.DIST_L2, 3) * PIXEL
    excess = (chart.read(outside, view.project(chart.points_of(radii))[0]) - PIXEL).clip(0)
    return chart.blurred(excess * (coverage > 0.5), 1.2 * chart.CELL)
