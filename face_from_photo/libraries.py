"""Building a library from a folder of meshes. OBJ is read directly, the rest by Blender."""

import warnings
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

from .core.arguments import PathLike, as_path
from .core.dependencies import require_blender
from .core.errors import InputError
from .core.formats.obj_reader import SourceMesh, read_obj
from .core.library.build.assembly import SampleHeads, assemble
from .core.library.build.folder import read_heads
from .core.library.build.listing import Listing, list_meshes
from .core.library.format import Library, save_library
from .core.notices import Notice, Tell
from .core.outputs import check_outputs
from .core.workers.process import Worker, wait_for

BLENDER_FORMATS = (".fbx", ".glb", ".gltf", ".ply")


def _warn(notice: Notice) -> None:
    warnings.warn(notice.text, stacklevel=2)


def build_library(
    folder: PathLike, path: PathLike, overwrite: bool = False, tell: Tell = _warn
) -> Library:
    """Write the library of a folder's heads to `path`. A failure leaves the disk as it was.

    `tell` hears of each file that is passed over or brought into line; by default as a warning.
    """
    folder, path = as_path(folder, "the folder of meshes"), as_path(path, "the library's file")
    listing = list_meshes(folder, (".obj", *BLENDER_FORMATS))
    check_outputs([path], overwrite, (*listing.meshes, *listing.companions))
    for notice in listing.notices:
        tell(notice)
    source = _read(listing, tell)
    try:
        library = assemble(source)
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error
    path.parent.mkdir(parents=True, exist_ok=True)
    save_library(library, path)
    return library


def _read(listing: Listing, tell: Tell) -> SampleHeads:
    for_blender = [mesh for mesh in listing.meshes if mesh.suffix.lower() in BLENDER_FORMATS]
    if for_blender:
        require_blender(f"{for_blender[0]}: reading {for_blender[0].suffix.lower()}")
    with ExitStack() as stack:

        @cache
        def blender() -> Worker:
            return stack.enter_context(closing(Worker(blender=True)))

        def read(mesh: Path) -> SourceMesh:
            if mesh not in for_blender:
                return read_obj(mesh)
            blender().submit(_import_here, mesh.absolute())
            return wait_for(blender())

        return read_heads(listing, read, tell)


def _import_here(path: Path) -> SourceMesh:
    from .scene.importing import import_mesh

    return import_mesh(path)
