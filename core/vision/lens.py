"""The focal length in a photo's EXIF, where it can be trusted.

The tag describes the camera's whole frame, and most programs keep it when they crop. A crop taken
for the whole frame seems to be from much too near, which bends the face more than having no focal
length does. So any doubt counts against the tag.
"""

import math
import re
from numbers import Real

from PIL import ExifTags, Image

from ..options import FOCALS

FILM_DIAGONAL = math.hypot(36, 24)  # mm, what EXIF's equivalent focal length refers to
SENSOR_SHAPES = (4 / 3, 3 / 2)  # a camera's square and 16:9 pictures are cut from these
SHAPE_TOLERANCE = 0.01  # sensors are not exact: 4080 by 3072, or 4928 by 3264
SIDE_STEPS = (4, 8)  # a camera's short and long sides are multiples of these, a crop's by chance
# Cameras put their firmware's version in the Software tag, and editors put their name.
EDITORS = re.compile(
    "photoshop|lightroom|gimp|darktable|rawtherapee|capture one|affinity|pixelmator|snapseed"
    "|picasa|paint|photos|editor",
    re.IGNORECASE,
)


def focal_over_diagonal(exif: Image.Exif, size: tuple[int, int]) -> float | None:
    """The focal length in units of the picture's diagonal, if the picture is the whole frame."""
    tags = {ExifTags.TAGS.get(tag): value for tag, value in exif.items()}
    tags |= {
        ExifTags.TAGS.get(tag): value for tag, value in exif.get_ifd(ExifTags.IFD.Exif).items()
    }
    on_film = tags.get("FocalLengthIn35mmFilm")
    if not isinstance(on_film, int) or not FOCALS[0] <= on_film <= FOCALS[1]:
        return None

    # Either way round, as a turned frame is still whole. A smaller copy of the whole frame cannot
    # be told from a crop of the same shape, so the size must be the very one that was recorded.
    recorded = tags.get("ExifImageWidth"), tags.get("ExifImageHeight")
    if recorded not in (size, size[::-1]):
        return None

    # Many editors record the size anew after a crop, which leaves only these traces.
    taken = tags.get("DateTimeOriginal")
    is_saved_again = taken is not None and tags.get("DateTime", taken) != taken
    if is_saved_again or EDITORS.search(str(tags.get("Software"))) or not _fits_sensor(size):
        return None

    # Some makers count digital zoom into the focal length and others do not. 0 means no zoom.
    zoom = tags.get("DigitalZoomRatio", 0)
    if isinstance(zoom, Real) and float(zoom) > 1:
        return None
    return on_film / FILM_DIAGONAL


def _fits_sensor(size: tuple[int, int]) -> bool:
    short, long = sorted(size)
    if short % SIDE_STEPS[0] or long % SIDE_STEPS[1]:
        return False
    return any(
        math.isclose(long / short, shape, rel_tol=SHAPE_TOLERANCE) for shape in SENSOR_SHAPES
    )
