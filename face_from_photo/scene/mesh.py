"""A head as Blender objects: one for the skin's mesh, and a child for each other mesh.

The meshes are in metres. All that a head needs is stored as ordinary Blender data, so a saved file
opens without the extension and without the photo.
"""

from collections.abc import Mapping, Sequence

import bpy
import numpy as np

from ..core.arrays import Floats, Ints, Pixels
from ..core.formats.baking import base_colour
from ..core.geometry.mesh import Topology
from ..core.head import ZONES, Head, Mesh, Part
from ..core.material import ALBEDO, ALPHA, DEFAULT_LOOK, MAPS, PHOTO, Look
from .arrays import write_array
from .edits import write_fingerprint
from .frames import to_blender
from .images import Pack, image_packer
from .look import set_look, skin_image
from .materials import add_material
from .photo_camera import add_photo_camera
from .record import write_attached_record, write_record
from .stored import make_part

SCALP = "Scalp"
WEIGHT_STEPS = 16  # Blender sets one weight at a time, for any number of vertices


def add_head(
    collection: bpy.types.Collection,
    head: Head,
    name: str = "Head",
    look: Look = DEFAULT_LOOK,
    metres_per_unit: float = 1.0,
) -> bpy.types.Object:
    """Put a textured head at the origin, with the photo's camera as its child."""
    pack = image_packer()
    owner = _add_textured(collection, name, name, head, head.mesh, pack)
    owner.scale = (1 / metres_per_unit,) * 3
    write_record(owner.data, head)
    if head.mesh.zones is not None:
        add_scalp(owner, head.mesh.zones)
    for mesh in head.meshes[1:]:
        add_attached(collection, owner, head, mesh, pack)
    set_look(owner.data, look)
    add_photo_camera(owner, head.camera, skin_image(owner.data, PHOTO))
    return owner


def add_attached(
    collection: bpy.types.Collection, owner: bpy.types.Object, head: Head, mesh: Mesh, pack: Pack
) -> bpy.types.Object:
    """One of the head's other meshes, as a child of its object."""
    child = _add_textured(collection, owner.name, f"{owner.name} {mesh.name}", head, mesh, pack)
    make_part(child, owner)
    write_attached_record(child.data, head, mesh)
    write_fingerprint(child)
    _drive_keys(child, owner)
    return child


def add_scalp(owner: bpy.types.Object, zones: Floats) -> None:
    """The vertex group on which an artist can grow their own hair."""
    group = owner.vertex_groups.new(name=SCALP)
    steps = (zones[:, ZONES.index("scalp")] * WEIGHT_STEPS).round()
    for step in range(1, WEIGHT_STEPS + 1):
        group.add(np.flatnonzero(steps == step).tolist(), step / WEIGHT_STEPS, "REPLACE")


def _add_textured(
    collection: bpy.types.Collection, name: str, own_name: str, head: Head, mesh: Mesh, pack: Pack
) -> bpy.types.Object:
    parts = head.parts_of(mesh)
    made = add_mesh(collection, own_name, mesh, parts, head.key_values)
    for label, uv in mesh.uv_maps.items():
        add_uv_map(made.data, label, uv)
    # Solid shading cuts out hair cards only by the alpha of the image that gives their colour.
    with_alpha: dict[tuple[int, int], Pixels] = {}
    for part in parts:
        maps = dict(part.material.maps)
        if ALPHA in maps:
            key = id(maps.get(ALBEDO, part)), id(maps.pop(ALPHA))
            maps[ALBEDO] = with_alpha.setdefault(key, base_colour(part.material))
        wearer = name if mesh is head.mesh else f"{name} {part.name}"
        images = {kind: pack(f"{wearer} {MAPS[kind].label}", one) for kind, one in maps.items()}
        made.data.materials.append(add_material(f"{name} {part.name}", part.material, images))
    return made


def add_mesh(
    collection: bpy.types.Collection,
    name: str,
    mesh: Mesh,
    parts: Sequence[Part],
    key_values: Mapping[str, float],
) -> bpy.types.Object:
    """With its shape keys, and its polygons in the slots that the parts' materials will take."""
    made = add_shape(collection, name, mesh.topology, mesh.vertices)
    write_array(made.data.polygons, "material_index", slots_of(mesh.topology, parts))
    if mesh.shape_keys:
        made.shape_key_add(name="Basis")
    for key_name, offsets in mesh.shape_keys.items():
        key = made.shape_key_add(name=key_name, from_mix=False)
        write_array(key.points, "co", to_blender(mesh.vertices + offsets))
        key.value = key_values.get(key_name, 0.0)
    return made


def add_shape(
    collection: bpy.types.Collection, name: str, topology: Topology, vertices: Floats
) -> bpy.types.Object:
    """A bare, smooth-shaded mesh object."""
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(vertices))
    mesh.loops.add(len(topology.corners))
    mesh.polygons.add(len(topology.sizes))
    write_array(mesh.vertices, "co", to_blender(vertices))
    write_array(mesh.loops, "vertex_index", topology.corners)
    write_array(mesh.polygons, "loop_start", np.cumsum(topology.sizes) - topology.sizes)
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    owner = bpy.data.objects.new(name, mesh)
    collection.objects.link(owner)
    return owner


def add_uv_map(mesh: bpy.types.Mesh, name: str, uv: Floats) -> None:
    write_array(mesh.uv_layers.new(name=name, do_init=False).uv, "vector", uv)


def slots_of(topology: Topology, parts: Sequence[Part]) -> Ints:
    """(polygons,) which of these parts each is in."""
    return (topology.groups[:, None] == [part.group for part in parts]).argmax(1)


def _drive_keys(child: bpy.types.Object, owner: bpy.types.Object) -> None:
    """Make a child's keys follow the head's of the same names. Such drivers run no Python."""
    leading = owner.data.shape_keys
    for key in child.data.shape_keys.key_blocks[1:] if child.data.shape_keys and leading else ():
        if key.name in leading.key_blocks:
            driver = key.driver_add("value").driver
            driver.type = "AVERAGE"
            target = driver.variables.new().targets[0]
            target.id_type, target.id = "KEY", leading
            target.data_path = leading.key_blocks[key.name].path_from_id("value")
