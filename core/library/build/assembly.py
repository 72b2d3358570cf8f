"""From a source's heads to a library: landmarks, parts, missing anatomy and UVs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag
from scipy.sparse import csgraph

from ...arrays import Floats, Ints, Mask
from ...errors import InputError
from ...formats.obj_reader import SourceMesh
from ...geometry.alignment import smoothstep
from ...geometry.mesh import SurfacePoints, Tissue, Topology, unit, vertex_normals
from ...geometry.surface import closest_points, distance_along, edge_graph, openness
from ...manifold.lle import embed
from ...manifold.neighbourhoods import Adaptive
from ...vision import landmarks as lm
from ..format import Library
from . import anatomy, calibration
from .additions import Addition, carry, dentures_for, eyeballs_for
from .layout import lay_out

MOST_MODES = 150
FEW_HEADS = 300
EARS = np.array([234, 454])  # the landmarks just in front of them
LIP_COLOUR = np.array([0.42, 0.14, 0.13])


@dataclass(frozen=True, eq=False)
class SampleHeads:
    """Heads in metres, upright, facing +Z. Head i is `mesh.vertices + samples[i] @ basis`."""

    mesh: SourceMesh
    basis: Floats  # (modes, vertices, 3)
    samples: Floats  # (samples, modes)
    expressions: Mapping[str, Floats] = field(default_factory=dict)
    indices: Ints | None = None  # each vertex's number in its first home, if not its own
    lips: Floats | None = None  # (vertices,) 1 on the red of the lips, where the source says


def assemble(source: SampleHeads) -> Library:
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
    eyes = eyeballs_for(rough, vertices, skin_triangles, pieces)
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
    additions = [Addition(eye, lid) for eye, lid in zip(eyes, lids, strict=False)]
    if Tissue.TEETH not in parts and (lining.any() or "jawOpen" in source.expressions):
        additions += dentures_for(vertices, skin_triangles, landmarks)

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
        moved = [carry(one, vertices, offsets, landmarks, key) for one in additions]
        return np.vstack([offsets[used], *moved])

    offsets, samples = _with_mirror_images(source, vertices - origin, whole.triangles)
    # Where a head stands is no part of its shape: each has its origin between its ears.
    modes = [carried(mode) - landmarks[EARS].on(mode).mean(0) for mode in offsets]
    basis, samples = _principal(np.array(modes), samples)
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


def _centred(source: SampleHeads) -> SampleHeads:
    """The same heads about their mean, with the face in the middle of the calibration's picture."""
    middle = source.samples.mean(0)
    vertices = source.mesh.vertices + np.tensordot(middle, source.basis, 1)
    high = vertices[vertices[:, 1] > vertices[:, 1].max() - 0.18]
    vertices = vertices - high[high[:, 2].argmax()] + [0, -0.01, 0.1]
    vertices[:, 0] -= np.median(high[:, 0]) - high[high[:, 2].argmax(), 0]
    mesh = replace(source.mesh, vertices=vertices)
    return replace(source, mesh=mesh, samples=source.samples - middle)


def _with_mirror_images(
    source: SampleHeads, vertices: Floats, triangles: Ints
) -> tuple[Floats, Floats]:
    """A basis and samples. A few heads go further if each also counts with its sides swapped."""
    if len(source.samples) > FEW_HEADS:
        return source.basis, source.samples
    twins = closest_points(vertices, triangles, vertices * [-1.0, 1, 1])
    mirrored = [twins.on(mode) * [-1, 1, 1] for mode in source.basis]
    return np.vstack([source.basis, mirrored]), block_diag(source.samples, source.samples)


def _detect(vertices: Floats, triangles: Ints, colours: Floats) -> Floats:
    points = calibration.detected_points(vertices, triangles, colours)
    if points is None:
        raise InputError("no face was found on the mean of these meshes")
    return points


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
    parts = np.where(skin[first], Tissue.SKIN, -1)
    parts[np.logical_and.reduceat(lining[mesh.corners], starts)] = Tissue.MOUTH
    mouth = places[lm.INNER_LIPS].mean(0) - [0, 0, 0.035]
    named = np.array(["teeth" in name.lower() or "tooth" in name.lower() for name in mesh.groups])
    for piece in np.unique(pieces[first[~skin[first]]]):
        points, polygons = mesh.vertices[pieces == piece], pieces[first] == piece
        if np.linalg.norm(points.mean(0) - mouth) < 0.045:
            tooth = np.ptp(points, axis=0).max() < 0.03 or (named.size and named[polygons].any())
            parts[polygons] = Tissue.TEETH if tooth else Tissue.MOUTH
    return parts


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
