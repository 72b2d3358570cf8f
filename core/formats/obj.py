"""Writing a head as Wavefront OBJ: posed, with the vertices in their own order."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..geometry.mesh import vertex_normals
from ..head import Head, Part
from ..material import ALPHA, Look
from .baking import Texture, bake
from .names import materials_file, one_word, texture_file

HEADER = "# Face from Photo: the materials of "


def encode_obj(head: Head, path: Path, look: Look) -> dict[str, bytes]:
    """The contents of the OBJ file, its materials and their textures, by file name."""
    _check_materials_are_free(path)
    name = path.stem
    files: dict[str, bytes] = {}
    geometry, materials = [f"mtllib {materials_file(name)}\n"], [f"{HEADER}{path.name}\n"]
    vertices_before = uvs_before = 0
    for baked in bake(head, name, look):
        topology, vertices = baked.mesh.topology, baked.mesh.posed(head.key_values)
        worn = next(iter(baked.uv_maps.values()))
        # As complex numbers, pairs are sorted many times faster than as rows.
        uvs, uv_of_corner = np.unique(worn[:, 0] + 1j * worn[:, 1], return_inverse=True)
        geometry += [
            f"o {one_word(baked.name)}\n",
            _lines("v %.6f %.6f %.6f\n", vertices),
            _lines("vn %.4f %.4f %.4f\n", vertex_normals(vertices, topology.triangles)),
            _lines("vt %.6f %.6f\n", np.column_stack([uvs.real, uvs.imag])),
            "s 1\n",
        ]
        own = topology.corners + vertices_before + 1  # OBJ counts from 1, over the whole file
        corners = np.column_stack([own, uv_of_corner + uvs_before + 1, own])
        for part, texture in baked.textures.items():
            if (polygons := topology.groups == part.group).any():
                label = one_word(f"{name} {part.name}")
                faces = _faces(
                    corners[np.repeat(polygons, topology.sizes)], topology.sizes[polygons]
                )
                geometry += [f"usemtl {label}\n", faces]
                materials.append(_material(label, part, texture, name))
                if texture:
                    files[texture_file(name, texture.name)] = texture.png
        vertices_before, uvs_before = vertices_before + len(vertices), uvs_before + len(uvs)
    for file, pieces in ((materials_file(name), materials), (path.name, geometry)):
        files[file] = "".join(pieces).encode(errors="surrogateescape")
    return files


def _check_materials_are_free(path: Path) -> None:
    """`a b.obj` and `a_b.obj` would share their materials, and one would wear the other's face."""
    materials = path.with_name(materials_file(path.stem))
    with suppress(OSError, ValueError), materials.open(encoding="utf-8") as file:
        _, ours, owner = file.readline().rstrip("\n").partition(HEADER)
        other = path.with_name(owner) if ours else path
        if other.exists() and not (path.exists() and path.samefile(other)):
            raise InputError(f"{path}: {materials.name} belongs to {owner}; choose another name")


def _lines(pattern: str, rows: Floats) -> str:
    return (pattern * len(rows)) % tuple(rows.ravel().tolist())


def _faces(corners: Ints, sizes: Ints) -> str:
    pattern = "".join("f" + " %d/%d/%d" * size + "\n" for size in sizes.tolist())
    return pattern % tuple(corners.ravel().tolist())


def _material(label: str, part: Part, texture: Texture | None, name: str) -> str:
    material = part.material
    lines = [
        f"\nnewmtl {label}",
        "Kd {:.4f} {:.4f} {:.4f}".format(*((1, 1, 1) if texture else material.colour)),
        # Blender reads these two back as an unchanged reflectance, and as this roughness.
        "Ks 0.5 0.5 0.5",
        f"Ns {1000 * (1 - material.roughness) ** 2:.1f}",
        f"Ni {material.ior:.3f}",
        "illum 2",
    ]
    if material.opacity < 1:
        lines.append(f"d {material.opacity:.4f}")
    if texture:
        lines.append(f"map_Kd {texture_file(name, texture.name)}")
        if ALPHA in material.maps:
            lines.append(f"map_d {texture_file(name, texture.name)}")
    return "\n".join(lines) + "\n"
