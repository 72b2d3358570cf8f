"""Fixing the landmarks that were detected on a clay render to places on the mesh."""

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...geometry.alignment import multiquadric
from ...geometry.mesh import SurfacePoints
from ...geometry.raster import Fragments
from ...geometry.surface import closest_points, distance_along
from ...vision import landmarks as lm
from ..distances import FAR
from .clay import (
    CAMERA,
    DISTANCE,
    PIXEL,
    at_detected_depth,
    depth_at,
    front_view,
    pixels_at,
    unproject,
)

Edges = dict[int, Floats]  # the pixel that each of some landmarks belongs on

# Lengths are in metres.
SEARCH_MARGIN = 0.006  # around the detected lids and lips, for the mesh's own edges
NARROWEST_EYE, NARROWEST_MOUTH = 0.012, 0.025  # a narrower opening is a crack in the mesh
TEAR_DUCT = 0.002
LIP_JUMP = 0.002  # along the skin, between two pixels, where the lips meet
EDGE_REACH = 0.009  # landmarks nearer to an edge than this move with it
EDGE_RBF_WIDTH, EDGE_RBF_SMOOTHING = 20, 0.1  # the width is in pixels

# A ray through parted lips, a nostril or past a fold meets skin far behind the landmark: this much
# further than the rays of this many landmarks around it do.
TOO_DEEP, NEIGHBOURS = 0.005, 14

TRACK_STEPS = 10
TRACK_END = 0.45  # of its start's distance from the midline
TRACK_RISE = 0.45  # of the way up to the lips, for those that start on the jaw


def anchor(
    points: Floats, vertices: Floats, triangles: Ints, skin: Mask, outer: Mask
) -> SurfacePoints:
    """Fix the 468 detected points to the `skin` triangles, the lids and lips on their very edges.

    `outer` marks the skin's triangles that are not hidden inside the head.
    """
    fragments = front_view(vertices, triangles)
    detected_depth = DISTANCE - at_detected_depth(points, fragments)[: lm.MESH_COUNT, 2]
    points = points[: lm.MESH_COUNT, :2]
    is_skin = fragments.image(skin[fragments.triangles], False)
    edges = _lip_edges(points, fragments, vertices, triangles)
    for side in lm.SIDES:
        edges |= _lid_edges(points, is_skin, side[lm.RIGHT_UPPER_LID], side[lm.RIGHT_LOWER_LID])
    points = _onto_edges(points, edges)

    # A landmark goes where its ray meets the skin. Where that fails, it goes to the skin that is
    # nearest to where the detector has it.
    behind = depth_at(fragments, points) - detected_depth
    around = np.argsort(np.linalg.norm(points[:, None] - points, axis=2), axis=1)[:, :NEIGHBOURS]
    usually_behind = np.nanmedian(behind[around], axis=1)
    hit = pixels_at(is_skin, points) & (behind < usually_behind + TOO_DEEP)
    hit[lm.OUTLINE] = False  # the skin is edge-on there
    fragment: Ints = pixels_at(fragments.image(np.arange(len(fragments.pixels)), -1), points)
    in_space = unproject(points, detected_depth + usually_behind)
    nearest = closest_points(vertices, triangles[outer], in_space)
    return SurfacePoints(
        np.where(hit[:, None], triangles[fragments.triangles[fragment]], nearest.vertices),
        np.where(hit[:, None], fragments.weights[fragment], nearest.weights),
    )


def outline_tracks(anchors: Floats, vertices: Floats, triangles: Ints) -> SurfacePoints:
    """For each outline landmark, `TRACK_STEPS` places from it towards the middle of the face.

    Seen from an angle, the face's outline crosses the track somewhere along it.
    """
    starts = anchors[lm.OUTLINE]
    inner = starts * [TRACK_END, 1, 1]
    inner[:, 1] += TRACK_RISE * (anchors[lm.LOWER_LIP_TOP, 1] - starts[:, 1]).clip(0)
    seen = CAMERA.project(inner)
    depth = depth_at(front_view(vertices, triangles), seen)
    ends = unproject(seen, np.where(np.isnan(depth), seen[:, 2], depth))
    chords = np.linspace(starts, ends, TRACK_STEPS, axis=1)
    return closest_points(vertices, triangles, chords.reshape(-1, 3))


def _onto_edges(points: Floats, edges: Edges) -> Floats:
    if not edges:
        return points
    moved, places = list(edges), np.array(list(edges.values()))
    apart = np.linalg.norm(points[:, None] - points[moved], axis=2).min(1)
    still = points[apart > EDGE_REACH / PIXEL]
    centres = np.vstack([points[moved], still])
    shifts = np.vstack([places - points[moved], np.zeros_like(still)])
    points = points + multiquadric(centres, shifts, points, EDGE_RBF_WIDTH, EDGE_RBF_SMOOTHING)
    points[moved] = places
    return points


def _lid_edges(points: Floats, is_skin: Mask, upper: Ints, lower: Ints) -> Edges:
    """Where the skin ends around the eye's opening; nothing where the eye is only sculpted."""
    left, top, right, bottom = _box_around(points[np.r_[upper, lower]])
    opening = ~is_skin[top:bottom, left:right]
    columns = np.flatnonzero(opening.any(0))
    if len(columns) < NARROWEST_EYE / PIXEL:
        return {}
    # The inner corner of the eye is flesh, so it lies beyond the opening.
    first, last = columns[0] - 1, columns[-1] + 1
    if points[upper[-1], 0] > points[upper[0], 0]:
        last += int(TEAR_DUCT / PIXEL)
    else:
        first -= int(TEAR_DUCT / PIXEL)
    edges = {}
    for line, end, step in ((upper, 0, -1), (lower, -1, 1)):
        for index, column, rows in _along(opening, points, line, first, last):
            row = rows.mean() if index in (line[0], line[-1]) else rows[end] + step
            edges[index] = np.array([left + column, top + row]) + 0.5
    return edges


def _lip_edges(points: Floats, fragments: Fragments, vertices: Floats, triangles: Ints) -> Edges:
    """Where the lips meet: there, one pixel down is a long way off along the skin."""
    seen = CAMERA.project(vertices)
    nose = np.argmin(np.linalg.norm(seen[:, :2] - points[lm.NOSE_TIP], axis=1) * PIXEL + seen[:, 2])
    from_nose = np.minimum(distance_along(vertices, triangles, np.array([nose])), FAR)
    from_nose = fragments.image(fragments.interpolate(from_nose[:, None], triangles)[:, 0], FAR)
    left, top, right, bottom = _box_around(points[lm.INNER_LIPS])
    parted = abs(np.diff(from_nose[top:bottom, left:right], axis=0)) > LIP_JUMP
    columns = np.flatnonzero(parted.any(0))
    if len(columns) < NARROWEST_MOUTH / PIXEL:
        return {}
    return {
        index: np.array([left + column, top + rows[end] + step]) + 0.5
        for line, end, step in ((lm.LOWER_INNER_LIP, -1, 1), (lm.UPPER_INNER_LIP, 0, 0))
        for index, column, rows in _along(parted, points, line, columns[0], columns[-1])
    }


def _box_around(points: Floats) -> Ints:
    """Left, top, right and bottom, in pixels."""
    margin = int(SEARCH_MARGIN / PIXEL)
    return np.r_[points.min(0).astype(int) - margin, points.max(0).astype(int) + margin]


def _along(
    gap: Mask, points: Floats, line: Ints, first: int, last: int
) -> list[tuple[int, int, Ints]]:
    """Stretch a line of landmarks from the first column to the last.

    Gives each landmark, its column, and the gap's rows in the nearest column that has any.
    """
    x, filled = points[line, 0], np.flatnonzero(gap.any(0))
    columns = np.interp(x, [x.min(), x.max()], [first, last]).round().astype(np.intp)
    return [
        (index, column, np.flatnonzero(gap[:, filled[abs(filled - column).argmin()]]))
        for index, column in zip(line.tolist(), columns.tolist(), strict=True)
    ]
