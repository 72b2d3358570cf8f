"""The slow half of the fit: measuring real people, and rendering portraits for the regressor."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from face_from_photo.core.arrays import Floats, Ints
from face_from_photo.core.library.build.assembly import assemble
from face_from_photo.core.library.build.folder import read_folder
from face_from_photo.core.library.format import Library
from face_from_photo.core.shape.evidence.depth_regressor import appearance_of
from face_from_photo.core.shape.solver import System
from face_from_photo.core.shape.statistics import ShapeStatistics
from face_from_photo.core.vision import landmarks as lm

from .london import (
    READABLE_VIEWS,
    Measured,
    fitted,
    measure,
    people_in,
    sightings_of,
    smiling_identity,
    with_bias,
)
from .makehuman import MakeHuman
from .outlines import outline_cost, read_traced
from .portraits import busts, portraits
from .registration import fit_sliders
from .sliders import Population

OWN_SPREAD = 0.05  # of each slider by itself, for what the scans' hundred modes leave out
PORTRAITS = {"neutral": 50, "smiling": 25}  # of each person
BUSTS = 1600
LIBRARY_HEADS = 1000  # of the library that the people are measured with
REGISTRATION_HEADS = 60  # only their mean head is laid on the scans'
NOBODY = -1  # whose skin a bust wears


@dataclass(frozen=True, eq=False)
class Examples:
    population: Population  # of the scans
    library: Library  # drawn from it; the identities are in its modes
    to_sliders: Floats  # (modes, sliders)
    statistics: ShapeStatistics  # whose average face the appearance was measured against
    people: list[Measured]
    appearance: list[Floats]  # (examples, features) for each group of features
    identities: Floats  # (examples, modes)
    person: Ints  # (examples,) whose skin it is
    is_real: Ints  # (examples,) 1 for a photo, 0 for a render
    sliders: Floats  # (sliders, vertices, 3) on the library
    outlines: list[list[System]]  # for each person, what each traced outline asks of the sliders
    smiling: Floats  # (people, modes) their identities as their smiles make them seem


def _with_sliders(makehuman: MakeHuman, heads: Floats) -> tuple[Library, Floats]:
    """The library of these (heads, sliders), and the sliders on its vertices."""
    library = assemble(replace(makehuman.source(heads), indices=None))
    indices = library.source_indices
    return library, makehuman.sliders[:, indices] * (indices >= 0)[:, None]


def scanned_population(makehuman: MakeHuman, ict: Path) -> Population:
    """The sliders' mean and covariance that give ICT-FaceKit's heads."""
    details = makehuman.macro_details(REGISTRATION_HEADS, np.random.default_rng(0))
    ours, sliders = _with_sliders(makehuman, details)
    mean, modes = fit_sliders(ours, sliders, assemble(read_folder(ict)))
    covariance = modes.T @ modes + OWN_SPREAD**2 * np.eye(len(mean))
    return Population(makehuman.slider_names, mean + details.mean(0), covariance, 0 * mean)


def gather_examples(makehuman: MakeHuman, population: Population, london: Path) -> Examples:
    drawn = population.draw(makehuman, LIBRARY_HEADS)
    library, sliders = _with_sliders(makehuman, drawn)
    nothing = np.zeros((0, 0))
    face = library.landmarks.on(library.mean)
    statistics = ShapeStatistics(np.zeros((4, lm.MESH_COUNT, 3)), face, *[nothing] * 4)
    folders = people_in(london)
    # The detector's bias and the heads depend on each other, so a few people go round first.
    for some in (folders[::8], folders[1::4], folders):
        people = [measure(folder, library, statistics) for folder in some]
        statistics = with_bias(statistics, people)
        print(f"measured {len(people)} people", flush=True)

    rows = _rows(library, statistics, folders, people)
    *appearance, identities, owners, is_real = (
        np.array(column) for column in zip(*rows, strict=True)
    )
    to_sliders = library.samples.T @ (drawn - drawn.mean(0)) / len(drawn)
    appearance = [group.astype(np.float32) for group in appearance]
    traced = read_traced(london)
    outlines = [
        [
            outline_cost(library, sliders, library.head(one.identity), line)
            for line in traced.get(one.name, [])
        ]
        for one in people
    ]
    smiling = np.array([smiling_identity(folder, library, statistics) for folder in folders])
    measured = people, appearance, identities, owners, is_real
    return Examples(
        population, library, to_sliders, statistics, *measured, sliders, outlines, smiling
    )


def _rows(
    library: Library, statistics: ShapeStatistics, folders: list[Path], people: list[Measured]
) -> list[tuple[Floats | int, ...]]:
    """For each example: its groups of features, its identity, its person, and if it is real."""
    usual, random = np.mean([one.identity for one in people], axis=0), np.random.default_rng(0)
    rows = []
    for number, (folder, person) in enumerate(zip(folders, people, strict=True)):
        for mood, count in PORTRAITS.items():
            real = sightings_of(folder, library, READABLE_VIEWS, mood)
            rows += [
                (*appearance_of(one, statistics), person.identity, number, 1)
                for one in real
                if one.face.activations is not None
            ]
            made = portraits(
                fitted(library, real[:1], statistics),
                real[0],
                person.identity,
                usual,
                count,
                random,
            )
            rows += [
                (*appearance_of(one, statistics), identity, number, 0) for one, identity in made
            ]
    made = busts(library, usual, BUSTS, np.random.default_rng(1))
    rows += [(*appearance_of(one, statistics), identity, NOBODY, 0) for one, identity in made]
    return rows
