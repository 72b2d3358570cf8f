"""Finding a head's own frame again after the artist has applied the object's transform."""

from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Matrix

from ..core.arrays import Floats
from ..core.geometry.alignment import Similarity, align
from .arrays import read_array, read_vectors
from .frames import to_blender
from .record import ORIGINS
from .stored import head_of

UNMOVED = Similarity(np.eye(3), 1.0, np.zeros(3))
# Less than this is sculpting, and stays part of the shape: metres, degrees, and a factor.
SHIFT, TURN, GROWTH = 0.02, 5.0, 2.0
ENOUGH = 1000  # vertices


@dataclass(frozen=True, eq=False)
class Frame:
    """Where the head's frame lies in the coordinates of one of its meshes."""

    matrix: Floats  # (4, 4) from the space that the mesh was made in

    @property
    def axes(self) -> Floats:
        """`offsets @ axes` takes offsets of the head frame to the mesh's."""
        return to_blender(np.eye(3)) @ self.matrix[:3, :3].T

    @property
    def origin(self) -> Floats:
        return self.matrix[:3, 3]

    def to_head(self, points: Floats) -> Floats:
        return (points - self.origin) @ np.linalg.inv(self.axes)

    def of_child(self, child: bpy.types.Object) -> "Frame":
        """This frame of the head's own mesh, in that of a child that may have been moved on it."""
        local = parent_space(child) @ child.matrix_basis
        return Frame(np.array(local.inverted_safe()) @ self.matrix)


def parent_space(part: bpy.types.Object) -> Matrix:
    """From the space that a part's own transform is in to that of its head's object."""
    owner = head_of(part)
    assert owner is not None
    if part.parent == owner:
        return part.matrix_parent_inverse
    return (_rest_space(owner) @ owner.matrix_basis).inverted_safe() @ _rest_space(part)


def _rest_space(child: bpy.types.Object) -> Matrix:
    """From the space that an object's own transform is in to the world, with all bones at rest.

    Blender's `matrix_world` holds the pose, and is out of date on a hidden object.
    """
    if (parent := child.parent) is None:
        return Matrix()
    space = _rest_space(parent) @ parent.matrix_basis
    bone = child.parent_type == "BONE" and parent.data.bones.get(child.parent_bone)
    if bone and not bone.use_relative_parent:
        space = space @ bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    return space @ child.matrix_parent_inverse


def frame_of(mesh: bpy.types.Mesh) -> Frame:
    moved, matrix = _applied_transform(mesh), np.eye(4)
    matrix[:3] = np.column_stack([moved.scale * moved.rotation, moved.shift])
    return Frame(matrix)


def shape_points(mesh: bpy.types.Mesh) -> bpy.types.bpy_prop_collection:
    """The neutral shape's points, which a mesh with shape keys keeps in the first."""
    return mesh.shape_keys.key_blocks[0].points if mesh.shape_keys else mesh.vertices


def _applied_transform(mesh: bpy.types.Mesh) -> Similarity:
    """From the space that the mesh was made in to the one that it is in now."""
    some = slice(None, None, len(mesh.vertices) // ENOUGH + 1)
    origins = to_blender(read_vectors(mesh, ORIGINS)[some])
    own = origins.any(1)  # what was joined to the head has no origins
    if own.sum() < 3:
        return UNMOVED
    found = align(origins[own], read_array(shape_points(mesh), "co", np.float32, 3)[some][own])
    is_sculpting = (
        np.linalg.norm(found.shift) < SHIFT
        and np.trace(found.rotation) > 1 + 2 * np.cos(np.radians(TURN))
        and 1 / GROWTH < found.scale < GROWTH
    )
    return UNMOVED if is_sculpting or not found.scale > 0 else found
