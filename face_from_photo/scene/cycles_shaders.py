"""The surfaces and the sky of the Cycles engine."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ..core.head import Part
from ..core.material import ALPHA, Material
from ..core.views.plan.lighting import SKY_SHAPE, Lighting, environment
from ..core.views.plan.presets import ENVIRONMENTS
from ..core.views.render.engine import (
    USUAL_ALBEDO,
    has_own_highlight,
    highlight_widths,
    specular_share,
    translucency,
)
from ..core.views.render.scene import SceneObject
from ..core.views.render.texturing import colour_map
from .arrays import write_array
from .images import image_packer
from .mesh import slots_of

Link = Callable[..., object]
TEXTURES = ("albedo", "photo")  # materials for each: Cycles reloads an image that a node changes to


@dataclass(frozen=True)
class Sky:
    texture: bpy.types.Node
    gain: bpy.types.Node
    images: dict[str, bpy.types.Image]


def add_surfaces(mesh: bpy.types.Mesh, parts: Sequence[Part]) -> None:
    pack = image_packer()
    for texture in TEXTURES:
        for part in parts:
            maps = colour_map(part.material, texture), part.material.maps.get(ALPHA)
            image, alpha = (None if pixels is None else pack(texture, pixels) for pixels in maps)
            mesh.materials.append(_surface(part.name, part.material, image, alpha))
    mesh.attributes.new("material_index", "INT", "FACE")


def wear(mesh: bpy.types.Mesh, shown: SceneObject, texture: str) -> None:
    slots = slots_of(shown.mesh.topology, shown.parts) + TEXTURES.index(texture) * len(shown.parts)
    write_array(mesh.attributes["material_index"].data, "value", slots)


def add_sky(scene: bpy.types.Scene) -> Sky:
    scene.world = bpy.data.worlds.new(scene.name)
    nodes, link = _cleared(scene.world)
    texture, gain, background, output = (
        nodes.new(f"ShaderNode{kind}")
        for kind in "TexEnvironment VectorMath Background OutputWorld".split()
    )
    gain.operation = "MULTIPLY"
    link(texture.outputs[0], gain.inputs[0])
    link(gain.outputs[0], background.inputs[0])
    link(background.outputs[0], output.inputs[0])
    return Sky(texture, gain, {name: _sky_image(name) for name in ("", *ENVIRONMENTS)})


def set_sky(sky: Sky, lighting: Lighting) -> None:
    sky.texture.image = sky.images[lighting.environment]
    sky.texture.texture_mapping.rotation[2] = -math.radians(lighting.rotation)
    sky.gain.inputs[1].default_value = lighting.ambient


def _surface(
    name: str, material: Material, image: bpy.types.Image | None, alpha: bpy.types.Image | None
) -> bpy.types.Material:
    made = bpy.data.materials.new(name)
    nodes, link = _cleared(made)
    shader = _shading(nodes, link, material, image)
    made.use_transparent_shadow = not material.solid
    if not material.solid:
        opacity = nodes.new("ShaderNodeMath")
        opacity.operation = "MULTIPLY"
        opacity.inputs[0].default_value, opacity.inputs[1].default_value = 1, material.opacity
        if alpha:
            link(_image_node(nodes, alpha).outputs[0], opacity.inputs[0])
        clear = nodes.new("ShaderNodeBsdfTransparent").outputs[0]
        shader = _mixed(nodes, link, opacity.outputs[0], clear, shader)
    if not material.two_sided:
        # The camera sees through back faces, as in the raster engine, or it would show the inside
        # of the neck where the masks have background. They still cast shadows.
        geometry, path, hidden, clear = (
            nodes.new(f"ShaderNode{kind}")
            for kind in "NewGeometry LightPath Math BsdfTransparent".split()
        )
        hidden.operation = "MULTIPLY"
        link(geometry.outputs["Backfacing"], hidden.inputs[0])
        link(path.outputs["Is Camera Ray"], hidden.inputs[1])
        shader = _mixed(nodes, link, hidden.outputs[0], shader, clear.outputs[0])
    link(shader, nodes.new("ShaderNodeOutputMaterial").inputs[0])
    return made


def _shading(
    nodes: bpy.types.Nodes, link: Link, material: Material, image: bpy.types.Image | None
) -> bpy.types.NodeSocket:
    """The shading that `specular_share` describes."""
    colour = _image_node(nodes, image) if image else nodes.new("ShaderNodeRGB")
    if not image:
        colour.outputs[0].default_value = (*material.colour, 1)
    luminance, diffuse, specular, share = (
        nodes.new(f"ShaderNode{kind}")
        for kind in "RGBToBW BsdfDiffuse BsdfAnisotropic Value".split()
    )
    specular.distribution = "GGX"
    specular.inputs["Roughness"].default_value = material.roughness
    specular.inputs["Color"].default_value = (USUAL_ALBEDO, USUAL_ALBEDO, USUAL_ALBEDO, 1)
    share.outputs[0].default_value = specular_share(material)
    link(colour.outputs[0], diffuse.inputs[0])
    if not has_own_highlight(material):
        link(colour.outputs[0], luminance.inputs[0])
        link(luminance.outputs[0], specular.inputs[0])
    if material.anisotropy:
        tangent = nodes.new("ShaderNodeTangent")
        tangent.direction_type = "UV_MAP"
        link(tangent.outputs[0], specular.inputs["Tangent"])
        # Below zero, this node widens the highlight along its tangent, which is U.
        across, along = highlight_widths(material)
        specular.inputs["Anisotropy"].default_value = math.sqrt(along / across) - 1 if across else 0
    matt = diffuse.outputs[0]
    if through := translucency(material):
        dimmed, back, both = (
            nodes.new(f"ShaderNode{kind}")
            for kind in "VectorMath BsdfTranslucent AddShader".split()
        )
        dimmed.operation, dimmed.inputs[1].default_value = "MULTIPLY", (through,) * 3
        link(colour.outputs[0], dimmed.inputs[0])
        link(dimmed.outputs[0], back.inputs[0])
        link(matt, both.inputs[0])
        link(back.outputs[0], both.inputs[1])
        matt = both.outputs[0]
    return _mixed(nodes, link, share.outputs[0], matt, specular.outputs[0])


def _mixed(
    nodes: bpy.types.Nodes, link: Link, *sources: bpy.types.NodeSocket
) -> bpy.types.NodeSocket:
    """From the second shader's share, the first shader and the second."""
    mix = nodes.new("ShaderNodeMixShader")
    for source, socket in zip(sources, mix.inputs, strict=True):
        link(source, socket)
    return mix.outputs[0]


def _image_node(nodes: bpy.types.Nodes, image: bpy.types.Image) -> bpy.types.Node:
    node = nodes.new("ShaderNodeTexImage")
    node.image, node.extension = image, "EXTEND"
    return node


def _cleared(
    owner: bpy.types.Material | bpy.types.World,
) -> tuple[bpy.types.Nodes, Link]:
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    owner.node_tree.nodes.clear()
    return owner.node_tree.nodes, owner.node_tree.links.new


def _sky_image(name: str) -> bpy.types.Image:
    pixels = np.ones((*SKY_SHAPE, 4), np.float32)
    pixels[..., :3] = environment(name)[0][::-1]
    image = bpy.data.images.new(name or "even", *SKY_SHAPE[::-1], float_buffer=True)
    image.pixels.foreach_set(pixels.ravel())
    return image
