"""Fit the sliders' population and the shape's statistics to real heads. Takes ten minutes.

    python -m scripts.fit_population ANNY_WHEEL ICT_FACEKIT LONDON [--folds FOLDER]

Run scripts.build_library and scripts.fit_drift afterwards. With --folds, it also writes a library
and statistics for each fold of a cross-validation, fitted without that fold's people, for the shape
benchmark.
"""

import argparse
from pathlib import Path

import numpy as np

from face_from_photo.core.library.format import save_library

from .population.examples import Examples, gather_examples, scanned_population
from .population.makehuman import MakeHuman, read_makehuman
from .population.training import train

FOLDS = 17  # of three people each


def write_folds(makehuman: MakeHuman, examples: Examples, folder: Path) -> None:
    everybody = np.arange(len(examples.people))
    for fold in range(FOLDS):
        population, statistics = train(examples, everybody[everybody % FOLDS != fold])
        place = folder / str(fold)
        place.mkdir(parents=True, exist_ok=True)
        save_library(population.library(makehuman), place / "library.npz")
        statistics.save(place / "statistics.npz")
        (place / "left_out.txt").write_text(
            " ".join(one.name for one in examples.people[fold::FOLDS])
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("anny_wheel", "ict_facekit", "london"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--folds", type=Path)
    arguments = parser.parse_args()
    makehuman = read_makehuman(arguments.anny_wheel)
    scanned = scanned_population(makehuman, arguments.ict_facekit)
    examples = gather_examples(makehuman, scanned, arguments.london)
    for fitted in train(examples, np.arange(len(examples.people))):
        fitted.save()
    if arguments.folds:
        write_folds(makehuman, examples, arguments.folds)


if __name__ == "__main__":
    main()
