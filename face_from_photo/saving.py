"""Saving heads. glTF and OBJ are written here; the other formats by a Blender in a worker."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from .core.dependencies import require_blender
from .core.errors import InputError
from .core.files import replacing
from .core.formats.names import files_of, format_of
from .core.material import Look
from .core.outputs import check_outputs, is_own_picture
from .core.workers.process import Worker, wait_for

if TYPE_CHECKING:
    from .core.head import Head

Files = Mapping[str, bytes]  # contents by name, for one folder
Inputs = Iterable[Path | None]


def _glb(head: "Head", path: Path, look: Look) -> Files:
    from .core.formats.gltf import encode_glb

    return {path.name: encode_glb(head, path.stem, look)}


def _obj(head: "Head", path: Path, look: Look) -> Files:
    from .core.formats.obj import encode_obj

    return encode_obj(head, path, look)


def _by_blender(head: "Head", path: Path, look: Look) -> Files:
    from .scene.export import encode

    return {path.name: encode(head, path, look)}


OWN_WRITERS = {"glb": _glb, "obj": _obj}


def needs_blender(path: Path) -> bool:
    return format_of(path) not in OWN_WRITERS


def require_writer(path: Path) -> None:
    if needs_blender(path):
        require_blender(f"saving .{format_of(path)}, unlike .glb and .obj,")


@contextmanager
def saving_to(
    path: Path, look: Look, overwrite: bool, inputs: Inputs = ()
) -> Iterator[Callable[["Head"], None]]:
    """Check a path, and give a function that saves a head there.

    A Blender that the format needs starts at once, while the head is still being made.
    """
    inputs = list(inputs)
    check_outputs(files_of(path, look), overwrite, inputs)
    require_writer(path)
    if not needs_blender(path):
        yield lambda head: save_here(head, path, look, overwrite, inputs)
        return
    with closing(Worker(blender=True)) as worker:
        worker.submit(_load_exporter, None)

        def save(head: "Head") -> None:
            wait_for(worker)
            worker.submit(_save_task, (head, path, look, overwrite, inputs))
            wait_for(worker)

        yield save


def save_here(head: "Head", path: Path, look: Look, overwrite: bool, inputs: Inputs = ()) -> None:
    """Write all the head's files, or on failure none.

    For a format that needs Blender this empties the open file, so only a worker may call it.
    """
    files = OWN_WRITERS.get(format_of(path), _by_blender)(head, path, look)
    check_outputs(map(path.with_name, files), overwrite, [*inputs, *head.inputs])
    # A piece's texture has a name that no check before the run could know, so it may be a photo's.
    for file in {*map(path.with_name, files)} - {*files_of(path, look)}:
        if file.exists() and not is_own_picture(file):
            raise InputError(f"{file}: is in the way of a texture of {path.name}; move it")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as pending:
            # They take their places in the reverse order, so that `path` appears last.
            for name, contents in reversed(list(files.items())):
                pending.enter_context(replacing(path.with_name(name))).write_bytes(contents)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error


def _save_task(task: tuple["Head", Path, Look, bool, Inputs]) -> None:
    save_here(*task)


def _load_exporter(_: None) -> None:
    import_module(".scene.export", __package__)
