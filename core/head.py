"""The finished head: what reconstruction gives, and what Blender and the renderers take."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from .arrays import Floats, Ints, Pixels
from .geometry.camera import Camera
from .geometry.mesh import SurfacePoints, Topology
from .material import ATLAS_UV, PHOTO_UV, Material
from .notices import Notice
from .options import Adjustments, Grade, Pin
from .shot import Shot
from .skeleton import Skeleton

HAIR_KEY = "Hair Volume"
ZONES = ("ears", "neck", "scalp")  # of the skin


@dataclass(frozen=True, eq=False)
class Mesh:
    """The geometry of one part, or of several that share vertices, as skin and mouth do."""

    name: str
    topology: Topology
    vertices: Floats  # (vertices, 3) neutral
    shape_keys: Mapping[str, Floats]  # offsets (vertices, 3): ARKit's names, and HAIR_KEY
    skin_weights: Floats  # (vertices, joints), each row summing to one
    # (corners, 2) into the photo map on the skin; the mesh's other parts keep their atlas UVs here.
    photo_uv: Floats | None = None
    # Where on the skin's mesh each vertex hangs, so that it follows refits. None on that mesh.
    binding: SurfacePoints | None = None
    zones: Floats | None = None  # (vertices, ZONES) on the skin's mesh: over a half inside each
    rigid: bool = False  # as a Piece may be

    @property
    def uv_maps(self) -> dict[str, Floats]:
        return {ATLAS_UV: self.topology.uv} | (
            {} if self.photo_uv is None else {PHOTO_UV: self.photo_uv}
        )

    def posed(self, key_values: Mapping[str, float]) -> Floats:
        """(vertices, 3). A key that this mesh lacks does not move it."""
        used = (name for name, value in key_values.items() if value and name in self.shape_keys)
        return sum((self.shape_keys[name] * key_values[name] for name in used), self.vertices)


@dataclass(frozen=True, eq=False)
class Part:
    name: str  # such as "Skin"; it ends the name of the part's material
    mesh: Mesh
    group: int  # the part is the mesh's polygons of this group
    material: Material
    mask_class: str

    @cached_property
    def triangles(self) -> Ints:
        """Which of the mesh's triangles are this part's."""
        return np.flatnonzero(self.mesh.topology.triangle_groups == self.group)


@dataclass(frozen=True, eq=False)
class FitRecord:
    """Where a head's shape came from: enough to refit it after it was edited, saved and opened."""

    fit: str  # as `stored_fit.to_text` gives it
    adjustments: Adjustments
    textured_pins: tuple[Pin, ...]  # the pins that the texture and the hair were made for
    places: Floats  # (vertices, 3) on the library's head, by `refit.library_places`
    shape: str | None  # as `fitted_shape.encode_shape` gives it; a head of format 1 has none
    # The mask classes of the pieces that were wanted, but that the photos did not show. None on a
    # head from before format 3, which has its hair, glasses and headwear painted on the skin.
    unworn: tuple[str, ...] | None


@dataclass(frozen=True, eq=False)
class Head:
    """Upright, in metres, with its origin between the ears."""

    parts: tuple[Part, ...]  # the skin first
    skeleton: Skeleton
    landmarks: SurfacePoints  # on the skin's mesh: Multi-PIE's 68, then the right and left pupil
    key_values: Mapping[str, float]  # 0..1 for every key: the photo's expression, and the hair
    camera: Camera  # sees the posed head as the skin's photo map does
    source: FitRecord | None = None
    grade: Grade = field(default_factory=Grade)  # which the colour maps already have
    match: float | None = None  # from 0 to 1, how like its photo it was when it was textured
    # The rest tells of the run that made the head, and is stored in no file.
    notices: tuple[Notice, ...] = ()
    photo_names: tuple[str, ...] = ()  # of those that were used, in the order that pins count in
    shots: tuple[Shot, ...] = ()  # of the same photos
    inputs: tuple[Path, ...] = ()  # every file that was given, which saving must not replace

    @property
    def meshes(self) -> list[Mesh]:
        """Each once, the skin's first."""
        return list(dict.fromkeys(part.mesh for part in self.parts))

    @property
    def mesh(self) -> Mesh:
        """The skin's, which the eyes, teeth and mouth share."""
        return self.parts[0].mesh

    @property
    def maps(self) -> Mapping[str, Pixels]:
        """The skin's."""
        return self.parts[0].material.maps

    @property
    def topology(self) -> Topology:
        return self.mesh.topology

    @property
    def vertices(self) -> Floats:
        return self.mesh.vertices

    @property
    def shape_keys(self) -> Mapping[str, Floats]:
        return self.mesh.shape_keys

    def parts_of(self, mesh: Mesh) -> list[Part]:
        return [part for part in self.parts if part.mesh is mesh]

    def posed(self, key_values: Mapping[str, float] | None = None) -> Floats:
        """The skin's mesh under the head's own key values, or under these in their place."""
        return self.mesh.posed(self.key_values if key_values is None else key_values)

    def with_maps(self, **maps: Pixels) -> "Head":
        """With other images, by map name, on the parts of the skin's mesh that have such a map."""

        def painted(part: Part) -> Part:
            own = {name: maps.get(name, old) for name, old in part.material.maps.items()}
            return replace(part, material=replace(part.material, maps=own))

        parts = (painted(part) if part.mesh is self.mesh else part for part in self.parts)
        return replace(self, parts=tuple(parts))

    def with_vertices(self, vertices: Floats) -> "Head":
        """With another neutral shape of the skin's mesh. Other meshes follow by their bindings."""
        change = vertices - self.vertices
        moved = {
            mesh: replace(mesh, vertices=mesh.vertices + mesh.binding.on(change))
            for mesh in self.meshes
            if mesh.binding is not None
        }
        moved[self.mesh] = replace(self.mesh, vertices=vertices)
        return replace(self, parts=tuple(replace(p, mesh=moved[p.mesh]) for p in self.parts))
