"""A part's material as a Principled shader, and back."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import bpy

from ..core.material import ALBEDO, ALPHA, ATLAS_UV, LIT, MAPS, Material
from .look import FIRST, MIX, SECOND

COLUMNS, ROW = (-800, -580, -250), 300  # where the UV, image and mix nodes stand in the editor
OPACITY = "Opacity"  # the name of the node that scales an alpha map
MOST_LAYERS = 64  # of hair cards along a ray that grazes the head
PLAIN = Material(roughness=0.5, ior=1.5)  # for a piece without a Principled node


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
    shader = _shader(made)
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
    if material.anisotropy:
        tangent = _add_node(nodes, "ShaderNodeTangent", "Across Fibres", (COLUMNS[2], -ROW))
        tangent.direction_type, tangent.uv_map = "UV_MAP", ATLAS_UV
        links.new(tangent.outputs[0], shader.inputs["Tangent"])
        shader.inputs["Anisotropic"].default_value = material.anisotropy
        made.roughness = 1  # in Solid shading, whose round highlight would look like plastic
    if not material.solid:
        _make_sheer(made, material, textures.get(ALBEDO))
    return made


def _make_sheer(
    made: bpy.types.Material, material: Material, albedo: bpy.types.Node | None
) -> None:
    nodes, links, alpha = made.node_tree.nodes, made.node_tree.links, _shader(made).inputs["Alpha"]
    made.diffuse_color[3] = alpha.default_value = material.opacity
    made.use_transparent_shadow = True
    # In EEVEE, dithering is right in any order of the layers, and blending is free of noise.
    made.surface_render_method = "DITHERED" if material.opacity == 1 else "BLENDED"
    if albedo and ALPHA in material.maps:
        source = albedo.outputs["Alpha"]
        if material.opacity < 1:
            times = _add_node(nodes, "ShaderNodeMath", OPACITY, (COLUMNS[2], 0))
            times.operation, times.inputs[1].default_value = "MULTIPLY", material.opacity
            links.new(source, times.inputs[0])
            source = times.outputs[0]
        links.new(source, alpha)


def see_through_hair(scene: bpy.types.Scene) -> None:
    """Cycles ends a ray in black after 8 transparent surfaces, and hair has more than that."""
    if "cycles" in bpy.context.preferences.addons:
        scene.cycles.transparent_max_bounces = max(
            scene.cycles.transparent_max_bounces, MOST_LAYERS
        )


def read_values(made: bpy.types.Material | None, usual: Material) -> Material:
    """`usual`, with the values that the artist's Principled node has, where there is one."""
    if (shader := _shader(made)) is None:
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


def read_sheer_values(made: bpy.types.Material | None) -> Material:
    """`read_values` for a piece, with its opacity and its anisotropy too."""
    material = read_values(made, PLAIN)
    if (shader := _shader(made)) is None:
        return material
    times = next((node for node in _nodes(made) if node.name == OPACITY), None)
    alpha = times.inputs[1] if times else shader.inputs["Alpha"]
    opacity, anisotropy = (
        round(min(max(value, 0.0), 1.0), 6)
        for value in (
            1.0 if alpha.is_linked else alpha.default_value,
            shader.inputs["Anisotropic"].default_value,
        )
    )
    return replace(material, opacity=opacity, anisotropy=anisotropy)


def alpha_image(made: bpy.types.Material | None) -> bpy.types.Image | None:
    """The image whose alpha the material uses."""
    textures = (node for node in _nodes(made) if node.type == "TEX_IMAGE")
    return next((node.image for node in textures if node.outputs["Alpha"].is_linked), None)


def images_of(made: bpy.types.Material | None) -> dict[str, bpy.types.Image]:
    """The images of a material's nodes, by map name."""
    nodes = {node.name: node for node in _nodes(made) if node.type == "TEX_IMAGE" and node.image}
    return {name: nodes[kind.label].image for name, kind in MAPS.items() if kind.label in nodes}


def _shader(made: bpy.types.Material | None) -> Any:
    return next((node for node in _nodes(made) if node.type == "BSDF_PRINCIPLED"), None)


def _nodes(made: bpy.types.Material | None) -> list[bpy.types.Node]:
    return list(made.node_tree.nodes) if made and made.node_tree else []


def _add_node(
    nodes: bpy.types.Nodes, kind: str, name: str, location: tuple[int, int]
) -> bpy.types.Node:
    node = nodes.new(kind)
    node.name = node.label = name
    node.location = location
    return node
