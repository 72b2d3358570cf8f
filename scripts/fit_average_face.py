"""Fit the average face, from which hidden brows, lids and lips are painted.

    python -m scripts.fit_average_face PHOTO ...

Each photo shows one person from the front. Those whose eyes or brows are covered are passed over.
The shipped file learned from the London set's neutral fronts and from portraits of the US Congress.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from face_from_photo.core.arrays import Floats
from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import CHART_SIZE, zones_of
from face_from_photo.core.options import Adjustments
from face_from_photo.core.pipeline.reconstruct import fit_to
from face_from_photo.core.pipeline.refit import refit
from face_from_photo.core.pipeline.sightings import find_sightings
from face_from_photo.core.shape.shape import Shape
from face_from_photo.core.texture.atlas import LARGEST_GRID, blend_photos
from face_from_photo.core.texture.average_face import (
    ANCHORS,
    BUILT_IN,
    AverageFace,
    chart_places,
    traits_of,
)
from face_from_photo.core.texture.evening import smile_of
from face_from_photo.core.texture.filling import doubt_of, tone_of
from face_from_photo.core.texture.grid import grid_of
from face_from_photo.core.texture.logarithms import to_log
from face_from_photo.core.texture.mapping import map_photo
from face_from_photo.core.texture.surroundings import surroundings_of
from face_from_photo.core.threads import one_blas_thread
from face_from_photo.core.vision.labels import GLASSES
from face_from_photo.core.vision.masks import spread
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.sighting import Sighting

PIXEL = 0.0005  # metres, of the mean; the modes' are twice as large
WIDTH, HEIGHT = np.round(CHART_SIZE / PIXEL).astype(int).tolist()
MODES = 16
MOST_GLASSES = 5e-4  # of the head's window
MOST_BEARD = 0.03  # of the face
LEAST_SHOWN = 0.7  # of the face's features
RIDGE = 1.0  # on the readout
LIBRARY = load_library()
ANCHOR_PLACES = LIBRARY.landmarks[ANCHORS].on(LIBRARY.mean)[:, :2]


@dataclass(frozen=True, eq=False)
class Example:
    picture: Floats  # (HEIGHT, WIDTH, 3) over the chart
    weight: Floats  # (HEIGHT, WIDTH)
    traits: Floats


def examples_of(shape: Shape, sighting: Sighting) -> list[Example]:
    """One for each half of the face; none if it is covered."""
    grid, zones = grid_of(LIBRARY, LARGEST_GRID), zones_of(LIBRARY)
    blend = blend_photos([map_photo(shape, 0, sighting, False, 1000)], shape, grid)[0]
    doubt, on_chart = doubt_of(blend, grid, LIBRARY), grid.spread(zones.charted) > 0
    features = grid.spread((1 - zones.off_features) * (LIBRARY.openness > 0.6)) * on_chart > 0.5
    if (
        sighting.regions.of(*GLASSES).mean() > MOST_GLASSES
        or blend.growth[on_chart].mean() > MOST_BEARD
        or blend.weight[features].mean() < LEAST_SHOWN
    ):
        return []
    tone = tone_of(blend, doubt, grid, LIBRARY)
    colours, traits = to_log(blend.colours) - tone, traits_of(tone, surroundings_of(sighting).hair)
    weight = blend.weight * (1 - 0.9 * doubt) * on_chart * grid.skin
    weight *= 1 - smile_of(shape) * grid.spread(zones.creases).clip(0, 1)
    places = grid.spread(chart_places(LIBRARY, ANCHOR_PLACES)) * (WIDTH, HEIGHT)
    column, row = np.moveaxis(places.astype(int).clip(0, (WIDTH - 1, HEIGHT - 1)), -1, 0)

    def summed(values: Floats) -> Floats:
        sums = np.bincount((row * WIDTH + column).ravel(), values.ravel(), WIDTH * HEIGHT)
        return cv2.GaussianBlur(sums.reshape(HEIGHT, WIDTH), (0, 0), 0.6).astype(np.float32)

    examples, is_left = [], grid.spread(LIBRARY.mean[:, 0]) > 0
    for half in (weight * is_left, weight * ~is_left):
        total = summed(half)
        picture = np.dstack([summed(half * one) / (total + 1e-6) for one in cv2.split(colours)])
        known = np.minimum(4 * total, 1)
        examples.append(Example(spread(picture, known), known, traits))
    return examples


def fit_average_face(examples: Sequence[Example]) -> AverageFace:
    pictures = np.array([one.picture for one in examples])
    weights = np.array([one.weight for one in examples])[..., None] + 1e-3
    mean = (pictures * weights).sum(0) / weights.sum(0)
    half = WIDTH // 2, HEIGHT // 2
    rows = np.array(
        [cv2.resize(one, half, interpolation=cv2.INTER_AREA) for one in (pictures - mean) * weights]
    )
    scores, strengths, modes = np.linalg.svd(rows.reshape(len(rows), -1), full_matrices=False)
    scores, traits = scores[:, :MODES] * np.sqrt(len(rows)), np.array([e.traits for e in examples])
    modes = modes[:MODES] * strengths[:MODES, None] / np.sqrt(len(rows))
    readout = np.linalg.solve(traits.T @ traits + RIDGE * np.eye(len(traits.T)), traits.T @ scores)
    return AverageFace(ANCHOR_PLACES, mean, modes.reshape(MODES, *rows.shape[1:]), readout)


@one_blas_thread()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", type=Path, nargs="+")
    examples = []
    for path in parser.parse_args().photos:
        sightings = find_sightings([read_photo(path)], LIBRARY)
        shape = refit(fit_to(sightings, LIBRARY)[0], Adjustments()).shape
        examples += examples_of(shape, sightings[0])
    fit_average_face(examples).save()
    print(f"wrote {BUILT_IN}, from {len(examples) // 2} faces")


if __name__ == "__main__":
    main()
