"""One Principled material for each part of the head.

A look is chosen by moving a link, not by a factor, so that the base colour comes straight from an
image unless two are really mixed. That is the only graph that Blender's exporters all understand.
"""

from collections.abc import Mapping

import bpy

from ..core.errors import InputError
from ..core.geometry.mesh import Part
from .options import Look

ATLAS_UV, PHOTO_UV = "Atlas", "Photo"
ALBEDO, COLOURS, PHOTO, MIX = "De-lit Atlas", "Atlas", "Photo", "De-lighting"  # node names

# Roughness and index of refraction. Eyes and mouth are wet; skin is broad and dull.
SURFACES = {
    Part.SKIN: (0.6, 1.4),
    Part.EYES: (0.12, 1.376),
    Part.TEETH: (0.3, 1.5),
    Part.MOUTH: (0.4, 1.35),
}
# A Mix node has sockets of the same names for every data type; these are the ones for colours.
_FACTOR, _FIRST, _SECOND, _RESULT = 0, 6, 7, 2


def add_material(
    name: str, part: Part, images: Mapping[str, bpy.types.Image]
) -> bpy.types.Material:
    """A material with a node for each image, by node name. The first gives the base colour."""
    material = bpy.data.materials.new(f"{name} {part.name.title()}")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Roughness"].default_value, shader.inputs["IOR"].default_value = SURFACES[part]
    material.roughness = SURFACES[part][0]

    for row, (label, image) in enumerate(images.items()):
        layout = _add_node(nodes, "ShaderNodeUVMap", f"{label} UV", (-800, 300 - 300 * row))
        layout.uv_map = PHOTO_UV if label == PHOTO else ATLAS_UV
        texture = _add_node(nodes, "ShaderNodeTexImage", label, (-580, 300 - 300 * row))
        texture.image, texture.extension = image, "EXTEND"
        links.new(layout.outputs["UV"], texture.inputs["Vector"])
    nodes.active = nodes[next(iter(images))]
    links.new(nodes.active.outputs["Color"], shader.inputs["Base Color"])

    if ALBEDO in images:
        mix = _add_node(nodes, "ShaderNodeMix", MIX, (-250, 300))
        mix.data_type = "RGBA"
        links.new(nodes[COLOURS].outputs["Color"], mix.inputs[_FIRST])
        links.new(nodes[ALBEDO].outputs["Color"], mix.inputs[_SECOND])
    return material


def set_look(mesh: bpy.types.Mesh, look: Look) -> None:
    """Dress a head. Nodes that an artist has put after its colour stay connected."""
    atlas = {0.0: COLOURS, 1.0: ALBEDO}.get(look.delighting, MIX)
    for tree in _trees(mesh):
        nodes = tree.nodes
        nodes[MIX].inputs[_FACTOR].default_value = look.delighting
        worn = PHOTO if look.texture == "photo" and PHOTO in nodes else atlas
        source = nodes[worn].outputs[_RESULT if worn == MIX else 0]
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
    delighting = min(max(tree.nodes[MIX].inputs[_FACTOR].default_value, 0), 1)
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


def _add_node(
    nodes: bpy.types.Nodes, kind: str, name: str, location: tuple[int, int]
) -> bpy.types.Node:
    node = nodes.new(kind)
    node.name = node.label = name
    node.location = location
    return node
