"""Pins and sliders on a head in the scene.

The mesh is moved by the difference between the old fit and the new one, never replaced. So
sculpting, added shape keys and edits to the topology all stay.
"""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix
from scipy.spatial import KDTree

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.geometry.camera import Camera
from ..core.library.format import Library, load_library
from ..core.options import Adjustments
from ..core.pipeline.refit import Refit, library_places, refit
from ..core.pipeline.stored_fit import Fit, from_text
from ..core.shape.labels import labels_of
from .applied import applied_transform
from .arrays import read_array, read_vectors, write_array, write_vectors
from .frames import camera_matrix, to_blender
from .photo_camera import set_lens
from .record import ORIGINS, PLACES, read_camera, write_camera
from .stored import (
    RECORD,
    check_head,
    find_photo_camera,
    read_adjustments,
    textured_pins,
    why_fixed,
    write_adjustments,
)

NEIGHBOURS = 4  # of the library's vertices, for one that the artist has added
Transfer = Callable[[Floats], Floats]


def stored_fit(owner: bpy.types.Object, library: Path | None = None) -> Fit:
    """A head's fit. `library` is asked only if the head is not of the built-in sample heads."""
    check_head(owner)
    if "fit" not in owner.data[RECORD]:
        raise InputError(f"{owner.name}: this head holds no fit")
    try:
        return from_text(owner.data[RECORD]["fit"], load_library())
    except InputError:
        if library is None:
            raise
    return from_text(owner.data[RECORD]["fit"], load_library(library))


def adjust_head(
    owner: bpy.types.Object, adjustments: Adjustments, library: Path | None = None
) -> None:
    mesh, fit = owner.data, stored_fit(owner, library)
    if reason := why_fixed(owner):
        raise InputError(f"{owner.name}: {reason.lower()}")
    old, new = refit(fit, read_adjustments(mesh)), refit(fit, adjustments)
    _move_mesh(mesh, old, new)
    before, after = old.key_values, new.key_values
    for key in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
        # A value that the artist has set stays theirs.
        if key.name in after and abs(key.value - before[key.name]) < 1e-5:
            key.value = after[key.name]
    move_camera(owner, new.camera_like(read_camera(mesh), old))
    write_adjustments(mesh, adjustments, textured_pins(mesh))
    mesh.update()


def move_camera(owner: bpy.types.Object, camera: Camera) -> None:
    write_camera(owner.data, camera)
    if viewer := find_photo_camera(owner):
        moved, frame = applied_transform(owner.data), np.eye(4)
        frame[:3] = np.column_stack([moved.scale * moved.rotation, moved.shift])
        viewer.matrix_local = Matrix((frame @ camera_matrix(camera)).tolist())
        set_lens(viewer.data, camera)


def mesh_axes(mesh: bpy.types.Mesh) -> Floats:
    """`offsets @ mesh_axes(mesh)` takes offsets of the head frame to the mesh's."""
    moved = applied_transform(mesh)
    return moved.scale * to_blender(np.eye(3)) @ moved.rotation.T


def transfer_to(mesh: bpy.types.Mesh, library: Library) -> Transfer:
    """Takes (vertices, d) values of the library's vertices to those that the mesh has now."""
    return _transfer(read_vectors(mesh, PLACES).tobytes(), library)


@lru_cache(maxsize=1)
def _transfer(stored: bytes, library: Library) -> Transfer:
    places, own = np.frombuffer(stored, np.float32).reshape(-1, 3), library_places(library)
    if np.array_equal(places, own):
        return np.asarray
    apart, nearest = KDTree(own).query(places, NEIGHBOURS)
    weights = (apart + 1e-9) ** -4
    weights *= places.any(1)[:, None] / weights.sum(1, keepdims=True)
    return lambda values: np.einsum("nk,nkd->nd", weights, values[nearest])


def _move_mesh(mesh: bpy.types.Mesh, old: Refit, new: Refit) -> None:
    library, growth = new.shape.library, new.scale / old.scale
    transfer, axes = transfer_to(mesh, library), mesh_axes(mesh)
    change = (new.shape.vertices - old.shape.vertices) * new.scale
    # The head grows about its own origin, wherever that now is.
    shift = transfer(change) @ axes + (1 - growth) * applied_transform(mesh).shift
    shift = shift.astype(np.float32)
    origins = read_vectors(mesh, ORIGINS) * growth + transfer(change)

    def move(points: bpy.types.bpy_prop_collection, by: Floats) -> None:
        write_array(points, "co", read_array(points, "co", np.float32, 3) * growth + by)

    move(mesh.vertices, shift)
    for key in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
        was, now = old.shape.keys.get(key.name), new.shape.keys.get(key.name)
        if was is None or now is None or was is now:
            move(key.points, shift)
        else:
            move(key.points, shift + transfer((now - was) * new.scale) @ axes)
    write_vectors(mesh, ORIGINS, origins)
    marks = np.array(mesh[RECORD]["landmark_origins"]) * growth
    marks += change[labels_of(library).vertices].ravel()
    mesh[RECORD]["landmark_origins"] = marks.tolist()
