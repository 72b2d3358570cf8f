"""A part's material as a Principled shader, and back."""

from collections.abc import Mapping
from dataclasses import replace

import bpy

from ..core.material import ALBEDO, LIT, MAPS, Material
from .look import FIRST, MIX, SECOND

COLUMNS, ROW = (-800, -580, -250), 300  # where the UV, image and mix nodes stand in the editor


def add_material(
    name: str, material: Material, images: Mapping[str, bpy.types.Image], uv_map: str | None = None
) -> bpy.types.Material:
    """With a node for each image, by map name. The first gives the base colour.

    Each is on its map's own UV map, unless `uv_map` names another.
    """
    made = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    nodes, links = made.node_tree.nodes, made.node_tree.links
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    made.roughness = shader.inputs["Roughness"].default_value = material.roughness
    shader.inputs["IOR"].default_value = material.ior
    textures = {}
    for row, (kind, image) in enumerate(images.items()):
        label, height = MAPS[kind].label, ROW * (1 - row)
        layout = _add_node(nodes, "ShaderNodeUVMap", f"{label} UV", (COLUMNS[0], height))
        layout.uv_map = uv_map or MAPS[kind].uv_map
        textures[kind] = _add_node(nodes, "ShaderNodeTexImage", label, (COLUMNS[1], height))
        textures[kind].image, textures[kind].extension = image, "EXTEND"
        links.new(layout.outputs["UV"], textures[kind].inputs["Vector"])
    if textures:
        nodes.active = next(iter(textures.values()))
        links.new(nodes.active.outputs["Color"], shader.inputs["Base Color"])
    else:
        made.diffuse_color = shader.inputs["Base Color"].default_value = (*material.colour, 1)
    if {ALBEDO, LIT} <= textures.keys():
        mix = _add_node(nodes, "ShaderNodeMix", MIX, (COLUMNS[2], ROW))
        mix.data_type = "RGBA"
        links.new(textures[LIT].outputs["Color"], mix.inputs[FIRST])
        links.new(textures[ALBEDO].outputs["Color"], mix.inputs[SECOND])
    return made


def read_values(made: bpy.types.Material | None, usual: Material) -> Material:
    """`usual`, with the values that the artist's Principled node has, where there is one."""
    shader = next((node for node in _nodes(made) if node.type == "BSDF_PRINCIPLED"), None)
    if shader is None:
        return usual
    roughness, ior, colour = (shader.inputs[n] for n in ("Roughness", "IOR", "Base Color"))
    red, green, blue = (min(max(value, 0.0), 1.0) for value in colour.default_value[:3])
    # Blender keeps single precision, which would make 0.55 another number.
    return replace(
        usual,
        roughness=round(min(max(roughness.default_value, 0.0), 1.0), 6),
        ior=round(max(ior.default_value, 1.0), 6),
        colour=usual.colour if colour.is_linked else (red, green, blue),
    )


def images_of(made: bpy.types.Material | None) -> dict[str, bpy.types.Image]:
    """The images of a material's nodes, by map name."""
    nodes = {node.name: node for node in _nodes(made) if node.type == "TEX_IMAGE" and node.image}
    return {name: nodes[kind.label].image for name, kind in MAPS.items() if kind.label in nodes}


def _nodes(made: bpy.types.Material | None) -> list[bpy.types.Node]:
    return list(made.node_tree.nodes) if made and made.node_tree else []


def _add_node(
    nodes: bpy.types.Nodes, kind: str, name: str, location: tuple[int, int]
) -> bpy.types.Node:
    node = nodes.new(kind)
    node.name = node.label = name
    node.location = location
    return node
