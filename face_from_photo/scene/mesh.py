"""A head as one mesh object, and back again.

The mesh is in metres. All that a head needs is stored as ordinary Blender data, so a saved file
opens without the extension and without the photo.
"""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.geometry.camera import Camera
from ..core.geometry.mesh import Part, SurfacePoints, Topology
from ..core.head import Head
from .frames import from_blender, to_blender
from .images import pack_image, read_image
from .look import (
    ALBEDO,
    ATLAS_UV,
    COLOURS,
    PHOTO,
    PHOTO_UV,
    set_look,
    skin_image,
)
from .materials import add_material
from .options import DEFAULT_LOOK, Look
from .photo_camera import add_photo_camera
from .stored import FORMAT_VERSION, RECORD, check_head

PARTS = "head_part"
# Where each vertex began. Unlike an index this survives deleting, sorting and subdividing, so the
# landmarks can be found again on an edited mesh.
ORIGINS = "head_origin"


def add_head(
    collection: bpy.types.Collection,
    head: Head,
    name: str = "Head",
    look: Look = DEFAULT_LOOK,
    metres_per_unit: float = 1.0,
) -> bpy.types.Object:
    """Put a textured head at the origin, with the photo's camera as its child."""
    owner = add_shape(collection, name, head.topology, head.vertices)
    owner.scale = (1 / metres_per_unit,) * 3
    add_shape_keys(owner, head)
    mesh = owner.data
    add_uv_map(mesh, ATLAS_UV, head.topology.uv)
    add_uv_map(mesh, PHOTO_UV, head.photo_uv)

    atlases = {
        ALBEDO: pack_image(f"{name} {ALBEDO}", head.albedo),
        COLOURS: pack_image(f"{name} {COLOURS}", head.colours),
    }
    photo = pack_image(f"{name} {PHOTO}", head.photo)
    for part in Part:
        images = atlases | {PHOTO: photo} if part == Part.SKIN else atlases
        mesh.materials.append(add_material(name, part, images))
    set_look(mesh, look)

    _write_record(mesh, head)
    add_photo_camera(owner, head.camera, photo)
    return owner


def add_shape(
    collection: bpy.types.Collection, name: str, topology: Topology, vertices: Floats
) -> bpy.types.Object:
    """A bare smooth-shaded mesh object, whose material slots are numbered by Part."""
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(vertices))
    mesh.loops.add(len(topology.corners))
    mesh.polygons.add(len(topology.sizes))
    _put(mesh.vertices, "co", to_blender(vertices))
    _put(mesh.loops, "vertex_index", topology.corners)
    _put(mesh.polygons, "loop_start", np.cumsum(topology.sizes) - topology.sizes)
    _put(mesh.polygons, "material_index", topology.parts)
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    owner = bpy.data.objects.new(name, mesh)
    collection.objects.link(owner)
    return owner


def add_uv_map(mesh: bpy.types.Mesh, name: str, uv: Floats) -> None:
    _put(mesh.uv_layers.new(name=name, do_init=False).uv, "vector", uv)


def add_shape_keys(owner: bpy.types.Object, head: Head) -> None:
    owner.shape_key_add(name="Basis")
    for name, offsets in head.shape_keys.items():
        key = owner.shape_key_add(name=name, from_mix=False)
        _put(key.points, "co", to_blender(head.vertices + offsets))
        key.value = head.key_values.get(name, 0.0)


def read_head(owner: bpy.types.Object) -> Head:
    """A head as it is now: sculpted, edited, posed and painted.

    It is read in its own frame, so the object's transform and modifiers play no part.
    """
    check_head(owner)
    owner.update_from_editmode()
    mesh = owner.data.copy()  # a mesh in Edit Mode hides its attributes, but its copy does not
    try:
        return _read_mesh(mesh, owner.name)
    finally:
        bpy.data.meshes.remove(mesh)


def _write_record(mesh: bpy.types.Mesh, head: Head) -> None:
    _put(mesh.attributes.new(PARTS, "INT", "FACE").data, "value", head.topology.parts)
    _put(mesh.attributes.new(ORIGINS, "FLOAT_VECTOR", "POINT").data, "vector", head.vertices)
    mesh[RECORD] = {
        "version": FORMAT_VERSION,
        "landmark_origins": head.vertices[head.landmarks.vertices].ravel().tolist(),
        "landmark_weights": head.landmarks.weights.ravel().tolist(),
        "rotation": head.camera.rotation.ravel().tolist(),
        "translation": head.camera.translation.tolist(),
        "focal": float(head.camera.focal),
        "centre": head.camera.centre.tolist(),
        "size": [int(side) for side in head.camera.size],
    }


def _read_mesh(mesh: bpy.types.Mesh, name: str) -> Head:
    from scipy.spatial import KDTree  # slow to import, and making a head does not need it

    for layer in (ATLAS_UV, PHOTO_UV, PARTS, ORIGINS):
        if layer not in mesh.attributes:
            raise InputError(f'{name}: its UV map or attribute "{layer}" was removed or renamed')
    if not mesh.polygons:
        raise InputError(f"{name}: the mesh has no faces")
    record = mesh[RECORD].to_dict()
    topology = Topology(
        corners=read_array(mesh.loops, "vertex_index", np.int32),
        sizes=read_array(mesh.polygons, "loop_total", np.int32),
        uv=read_array(mesh.uv_layers[ATLAS_UV].uv, "vector", np.float32, 2),
        parts=read_array(mesh.attributes[PARTS].data, "value", np.int32),
    )

    def positions(points: bpy.types.bpy_prop_collection) -> Floats:
        # Loose vertices past the last one that a face uses are no part of the topology.
        return from_blender(read_array(points, "co", np.float32, 3)[: topology.vertex_count])

    blocks = mesh.shape_keys.key_blocks[:] if mesh.shape_keys else []
    keys = blocks[1:]
    origins = read_array(mesh.attributes[ORIGINS].data, "vector", np.float32, 3)
    nearest = KDTree(origins[: topology.vertex_count]).query(
        np.reshape(record["landmark_origins"], (-1, 3, 3))
    )[1]
    return Head(
        topology=topology,
        vertices=positions(blocks[0].points if blocks else mesh.vertices),
        shape_keys={
            key.name: positions(key.points) - positions(key.relative_key.points) for key in keys
        },
        key_values={key.name: 0.0 if key.mute else key.value for key in keys},
        landmarks=SurfacePoints(nearest, np.reshape(record["landmark_weights"], (-1, 3))),
        albedo=read_image(skin_image(mesh, ALBEDO)),
        colours=read_image(skin_image(mesh, COLOURS)),
        photo=read_image(skin_image(mesh, PHOTO)),
        photo_uv=read_array(mesh.uv_layers[PHOTO_UV].uv, "vector", np.float32, 2),
        camera=Camera(
            rotation=np.reshape(record["rotation"], (3, 3)),
            translation=np.array(record["translation"]),
            focal=record["focal"],
            centre=np.array(record["centre"]),
            size=tuple(record["size"]),
        ),
    )


def _put(items: bpy.types.bpy_prop_collection, field: str, values: NDArray[Any]) -> None:
    # Blender copies a whole array only when it has Blender's own type.
    kind = np.float32 if values.dtype.kind == "f" else np.int32
    items.foreach_set(field, np.ascontiguousarray(values, kind).ravel())


def read_array(
    items: bpy.types.bpy_prop_collection, field: str, kind: type[np.generic], *width: int
) -> NDArray[Any]:
    values = np.empty((len(items), *width), kind)
    items.foreach_get(field, values.ravel())
    return values
