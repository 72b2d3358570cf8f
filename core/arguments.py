"""Taking what a script has in hand, and saying in one line when it is of the wrong kind.

Light to import, for the options that the panel and `--help` read.
"""

import os
from collections.abc import Iterable
from io import IOBase
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from .errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

    from .arrays import Pixels
    from .vision.photo import Photo

Kind = TypeVar("Kind")
PathLike: TypeAlias = str | os.PathLike[str]
PhotoLike: TypeAlias = "PathLike | Pixels | Image | Photo"
PhotosLike: TypeAlias = "PhotoLike | Iterable[PhotoLike]"
PhotoSource: TypeAlias = "Path | Photo"  # a file is read only when it is needed


def expect(value: object, kind: type[Kind], what: str) -> Kind:
    if not isinstance(value, kind):
        raise InputError(f"{what} must be of type {kind.__name__}, not {type(value).__name__}")
    return value


def as_path(value: PathLike, what: str) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{what} must be a path, not {type(value).__name__}")
    return Path(value)


def as_photo(value: PhotoLike, name: str = "the photo") -> PhotoSource:
    """From a path, a Pillow image, or an array of grey, RGB or RGBA: whole, or from 0 to 1."""
    import numpy as np
    from PIL import Image

    from .vision.photo import Photo, photo_of_image

    if isinstance(value, np.ndarray):
        value = Image.fromarray(_as_bytes(value, name))
    if isinstance(value, Image.Image):
        return photo_of_image(value.copy(), name)
    if isinstance(value, Photo):
        return value
    if not isinstance(value, str | os.PathLike):
        kinds = "a path, an array or a Pillow image"
        raise InputError(f"{name} must be {kinds}, not {type(value).__name__}")
    return Path(value)


def as_photos(values: PhotosLike) -> list[PhotoSource]:
    """One photo, or any number of them. An array of four dimensions is a stack of photos."""
    given: Any = values
    is_one = isinstance(given, str | bytes | IOBase) or not isinstance(given, Iterable)
    if is_one or getattr(given, "ndim", 4) < 4:
        return [as_photo(given)]
    return [as_photo(one, f"photo {number}") for number, one in enumerate(given, 1)]


def load_photo(source: PhotoSource) -> "Photo":
    from .vision.photo import read_photo

    return read_photo(source) if isinstance(source, Path) else source


def _as_bytes(pixels: Any, name: str) -> "Pixels":
    import numpy as np

    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,), (4,)) or not pixels.size:
        shapes = "(height, width) or (height, width, 1, 3 or 4)"
        raise InputError(f"{name} must have the shape {shapes}, not {pixels.shape}")
    white = 65535 if pixels.dtype == np.uint16 else 1 if pixels.dtype.kind == "f" else 255
    if pixels.dtype.kind not in "uif" or not 0 <= pixels.min() <= pixels.max() <= white:
        raise InputError(f"{name} is of {pixels.dtype}, and must hold numbers from 0 to {white}")
    if pixels.dtype != np.uint8:
        pixels = (pixels * np.float32(255 / white) + 0.5).astype(np.uint8)
    return pixels[..., 0] if pixels.shape[2:] == (1,) else pixels
