"""From a source's heads to a library: landmarks, tissues, missing anatomy and UVs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...formats.obj_reader import SourceMesh
from ...geometry.mesh import SurfacePoints, Tissue, Topology
from ...geometry.surface import closest_points, openness
from ...manifold.lle import embed
from ...manifold.neighbourhoods import Adaptive
from ...vision import landmarks as lm
from ..format import Library
from ..zones import EAR_CANALS, FRAMED_NOSE, HEAD_HEIGHT
from . import calibration, clay
from .additions import Addition, carry, dentures_for, eyeballs_for
from .layout import lay_out
from .modes import FEW_HEADS, principal_components, with_mirror_images
from .tissues import DROPPED, find_ears, islands_of, mouth_lining, skin_island, tissues_of

OUTER_SKIN = 0.2  # openness; a triangle with less all over is inside the head
CENTRED = 0.001  # metres; a mesh this close to x = 0 was modelled about it, and stays there


@dataclass(frozen=True, eq=False)
class SampleHeads:
    """Heads in metres, upright, facing +Z. Head i is `mesh.vertices + samples[i] @ basis`."""

    mesh: SourceMesh
    basis: Floats  # (modes, vertices, 3)
    samples: Floats  # (samples, modes)
    expressions: Mapping[str, Floats] = field(default_factory=dict)
    indices: Ints | None = None  # each vertex's number in the mesh that this one was cut from
    lips: Floats | None = None  # (vertices,) 1 on the red of the lips, where the source says


@dataclass(frozen=True, eq=False)
class _Survey:
    """What was found on the source's mean head, in the source's own numbering."""

    skin: Ints  # (n, 3) triangles
    openness: Floats
    landmarks: SurfacePoints
    tracks: SurfacePoints
    tissues: Ints  # (polygons,)
    additions: list[Addition]


def assemble(source: SampleHeads) -> Library:
    source = _centred(source)
    survey, mesh = _survey(source), source.mesh
    kept, own, own_uv = _without_dropped(mesh, survey.tissues)
    pieces = [addition.piece for addition in survey.additions]
    origin = _between_ear_canals(survey.landmarks.on(mesh.vertices))
    mean = np.vstack([mesh.vertices[kept], *(piece.vertices for piece in pieces)]) - origin
    added = len(mean) - len(kept)
    renumbered = np.zeros(len(mesh.vertices), np.intp)
    renumbered[kept] = np.arange(len(kept))
    skin, open_sky = renumbered[survey.skin], np.r_[survey.openness[kept], np.zeros(added)]
    ears = find_ears(mean, skin)

    def carried(offsets: Floats, key: str | None = None) -> Floats:
        """Offsets of the source's vertices -> those of the library's."""
        moved = [
            carry(addition, mesh.vertices, offsets, survey.landmarks, key)
            for addition in survey.additions
        ]
        return np.vstack([offsets[kept], *moved])

    basis, samples = source.basis, source.samples
    if len(samples) <= FEW_HEADS:  # a few heads go further if their mirror images count too
        twins = _twins(mesh.vertices - origin, mesh.triangles)
        basis, samples = with_mirror_images(basis, samples, twins)
    # Where a head stands is not its shape: each has its origin between its ears.
    modes = [carried(mode) - survey.landmarks[lm.FACE_SIDES].on(mode).mean(0) for mode in basis]
    basis, samples = principal_components(np.array(modes), samples)
    source_indices = kept if source.indices is None else source.indices[kept]
    return Library(
        topology=lay_out(mean, own, own_uv, pieces, open_sky, ears),
        mean=mean,
        basis=basis,
        samples=samples,
        embedding=_embedding(basis, samples),
        expressions={name: carried(key, name) for name, key in source.expressions.items()},
        landmarks=replace(survey.landmarks, vertices=renumbered[survey.landmarks.vertices]),
        tracks=replace(survey.tracks, vertices=renumbered[survey.tracks.vertices]),
        mirror=_twins(mean, skin),
        openness=open_sky,
        ears=ears,
        source_indices=np.r_[source_indices, np.full(added, -1)],
    )


def _centred(source: SampleHeads) -> SampleHeads:
    """The same heads about their mean, with the face in the middle of the clay render."""
    middle = source.samples.mean(0)
    vertices = source.mesh.vertices + np.tensordot(middle, source.basis, 1)
    head = vertices[vertices[:, 1] > vertices[:, 1].max() - HEAD_HEIGHT]
    nose = np.r_[np.median(head[:, 0]), head[head[:, 2].argmax(), 1:]]
    mesh = replace(source.mesh, vertices=vertices - nose + FRAMED_NOSE)
    return replace(source, mesh=mesh, samples=source.samples - middle)


def _survey(source: SampleHeads) -> _Survey:
    mesh, vertices = source.mesh, source.mesh.vertices
    islands = islands_of(vertices, mesh.triangles)
    on_skin = skin_island(vertices, islands)
    skin = mesh.triangles[on_skin[mesh.triangles[:, 0]]]
    open_sky = openness(vertices, skin)
    is_outer = open_sky[skin].max(1) > OUTER_SKIN

    # The landmarks are found twice: roughly, to place the eyeballs, and then with those in.
    colours = clay.clay_colours(open_sky, source.lips)
    eyes = eyeballs_for(clay.detected_points(vertices, skin, colours), vertices, skin, islands)
    landmarks = _anchor_landmarks(*clay.with_eyeballs(vertices, skin, colours, eyes), is_outer)
    places = landmarks.on(vertices)

    lining = on_skin & mouth_lining(vertices, skin, places, open_sky)
    tissues = tissues_of(mesh, islands, on_skin, lining, places)
    lids = [landmarks[side[lm.RIGHT_EYE]] for side in lm.SIDES]
    additions = list(map(Addition, eyes, lids))
    if Tissue.TEETH not in tissues and (lining.any() or "jawOpen" in source.expressions):
        additions += dentures_for(vertices, skin, landmarks)
    tracks = calibration.outline_tracks(places, vertices, skin[is_outer])
    return _Survey(skin, open_sky, landmarks, tracks, tissues, additions)


def _anchor_landmarks(
    vertices: Floats, triangles: Ints, colours: Floats, is_outer: Mask
) -> SurfacePoints:
    """The skin's triangles come first, and `is_outer` has a flag for each of those."""
    is_skin = np.arange(len(triangles)) < len(is_outer)
    is_outer = np.pad(is_outer, (0, len(triangles) - len(is_outer)))
    points = clay.detected_points(vertices, triangles, colours)
    return calibration.anchor(points, vertices, triangles, is_skin, is_outer)


def _without_dropped(mesh: SourceMesh, tissues: Ints) -> tuple[Ints, Topology, Floats | None]:
    """The vertices that stay, the polygons over them with blank UVs, and the source's own UVs."""
    polygons = tissues != DROPPED
    corners = np.repeat(polygons, mesh.sizes)
    kept, renumbered = np.unique(mesh.corners[corners], return_inverse=True)
    blank = np.zeros((len(renumbered), 2))
    topology = Topology(renumbered, mesh.sizes[polygons], blank, tissues[polygons])
    return kept, topology, None if mesh.uv is None else mesh.uv[corners]


def _between_ear_canals(landmarks: Floats) -> Floats:
    origin = landmarks[lm.FACE_SIDES].mean(0) + EAR_CANALS
    origin[0] = np.median(landmarks[lm.MIDLINE, 0]) if abs(origin[0]) > CENTRED else 0
    return origin


def _twins(vertices: Floats, triangles: Ints) -> SurfacePoints:
    """Each vertex's place on the other side of x = 0."""
    return closest_points(vertices, triangles, vertices * [-1.0, 1, 1])


def _embedding(basis: Floats, samples: Floats) -> Floats:
    # The samples' principal coordinates keep their distances, and stand in for the vertices.
    spread, rule = np.linalg.norm(basis.reshape(len(basis), -1), axis=1), Adaptive()
    return embed(samples * spread, min(rule.dimensions, len(samples) - 1), rule)
