"""Whether the artist has worked on a piece's mesh since it was made."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ..core.arrays import Floats
from .applied import frame_of, shape_points
from .arrays import read_array, read_vectors
from .record import ORIGINS, PLACES

LAYERS, KEYS = "face_from_photo_layers", "face_from_photo_keys"  # the mesh's custom properties
SCULPTED = 1e-5  # metres from where the fit has a vertex
SCULPTED_KEY = 1e-4  # metres; more, as the rounding of all of a key's vertices adds up
MOVED_BY_REFITS = ("position", ORIGINS, PLACES)
NUMBERS: dict[str, type] = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": np.bool_}


def write_fingerprint(piece: bpy.types.Object) -> None:
    piece.data[LAYERS] = _layer_checksums(piece)
    piece.data[KEYS] = _key_sums(piece.data).tolist()


def is_edited(piece: bpy.types.Object) -> bool:
    """Refits, selecting, and applying a transform are no edits."""
    mesh = piece.data
    if mesh.get(LAYERS) != _layer_checksums(piece) or ORIGINS not in mesh.attributes:
        return True
    shown = frame_of(mesh).to_head(read_array(shape_points(mesh), "co", np.float32, 3))
    is_sculpted = abs(shown - read_vectors(mesh, ORIGINS)).max() > SCULPTED
    return bool(is_sculpted) or not _has_own_keys(mesh)


@contextmanager
def no_edit(mesh: bpy.types.Mesh) -> Iterator[None]:
    """For a refit, whose changes to the shape keys are not the artist's."""
    was_untouched = _has_own_keys(mesh)
    yield
    if was_untouched:
        mesh[KEYS] = _key_sums(mesh).tolist()


def _has_own_keys(mesh: bpy.types.Mesh) -> bool:
    stored, found = np.array(mesh.get(KEYS, ())), _key_sums(mesh)
    return stored.shape == found.shape and np.allclose(stored, found, rtol=0, atol=SCULPTED_KEY)


def _key_sums(mesh: bpy.types.Mesh) -> Floats:
    """Six numbers a key, which change with any of its offsets but, unlike a hash, bear rounding."""
    if not mesh.shape_keys:
        return np.zeros(0)
    basis, *keys = (read_array(k.points, "co", np.float32, 3) for k in mesh.shape_keys.key_blocks)
    angles = np.arange(len(basis), dtype=float) ** 2  # so that neighbours' moves do not cancel
    weights, to_head = (
        np.stack([np.cos(angles), np.sin(angles)]),
        np.linalg.inv(frame_of(mesh).axes),
    )
    return np.ravel([weights @ (key - basis) @ to_head for key in keys])


def _layer_checksums(piece: bpy.types.Object) -> str:
    """Of all that a refit leaves alone."""
    mesh = piece.data
    layers = {
        ".corners": read_array(mesh.loops, "vertex_index", np.int32),
        ".sizes": read_array(mesh.polygons, "loop_total", np.int32),
        ".seams": read_array(mesh.edges, "use_seam", np.bool_),
    }
    for layer in mesh.attributes:
        if not layer.is_internal and layer.name not in MOVED_BY_REFITS and len(layer.data):
            fields = layer.data[0].bl_rna.properties
            field = next(fields[name] for name in ("vector", "color", "value") if name in fields)
            if kind := NUMBERS.get(field.type):
                width = max(field.array_length, 1)
                layers[layer.name] = read_array(layer.data, field.identifier, kind, width)
    # Edit Mode adds and drops layers that hold only zeros.
    sums = {name: zlib.crc32(values.tobytes()) for name, values in layers.items() if values.any()}
    keys = mesh.shape_keys.key_blocks.keys() if mesh.shape_keys else []
    rest = [len(mesh.vertices), len(mesh.edges), mesh.has_custom_normals]
    return json.dumps([sums, keys, piece.vertex_groups.keys(), rest], sort_keys=True)
