"""One Principled material for each part of the head."""

from collections.abc import Mapping

import bpy

from ..core.geometry.mesh import Tissue
from .look import ALBEDO, ATLAS_UV, COLOURS, FIRST, MIX, PHOTO, PHOTO_UV, SECOND

# Roughness and index of refraction. Eyes and mouth are wet; skin is broad and dull.
SURFACES = {
    Tissue.SKIN: (0.6, 1.4),
    Tissue.EYES: (0.12, 1.376),
    Tissue.TEETH: (0.3, 1.5),
    Tissue.MOUTH: (0.4, 1.35),
}


def add_material(
    name: str, part: Tissue, images: Mapping[str, bpy.types.Image]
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
        links.new(nodes[COLOURS].outputs["Color"], mix.inputs[FIRST])
        links.new(nodes[ALBEDO].outputs["Color"], mix.inputs[SECOND])
    return material


def _add_node(
    nodes: bpy.types.Nodes, kind: str, name: str, location: tuple[int, int]
) -> bpy.types.Node:
    node = nodes.new(kind)
    node.name = node.label = name
    node.location = location
    return node
