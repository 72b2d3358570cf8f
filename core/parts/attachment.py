"""Parts with a mesh of their own, which hang on the skin and move with it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Ints
from ..geometry.mesh import SurfacePoints, Tissue, Topology
from ..head import HAIR_KEY, Head, Mesh, Part
from ..material import Material
from ..ramp import Ramp
from ..skeleton import on_head_joint

ANCHORS = 8  # vertices of the skin that carry each vertex of a piece
# Metres between the anchors of a rigid piece. It then follows the size of the skull and the nose
# through a refit, but is not dented by a pin on a lid.
RIGID_SPACING = 0.025
# Cloth that lies on the chin moves with the jaw. What hangs this far from the skin does not.
TOUCHING = Ramp(0.03, 0.008)  # metres
STILL = 2e-4  # metres: a key that moves no vertex of a piece this far is left off it


@dataclass(frozen=True, eq=False)
class Piece:
    """Hair, glasses or headwear before it is put on, in the frame of the fitted neutral Shape."""

    name: str  # of its mesh, such as "Hair"
    topology: Topology  # its polygon groups count through `materials`, from 0
    vertices: Floats  # (vertices, 3) metres, with its own keys at 0
    materials: Mapping[str, Material]  # by the name of each part, such as "Frame" and "Lenses"
    mask_class: str  # in MASK_CLASSES
    # A rigid piece goes with the head's joint alone. Any other also goes with the expressions of
    # the skin that it touches, and with the neck where it lies on that.
    rigid: bool = True
    shape_keys: Mapping[str, Floats] = field(
        default_factory=dict
    )  # its own; the photo has them at 1

    @property
    def worn(self) -> Floats:
        """(vertices, 3) as the photo shows it."""
        return sum(self.shape_keys.values(), self.vertices)


def bind(points: Floats, topology: Topology, vertices: Floats, rigid: bool) -> SurfacePoints:
    """Hang (n, 3) points on the skin of a head's mesh."""
    anchors = np.flatnonzero(topology.vertices_of(Tissue.SKIN))
    if rigid:
        anchors = anchors[_thinned(vertices[anchors], RIGID_SPACING)]
    # The weights fall to zero at the first anchor that is left out, so that neighbouring points
    # move alike even where their anchors differ. Only a rigid piece's have no peak at an anchor.
    count = min(ANCHORS + 1, len(anchors))
    distances, nearest = KDTree(vertices[anchors]).query(points, range(1, count + 1))
    closeness = -distances if rigid else 1 / (distances + 1e-9)
    weights = (closeness - closeness[:, -1:]) ** 2 + 1e-12
    return SurfacePoints(anchors[nearest], weights / weights.sum(1, keepdims=True))


def places_on_library(head: Head, mesh: Mesh) -> Floats:
    """(vertices, 3) where a piece would be on the library's head, from which a refit binds it."""
    assert head.source is not None
    assert mesh.binding is not None
    places, worn = head.source.places, mesh.posed({HAIR_KEY: 1})
    shrinking = float(np.ptp(places[:, 0]) / np.ptp(head.vertices[:, 0]))
    return mesh.binding.on(places) + (worn - mesh.binding.on(head.vertices)) * shrinking


def carried(piece: Piece, topology: Topology, before: Floats, after: Floats, scale: float) -> Piece:
    """A piece that was made for the skin `before`, on the skin `after` times `scale`."""
    vertices = piece.vertices
    if not np.array_equal(before, after):
        vertices = vertices + bind(piece.worn, topology, before, piece.rigid).on(after - before)
    keys = {name: offsets * scale for name, offsets in piece.shape_keys.items()}
    return replace(piece, vertices=vertices * scale, shape_keys=keys)


def attach(head: Head, pieces: Iterable[Piece]) -> Head:
    """The head wearing these pieces, which are in its own neutral frame."""
    parts, values = list(head.parts), dict(head.key_values)
    for piece in pieces:
        mesh = bound_mesh(
            head, piece.name, piece.topology, piece.vertices, piece.shape_keys, piece.rigid
        )
        if not piece.rigid:
            mesh = replace(
                mesh, shape_keys=_expressions_on(mesh, piece, head) | {**mesh.shape_keys}
            )
        for group, (name, material) in enumerate(piece.materials.items()):
            parts.append(Part(name, mesh, group, material, piece.mask_class))
        values = dict.fromkeys(piece.shape_keys, 1.0) | values
    return replace(head, parts=tuple(parts), key_values=values)


def bound_mesh(
    head: Head,
    name: str,
    topology: Topology,
    vertices: Floats,
    shape_keys: Mapping[str, Floats],
    rigid: bool,
) -> Mesh:
    """A mesh with a binding to the head's skin, and with skin weights."""
    binding = bind(vertices + shape_keys.get(HAIR_KEY, 0), head.topology, head.vertices, rigid)
    weights = on_head_joint(len(vertices)) if rigid else binding.on(head.mesh.skin_weights)
    return Mesh(name, topology, vertices, shape_keys, weights, binding=binding, rigid=rigid)


def _expressions_on(mesh: Mesh, piece: Piece, head: Head) -> dict[str, Floats]:
    assert mesh.binding is not None
    touching = TOUCHING(np.linalg.norm(piece.worn - mesh.binding.on(head.vertices), axis=1))
    carry = mesh.binding.matrix(len(head.vertices))
    keys = {name: carry @ offsets * touching[:, None] for name, offsets in head.shape_keys.items()}
    return {name: offsets for name, offsets in keys.items() if abs(offsets).max() > STILL}


def _thinned(points: Floats, spacing: float) -> Ints:
    """One of the points in each cell of a grid."""
    cells = np.floor((points - points.min(0)) / spacing).astype(np.intp)
    return np.unique(np.ravel_multi_index(tuple(cells.T), cells.max(0) + 1), return_index=True)[1]
