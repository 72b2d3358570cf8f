"""A trained recogniser, and its file: an .npz of plain arrays with a version."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..files import replacing
from . import matcher, subspaces
from .gallery import Crops, Gallery
from .methods import METHODS, check_method
from .strangers import stranger_threshold

# A new face_statistics.npz, or any change to the descriptors, needs a new version.
FORMAT, VERSION = "face-from-photo recogniser", 1
LARGEST = 1e4  # no array of a model holds anything near it


@dataclass(frozen=True, eq=False)
class Model:
    method: str
    names: tuple[str, ...]
    threshold: float  # a best score below it is taken for a stranger's
    arrays: Mapping[str, Floats]

    def score(self, crops: Crops) -> Floats:
        """(crops, names): about 0 for no likeness, and 1 for a picture just like those learnt."""
        return (matcher if self.method == "default" else subspaces).score(self.arrays, crops)


def fit_model(gallery: Gallery, method: str = "default") -> Model:
    check_method(method)
    if method == "default":
        arrays = matcher.fit(gallery)
    elif len(gallery.names) < 2:
        raise InputError(f"{method} needs two people or more; the default method works with one")
    else:
        arrays = subspaces.fit(gallery, embed=method == "lle-lda")
    # Rounded now, so that a model scores the same before and after it is saved.
    arrays = {name: _stored(method, values).astype(np.float32) for name, values in arrays.items()}
    return Model(method, gallery.names, stranger_threshold(method, len(gallery.names)), arrays)


def save_model(model: Model, path: Path) -> None:
    about = {"format": FORMAT, "version": VERSION, "method": model.method}
    text = json.dumps(about | {"names": model.names, "threshold": model.threshold})
    arrays: dict[str, Any] = {name: _stored(model.method, a) for name, a in model.arrays.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, about=np.frombuffer(text.encode(), np.uint8), **arrays)


def load_model(path: Path) -> Model:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            return _read(stored)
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
    if not (named and method in METHODS and np.isfinite(threshold)):
        raise ValueError("no people, method or threshold")
    shapes = (
        matcher.shapes(len(names))
        if method == "default"
        else subspaces.shapes(len(names), embed=method == "lle-lda")
    )
    arrays: dict[str, Floats] = {}
    lengths: dict[str, int] = {}
    for name, shape in shapes.items():
        values = stored[name]
        wanted = tuple(
            lengths.setdefault(size, found) if isinstance(size, str) else size
            for size, found in zip(shape, values.shape, strict=True)
        )
        arrays[name] = values.astype(np.float32, casting="safe")
        if values.shape != wanted or not (values.size and np.abs(arrays[name]).max() < LARGEST):
            raise ValueError(f"{name} does not fit")
    return Model(method, tuple(names), threshold, arrays)


def _stored(method: str, values: Floats) -> Floats:
    """The default method's templates are large, and need few digits."""
    return values.astype(np.float16 if method == "default" else np.float32)
