"""Building a library from a folder of meshes. OBJ is read directly, the rest by Blender."""

from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

from .core.errors import InputError
from .core.formats.obj_reader import SourceMesh
from .core.library.build.assembly import assemble
from .core.library.build.folder import read_folder
from .core.library.format import Library, save_library
from .core.outputs import check_outputs
from .core.workers.process import Worker, wait_for

BLENDER_FORMATS = (".fbx", ".glb", ".gltf", ".ply")


def build_library(folder: Path, path: Path, overwrite: bool = False) -> Library:
    """Write the library of a folder's heads to `path`. A failure leaves the disk as it was."""
    check_outputs([path], overwrite)
    with ExitStack() as stack:

        @cache
        def blender() -> Worker:
            return stack.enter_context(closing(Worker(blender=True)))

        def read(mesh: Path) -> SourceMesh:
            blender().submit(_import_here, mesh.absolute())
            return wait_for(blender())

        source = read_folder(folder, dict.fromkeys(BLENDER_FORMATS, read))
    try:
        library = assemble(source)
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error
    path.parent.mkdir(parents=True, exist_ok=True)
    save_library(library, path)
    return library


def _import_here(path: Path) -> SourceMesh:
    from .scene.importing import import_mesh

    return import_mesh(path)
