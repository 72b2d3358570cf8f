"""The whitenings and the judges' weights, from examples of known people."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from sklearn.linear_model import LogisticRegression

from face_from_photo.core.arrays import Floats
from face_from_photo.core.pipeline.photo_set.face_map import UsualFace
from face_from_photo.core.pipeline.photo_set.resemblance import (
    CUES,
    VIEW_YAWS,
    PersonStatistics,
    Whitening,
    cosines,
    view_of,
    view_shares,
)
from face_from_photo.core.recognition.linear import person_means, principal_axes

from .examples import Example

FOLDS = 5
VIEWS, SIDE = len(VIEW_YAWS), 2
# Some of the spread between people is whitened too, so that what many share does not decide.
BETWEEN = 0.05
REGULARISATION = 0.03  # scikit-learn's C, on cosines of spread one
# Within a sitting, refusal starts MARGIN deviations of strangers' scores below the mean of the
# least alike TAIL of true pairs, and is never stricter than it takes to catch ENOUGH of strangers.
TAIL, MARGIN, ENOUGH = 0.01, 0.5, 0.98
# A side shares the least with other views, and is the least surely placed. So those true pairs have
# the longest tail: with MARGIN, blurring or cropping London's photos has a few of them refused.
SIDE_MARGIN = 0.85
# Between other photos, no examples are as hard as real ones: years apart, with other hair and
# glasses. So nothing is fitted, and a pair is refused only where its mean cosine is below zero,
# which says that the two faces depart from the usual face in opposite ways.
ANYWHERE = {"gradients": 0.4, "activations": 0.4, "pattern": 0.2}
ANYWHERE_DEVIATION = 0.09  # of that mean among strangers, on London, ORL and Congress alike


@dataclass(frozen=True)
class Recipe:
    ridge: float  # in variances of one feature within a person; weaker axes are left as they are
    axes: int
    structure: bool = False  # whether it also learns from other days and other data sets
    mixed_units: bool = False  # whether each feature is scaled by itself


RECIPES = {
    "gradients": Recipe(1.6, 64, structure=True),
    "pattern": Recipe(0.3, 64, structure=True),
    "activations": Recipe(10, 24, structure=True),
    "tints": Recipe(1.5, 48),
    "tones": Recipe(1.5, 48),
    "hair": Recipe(0.5, 21, mixed_units=True),
    "palette": Recipe(1.2, 48),
    "front palette": Recipe(1.5, 48),
    "levels": Recipe(1.0, 48),
}


def train(examples: Sequence[Example], usual: UsualFace) -> PersonStatistics:
    anywhere = np.zeros((VIEWS, VIEWS, len(CUES) + 1), np.float32)
    anywhere[:SIDE, :SIDE, :-1] = [ANYWHERE.get(cue, 0) / ANYWHERE_DEVIATION for cue in CUES]
    return PersonStatistics(usual, _whitenings(examples), _sitting_weights(examples), anywhere)


def folds(examples: Sequence[Example]) -> Iterator[tuple[list[Example], list[Example]]]:
    """The examples to learn from, and those of the people who are held out."""
    held = _people(examples) % FOLDS
    for fold in range(FOLDS):
        learning, testing = (
            [examples[n] for n in np.flatnonzero(m)] for m in (held != fold, held == fold)
        )
        yield learning, testing


def _people(examples: Sequence[Example]) -> np.ndarray:
    return np.unique([f"{one.source}/{one.person}" for one in examples], return_inverse=True)[1]


def _is_of_sitting(example: Example) -> bool:
    return example.source == "london" and example.change != "another day"


def _whitenings(examples: Sequence[Example]) -> dict[str, Whitening]:
    return {cue: _whitening(examples, cue, recipe) for cue, recipe in RECIPES.items()}


def _whitening(examples: Sequence[Example], cue: str, recipe: Recipe) -> Whitening:
    examples = [one for one in examples if cue in one.appearance.cues]
    examples = [one for one in examples if recipe.structure or _is_of_sitting(one)]
    rows, people = np.array([one.appearance.cues[cue] for one in examples]), _people(examples)
    shares = view_shares(np.array([one.appearance.yaw for one in examples]))
    # A view that lacks the cue, as sides lack activations, gets the mean of all.
    steadied = shares.T @ shares + np.eye(VIEWS, dtype=np.float32)
    means = rows.mean(0) + np.linalg.solve(steadied, shares.T @ (rows - rows.mean(0)))
    rows = rows - shares @ means
    own = person_means(rows, people)[people]
    variances = (rows - own).var(0)
    scales = 1 / np.sqrt(
        variances if recipe.mixed_units else np.full_like(variances, variances.mean())
    )
    # A person's mean is orthogonal to their departures from it, so one set of rows holds both.
    spread = (rows - own + own * np.float32(BETWEEN**0.5)) * scales / np.float32(len(rows) ** 0.5)
    energies, axes = principal_axes(spread, recipe.axes)
    return Whitening(means, scales, axes, 1 - np.sqrt(recipe.ridge / (energies + recipe.ridge)))


def _sitting_weights(examples: Sequence[Example]) -> Floats:
    """Fitted to the cosines of people whom the whitenings have not seen, as users' will be."""
    pairs = [_pairs(testing, _whitenings(learning)) for learning, testing in folds(examples)]
    seen, same, views = map(np.concatenate, zip(*pairs, strict=True))
    weights = np.zeros((VIEWS, VIEWS, len(CUES) + 1), np.float32)
    for one, other in combinations_with_replacement(range(VIEWS), 2):
        these = (views == (one, other)).all(1)
        spreads = seen[these].std(0) + 1e-6
        model = LogisticRegression(C=REGULARISATION, class_weight="balanced")
        slopes = model.fit(seen[these] / spreads, same[these]).coef_[0] / spreads
        if other == SIDE:  # the mesh network reads no side view, so this cue is always missing
            slopes[CUES.index("activations")] = 0
        slopes /= (seen[these & ~same] @ slopes).std()
        true, strangers = seen[these & same] @ slopes, seen[these & ~same] @ slopes
        tail = true[true <= np.quantile(true, TAIL)].mean()
        margin = SIDE_MARGIN if one < other == SIDE else MARGIN
        threshold = min(tail - margin, np.quantile(strangers, ENOUGH))
        weights[one, other] = weights[other, one] = np.r_[slopes, -threshold]
    return weights


def _pairs(examples: Sequence[Example], whitenings: dict[str, Whitening]) -> tuple[np.ndarray, ...]:
    """Of each two photos of a sitting: the cosines, whether of one person, and the views."""
    examples = list(filter(_is_of_sitting, examples))
    people, views = _people(examples), np.array([view_of(one.appearance) for one in examples])
    untouched = np.array([one.change == "as taken" for one in examples])
    one, other = np.nonzero(np.triu(untouched[:, None] == untouched, 1))
    seen = cosines([example.appearance for example in examples], whitenings)[one, other]
    both = np.sort(np.column_stack([views[one], views[other]]))
    return seen, people[one] == people[other], both
