"""A head read back from Blender's data, as the artist has sculpted, posed and painted it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

import bpy
import numpy as np
from scipy.spatial import KDTree

from ..core.arrays import Floats, Pixels
from ..core.balance.grading import regraded
from ..core.errors import InputError
from ..core.geometry.mesh import SurfacePoints, Topology
from ..core.head import Head, Part
from ..core.material import ALPHA, ATLAS_UV, MAPS, PHOTO_UV
from ..core.parts.attachment import bound_mesh
from ..core.parts.tissues import MATERIALS, head_of_tissues
from .applied import Frame, frame_of, shape_points
from .arrays import read_array, read_vectors, require_layers
from .grade import read_grade, textured_grade
from .images import read_alpha, read_image
from .look import skin_image
from .materials import alpha_image, images_of, read_sheer_values, read_values
from .record import (
    GROUPS,
    ORIGINS,
    ZONE_WEIGHTS,
    holds_other_pieces,
    material_of,
    read_camera,
    read_source,
)
from .stored import RECORD, attached_objects, attached_record, check_head
from .switches import OFF

ReadImage = Callable[[bpy.types.Image], Pixels]


@dataclass(frozen=True, eq=False)
class _Geometry:
    topology: Topology
    vertices: Floats
    shape_keys: dict[str, Floats]
    key_values: dict[str, float]


def read_head(owner: bpy.types.Object) -> Head:
    """In its own frame: its transform, even if applied, and modifiers play no part.

    A piece that was moved on the head stays moved, and one that is switched off is left out.
    """
    return regraded(read_textured_head(owner), read_grade(owner.data))


def read_textured_head(owner: bpy.types.Object) -> Head:
    """In the grade that its images have, whatever the sliders ask for."""
    check_head(owner)
    read: ReadImage = cache(read_image)  # parts that share an image share its array
    with _readable(owner) as mesh:
        frame = frame_of(mesh)
        head = _read_tissues(mesh, frame, owner.name, read)
    for child in (one for one in attached_objects(owner) if OFF not in one):
        with _readable(child) as mesh:
            if mesh.polygons:
                head = _with_attached(head, mesh, frame.of_child(child), read)
    return replace(head, grade=textured_grade(owner.data), match=owner.data[RECORD].get("match"))


@contextmanager
def _readable(owner: bpy.types.Object) -> Iterator[bpy.types.Mesh]:
    owner.update_from_editmode()
    mesh = owner.data.copy()  # a mesh in Edit Mode hides its attributes, but its copy does not
    try:
        if holds_other_pieces(mesh):
            raise InputError(
                f"{owner.name}: hair, glasses or headwear was joined into it; undo the join, or "
                "use Blender's own File > Export"
            )
        yield mesh
    finally:
        bpy.data.meshes.remove(mesh)


def _read_tissues(mesh: bpy.types.Mesh, frame: Frame, name: str, read: ReadImage) -> Head:
    require_layers(mesh, PHOTO_UV)
    if not mesh.polygons:
        raise InputError(f"{name}: the mesh has no faces")
    geometry, record = _read_geometry(mesh, frame), mesh[RECORD]
    topology = geometry.topology
    nearest = KDTree(read_vectors(mesh, ORIGINS)[: topology.vertex_count]).query(
        np.reshape(record["landmark_origins"], (-1, 3, 3))
    )[1]
    has_zones = ZONE_WEIGHTS in mesh.attributes  # from format 3 on
    zones = read_vectors(mesh, ZONE_WEIGHTS)[: topology.vertex_count] if has_zones else None
    return head_of_tissues(
        topology=topology,
        vertices=geometry.vertices,
        shape_keys=geometry.shape_keys,
        photo_uv=read_array(mesh.uv_layers[PHOTO_UV].uv, "vector", np.float32, 2),
        maps={kind: read(skin_image(mesh, kind)) for kind in MAPS},
        landmarks=SurfacePoints(nearest, np.array(record["landmark_weights"]).reshape(-1, 3)),
        key_values=geometry.key_values,
        camera=read_camera(mesh),
        source=read_source(mesh, topology.vertex_count),
        zones=zones,
        materials={
            tissue: read_values(material_of(mesh, tissue), usual)
            for tissue, usual in MATERIALS.items()
        },
    )


def _with_attached(head: Head, mesh: bpy.types.Mesh, frame: Frame, read: ReadImage) -> Head:
    geometry, record = _read_geometry(mesh, frame), attached_record(mesh)
    topology, keys = geometry.topology, geometry.shape_keys
    own = bound_mesh(head, record["name"], topology, geometry.vertices, keys, record["rigid"])
    parts = []
    for part in (one for one in record["parts"] if one["group"] in topology.groups):
        made = material_of(mesh, part["group"])
        maps = {kind: read(image) for kind, image in images_of(made).items()}
        if image := alpha_image(made):
            maps[ALPHA] = read_alpha(image)
        material = replace(read_sheer_values(made), maps=maps, two_sided=part["two_sided"])
        parts.append(Part(part["name"], own, part["group"], material, part["mask_class"]))
    key_values = geometry.key_values | dict(head.key_values)
    return replace(head, parts=(*head.parts, *parts), key_values=key_values)


def _read_geometry(mesh: bpy.types.Mesh, frame: Frame) -> _Geometry:
    require_layers(mesh, ATLAS_UV, GROUPS)
    topology = Topology(
        corners=read_array(mesh.loops, "vertex_index", np.int32),
        sizes=read_array(mesh.polygons, "loop_total", np.int32),
        uv=read_array(mesh.uv_layers[ATLAS_UV].uv, "vector", np.float32, 2),
        groups=read_array(mesh.attributes[GROUPS].data, "value", np.int32),
    )

    def positions(points: bpy.types.bpy_prop_collection) -> Floats:
        # Loose vertices past the last one that a face uses are no part of the topology.
        used = read_array(points, "co", np.float32, 3)[: topology.vertex_count]
        return frame.to_head(used)

    keys = mesh.shape_keys.key_blocks[1:] if mesh.shape_keys else []
    return _Geometry(
        topology,
        positions(shape_points(mesh)),
        {key.name: positions(key.points) - positions(key.relative_key.points) for key in keys},
        {key.name: 0.0 if key.mute else key.value for key in keys},
    )
