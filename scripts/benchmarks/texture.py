"""Measure the texture on the London set.

    python scripts/benchmarks/texture.py LONDON [--every N] [TEST ...]

The tests are likeness, background, light and identity. It needs dlib; see independent.py.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from independent import describe

# isort: split
import cv2
import numpy as np

from face_from_photo.core.arrays import Floats, Pixels
from face_from_photo.core.colour import LUMINANCE, to_linear, to_srgb
from face_from_photo.core.geometry.alignment import smoothstep
from face_from_photo.core.geometry.camera import Camera
from face_from_photo.core.geometry.mesh import flipped
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.head import Head
from face_from_photo.core.library.format import load_library
from face_from_photo.core.options import Adjustments
from face_from_photo.core.pipeline.reconstruct import fit_to, texture_head
from face_from_photo.core.pipeline.sightings import find_sightings
from face_from_photo.core.pipeline.stored_fit import Fit
from face_from_photo.core.views.dataset.sheet import PORTRAIT, portraits
from face_from_photo.core.views.redraw import redraw
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.masks import filled, spread
from face_from_photo.core.vision.photo import Photo, read_photo
from face_from_photo.core.vision.sighting import Sighting

# No skin, lip or hair has these hues, so whatever takes one on can be counted.
BACKDROPS = {
    "green": (40, 190, 60),
    "blue": (40, 70, 210),
    "cyan": (60, 200, 210),
    "dark green": (10, 80, 25),
}
TINTED = 20  # codes by which green or blue then exceeds red
CHEEKS = (205, 425)  # landmarks, right and left


@dataclass(frozen=True, eq=False)
class Subject:
    pixels: Pixels

    @cached_property
    def sightings(self) -> list[Sighting]:
        return find_sightings([Photo("", self.pixels)], load_library())

    @cached_property
    def fit(self) -> tuple[Fit, Adjustments]:
        return fit_to(self.sightings, load_library())

    @cached_property
    def head(self) -> Head:
        return texture_head(*self.fit)

    @property
    def points(self) -> Floats:
        return self.sightings[0].face.points[:, :2]

    @property
    def camera(self) -> Camera:
        """Of the whole photo, where the head keeps that of its own part."""
        return self.fit[0].estimate.poses[0].camera

    def redrawn(self) -> Pixels:
        """The whole head over its photo, as `--redraw` draws it."""
        drawing = next(redraw(self.head)).pixels
        alpha = drawing[..., 3] / np.float32(255)
        return cv2.blendLinear(drawing[..., :3].copy(), self.pixels, alpha, 1 - alpha)

    def drawn_back(self, atlas: Pixels) -> Pixels:
        """The skin's mesh over its photo, unlit, with nine samples a pixel."""
        topology, (width, height) = self.head.topology, self.camera.size
        fine = self.camera.cropped(np.zeros(2), 3, (3 * width, 3 * height))
        fragments = rasterise(fine.project(self.head.posed()), topology.triangles, fine.size)
        texels = flipped(topology.uv) * len(atlas) - 0.5
        texels = fragments.image(fragments.interpolate(texels, topology.triangle_corners))
        canvas = cv2.resize(self.pixels, fine.size, interpolation=cv2.INTER_NEAREST)
        canvas.reshape(-1, 3)[fragments.pixels] = cv2.remap(
            atlas, texels, None, cv2.INTER_LINEAR
        ).reshape(-1, 3)[fragments.pixels]
        return cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA)


def front(person: Path, mood: str = "neutral") -> Subject:
    return Subject(read_photo(person / f"{mood}_front.jpg").pixels)


def ssim(one: Pixels, other: Pixels) -> Floats:
    """The map of Wang et al. (2004), on grey."""
    a, b = (cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(float) for picture in (one, other))
    ma, mb, aa, bb, ab = (cv2.GaussianBlur(x, (11, 11), 1.5) for x in (a, b, a * a, b * b, a * b))
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    return (
        (2 * ma * mb + c1)
        * (2 * (ab - ma * mb) + c2)
        / ((ma**2 + mb**2 + c1) * (aa - ma**2 + bb - mb**2 + c2))
    )


def likeness(people: list[Path]) -> None:
    for mood in ("neutral", "smiling"):
        rows = []
        for subject in (front(person, mood) for person in people):
            drawn = subject.redrawn()
            face = filled(subject.points[lm.OUTLINE] - 0.5, subject.camera.size)
            misses = np.linalg.norm(Subject(drawn).points - subject.points, axis=1)
            rows.append(
                (
                    ssim(drawn, subject.pixels)[face].mean(),
                    100
                    * misses.mean()
                    / np.linalg.norm(np.diff(subject.points[lm.PUPILS], axis=0)),
                )
            )
        scores, misses = np.array(rows).T
        print(
            f"{mood}: SSIM {scores.mean():.3f} (least {scores.min():.3f}), "
            f"landmarks {misses.mean():.2f} % of the pupils' distance (most {misses.max():.2f})"
        )


def background(people: list[Path]) -> None:
    random, shares = np.random.default_rng(0), {name: [] for name in [*BACKDROPS, "clutter"]}
    for subject in map(front, people):
        # The studio's wall is smooth, so it is cut out by its colour and not by the product's mask.
        light, edge = to_linear(subject.pixels), np.zeros(subject.pixels.shape[:2])
        edge[:12], edge[:420, :110], edge[:420, -110:] = 1, 1, 1
        wall = spread(light, edge)
        like_wall = smoothstep(0.6, 0.2, abs(light / wall - 1).max(2))
        pieces = cv2.connectedComponents((like_wall > 0.3).astype(np.uint8))[1]
        open_wall = cv2.dilate((pieces == pieces[0, 0]).astype(np.uint8), np.ones((3, 3), np.uint8))
        share = (like_wall * open_wall * ~filled(subject.points[lm.OUTLINE], edge.shape[::-1]))[
            ..., None
        ]
        clutter = np.full_like(subject.pixels, BACKDROPS["blue"])
        for x, y, radius, hue, shade in random.uniform(0, [675, 675, 45, 4, 1], (900, 5)):
            colour = np.multiply(list(BACKDROPS.values())[int(hue)], 0.5 + 0.7 * shade)
            cv2.circle(clutter, (int(x), int(y)), int(radius), colour.tolist(), -1)
        walls = {name: np.array(colour, np.uint8) for name, colour in BACKDROPS.items()} | {
            "clutter": clutter
        }
        for name, new in walls.items():
            head = Subject(to_srgb(light + share * (to_linear(new) - light))).head
            worst = max(_tinted(head.maps["albedo"]), _tinted(head.maps["lit"]))
            shares[name].append(max(0, worst - _tinted(subject.head.maps["lit"])))
    for name, values in shares.items():
        print(f"{name}: {np.mean(values):.4f} % of the atlas (most {np.max(values):.3f})")


def _tinted(atlas: Pixels) -> float:
    return 100 * float((atlas[..., 1:].max(2).astype(int) - atlas[..., 0] > TINTED).mean())


def light(people: list[Path]) -> None:
    rows = []
    for number, plain in enumerate(map(front, people)):
        apart = float(np.linalg.norm(np.diff(plain.points[lm.PUPILS], axis=0)))
        y, x = np.mgrid[: plain.pixels.shape[0], : plain.pixels.shape[1]]
        across = (x - plain.points[lm.NOSE_TIP, 0]) / apart * (-1) ** number
        spots = plain.points[list(CHEEKS)][:: (-1) ** (number // 2)]
        away = [np.hypot(x - spot[0], y - spot[1]) / apart for spot in spots]
        gain = (0.75 + 0.55 * np.tanh(across / 0.5)) * (1 - 0.7 * smoothstep(0.04, 0.025, away[0]))
        lit = Subject(to_srgb(to_linear(plain.pixels) * gain[..., None]))
        row = []
        for picture in (lit.pixels, lit.drawn_back(lit.head.maps["albedo"])):
            grey = to_linear(picture) @ LUMINANCE
            cheeks = [grey[(one > 0.07) & (one < 0.2)].mean() for one in away]
            row += [
                abs(cheeks[0] - cheeks[1]) / np.mean(cheeks),
                *(
                    grey[one < 0.02].mean() / grey[(one > 0.06) & (one < 0.1)].mean()
                    for one in away
                ),
            ]
        rows.append(row)
    before, mole, other, after, mole_after, other_after = np.array(rows).T
    print(
        f"cheeks differ by {after.mean():.3f} of their mean, from {before.mean():.3f}: "
        f"{np.mean(after / before):.3f} (most {np.max(after / before):.3f})"
    )
    print(
        f"brightness over its surroundings: "
        f"the mole {mole_after.mean():.2f}, from {mole.mean():.2f}; "
        f"its mirror image {other_after.mean():.2f}, from {other.mean():.2f}"
    )


def identity(people: list[Path]) -> None:
    heads = [front(person) for person in people]
    fronts = np.array([describe(one.pixels) for one in heads])
    for side, yaw in (("left", -45), ("right", 45)):
        real = np.array(
            [describe(read_photo(one / f"neutral_{side}_3quarter.jpg").pixels) for one in people]
        )
        made = np.array(
            [describe(portraits(one.head, [(yaw, 0, PORTRAIT)], (450, 540))[0]) for one in heads]
        )
        for name, probes in (("the render", made), ("the front photo", fronts)):
            distances = np.linalg.norm(probes[:, None] - real, axis=2)
            right = (distances.argmin(1) == np.arange(len(people))).sum()
            print(
                f"{side}: {name} matches {right} of {len(people)}, "
                f"at a distance of {np.diag(distances).mean():.3f}"
            )


TESTS: dict[str, Callable[[list[Path]], None]] = {
    test.__name__: test for test in (likeness, background, light, identity)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("london", type=Path)
    parser.add_argument("tests", nargs="*", default=list(TESTS))
    parser.add_argument("--every", type=int, default=1, help="take every Nth person")
    arguments = parser.parse_intermixed_args()
    people = sorted(path.parent for path in arguments.london.glob("*/neutral_front.jpg"))
    for name in arguments.tests:
        TESTS[name](people[:: arguments.every])


if __name__ == "__main__":
    main()
