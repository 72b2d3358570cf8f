"""How alike the people of two photos are. `scripts/fit_same_person.py` fits what it needs.

Each cue is whitened by how one person's photos vary with view, expression and light, and the cues'
cosines are weighed into one score. There are two judges. Within one sitting, hair and
colours count. Between any other photos only the face's structure does, and side views are not
judged, as too little of it can be compared.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Floats, Mask
from ...vision.crops.descriptors import unit_rows
from .appearance import Appearance
from .face_map import UsualFace

FILE = Path(__file__).with_name("statistics.npz")
FACE_CUES = ("gradients", "pattern", "activations", "tints", "tones")
CUES = (*FACE_CUES, "hair", "palette", "front palette", "levels")
VIEW_YAWS = np.array([0.0, 38.0, 90.0])  # front, three-quarter and side, as London's are read
# Two photos are of one sitting if their backdrops' `log_colours` differ by less than this, as
# nearly all of London's do. The framing plays no part, since people crop and resize photos.
SITTING_BACKDROP = (0.22, 0.02, 0.02)


@dataclass(frozen=True, eq=False)
class Whitening:
    means: Floats  # (views, features) the usual cue at each of VIEW_YAWS
    scales: Floats  # (features,)
    axes: Floats  # (axes, features) along which one person's photos vary most
    shrink: Floats  # (axes,) the share of each that is taken out

    def __call__(self, cues: Floats, yaws: Floats) -> Floats:
        rows = (cues - view_shares(yaws) @ self.means) * self.scales
        return rows - (rows @ self.axes.T * self.shrink) @ self.axes


@dataclass(frozen=True, eq=False)
class PersonStatistics:
    usual: UsualFace
    whitenings: Mapping[str, Whitening]  # by the names in CUES
    # (views, views, cues + 1) the weights of the cosines for each pair of views, and a constant.
    sitting: Floats
    anywhere: Floats


def margins(people: Sequence[Appearance], statistics: PersonStatistics) -> Floats:
    """(n, n) how far each pair is above refusal, in deviations of the scores of strangers.

    Below zero, two photos are of two people. At exactly zero, nobody can say.
    """
    views = np.array([view_of(one) for one in people])
    together = one_sitting(people)
    judges = np.stack([statistics.anywhere, statistics.sitting])
    weights = judges[together.astype(int), views[:, None], views]
    return (cosines(people, statistics.whitenings) * weights[..., :-1]).sum(2) + weights[..., -1]


def cosines(people: Sequence[Appearance], whitenings: Mapping[str, Whitening]) -> Floats:
    """(n, n, cues) between the ways in which each two are unusual. Zero where a cue is missing."""
    found = np.zeros((len(people), len(people), len(CUES)), np.float32)
    for cue, name in enumerate(CUES):
        if has := [n for n, one in enumerate(people) if name in one.cues]:
            rows = np.array([people[n].cues[name] for n in has])
            rows = unit_rows(whitenings[name](rows, np.array([people[n].yaw for n in has])))
            found[..., cue][np.ix_(has, has)] = rows @ rows.T
    return found


def one_sitting(people: Sequence[Appearance]) -> Mask:
    """(n, n) which photos have the same backdrop, and the same light on it."""
    unknown = np.full(3, np.nan)
    backdrops = np.array([unknown if one.backdrop is None else one.backdrop for one in people])
    return (abs(backdrops[:, None] - backdrops) < SITTING_BACKDROP).all(2)


def view_of(appearance: Appearance) -> int:
    return int(abs(VIEW_YAWS - appearance.yaw).argmin())


def view_shares(yaws: Floats) -> Floats:
    """(n, views) weights that interpolate between the two nearest of VIEW_YAWS."""
    shares = [np.interp(yaws, VIEW_YAWS, own) for own in np.eye(len(VIEW_YAWS))]
    return np.array(shares, np.float32).T


def save_person_statistics(statistics: PersonStatistics, path: Path = FILE) -> None:
    arrays: dict[str, Any] = {"sitting": statistics.sitting, "anywhere": statistics.anywhere}
    arrays |= {"landmarks": statistics.usual.landmarks}
    for cue, whitening in statistics.whitenings.items():
        arrays |= {f"{cue}.{part}": values for part, values in vars(whitening).items()}
        arrays[f"{cue}.axes"] = whitening.axes.astype(np.float16)
    np.savez_compressed(path, **arrays)


@cache
def load_person_statistics() -> PersonStatistics:
    with np.load(FILE) as file:

        def whitening(cue: str) -> Whitening:
            parts = (file[f"{cue}.{part.name}"] for part in fields(Whitening))
            return Whitening(*(part.astype(np.float32) for part in parts))

        usual = UsualFace(file["landmarks"])
        whitenings = {cue: whitening(cue) for cue in CUES}
        return PersonStatistics(usual, whitenings, file["sitting"], file["anywhere"])
