"""Train the estimator of exposure and colour casts, and measure it on photos that it has not seen.

    python scripts/fit_balance.py FAIRFACE CONGRESS [--leave-out FILE] [--cache FILE]

FAIRFACE holds FairFace's photos with a padding of 1.25 and labels.csv, and CONGRESS the official
portraits of the US Congress. The network learns to name casts that are put on their evidence.
Many of FairFace's photos have a cast already, so a first network picks the best of each group,
and a second learns from those. It takes about five minutes on one core.
"""

import argparse
import csv
import pickle
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from face_from_photo.core.arrays import Floats, Ints
from face_from_photo.core.balance.correction import (
    Reading,
    cast_of,
    corrected,
    read_balance,
    saturation_for,
)
from face_from_photo.core.balance.estimator import (
    AXES,
    WEIGHTS,
    activations,
    inputs_of,
    without_colour,
)
from face_from_photo.core.balance.evidence import BACKDROP, CLOTHES, EYES, TEETH, Evidence
from face_from_photo.core.vision.faces import find_faces
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.sighting import Sighting

STUDIO = "Congress"
EACH_GROUP = 110  # of FairFace's photos
HELD_OUT = 5  # one photo in so many only measures
KEPT = 0.55  # of each of FairFace's groups, and of Congress, that is taken for well exposed
HIDDEN, STEPS, BATCH, RATE, DECAY = (96, 48), 15_000, 256, 0.003, 0.05
# How much a miss along each axis costs. The eye notices a tint most.
COSTS = np.array([1, 1.5, 2])
TOO_LIGHT = 1.15  # making somebody too light costs this many times as much as leaving them too dark
TESTS = {
    "dim-warm": (0.74, 0.62, 0.48),
    "dim": (0.6, 0.6, 0.6),
    "cool": (0.8, 0.92, 1.05),
    "green": (0.85, 0.97, 0.8),
    "overexposed": (1.3, 1.3, 1.3),
}
BACKDROPS = {"black": (0.04, 0.04, 0.04), "blue": (0.1, 0.3, 1), "orange": (1, 0.5, 0.1)}


@dataclass(frozen=True)
class Example:
    name: str
    group: str
    reading: Reading


def read_examples(fairface: Path, congress: Path, left_out: set[str]) -> list[Example]:
    groups = defaultdict(list, {STUDIO: sorted(congress.glob("*.jpg"))})
    with (fairface / "labels.csv").open() as file:
        for row in csv.DictReader(file):
            groups[row["race"]].append(fairface / row["file"])
    examples = []
    for group, paths in groups.items():
        usable = [path for path in paths if path.stem not in left_out]
        for path in usable if group == STUDIO else usable[:EACH_GROUP]:
            photo = read_photo(path)
            middle = np.array(photo.pixels.shape[1::-1]) / 2
            if faces := find_faces(photo):
                face = min(faces, key=lambda one: abs(one.points[:, :2].mean(0) - middle).sum())
                examples.append(Example(path.stem, group, read_balance(Sighting(photo, face))))
    return examples


def stacked(examples: Sequence[Example]) -> Evidence:
    each = [one.reading.evidence for one in examples]
    fields = [(one.colours, one.areas, one.sharpness) for one in each]
    return Evidence(*(np.array(field, np.float32) for field in zip(*fields, strict=True)))


def varied(sound: Evidence, in_studio: Ints, random: np.random.Generator) -> Evidence:
    """A batch of well-exposed photos that were never taken: any face in any scene."""

    def sometimes(share: float | Floats) -> Floats:
        return random.random(BATCH) < share

    chosen = random.integers(len(in_studio), size=BATCH)
    colours, areas = sound.colours[chosen], sound.areas[chosen]
    # The studio portraits share one blue backdrop, from which their cast could be read.
    outside = np.flatnonzero(~in_studio)
    for witness, share in ((CLOTHES, 0.4), (BACKDROP, 0.4 + 0.55 * in_studio[chosen])):
        swapped = sometimes(share)
        others = random.choice(outside, swapped.sum())
        colours[swapped, witness] = sound.colours[others, witness]
        areas[swapped, witness] = sound.areas[others, witness]
    # A plain backdrop is often white or grey, but may be of any colour.
    shade = random.uniform(0.75, 1, (BATCH, 1, 1)) ** np.array([[1], [0.4], [0], [0.2], [1]])
    wall = shade * random.uniform(120, 265, (BATCH, 1, 1))
    wall[:, -1] *= random.uniform(0.005, 0.03, (BATCH, 1))  # its edges
    saturation = np.where(sometimes(0.5), 0.02, 0.35)[:, None, None]
    wall = wall * np.exp(-abs(random.normal(size=(BATCH, 1, 3))) * saturation)
    plain = sometimes(0.15) & (areas[:, BACKDROP] > 0)
    colours[plain, BACKDROP] = wall[plain]
    for witness, share in ((CLOTHES, 0.15), (BACKDROP, 0.25)):  # or dyed, or lit in colour
        dyed = sometimes(share)
        colours[dyed, witness] *= random.uniform(0.1, 1.2, (dyed.sum(), 1, 3)).clip(max=1)
    backlit = sometimes(0.15)
    colours[backlit, BACKDROP] *= random.uniform(1, 2.2, (backlit.sum(), 1, 1))
    colours = colours.clip(max=255)
    # Pigment darkens and yellows the whites of many eyes, the more so with dark skin.
    pigment = sometimes(0.35) * abs(random.normal(size=BATCH))
    colours[:, EYES] *= np.exp(np.outer(pigment, [-0.2, 0.04, 0]) @ AXES)[:, None]
    # Dark clothes before a black backdrop are no sign of a dark photo.
    dark = sometimes(0.15)
    colours[dark, BACKDROP] *= random.uniform(0.02, 0.4, (dark.sum(), 1, 1))
    dark &= sometimes(0.5)
    colours[dark, CLOTHES] *= random.uniform(0.05, 0.6, (dark.sum(), 1, 1))
    for witness, share in ((EYES, 0.14), (TEETH, 0.25), (CLOTHES, 0.08), (BACKDROP, 0.04)):
        areas[sometimes(share), witness] = 0
    # The noise keeps the network from knowing a photo again.
    areas *= np.exp(random.normal(0, 0.2, areas.shape))
    noise = random.normal(0, [0.03, 0.012, 0.01], (BATCH, 4, 1, 3)) @ AXES
    colours = colours * np.exp((noise + random.normal(0, 0.008, colours.shape)) * (colours < 250))
    sharpness = sound.sharpness[chosen] * np.exp(random.normal(0, 0.2, BATCH))
    return Evidence(colours * (areas > 0)[..., None, None], areas, sharpness)


def spoiled(sound: Evidence, random: np.random.Generator) -> tuple[Evidence, Floats]:
    """The batch under (photos, 3) casts, of which many are none."""
    cast = np.column_stack(
        [
            np.where(random.random(BATCH) < 0.78, -0.8, 0.38) * random.uniform(0.15, 1, BATCH),
            random.normal(0.08, 0.2, BATCH),
            random.normal(-0.04, 0.2, BATCH),
        ]
    )
    cast[:, 0] *= np.where((random.random(BATCH) < 0.08) & (cast[:, 0] < 0), 2.4, 1)  # nearly black
    cast *= (random.random((BATCH, 1)) < 0.55) * (random.random((BATCH, 3)) < [0.75, 0.7, 0.5])
    grey = random.random(BATCH) < 0.06
    cast[grey, 1:] = 0
    colours = np.where(grey[:, None, None, None], without_colour(sound).colours, sound.colours)
    # What is clipped may have been far brighter, and then stays clipped in a darker photo.
    headroom = np.where(random.random(BATCH) < 0.5, random.uniform(1, 2, BATCH), 1)
    colours = colours * np.where(colours > 248, headroom[:, None, None, None], 1)
    gains = np.repeat(np.exp(cast @ AXES)[:, None], 4, axis=1)
    gains[random.random(BATCH) < 0.15, BACKDROP] = 1  # it has another light than the person
    return replace(sound, colours=(colours * gains[:, :, None]).clip(0, 255)), cast


def train(examples: Sequence[Example], steps: int) -> list[Floats]:
    """By Adam, on the misses' sizes. That gives the median cast, which in doubt is none."""
    random, sound = np.random.default_rng(0), stacked(examples)
    in_studio = np.array([one.group == STUDIO for one in examples])
    sizes = [inputs_of(sound).shape[1], *HIDDEN, 3]
    layers = [
        random.normal(0, 0.5 / inputs**0.5, (inputs + 1, outputs)).astype(np.float32)
        for inputs, outputs in pairwise(sizes)
    ]
    means, squares = ([np.zeros_like(one) for one in layers] for _ in range(2))
    for step in range(steps):
        evidence, cast = spoiled(varied(sound, in_studio, random), random)
        values = activations(inputs_of(evidence), layers)
        slope = (np.sign(values[-1] - cast) * COSTS / BATCH).astype(np.float32)
        slope[slope[:, 0] < 0, 0] *= TOO_LIGHT
        rate = RATE * min(step / 200, 1 - step / steps)
        for n in reversed(range(len(layers))):
            gradient = np.vstack([values[n].T @ slope, slope.sum(0)])
            slope = slope @ layers[n][:-1].T * (values[n] > 0)
            means[n] += 0.1 * (gradient - means[n])
            squares[n] += 0.01 * (gradient**2 - squares[n])
            layers[n] -= rate * (means[n] / (np.sqrt(squares[n]) + 1e-8) + DECAY * layers[n])
    return layers


def soundest(examples: Sequence[Example], layers: Sequence[Floats]) -> list[Example]:
    """The same share of every group, so that no group's eyes and teeth count as the odd ones."""
    casts = activations(inputs_of(stacked(examples)), layers)[-1]
    by_group = defaultdict(list)
    for index in np.argsort(abs(casts) @ COSTS):
        by_group[examples[index].group].append(examples[index])
    return [one for group in by_group.values() for one in group[: int(KEPT * len(group))]]


def corrected_skin(reading: Reading, gains: Sequence[float], layers: Sequence[Floats]) -> Floats:
    """(2, 3) the Lab of the lit skin under these gains, before and after the correction."""
    evidence = replace(reading.evidence, colours=(reading.evidence.colours * gains).clip(0, 255))
    skin, shine = (np.array([reading.skin, reading.shine]) * gains).clip(0, 255)
    reading = replace(reading, evidence=evidence, skin=skin, shine=shine)
    cast = cast_of(reading, layers)
    pixel = skin.round().astype(np.uint8)[None, None]
    both = np.hstack([pixel, corrected(pixel, cast, saturation_for(reading, cast))])
    return cv2.cvtColor(both / np.float32(255), cv2.COLOR_RGB2Lab)[0]


def before_backdrop(reading: Reading, gains: Sequence[float]) -> Reading:
    colours = reading.evidence.colours.copy()
    colours[BACKDROP] *= gains
    return replace(reading, evidence=replace(reading.evidence, colours=colours))


def report(examples: Sequence[Example], layers: Sequence[Floats]) -> None:
    """In CIE76: how far the skin moves, also with other walls, and the tests' misses."""
    rows = defaultdict(list)
    for one in examples:
        own, clean = corrected_skin(one.reading, (1, 1, 1), layers)
        tests = np.array([corrected_skin(one.reading, gains, layers) for gains in TESTS.values()])
        misses = np.linalg.norm(tests - [own, clean], axis=2).ravel()
        staged = (before_backdrop(one.reading, gains) for gains in BACKDROPS.values())
        moves = [corrected_skin(reading, (1, 1, 1), layers)[1] - clean for reading in staged]
        moved = np.linalg.norm([clean - own, *moves], axis=1)
        rows[one.group].append([moved[0], clean[0] - own[0], moved[1:].mean(), *misses])
    print(f"{'':22}moved   in L  walls", *(f"{name:>12}" for name in TESTS))
    for group, values in sorted(rows.items()):
        moved, lighter, walls, *misses = np.mean(values, axis=0)
        pairs = (f"{before:5.1f} >{after:5.1f}" for before, after in np.reshape(misses, (-1, 2)))
        print(f"{group:16}{len(values):4}{moved:7.1f}{lighter:+7.1f}{walls:7.1f}", *pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fairface", type=Path)
    parser.add_argument("congress", type=Path)
    parser.add_argument(
        "--leave-out", type=Path, help="a file of photos' stems, which are not read"
    )
    parser.add_argument("--cache", type=Path, help="keeps the photos' evidence between runs")
    arguments = parser.parse_args()
    if arguments.cache and arguments.cache.exists():
        examples = pickle.loads(arguments.cache.read_bytes())
    else:
        left_out = set(arguments.leave_out.read_text().split()) if arguments.leave_out else set()
        examples = read_examples(arguments.fairface, arguments.congress, left_out)
        if arguments.cache:
            arguments.cache.write_bytes(pickle.dumps(examples))
    usable = [one for one in examples if not (one.reading.monochrome or one.reading.skin is None)]
    teaching = [one for number, one in enumerate(usable) if number % HELD_OUT]
    layers = train(soundest(teaching, train(teaching, STEPS // 5)), STEPS)
    np.savez_compressed(WEIGHTS, *layers)
    report(usable[::HELD_OUT], layers)


if __name__ == "__main__":
    main()
