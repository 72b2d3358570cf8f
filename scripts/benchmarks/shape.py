"""Measure the shape on real people.

    python scripts/benchmarks/shape.py DATA SCORER [--folds FOLDER] [--library FILE] [CONDITION ...]

DATA holds london/, scans/ and photos/zoom_*. SCORER is a program that takes `profiles` or `scans`
and a folder of OBJ files, and prints NAME:MILLIMETRES for each. With the --folds that
scripts.fit_population wrote, each person of London is made by what was fitted without them.
"""

import argparse
import csv
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from face_from_photo.core.arrays import Floats
from face_from_photo.core.geometry.alignment import align
from face_from_photo.core.library.format import Library, load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.pipeline.meshing import mesh_estimate
from face_from_photo.core.pipeline.sightings import find_sightings
from face_from_photo.core.shape.estimate import Estimate
from face_from_photo.core.shape.fit import BASELINE_TRUST, FULL_TRUST, Trust, converge, fit_shape
from face_from_photo.core.shape.shape import Shape
from face_from_photo.core.shape.solver import best_step
from face_from_photo.core.shape.statistics import ShapeStatistics, load_statistics
from face_from_photo.core.units import MM
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.sighting import Sighting

FRONT = ("front",)
FACE_DEPTH = 0.1  # metres from the head's origin to the front of the face
THREE = ("front", "left_3quarter", "right_3quarter")


Fitting = Callable[[Library, Sequence[Sighting], ShapeStatistics], Estimate]


def by_ridge(
    library: Library, sightings: Sequence[Sighting], statistics: ShapeStatistics
) -> Estimate:
    """From all the evidence, under a Gaussian prior in place of ALLE's neighbourhood."""
    estimate, system = converge(library, sightings, statistics, FULL_TRUST)
    return estimate.moved(best_step(estimate, system))


@dataclass(frozen=True)
class Condition:
    views: tuple[str, ...] = FRONT
    fit: Fitting | None = fit_shape  # None gives the library's mean head


def trusting(trust: Trust, views: tuple[str, ...] = FRONT) -> Condition:
    return Condition(views, partial(fit_shape, trust=trust))


CONDITIONS = {
    "default": Condition(),
    "mean": Condition(fit=None),
    "paper": Condition(fit=partial(fit_shape, method="paper")),
    "pca": Condition(fit=partial(fit_shape, method="pca")),
    "ridge": Condition(fit=by_ridge),
    "landmarks": trusting(BASELINE_TRUST),
    "no-appearance": trusting(Trust()),
    "no-silhouette": trusting(replace(FULL_TRUST, silhouette=0)),
    "turned": Condition(("left_3quarter",)),
    "side": Condition(("front", "left_profile")),
    "three": Condition(THREE),
    "three-no-stereo": trusting(replace(FULL_TRUST, stereo=0), THREE),
}


@dataclass(frozen=True)
class Bench:
    data: Path
    scorer: Path
    folds: Path | None
    library: Path | None

    def people(self) -> list[str]:
        """In the order of the folds, so that each library is read once."""
        names = sorted(path.parent.name for path in self.data.glob("london/*/neutral_front.jpg"))
        return sorted(names, key=lambda name: str(self.fold_of(name)))

    def fold_of(self, person: str) -> Path | None:
        lists = self.folds.glob("*/left_out.txt") if self.folds else []
        return next((one.parent for one in lists if person in one.read_text().split()), None)

    def fitted_without(self, person: str) -> tuple[Library, ShapeStatistics]:
        if fold := self.fold_of(person):
            library = load_library(self.library or fold / "library.npz")
            return library, load_statistics(fold / "statistics.npz")
        return load_library(self.library), load_statistics()

    def shape(self, person: str, photos: tuple[Path, ...], condition: Condition) -> Shape:
        library, statistics = self.fitted_without(person)
        if condition.fit is None:
            return Shape(library, library.mean, {}, ({},), ())
        sightings = _sightings(photos)
        return mesh_estimate(condition.fit(library, sightings, statistics), sightings)

    def london(self, person: str, condition: Condition, mood: str = "neutral") -> Shape:
        photos = tuple(
            self.data / "london" / person / f"{mood}_{view}.jpg" for view in condition.views
        )
        return self.shape(person, photos, condition)

    def score(self, test: str, shapes: dict[str, Shape]) -> dict[str, float]:
        with TemporaryDirectory() as folder:
            for name, shape in shapes.items():
                with Path(folder, f"{name}.obj").open("w") as file:
                    np.savetxt(file, shape.posed(0), "v %.6f %.6f %.6f")
                    np.savetxt(file, shape.library.topology.triangles + 1, "f %d %d %d")
            printed = subprocess.check_output(
                [sys.executable, self.scorer, test, folder], text=True
            )
        return {name: float(value) for name, value in re.findall(r"(\S+):([\d.]+)", printed)}


@cache
def _sightings(photos: tuple[Path, ...]) -> list[Sighting]:
    return find_sightings([read_photo(path) for path in photos], load_library())


def accuracy(bench: Bench, name: str) -> None:
    condition = CONDITIONS[name]
    errors = bench.score("profiles", {one: bench.london(one, condition) for one in bench.people()})
    print(f"{name}: profiles {np.mean(list(errors.values())):.3f} mm")
    if name in ("default", "mean", "three"):
        groups = defaultdict(list)
        for row in csv.DictReader((bench.data / "london" / "info.csv").read_text().splitlines()):
            for group in (row["face_gender"], row["face_eth"]):
                groups[group] += [errors[row["face_id"]]] if row["face_id"] in errors else []
        print(
            "   ",
            ", ".join(
                f"{key} {np.mean(one):.2f} ({len(one)})" for key, one in groups.items() if one
            ),
        )
    if condition.views == FRONT:
        scans = {
            path.parent.name: bench.shape("", (path,), condition)
            for path in bench.data.glob("scans/*/photo.png")
        }
        errors = bench.score("scans", scans)
        print(f"    scans {np.mean(list(errors.values())):.3f} mm", errors, flush=True)


def steadiness(bench: Bench) -> None:
    """How far one person's neutral heads are apart, beside two people's."""
    face = zones_of(bench.fitted_without("")[0]).from_face == 0

    def apart(one: Shape, other: Shape) -> float:
        here, there = one.vertices[face], other.vertices[face]
        gaps: Floats = align(here, there)(here) - there
        return float(np.linalg.norm(gaps, axis=1).mean() / MM)

    pairs = [
        [bench.london(one, Condition(), mood) for mood in ("neutral", "smiling")]
        for one in bench.people()
    ]
    same = np.mean([apart(*pair) for pair in pairs])
    different = np.mean([apart(one[0], other[0]) for one, other in combinations(pairs, 2)])
    print(
        f"neutral to smiling {same:.2f} mm, two people {different:.2f} mm: {same / different:.2f}"
    )
    selfies = [
        bench.shape("", (path,), Condition()) for path in sorted(bench.data.glob("photos/zoom_*"))
    ]
    print(
        "selfies, from the furthest:",
        [round(apart(one, selfies[-1]), 2) for one in selfies[:-1]],
        "mm",
    )
    print(
        "their distances:",
        [round(float(one.cameras[0].position[2]) - FACE_DEPTH, 2) for one in selfies],
        "m",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("conditions", nargs="*", default=[*CONDITIONS, "steadiness"])
    parser.add_argument("--folds", type=Path)
    parser.add_argument("--library", type=Path)
    arguments = parser.parse_intermixed_args()
    bench = Bench(arguments.data, arguments.scorer, arguments.folds, arguments.library)
    for name in arguments.conditions:
        if name == "steadiness":
            steadiness(bench)
        else:
            accuracy(bench, name)


if __name__ == "__main__":
    main()
