"""Reading a photo: upright, 8-bit sRGB, with nothing of its metadata but the focal length."""

import io
import math
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from ..arrays import Pixels
from ..errors import InputError

MAX_PIXELS = 250_000_000  # above the 200 megapixels of phone cameras
LONGEST_SIDE = 8400  # a little over 50 megapixels; larger photos are reduced by a whole factor
FILM_DIAGONAL = math.hypot(36, 24)  # mm, what EXIF's equivalent focal length refers to
BACKDROP = (128, 128, 128)  # shows through transparent pixels

pi_heif.register_heif_opener()
# Pillow refuses at twice its setting, which by default is below what phones take.
Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_PIXELS // 2)


@dataclass(frozen=True, eq=False)
class Photo:
    name: str  # for messages
    pixels: Pixels  # (height, width, 3)
    focal: float | None = None  # pixels, where the camera recorded it


def read_photo(path: Path) -> Photo:
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path) as image,
        ):
            return photo_of_image(image, str(path))
    except UnidentifiedImageError as error:
        raise InputError(f"{path}: not an image, or not in a known format") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: larger than {MAX_PIXELS // 10**6} megapixels") from error
    except Exception as error:  # decoders raise all kinds on damaged data
        cause = getattr(error, "strerror", None) or f"damaged image ({error})"
        raise InputError(f"{path}: {' '.join(cause.split())}") from error


def is_image(path: Path) -> bool:
    """Whether a file starts as a picture does, whatever its name."""
    try:
        Image.open(path).close()
    except Image.DecompressionBombError:  # reading it will say so
        return True
    except Exception:  # decoders raise all kinds on other data
        return False
    return True


def photo_of_image(image: Image.Image, name: str) -> Photo:
    """The image is changed in place, as a large photo has no memory for a copy."""
    lens = image.getexif().get_ifd(ExifTags.IFD.Exif)
    factor = math.ceil(max(image.size) / LONGEST_SIDE)
    image.draft(None, (image.width // factor, image.height // factor))
    ImageOps.exif_transpose(image, in_place=True)
    picture = _in_srgb(image)
    factor = math.ceil(max(picture.size) / LONGEST_SIDE)
    pixels = np.asarray(picture.reduce(factor) if factor > 1 else picture)
    on_film = lens.get(ExifTags.Base.FocalLengthIn35mmFilm, 0)
    known = isinstance(on_film, int) and on_film > 0
    focal = on_film * math.hypot(*pixels.shape[:2]) / FILM_DIAGONAL if known else None
    return Photo(name, pixels, focal)


def _in_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):  # Pillow clips 16-bit grey where it should scale it
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        layer, image = _as(image, "RGBA"), Image.new("RGB", image.size, BACKDROP)
        image.paste(layer, mask=layer)
    if profile:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        mode = {"CMYK": "CMYK", "GRAY": "L"}.get(source.profile.xcolor_space.strip(), "RGB")
        image, srgb = _as(image, mode), ImageCms.createProfile("sRGB")
        transform = ImageCms.buildTransform(source, srgb, mode, "RGB")
        return transform.apply(image, image if mode == "RGB" else None)
    return _as(image, "RGB")


def _as(image: Image.Image, mode: str) -> Image.Image:
    """Without the copy that `convert` makes, which a large photo has no memory for."""
    return image if image.mode == mode else image.convert(mode)
