"""A head as other programs read one: each part wears one image, on its mesh's first UV map."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..arrays import Floats, Pixels
from ..colour import to_linear, to_srgb
from ..head import Head, Mesh, Part
from ..material import ALBEDO, ALPHA, LIT, PHOTO, PHOTO_UV, Look, Material
from .pictures import encode_png


@dataclass(frozen=True, eq=False)
class Texture:
    name: str  # "atlas", "photo", or the part whose own it is
    pixels: Pixels  # RGB, or RGBA for a part with an alpha map

    @cached_property
    def png(self) -> bytes:
        return encode_png(self.pixels)


@dataclass(frozen=True, eq=False)
class BakedMesh:
    name: str
    mesh: Mesh
    uv_maps: dict[str, Floats]  # the one that is worn first
    textures: dict[Part, Texture | None]  # of each of its parts; None for a plain colour


def bake(head: Head, name: str, look: Look) -> list[BakedMesh]:
    """The skin's mesh takes `name`. Parts that share their maps share one Texture."""
    atlases: dict[tuple[int, int], Texture] = {}

    def worn(part: Part) -> Texture | None:
        maps = part.material.maps
        if look.texture == "photo" and PHOTO in maps:
            return Texture("photo", maps[PHOTO])
        if not maps.keys() & {ALBEDO, ALPHA}:
            return None
        if (key := (id(maps.get(ALBEDO, part)), id(maps.get(ALPHA)))) not in atlases:
            label = "atlas" if maps.get(ALBEDO) is head.maps[ALBEDO] else part.name.lower()
            atlases[key] = Texture(label, base_colour(part.material, look.delighting))
        return atlases[key]

    baked = []
    for mesh in head.meshes:
        uv_maps = mesh.uv_maps
        if look.texture == "photo" and PHOTO_UV in uv_maps:
            uv_maps = {PHOTO_UV: uv_maps[PHOTO_UV]} | uv_maps
        own_name = name if mesh is head.mesh else f"{name} {mesh.name}"
        textures = {part: worn(part) for part in head.parts_of(mesh)}
        baked.append(BakedMesh(own_name, mesh, uv_maps, textures))
    return baked


def base_colour(material: Material, delighting: float = 1.0) -> Pixels:
    """The albedo, with the alpha map as a fourth channel if there is one, at the larger size."""
    maps = material.maps
    plain = to_srgb(np.array([[material.colour]]))
    colours = _delit(maps.get(ALBEDO, plain), maps.get(LIT), delighting)
    if ALPHA not in maps:
        return colours
    height, width = np.maximum(colours.shape[:2], maps[ALPHA].shape).tolist()
    return np.dstack([cv2.resize(one, (width, height)) for one in (colours, maps[ALPHA])])


def _delit(albedo: Pixels, lit: Pixels | None, delighting: float) -> Pixels:
    """The two atlases mixed in linear light, as the Mix node of Blender's shader does."""
    if delighting == 1 or lit is None:
        return albedo
    light = to_linear(cv2.resize(lit, albedo.shape[1::-1]))
    return to_srgb(light + (to_linear(albedo) - light) * delighting)
