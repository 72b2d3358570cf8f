"""Train the networks that trace lips and lids, and ship them. It needs torch and onnx.

    python -m scripts.train_tracers DATA

DATA holds fairface/, congress/, london/, wild/sources.tsv and teachers/.
"""

import argparse
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.inference import NETWORKS
from face_from_photo.core.vision.outlines import LIDS, LIPS, Outline

from .shipping import ship
from .tracing.examples import Example, examples_of, readings
from .tracing.training import train

STEPS = {LIPS: 8000, LIDS: 6000}
# The landmarks that face each other across the middle of each opening.
OPENINGS = {
    LIPS: (lm.UPPER_INNER_LIP[lm.LIP_MIDDLE], lm.LOWER_INNER_LIP[lm.LIP_MIDDLE]),
    LIDS: (lm.RIGHT_UPPER_LID[lm.LID_MIDDLE], lm.RIGHT_LOWER_LID[lm.LID_MIDDLE]),
}
CHECKED = 16  # one photo in this many teaches nothing, and measures the result


def is_checked(name: str) -> bool:
    return zlib.crc32(name.encode()) % CHECKED == 0


def teach(outline: Outline, examples: Sequence[Example], steps: int) -> None:
    network, order = NETWORKS[outline.network], outline.landmarks.tolist()
    upper, lower = ([order.index(one) for one in edge] for edge in OPENINGS[outline])
    taught = [one for one in examples if not is_checked(one.name)]
    tracer = train(taught, network.size, (upper, lower), steps)
    ship(tracer, network.size, list(network.outputs.values()), network.file.name)

    misses = []
    for one in (one for one in examples if is_checked(one.name)):
        inside = slice(start := (len(one.pixels) - network.size) // 2, start + network.size)
        points = network.run(one.pixels[inside, inside])["points"].reshape(2, -1).T
        misses.append(np.linalg.norm(points - one.points, axis=1).mean() * outline.side / 2)
    print(f"{outline.network}: {np.mean(misses):.2%} of the eyes' span from the teacher")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    examples: dict[Outline, list[Example]] = {LIPS: [], LIDS: []}
    for reading in readings(parser.parse_args().data):
        for outline, own in examples.items():
            own += examples_of(reading, outline, NETWORKS[outline.network].size)
    for outline, own in examples.items():
        teach(outline, own, STEPS[outline])


if __name__ == "__main__":
    main()
