"""The parts' colours as a camera sees them, before any light."""

import math
from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from ...arrays import Floats, Ints, Pixels
from ...colour import to_linear
from ...geometry.raster import Fragments
from ...material import ALBEDO, LIT, Material
from .gbuffer import OVERSAMPLING, Batch
from .scene import Scene

PIXEL_FILTER = np.array([0.1, 0.4, 0.4, 0.1], np.float32)  # close to Cycles' Blackman-Harris
# An atlas is finest on the face. Of a head's triangles, this quantile has the face's density.
FINE_QUANTILE = 0.65
_ROW = 1024  # cv2.remap takes maps of at most 32,767 on a side

Texturer = Callable[[Scene, Fragments], Floats]  # gives (fragments, 3) linear colours


def colour_map(material: Material, texture: str) -> Pixels | None:
    """The map that a light preset's `texture` asks for, or the albedo where there is no other."""
    return material.maps.get(LIT if texture == "photo" else ALBEDO, material.maps.get(ALBEDO))


def texturer(batch: Batch) -> Texturer:
    """It reads the halving of each map that has one or two texels to a fragment."""
    plain = np.array([part.material.colour for part in batch.parts], np.float32)

    @cache
    def wearers(texture: str) -> list[tuple[Pixels, Ints, float]]:
        """Each map, with the parts that wear it and its texels to a metre."""
        maps = [colour_map(part.material, texture) for part in batch.parts]
        found: list[tuple[Pixels, Ints, float]] = []
        for pixels in {id(one): one for one in maps if one is not None}.values():
            parts = np.flatnonzero([one is pixels for one in maps])
            found.append((pixels, parts, _uv_per_metre(batch, parts) * pixels.shape[1]))
        return found

    @cache
    def halved(texture: str, number: int, times: int) -> Floats:
        pixels = wearers(texture)[number][0]
        size = max(pixels.shape[1] >> times, 1), max(pixels.shape[0] >> times, 1)
        return np.asarray(cv2.resize(to_linear(pixels), size, interpolation=cv2.INTER_AREA))

    def colours(scene: Scene, fragments: Fragments) -> Floats:
        texture, uv = (
            scene.lighting.texture,
            fragments.interpolate(batch.uv, batch.triangle_corners),
        )
        fragment_size = scene.camera.metres_per_pixel() / OVERSAMPLING

        def sampled(number: int, uv: Floats) -> Floats:
            texels = wearers(texture)[number][2] * fragment_size
            image = halved(texture, number, int(math.log2(max(texels, 1))))
            height, width = image.shape[:2]
            return sample_bilinear(image, uv[:, 0] * float(width), (1 - uv[:, 1]) * float(height))

        if [len(parts) for _, parts, _ in wearers(texture)] == [len(plain)]:  # all wear one map
            return sampled(0, uv)
        owners = batch.triangle_parts.take(fragments.triangles)
        found = plain.take(owners, axis=0)
        for number, (_, parts, _) in enumerate(wearers(texture)):
            own = np.isin(owners, parts)
            found[own] = sampled(number, uv[own])
        return found

    return colours


def sample_bilinear(picture: Floats, x: Floats, y: Floats) -> Floats:
    """Bilinear values at (n,) continuous pixel coordinates."""
    maps = np.zeros((2, len(x) // _ROW + 1, _ROW), np.float32)
    flat = maps.reshape(2, -1)[:, : len(x)]
    flat[0], flat[1] = x - 0.5, y - 0.5
    found = cv2.remap(picture, maps[0], maps[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(found, np.float32).reshape(-1, *picture.shape[2:])[: len(x)]


def to_picture(fragments: Fragments, colours: Floats) -> Floats:
    """(n, 3) at the oversampled fragments -> (height, width, 4), as an engine gives it."""
    covered = (
        cv2.cvtColor(colours[None], cv2.COLOR_RGB2RGBA)[0] if len(colours) else np.ones((0, 4))
    )
    fine = fragments.image(covered.astype(np.float32, copy=False))
    smooth = cv2.sepFilter2D(fine, -1, PIXEL_FILTER, PIXEL_FILTER, anchor=(1, 1))
    return np.ascontiguousarray(smooth[::OVERSAMPLING, ::OVERSAMPLING], np.float32)


def _uv_per_metre(batch: Batch, parts: Ints) -> float:
    own = np.isin(batch.triangle_parts, parts)
    in_atlas, in_space = (
        np.linalg.norm(np.diff(values[corners[own]], axis=1), axis=2).sum(1)
        for values, corners in (
            (batch.uv, batch.triangle_corners),
            (batch.neutral, batch.triangles),
        )
    )
    return float(np.quantile(in_atlas / (in_space + 1e-9), FINE_QUANTILE)) if own.any() else 0.0
