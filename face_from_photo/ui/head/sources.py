"""The files that heads are made from. Only this run of Blender knows them: a .blend has no path."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import bpy

from ... import tasks
from ...core.errors import InputError
from ...core.options import HeadOptions
from ...core.outputs import check_outputs, is_own_picture
from ...scene.stored import RECORD, is_head
from ..jobs import worker
from ..reporting import absolute_path

_used: dict[str, tuple[Path, ...]] = {}  # by stored fit, in the order that its pins count them
_chosen: set[Path] = set()  # all photos, whether a head used them or not


def chosen_library(context: bpy.types.Context) -> Path | None:
    path = context.window_manager.face_from_photo.library
    return absolute_path(path) if path else None


def chosen_order(
    context: bpy.types.Context, clicks: tuple[tuple[float, float], ...] = ()
) -> tasks.Order:
    settings = context.window_manager.face_from_photo
    # Among several faces, the panel has shown which is taken, so even the largest is a choice.
    is_chosen = settings.face > 1 or (len(settings.photos) > 1 and settings.photos[0].faces > 1)
    options = HeadOptions(
        method=settings.method,
        library=chosen_library(context),
        face=settings.face if is_chosen else None,
        atlas_size=int(settings.atlas_size),
        clicks=clicks,
        focal=settings.focal or None,
        accept_mismatch=settings.accept_mismatch,
        same_person=settings.same_person,
        correct_colour=settings.correct_colour,
        hair=float(settings.hair),
        glasses="keep" if settings.glasses else "none",
        headwear="keep" if settings.headwear else "none",
    )
    return tasks.order_of(tuple(Path(photo.path) for photo in settings.photos), options)


def start_early(context: bpy.types.Context) -> None:
    """Begin the head that Create Head would make."""
    photos = context.window_manager.face_from_photo.photos
    if photos and photos[0].faces:
        with suppress(InputError):  # the button will say why
            worker.start_early(tasks.reconstruct, chosen_order(context))


def note_chosen(photos: Iterable[Path]) -> None:
    _chosen.update(photos)


def note_used(head: bpy.types.Object, photos: Iterable[str]) -> None:
    _used[head.data[RECORD]["fit"]] = tuple(map(Path, photos))


def photos_of(head: bpy.types.Object) -> tuple[Path, ...]:
    """A head's photos, the main one first, if they are known and all still there."""
    photos = _used.get(head.data[RECORD].get("fit"), ())
    return photos if all(photo.exists() for photo in photos) else ()


def forget_used(fit: str) -> None:
    _used.pop(fit, None)


def forget_all() -> None:
    _used.clear()
    _chosen.clear()


def check_destinations(context: bpy.types.Context, paths: Iterable[Path], overwrite: bool) -> None:
    """Refuse to write over anything that the panel reads, or over another file unless allowed."""
    manager, paths = context.window_manager, list(paths)
    views = manager.face_from_photo_views
    files = [bpy.data.filepath, manager.face_from_photo.library]
    files += [views.cameras_file, views.lights_file]
    inputs = [*_chosen, *(Path(bpy.path.abspath(file)) for file in files if file)]
    inputs += [path for path in paths if overwrite and _is_photo_of_a_head(context, path)]
    check_outputs(paths, overwrite, inputs, "tick Overwrite")


def _is_photo_of_a_head(context: bpy.types.Context, path: Path) -> bool:
    """A head from an earlier run of Blender knows its photos by their pixels alone."""
    if path.suffix.lower() != ".png" or not path.is_file():  # the only pictures that are written
        return False
    from ...core.pipeline.stored_fit import find_photo
    from ...core.vision.photo import read_photo
    from ...scene.refitting import stored_fit

    try:
        photo = read_photo(path)
    except InputError:
        return False
    for head in filter(is_head, bpy.data.objects):
        with suppress(InputError):  # it has no fit that can be read
            fit = stored_fit(head, chosen_library(context))
            if any(find_photo(fit, index, [photo]) for index in range(len(fit.sightings))):
                return not is_own_picture(path)
    return False
