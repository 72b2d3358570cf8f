"""Pictures packed into the .blend file. They hold pixels only: no path, no EXIF."""

import zlib
from collections.abc import Callable

import bpy
import numpy as np

from ..core.arrays import Floats, Pixels
from ..core.colour import to_srgb
from ..core.errors import InputError
from ..core.formats.pictures import encode_png

Pack = Callable[[str, Pixels], bpy.types.Image]
CHECKSUM = "face_from_photo"  # the image's custom property, by which painting is noticed
AS_DATA = "Non-Color"  # the colour space of an alpha map, which is not to be decoded as sRGB


def pack_image(name: str, pixels: Pixels) -> bpy.types.Image:
    # Packing a finished PNG is several times faster than setting pixels and letting Blender pack.
    png = encode_png(pixels)
    image = bpy.data.images.new(name, 1, 1)
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    if pixels.ndim == 2:
        image.colorspace_settings.name = AS_DATA
    image.filepath_raw = f"//textures/{bpy.path.clean_name(image.name)}.png"
    image[CHECKSUM] = f"{zlib.crc32(png):x}"
    return image


def image_packer() -> Pack:
    """`pack_image`, but an array that several parts wear is packed once, under its first name."""
    packed: dict[int, tuple[Pixels, bpy.types.Image]] = {}  # the array is held, so its id stays its

    def pack(name: str, pixels: Pixels) -> bpy.types.Image:
        if id(pixels) not in packed:
            packed[id(pixels)] = pixels, pack_image(name, pixels)
        return packed[id(pixels)][1]

    return pack


def is_painted(image: bpy.types.Image) -> bool:
    """Whether an image is anything but what `pack_image` made."""
    if image.is_dirty or image.packed_file is None:
        return True
    return bool(image.get(CHECKSUM) != f"{zlib.crc32(image.packed_file.data):x}")


def read_image(image: bpy.types.Image) -> Pixels:
    """The (height, width, 3) sRGB of an image as it is now, with any unsaved painting."""
    colours = _values(image)[..., :3]
    # Blender hands out float images in linear light, and 8-bit ones as they are stored.
    return to_srgb(colours) if image.is_float else (colours * 255 + 0.5).astype(np.uint8)


def read_alpha(image: bpy.types.Image) -> Pixels:
    """(height, width)"""
    return (_values(image)[..., -1].clip(0, 1) * 255 + 0.5).astype(np.uint8)


def _values(image: bpy.types.Image) -> Floats:
    width, height = image.size
    if not width:
        raise InputError(f'the image "{image.name}" has no pixels; is its file missing?')
    values = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(values.ravel())
    return values[::-1]
