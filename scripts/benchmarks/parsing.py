"""How well the parser finds the parts that people outlined in photos that never taught it.

    python scripts/benchmarks/parsing.py DATA

Prints each part's intersection over union, pooled over the photos of DATA/parts, and the hair's
mean by photo. A photo in which no face is found counts as all background.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from face_from_photo.core.arrays import Ints
from face_from_photo.core.errors import InputError
from face_from_photo.core.vision.faces import choose_face
from face_from_photo.core.vision.labels import FACE, GLASSES, Label
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.sighting import Sighting

UNJUDGED = 255
LEAST_HAIR = 0.02  # of a photo, for its hair to count in the mean
# Our labels, and the outlines' numbers.
PARTS = {
    "face": (FACE, range(1, 9)),
    "eyes": ([Label.EYES], [2]),
    "mouth": ([Label.MOUTH, Label.TEETH], [3, 4]),
    "lips": ([Label.LIPS], [7, 8]),
    "hair": ([Label.HAIR], [10]),
    "ears": ([Label.EARS], [11]),
    "neck": ([Label.NECK], [12]),
    "clothes": ([Label.CLOTHES], [13]),
    "glasses": (GLASSES, [14]),
    "headwear": ([Label.HEADWEAR], [15]),
}


def labels_of(sighting: Sighting) -> Ints:
    """The likeliest label of each pixel of the photo."""
    regions, size = sighting.regions, sighting.photo.pixels.shape[1::-1]
    return np.argmax([regions.warped(one, np.zeros(2), 1, size) for one in regions.shares], axis=0)


def overlaps(found: Ints, outlined: Ints) -> Ints:
    """(parts, 2) the pixels that both have, and that either has."""
    judged = outlined != UNJUDGED
    pairs = [
        (np.isin(found[judged], ours), np.isin(outlined[judged], theirs))
        for ours, theirs in PARTS.values()
    ]
    return np.array([[(one & other).sum(), (one | other).sum()] for one, other in pairs])


def report(found: list[Ints], outlined: list[Ints]) -> None:
    counts = np.array([overlaps(*pair) for pair in zip(found, outlined, strict=True)])
    for name, (both, either) in zip(PARTS, counts.sum(0), strict=True):
        print(f"{name} {both / either:.3f}", end="  ")
    has_hair = [np.isin(one, PARTS["hair"][1]).mean() > LEAST_HAIR for one in outlined]
    hair = np.divide(*counts[has_hair, list(PARTS).index("hair")].T)
    print(f"\nhair by photo {hair.mean():.3f}, under a half in {np.mean(hair < 0.5):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    folder, found, outlined = parser.parse_args().data / "parts", [], []
    for path in sorted((folder / "photos").iterdir()):
        outlined.append(np.array(Image.open(folder / "labels" / f"{path.stem}.png")))
        photo = read_photo(path)
        try:
            found.append(labels_of(Sighting(photo, choose_face(photo))))
        except InputError:
            found.append(np.zeros_like(outlined[-1]))
    report(found, outlined)


if __name__ == "__main__":
    main()
