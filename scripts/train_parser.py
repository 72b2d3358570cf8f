"""Train core/vision/trained/parser.onnx, which takes about two hours on two cores.

    pip install torch transformers onnx
    python -m scripts.train_parser DATA WORK

DATA holds the sets `fairface`, `congress`, `london` and `teachers`, and `wild/sources.tsv`, whose
photos are left out. WORK gets 8 GB of features and labels. docs/networks.md describes the stages.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from face_from_photo.core.vision.parsing import PARSER

from .parsing.examples import Examples
from .parsing.features import patch_features
from .parsing.hints import hints_of
from .parsing.kinds import worn_in
from .parsing.lessons import kind_shares, lesson_of
from .parsing.network import Centred, untrained_parser
from .parsing.photos import squares
from .parsing.second_opinion import combined, parser_shares
from .parsing.seeds import seeds_of
from .parsing.teacher import fit_teacher
from .parsing.training import train
from .shipping import ship

TEACHER_EPOCHS = 4
# Each round's stages, as (steps, pixels across a picture, first and last learning rate). The first
# round learns from the teacher alone, and the second from the teacher and that round's parser.
ROUNDS = (
    [(900, 160, (2e-3, 1e-4)), (3600, 192, (2e-3, 1e-4))],
    [(6000, 192, (1.5e-3, 2e-4)), (1000, 256, (3e-4, 1e-5))],
)


def on_disk(path: Path, rows: Iterable[np.ndarray], count: int) -> np.ndarray:
    """The rows as one array, in a file."""
    for number, row in enumerate(rows):
        if number == 0:
            array = np.lib.format.open_memmap(path, "w+", row.dtype, (count, *row.shape))
        array[number] = row
    return array


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("data", type=Path)
    arguments.add_argument("work", type=Path)
    words = arguments.parse_args()
    words.work.mkdir(parents=True, exist_ok=True)
    photos = [one for one in squares(words.data) if not one.held_out]
    count, worn = len(photos), [worn_in(one) for one in photos]
    pixels = on_disk(words.work / "pixels.npy", (one.pixels() for one in photos), count)
    features = on_disk(words.work / "features.npy", map(patch_features, pixels), count)
    hints = [hints_of(one, words.data) for one in pixels]
    seeds = np.array(list(map(seeds_of, features, hints, worn)))
    teacher = fit_teacher(features, seeds, np.arange(count), TEACHER_EPOCHS)
    parser = untrained_parser()

    def lesson(n: int, with_parser: bool) -> np.ndarray:
        shares = kind_shares(teacher.log_odds(features[n]), pixels[n], hints[n], worn[n])
        if with_parser:
            shares = combined(shares, parser_shares(parser, pixels[n], hints[n]), worn[n])
        return lesson_of(shares, pixels[n], hints[n], worn[n], with_parser)

    def tell(step: int, loss: float) -> None:
        if step % 100 == 0:
            print(f"step {step}: loss {loss:.3f}", flush=True)

    for number, stages in enumerate(ROUNDS):
        rows = (lesson(n, with_parser=number > 0) for n in range(count))
        lessons = on_disk(words.work / "lessons.npy", rows, count)
        examples = Examples(pixels, lessons, features, hints, np.arange(count))
        for steps, size, rates in stages:
            train(parser, examples, steps, size, rates, steps, tell)
    ship(Centred(parser, PARSER.size), PARSER.size, list(PARSER.outputs), PARSER.file.name)


if __name__ == "__main__":
    main()
