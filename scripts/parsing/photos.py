"""The photos that teach the parser, each cut to a square around its subject."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2

from face_from_photo.core.arrays import Pixels
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.windows import Pyramid, Window

SIZE = 448  # pixels across each square
# Each set frames its people alike, so one window holds the head and shoulders of all of them.
WINDOWS = {
    "fairface": Window(224, 212, 364),
    "congress": Window(225, 225, 450),
    "london": Window(337.5, 337.5, 675),
}
HELD_OUT = 15  # FairFace photos whose number this divides teach nothing
LONDON_STRIDE = 3  # the ten photos of a person are much alike, so every third is taken


@dataclass(frozen=True)
class Square:
    name: str  # the photo's path in the data folder, without its suffix
    path: Path

    @property
    def source(self) -> str:
        return self.name.partition("/")[0]

    @property
    def short_name(self) -> str:
        return self.name.partition("/")[2]

    @property
    def held_out(self) -> bool:
        return self.source == "fairface" and int(self.path.stem) % HELD_OUT == 0

    def pixels(self) -> Pixels:
        pyramid = Pyramid(read_photo(self.path).pixels)
        return pyramid.cut(WINDOWS[self.source], SIZE, cv2.BORDER_REPLICATE)


def squares(data: Path) -> list[Square]:
    """All of them, less the Congress portraits that are also among the photos that only measure."""
    with (data / "wild/sources.tsv").open(encoding="utf-8") as file:
        measuring = {Path(row["path"]).stem for row in csv.DictReader(file, delimiter="\t")}
    paths = [
        *sorted((data / "fairface").rglob("*.jpg")),
        *(one for one in sorted((data / "congress").glob("*.jpg")) if one.stem not in measuring),
        *sorted((data / "london").glob("*/*.jpg"))[::LONDON_STRIDE],
    ]
    return [Square(one.relative_to(data).with_suffix("").as_posix(), one) for one in paths]
