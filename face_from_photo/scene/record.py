"""What a head's mesh holds beside its shape, as custom properties and attributes."""

import json

import bpy
import numpy as np

from ..core.geometry.camera import Camera
from ..core.head import FitRecord, Head, Mesh
from .arrays import read_vectors, write_array, write_vectors
from .grade import write_textured_grade
from .stored import (
    ATTACHED,
    FORMAT_VERSION,
    RECORD,
    read_adjustments,
    textured_pins,
    write_adjustments,
)

GROUPS = "head_part"  # each polygon's group, which says whose part it is
# Where the fit has each vertex. Unlike an index this survives deleting, sorting and subdividing, so
# the landmarks can be found again on an edited mesh.
ORIGINS = "head_origin"
PLACES = "head_place"  # as FitRecord describes them
HAIR = "head_hair"  # on a head whose skin has the hair's key: that key, before any sculpting


def write_record(mesh: bpy.types.Mesh, head: Head) -> None:
    _write_layers(mesh, head.mesh)
    mesh[RECORD] = {
        "version": FORMAT_VERSION,
        "landmark_origins": head.vertices[head.landmarks.vertices].ravel().tolist(),
        "landmark_weights": head.landmarks.weights.ravel().tolist(),
    }
    write_camera(mesh, head.camera)
    write_textured_grade(mesh, head.grade)
    if source := head.source:
        mesh[RECORD]["fit"] = source.fit
        if source.shape:
            write_shape(mesh, source.shape)
        write_adjustments(mesh, source.adjustments, source.textured_pins)
        write_vectors(mesh, PLACES, source.places)


def write_attached_record(mesh: bpy.types.Mesh, head: Head, own: Mesh) -> None:
    _write_layers(mesh, own)
    parts = [
        {"name": part.name, "group": part.group, "mask_class": part.mask_class}
        for part in head.parts_of(own)
    ]
    mesh[ATTACHED] = json.dumps(
        {"name": own.name, "order": head.meshes.index(own), "rigid": own.rigid, "parts": parts}
    )
    if head.source and own.binding is not None:
        write_vectors(mesh, PLACES, own.binding.on(head.source.places))


def _write_layers(mesh: bpy.types.Mesh, own: Mesh) -> None:
    write_array(mesh.attributes.new(GROUPS, "INT", "FACE").data, "value", own.topology.groups)
    write_vectors(mesh, ORIGINS, own.vertices)


def write_shape(mesh: bpy.types.Mesh, shape: str) -> None:
    mesh[RECORD].update({"version": FORMAT_VERSION, "shape": shape})


def read_shape(mesh: bpy.types.Mesh) -> str | None:
    return mesh[RECORD].get("shape")


def read_source(mesh: bpy.types.Mesh, vertex_count: int) -> FitRecord | None:
    if "fit" not in mesh[RECORD] or PLACES not in mesh.attributes:
        return None
    places = read_vectors(mesh, PLACES)[:vertex_count]
    adjustments, pins = read_adjustments(mesh), textured_pins(mesh)
    return FitRecord(mesh[RECORD]["fit"], adjustments, pins, places, read_shape(mesh))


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
