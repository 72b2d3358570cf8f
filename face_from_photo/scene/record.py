"""What a head's mesh holds beside its shape, as custom properties and attributes."""

import json
import zlib

import bpy
import numpy as np

from ..core.geometry.camera import Camera
from ..core.head import FitRecord, Head, Mesh
from ..core.parts.attachment import places_on_library
from .arrays import read_array, read_vectors, write_array, write_vectors
from .grade import write_textured_grade
from .stored import (
    ATTACHED,
    FORMAT_VERSION,
    RECORD,
    attached_record,
    read_adjustments,
    read_unworn,
    textured_pins,
    write_adjustments,
)
from .switches import UNDER_HEADWEAR

GROUPS = "head_part"  # each polygon's group, which says whose part it is
MARKS = "head_piece"  # on each polygon of a piece, the number that its record has too
# Where the fit has each vertex. Unlike an index this survives deleting, sorting and subdividing, so
# the landmarks can be found again on an edited mesh.
ORIGINS = "head_origin"
PLACES = "head_place"  # as FitRecord describes them
ZONE_WEIGHTS = "head_zones"  # a Mesh's `zones`


def write_record(mesh: bpy.types.Mesh, head: Head) -> None:
    _write_layers(mesh, head.mesh)
    mesh[RECORD] = {
        "version": FORMAT_VERSION,
        "landmark_origins": head.vertices[head.landmarks.vertices].ravel().tolist(),
        "landmark_weights": head.landmarks.weights.ravel().tolist(),
    }
    write_camera(mesh, head.camera)
    write_textured_grade(mesh, head.grade)
    write_match(mesh, head.match)
    write_under_headwear(mesh, head)
    if source := head.source:
        mesh[RECORD]["fit"] = source.fit
        if source.shape:
            write_shape(mesh, source.shape)
        write_adjustments(mesh, source.adjustments, source.textured_pins)
        write_vectors(mesh, PLACES, source.places)
        write_unworn(mesh, source.unworn)


def write_attached_record(mesh: bpy.types.Mesh, head: Head, own: Mesh) -> None:
    _write_layers(mesh, own)
    parts = [
        {
            "name": part.name,
            "group": part.group,
            "mask_class": part.mask_class,
            "two_sided": bool(part.material.two_sided),
        }
        for part in head.parts_of(own)
    ]
    record = {"name": own.name, "order": head.meshes.index(own), "rigid": bool(own.rigid)}
    mark = zlib.crc32(own.vertices.tobytes()) >> 1  # Blender's integers are signed
    marks = np.full(len(mesh.polygons), mark)
    write_array(mesh.attributes.new(MARKS, "INT", "FACE").data, "value", marks)
    mesh[ATTACHED] = json.dumps(record | {"mark": mark, "parts": parts})
    if head.source:
        write_vectors(mesh, PLACES, places_on_library(head, own))


def holds_other_pieces(mesh: bpy.types.Mesh) -> bool:
    """Whether a piece was joined into this mesh, which is the head's or another piece's."""
    if MARKS not in mesh.attributes:
        return False
    own = attached_record(mesh).get("mark", 0) if ATTACHED in mesh else 0
    return not np.isin(read_array(mesh.attributes[MARKS].data, "value", np.int32), (0, own)).all()


def material_of(mesh: bpy.types.Mesh, group: int) -> bpy.types.Material | None:
    """The one that most of a group's polygons wear, in whichever slot the artist has put it."""
    if GROUPS not in mesh.attributes:
        return None
    groups = read_array(mesh.attributes[GROUPS].data, "value", np.int32)
    slots = read_array(mesh.polygons, "material_index", np.int32)[groups == group]
    slot = int(np.bincount(slots).argmax()) if len(slots) else len(mesh.materials)
    return mesh.materials[slot] if slot < len(mesh.materials) else None


def write_match(mesh: bpy.types.Mesh, match: float | None) -> None:
    if match is not None:
        mesh[RECORD]["match"] = match


def write_under_headwear(mesh: bpy.types.Mesh, head: Head) -> None:
    mesh[RECORD][UNDER_HEADWEAR] = any(part.mask_class == "headwear" for part in head.parts)


def write_unworn(mesh: bpy.types.Mesh, unworn: tuple[str, ...] | None) -> None:
    if unworn is not None:
        mesh[RECORD].update({"version": FORMAT_VERSION, "unworn": json.dumps(unworn)})


def _write_layers(mesh: bpy.types.Mesh, own: Mesh) -> None:
    write_array(mesh.attributes.new(GROUPS, "INT", "FACE").data, "value", own.topology.groups)
    write_vectors(mesh, ORIGINS, own.vertices)
    if own.zones is not None:
        write_vectors(mesh, ZONE_WEIGHTS, own.zones)


def write_shape(mesh: bpy.types.Mesh, shape: str) -> None:
    mesh[RECORD].update({"version": FORMAT_VERSION, "shape": shape})


def read_shape(mesh: bpy.types.Mesh) -> str | None:
    return mesh[RECORD].get("shape")


def read_source(mesh: bpy.types.Mesh, vertex_count: int) -> FitRecord | None:
    if "fit" not in mesh[RECORD] or PLACES not in mesh.attributes:
        return None
    places = read_vectors(mesh, PLACES)[:vertex_count]
    adjustments, pins = read_adjustments(mesh), textured_pins(mesh)
    return FitRecord(
        mesh[RECORD]["fit"], adjustments, pins, places, read_shape(mesh), read_unworn(mesh)
    )


def write_camera(mesh: bpy.types.Mesh, camera: Camera) -> None:
    mesh[RECORD].update(
        {
            "rotation": camera.rotation.ravel().tolist(),
            "translation": camera.translation.tolist(),
            "focal": float(camera.focal),
            "centre": camera.centre.tolist(),
            "size": [int(side) for side in camera.size],
        }
    )


def read_camera(mesh: bpy.types.Mesh) -> Camera:
    record = mesh[RECORD]
    return Camera(
        rotation=np.reshape(record["rotation"], (3, 3)).copy(),
        translation=np.array(record["translation"]),
        focal=record["focal"],
        centre=np.array(record["centre"]),
        size=tuple(record["size"]),
    )
