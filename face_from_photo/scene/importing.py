"""Reading a sample head with Blender's importers. It empties the open file: for a worker."""

from pathlib import Path

import bpy
import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.formats.obj_reader import SourceMesh
from .arrays import read_array
from .frames import from_blender

_IMPORTERS = {
    ".fbx": bpy.ops.import_scene.fbx,
    ".glb": bpy.ops.import_scene.gltf,
    ".gltf": bpy.ops.import_scene.gltf,
    ".ply": bpy.ops.wm.ply_import,
}


def import_mesh(path: Path) -> SourceMesh:
    """All the file's meshes as one, in the order of their names."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    try:
        _IMPORTERS[path.suffix.lower()](filepath=str(path))
    except Exception as error:  # the importers raise all kinds on damaged files
        raise InputError(f"{path}: not a usable mesh") from error
    owners = sorted(
        (one for one in bpy.data.objects if one.type == "MESH" and one.data.polygons),
        key=lambda one: one.name,
    )
    if not owners:
        raise InputError(f"{path}: not a usable mesh: it holds no polygons")
    vertices: list[Floats] = []
    corners, sizes, uv, groups = [], [], [], []
    for owner in owners:
        mesh, matrix = owner.data, np.array(owner.matrix_world)
        corners.append(read_array(mesh.loops, "vertex_index", np.int32) + sum(map(len, vertices)))
        vertices.append(
            read_array(mesh.vertices, "co", np.float32, 3) @ matrix[:3, :3].T + matrix[:3, 3]
        )
        sizes.append(read_array(mesh.polygons, "loop_total", np.int32))
        if mesh.uv_layers:
            uv.append(read_array(mesh.uv_layers[0].uv, "vector", np.float32, 2))
        names = [slot.name for slot in owner.material_slots] or [owner.name]
        groups += [names[slot] for slot in read_array(mesh.polygons, "material_index", np.int32)]
    return SourceMesh(
        from_blender(np.vstack(vertices)),
        np.concatenate(corners).astype(np.intp),
        np.concatenate(sizes).astype(np.intp),
        np.vstack(uv).astype(float) if len(uv) == len(owners) else None,
        tuple(groups),
    )
