"""Whole arrays into and out of Blender's collections."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.errors import InputError


def write_array(items: bpy.types.bpy_prop_collection, field: str, values: NDArray[Any]) -> None:
    # Blender copies a whole array only when it has Blender's own type.
    kind = np.float32 if values.dtype.kind == "f" else np.int32
    items.foreach_set(field, np.ascontiguousarray(values, kind).ravel())


def read_array(
    items: bpy.types.bpy_prop_collection, field: str, kind: type[np.generic], *width: int
) -> NDArray[Any]:
    values = np.empty((len(items), *width), kind)
    items.foreach_get(field, values.ravel())
    return values


def write_vectors(mesh: bpy.types.Mesh, name: str, values: Floats) -> None:
    """(vertices, 3) as an attribute, which Blender carries through deleting and subdividing."""
    layer = mesh.attributes.get(name) or mesh.attributes.new(name, "FLOAT_VECTOR", "POINT")
    write_array(layer.data, "vector", values)


def read_vectors(mesh: bpy.types.Mesh, name: str) -> Floats:
    require_layers(mesh, name)
    return read_array(mesh.attributes[name].data, "vector", np.float32, 3)


def require_layers(mesh: bpy.types.Mesh, *names: str) -> None:
    for name in names:
        if name not in mesh.attributes:
            raise InputError(f'the head\'s UV map or attribute "{name}" was removed or renamed')
