"""A head's exposure, warmth and tint. Light to import, because the panel asks on every redraw.

The images keep the grade that they were made with. Where the sliders ask for another, a node before
each shader multiplies by the difference, so that no pixel is lost and no painting disturbed.
"""

import json
from dataclasses import asdict

import bpy

from ..core.options import Grade
from .look import FACTOR, FIRST, RESULT, SECOND
from .stored import RECORD, attached_objects, groom_objects

NODE = "Grade"
BESIDE_SHADER = (-200, 250)  # where that node stands in the editor
COLOUR_INPUTS = {"BSDF_PRINCIPLED": "Base Color", "BSDF_HAIR_PRINCIPLED": "Color"}  # by shader


def write_textured_grade(mesh: bpy.types.Mesh, grade: Grade) -> None:
    mesh[RECORD]["textured_grade"] = json.dumps(asdict(grade))


def textured_grade(mesh: bpy.types.Mesh) -> Grade:
    """The one that the images have."""
    return Grade(**json.loads(mesh[RECORD].get("textured_grade", "{}")))


def read_grade(mesh: bpy.types.Mesh) -> Grade:
    """The one that the head shows."""
    stored = mesh[RECORD].get("grade")
    return Grade(**json.loads(stored)) if stored else textured_grade(mesh)


def set_grade(owner: bpy.types.Object, grade: Grade) -> None:
    """For every material of a head and its other parts whose colour comes from a node."""
    owner.data[RECORD]["grade"] = json.dumps(asdict(grade))
    gains = grade.gains_over(textured_grade(owner.data))
    parts = owner, *attached_objects(owner), *groom_objects(owner)
    materials = (one for part in parts for one in part.data.materials)
    for tree in (one.node_tree for one in materials if one and one.node_tree):
        if gains == (1, 1, 1):
            _remove_node(tree)
        elif node := tree.nodes.get(NODE) or _add_node(tree):
            node.inputs[SECOND].default_value = (*gains, 1)


def _add_node(tree: bpy.types.NodeTree) -> bpy.types.Node | None:
    shader = next((node for node in tree.nodes if node.type in COLOUR_INPUTS), None)
    if shader is None or not (colour := shader.inputs[COLOUR_INPUTS[shader.type]]).is_linked:
        return None
    node = tree.nodes.new("ShaderNodeMix")
    node.name = node.label = NODE
    node.data_type, node.blend_type, node.clamp_result = "RGBA", "MULTIPLY", True
    node.location = [sum(pair) for pair in zip(shader.location, BESIDE_SHADER, strict=True)]
    node.inputs[FACTOR].default_value = 1
    tree.links.new(colour.links[0].from_socket, node.inputs[FIRST])
    tree.links.new(node.outputs[RESULT], colour)
    return node


def _remove_node(tree: bpy.types.NodeTree) -> None:
    """So that the colour comes straight from an image again, as Blender's exporters need it."""
    if node := tree.nodes.get(NODE):
        sources = [link.from_socket for link in node.inputs[FIRST].links]
        targets = [link.to_socket for link in node.outputs[RESULT].links]
        for source, target in ((source, target) for source in sources for target in targets):
            tree.links.new(source, target)
        tree.nodes.remove(node)
