"""Bringing a head into the scene that an artist is working in."""

import bpy
from mathutils import Vector

from ..core.head import Head
from ..core.material import Look
from .materials import see_through_hair
from .mesh import add_head
from .stored import is_head

SPACING = 0.3  # metres between heads, enough for hair


def place_head(context: bpy.types.Context, head: Head, name: str, look: Look) -> bpy.types.Object:
    """Add a head at the 3D cursor, or beside what stands there, and select it alone."""
    scene, layer = context.scene, context.view_layer
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    units = scene.unit_settings
    metres_per_unit = 1.0 if units.system == "NONE" else units.scale_length
    spot = _free_spot(layer, scene.cursor.location, SPACING / metres_per_unit)

    active = layer.active_layer_collection
    usable = active.is_visible and not active.collection.library
    collection = active.collection if usable else scene.collection
    owner = add_head(collection, head, name, look, metres_per_unit)
    owner.location = spot
    if not all(part.material.solid for part in head.parts):
        see_through_hair(scene)
    layer.update()
    for other in layer.objects:
        other.select_set(other == owner, view_layer=layer)
    layer.objects.active = owner
    return owner


def _free_spot(layer: bpy.types.ViewLayer, start: Vector, step: float) -> Vector:
    """The first place along +X clear of heads, and of a mesh that would swallow a head."""
    layer.update()
    spot = start.copy()
    meshes = [other for other in layer.objects if other.type == "MESH" and other.visible_get()]
    for other in meshes:
        if (other.matrix_world.translation - start).length < step and min(other.dimensions) > step:
            corners = (other.matrix_world @ Vector(corner) for corner in other.bound_box)
            spot.x = max(spot.x, *(corner.x + step for corner in corners))
    heads = [other.matrix_world.translation for other in meshes if is_head(other)]
    while any((other - spot).length < 0.9 * step for other in heads):
        spot.x += step
    return spot
