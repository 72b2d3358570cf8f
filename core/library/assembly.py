"""From a source's heads to a library: landmarks, parts, missing anatomy and UVs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..arrays import Floats, Ints, Mask
from ..errors import InputError
from ..geometry.alignment import align, smoothstep
from ..geometry.mesh import Part, SurfacePoints, Topology, unit, vertex_normals
from ..geometry.surface import closest_points, depth_map, distance_along, edge_graph, openness
from ..manifold.lle import embed
from ..manifold.neighbourhoods import Adaptive
from ..vision import landmarks as lm
from . import anatomy, calibration
from .format import Library
from .layout import lay_out
from .obj import SourceMesh

MOST_MODES = 150
EYE_RADIUS = 0.0135  # metres; head models wrap their lids round a ball a little over life size
LIP_THICKNESS = 0.0095  # metres of lip and cheek, at least, in front of the teeth
GIVE = np.array([0, 0, 0.7])
LOWER_JAW = np.array([152, 148, 377, 176, 400, 149, 378, 150, 379, 136, 365, 175, 171, 396])
EARS = np.array([234, 454])  # the landmarks just in front of them
LIP_COLOUR = np.array([0.42, 0.14, 0.13])


@dataclass(frozen=True, eq=False)
class Source:
    """Heads in metres, upright, facing +Z. Head i is `mesh.vertices + samples[i] @ basis`."""

    mesh: SourceMesh
    basis: Floats  # (modes, vertices, 3)
    samples: Floats  # (samples, modes)
    expressions: Mapping[str, Floats] = field(default_factory=dict)
    indices: Ints | None = None  # each vertex's number in its first home, if not its own
    lips: Floats | None = None  # (vertices,) 1 on the red of the lips, where the source says


@dataclass(frozen=True, eq=False)
class _Addition:
    piece: anatomy.Piece
    follows: SurfacePoints  # it moves with these points from head to head
    on_jaw: bool = False


def assemble(source: Source) -> Library:
    source = _centred(source)
    mesh, vertices = source.mesh, source.mesh.vertices
    whole = Topology(mesh.corners, mesh.sizes, np.zeros(0), np.zeros(len(mesh.sizes), np.intp))
    pieces = csgraph.connected_components(edge_graph(vertices, whole.triangles))[1]
    skin = (
        pieces == pieces[np.argmax(vertices[:, 2] - abs(vertices[:, 0]) - abs(vertices[:, 1]) / 9)]
    )
    skin_triangles = whole.triangles[skin[whole.triangles[:, 0]]]

    exposure = openness(vertices, skin_triangles)
    colours = calibration.SKIN * exposure[:, None] ** 1.5
    if source.lips is not None:
        colours += (LIP_COLOUR * exposure[:, None] - colours) * source.lips[:, None]
    rough = calibration.lifted(_detect(vertices, skin_triangles, colours), vertices, skin_triangles)
    eyes = _eyeballs(rough, vertices, skin_triangles, pieces)
    with_eyes, triangles, colours = _with_eyes(vertices, skin_triangles, colours, eyes)
    on_skin = np.arange(len(triangles)) < len(skin_triangles)
    outer = np.r_[exposure[skin_triangles].max(1) > 0.2, np.zeros((~on_skin).sum(), bool)]
    points = _detect(with_eyes, triangles, colours)
    landmarks = calibration.anchor(points, with_eyes, triangles, on_skin, outer)
    places = landmarks.on(vertices)
    tracks = calibration.outline_tracks(places, vertices, triangles[outer])

    lining = skin & _mouth_lining(vertices, skin_triangles, places, exposure)
    parts = _parts(mesh, pieces, skin, lining, places)
    lids = landmarks[lm.RIGHT_EYE], landmarks[lm.MIRROR[lm.RIGHT_EYE]]
    additions = [_Addition(eye, lid) for eye, lid in zip(eyes, lids, strict=False)]
    if Part.TEETH not in parts and (lining.any() or "jawOpen" in source.expressions):
        additions += _dentures(vertices, skin_triangles, landmarks)

    kept = np.repeat(parts >= 0, mesh.sizes)
    used, corners = np.unique(mesh.corners[kept], return_inverse=True)
    number = np.zeros(len(vertices), np.intp)
    number[used] = np.arange(len(used))
    mean = np.vstack([vertices[used], *(one.piece.vertices for one in additions)])
    added = len(mean) - len(used)
    origin = places[EARS].mean(0) - np.array([0, 0.005, 0.015])  # between the ear canals
    origin[0] = np.median(places[lm.MIDLINE, 0]) if abs(origin[0]) > 0.001 else 0
    mean -= origin
    exposure = np.r_[exposure[used], np.zeros(added)]
    uv = None if mesh.uv is None else mesh.uv[kept]
    own = Topology(corners, mesh.sizes[parts >= 0], np.zeros((kept.sum(), 2)), parts[parts >= 0])
    ears = _ears(mean, number[skin_triangles])
    topology = lay_out(mean, own, uv, [one.piece for one in additions], exposure, ears)

    def carried(offsets: Floats, key: str | None = None) -> Floats:
        moved = [_carry(one, vertices, offsets, landmarks, key) for one in additions]
        return np.vstack([offsets[used], *moved])

    # Where a head stands is no part of its shape: each has its origin between its ears.
    modes = [carried(mode) - landmarks[EARS].on(mode).mean(0) for mode in source.basis]
    basis, samples = _principal(np.array(modes), source.samples)
    rule = Adaptive()
    # The samples' principal coordinates keep their distances, and stand in for the vertices.
    spread = np.linalg.norm(basis.reshape(len(basis), -1), axis=1)
    expressions = {name: carried(key, name) for name, key in source.expressions.items()}
    return Library(
        topology,
        mean,
        basis,
        samples,
        embed(samples * spread, min(rule.dimensions, len(samples) - 1), rule),
        expressions,
        SurfacePoints(number[landmarks.vertices], landmarks.weights),
        SurfacePoints(number[tracks.vertices], tracks.weights),
        closest_points(mean, number[skin_triangles], mean * [-1.0, 1, 1]),
        exposure,
        ears,
        np.r_[used if source.indices is None else source.indices[used], np.full(added, -1)],
    )


def _centred(source: Source) -> Source:
    """The same heads about their mean, with the face in the middle of the calibration's picture."""
    middle = source.samples.mean(0)
    vertices = source.mesh.vertices + np.tensordot(middle, source.basis, 1)
    high = vertices[vertices[:, 1] > vertices[:, 1].max() - 0.18]
    vertices = vertices - high[high[:, 2].argmax()] + [0, -0.01, 0.1]
    vertices[:, 0] -= np.median(high[:, 0]) - high[high[:, 2].argmax(), 0]
    mesh = replace(source.mesh, vertices=vertices)
    return replace(source, mesh=mesh, samples=source.samples - middle)


def _detect(vertices: Floats, triangles: Ints, colours: Floats) -> Floats:
    points = calibration.detected_points(vertices, triangles, colours)
    if points is None:
        raise InputError("no face was found on the mean of these meshes")
    return points


def _eyeballs(points: Floats, vertices: Floats, skin: Ints, pieces: Ints) -> list[anatomy.Piece]:
    """A ball behind each pair of open lids, where the source had its own if it had one."""
    depth = depth_map(vertices, skin, calibration.CAMERA)
    eyes = []
    for lids in (points[lm.RIGHT_EYE], points[lm.MIRROR[lm.RIGHT_EYE]]):
        column, row, lid_depth = calibration.CAMERA.project(lids.mean(0)[None])[0]
        if depth[int(row), int(column)] < lid_depth + 0.007:
            return []
        near = vertices[np.unique(skin)]
        near = near[np.linalg.norm((near - lids.mean(0))[:, :2], axis=1) < 0.008]
        centre = np.r_[lids.mean(0)[:2], np.quantile(near[:, 2], 0.9) - 0.002 - EYE_RADIUS]
        radius, best = EYE_RADIUS, 0.008
        for piece in np.unique(pieces):
            ball = vertices[pieces == piece]
            half = np.ptp(ball, axis=0) / 2
            miss = np.linalg.norm(ball.min(0) + half - centre)
            if miss < best and 0.01 < half.min() <= half.max() < 0.02:
                # x^2 = 2 c.x + (r^2 - c^2) is linear in the centre c.
                design = np.column_stack([2 * ball, np.ones(len(ball))])
                fit = np.linalg.lstsq(design, (ball**2).sum(1), rcond=None)[0]
                centre, radius, best = fit[:3], float(np.sqrt(fit[3] + fit[:3] @ fit[:3])), 0.0
        eyes.append(anatomy.eyeball(centre, radius))
    return eyes


def _with_eyes(
    vertices: Floats, triangles: Ints, colours: Floats, eyes: list[anatomy.Piece]
) -> tuple[Floats, Ints, Floats]:
    for eye in eyes:
        ahead = unit(eye.vertices - eye.vertices.mean(0))[:, 2:]
        quads = eye.quads + len(vertices)
        triangles = np.vstack([triangles, quads[:, :3], quads[:, [0, 2, 3]]])
        vertices = np.vstack([vertices, eye.vertices])
        colours = np.vstack([colours, np.where(ahead > 0.9, 0.03, 0.45) * np.ones(3)])
    return vertices, triangles, colours


def _mouth_lining(vertices: Floats, skin: Ints, places: Floats, exposure: Floats) -> Mask:
    """The hidden skin that is reached through the lips, from a little way past their edge."""
    depth = distance_along(vertices, skin, np.flatnonzero(exposure > 0.3))
    hidden = np.isfinite(depth) & (depth > 0.004)
    inner = skin[hidden[skin].all(1)]
    pockets = csgraph.connected_components(edge_graph(vertices, inner))[1]
    near = np.linalg.norm(vertices - places[lm.INNER_LIPS].mean(0), axis=1) < 0.016
    return hidden & np.isin(pockets, pockets[hidden & near])


def _parts(mesh: SourceMesh, pieces: Ints, skin: Mask, lining: Mask, places: Floats) -> Ints:
    """Each polygon's Part, or -1 for the pieces outside the mouth, such as eyes and lashes."""
    starts = np.cumsum(mesh.sizes) - mesh.sizes
    first = mesh.corners[starts]
    parts = np.where(skin[first], Part.SKIN, -1)
    parts[np.logical_and.reduceat(lining[mesh.corners], starts)] = Part.MOUTH
    mouth = places[lm.INNER_LIPS].mean(0) - [0, 0, 0.035]
    named = np.array(["teeth" in name.lower() or "tooth" in name.lower() for name in mesh.groups])
    for piece in np.unique(pieces[first[~skin[first]]]):
        points, polygons = mesh.vertices[pieces == piece], pieces[first] == piece
        if np.linalg.norm(points.mean(0) - mouth) < 0.045:
            tooth = np.ptp(points, axis=0).max() < 0.03 or (named.size and named[polygons].any())
            parts[polygons] = Part.TEETH if tooth else Part.MOUTH
    return parts


def _dentures(vertices: Floats, skin: Ints, landmarks: SurfacePoints) -> list[_Addition]:
    """Teeth and gums, as far forward as the lips allow."""
    arches = (anatomy.UPPER, anatomy.LOWER)
    pieces = [(make(arch), arch) for arch in arches for make in (anatomy.teeth, anatomy.gums)]
    # At rest the upper incisors reach a little below the upper lip.
    edge = landmarks[lm.UPPER_INNER_LIP[4:7]].on(vertices).mean(0) * [0, 1, 1] - [0, 0.0008, 0]
    seen = calibration.CAMERA.project(pieces[0][0].vertices + edge)
    front = depth_map(vertices, skin, calibration.CAMERA)[
        seen[:, 1].astype(int), seen[:, 0].astype(int)
    ]
    edge[2] -= np.quantile((front - seen[:, 2])[np.isfinite(front)], 0.9) + LIP_THICKNESS
    return [
        _Addition(
            replace(piece, vertices=piece.vertices + edge),
            landmarks[lm.INNER_LIPS],
            arch is arches[1],
        )
        for piece, arch in pieces
    ]


def _carry(
    one: _Addition, vertices: Floats, offsets: Floats, landmarks: SurfacePoints, key: str | None
) -> Floats:
    """How an added piece moves when the source's vertices move by `offsets`, of a key or a mode."""
    own = one.piece.vertices
    if key and key.startswith("jaw"):
        rest = landmarks[LOWER_JAW].on(vertices)
        moved = align(rest, rest + landmarks[LOWER_JAW].on(offsets), rescale=False)(own)
        return (moved - own) * one.on_jaw
    rest, moves = one.follows.on(vertices), one.follows.on(offsets)
    if key:  # teeth give way to lips that are drawn back over them
        return np.zeros_like(own) + min(0, moves[:, 2].mean()) * GIVE * (
            one.piece.part != Part.EYES
        )
    arms = rest - rest.mean(0)
    growth = (arms * moves)[:, 0].sum() / (arms**2)[:, 0].sum()
    # Eyes and teeth differ less in size than the openings that they sit behind.
    return moves.mean(0) + 0.5 * growth * (own - rest.mean(0))


def _ears(vertices: Floats, skin: Ints) -> Floats:
    """The ears are the only tightly curved skin at the sides of the head."""
    lengths = edge_graph(vertices, skin).tocoo()
    normals = vertex_normals(vertices, skin)
    bend = np.linalg.norm(normals[lengths.row] - normals[lengths.col], axis=1) / lengths.data
    x, y, z = vertices.T
    side = (abs(x) > 0.055) & (abs(y) < 0.05) & (abs(z + 0.01) < 0.04)
    curved = side & (
        sparse.coo_matrix((bend, (lengths.row, lengths.col)), lengths.shape).max(1).toarray()[:, 0]
        > 150
    )
    if not curved.any():
        return np.zeros(len(vertices))
    return smoothstep(
        0.009, 0.003, np.minimum(distance_along(vertices, skin, np.flatnonzero(curved)), 1)
    )


def _principal(basis: Floats, samples: Floats) -> tuple[Floats, Floats]:
    """The same heads as principal components at one standard deviation, and their scores."""
    frame, upper = np.linalg.qr(basis.reshape(len(basis), -1).T)
    scores, spread, axes = np.linalg.svd(samples @ upper.T, full_matrices=False)
    count = min(MOST_MODES, int((spread > spread[0] * 1e-4).sum()))
    modes = (axes[:count] * spread[:count, None]) @ frame.T / np.sqrt(len(samples))
    return modes.reshape(count, -1, 3), scores[:, :count] * np.sqrt(len(samples))
