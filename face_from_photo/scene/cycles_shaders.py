"""The skin and the sky of the Cycles engine."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import bpy
import numpy as np

from ..core.head import Head
from ..core.views.plan.lighting import SKY_SHAPE, Lighting, environment
from ..core.views.plan.presets import ENVIRONMENTS
from ..core.views.render.engine import GLOSS, ROUGHNESS
from ..core.views.render.texturing import atlas
from .images import pack_image

TEXTURES = ("albedo", "photo")  # a material each: Cycles reloads an image that a node changes to


@dataclass(frozen=True)
class Shaders:
    mesh: bpy.types.Mesh
    sky: bpy.types.Node
    gain: bpy.types.Node
    skies: dict[str, bpy.types.Image]


def add_shaders(scene: bpy.types.Scene, mesh: bpy.types.Mesh, head: Head) -> Shaders:
    for texture in TEXTURES:
        mesh.materials.append(_skin(pack_image(texture, atlas(head, texture))))
    scene.world = bpy.data.worlds.new(scene.name)
    nodes, link = _cleared(scene.world)
    sky, gain, background, output = (
        nodes.new(f"ShaderNode{kind}")
        for kind in "TexEnvironment VectorMath Background OutputWorld".split()
    )
    gain.operation = "MULTIPLY"
    link(sky.outputs[0], gain.inputs[0])
    link(gain.outputs[0], background.inputs[0])
    link(background.outputs[0], output.inputs[0])
    return Shaders(mesh, sky, gain, {name: _sky_image(name) for name in ("", *ENVIRONMENTS)})


def set_shaders(shaders: Shaders, lighting: Lighting) -> None:
    slots = np.full(len(shaders.mesh.polygons), TEXTURES.index(lighting.texture), np.int32)
    shaders.mesh.attributes["material_index"].data.foreach_set("value", slots)
    shaders.sky.image = shaders.skies[lighting.environment]
    shaders.sky.texture_mapping.rotation[2] = -math.radians(lighting.rotation)
    shaders.gain.inputs[1].default_value = lighting.ambient


def _skin(image: bpy.types.Image) -> bpy.types.Material:
    material = bpy.data.materials.new(image.name)
    nodes, link = _cleared(material)
    skin, grey, matt, sheen, mix, output = (
        nodes.new(f"ShaderNode{kind}")
        for kind in "TexImage RGBToBW BsdfDiffuse BsdfAnisotropic MixShader OutputMaterial".split()
    )
    skin.image, skin.extension, sheen.distribution = image, "EXTEND", "GGX"
    sheen.inputs["Roughness"].default_value, mix.inputs[0].default_value = ROUGHNESS, GLOSS
    link(skin.outputs[0], matt.inputs[0])
    link(skin.outputs[0], grey.inputs[0])
    link(grey.outputs[0], sheen.inputs[0])
    link(matt.outputs[0], mix.inputs[1])
    link(sheen.outputs[0], mix.inputs[2])
    link(mix.outputs[0], output.inputs[0])
    return material


def _cleared(
    owner: bpy.types.Material | bpy.types.World,
) -> tuple[bpy.types.Nodes, Callable[..., object]]:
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
