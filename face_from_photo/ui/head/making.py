"""From the panel's settings to a head, by way of the worker."""

from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

import bpy

from ...core.errors import InputError
from ...core.options import HeadOptions
from ...core.pipeline import tasks
from ..jobs import background, preloading
from ..jobs.stepping import Status
from ..reporting import absolute_path

if TYPE_CHECKING:
    from ...core.head import Head

STAGES = {
    tasks.find_face: Status(0.1, "Reading the face"),
    tasks.fit_head: Status(0.3, "Fitting the shape"),
    tasks.finish_head: Status(0.55, "Making the texture"),
}

# Each fit's photos. Only this run of Blender knows them, as a .blend file holds no path.
_photos: dict[str, tuple[Path, ...]] = {}


def chosen_library(context: bpy.types.Context) -> Path | None:
    path = context.window_manager.face_from_photo.library
    return absolute_path(path) if path else None


def chosen_order(
    context: bpy.types.Context, clicks: tuple[tuple[float, float], ...] = ()
) -> tasks.Order:
    settings = context.window_manager.face_from_photo
    options = HeadOptions(
        method=settings.method,
        library=chosen_library(context),
        face=settings.face if settings.face > 1 else None,
        atlas_size=int(settings.atlas_size),
        clicks=clicks,
    )
    return tasks.order_of(tuple(Path(photo.path) for photo in settings.photos), options)


def start_early(context: bpy.types.Context) -> None:
    """Begin the head that Create Head would make now."""
    photos = context.window_manager.face_from_photo.photos
    try:
        order = chosen_order(context)
    except InputError:  # the button will say why
        return
    background.start_early([(stage, order) for stage in STAGES if photos and photos[0].faces])


def make_head(order: tasks.Order) -> Generator[Status, None, "Head"]:
    for stage in list(STAGES)[bool(order.refitted) :]:
        head = yield from background.result_of((stage, order), STAGES[stage])
    background.forget()
    _photos[head.source.fit] = order.photos
    return head


def photos_of(fit: str) -> tuple[Path, ...]:
    """The photos that a fit was made from, if they are known and all still there."""
    photos = _photos.get(fit, ())
    return photos if all(photo.exists() for photo in photos) else ()


def forget_photos(fit: str) -> None:
    _photos.pop(fit, None)


def stop() -> None:
    """End the worker, and forget every path."""
    background.stop()
    preloading.stop()
    _photos.clear()
