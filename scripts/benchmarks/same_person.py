"""Measure how often photos of different people are refused, and how often one person's are.

    python -m scripts.benchmarks.same_person DATA

DATA holds london/, orl/, congress/ and cfp/test/. The first three are cross-validated by person:
the whitenings, weights and thresholds that judge somebody are fitted without them. CFP is judged by
the committed statistics.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path

import numpy as np

from face_from_photo.core.errors import NoFaceError
from face_from_photo.core.pipeline.photo_set.face_map import UsualFace
from face_from_photo.core.pipeline.photo_set.resemblance import (
    PersonStatistics,
    load_person_statistics,
    margins,
    view_of,
)
from face_from_photo.core.pipeline.photo_set.same_person import group_by_person
from face_from_photo.core.threads import one_blas_thread
from scripts.same_person.examples import Example, examples_of, read_examples, sight
from scripts.same_person.training import folds, train

VIEWS = ("front", "three-quarter", "side")
SET_SIZES, SETS_EACH = (3, 5), 20
CFP_PHOTOS = (*(f"front{number:02}" for number in range(1, 7)), "side1")

ROOM = "least margins of true pairs"

Tally = dict[str, list[float]]  # verdicts, or under ROOM the margins themselves


def tally(counts: Tally, examples: Sequence[Example], statistics: PersonStatistics) -> None:
    """Add the verdicts on every pair of these examples, and on random larger sets."""
    label = f"{examples[0].source}, {examples[0].change}"
    scores = margins([one.appearance for one in examples], statistics)
    people = np.array([one.person for one in examples])
    for pair in combinations(range(len(examples)), 2):
        views = " + ".join(VIEWS[v] for v in sorted(view_of(examples[n].appearance) for n in pair))
        kind = "true pairs refused" if people[pair[0]] == people[pair[1]] else "strangers caught"
        for which in ("all", views):
            counts[f"{label}: {kind}: {which}"].append(bool(scores[pair] < 0))
        if people[pair[0]] == people[pair[1]] and scores[pair]:
            counts[f"{label}: {ROOM}: {views}"].append(scores[pair])

    def groups(photos: Sequence[int]) -> list[list[int]]:
        return group_by_person(scores[np.ix_(photos, photos)])

    random = np.random.default_rng(0)
    for person in np.unique(people):
        own, others = np.flatnonzero(people == person), np.flatnonzero(people != person)
        for size in [size for size in SET_SIZES if size <= len(own)] * SETS_EACH:
            true = random.choice(own, size, replace=False).tolist()
            mixed = groups([int(random.choice(others)), *true[1:]])
            counts[f"{label}: true sets of {size} refused"].append(len(groups(true)) > 1)
            counts[f"{label}: one stranger in {size} caught"].append(len(mixed) > 1)
            if len(mixed) > 1:
                counts[f"{label}: one stranger in {size}, named alone when caught"].append(
                    len(mixed) == 2 and [0] in mixed
                )


def cross_validated(examples: Sequence[Example], usual: UsualFace) -> Tally:
    counts: Tally = defaultdict(list)
    for learning, testing in folds(examples):
        statistics = train(learning, usual)
        for kind in {(one.source, one.change) for one in testing}:
            tally(counts, [one for one in testing if (one.source, one.change) == kind], statistics)
    return counts


def from_the_web(photos: Iterable[Path]) -> Tally:
    counts: Tally = defaultdict(list)
    statistics, examples = load_person_statistics(), []
    for path in photos:
        with suppress(NoFaceError):
            seen = sight(path)
            examples += examples_of(seen, "cfp", path.parent.name, ["as taken"], statistics.usual)
    tally(counts, examples, statistics)
    return counts


def show(counts: Tally) -> None:
    for name, verdicts in sorted(counts.items()):
        if ROOM in name:
            found = ", ".join(f"{margin:.2f}" for margin in sorted(verdicts)[:3])
        else:
            found = f"{sum(verdicts)} of {len(verdicts)}, {np.mean(verdicts):.1%}"
        print(f"{name}: {found}", flush=True)


@one_blas_thread()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    show(cross_validated(*read_examples(data)))
    show(from_the_web(p for p in sorted(data.glob("cfp/test/*/*.jpg")) if p.stem in CFP_PHOTOS))


if __name__ == "__main__":
    main()
