"""The face sets of the recognition benchmark: one photo of each person enrols, the rest probe."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from face_from_photo import api
from face_from_photo.core.arrays import Floats, Ints, Mask
from face_from_photo.core.people import photos_in
from face_from_photo.core.recognition.enrolment import enrol
from face_from_photo.core.recognition.evaluation import rates_by_rank, true_ranks
from face_from_photo.core.recognition.gallery import Crops, Gallery, gather, joined
from face_from_photo.core.recognition.model import fit_model
from face_from_photo.core.recognition.reading import read_probe
from face_from_photo.core.recognition.sources import people_in

TITLES = {"orl": "ORL", "umist": "UMIST", "london": "London"}
ATLAS = 1024  # what `render` takes at 112 px


@dataclass(frozen=True, eq=False)
class FaceSet:
    folder: Path
    jobs: int | None

    @property
    def title(self) -> str:
        return TITLES[self.folder.name]

    @cached_property
    def enrolled(self) -> dict[str, Path]:
        listing = self.folder / "enrol.txt"
        photos = sorted(self.folder.glob("*/neutral_front.jpg"))
        if listing.exists():
            photos = [self.folder / line for line in sorted(listing.read_text().split())]
        return {photo.parent.name: photo for photo in photos}

    @cached_property
    def photos(self) -> list[Path]:
        """The probes."""
        return [p for one in self.enrolled.values() for p in photos_in(one.parent) if p != one]

    @cached_property
    def truth(self) -> Ints:
        return np.array([list(self.enrolled).index(photo.parent.name) for photo in self.photos])

    @property
    def held_out(self) -> Mask:
        """The probes of every second person, on which no setting was chosen."""
        return self.truth % 2 == 1

    @cached_property
    def probes(self) -> Crops:
        return joined(read_probe(photo).crop for photo in self.photos)

    @cache  # noqa: B019  (the sets live as long as the program)
    def heads(self, likeness: float = 1.0) -> dict[str, api.Head]:
        options = api.HeadOptions(atlas_size=ATLAS, unattended=True, likeness=likeness)
        return {name: api.reconstruct([photo], options) for name, photo in self.enrolled.items()}

    def rendered(self, options: api.ViewOptions, likeness: float = 1.0) -> Gallery:
        """Through a dataset on disk, as `render` and `train` go."""
        with TemporaryDirectory() as folder:
            done = api.render_dataset(self.heads(likeness), Path(folder), options, jobs=self.jobs)
            assert not done.failures, done.failures
            gallery = enrol(Path(folder), people_in(Path(folder)), self.jobs).gallery
        assert gallery.names == tuple(self.enrolled)
        return gallery

    def scores(self, gallery: Gallery, method: str = "default") -> Floats:
        return fit_model(gallery, method).score(self.probes)

    def rates(self, scores: Floats, which: Mask | slice = slice(None)) -> Floats:
        """Per cent, by rank."""
        ranks = true_ranks(scores, self.truth)[which]
        return 100 * rates_by_rank(ranks, len(ranks), scores.shape[1])


def part_of(gallery: Gallery, views: int | None = None, people: Ints | None = None) -> Gallery:
    """The first views of some people. With the default cameras, a shorter run renders the same."""
    chosen = range(len(gallery.names)) if people is None else people
    own = {gallery.names[n]: np.flatnonzero(gallery.labels == n)[:views] for n in chosen}
    return gather({name: gallery.crops[which] for name, which in own.items()})
