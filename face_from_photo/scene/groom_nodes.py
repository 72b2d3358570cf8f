"""The nodes of the hair curves: geometry that grows strands round each guide, and their shader."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import bpy
import numpy as np

from ..core.parts.hair.groom import Groom

COLOUR = "hair_colour"  # the guides' attribute, which the strands inherit
STRANDS = 45_000  # on a head, about half of what grows there
RADIUS, TIP = 1.1e-4, 0.35  # metres at the root, and the share of that at the tip
CLUMP, LOCKS = 0.85, 3.0  # how far strands draw together into so many locks round each guide
POINTS_PER_TURN, POINTS = 7, (12, 64)
COLUMN, ROW, ROWS = 200, 260, 3  # how the nodes stand in the editor

Socket: TypeAlias = bpy.types.NodeSocket


@dataclass(frozen=True)
class _Tree:
    tree: bpy.types.NodeTree

    def add(self, kind: str, *inputs: Any, **settings: Any) -> Any:
        """A node's outputs. Its inputs are sockets or values, by position or as (name, value)."""
        node = self.tree.nodes.new(kind)
        column, row = divmod(len(self.tree.nodes), ROWS)
        node.location = column * COLUMN, -row * ROW
        for name, value in settings.items():
            setattr(node, name, value)
        for number, given in enumerate(inputs):
            key, value = given if isinstance(given, tuple) else (number, given)
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[key])
            else:
                node.inputs[key].default_value = value
        return node.outputs

    def math(self, operation: str, *inputs: Any) -> Socket:
        return self.add("ShaderNodeMath", *inputs, operation=operation)[0]

    def vector(self, operation: str, *inputs: Any) -> Socket:
        return self.add("ShaderNodeVectorMath", *inputs, operation=operation)[0]

    def scaled(self, vector: Socket, by: Socket | float) -> Socket:
        return self.vector("SCALE", vector, ("Scale", by))

    def random(self, seed: Socket) -> Socket:
        """A vector from -0.5 to 0.5, the same wherever the seed is."""
        noise = self.add("ShaderNodeTexWhiteNoise", ("W", seed), noise_dimensions="1D")
        return self.vector("SUBTRACT", noise["Color"], [0.5] * 3)


def strands_group(name: str, groom: Groom, scale: float) -> bpy.types.NodeTree:
    """`scale` is the curves' units to a metre."""
    group, curl = bpy.data.node_groups.new(name, "GeometryNodeTree"), groom.curl
    group.is_modifier = True
    for way in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    length = np.median(np.linalg.norm(np.diff(groom.points, axis=1), axis=2).sum(1))
    for label, kind, value, least in (
        ("Strands per Guide", "Int", STRANDS // len(groom.points) + 1, 1),
        (
            "Points per Strand",
            "Int",
            int(np.clip(POINTS_PER_TURN * length / curl.pitch, *POINTS)),
            2,
        ),
        ("Spread", "Float", (groom.width - curl.radius) * scale, 0),
        ("Clump", "Float", CLUMP, 0),
        ("Curl Radius", "Float", curl.radius * scale, 0),
        ("Curl Length", "Float", curl.pitch * scale, 1e-4),
        ("Strand Radius", "Float", RADIUS * scale, 0),
    ):
        socket = group.interface.new_socket(label, socket_type=f"NodeSocket{kind}")
        socket.default_value, socket.min_value = value, least

    nodes = _Tree(group)
    given = nodes.add("NodeGroupInput")
    guides = nodes.add("GeometryNodeDeformCurvesOnSurface", given["Geometry"])[0]
    guides = nodes.add("GeometryNodeResampleCurve", guides, ("Count", given["Points per Strand"]))[
        0
    ]
    strands = nodes.add(
        "GeometryNodeDuplicateElements",
        guides,
        ("Amount", given["Strands per Guide"]),
        domain="SPLINE",
    )[0]
    along = nodes.add("GeometryNodeSplineParameter")
    offset = _offset(nodes, given, along)
    strands = nodes.add("GeometryNodeSetPosition", strands, ("Offset", offset))[0]
    taper = nodes.math("MULTIPLY_ADD", along["Factor"], TIP - 1, 1.0)
    radius = nodes.math("MULTIPLY", taper, given["Strand Radius"])
    strands = nodes.add("GeometryNodeSetCurveRadius", strands, ("Radius", radius))[0]
    nodes.add("NodeGroupOutput", strands)
    return group


def _offset(nodes: _Tree, given: Any, along: Any) -> Socket:
    """Each strand lies beside its guide, in one of a few locks that each wind along a helix."""
    strand = nodes.add("GeometryNodeCurveOfPoint")["Curve Index"]
    per_lock = nodes.math("DIVIDE", given["Strands per Guide"], LOCKS)
    lock = nodes.random(nodes.math("FLOOR", nodes.math("DIVIDE", strand, per_lock)))
    own = nodes.random(nodes.math("ADD", strand, 0.5))
    gathered = nodes.math("MULTIPLY", nodes.math("POWER", along["Factor"], 0.35), given["Clump"])
    beside = nodes.vector("SUBTRACT", lock, own)
    beside = nodes.scaled(nodes.vector("ADD", own, nodes.scaled(beside, gathered)), given["Spread"])

    turns = nodes.math("DIVIDE", along["Length"], given["Curl Length"])
    turns = nodes.math("ADD", turns, nodes.add("ShaderNodeSeparateXYZ", lock)["X"])
    around = nodes.add(
        "ShaderNodeVectorRotate",
        ("Vector", nodes.add("GeometryNodeInputNormal")[0]),
        ("Axis", nodes.add("GeometryNodeInputTangent")[0]),
        ("Angle", nodes.math("MULTIPLY", turns, 2 * math.pi)),
    )[0]
    return nodes.vector("ADD", beside, nodes.scaled(around, given["Curl Radius"]))


def hair_material(name: str, groom: Groom) -> bpy.types.Material:
    made = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    made.node_tree.nodes.clear()
    made.diffuse_color = (*groom.colours.mean((0, 1)), 1)
    nodes = _Tree(made.node_tree)
    colour = nodes.add("ShaderNodeAttribute", attribute_name=COLOUR)["Color"]
    shader = nodes.add(
        "ShaderNodeBsdfHairPrincipled",
        ("Color", colour),
        ("Roughness", 0.75 * groom.curl.roughness),
        ("Radial Roughness", 0.6),
        model="CHIANG",
        parametrization="COLOR",
    )
    nodes.add("ShaderNodeOutputMaterial", shader[0])
    return made
