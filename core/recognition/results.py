"""What training, identifying and evaluating give back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL.Image import Image

from ..arguments import PathLike, as_path
from ..errors import InputError
from ..formats.pictures import save_picture
from ..notices import Notice
from ..outputs import check_outputs
from .evaluation import draw_curve
from .methods import PLOT_SUFFIXES
from .model import Model
from .sources import files_of

SUMMARY_RANKS = (1, 2, 3, 5, 10)


class _Noticed:
    notices: tuple[Notice, ...]

    @property
    def failures(self) -> tuple[str, ...]:
        """A line on each input that could not be used."""
        return tuple(notice.text for notice in self.notices if notice.failed)

    @property
    def notes(self) -> list[str]:
        """The lines of the other notices."""
        return [notice.text for notice in self.notices if not notice.failed]


@dataclass(frozen=True)
class Training(_Noticed):
    model: Model
    images: int  # that it learnt from
    notices: tuple[Notice, ...]

    @property
    def summary(self) -> str:
        people = _counted(len(self.model.names), "person", "people")
        text = f"{people} from {_counted(self.images, 'image', 'images')}"
        settings = self.model.recogniser.settings(self.model.arrays)
        return f"{text}, with {settings}" if settings else text


@dataclass(frozen=True)
class Identification(_Noticed):
    name: str | None  # None for a stranger, and where no face was found
    face_found: bool
    ranking: tuple[tuple[str, float], ...]  # names and scores, best first
    photo: str
    notices: tuple[Notice, ...]

    @property
    def verdict(self) -> str:
        return self.name or ("unknown" if self.face_found else "unknown (no face found)")

    @property
    def error(self) -> str | None:
        """Why the photo could not be read. The ranking is then empty."""
        return next(iter(self.failures), None)


@dataclass(frozen=True)
class Identifications(_Noticed):
    results: tuple[Identification, ...]  # one for each photo, in order
    notices: tuple[Notice, ...]  # on what the folders passed over, and then the results' own

    def __iter__(self) -> Iterator[Identification]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)


@dataclass(frozen=True)
class Evaluation(_Noticed):
    probes: int
    rank: tuple[float, ...]  # the share whose person is among the first 1, 2, ... names
    faceless: int  # probes that were ranked though no face was found
    strangers: tuple[str, ...]  # people whom the model does not know; their probes are misses
    notices: tuple[Notice, ...]
    sources: tuple[Path | None, ...] = field(repr=False, compare=False)  # no plot replaces these

    @property
    def summary(self) -> list[str]:
        shown = [rank for rank in SUMMARY_RANKS if rank <= len(self.rank)]
        rates = [f"Rank {rank}: {self.rank[rank - 1]:.1%}" for rank in shown]
        return [_counted(self.probes, "probe", "probes"), *rates]

    def curve(self) -> Image:
        title = f"Recognition rate by rank: {self.rank[0]:.1%} at rank 1, {self.probes} probes"
        return draw_curve(np.array(self.rank), title)

    def plot(self, path: PathLike) -> None:
        """Draw the rank curve, in the format of the path's suffix."""
        path = as_path(path, "the plot")
        check_plot(path, True, self.sources)
        try:
            save_picture(np.asarray(self.curve()), path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}") from error


def check_plot(path: Path, overwrite: bool, sources: tuple[Path | None, ...]) -> None:
    check_outputs([path], overwrite, files_of(sources))
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"{path}: a plot must end in one of {', '.join(PLOT_SUFFIXES)}")


def refusal(cause: str, notices: Iterable[Notice]) -> InputError:
    """For a run that cannot go on. The inputs that failed before are still named."""
    return InputError("; ".join([cause, *(notice.text for notice in notices if notice.failed)]))


def _counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"
