"""The head's texture as a view sees it, before any light."""

import math
from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from ...arrays import Floats, Pixels
from ...colour import to_linear
from ...geometry.raster import Fragments
from ...head import Head
from ..plan.view import View
from .engine import OVERSAMPLING

PIXEL_FILTER = np.array([0.1, 0.4, 0.4, 0.1], np.float32)  # close to Cycles' Blackman-Harris
_ROW = 1024  # cv2.remap takes maps of at most 32,767 on a side

Texturer = Callable[[View, Fragments], Floats]  # gives (fragments, 3) linear colours


def atlas(head: Head, texture: str) -> Pixels:
    return head.colours if texture == "photo" else head.albedo


def texturer(head: Head) -> Texturer:
    """It reads the copy of the atlas that has one or two texels to a fragment."""
    topology, uv_per_metre = head.topology, _uv_per_metre(head)

    @cache
    def halved(name: str, times: int) -> Floats:
        pixels = atlas(head, name)
        size = max(pixels.shape[1] >> times, 1), max(pixels.shape[0] >> times, 1)
        return np.asarray(cv2.resize(to_linear(pixels), size, interpolation=cv2.INTER_AREA))

    def colours(view: View, fragments: Fragments) -> Floats:
        name, camera = view.lighting.texture, view.camera
        per_metre = OVERSAMPLING * camera.focal / float(np.linalg.norm(camera.translation))
        texels = uv_per_metre * atlas(head, name).shape[1] / per_metre
        texture = halved(name, int(math.log2(max(texels, 1))))
        uv = fragments.interpolate(topology.uv, topology.triangle_corners)
        height, width = texture.shape[:2]
        return look_up(texture, uv[:, 0] * float(width), (uv[:, 1] - 1.0) * -float(height))

    return colours


def look_up(picture: Floats, x: Floats, y: Floats) -> Floats:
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


def _uv_per_metre(head: Head) -> float:
    """On the face, where the atlas is finest."""
    topology = head.topology
    near = np.isin(topology.triangles, head.landmarks.vertices[:68]).any(1)
    in_atlas = np.diff(topology.uv[topology.triangle_corners[near]], axis=1)
    in_space = np.diff(head.vertices[topology.triangles[near]], axis=1)
    return float(np.linalg.norm(in_atlas, axis=2).sum() / np.linalg.norm(in_space, axis=2).sum())
