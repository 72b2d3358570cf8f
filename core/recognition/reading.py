"""From pictures to crops, with a notice on each picture that needs one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..arguments import PhotoSource, load_photo
from ..errors import InputError
from ..notices import Notice
from ..vision.crops.descriptors import CROP
from ..vision.crops.placement import Placement
from ..vision.crops.rivals import main_face
from ..vision.faces import none_stands_out
from ..vision.photo import read_photo
from ..vision.windows import Pyramid
from .gallery import Crops, cut_crops

# A person with fewer pictures gets shifted, turned and relit copies, up to this many in all.
# Without them, nothing would say how one person's pictures differ.
ENOUGH = 16
# Comparing photos takes several times as long as learning them, and among more than this many a
# stray one is outvoted.
MOST_COMPARED = 5

Picture = tuple[Path, Placement | None]  # a rendered view's labels give its placement


@dataclass(frozen=True, eq=False)
class Probe:
    """A photo that is to be recognised."""

    photo: str  # its name
    crop: Crops | None  # None where it cannot be read
    face_found: bool = False
    notices: tuple[Notice, ...] = ()


def read_person(
    pictures: Sequence[Picture], hurried: bool = False, compared: bool = False
) -> tuple[Crops | None, list[Notice]]:
    """One person's crops, and a notice on each picture that cannot be used.

    With `compared`, a few photos that seem to be of different people give no crops.
    """
    if compared and (disagreement := _disagreement(pictures)):
        return None, [disagreement]
    faces, notices, has_enough = [], [], len(pictures) >= ENOUGH
    for picture in pictures:
        try:
            pyramid, placement = _only_face(picture, hurried and has_enough)
        except InputError as error:
            notices.append(Notice(str(error), failed=True))
            continue
        if has_enough:  # keep the crop and not the photo, of which there may be thousands
            pyramid = Pyramid(placement.cut(pyramid, CROP))
            placement = Placement(complex(CROP, CROP) / 2, CROP, abs(placement.yaw))
        faces.append((pyramid, placement))
    return cut_crops(faces, ENOUGH) if faces else None, notices


def read_probe(source: PhotoSource, strict: bool = False) -> Probe:
    """The crop of the photo's largest face, or of the whole photo where none is found."""
    photo = load_photo(source)
    pyramid = Pyramid(photo.pixels)
    face = main_face(photo, pyramid, strict=strict)
    text = f"{photo.name}: {face.contested} faces, and none stands out; the largest was used"
    notices = (Notice(text),) if face.contested else ()
    return Probe(photo.name, cut_crops([(pyramid, face.placement)]), face.found, notices)


def read_probes(sources: Sequence[PhotoSource], strict: bool = False) -> list[Probe]:
    """A probe for each photo, also for one that cannot be read."""
    probes = []
    for source in sources:
        try:
            probes.append(read_probe(source, strict))
        except InputError as error:
            probes.append(Probe(str(source), None, notices=(Notice(str(error), failed=True),)))
    return probes


def _disagreement(pictures: Sequence[Picture]) -> Notice | None:
    photos = [path for path, labelled in pictures if not labelled]
    if 1 < len(photos) == len(pictures) <= MOST_COMPARED:
        from ..library.format import load_library
        from ..pipeline.sightings import check_photos_agree  # slow to import, and seldom needed

        try:
            check_photos_agree(photos, load_library())
        except InputError as error:
            return Notice(str(error), failed=True)
    return None


def _only_face(picture: Picture, hurried: bool) -> tuple[Pyramid, Placement]:
    path, labelled = picture
    photo = read_photo(path)
    pyramid = Pyramid(photo.pixels)
    if labelled:
        return pyramid, labelled
    face = main_face(photo, pyramid, hurried)
    if not face.found:
        raise InputError(f"{path}: no face found")
    if face.contested:
        raise InputError(none_stands_out(photo.name, face.contested))
    return pyramid, face.placement
