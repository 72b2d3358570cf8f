"""The scripting interface, which the command line and the panel both call.

    head = api.reconstruct("photo.jpg")
    api.save_head(head, "head.glb")

Bad input raises `InputError`. Blender is imported only by the functions that need it.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from .batches import save_people
from .core.arguments import PathLike, as_path, expect
from .core.dependencies import require_blender
from .core.errors import InputError, MismatchError
from .core.head import Head
from .core.material import DEFAULT_LOOK, Look
from .core.notices import Notice
from .core.options import HeadOptions
from .core.people import Person, find_people
from .core.pipeline.reconstruct import reconstruct
from .core.progress import Progress
from .core.recognition.model import Model, load_model, save_model
from .core.views.redraw import Redrawing, redraw
from .core.views.settings import ViewOptions
from .datasets import poll_dataset, render_dataset
from .engines import as_head, render_samples
from .libraries import build_library
from .recognition import (
    Evaluation,
    Identification,
    Identifications,
    Training,
    evaluate,
    identify,
    identify_all,
    train,
)
from .redrawing import redrawn_files, write_redrawn
from .removal import Removal, remove_people
from .saving import saving_to

if TYPE_CHECKING:
    import bpy

__all__ = [
    "Evaluation",
    "Head",
    "HeadOptions",
    "Identification",
    "Identifications",
    "InputError",
    "Look",
    "MismatchError",
    "Model",
    "Notice",
    "Person",
    "Progress",
    "Redrawing",
    "Removal",
    "Training",
    "ViewOptions",
    "add_hair_curves",
    "add_head",
    "build_library",
    "evaluate",
    "find_people",
    "identify",
    "identify_all",
    "load_model",
    "poll_dataset",
    "read_head",
    "reconstruct",
    "redraw",
    "remove_people",
    "render_dataset",
    "render_samples",
    "save_head",
    "save_model",
    "save_people",
    "save_redrawn",
    "train",
]


def add_head(head: Head, name: str = "Head", look: Look = DEFAULT_LOOK) -> "bpy.types.Object":
    """Put a head in Blender's current scene, at real size, selected, at the 3D cursor."""
    require_blender("adding a head to a scene")
    import bpy

    from .scene.placement import place_head

    name, look = expect(name, str, "the head's name"), expect(look, Look, "the look")
    return place_head(bpy.context, as_head(head), name, look)


def add_hair_curves(owner: "bpy.types.Object") -> "bpy.types.Object":
    """Give a head in Blender its hair as curves that can be combed, and hide the hair's cards."""
    require_blender("adding hair curves")
    import bpy

    from .scene.groom import add_groom

    return add_groom(expect(owner, bpy.types.Object, "the head"))


def read_head(owner: "bpy.types.Object") -> Head:
    """The head of a Blender object, with the artist's sculpting, posing and painting."""
    return as_head(owner)


def save_head(
    head: "Head | bpy.types.Object",
    path: PathLike,
    look: Look = DEFAULT_LOOK,
    overwrite: bool = False,
    inputs: Iterable[PathLike] = (),
) -> None:
    """Write a head in the format of the path's suffix. A failure leaves the disk as it was.

    Neither the head's own photos nor `inputs` are ever replaced. No format holds hair curves.
    """
    head, path = as_head(head), as_path(path, "the head's file")
    kept = [as_path(one, "an input") for one in inputs]
    with saving_to(path, expect(look, Look, "the look"), overwrite, kept) as save:
        save(head)


def save_redrawn(head: Head, folder: PathLike, overwrite: bool = False) -> list[Path]:
    """Write `<stem>.png` and `<stem>.classes.png` of `redraw` for each photo, and list them."""
    head, folder = as_head(head), as_path(folder, "the redrawings' folder")
    photos = [Path(shot.name) for shot in head.shots]
    return write_redrawn(head, redrawn_files(photos, folder) if photos else {}, overwrite)
