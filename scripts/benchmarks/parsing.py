"""How well the parser finds the parts that people outlined in photos that never taught it.

    python scripts/benchmarks/parsing.py DATA

Prints each part's intersection over union, pooled over the photos of DATA/parts, and the hair's
mean by photo. A photo in which no face is found counts as all background.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from face_from_photo.core.arrays import Ints, Mask, Pixels
from face_from_photo.core.errors import InputError
from face_from_photo.core.vision.faces import choose_face
from face_from_photo.core.vision.labels import FACE, GLASSES, Label
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.sighting import Sighting

UNJUDGED = 255
LEAST_HAIR = 0.02  # of a photo, for its hair to count in the mean
DARK = 25  # L*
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


def report(title: str, counts: Ints, has_hair: Mask) -> None:
    """`counts` is (photos, parts, 2), as `overlaps` gives them."""
    pooled = zip(PARTS, counts.sum(0), strict=True)
    hair = np.divide(*counts[has_hair, list(PARTS).index("hair")].T)
    print(f"{title} ({len(counts)})")
    print(
        "  " + "  ".join(f"{name} {both / max(either, 1):.3f}" for name, (both, either) in pooled)
    )
    print(f"  hair by photo {hair.mean():.3f}, under a half in {np.mean(hair < 0.5):.1%}")


def lightness(pixels: Pixels, where: Mask) -> float:
    """The median L*, or white where there is nothing."""
    codes = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab)[..., 0]
    return float(np.median(codes[where])) / 2.55 if where.any() else 100.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    folder, rows = parser.parse_args().data / "parts", []
    for path in sorted((folder / "photos").iterdir()):
        outlined = np.array(Image.open(folder / "labels" / f"{path.stem}.png"))
        photo = read_photo(path)
        try:
            found = labels_of(Sighting(photo, choose_face(photo)))
        except InputError:
            found = np.zeros_like(outlined)
        hair, hat = (np.isin(outlined, PARTS[name][1]) for name in ("hair", "headwear"))
        skin, wall = (lightness(photo.pixels, outlined == number) for number in (1, 0))
        in_dark = max(lightness(photo.pixels, hair), wall) < DARK
        rows.append((overlaps(found, outlined), hair.mean() > LEAST_HAIR, hat.any(), skin, in_dark))
    counts, has_hair, in_hat, skin, in_dark = map(np.array, zip(*rows, strict=True))
    darkest = skin <= np.quantile(skin, 0.2)
    groups = {
        "all": np.ones(len(rows), bool),
        "with headwear": in_hat,
        "without headwear": ~in_hat,
        "of those, among the darkest fifth of the faces": ~in_hat & darkest,
        "of those, with dark hair before a dark wall": ~in_hat & in_dark,
    }
    for title, chosen in groups.items():
        report(title, counts[chosen], has_hair[chosen])


if __name__ == "__main__":
    main()
