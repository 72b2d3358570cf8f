"""The surfaces and the sky of the Cycles engine."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ..core.head import Part
from ..core.material import Material
from ..core.views.plan.lighting import SKY_SHAPE, Lighting, environment
from ..core.views.plan.presets import ENVIRONMENTS
from ..core.views.render.engine import specular_share
from ..core.views.render.scene import SceneObject
from ..core.views.render.texturing import colour_map
from .arrays import write_array
from .images import image_packer
from .mesh import slots_of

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
            pixels = colour_map(part.material, texture)
            image = None if pixels is None else pack(texture, pixels)
            mesh.materials.append(_surface(part.name, part.material, image))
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


def _surface(name: str, material: Material, image: bpy.types.Image | None) -> bpy.types.Material:
    """The shading that `specular_share` describes."""
    made = bpy.data.materials.new(name)
    nodes, link = _cleared(made)
    colour = nodes.new("ShaderNodeTexImage" if image else "ShaderNodeRGB")
    if image:
        colour.image, colour.extension = image, "EXTEND"
    else:
        colour.outputs[0].default_value = (*material.colour, 1)
    luminance, diffuse, specular, mix = (
        nodes.new(f"ShaderNode{kind}")
        for kind in "RGBToBW BsdfDiffuse BsdfAnisotropic MixShader".split()
    )
    specular.distribution = "GGX"
    specular.inputs["Roughness"].default_value = material.roughness
    mix.inputs[0].default_value = specular_share(material)
    link(colour.outputs[0], diffuse.inputs[0])
    link(colour.outputs[0], luminance.inputs[0])
    link(luminance.outputs[0], specular.inputs[0])
    link(diffuse.outputs[0], mix.inputs[1])
    link(specular.outputs[0], mix.inputs[2])
    # The camera sees through back faces, as in the raster engine, or it would show the inside of
    # the neck where the masks have background. They still cast shadows.
    geometry, path, hidden, clear, culled, output = (
        nodes.new(f"ShaderNode{kind}")
        for kind in "NewGeometry LightPath Math BsdfTransparent MixShader OutputMaterial".split()
    )
    hidden.operation, made.use_transparent_shadow = "MULTIPLY", False
    link(geometry.outputs["Backfacing"], hidden.inputs[0])
    link(path.outputs["Is Camera Ray"], hidden.inputs[1])
    link(hidden.outputs[0], culled.inputs[0])
    link(mix.outputs[0], culled.inputs[1])
    link(clear.outputs[0], culled.inputs[2])
    link(culled.outputs[0], output.inputs[0])
    return made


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
