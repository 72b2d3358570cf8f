"""The default recogniser: whitened cosines to each person's template, within pose.

Each of five poses has its own templates, mask and whitening, for gradients and for colours. The
masks keep to the face, because a photo from the front says little about ears, neck and the back of
the head, and those of a real side view would only mislead.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from ..arrays import Floats, Ints, Pixels
from .descriptors import colours, gradients, pooled, unit_rows
from .fitted import YAWS, fitted, pose_shares
from .gallery import Crops, Gallery
from .linear import batched, person_means, principal_axes, spaced

Arrays = Mapping[str, Floats]

POSE_REACH = 12.0  # degrees: the deviation of the views' weights in a template
SAMPLE_REACH = 26.0  # degrees: the views that show how a person varies near a pose
SAMPLES, AXES = 2500, 400  # the most views that a whitening learns from, and directions it keeps
USUAL_PEOPLE = 2  # the usual face counts as this many people in the mean, so one person will do


@dataclass(frozen=True)
class Cue:
    """One descriptor. The tuples have a value for each of YAWS."""

    describe: Callable[[Pixels], Floats]
    cells: int
    mask: str
    weights: tuple[float, ...]  # in the score
    ridges: tuple[float, ...]  # of the mean variance within people
    # How much of the spread between people is whitened too. From the front, that keeps what many
    # share, such as glasses, from deciding. From the side, only such broad traits survive.
    between: tuple[float, ...]


CUES = {
    "gradients": Cue(
        partial(gradients, cells=20, surround=5),
        cells=20,
        mask="face",
        weights=(0.75, 0.7, 0.6, 0.55, 0.55),
        ridges=(1, 1, 2, 3, 3),
        between=(1, 0.7, 0.1, 0, 0),
    ),
    "colours": Cue(
        partial(colours, cells=24),
        cells=24,
        mask="cheeks",
        weights=(0.25, 0.3, 0.4, 0.45, 0.45),
        ridges=(0.2, 0.2, 0.2, 0.2, 0.2),
        between=(1, 0.7, 0.1, 0, 0),
    ),
}


def fit(gallery: Gallery) -> dict[str, Floats]:
    return dict(_fitted_arrays(gallery))


def shapes(people: int) -> dict[str, tuple[int | str, ...]]:
    """Of the arrays that `fit` gives. A word stands for any length, the same wherever it is."""
    wanted: dict[str, tuple[int | str, ...]] = {}
    for name in CUES:
        for pose in range(len(YAWS)):
            size, key = len(_mask(name, pose)[0]), f"{name}.{pose}"
            wanted[f"{key}.mean"] = (size,)
            wanted[f"{key}.axes"] = (key, size)
            wanted[f"{key}.templates"] = (people, size)
            wanted[f"{key}.shrink"] = (key,)
    return wanted


def score(arrays: Arrays, crops: Crops) -> Floats:
    """(crops, people), from -1 to 1."""
    shares = pose_shares(crops.yaws)
    scores = np.zeros((len(crops), len(arrays["colours.0.templates"])), np.float32)
    for name, cue in CUES.items():
        gaps = _unusual(name, crops)
        for pose in np.flatnonzero(shares.any(0)):
            near, key = np.flatnonzero(shares[:, pose]), f"{name}.{pose}"
            seen = _masked(gaps[near], name, pose) - arrays[f"{key}.mean"]
            if name == "colours":  # a grey photo says nothing of anyone's colour
                is_grey = np.ptp(crops.pixels[near], axis=3).max((1, 2)) < 3
                seen[np.ix_(is_grey, _mask(name, pose)[0] >= cue.cells**2)] = 0
            whitened = _whitened(seen, arrays[f"{key}.axes"], arrays[f"{key}.shrink"])
            cosines = whitened @ arrays[f"{key}.templates"].T
            scores[near] += cue.weights[pose] * shares[near, pose, None] * cosines
    return scores


def _fitted_arrays(gallery: Gallery) -> Iterator[tuple[str, Floats]]:
    yaws, labels = gallery.crops.yaws, gallery.labels
    for name, cue in CUES.items():
        gaps = _unusual(name, gallery.crops)
        for pose, yaw in enumerate(YAWS):
            away = np.abs(yaws - yaw)
            # The tail gives a template to someone who has no view near the pose.
            weights = np.exp(-0.5 * (away / POSE_REACH) ** 2) + 1e-4 * np.exp(-away / POSE_REACH)
            people = _masked(person_means(gaps, labels, weights), name, pose)
            mean = people.sum(0) / (len(people) + USUAL_PEOPLE)
            near = _nearest(away, labels)
            near = near[spaced(len(near), SAMPLES)]
            within = _masked(gaps[near], name, pose) - people[labels[near]]
            within /= np.sqrt(len(within), dtype=np.float32)
            ridge = cue.ridges[pose] * (within**2).sum() / within.shape[1] + 1e-8
            between = (people - mean) * np.float32(np.sqrt(cue.between[pose] / len(people)))
            variances, axes = principal_axes(np.vstack([within, between]), AXES)
            shrink = 1 - np.sqrt(ridge / (variances + ridge))
            templates = _whitened(people - mean, axes, shrink)
            parts = {"mean": mean, "axes": axes, "shrink": shrink, "templates": templates}
            yield from ((f"{name}.{pose}.{part}", values) for part, values in parts.items())


def _nearest(away: Floats, labels: Ints) -> Ints:
    """The views within reach of a pose, or else of each person's view that is nearest to it."""
    least = np.full(labels.max() + 1, np.inf)
    np.minimum.at(least, labels, away)
    return np.flatnonzero(away < np.maximum(SAMPLE_REACH, least[labels] + SAMPLE_REACH / 2))


def _unusual(name: str, crops: Crops) -> Floats:
    """(crops, features): how each differs from the usual face at its yaw."""
    usual = fitted(name).reshape(len(YAWS), -1)

    def gaps(some: slice) -> Floats:
        maps = CUES[name].describe(crops.pixels[some])
        return maps.reshape(len(maps), -1) - pose_shares(crops.yaws[some]) @ usual

    return batched(gaps, len(crops))


def _whitened(rows: Floats, axes: Floats, shrink: Floats) -> Floats:
    """Unit rows under (covariance + ridge)^-1/2, which changes them only along its own axes."""
    return unit_rows(rows - (rows @ axes.T * shrink) @ axes)


def _masked(rows: Floats, name: str, pose: int) -> Floats:
    kept, weights = _mask(name, pose)
    return rows.take(kept, axis=1) * weights


@cache
def _mask(name: str, pose: int) -> tuple[Ints, Floats]:
    """The features that count at a pose, and how much."""
    cue = CUES[name]
    weights = pooled(fitted(cue.mask)[pose], cue.cells, 0.35)
    weights = np.broadcast_to(weights, fitted(name).shape[1:]).ravel()
    kept = np.flatnonzero(weights > 0.15)
    return kept, weights[kept]
