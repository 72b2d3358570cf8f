"""Measure the handling of mirrored photos, and the cost of many photos.

    python -m scripts.benchmarks.several_photos DATA [rates] [millimetres] [cost]

DATA holds london/, orl/ and cfp/test/.
"""

import argparse
import resource
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from face_from_photo.core.arrays import Floats
from face_from_photo.core.errors import NoFaceError
from face_from_photo.core.geometry.alignment import align
from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.pipeline.photo_set.mirroring import (
    DECISIVE,
    agreement,
    mirror_photo,
    mirror_sighting,
    skin_detail,
)
from face_from_photo.core.pipeline.photo_set.resemblance import load_person_statistics
from face_from_photo.core.pipeline.reconstruct import fit_to, reconstruct
from face_from_photo.core.pipeline.sightings import find_sightings, gather_sightings
from face_from_photo.core.threads import one_blas_thread
from face_from_photo.core.units import MM
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.sighting import Sighting
from scripts.same_person.examples import sight

THREE = ("front", "left_3quarter", "right_3quarter")
# Each case's views, and the number of the one that is mirrored.
CASES = {
    "a three-quarter of three": (THREE, 1),
    "the front of three": (THREE, 0),
    "a side, with three others": ((*THREE, "left_profile"), 3),
}
PEOPLE_STEP = 7  # every seventh person is fitted, as each takes nine fits
TWELVE_MEGAPIXELS = (3464, 3464)


def rates(data: Path) -> None:
    """Each person's first photo against their others, as they are and mirrored."""
    found = defaultdict(list)
    for person in sorted(data.glob("london/*/")):
        others = sorted(set(person.glob("*.jpg")) - {person / "neutral_front.jpg"})
        for path, both in zip(
            others, _agreements(person / "neutral_front.jpg", others), strict=True
        ):
            found[f"london, {path.stem.replace('left_', '').replace('right_', '')}"].append(both)
    for person in sorted(data.glob("orl/*/")):
        found["orl"] += _agreements(person / "1.pgm", [person / f"{n}.pgm" for n in (2, 3, 4)])
    for person in sorted(data.glob("cfp/test/*/")):
        with suppress(NoFaceError):
            others = [person / f"front0{number}.jpg" for number in (2, 3)]
            found["cfp"] += _agreements(person / "front01.jpg", others)
    for name, pairs in found.items():
        true, mirrored = (np.array(pairs) <= -DECISIVE).sum(0)
        print(f"{name}: of {len(pairs)}, {mirrored} mirrored found, {true} true ones turned")


def _agreements(first: Path, others: Sequence[Path]) -> list[tuple[float, ...]]:
    usual = load_person_statistics().usual
    front = skin_detail(sight(first), usual)
    return [
        tuple(agreement(front, skin_detail(way, usual)) for way in (one, mirror_sighting(one)))
        for one in map(sight, others)
    ]


def millimetres(data: Path) -> None:
    """How far one mirrored photo moves the face, without the check and with it."""
    library = load_library()
    face = zones_of(library).from_face == 0

    def shape(sightings: Sequence[Sighting]) -> Floats:
        return library.head(fit_to(sightings, library)[0].estimate.identity)[face]

    for name, (views, odd) in CASES.items():
        moves = []
        for person in sorted(data.glob("london/*/"))[::PEOPLE_STEP]:
            photos = [read_photo(person / f"neutral_{view}.jpg") for view in views]
            true = shape(find_sightings(photos, library))
            photos[odd] = mirror_photo(photos[odd])
            heads = map(
                shape, (find_sightings(photos, library), gather_sightings(photos, library)[0])
            )
            moves.append([np.linalg.norm(align(h, true)(h) - true, axis=1).mean() for h in heads])
        before, after = np.mean(moves, 0) / MM
        print(f"{name}: {before:.2f} mm unchecked, {after:.2f} mm checked", flush=True)


def cost(data: Path) -> None:
    """Of a whole head from one person's photos, enlarged to 12 megapixels."""
    with TemporaryDirectory() as folder:
        large = []
        for path in sorted(min(data.glob("london/*/")).glob("*.jpg")):
            large.append(Path(folder, path.name))
            Image.open(path).resize(TWELVE_MEGAPIXELS).save(large[-1], quality=90)
        for count in (6, 60):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                seconds, peak = fresh.submit(_one_head, list(islice(cycle(large), count))).result()
            print(f"{count} photos: {seconds:.1f} s of CPU, {peak:.0f} MB", flush=True)


def _one_head(photos: Sequence[Path]) -> tuple[float, float]:
    start = time.process_time()
    reconstruct(photos)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


@one_blas_thread()
def main() -> None:
    parts = {part.__name__: part for part in (rates, millimetres, cost)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
