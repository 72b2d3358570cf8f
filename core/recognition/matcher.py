"""The default recogniser: whitened cosines to each person's template, within pose.

Each of five poses has its own templates, mask and whitening, for gradients and for colours. The
masks keep to the face, because a photo from the front says little about ears, neck and the back of
the head, and those of a real side view would only mislead.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Floats, Ints, Mask, Pixels
from ..vision.crops.descriptors import CROP, SHARP_REACH, colours, gradients, pooled, unit_rows
from ..vision.crops.face_statistics import YAWS, face_statistic, pose_shares
from .gallery import Crops, Gallery
from .linear import batched, person_means, principal_axes, subsample

Arrays = Mapping[str, Floats]

POSE_REACH = 12.0  # degrees: the deviation of the views' weights in a template
TAIL = 1e-4  # a slowly falling weight, which gives a template to someone with no view near the pose
SAMPLE_REACH = 26.0  # degrees: the views that show how a person varies near a pose
SAMPLES, AXES = 2500, 400  # the most views that a whitening learns from, and directions it keeps
USUAL_PEOPLE = 2  # the mean face counts as this many people in a mean, so that one person will do
# How much of the spread between people is whitened too, at each pose. From the front, that keeps
# what many share, such as glasses, from deciding. From the side, only such broad traits survive.
BETWEEN = (1, 0.5, 0.05, 0.03, 0.03)
# Strangers score higher from the side. This evens them out, so that one threshold serves all poses.
POSE_GAINS = np.array([1, 0.95, 0.82, 0.78, 0.78], np.float32)
MOST_GAIN = 2  # of a template that is close to the mean, and so mostly noise
GREY_RANGE = 3  # levels: a crop whose channels differ by less everywhere is a grey one
LEAST_MASK = 0.15  # features that a mask weighs less are dropped, to save time and space
BEND = 1.6  # pixels of the crop, or 5 mm: about how wrong a head's depth is
BEND_GRID = 4  # random shifts along each side of a crop, between which a bend is smooth
BEND_AXES = (1, 0.5)  # across and down: in a turned view, wrong depth shows mostly across


@dataclass(frozen=True, eq=False)
class Cue:
    """A descriptor, and how it is learnt and weighed. Each tuple has a value at each of YAWS."""

    name: str  # in face_statistics, and in a model's arrays
    describe: Callable[[Pixels], Floats]
    mask: str
    bent: bool  # whether it learns from side views that are bent at random
    ridges: tuple[float, ...]  # as shares of the mean variance within people
    shares: tuple[float, ...]  # of the score of a photo in colour
    grey_shares: tuple[float, ...]  # of the score of a grey photo
    colour_maps: tuple[int, ...] = ()  # of which a grey photo says nothing


GRADIENTS = Cue(
    "gradients",
    gradients,
    mask="face",
    bent=True,
    ridges=(1, 1, 1.5, 2, 2),
    shares=(0.7, 0.65, 0.55, 0.45, 0.45),
    grey_shares=(0.75,) * len(YAWS),
)
COLOURS = Cue(
    "colours",
    colours,
    mask="cheeks",
    bent=False,
    ridges=(0.2,) * len(YAWS),
    shares=(0.3, 0.35, 0.45, 0.55, 0.55),
    grey_shares=(0.25,) * len(YAWS),
    colour_maps=(1, 2),
)
CUES = (GRADIENTS, COLOURS)


class PoseMatcher:
    """Its arrays are named `<cue>.<pose>.<part>`."""

    precision: DTypeLike = np.float16  # the templates are large, and need few digits
    least_people = 1
    # From 8 people on, the measured ones show no trend, and their mean is taken.
    thresholds: tuple[float, ...] = (0.22, 0.32, 0.44, 0.5, 0.5, 0.5)

    def fit(self, gallery: Gallery) -> dict[str, Floats]:
        return {name: values for cue in CUES for name, values in _fit_cue(cue, gallery).items()}

    def shapes(self, people: int) -> dict[str, tuple[int | str, ...]]:
        wanted: dict[str, tuple[int | str, ...]] = {}
        for cue in CUES:
            for pose in range(len(YAWS)):
                size, key = len(_mask(cue, pose)[0]), f"{cue.name}.{pose}"
                wanted[f"{key}.mean"] = (size,)
                wanted[f"{key}.axes"] = (key, size)
                wanted[f"{key}.templates"] = (people, size)
                wanted[f"{key}.shrink"] = (key,)
                wanted[f"{key}.length"] = (1,)
        return wanted

    def score(self, arrays: Arrays, crops: Crops) -> Floats:
        shares = pose_shares(crops.yaws)
        scores = np.zeros((len(crops), len(arrays["colours.0.templates"])), np.float32)
        # A cosine's size depends on the pose and on the gallery. So it is divided by the cosine
        # that this probe would reach if a template of the usual length were part of it.
        reachable = np.zeros(len(crops), np.float32)
        is_grey = np.ptp(crops.pixels, axis=3).max((1, 2)) < GREY_RANGE
        for cue in CUES:
            features = _features(cue, crops)
            weights = shares * np.where(is_grey[:, None], cue.grey_shares, cue.shares)
            for pose in np.flatnonzero(shares.any(0)):
                near, key = np.flatnonzero(shares[:, pose]), f"{cue.name}.{pose}"
                seen = _masked(features[near], cue, pose) - arrays[f"{key}.mean"]
                seen[np.ix_(is_grey[near], _is_colour(cue, pose))] = 0
                whitened = _whitened(seen, arrays[f"{key}.axes"], arrays[f"{key}.shrink"])
                lengths = np.linalg.norm(whitened, axis=1) + 1e-6
                cosines = whitened @ arrays[f"{key}.templates"].T / lengths[:, None]
                reachable[near] += weights[near, pose] * arrays[f"{key}.length"] / lengths
                scores[near] += weights[near, pose, None] * cosines
        return scores * (shares @ POSE_GAINS / (reachable + 1e-6))[:, None]

    def agreement(self, arrays: Arrays, gallery: Gallery) -> Floats:
        """By the colours alone, as the gradients were learnt from random bends."""
        features, cosines = _features(COLOURS, gallery.crops), []
        for pose in range(len(YAWS)):
            key = f"{COLOURS.name}.{pose}"
            people = _people_at(pose, COLOURS, features, gallery) - arrays[f"{key}.mean"]
            whitened = _whitened(people, arrays[f"{key}.axes"], arrays[f"{key}.shrink"])
            cosines.append(unit_rows(whitened) @ unit_rows(arrays[f"{key}.templates"]).T)
        return np.min(cosines, axis=0)

    def settings(self, arrays: Arrays) -> str:
        return ""


def _fit_cue(cue: Cue, gallery: Gallery) -> dict[str, Floats]:
    features, labels = _features(cue, gallery.crops, cue.bent), gallery.labels
    arrays: dict[str, Floats] = {}
    for pose, yaw in enumerate(YAWS):
        people = _people_at(pose, cue, features, gallery)
        mean = people.sum(0) / (len(people) + USUAL_PEOPLE)
        near = _within_reach(np.abs(gallery.crops.yaws - yaw), labels)
        near = near[subsample(len(near), SAMPLES)]
        # Rows whose scatter is the covariance within people, plus a share of that between them.
        within = _masked(features[near], cue, pose) - people[labels[near]]
        within /= np.sqrt(len(within), dtype=np.float32)
        between = (people - mean) * np.float32(np.sqrt(BETWEEN[pose] / len(people)))
        variances, axes = principal_axes(np.vstack([within, between]), AXES)
        ridge = cue.ridges[pose] * (within**2).sum() / within.shape[1] + 1e-8
        shrink = 1 - np.sqrt(ridge / (variances + ridge))
        templates = _whitened(people - mean, axes, shrink)
        lengths = np.linalg.norm(templates, axis=1, keepdims=True) + 1e-9
        length = lengths.mean(0)
        parts = {"mean": mean, "axes": axes, "shrink": shrink, "length": length}
        # A template far from the mean may well come from a poorly made head, and would attract the
        # probes that resemble nobody. So the longer it is, the less it weighs.
        parts["templates"] = templates / lengths * np.sqrt(length / lengths).clip(max=MOST_GAIN)
        arrays |= {f"{cue.name}.{pose}.{part}": values for part, values in parts.items()}
    return arrays


def _people_at(pose: int, cue: Cue, features: Floats, gallery: Gallery) -> Floats:
    """(people, masked features): each one's mean, in which views near the pose count most."""
    away = np.abs(gallery.crops.yaws - YAWS[pose])
    weights = np.exp(-0.5 * (away / POSE_REACH) ** 2) + TAIL * np.exp(-away / POSE_REACH)
    return _masked(person_means(features, gallery.labels, weights), cue, pose)


def _within_reach(away: Floats, labels: Ints) -> Ints:
    """The views near a pose. For a person with none there, those about their nearest one."""
    least = np.full(labels.max() + 1, np.inf)
    np.minimum.at(least, labels, away)
    return np.flatnonzero(away < np.maximum(SAMPLE_REACH, least[labels] + SAMPLE_REACH / 2))


def _features(cue: Cue, crops: Crops, bent: bool = False) -> Floats:
    """(crops, features): the cue's descriptor, less that of the mean face at the same yaw."""
    usual = face_statistic(cue.name).reshape(len(YAWS), -1)
    random = np.random.default_rng(0)

    def gaps(some: slice) -> Floats:
        maps = cue.describe(_bent(crops[some], random) if bent else crops.pixels[some])
        return maps.reshape(len(maps), -1) - pose_shares(crops.yaws[some]) @ usual

    return batched(gaps, len(crops))


def _bent(crops: Crops, random: np.random.Generator) -> Pixels:
    """The crops as if each head's depth were a little different, which shows as it turns."""
    straight = np.mgrid[:CROP, :CROP].T.astype(np.float32)
    bent = np.empty_like(crops.pixels)
    for number, yaw in enumerate(np.radians(crops.yaws)):
        coarse = random.normal(0, BEND * np.sin(yaw), (BEND_GRID, BEND_GRID, 2)) * BEND_AXES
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
    """The rows times (covariance / ridge + 1)^-1/2, which shrinks them along its axes alone."""
    return rows - (rows @ axes.T * shrink) @ axes


def _masked(rows: Floats, cue: Cue, pose: int) -> Floats:
    kept, weights = _mask(cue, pose)
    return rows.take(kept, axis=1) * weights


@cache
def _mask(cue: Cue, pose: int) -> tuple[Ints, Floats]:
    """The features that count at a pose, and how much."""
    shape = face_statistic(cue.name).shape[1:]
    weights = pooled(face_statistic(cue.mask)[pose], shape[-1], SHARP_REACH)
    weights = np.broadcast_to(weights, shape).ravel()
    kept = np.flatnonzero(weights > LEAST_MASK)
    return kept, weights[kept]


@cache
def _is_colour(cue: Cue, pose: int) -> Mask:
    """Which of the masked features lie in the cue's colour maps."""
    cells = face_statistic(cue.name).shape[-1]
    return np.isin(_mask(cue, pose)[0] // cells**2, cue.colour_maps)
