"""What a head's mesh holds beside its shape, as custom properties and attributes."""

import bpy
import numpy as np

from ..core.geometry.camera import Camera
from ..core.head import FitRecord, Head
from .arrays import read_vectors, write_array, write_vectors
from .stored import FORMAT_VERSION, RECORD, read_adjustments, textured_pins, write_adjustments

PARTS = "head_part"
# Where the fit has each vertex. Unlike an index this survives deleting, sorting and subdividing, so
# the landmarks can be found again on an edited mesh.
ORIGINS = "head_origin"
PLACES, HAIR = "head_place", "head_hair"  # of the head's Source


def write_record(mesh: bpy.types.Mesh, head: Head) -> None:
    write_array(mesh.attributes.new(PARTS, "INT", "FACE").data, "value", head.topology.groups)
    write_vectors(mesh, ORIGINS, head.vertices)
    mesh[RECORD] = {
        "version": FORMAT_VERSION,
        "landmark_origins": head.vertices[head.landmarks.vertices].ravel().tolist(),
        "landmark_weights": head.landmarks.weights.ravel().tolist(),
    }
    write_camera(mesh, head.camera)
    if source := head.source:
        mesh[RECORD]["fit"] = source.fit
        write_adjustments(mesh, source.adjustments, source.textured_pins)
        write_vectors(mesh, PLACES, source.places)
        write_vectors(mesh, HAIR, source.hair)


def read_source(mesh: bpy.types.Mesh, vertex_count: int) -> FitRecord | None:
    if "fit" not in mesh[RECORD] or not all(name in mesh.attributes for name in (PLACES, HAIR)):
        return None
    places, hair = (read_vectors(mesh, name)[:vertex_count] for name in (PLACES, HAIR))
    return FitRecord(mesh[RECORD]["fit"], read_adjustments(mesh), textured_pins(mesh), places, hair)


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
