"""Which texture a head wears. Light to import, because the panel asks on every redraw.

A look is chosen by moving a link, not by a factor, so that the base colour comes straight from an
image unless two are really mixed. That is the only graph that Blender's exporters all understand.
"""

import bpy

from ..core.errors import InputError
from .options import Look

ATLAS_UV, PHOTO_UV = "Atlas", "Photo"
ALBEDO, COLOURS, PHOTO, MIX = "De-lit Atlas", "Atlas", "Photo", "De-lighting"  # node names
# A Mix node has sockets of the same names for every data type; these are the ones for colours.
FACTOR, FIRST, SECOND, RESULT = 0, 6, 7, 2


def set_look(mesh: bpy.types.Mesh, look: Look) -> None:
    """Dress a head. Nodes that an artist has put after its colour stay connected."""
    atlas = {0.0: COLOURS, 1.0: ALBEDO}.get(look.delighting, MIX)
    for tree in _trees(mesh):
        nodes = tree.nodes
        nodes[MIX].inputs[FACTOR].default_value = look.delighting
        worn = PHOTO if look.texture == "photo" and PHOTO in nodes else atlas
        source = nodes[worn].outputs[RESULT if worn == MIX else 0]
        for socket in [link.to_socket for link in _colour_links(tree)]:
            tree.links.new(source, socket)
        # Solid shading and Texture Paint use the active image on the active UV map.
        nodes.active = nodes[ALBEDO if worn == MIX else worn]
    if layout := mesh.uv_layers.get(PHOTO_UV if look.texture == "photo" else ATLAS_UV):
        mesh.uv_layers.active = layout
        layout.active_render = True


def has_look(mesh: bpy.types.Mesh) -> bool:
    """Whether the skin still has the nodes that it was made with."""
    return any(PHOTO in tree.nodes for tree in _trees(mesh))


def read_look(mesh: bpy.types.Mesh) -> Look:
    tree = _skin(mesh)
    wears_photo = any(link.from_node.name == PHOTO for link in _colour_links(tree))
    delighting = min(max(tree.nodes[MIX].inputs[FACTOR].default_value, 0), 1)
    return Look("photo" if wears_photo else "atlas", delighting)


def skin_image(mesh: bpy.types.Mesh, node: str) -> bpy.types.Image:
    image = _skin(mesh).nodes[node].image
    if image is None:
        raise InputError(f'{mesh.name}: the skin\'s "{node}" node has no image')
    return image


def _skin(mesh: bpy.types.Mesh) -> bpy.types.NodeTree:
    for tree in _trees(mesh):
        if PHOTO in tree.nodes:
            return tree
    raise InputError(
        f'{mesh.name}: no material has the nodes "{ALBEDO}", "{COLOURS}", "{PHOTO}" and "{MIX}"'
    )


def _trees(mesh: bpy.types.Mesh) -> list[bpy.types.NodeTree]:
    trees = [material.node_tree for material in mesh.materials if material and material.node_tree]
    return [tree for tree in trees if all(name in tree.nodes for name in (ALBEDO, COLOURS, MIX))]


def _colour_links(tree: bpy.types.NodeTree) -> list[bpy.types.NodeLink]:
    """The links that carry the worn colour onwards."""
    sources = (ALBEDO, COLOURS, PHOTO, MIX)
    return [
        link for link in tree.links if link.from_node.name in sources and link.to_node.name != MIX
    ]
