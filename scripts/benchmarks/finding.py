"""Measure how many faces are found, and how well side views' landmarks are placed.

    python scripts/benchmarks/finding.py DATA

DATA holds cfp/ and parts/. Of each of CFP's test people it takes one side and one front photo.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from face_from_photo.core.arrays import Floats
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.faces import find_faces
from face_from_photo.core.vision.photo import read_photo

# The numbers of CFP's points in a side photo, and the landmarks of a right side that match them.
MATCHES = {
    "eye": {12: 33, 13: 160, 14: 158, 16: 144, 17: 153},
    "nose": {18: 168, 21: 4, 22: 2},
    "mouth": {25: 61, 26: 0, 27: 13, 28: 17, 29: 14},
}
NASION, TIP, CHIN, EAR = 18, 21, 8, 0  # among CFP's points
NASION_TO_CHIN = 115.0  # mm on an average face, by which pixels are given in millimetres


def misses_of(points: Floats, marked: Floats) -> list[float]:
    """The mean millimetres from the landmarks to the authors' (30, 2) points, for each feature."""
    near = lm.SIDES[int(marked[TIP, 0] < marked[EAR, 0])]
    scale = NASION_TO_CHIN / np.linalg.norm(marked[NASION] - marked[CHIN])
    gaps = (points[near[list(one.values())], :2] - marked[list(one)] for one in MATCHES.values())
    return [float(np.linalg.norm(one, axis=1).mean() * scale) for one in gaps]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    marks, misses = json.loads((data / "cfp/points.json").read_text()), []
    sides = sorted(data.glob("cfp/test/*/side1.jpg"))
    for path in sides:
        marked = np.array(marks[path.relative_to(data / "cfp").as_posix()])
        misses += [misses_of(face.points, marked) for face in find_faces(read_photo(path))[:1]]
    print(f"CFP sides: {len(misses)} of {len(sides)} found")
    for name, errors in zip(MATCHES, np.transpose(misses), strict=True):
        print(f"    {name}: median {np.median(errors):.1f} mm, {(errors > 8).sum()} over 8 mm")
    for pattern in ("cfp/test/*/front01.jpg", "parts/photos/*"):
        found = [len(find_faces(read_photo(path))) for path in sorted(data.glob(pattern))]
        several = sum(count > 1 for count in found)
        print(f"{pattern}: {np.count_nonzero(found)} of {len(found)} found, {several} with more")


if __name__ == "__main__":
    main()
