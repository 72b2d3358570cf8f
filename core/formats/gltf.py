"""Writing a head as binary glTF 2.0, whose frame and units are the head's own."""

import json
import struct
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..geometry.mesh import flipped, unit, uv_tangents, vertex_normals
from ..head import HAIR_KEY, Head, Mesh, Part
from ..material import ALPHA, Look
from .baking import BakedMesh, Texture, bake

# OpenGL's numbers, which the format uses.
COMPONENTS = {"<u2": 5123, "<u4": 5125, "<f4": 5126}
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963
LINEAR, LINEAR_MIPMAPS, CLAMP = 9729, 9987, 33071
SAMPLER = {"magFilter": LINEAR, "minFilter": LINEAR_MIPMAPS, "wrapS": CLAMP, "wrapT": CLAMP}
IOR, ANISOTROPY = "KHR_materials_ior", "KHR_materials_anisotropy"
# Viewers do not sort a mesh's triangles, so blended hair would show its far side over its near one.
# It is cut out instead, and below a half, so that thin strands last into the smaller mipmaps.
ALPHA_CUTOFF = 0.35
STILL = 1e-7  # metres: a key that moves a vertex less holds only rounding there


class _Document:
    """The JSON's lists, which refer to each other by index, and the buffer that they describe."""

    def __init__(self) -> None:
        self.lists: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self.buffer = bytearray()
        self._textures: dict[Texture, int] = {}

    def add(self, kind: str, **fields: Any) -> int:
        self.lists[kind].append(fields)
        return len(self.lists[kind]) - 1

    def view(self, data: bytes, **fields: int) -> int:
        start = len(self.buffer)
        self.buffer += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **fields)

    def accessor(self, values: NDArray[Any], target: int = VERTEX_BUFFER) -> int:
        view = self.view(values.tobytes(), target=target)
        return self.add("accessors", bufferView=view, **_described(values))

    def sparse_accessor(self, offsets: Floats) -> int:
        """Most keys move a small part of the head, so only those vertices are written."""
        moves = (abs(offsets) > STILL).any(1)
        moves[0] = True  # the format has no empty list
        indices = np.flatnonzero(moves).astype(_index_type(len(offsets)))
        values = (offsets * moves[:, None]).astype("<f4")
        sparse = {
            "count": len(indices),
            "indices": {
                "bufferView": self.view(indices.tobytes()),
                "componentType": COMPONENTS[indices.dtype.str],
            },
            "values": {"bufferView": self.view(values[indices].tobytes())},
        }
        return self.add("accessors", sparse=sparse, **_described(values))

    def texture(self, texture: Texture) -> int:
        if texture not in self._textures:
            view = self.view(texture.png)
            image = self.add("images", name=texture.name, mimeType="image/png", bufferView=view)
            self._textures[texture] = self.add("textures", sampler=0, source=image)
        return self._textures[texture]


def encode_glb(head: Head, name: str, look: Look) -> bytes:
    """A node for each mesh and a primitive for each part. The keys' values are default weights."""
    document = _Document()
    nodes = [_add_mesh(document, baked, name, head) for baked in bake(head, name, look)]
    if nodes[1:]:
        document.lists["nodes"][0]["children"] = nodes[1:]
    used = {name for one in document.lists["materials"] for name in one["extensions"]}
    whole = {
        "asset": {"version": "2.0", "generator": "Face from Photo"},
        "extensionsUsed": sorted(used),
        "scene": 0,
        "scenes": [{"nodes": nodes[:1]}],
        "samplers": [SAMPLER],
        "buffers": [{"byteLength": len(document.buffer)}],
        **document.lists,
    }
    text = json.dumps(whole, separators=(",", ":"), allow_nan=False).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(document.buffer), b"BIN\0") + document.buffer
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _add_mesh(document: _Document, baked: BakedMesh, name: str, head: Head) -> int:
    mesh = baked.mesh
    normals = vertex_normals(_styled(mesh), mesh.topology.triangles)
    # Where polygons have collapsed there is no normal, but the format demands one of length 1.
    normals[np.linalg.norm(normals, axis=1) < 0.999] = 0, 0, 1
    primitives = [
        _primitive(document, baked, part, normals)
        | {"material": _add_material(document, f"{name} {part.name}", part, texture)}
        for part, texture in baked.textures.items()
        if len(part.triangles)
    ]
    # Programs find a piece by a word in small letters, such as "hair", in its name.
    own_name = name if mesh is head.mesh else f"{name} {mesh.name.lower()}"
    fields: dict[str, Any] = {"name": own_name, "primitives": primitives}
    if mesh.shape_keys:
        fields["weights"] = [float(head.key_values.get(key, 0)) for key in mesh.shape_keys]
        fields["extras"] = {"targetNames": list(mesh.shape_keys)}
    return document.add("nodes", name=own_name, mesh=document.add("meshes", **fields))


def _primitive(
    document: _Document, baked: BakedMesh, part: Part, normals: Floats
) -> dict[str, Any]:
    mesh = baked.mesh
    corners = mesh.topology.triangle_corners[part.triangles].ravel()
    # A glTF vertex has one UV in each map, so ours are split along the seams.
    columns = np.column_stack([mesh.topology.corners, *baked.uv_maps.values()])[corners]
    _, first, indices = np.unique(columns, axis=0, return_index=True, return_inverse=True)
    corners = corners[first]
    vertices = mesh.topology.corners[corners]
    attributes = {"POSITION": mesh.vertices[vertices], "NORMAL": normals[vertices]}
    if part.material.anisotropy:
        attributes["TANGENT"] = _tangents(mesh, normals)[vertices]
    for number, uv in enumerate(baked.uv_maps.values()):
        attributes[f"TEXCOORD_{number}"] = flipped(uv[corners])
    primitive: dict[str, Any] = {
        "attributes": {
            key: document.accessor(one.astype("<f4")) for key, one in attributes.items()
        },
        "indices": document.accessor(indices.ravel().astype(_index_type(len(first))), INDEX_BUFFER),
    }
    if mesh.shape_keys:
        primitive["targets"] = [
            {"POSITION": document.sparse_accessor(offsets[vertices])}
            for offsets in mesh.shape_keys.values()
        ]
    return primitive


def _add_material(document: _Document, name: str, part: Part, texture: Texture | None) -> int:
    material = part.material
    surface: dict[str, Any] = {"metallicFactor": 0, "roughnessFactor": material.roughness}
    if texture:
        surface["baseColorTexture"] = {"index": document.texture(texture)}
    if not texture or material.opacity < 1:
        surface["baseColorFactor"] = [
            *((1, 1, 1) if texture else material.colour),
            material.opacity,
        ]
    fields: dict[str, Any] = {"extensions": {IOR: {"ior": material.ior}}}
    if material.anisotropy:
        fields["extensions"][ANISOTROPY] = {"anisotropyStrength": material.anisotropy}
    if material.opacity < 1:
        fields["alphaMode"] = "BLEND"
    elif ALPHA in material.maps:
        fields |= {"alphaMode": "MASK", "alphaCutoff": ALPHA_CUTOFF}
    return document.add(
        "materials", name=name, pbrMetallicRoughness=surface, doubleSided=True, **fields
    )


def _tangents(mesh: Mesh, normals: Floats) -> Floats:
    """(vertices, 4) the direction of U, square to the normals, and the handedness."""
    topology = mesh.topology
    places, uv = _styled(mesh)[topology.triangles], topology.uv[topology.triangle_corners]
    along_v = np.zeros_like(normals)
    np.add.at(along_v, topology.triangles, unit(uv_tangents(places, uv)[1])[:, None])
    # Where the map gives no direction, any will do, and this one is along no likely normal.
    along_v += 1e-6 * np.array([0.1, 0.7, 0.3])
    return np.column_stack([unit(np.cross(along_v, normals)), np.ones(len(normals))])


def _styled(mesh: Mesh) -> Floats:
    """The keys move no normals, so these are taken with the hair at its full volume."""
    return mesh.posed({HAIR_KEY: 1})


def _described(values: NDArray[Any]) -> dict[str, Any]:
    columns = np.ascontiguousarray(values.reshape(len(values), -1).T)
    return {
        "componentType": COMPONENTS[values.dtype.str],
        "count": len(values),
        "type": "SCALAR" if values.ndim == 1 else f"VEC{len(columns)}",
        "min": columns.min(1).tolist(),
        "max": columns.max(1).tolist(),
    }


def _index_type(count: int) -> str:
    """The largest value of each type is reserved."""
    return "<u2" if count < 2**16 else "<u4"
