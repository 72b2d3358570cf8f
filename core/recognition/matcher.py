"""The default recogniser: whitened cosines to each person's template, within pose.

Each of five poses has its own templates, mask and whitening, for gradients and for colours. The
masks keep to the face, because a photo from the front says little about ears, neck and the back of
the head, and those of a real side view would only mislead.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from ..arrays import Floats, Ints, Pixels
from .descriptors import CROP, colours, gradients, pooled
from .face_statistics import YAWS, face_statistic, pose_shares
from .gallery import Crops, Gallery
from .linear import batched, person_means, principal_axes, spaced

Arrays = Mapping[str, Floats]

POSE_REACH = 12.0  # degrees: the deviation of the views' weights in a template
SAMPLE_REACH = 26.0  # degrees: the views that show how a person varies near a pose
SAMPLES, AXES = 2500, 400  # the most views that a whitening learns from, and directions it keeps
USUAL_PEOPLE = 2  # the usual face counts as this many people in the mean, so one person will do
# How much of the spread between people is whitened too, at each pose. From the front, that keeps
# what many share, such as glasses, from deciding. From the side, only such broad traits survive.
BETWEEN = (1, 0.5, 0.05, 0.03, 0.03)
# The colours' share of the score at each pose: for a grey photo, and for one in colour.
COLOUR_SHARES = np.array([[0.25, 0.25, 0.25, 0.25, 0.25], [0.3, 0.35, 0.45, 0.55, 0.55]])
# Strangers score higher from the side. This evens them out, so that one threshold serves all poses.
TRUST = np.array([1, 0.95, 0.82, 0.78, 0.78], np.float32)
BEND = 1.6  # pixels of the crop, or 5 mm: about how wrong a head's depth is


@dataclass(frozen=True)
class Cue:
    describe: Callable[[Pixels], Floats]
    cells: int
    mask: str
    bent: bool  # whether it learns from side views that are bent at random
    ridges: tuple[float, ...]  # at each of YAWS, as shares of the mean variance within people


CUES = {
    "gradients": Cue(
        gradients,
        cells=20,
        mask="face",
        bent=True,
        ridges=(1, 1, 1.5, 2, 2),
    ),
    "colours": Cue(
        colours,
        cells=24,
        mask="cheeks",
        bent=False,
        ridges=(0.2, 0.2, 0.2, 0.2, 0.2),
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
            wanted[f"{key}.length"] = (1,)
    return wanted


def score(arrays: Arrays, crops: Crops) -> Floats:
    """(crops, people): about 0 for a stranger, and 1 for a picture just like a person's views."""
    shares = pose_shares(crops.yaws)
    scores = np.zeros((len(crops), len(arrays["colours.0.templates"])), np.float32)
    # A cosine's size depends on the pose and on the gallery, so it is given as a share of what the
    # probe would score if it held the whole of a template.
    whole = np.zeros(len(crops), np.float32)
    is_grey = np.ptp(crops.pixels, axis=3).max((1, 2)) < 3
    of_colours = COLOUR_SHARES[np.where(is_grey, 0, 1)]
    for name, cue in CUES.items():
        gaps = _unusual(name, crops)
        weights = shares * (of_colours if name == "colours" else 1 - of_colours)
        for pose in np.flatnonzero(shares.any(0)):
            near, key = np.flatnonzero(shares[:, pose]), f"{name}.{pose}"
            seen = _masked(gaps[near], name, pose) - arrays[f"{key}.mean"]
            if name == "colours":  # a grey photo says nothing of anyone's colour
                seen[np.ix_(is_grey[near], _mask(name, pose)[0] >= cue.cells**2)] = 0
            whitened = _whitened(seen, arrays[f"{key}.axes"], arrays[f"{key}.shrink"])
            lengths = np.linalg.norm(whitened, axis=1) + 1e-6
            cosines = whitened @ arrays[f"{key}.templates"].T / lengths[:, None]
            whole[near] += weights[near, pose] * arrays[f"{key}.length"] / lengths
            scores[near] += weights[near, pose, None] * cosines
    return scores * (shares @ TRUST / (whole + 1e-6))[:, None]


def _fitted_arrays(gallery: Gallery) -> Iterator[tuple[str, Floats]]:
    yaws, labels = gallery.crops.yaws, gallery.labels
    for name, cue in CUES.items():
        gaps = _unusual(name, gallery.crops, cue.bent)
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
            between = (people - mean) * np.float32(np.sqrt(BETWEEN[pose] / len(people)))
            variances, axes = principal_axes(np.vstack([within, between]), AXES)
            shrink = 1 - np.sqrt(ridge / (variances + ridge))
            templates = _whitened(people - mean, axes, shrink)
            lengths = np.linalg.norm(templates, axis=1, keepdims=True) + 1e-9
            length = lengths.mean(0)
            parts = {"mean": mean, "axes": axes, "shrink": shrink, "length": length}
            # An odd head is as likely a poor one, and would draw probes that are like nobody.
            parts["templates"] = templates / lengths * np.sqrt(length / lengths).clip(max=2)
            yield from ((f"{name}.{pose}.{part}", values) for part, values in parts.items())


def _nearest(away: Floats, labels: Ints) -> Ints:
    """The views within reach of a pose, or else of each person's view that is nearest to it."""
    least = np.full(labels.max() + 1, np.inf)
    np.minimum.at(least, labels, away)
    return np.flatnonzero(away < np.maximum(SAMPLE_REACH, least[labels] + SAMPLE_REACH / 2))


def _unusual(name: str, crops: Crops, bent: bool = False) -> Floats:
    """(crops, features): how each differs from the usual face at its yaw."""
    usual = face_statistic(name).reshape(len(YAWS), -1)
    random = np.random.default_rng(0)

    def gaps(some: slice) -> Floats:
        maps = CUES[name].describe(_bent(crops[some], random) if bent else crops.pixels[some])
        return maps.reshape(len(maps), -1) - pose_shares(crops.yaws[some]) @ usual

    return batched(gaps, len(crops))


def _bent(crops: Crops, random: np.random.Generator) -> Pixels:
    """As heads of other depths would look, which shows the more the further they are turned."""
    straight = np.mgrid[:CROP, :CROP].T.astype(np.float32)
    bent = np.empty_like(crops.pixels)
    for number, yaw in enumerate(np.radians(crops.yaws)):
        coarse = random.normal(0, BEND * np.sin(yaw), (4, 4, 2)) * (1, 0.5)
        shifts = cv2.resize(coarse.astype(np.float32), (CROP, CROP), interpolation=cv2.INTER_CUBIC)
        bent[number] = cv2.remap(
            crops.pixels[number],
            straight + shifts,
            None,
            cv2.INTER_LINEAR,
            None,
            cv2.BORDER_REPLICATE,
        )
    return bent


def _whitened(rows: Floats, axes: Floats, shrink: Floats) -> Floats:
    """The rows under (covariance + ridge)^-1/2, which changes them only along its own axes."""
    return rows - (rows @ axes.T * shrink) @ axes


def _masked(rows: Floats, name: str, pose: int) -> Floats:
    kept, weights = _mask(name, pose)
    return rows.take(kept, axis=1) * weights


@cache
def _mask(name: str, pose: int) -> tuple[Ints, Floats]:
    """The features that count at a pose, and how much."""
    cue = CUES[name]
    weights = pooled(face_statistic(cue.mask)[pose], cue.cells, 0.35)
    weights = np.broadcast_to(weights, face_statistic(name).shape[1:]).ravel()
    kept = np.flatnonzero(weights > 0.15)
    return kept, weights[kept]
