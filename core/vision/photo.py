"""Reading a photo: upright, 8-bit sRGB, with nothing of its metadata but the focal length."""

import io
import math
import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from ..arrays import Pixels
from ..errors import InputError
from .lens import focal_over_diagonal

MAX_PIXELS = 250_000_000  # above the 200 megapixels of phone cameras
LONGEST_SIDE = 8400  # a little over 50 megapixels; larger photos are reduced by a whole factor
BACKDROP = "#808080"  # shows through transparent pixels
PROFILE_MODES = {"RGB": "RGB", "GRAY": "L", "CMYK": "CMYK"}  # Pillow's, for ICC's colour spaces
HEIC_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif1", b"ftypmsf1")  # from the file's fifth byte

# Pillow refuses at twice its setting, which by default is below what phones take.
Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_PIXELS // 2)


@dataclass(frozen=True, eq=False)
class Photo:
    name: str  # for messages
    pixels: Pixels  # (height, width, 3)
    focal: float | None = (
        None  # pixels, where the camera recorded it and the picture is not cropped
    )
    full_size: tuple[int, int] | None = None  # width and height, upright, if it was read smaller
    mirrored: bool = False  # against its file


def read_photo(path: Path) -> Photo:
    try:
        # Pillow warns of large photos and of damaged metadata, and neither harms the pixels.
        with warnings.catch_warnings(action="ignore"), _open(path) as image:
            return photo_of_image(image, str(path))
    except InputError:
        raise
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
        with warnings.catch_warnings(action="ignore"):
            _open(path).close()
    except (InputError, Image.DecompressionBombError):  # reading it will say why it cannot be read
        return True
    except Exception:  # decoders raise all kinds on other data
        return False
    return True


def photo_of_image(image: Image.Image, name: str) -> Photo:
    """The image is changed in place, as a large photo has no memory for a copy."""
    size, focal = image.size, None
    factor = math.ceil(max(size) / LONGEST_SIDE)
    image.draft(None, (image.width // factor, image.height // factor))
    image.load()
    # The pixels are sound by now. Damaged EXIF, on which Pillow raises all kinds, counts as none.
    with suppress(Exception):
        focal = focal_over_diagonal(image.getexif(), size)
    with suppress(Exception):
        ImageOps.exif_transpose(image, in_place=True)
    picture = _in_srgb(image)
    factor = math.ceil(max(picture.size) / LONGEST_SIDE)
    pixels = np.asarray(picture.reduce(factor) if factor > 1 else picture)
    height, width = pixels.shape[:2]
    upright = size if (size[0] > size[1]) == (width > height) else size[::-1]
    full_size = upright if max(size) > max(width, height) else None
    return Photo(name, pixels, focal and focal * math.hypot(width, height), full_size)


def _open(path: Path) -> Image.Image:
    """The HEIC decoder is loaded only for a HEIC, so that a broken one stops no other format."""
    with path.open("rb") as file:
        is_heic = file.read(12).startswith(HEIC_BRANDS, 4)
    if is_heic:
        try:
            import pillow_heif

            pillow_heif.register_heif_opener()
        except Exception as error:  # a library that does not load fails in many ways
            cause = " ".join(str(error).split())
            raise InputError(
                f"{path}: the HEIC decoder, pillow-heif, does not load ({cause}); "
                "install Face from Photo again, or save the photo as a JPEG"
            ) from error
    return Image.open(path)


def _in_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):  # Pillow clips 16-bit grey where it should scale it
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        opaque = "L" if image.mode in ("L", "LA") else "RGB"
        layer, image = _as(image, "RGBA"), Image.new(opaque, image.size, BACKDROP)
        image.paste(layer, mask=layer)
    transform = _transform_to_srgb(profile, image.mode) if profile else None
    if transform is None:
        return _as(image, "RGB")
    image = _as(image, transform.input_mode)
    return transform.apply(image, image if image.mode == "RGB" else None)


def _transform_to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is damaged, or is for other channels than the picture has."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        described = PROFILE_MODES[source.profile.xcolor_space.strip()]
        # A grey picture loses nothing as RGB. Any other change of mode would alter its colours.
        if (described == "CMYK") != (mode == "CMYK") or (described == "L" and mode != "L"):
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), described, "RGB")
    except (OSError, ValueError, TypeError, KeyError, ImageCms.PyCMSError):
        return None


def _as(image: Image.Image, mode: str) -> Image.Image:
    """Without the copy that `convert` makes, which a large photo has no memory for."""
    return image if image.mode == mode else image.convert(mode)
