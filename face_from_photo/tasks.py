"""The panel's calls of the API, as they run in its worker process.

Blender imports this module only to name them, so each imports the API itself. What they give back
is plain data, which Blender can unpickle without loading the recogniser or the renderer.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .core.errors import InputError
from .core.notices import Notice
from .core.options import Adjustments, HeadOptions
from .core.workers.serving import report

if TYPE_CHECKING:
    from .api import Head, Look, ViewOptions
    from .core.arrays import Floats, Pixels
    from .core.progress import Progress
    from .core.views.render.engine import Engine

RANKED = 3  # names that are shown for a photo


class Status(NamedTuple):
    share: float  # of the work, from 0 to 1
    text: str


@dataclass(frozen=True)
class Report:
    results: Sequence[str]  # each of one line or several
    notices: Sequence[Notice] = ()
    picture: "Pixels | None" = None


@dataclass(frozen=True)
class Order:
    """All that decides a head, so that one begun early is used only if it is the one wanted."""

    photos: tuple[Path, ...]
    options: HeadOptions
    changed: tuple[int | None, ...]  # the times of the photos' files and the library's


def order_of(photos: tuple[Path, ...], options: HeadOptions) -> Order:
    files = [*photos, *filter(None, [options.library])]
    return Order(photos, options, tuple(map(_changed, files)))


def warm_up() -> None:
    """Make a small head from a blank, so that the networks and the library's tables are ready."""
    import numpy as np

    from . import api

    clicks = (0.38, 0.45), (0.62, 0.45), (0.5, 0.55), (0.43, 0.64), (0.57, 0.64)
    blank = np.full((256, 256, 3), 128, np.uint8)
    api.reconstruct(blank, HeadOptions(atlas_size=256, clicks=clicks), _report_stage)


def find_faces(paths: Sequence[Path]) -> "tuple[dict[Path, tuple[int, list[Floats]]], list[str]]":
    """Each photo's count of faces and their thumbnails, and a line on each unreadable file."""
    from .core.vision.photo import read_photo
    from .core.vision.thumbnails import draw_faces

    found, faults = {}, []
    for number, path in enumerate(paths):
        report(Status((number + 0.3) / len(paths), "Finding faces"))
        try:
            found[path] = draw_faces(read_photo(path))
        except InputError as error:
            faults.append(str(error))
    return found, faults


def reconstruct(order: Order) -> "Head":
    from . import api

    return api.reconstruct(order.photos, order.options, _report_stage)


def retexture(
    fit: str, adjustments: Adjustments, photos: Sequence[Path], options: HeadOptions
) -> "Head":
    from .core.pipeline import retexture

    report(Status(0.5, "Making the texture"))
    return retexture.retexture(fit, adjustments, photos, options)


def save_head(head: "Head", path: Path, look: "Look", overwrite: bool) -> None:
    from . import api

    report(Status(0.5, f"Writing {path.name}"))
    api.save_head(head, path, look, overwrite)


def draw_views(
    head: "Head", person: str, options: "ViewOptions", indices: Sequence[int]
) -> "list[Pixels]":
    from . import api

    pictures = []
    for sample in api.render_samples(head, person, options, indices):
        pictures.append(sample.pixels)
        report(Status(len(pictures) / len(indices), "Drawing the views"))
    return pictures


def render_dataset(
    head: "Head", person: str, folder: Path, options: "ViewOptions", engine: "Engine"
) -> Report:
    from . import api

    done = api.render_dataset({person: head}, folder, options, engine=engine, watch=_watch())
    if cause := done.failures.get(person):
        raise InputError(cause)
    images = "1 image" if done.done == 1 else f"{done.done} images"
    return Report([f"Rendered {images} to {folder}"], done.notices)


def train(folder: Path, method: str, model: Path, overwrite: bool, same_person: bool) -> Report:
    from . import api

    done = api.train(
        folder,
        method,
        output=model,
        overwrite=overwrite,
        same_person=same_person,
        watch=_watch("Training"),
    )
    return Report([f"Learned {done.summary}"], done.notices)


def identify(model: Path, photos: Sequence[Path]) -> Report:
    from . import api

    found, results = api.identify_all(model, photos, watch=_watch("Identifying")), []
    for who in found.results:
        ranking = (f"    {score:.3f}  {name}" for name, score in who.ranking[:RANKED])
        if not who.error:
            results.append(
                "\n".join([f"{_short(Path(who.photo), photos)}: {who.verdict}", *ranking])
            )
    return Report(results, found.notices)


def evaluate(model: Path, folder: Path) -> Report:
    import numpy as np

    from . import api

    found = api.evaluate(model, folder, watch=_watch("Evaluating"))
    return Report(["\n".join(found.summary)], found.notices, np.array(found.curve()))


def remove_person(name: str, paths: Sequence[Path], people: Path) -> Report:
    """From a model and then its dataset, or from either. If one refuses, the other goes on."""
    from . import api

    results: list[str] = []
    notices: list[Notice] = []
    for path in paths:
        try:
            done = api.remove_people(path, [name], people, watch=_watch(f"Removing {name}"))
        except InputError as error:
            notices.append(Notice(str(error), failed=True))
            continue
        if not results:  # a dataset only reminds of the model, which has been seen to
            notices += done.notices
        results.append(done.summary)
    if not results:
        raise InputError("; ".join(notice.text for notice in notices))
    return Report(results, notices)


def _report_stage(share: float, stage: str) -> None:
    report(Status(share, stage))


def _watch(text: str = "") -> "Callable[[Progress], None]":
    return lambda now: report(Status(now.done / max(now.total, 1), text or now.summary))


def _short(photo: Path, chosen: Sequence[Path]) -> Path | str:
    """A photo's name, with the subfolder that it has in a chosen folder."""
    return next((photo.relative_to(one) for one in chosen if one in photo.parents), photo.name)


def _changed(path: Path) -> int | None:
    with suppress(OSError):  # reading it will say why
        return path.stat().st_mtime_ns
    return None
