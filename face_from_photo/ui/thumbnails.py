"""Icons of the faces in the chosen photos. They live in memory only."""

from typing import TYPE_CHECKING

import bpy
import bpy.utils.previews

if TYPE_CHECKING:
    from ..core.arrays import Floats

ICON_STEP = 8  # every eighth pixel of a thumbnail makes the icon of a row in a list

_photos: dict[str, bpy.utils.previews.ImagePreviewCollection] = {}


def keep(path: str, pictures: "list[Floats]") -> None:
    forget(path)
    _photos[path] = icons = bpy.utils.previews.new()
    for number, picture in enumerate(pictures):
        preview = icons.new(str(number))
        preview.image_size = picture.shape[:2]
        preview.image_pixels_float.foreach_set(picture.ravel())
        small = picture[::ICON_STEP, ::ICON_STEP]
        preview.icon_size = small.shape[:2]
        preview.icon_pixels_float.foreach_set(small.ravel())


def icons_of(path: str) -> list[int]:
    """The icon of each face of a photo, largest first."""
    return [preview.icon_id for preview in _photos.get(path, {}).values()]


def forget(path: str) -> None:
    if path in _photos:
        bpy.utils.previews.remove(_photos.pop(path))


def forget_all() -> None:
    for path in list(_photos):
        forget(path)
