"""The parts' colours as a camera sees them, before any light."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from ...arrays import Floats, Mask, Pixels
from ...geometry.raster import Fragments
from ...material import ALBEDO, LIT, Material
from .batch import Batch
from .gbuffer import OVERSAMPLING
from .mipmaps import Mipmap, mipmap_of

PIXEL_FILTER = np.array([0.1, 0.4, 0.4, 0.1], np.float32)  # close to Cycles' Blackman-Harris

# Takes a light preset's `texture`, fragments and their size in metres, to (n, 3) linear colours.
Texturer = Callable[[str, Fragments, float], Floats]


def colour_map(material: Material, texture: str) -> Pixels | None:
    """The map that a light preset's `texture` asks for, or the albedo where there is no other."""
    return material.maps.get(LIT if texture == "photo" else ALBEDO, material.maps.get(ALBEDO))


def texturer(batch: Batch) -> Texturer:
    plain = np.array([part.material.colour for part in batch.parts], np.float32)

    @cache
    def wearers(texture: str) -> list[tuple[Mipmap, Mask]]:
        """Each map, and which parts wear it."""
        maps = [colour_map(part.material, texture) for part in batch.parts]
        found = []
        for pixels in {id(one): one for one in maps if one is not None}.values():
            parts = np.array([one is pixels for one in maps])
            found.append((mipmap_of(pixels, batch.tangents, parts[batch.triangle_parts]), parts))
        return found

    def colours(texture: str, fragments: Fragments, fragment_size: float) -> Floats:
        u, v = fragments.interpolate(batch.uv, batch.triangle_corners).T
        if [parts.all() for _, parts in wearers(texture)] == [True]:
            return wearers(texture)[0][0].sample(u, v, fragment_size)
        owners = batch.triangle_parts.take(fragments.triangles)
        found = plain.take(owners, axis=0)
        for mipmap, parts in wearers(texture):
            own = np.flatnonzero(parts.take(owners))
            found[own] = mipmap.sample(u.take(own), v.take(own), fragment_size)
        return found

    return colours


def to_picture(fragments: Fragments, colours: Floats, shares: Floats, solid: int) -> Floats:
    """(n, 3) at what `Layers.blend` gives -> (height, width, 4), as an engine gives it."""
    width, height = fragments.size
    fine = np.zeros((height * width, 4), np.float32)
    if len(colours):
        covered = cv2.cvtColor(colours[None], cv2.COLOR_RGB2RGBA)[0] * shares[:, None]
        veiled = fragments.pixels[solid:]
        # As one number of 16 bytes, a pixel is put in its place several times faster.
        whole = fine.view(np.complex128)[:, 0]
        whole[fragments.pixels[:solid]] = covered[:solid].view(np.complex128)[:, 0]
        whole[veiled] = (fine.take(veiled, axis=0) + covered[solid:]).view(np.complex128)[:, 0]
    picture = fine.reshape(height, width, 4)
    smooth = cv2.sepFilter2D(picture, -1, PIXEL_FILTER, PIXEL_FILTER, anchor=(1, 1))
    return np.ascontiguousarray(smooth[::OVERSAMPLING, ::OVERSAMPLING], np.float32)
