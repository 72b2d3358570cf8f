"""Which texture a head wears. Light to import, because the panel asks on every redraw.

A look is chosen by moving a link, not by a factor, so that the base colour comes straight from an
image unless two are really mixed. That is the only graph that Blender's exporters all understand.
"""

import bpy

from ..core.errors import InputError
from ..core.material import ALBEDO, LIT, MAPS, PHOTO, Look
from .stored import attached_objects

MIX = "De-lighting"  # the name of the node that mixes the two atlases
# A Mix node has sockets of the same names for every data type; these are the ones for colours.
FACTOR, FIRST, SECOND, RESULT = 0, 6, 7, 2
_ALBEDO, _LIT, _PHOTO = (MAPS[name].label for name in (ALBEDO, LIT, PHOTO))


def set_look(mesh: bpy.types.Mesh, look: Look) -> None:
    """For a head's mesh and its other parts. The artist's nodes after the colour stay connected."""
    atlas = {0.0: _LIT, 1.0: _ALBEDO}.get(look.delighting, MIX)
    owners = (one for one in bpy.data.objects if one.data == mesh)
    meshes = [mesh, *(part.data for owner in owners for part in attached_objects(owner))]
    for tree in (tree for one in meshes for tree in _trees(one)):
        nodes = tree.nodes
        nodes[MIX].inputs[FACTOR].default_value = look.delighting
        worn = _PHOTO if look.texture == "photo" and _PHOTO in nodes else atlas
        source = nodes[worn].outputs[RESULT if worn == MIX else 0]
        for socket in [link.to_socket for link in _colour_links(tree)]:
            tree.links.new(source, socket)
        # Solid shading and Texture Paint use the active image on the active UV map.
        nodes.active = nodes[_ALBEDO if worn == MIX else worn]
    if layout := mesh.uv_layers.get(MAPS[PHOTO if look.texture == "photo" else ALBEDO].uv_map):
        mesh.uv_layers.active = layout
        layout.active_render = True


def has_look(mesh: bpy.types.Mesh) -> bool:
    """Whether the skin still has the nodes that it was made with."""
    return any(_PHOTO in tree.nodes for tree in _trees(mesh))


def read_look(mesh: bpy.types.Mesh) -> Look:
    tree = _skin(mesh)
    wears_photo = any(link.from_node.name == _PHOTO for link in _colour_links(tree))
    delighting = min(max(tree.nodes[MIX].inputs[FACTOR].default_value, 0), 1)
    return Look("photo" if wears_photo else "atlas", delighting)


def skin_image(mesh: bpy.types.Mesh, name: str) -> bpy.types.Image:
    """By its name in MAPS."""
    node = _skin(mesh).nodes[MAPS[name].label]
    if node.image is None:
        raise InputError(f'{mesh.name}: the skin\'s "{node.name}" node has no image')
    return node.image


def _skin(mesh: bpy.types.Mesh) -> bpy.types.NodeTree:
    for tree in _trees(mesh):
        if _PHOTO in tree.nodes:
            return tree
    names = ", ".join(f'"{label}"' for label in (_ALBEDO, _LIT, _PHOTO))
    raise InputError(f'{mesh.name}: no material has the nodes {names} and "{MIX}"')


def _trees(mesh: bpy.types.Mesh) -> list[bpy.types.NodeTree]:
    trees = [material.node_tree for material in mesh.materials if material and material.node_tree]
    return [tree for tree in trees if all(name in tree.nodes for name in (_ALBEDO, _LIT, MIX))]


def _colour_links(tree: bpy.types.NodeTree) -> list[bpy.types.NodeLink]:
    """The links that carry the worn colour onwards."""
    sources = (_ALBEDO, _LIT, _PHOTO, MIX)
    return [
        link for link in tree.links if link.from_node.name in sources and link.to_node.name != MIX
    ]
