"""Between 8-bit sRGB and linear light."""

import numpy as np

from .arrays import Floats, Pixels

LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)


def decode_srgb(codes: Floats) -> Floats:
    """sRGB from 0 to 1 -> linear light, by the curve of IEC 61966-2-1."""
    return np.where(codes <= 0.04045, codes / 12.92, ((codes + 0.055) / 1.055) ** 2.4)


_DECODE = decode_srgb(np.arange(256) / 255)
_STEPS = 16383  # fine enough that every 8-bit code survives the round trip
_ENCODE = np.interp(np.arange(_STEPS + 1) / _STEPS, _DECODE, np.arange(256)).round()
_DECODE, _ENCODE = _DECODE.astype(np.float32), _ENCODE.astype(np.uint8)


def to_linear(pixels: Pixels) -> Floats:
    """Linear light in 0..1, float32, of any shape."""
    return _DECODE.take(pixels)


def to_srgb(light: Floats) -> Pixels:
    """8-bit sRGB of any shape; light outside 0..1 is clipped."""
    return _ENCODE.take((np.clip(light, 0, 1) * _STEPS + 0.5).astype(np.int16))
