"""Giving a refitted head its new texture and pieces, without losing what was painted."""

import re

import bpy
import numpy as np

from ..core.arrays import Floats
from ..core.geometry.mesh import Tissue
from ..core.head import Head
from ..core.material import MAPS, PHOTO_UV
from ..core.options import PIECES
from ..core.pipeline.refit import Refit
from .arrays import read_array, require_layers, write_array, write_vectors
from .images import is_painted, pack_image
from .look import skin_image
from .materials import images_of
from .mesh import add_scalp
from .record import GROUPS, ZONE_WEIGHTS, write_match
from .refitting import Transfer, move_camera, transfer_to
from .repiecing import replace_pieces
from .stored import attached_objects, find_photo_camera, read_adjustments, write_adjustments
from .switches import class_of


def painted_images(owner: bpy.types.Object) -> list[bpy.types.Image]:
    pieces = (one for one in attached_objects(owner) if class_of(one) in PIECES)
    materials = (material for one in pieces for material in one.data.materials)
    images = [skin_image(owner.data, kind) for kind in MAPS]
    images += [image for material in materials for image in images_of(material).values()]
    return [image for image in dict.fromkeys(images) if is_painted(image)]


def retexture(owner: bpy.types.Object, head: Head, fitted: Refit) -> list[bpy.types.ID]:
    """Put on the images and pieces of `head`.

    Gives the painted images and the edited pieces that they replace, which stay in the file.
    """
    assert head.source is not None
    assert head.mesh.zones is not None
    mesh, painted = owner.data, painted_images(owner)
    require_layers(mesh, PHOTO_UV, GROUPS)
    transfer = transfer_to(mesh, fitted.shape.library)
    write_array(mesh.uv_layers[PHOTO_UV].uv, "vector", _photo_uv(mesh, head, transfer))
    if ZONE_WEIGHTS not in mesh.attributes:  # a head from before format 3
        write_vectors(mesh, ZONE_WEIGHTS, zones := transfer(head.mesh.zones))
        add_scalp(owner, zones)
    for index, material in enumerate(mesh.materials):
        if material and material.users > 1:  # a duplicate of the head keeps its own texture
            mesh.materials[index] = material.copy()
    if (viewer := find_photo_camera(owner)) and viewer.data.users > 1:
        viewer.data = viewer.data.copy()
    edited, images = replace_pieces(owner, head)
    for kind, pixels in head.maps.items():
        name = f"{owner.name} {MAPS[kind].label}"
        images[skin_image(mesh, kind)] = pack_image(name, pixels)
    for holder in _holders(owner):
        holder.image = images.get(holder.image, holder.image)
    kept = []
    for old, new in images.items():
        name = re.sub(r"\.\d{3}$", "", new.name)  # Blender numbers a name that is taken
        if old in painted:
            kept.append(_keep(old, name))
        elif old.users == 0:
            bpy.data.images.remove(old)
        if name not in bpy.data.images:
            new.name = name
    move_camera(owner, head.camera)
    write_match(mesh, head.match)
    write_adjustments(mesh, read_adjustments(mesh), head.source.textured_pins)
    mesh.update()
    return [*kept, *edited]


def _holders(owner: bpy.types.Object) -> list[bpy.types.bpy_struct]:
    """Everything of a head that shows an image."""
    materials = (one for part in (owner, *attached_objects(owner)) for one in part.data.materials)
    trees = (material.node_tree for material in materials if material)
    nodes = [node for tree in trees if tree for node in tree.nodes if node.type == "TEX_IMAGE"]
    viewer = find_photo_camera(owner)
    return [*nodes, *(viewer.data.background_images if viewer else ())]


def _keep(image: bpy.types.Image, name: str) -> bpy.types.Image:
    """Make a painted image one that is saved with the file, though nothing uses it."""
    kept = image
    # Strokes that are not saved yet go into a copy. Packed in place, they would pass for saved even
    # after an undo had brought back the old packed data.
    if image.is_dirty:
        kept, values = image.copy(), np.empty(len(image.pixels), np.float32)
        image.pixels.foreach_get(values)
        kept.scale(*image.size)
        kept.pixels.foreach_set(values)
        kept.pack()
    if image.name == name:
        image.name = f"{name} Before"
    kept.name, kept.use_fake_user = f"{name} Painted", True
    return kept


def _photo_uv(mesh: bpy.types.Mesh, head: Head, transfer: Transfer) -> Floats:
    corners, topology = read_array(mesh.loops, "vertex_index", np.int32), head.topology
    made = head.mesh.uv_maps[PHOTO_UV]
    if np.array_equal(corners, topology.corners):
        return made
    by_vertex = np.zeros((topology.vertex_count, 2))
    for wanted in (topology.groups != Tissue.SKIN, topology.groups == Tissue.SKIN):
        own = np.repeat(wanted, topology.sizes)
        by_vertex[topology.corners[own]] = made[own]
    tissues = read_array(mesh.attributes[GROUPS].data, "value", np.int32)
    on_skin = np.repeat(tissues == Tissue.SKIN, read_array(mesh.polygons, "loop_total", np.int32))
    kept = read_array(mesh.uv_layers[PHOTO_UV].uv, "vector", np.float32, 2)
    return np.where(on_skin[:, None], transfer(by_vertex)[corners], kept)
