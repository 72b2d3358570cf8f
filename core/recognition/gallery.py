"""The crops that a recogniser learns from, out of a dataset or any folder of people."""

import json
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Floats, Ints, Pixels
from ..errors import InputError
from ..people import Person, find_people
from ..views.dataset import store
from ..vision.inference import Pyramid
from ..vision.photo import Photo, read_photo
from .descriptors import CROP
from .locate import locate
from .placement import MOST_YAW, Placement, from_landmarks

# A person with fewer pictures gets shifted, turned and relit copies, up to this many in all.
# Without them, nothing would say how one person's pictures differ.
ENOUGH = 16
JITTER = np.array([0.015, 0.015, 0.03, 0.04, 0.0])  # deviations of a step of the placement
RELIGHT = 0.3  # deviation of the change in log brightness across the crop


@dataclass(frozen=True, eq=False)
class Crops:
    pixels: Pixels  # (n, CROP, CROP, 3), each turned to the right
    yaws: Floats  # (n,) degrees, never negative

    def __len__(self) -> int:
        return len(self.yaws)

    def __getitem__(self, which: slice | Ints) -> "Crops":
        return Crops(self.pixels[which], self.yaws[which])


@dataclass(frozen=True, eq=False)
class Gallery:
    names: tuple[str, ...]
    crops: Crops
    labels: Ints  # (n,) into `names`


def people_in(folder: Path) -> list[Person]:
    """The people of a dataset, or of any folder."""
    is_dataset = (folder / store.MANIFEST).is_file() and (folder / "images").is_dir()
    return find_people(folder / "images" if is_dataset else folder)


def crop_of(photo: Photo, strict: bool = False) -> tuple[Crops, bool]:
    """The photo's largest face, and whether one was found."""
    pyramid = Pyramid(photo.pixels)
    placement, found = locate(photo, pyramid, strict=strict)
    return cut_crops([(pyramid, placement)]), found


def cut_crops(faces: Sequence[tuple[Pyramid, Placement]], at_least: int = 0) -> Crops:
    """The faces' crops, and after them as many altered copies as it takes to have `at_least`."""
    random = np.random.default_rng(0)
    pixels = [placement.cut(pyramid, CROP) for pyramid, placement in faces]
    yaws = [abs(placement.yaw) for _, placement in faces]
    ramps = np.mgrid[-0.5 : 0.5 : CROP * 1j, -0.5 : 0.5 : CROP * 1j].T
    for number in range(len(faces), at_least):
        pyramid, placement = faces[number % len(faces)]
        copy = placement.moved(random.normal(0, JITTER)).cut(pyramid, CROP)
        if abs(placement.yaw) < 15 and number // len(faces) % 2:
            copy = copy[:, ::-1]
        gain = np.exp(ramps @ random.normal(0, RELIGHT, 2) + random.normal(0, RELIGHT / 3))
        pixels.append((copy * gain[..., None]).clip(0, 255).astype(np.uint8))
        yaws.append(abs(placement.yaw))
    return Crops(np.array(pixels), np.array(yaws, np.float32))


def joined(parts: Iterable[Crops]) -> Crops:
    parts = list(parts)
    return Crops(np.concatenate([p.pixels for p in parts]), np.concatenate([p.yaws for p in parts]))


def gather(crops: dict[str, Crops]) -> Gallery:
    counts = [len(own) for own in crops.values()]
    return Gallery(tuple(crops), joined(crops.values()), np.repeat(np.arange(len(crops)), counts))


def labelled_placements(people: Sequence[Person]) -> dict[Path, Placement]:
    """The true placement of each rendered view among the people's pictures."""
    images = people[-1].photos[0].parents[1]
    listing = images.parent / store.METADATA
    if not (images.name == "images" and (images.parent / store.MANIFEST).is_file()):
        return {}
    store.read_manifest(images.parent)
    if not listing.is_file():
        raise InputError(f"{images.parent}: the dataset is unfinished; run its render again")
    placements = {}
    with listing.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                view = json.loads(line)
                points = np.array(view["landmarks_68"], float).reshape(68, 2)
                placement = from_landmarks(np.asarray_chkfinite(points), float(view["yaw"]))
                placements[images / view["file_name"]] = placement
            except (ValueError, KeyError, TypeError):
                raise InputError(f"{listing}: line {number} was changed") from None
    return placements


def read_person(
    photos: Sequence[tuple[Path, Placement | None]], hurried: bool = False
) -> tuple[Crops | None, list[str]]:
    """One person's crops, and a line on each picture that cannot be used."""
    faces, failures, hurried = [], [], hurried and len(photos) >= ENOUGH
    for path, placement in photos:
        if placement and not abs(placement.yaw) <= MOST_YAW:
            continue
        try:
            photo = read_photo(path)
        except InputError as error:
            failures.append(str(error))
            continue
        pyramid = Pyramid(photo.pixels)
        placement, found = (placement, True) if placement else locate(photo, pyramid, hurried)
        if not found:
            failures.append(f"{path}: no face found")
        elif len(photos) < ENOUGH:
            faces.append((pyramid, placement))
        else:  # keep the crop and not the photo, of which there may be thousands
            whole = Placement(complex(CROP, CROP) / 2, CROP, abs(placement.yaw))
            faces.append((Pyramid(placement.cut(pyramid, CROP)), whole))
    return cut_crops(faces, ENOUGH) if faces else None, failures


def read_probes(photos: Sequence[Path]) -> tuple[Crops | None, int, list[str]]:
    """The crops of all that can be read, how many show no face, and a line on each of the rest."""
    crops, failures = [], []
    for path in photos:
        try:
            crops.append(crop_of(read_photo(path)))
        except InputError as error:
            failures.append(str(error))
    faceless = sum(not found for _, found in crops)
    return joined(crop for crop, _ in crops) if crops else None, faceless, failures


def same_name(name: str) -> str:
    """Systems differ in how they encode the accents of a folder's name."""
    return unicodedata.normalize("NFC", name)
