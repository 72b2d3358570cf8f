"""A head as one mesh object, and back again.

The mesh is in metres. All that a head needs is stored as ordinary Blender data, so a saved file
opens without the extension and without the photo.
"""

import bpy
import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.geometry.mesh import SurfacePoints, Tissue, Topology
from ..core.head import Head
from .arrays import read_array, read_vectors, require_layers, write_array
from .frames import from_blender, to_blender
from .images import pack_image, read_image
from .look import ALBEDO, ATLAS_UV, COLOURS, PHOTO, PHOTO_UV, set_look, skin_image
from .materials import add_material
from .options import DEFAULT_LOOK, Look
from .photo_camera import add_photo_camera
from .record import ORIGINS, PARTS, read_camera, read_source, write_record
from .stored import RECORD, check_head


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
    for part in Tissue:
        images = atlases | {PHOTO: photo} if part == Tissue.SKIN else atlases
        mesh.materials.append(add_material(name, part, images))
    set_look(mesh, look)

    write_record(mesh, head)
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
    write_array(mesh.vertices, "co", to_blender(vertices))
    write_array(mesh.loops, "vertex_index", topology.corners)
    write_array(mesh.polygons, "loop_start", np.cumsum(topology.sizes) - topology.sizes)
    write_array(mesh.polygons, "material_index", topology.groups)
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    owner = bpy.data.objects.new(name, mesh)
    collection.objects.link(owner)
    return owner


def add_uv_map(mesh: bpy.types.Mesh, name: str, uv: Floats) -> None:
    write_array(mesh.uv_layers.new(name=name, do_init=False).uv, "vector", uv)


def add_shape_keys(owner: bpy.types.Object, head: Head) -> None:
    owner.shape_key_add(name="Basis")
    for name, offsets in head.shape_keys.items():
        key = owner.shape_key_add(name=name, from_mix=False)
        write_array(key.points, "co", to_blender(head.vertices + offsets))
        key.value = head.key_values.get(name, 0.0)


def read_head(owner: bpy.types.Object) -> Head:
    """A head as it is now: sculpted, edited, posed and painted.

    It is read in its own frame, so the object's transform, even if applied, and its modifiers play
    no part.
    """
    check_head(owner)
    owner.update_from_editmode()
    mesh = owner.data.copy()  # a mesh in Edit Mode hides its attributes, but its copy does not
    try:
        return _read_mesh(mesh, owner.name)
    finally:
        bpy.data.meshes.remove(mesh)


def _read_mesh(mesh: bpy.types.Mesh, name: str) -> Head:
    # SciPy is slow to import, and making a head does not need it.
    from scipy.spatial import KDTree

    from .applied import applied_transform, shape_points

    require_layers(mesh, ATLAS_UV, PHOTO_UV, PARTS)
    if not mesh.polygons:
        raise InputError(f"{name}: the mesh has no faces")
    record, moved = mesh[RECORD], applied_transform(mesh)
    topology = Topology(
        corners=read_array(mesh.loops, "vertex_index", np.int32),
        sizes=read_array(mesh.polygons, "loop_total", np.int32),
        uv=read_array(mesh.uv_layers[ATLAS_UV].uv, "vector", np.float32, 2),
        groups=read_array(mesh.attributes[PARTS].data, "value", np.int32),
    )

    def positions(points: bpy.types.bpy_prop_collection) -> Floats:
        # Loose vertices past the last one that a face uses are no part of the topology.
        used = read_array(points, "co", np.float32, 3)[: topology.vertex_count]
        return from_blender((used - moved.shift) @ moved.rotation / moved.scale)

    keys = mesh.shape_keys.key_blocks[1:] if mesh.shape_keys else []
    nearest = KDTree(read_vectors(mesh, ORIGINS)[: topology.vertex_count]).query(
        np.reshape(record["landmark_origins"], (-1, 3, 3))
    )[1]
    return Head(
        topology=topology,
        vertices=positions(shape_points(mesh)),
        shape_keys={
            key.name: positions(key.points) - positions(key.relative_key.points) for key in keys
        },
        key_values={key.name: 0.0 if key.mute else key.value for key in keys},
        landmarks=SurfacePoints(nearest, np.array(record["landmark_weights"]).reshape(-1, 3)),
        albedo=read_image(skin_image(mesh, ALBEDO)),
        colours=read_image(skin_image(mesh, COLOURS)),
        photo=read_image(skin_image(mesh, PHOTO)),
        photo_uv=read_array(mesh.uv_layers[PHOTO_UV].uv, "vector", np.float32, 2),
        camera=read_camera(mesh),
        source=read_source(mesh, topology.vertex_count),
    )
