"""Finding the landmarks' places on a head, by rendering it and detecting them."""

from typing import cast

import numpy as np

from ...arrays import Floats, Ints, Mask, Values
from ...colour import to_srgb
from ...geometry.alignment import multiquadric
from ...geometry.camera import FRONT, Camera
from ...geometry.mesh import SurfacePoints, unit, vertex_normals
from ...geometry.raster import Fragments, rasterise
from ...geometry.surface import closest_points, distance_along
from ...vision import landmarks as lm
from ...vision.faces import Face, find_faces
from ...vision.photo import Photo

SIZE = 1024
PIXEL = 0.3e-3  # metres
DISTANCE = 1.5  # metres, as for a studio portrait
CAMERA = Camera(
    FRONT, np.array([0, 0, DISTANCE]), DISTANCE / PIXEL, np.full(2, SIZE / 2), (SIZE, SIZE)
)
SKIN = np.array([0.62, 0.40, 0.31])
LIGHTS = ((0.0, 0.5, 1.0), (0.5, 0.4, 1.0), (-0.5, 0.4, 1.0), (0.0, 1.0, 1.0))
TRACK_STEPS = 10
TEAR_DUCT = 0.002  # metres


def detect_on(
    vertices: Floats, triangles: Ints, colours: Floats, camera: Camera, light: Floats
) -> Face | None:
    """The face that the detector sees in a render with these (vertices, 3) linear colours."""
    fragments = rasterise(camera.project(vertices), triangles, camera.size)
    lit = 0.3 + 0.8 * (vertex_normals(vertices, triangles) @ unit(light)).clip(0)
    picture = fragments.image(fragments.interpolate(colours * lit[:, None], triangles), 0.1)
    return next(iter(find_faces(Photo("render", to_srgb(picture)))), None)


def detected_points(vertices: Floats, triangles: Ints, colours: Floats) -> Floats | None:
    """(478, 3) in `CAMERA`'s pixels: the mean over several lights, or None without a face."""
    faces = [detect_on(vertices, triangles, colours, CAMERA, np.array(light)) for light in LIGHTS]
    found = [face.points for face in faces if face]
    return np.mean(found, axis=0) if found else None


def lifted(points: Floats, vertices: Floats, triangles: Ints) -> Floats:
    """Detected points in the head frame, at the detector's own depths, levelled with the mesh."""
    fragments = rasterise(CAMERA.project(vertices), triangles, CAMERA.size)
    depth = _at(fragments.image(fragments.depth, np.nan), points)
    return _unproject(points, points[:, 2] * PIXEL + np.nanmedian(depth - points[:, 2] * PIXEL))


def anchor(
    points: Floats, vertices: Floats, triangles: Ints, skin: Mask, outer: Mask
) -> SurfacePoints:
    """Fix the 468 detected points to the `skin` triangles, the lids and lips on their very edges.

    `outer` marks the skin's triangles that are not hidden inside the head.
    """
    fragments = rasterise(CAMERA.project(vertices), triangles, CAMERA.size)
    in_space = lifted(points, vertices, triangles)[: lm.MESH_COUNT]
    points = points[: lm.MESH_COUNT, :2]
    is_skin = fragments.image(skin[fragments.triangles], False)
    edges = _lip_edges(points, fragments, vertices, triangles)
    for side in (np.arange(lm.COUNT), lm.MIRROR):
        edges |= _lid_edges(points, is_skin, side[lm.RIGHT_UPPER_LID], side[lm.RIGHT_LOWER_LID])
    if edges:
        # The landmarks around an edge go with it, and those further off stay.
        moved, places = list(edges), np.array(list(edges.values()))
        apart = np.linalg.norm(points[:, None] - points[moved], axis=2).min(1)
        still = points[apart > 0.009 / PIXEL]
        shifts = np.vstack([places - points[moved], np.zeros_like(still)])
        points = points + multiquadric(np.vstack([points[moved], still]), shifts, points, 20, 0.1)
        points[moved] = places

    index: Ints = _at(fragments.image(np.arange(len(fragments.pixels)), -1), points)
    hit = _at(is_skin, points)
    hit[lm.OUTLINE] = False  # the skin is edge-on there, so the detector's depth places them better
    # A ray through parted lips, a nostril or past a fold meets skin far behind the landmark.
    depth = _at(fragments.image(fragments.depth, np.nan), points)
    behind = depth - (DISTANCE - in_space[:, 2])
    around = np.argsort(np.linalg.norm(points[:, None] - points, axis=2), axis=1)[:, :14]
    usual = np.nanmedian(behind[around], axis=1)
    hit &= behind < usual + 0.005
    in_space = _unproject(points, DISTANCE - in_space[:, 2] + usual)
    near = closest_points(vertices, triangles[outer], in_space)
    return SurfacePoints(
        np.where(hit[:, None], triangles[fragments.triangles[index]], near.vertices),
        np.where(hit[:, None], fragments.weights[index], near.weights),
    )


def outline_tracks(anchors: Floats, vertices: Floats, triangles: Ints) -> SurfacePoints:
    """For each outline landmark, `TRACK_STEPS` places from it towards the middle of the face.

    Seen from an angle, the face's outline crosses the track somewhere along it.
    """
    fragments = rasterise(CAMERA.project(vertices), triangles, CAMERA.size)
    starts = anchors[lm.OUTLINE]
    # Cheeks and temples run level, and the jaw rises towards the mouth.
    inner = starts * [0.45, 1, 1]
    inner[:, 1] += 0.45 * (anchors[lm.LOWER_INNER_LIP[5], 1] - starts[:, 1]).clip(0)
    seen = CAMERA.project(inner)
    depth = _at(fragments.image(fragments.depth, np.nan), seen)
    ends = _unproject(seen, np.where(np.isnan(depth), seen[:, 2], depth))
    chords = np.linspace(starts, ends, TRACK_STEPS, axis=1)
    return closest_points(vertices, triangles, chords.reshape(-1, 3))


def _at(image: Values, points: Floats) -> Values:
    column, row = np.floor(points[:, :2]).astype(np.intp).clip(0, SIZE - 1).T
    return cast(Values, image[row, column])


def _unproject(points: Floats, depth: Floats) -> Floats:
    rays = np.column_stack([(points[:, :2] - CAMERA.centre) / CAMERA.focal, np.ones(len(points))])
    return (rays * depth[:, None] - CAMERA.translation) @ CAMERA.rotation


def _spread(points: Floats, line: Ints, left: int, right: int) -> Ints:
    """The columns of a line of landmarks, once it is stretched to reach from left to right."""
    x = points[line, 0]
    return np.interp(x, [x.min(), x.max()], [left, right]).round().astype(np.intp)


def _lid_edges(points: Floats, is_skin: Mask, upper: Ints, lower: Ints) -> dict[int, Floats]:
    """Where the skin ends around the eye's opening; nothing where the eye is only sculpted."""
    margin = int(0.006 / PIXEL)
    left, top = points[np.r_[upper, lower]].min(0).astype(int) - margin
    right, bottom = points[np.r_[upper, lower]].max(0).astype(int) + margin
    opening = ~is_skin[top:bottom, left:right]
    columns = np.flatnonzero(opening.any(0))
    if len(columns) < 0.012 / PIXEL:
        return {}
    # The inner corner of the eye is flesh, so it lies beyond the opening.
    corners = points[upper[[0, -1]], 0] - left
    inner_is_right = corners[1] > corners[0]
    ends = np.array([columns[0] - 1, columns[-1] + 1])
    ends[int(inner_is_right)] += int(TEAR_DUCT / PIXEL) * (1 if inner_is_right else -1)
    edges = {}
    for line, end, step in ((upper, 0, -1), (lower, -1, 1)):
        for index, column in zip(line, _spread(points, line, *ends), strict=True):
            rows = np.flatnonzero(opening[:, columns[abs(columns - column).argmin()]])
            row = rows.mean() if index in (line[0], line[-1]) else rows[end] + step
            edges[int(index)] = np.array([left + column, top + row]) + 0.5
    return edges


def _lip_edges(
    points: Floats, fragments: Fragments, vertices: Floats, triangles: Ints
) -> dict[int, Floats]:
    """Where the lips part: there, one pixel down is a long way off along the skin."""
    seen = CAMERA.project(vertices)
    nose = np.argmin(np.linalg.norm(seen[:, :2] - points[lm.NOSE_TIP], axis=1) * PIXEL + seen[:, 2])
    way = np.minimum(distance_along(vertices, triangles, np.array([nose])), 1.0)
    way = fragments.image(fragments.interpolate(way[:, None], triangles)[:, 0], 1.0)
    left, top = points[lm.INNER_LIPS].min(0).astype(int) - int(0.006 / PIXEL)
    right, bottom = points[lm.INNER_LIPS].max(0).astype(int) + int(0.006 / PIXEL)
    parted = abs(np.diff(way[top:bottom, left:right], axis=0)) > 0.002
    columns = np.flatnonzero(parted.any(0))
    if len(columns) < 0.025 / PIXEL:
        return {}
    edges = {}
    for line, end, step in ((lm.LOWER_INNER_LIP, -1, 1), (lm.UPPER_INNER_LIP, 0, 0)):
        for index, column in zip(line, _spread(points, line, columns[0], columns[-1]), strict=True):
            rows = np.flatnonzero(parted[:, columns[abs(columns - column).argmin()]])
            edges[int(index)] = np.array([left + column, top + rows[end] + step]) + 0.5
    return edges
