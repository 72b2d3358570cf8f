"""Pins and sliders on a head in the scene.

The mesh is moved by the difference between the shape that its fit last gave it and the new one,
and never replaced. So sculpting, added shape keys and edits to the topology all stay.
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
from ..core.parts.attachment import bind
from ..core.pipeline.fitted_shape import FittedShape, decode_shape, encode_shape, fitted_shape
from ..core.pipeline.refit import library_places, refit
from ..core.pipeline.stored_fit import Fit, from_text
from ..core.shape.labels import labels_of
from .applied import Frame, frame_of, parent_space
from .arrays import read_array, read_vectors, write_array, write_vectors
from .edits import no_edit
from .frames import camera_matrix
from .lens import set_lens
from .record import ORIGINS, PLACES, read_camera, read_shape, write_camera, write_shape
from .stored import (
    RECORD,
    attached_objects,
    attached_record,
    check_head,
    find_photo_camera,
    groom_objects,
    read_adjustments,
    textured_pins,
    why_fixed,
    write_adjustments,
)

NEIGHBOURS = 4  # of the library's vertices, for one that the artist has added
SAME_VALUE = 1e-5  # of a shape key, which Blender keeps in single precision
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
    fitted, sample_heads = refit(fit, adjustments), fit.estimate.model.library
    old, new = _last_shape(mesh, fit), fitted_shape(fitted)
    camera = fitted.camera_like(read_camera(mesh), old.focal)
    frame = frame_of(mesh)
    _move_mesh(mesh, frame, transfer_to(mesh, sample_heads), old, new)
    for child in attached_objects(owner):
        rigid, places = attached_record(child.data)["rigid"], read_vectors(child.data, PLACES)
        carry = _carry(places.tobytes(), sample_heads, rigid)
        with no_edit(child.data):
            _move_mesh(child.data, frame.of_child(child), carry, old, new)
    for child in groom_objects(owner):
        carry = _carry(read_vectors(child.data, PLACES).tobytes(), sample_heads, True)
        _move_curves(child.data, frame.of_child(child), carry, old, new)
    _move_landmarks(mesh, old, new, sample_heads)
    for key in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
        # A value that the artist has set stays theirs.
        is_fitted = abs(key.value - old.key_values.get(key.name, 0)) < SAME_VALUE
        if is_fitted and key.name in new.key_values:
            key.value = new.key_values[key.name]
    move_camera(owner, camera)
    write_shape(mesh, encode_shape(new, sample_heads))
    write_adjustments(mesh, adjustments, textured_pins(mesh))


def _last_shape(mesh: bpy.types.Mesh, fit: Fit) -> FittedShape:
    if stored := read_shape(mesh):
        return decode_shape(stored, fit.estimate.model.library)
    return fitted_shape(refit(fit, read_adjustments(mesh)))  # format 1


def move_camera(owner: bpy.types.Object, camera: Camera) -> None:
    write_camera(owner.data, camera)
    if viewer := find_photo_camera(owner):
        frame = frame_of(owner.data).matrix
        on_head = Matrix((frame @ camera_matrix(camera)).tolist())
        viewer.matrix_basis = parent_space(viewer).inverted_safe() @ on_head
        set_lens(viewer.data, camera)


def transfer_to(mesh: bpy.types.Mesh, library: Library) -> Transfer:
    """Takes (vertices, d) values of the library's vertices to those that the mesh has now."""
    return _transfer(read_vectors(mesh, PLACES).tobytes(), library)


@lru_cache(maxsize=1)  # the head whose pin is being dragged
def _transfer(stored: bytes, library: Library) -> Transfer:
    places, own = np.frombuffer(stored, np.float32).reshape(-1, 3), library_places(library)
    if np.array_equal(places, own):
        return np.asarray
    apart, nearest = KDTree(own).query(places, NEIGHBOURS)
    weights = (apart + 1e-9) ** -4
    weights *= places.any(1)[:, None] / weights.sum(1, keepdims=True)
    return lambda values: np.einsum("nk,nkd->nd", weights, values[nearest])


@lru_cache(maxsize=8)  # each of its pieces
def _carry(stored: bytes, library: Library, rigid: bool) -> Transfer:
    places = np.frombuffer(stored, np.float32).reshape(-1, 3)
    matrix = bind(places, library.topology, library_places(library), rigid).matrix(
        len(library.mean)
    )
    return lambda values: matrix @ values


def _move_mesh(
    mesh: bpy.types.Mesh, frame: Frame, transfer: Transfer, old: FittedShape, new: FittedShape
) -> None:
    axes, growth = frame.axes, new.scale / old.scale
    change = transfer((new.vertices - old.vertices) * new.scale)
    # The head grows about its own origin, wherever that now is.
    shift = change @ axes + (1 - growth) * frame.origin
    shift = shift.astype(np.float32)
    origins = read_vectors(mesh, ORIGINS) * growth + change

    def move(points: bpy.types.bpy_prop_collection, by: Floats) -> None:
        write_array(points, "co", read_array(points, "co", np.float32, 3) * growth + by)

    move(mesh.vertices, shift)
    for key in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
        was, now = old.keys.get(key.name), new.keys.get(key.name)
        if was is None or now is None or was is now:
            move(key.points, shift)
        else:
            move(key.points, shift + transfer((now - was) * new.scale) @ axes)
    write_vectors(mesh, ORIGINS, origins)
    mesh.update()


def _move_curves(
    curves: bpy.types.Curves, frame: Frame, transfer: Transfer, old: FittedShape, new: FittedShape
) -> None:
    points = frame.to_head(read_vectors(curves, "position")) * (new.scale / old.scale)
    points += transfer((new.vertices - old.vertices) * new.scale)
    write_vectors(curves, "position", points @ frame.axes + frame.origin)
    curves.update_tag()


def _move_landmarks(
    mesh: bpy.types.Mesh, old: FittedShape, new: FittedShape, library: Library
) -> None:
    origins = np.array(mesh[RECORD]["landmark_origins"]) * (new.scale / old.scale)
    origins += ((new.vertices - old.vertices) * new.scale)[labels_of(library).vertices].ravel()
    mesh[RECORD]["landmark_origins"] = origins.tolist()
