"""Photos of known people, as they are and as another light or camera would have shown them."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from face_from_photo.core.arrays import Floats, Pixels
from face_from_photo.core.colour import to_linear, to_srgb
from face_from_photo.core.geometry.mesh import unit, vertex_normals
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import load_library
from face_from_photo.core.pipeline.photo_set.appearance import Appearance, describe
from face_from_photo.core.pipeline.photo_set.face_map import UsualFace, cut_head
from face_from_photo.core.shape.fit import first_pose
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.face_mesh import read_face
from face_from_photo.core.vision.faces import choose_face
from face_from_photo.core.vision.masks import spread
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.sighting import Sighting
from face_from_photo.core.vision.windows import Pyramid

COARSER = 4  # light is worked out on a picture this many times smaller
FACE_WIDTHS = (70, 300)  # pixels: how few another day's camera may have across the face's window


@dataclass(frozen=True)
class Change:
    """How much a photo is altered. All but `lamp` are deviations of a logarithm."""

    lamp: float  # the most of the light that comes from one direction
    lamp_tint: float
    exposure: float  # of the person against the backdrop
    tint: float
    contrast: float = 0.0
    reduced: bool = False


CHANGES = {
    "as taken": None,
    # Somebody who turns their head by a window, before a camera that sets itself.
    "same sitting": Change(lamp=0.6, lamp_tint=0.06, exposure=0.12, tint=0.015),
    "another day": Change(0.9, 0.15, exposure=0.4, tint=0.12, contrast=0.2, reduced=True),
}


@dataclass(frozen=True, eq=False)
class Example:
    source: str  # the data set
    person: str
    photo: str
    change: str
    appearance: Appearance


def sight(path: Path) -> Sighting:
    photo = read_photo(path)
    return Sighting(photo, choose_face(photo))


def usual_face() -> UsualFace:
    library = load_library()
    landmarks = library.landmarks.on(library.mean).astype(float)
    return UsualFace((landmarks + landmarks[lm.MIRROR[: lm.MESH_COUNT]] * [-1, 1, 1]) / 2)


def examples_of(
    sighting: Sighting, source: str, person: str, changes: Iterable[str], usual: UsualFace
) -> list[Example]:
    photo = Path(sighting.photo.name).stem
    random = np.random.default_rng(zlib.crc32(f"{source}/{person}/{photo}".encode()))
    examples = []
    for name in changes:
        seen = altered(sighting, change, usual, random) if (change := CHANGES[name]) else sighting
        examples.append(Example(source, person, photo, name, describe(seen, usual)))
    return examples


def altered(
    sighting: Sighting, change: Change, usual: UsualFace, random: np.random.Generator
) -> Sighting:
    pixels, face = sighting.photo.pixels, sighting.face
    gains = cv2.resize(_gains(sighting, change, usual, random), pixels.shape[1::-1])
    light = to_linear(pixels) * gains
    if change.contrast:
        middle = light.mean()
        light = middle * (light / middle) ** np.exp(random.normal(0, change.contrast))
    pixels = to_srgb(light)
    if change.reduced:
        pixels = _reduced(pixels, np.exp(random.uniform(*np.log(FACE_WIDTHS))) / face.window.side)
    face = face if face.is_turned else read_face(Pyramid(pixels), face.window)
    return Sighting(replace(sighting.photo, pixels=pixels), face)


def _gains(
    sighting: Sighting, change: Change, usual: UsualFace, random: np.random.Generator
) -> Floats:
    """A small picture of how many times brighter a lamp makes the mean head and its surround."""
    library, (height, width) = load_library(), sighting.photo.pixels.shape[:2]
    size = width // COARSER, height // COARSER
    camera = first_pose(library, sighting).camera.cropped(np.zeros(2), 1 / COARSER, size)
    seen = rasterise(camera.project(library.mean), library.skin, size)
    normals = vertex_normals(library.mean, library.skin) @ camera.rotation.T
    covered = seen.image(np.ones(len(seen.pixels), np.float32))
    normals = spread(seen.image(seen.interpolate(normals, library.skin)), covered)
    # From either side or above, and never from behind.
    lamp = unit(np.array([random.normal(), random.normal(-0.3, 0.4), -random.uniform(0.3, 1)]))
    lit = np.maximum(normals @ lamp, 0)[..., None]
    lit = lit / (np.average(lit[..., 0], weights=covered) + 0.05)
    share = random.uniform(0, change.lamp)
    gains = 1 - share + share * lit * _tint(change.lamp_tint, random)
    gains = gains * _tint(change.tint, random) * np.exp(random.normal(0, change.exposure))
    head = cut_head(sighting, usual)
    places = (np.indices(size[::-1]).transpose(1, 2, 0)[..., ::-1] + 0.5) * COARSER
    person = head.at(head.person, places)[..., None] if not change.reduced else 1
    return (1 + (gains - 1) * person).astype(np.float32)


def _tint(deviation: float, random: np.random.Generator) -> Floats:
    """Mostly from warm to cold, and a third as much from green to magenta."""
    warm, green = random.normal(0, deviation, 2)
    return np.exp([warm, green / 3, -warm])


def _reduced(pixels: Pixels, share: float) -> Pixels:
    if share >= 1:
        return pixels
    small = cv2.resize(pixels, None, None, share, share, cv2.INTER_AREA)
    return cv2.resize(small, pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def read_examples(data: Path) -> tuple[list[Example], UsualFace]:
    """From the folders london/, orl/ and congress/. It takes about five minutes of one core."""
    london, usual = (sight(path) for path in sorted(data.glob("london/*/*.jpg"))), usual_face()
    examples = []
    for one in london:
        examples += examples_of(one, "london", Path(one.photo.name).parent.name, CHANGES, usual)
    for path in sorted(data.glob("orl/*/*.pgm")):
        examples += examples_of(sight(path), "orl", path.parent.name, ["as taken"], usual)
    for path in sorted(data.glob("congress/*.jpg")):
        changes = ["as taken", "another day"]
        examples += examples_of(sight(path), "congress", path.stem, changes, usual)
    return examples, usual
