"""Measure how true the skin's colour is, on the London set.

    python scripts/benchmarks/skin_colour.py LONDON [--people N] [--sheet FILE] [TEST ...]

Each test but `tone` spoils a front photo, and compares its head with the clean photo's: the mean
CIE76 difference over the face, from the front in even light, without glasses. `tone` compares the
skin of the clean photo's head with the photo itself, for each of the set's ethnic groups.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from face_from_photo.core.arrays import Floats, Mask, Pixels
from face_from_photo.core.geometry.camera import FRONT, Camera
from face_from_photo.core.geometry.mesh import flipped
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.head import Head
from face_from_photo.core.library.format import load_library
from face_from_photo.core.material import ALBEDO
from face_from_photo.core.options import HeadOptions
from face_from_photo.core.pipeline.reconstruct import head_from
from face_from_photo.core.pipeline.sightings import find_sightings
from face_from_photo.core.ramp import Ramp
from face_from_photo.core.views.dataset.sheet import contact_sheet, evenly
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.masks import filled
from face_from_photo.core.vision.photo import Photo, read_photo

OPTIONS = HeadOptions(atlas_size=1024, hair=0, glasses="none", headwear="none")
SIDE, WIDTH, DISTANCE = 256, 0.24, 1.2  # the drawn picture's pixels and metres, and how far away
CAMERA = Camera(
    FRONT, np.array([0, 0, DISTANCE]), SIDE * DISTANCE / WIDTH, np.full(2, SIDE / 2), (SIDE, SIDE)
)
# Landmarks on skin that faces the lamps and that neither hair nor a beard covers: on both cheeks,
# and above the nose. The tone is read within this share of the pupils' distance from them.
TONE_SPOTS, TONE_RADIUS = [50, 101, 118, 280, 330, 347, lm.BETWEEN_BROWS, 151], 0.1
SHADOW_DEPTH = (0.48, 0.46, 0.42)  # the share of each code that it takes

Spoil = Callable[[Pixels, Floats], Pixels]  # of a photo and its (478, 2) landmarks


def sunglasses(pixels: Pixels, points: Floats) -> Pixels:
    spoiled, apart = pixels.copy(), _pupils_apart(points)
    pupils, sides = (points[pair].round().astype(int) for pair in (lm.PUPILS, lm.FACE_SIDES))
    for pupil, side in zip(pupils, sides, strict=True):
        for end in (pupils.mean(0).astype(int), side):
            cv2.line(spoiled, pupil, (end[0], pupil[1] - 4), (12, 12, 12), round(0.07 * apart))
    for x, y in pupils:
        centre, axes = (x, y + round(0.05 * apart)), (round(0.44 * apart), round(0.33 * apart))
        cv2.ellipse(spoiled, centre, axes, 0, 0, 360, (22, 20, 24), -1, cv2.LINE_AA)
    return spoiled


def bar(pixels: Pixels, points: Floats) -> Pixels:
    """Upright over the left cheek, from below the eye to past the jaw."""
    (x, y), apart = points[425], _pupils_apart(points)
    corners = (np.array([[-0.12, -0.35], [0.12, 1.3]]) * apart + (x, y)).round().astype(int)
    return cv2.rectangle(pixels.copy(), *corners, (40, 70, 200), -1)


def shadow(pixels: Pixels, points: Floats) -> Pixels:
    """A hard one, as of a brim in the sun, slanting across the nose and lit by the sky."""
    y, x = np.indices(pixels.shape[:2]) - points[lm.MID_NOSE, ::-1, None, None]
    return (pixels * (1 - Ramp(1.5, -1.5)(y + 0.6 * x)[..., None] * SHADOW_DEPTH)).astype(np.uint8)


def cast(*gains: float) -> Spoil:
    return lambda pixels, _: cv2.transform(pixels, np.diag(gains))


SPOILS: dict[str, Spoil] = {
    "sunglasses": sunglasses,
    "bar": bar,
    "shadow": shadow,
    "dim-warm": cast(0.74, 0.62, 0.48),
    "cool": cast(0.8, 0.92, 1.05),
    "green": cast(0.85, 0.97, 0.8),
    "overexposed": cast(1.3, 1.3, 1.3),
}


def head_of(pixels: Pixels) -> tuple[Head, Floats]:
    """With the photo's (478, 2) landmarks."""
    sightings = find_sightings([Photo("", pixels)], load_library())
    return head_from(sightings, load_library(), OPTIONS), sightings[0].face.points[:, :2]


def in_even_light(head: Head) -> Pixels:
    """The albedo of the skin's mesh, from the front."""
    topology, atlas = head.topology, head.maps[ALBEDO]
    fragments = rasterise(CAMERA.project(head.posed()), topology.triangles, CAMERA.size)
    texels = flipped(topology.uv) * len(atlas) - 0.5
    texels = fragments.image(fragments.interpolate(texels, topology.triangle_corners))
    return cv2.remap(atlas, texels, None, cv2.INTER_LINEAR)


def drawn_points(head: Head) -> Floats:
    """(468, 2) the landmarks in that picture."""
    return CAMERA.project(load_library().landmarks.on(head.posed()))[:, :2]


def lab(pixels: Pixels) -> Floats:
    return cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def tone(pixels: Pixels, points: Floats) -> Floats:
    """(3,) the median Lab of the lit skin."""
    spots = np.zeros(pixels.shape[:2], np.uint8)
    for spot in points[TONE_SPOTS].astype(int):
        cv2.circle(spots, spot, round(TONE_RADIUS * _pupils_apart(points)), 1, -1)
    return np.median(lab(pixels)[spots > 0], axis=0)


def _pupils_apart(points: Floats) -> float:
    right, left = (points[side[lm.RIGHT_EYE]].mean(0) for side in lm.SIDES)
    return float(np.linalg.norm(right - left))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("london", type=Path)
    parser.add_argument("tests", nargs="*", default=["tone", *SPOILS])
    parser.add_argument("--people", type=int, default=51, help="how many, from all the groups")
    parser.add_argument("--sheet", type=Path, help="a picture to write, with a row for each person")
    arguments = parser.parse_intermixed_args()
    with (arguments.london / "info.csv").open() as file:
        groups = {row["face_id"]: row["face_eth"].split("/")[0] for row in csv.DictReader(file)}
    spoils = {name: SPOILS[name] for name in arguments.tests if name != "tone"}
    moves, misses, pictures = defaultdict(list), defaultdict(list), []
    for person in evenly(sorted(groups, key=groups.__getitem__), arguments.people):
        pixels = read_photo(arguments.london / person / "neutral_front.jpg").pixels
        head, points = head_of(pixels)
        clean = in_even_light(head)
        face: Mask = filled(drawn_points(head)[lm.OUTLINE], CAMERA.size)
        moves[groups[person]].append(tone(clean, drawn_points(head)) - tone(pixels, points))
        pictures += [cv2.resize(pixels, CAMERA.size, interpolation=cv2.INTER_AREA), clean]
        for name, spoil in spoils.items():
            pictures.append(in_even_light(head_of(spoil(pixels, points))[0]))
            misses[name].append(np.linalg.norm(lab(pictures[-1]) - lab(clean), axis=2)[face].mean())
    for name, values in misses.items():
        print(f"{name}: {np.mean(values):.1f} (most {np.max(values):.1f})")
    for group, rows in moves.items() if "tone" in arguments.tests else ():
        mean, each = np.mean(rows, axis=0), np.linalg.norm(rows, axis=1)
        print(
            f"{group}, {len(rows)} people: the tone moves by {each.mean():.1f} (most "
            f"{each.max():.1f}); in L, a and b by {mean[0]:+.1f}, {mean[1]:+.1f}, {mean[2]:+.1f}"
        )
    if arguments.sheet:
        Image.fromarray(contact_sheet(pictures, 2 + len(spoils))).save(arguments.sheet)


if __name__ == "__main__":
    main()
