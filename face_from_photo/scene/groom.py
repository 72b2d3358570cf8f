"""The hair's guide strands as Blender hair curves, which an artist can comb."""

import bpy
import numpy as np

from ..core.errors import InputError
from ..core.material import ATLAS_UV
from ..core.parts.attachment import bind
from ..core.parts.hair.groom import Groom, groom_of
from .applied import frame_of
from .arrays import write_array, write_vectors
from .grade import read_grade, set_grade
from .groom_nodes import COLOUR, hair_material, strands_group
from .reading import read_textured_head
from .record import PLACES
from .stored import GROOM, groom_objects, make_part
from .switches import objects_of_class


def add_groom(owner: bpy.types.Object) -> bpy.types.Object:
    """A child of the head, attached to its scalp. The hair's mesh is hidden, and still exports."""
    head = read_textured_head(owner)
    if groom_objects(owner):
        raise InputError(f"{owner.name}: it has hair curves already; delete them to start again")
    if owner.library or owner.data.library:
        raise InputError(f"{owner.name}: make the linked head local first")
    try:
        groom = groom_of(head)
    except InputError as error:
        raise InputError(f"{owner.name}: {error}") from error
    frame, points = frame_of(owner.data), groom.points.reshape(-1, 3)

    name = f"{owner.name} Hair Curves"
    curves = _add_curves(name, groom)
    write_array(curves.attributes["position"].data, "vector", points @ frame.axes + frame.origin)
    if head.source:
        binding = bind(points, head.topology, head.vertices, rigid=True)
        write_vectors(curves, PLACES, binding.on(head.source.places))
    curves.surface, curves.surface_uv_map, curves[GROOM] = owner, ATLAS_UV, True
    made = bpy.data.objects.new(name, curves)
    owner.users_collection[0].objects.link(made)
    make_part(made, owner)
    owner.add_rest_position_attribute = True
    scale = float(np.linalg.norm(frame.axes[0]))
    made.modifiers.new("Strands", "NODES").node_group = strands_group(name, groom, scale)
    for cards in objects_of_class(owner, "hair"):
        cards.hide_viewport = cards.hide_render = True
    set_grade(owner, read_grade(owner.data))
    return made


def _add_curves(name: str, groom: Groom) -> bpy.types.Curves:
    count, points = groom.points.shape[:2]
    curves = bpy.data.hair_curves.new(name)
    curves.add_curves([points] * count)
    roots = curves.attributes.new("surface_uv_coordinate", "FLOAT2", "CURVE")
    write_array(roots.data, "vector", groom.root_uv)
    colours = np.pad(groom.colours, ((0, 0), (0, 0), (0, 1)), constant_values=1)
    write_array(curves.attributes.new(COLOUR, "FLOAT_COLOR", "POINT").data, "color", colours)
    curves.materials.append(hair_material(name, groom))
    return curves
