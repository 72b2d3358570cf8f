"""A trained recogniser, and its file: an .npz of plain arrays with a version."""

import json
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..arguments import PathLike, as_path, expect
from ..arrays import Floats
from ..errors import InputError
from ..files import save_arrays
from ..outputs import check_outputs
from .gallery import Crops, Gallery
from .recognisers import RECOGNISERS, Recogniser, recogniser_named
from .sources import files_of
from .strangers import stranger_threshold

# A new face_statistics.npz, or any change to the descriptors, needs a new version.
FORMAT, VERSION = "face-from-photo recogniser", 1
LARGEST = 1e4  # no array of a sound model holds anything near it


@dataclass(frozen=True, eq=False)
class Model:
    method: str
    names: tuple[str, ...]
    threshold: float  # a best score below it is taken for a stranger's
    arrays: Mapping[str, Floats] = field(repr=False)
    # Where it came from, so that no output replaces that. Neither is saved.
    learnt_from: Path | None = None
    file: Path | None = None

    @property
    def recogniser(self) -> Recogniser:
        return recogniser_named(self.method)

    @property
    def places(self) -> dict[str, int]:
        """Each person's place in `names`, by their `name_key`."""
        return {name_key(name): place for place, name in enumerate(self.names)}

    def score(self, crops: Crops) -> Floats:
        """(crops, names): about 0 for no likeness, and 1 for a picture just like those learnt."""
        return self.recogniser.score(self.arrays, crops)


def name_key(name: str) -> str:
    """To compare names by, as systems differ in how they encode the accents of a folder's name."""
    return unicodedata.normalize("NFC", name)


def fit_model(gallery: Gallery, method: str = "default") -> Model:
    recogniser, people = recogniser_named(method), len(gallery.names)
    if people < recogniser.least_people:
        needs = f"{method} needs {recogniser.least_people} people or more"
        raise InputError(f"{needs}; the default method works with one")
    # Rounded now, so that a model scores the same before and after it is saved.
    arrays = {
        name: values.astype(recogniser.precision).astype(np.float32)
        for name, values in recogniser.fit(gallery).items()
    }
    return Model(method, gallery.names, stranger_threshold(recogniser, people), arrays)


def save_model(model: Model, path: PathLike) -> None:
    """Replaces any file but those that the model learnt from."""
    model, path = expect(model, Model, "the model"), as_path(path, "the model's file")
    check_outputs([path], True, files_of([model.learnt_from]))
    about = {"format": FORMAT, "version": VERSION, "method": model.method}
    text = json.dumps(about | {"names": model.names, "threshold": model.threshold})
    precision = model.recogniser.precision
    arrays: dict[str, Any] = {name: one.astype(precision) for name, one in model.arrays.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    save_arrays(path, {"about": np.frombuffer(text.encode(), np.uint8), **arrays})


def load_model(path: PathLike) -> Model:
    path = as_path(path, "the model")
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            return replace(_read(stored), file=path.absolute())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Exception as error:  # zip and numpy's readers raise all kinds on damaged data
        cause = getattr(error, "strerror", None) or "not a model that `train` wrote, or damaged"
        raise InputError(f"{path}: {cause}") from error


def _read(stored: Mapping[str, Any]) -> Model:
    about = json.loads(stored["about"].tobytes())
    if about["format"] != FORMAT:
        raise ValueError("another format")
    if about["version"] != VERSION:
        found = about["version"]
        raise InputError(f"a model of version {found!r}; this release reads {VERSION}: train again")
    method, names, threshold = about["method"], about["names"], float(about["threshold"])
    named = isinstance(names, list) and names and all(isinstance(name, str) for name in names)
    if not (named and method in RECOGNISERS and np.isfinite(threshold)):
        raise ValueError("no people, method or threshold")
    arrays: dict[str, Floats] = {}
    lengths: dict[str, int] = {}  # what each word of the shapes first stood for
    for name, shape in RECOGNISERS[method].shapes(len(names)).items():
        values = stored[name]
        wanted = tuple(
            lengths.setdefault(size, found) if isinstance(size, str) else size
            for size, found in zip(shape, values.shape, strict=True)
        )
        arrays[name] = values.astype(np.float32, casting="safe")
        if values.shape != wanted or not (values.size and np.abs(arrays[name]).max() < LARGEST):
            raise ValueError(f"{name} does not fit")
    return Model(method, tuple(names), threshold, arrays)
