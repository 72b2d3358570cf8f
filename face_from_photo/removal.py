"""Taking people out of a dataset or a model, whole, as when they withdraw their consent."""

from collections.abc import Iterable
from dataclasses import dataclass

from .core.arguments import PathLike, as_path, expect
from .core.errors import InputError
from .core.notices import Notice
from .core.views.dataset import store
from .recognition import Watch, remove_from_model


@dataclass(frozen=True)
class Removal:
    summary: str
    notices: tuple[Notice, ...] = ()


def remove_people(
    path: PathLike,
    names: str | Iterable[str],
    dataset: PathLike | None = None,
    *,
    jobs: int | None = None,
    watch: Watch | None = None,
) -> Removal:
    """From a dataset's folder, or from a model's file.

    Every face has shaped a model's axes, so its other people are learnt again from `dataset`, the
    folder that it was trained on. That folder is left as it is.
    """
    path = as_path(path, "the dataset or model")
    given = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if not (leaving := [expect(name, str, "a person's name") for name in given]):
        raise InputError("no name was given")
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        training = remove_from_model(path, leaving, dataset, jobs=jobs, watch=watch)
        summary = f"{path}: removed {', '.join(leaving)}; it knows {training.summary}"
        # A picture that cannot be used was not learnt before either, so nothing has failed.
        return Removal(summary, tuple(Notice(one.text) for one in training.notices))
    removed = store.remove_people(path, leaving)
    notes = ["a model that was trained on this dataset holds them until removed from it too"]
    if others := store.foreign_files(path):
        notes.append(f"{path}: these are no part of the dataset, and stay: {', '.join(others)}")
    return Removal(f"{path}: removed {', '.join(removed)}", tuple(map(Notice, notes)))
