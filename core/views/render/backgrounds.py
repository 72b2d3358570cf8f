"""What is behind the head. Only "photo" has anything to do with the person."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from ...arrays import Floats, Pixels
from ...colour import to_linear
from ...errors import InputError
from ...people import photos_in
from ...vision.person import person_mask
from ...vision.photo import read_photo
from ..dataset.layout import check_outside_datasets
from ..settings import ViewOptions

Size = tuple[int, int]
Backdrop = Callable[[Size, np.random.Generator], Floats]  # gives (height, width, 3) linear light

CACHE_BYTES = 200e6  # for a folder's pictures, in each worker
BYTES_PER_SQUARE_SIDE = 5  # three channels of a picture that is up to 5:3
CROP_SHARE = (0.4, 0.999)  # of the largest crop that fits; under 1, so that rounding up still fits
SOURCE_ZOOM = 3  # a picture is kept this much larger than a view, so the smallest crop is sharp

PHOTO_SIDE = 512  # the most for a person's own photo, as painting them out is slow
PERSON_LEVEL = 0.2  # of the person mask; low, since a doubtful pixel had better be painted out
PERSON_MARGIN = 20  # the hole is widened by the photo's longer side over this, to take stray hair
INPAINT_RADIUS = 3  # pixels
MID_GREY = 128

# The procedural background. A pair is the range of an even draw. All are chosen, not measured.
CANVAS = 96  # pixels; it is out of focus, so a larger canvas would show no more
MOST_SHAPES = 8
THINNEST = 4  # pixels of the canvas, so that a shape outlasts the blur
ELLIPSE_SHARE, SLANTED_SHARE = 0.3, 0.2  # the other shapes stand upright, as doors and shelves do
UPRIGHT_LEAN = 5  # degrees, either way
DEFOCUS = (0.6, 3.0)  # the deviation in pixels of the canvas
MOTTLE_CELLS = (3, 39)  # across the picture
MOTTLE_DEPTH = (0.0, 0.15)  # the deviation, as a share of the light
GREYS = (25, 235)  # sRGB codes, which leave room for some colour at both ends
MOST_VIVID = 70  # sRGB codes by which a channel may differ from the grey


def open_backdrop(options: ViewOptions, photo: Path | Pixels) -> Backdrop:
    """`photo` is the person's, as a file or as pixels."""
    side = SOURCE_ZOOM * max(options.frame)
    if isinstance(options.background, Path):
        return partial(_from_folder, background_files(options.background), side)
    if colour := options.background_colour:
        return lambda size, _: _filled(size, np.frombuffer(colour, np.uint8))
    if options.background == "photo":
        pixels = read_photo(photo).pixels if isinstance(photo, Path) else photo
        return partial(_crop, _without_people(_reduced(pixels, min(side, PHOTO_SIDE))))
    if options.background == "plain":
        return lambda size, rng: _filled(size, _colours(1, rng)[0])
    return procedural


def background_files(folder: Path) -> list[Path]:
    if not (files := photos_in(folder)):
        raise InputError(f"{folder}: the folder holds no pictures for backgrounds")
    for file in files:
        check_outside_datasets(file)
    return files


def procedural(size: Size, rng: np.random.Generator) -> Floats:
    """A room out of focus: a wash of colour, edges and blobs, and mottling."""
    wash = _colours(4, rng).reshape(2, 2, 3)
    canvas = cv2.resize(wash, (CANVAS, CANVAS), interpolation=cv2.INTER_LINEAR)
    for colour in _colours(int(rng.integers(0, MOST_SHAPES, endpoint=True)), rng).tolist():
        x, y, across, down, turned, kind = rng.random(6).tolist()
        # Squaring makes most shapes thin. They may be twice as tall as the canvas.
        extent = THINNEST + across**2 * CANVAS, THINNEST + down**2 * 2 * CANVAS
        is_upright = kind >= ELLIPSE_SHARE + SLANTED_SHARE
        angle = (2 * turned - 1) * UPRIGHT_LEAN if is_upright else turned * 180
        box = (x * CANVAS, y * CANVAS), extent, angle
        if kind < ELLIPSE_SHARE:
            cv2.ellipse(canvas, box, colour, -1)
        else:
            cv2.fillConvexPoly(canvas, cv2.boxPoints(box).astype(np.int32), colour)
    cells = int(rng.integers(*MOTTLE_CELLS, endpoint=True))
    noise = rng.standard_normal((cells, cells), np.float32)
    mottle = 1 + noise * np.float32(rng.uniform(*MOTTLE_DEPTH))
    canvas = cv2.GaussianBlur(canvas, (0, 0), rng.uniform(*DEFOCUS))
    light = cv2.resize(to_linear(np.asarray(canvas, np.uint8)), size)
    return light * cv2.resize(mottle, size, interpolation=cv2.INTER_CUBIC)[..., None]


def _colours(count: int, rng: np.random.Generator) -> Pixels:
    """(count, 3) of any brightness, and mostly as dull as walls and streets are."""
    grey, vividness = rng.uniform(*GREYS, (count, 1)), MOST_VIVID * rng.random((count, 1)) ** 2
    return (grey + vividness * rng.uniform(-1, 1, (count, 3))).clip(0, 255).astype(np.uint8)


def _filled(size: Size, colour: Pixels) -> Floats:
    return np.tile(to_linear(colour), (size[1], size[0], 1))


def _from_folder(files: Sequence[Path], side: int, size: Size, rng: np.random.Generator) -> Floats:
    return _crop(_reader(side)(files[rng.integers(len(files))]), size, rng)


@lru_cache(1)
def _reader(side: int) -> Callable[[Path], Pixels]:
    """Reads a picture at its reduced size, and remembers as many as CACHE_BYTES hold."""
    kept = max(1, int(CACHE_BYTES / (BYTES_PER_SQUARE_SIDE * side**2)))
    return lru_cache(kept)(lambda path: _reduced(read_photo(path).pixels, side))


def _reduced(pixels: Pixels, side: int) -> Pixels:
    """With the shorter side at most `side`."""
    zoom = min(1.0, side / min(pixels.shape[:2]))
    small = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.uint8)


def _without_people(pixels: Pixels) -> Pixels:
    margin = np.ones((max(pixels.shape) // PERSON_MARGIN + 1,) * 2, np.uint8)
    hole = cv2.dilate((person_mask(pixels) > PERSON_LEVEL).astype(np.uint8), margin)
    if hole.all():
        return np.full_like(pixels, MID_GREY)
    filled = cv2.inpaint(pixels, hole, INPAINT_RADIUS, cv2.INPAINT_TELEA)
    smooth = cv2.GaussianBlur(filled, (0, 0), len(margin) / 2)
    return np.where(hole[..., None], smooth, pixels).astype(np.uint8)


def _crop(pixels: Pixels, size: Size, rng: np.random.Generator) -> Floats:
    """A random part of the picture, of the shape of `size` and resized to it."""
    whole = np.array(pixels.shape[1::-1])
    part = np.ceil(np.multiply(size, (whole / size).min() * rng.uniform(*CROP_SHARE))).astype(int)
    x, y = rng.integers(whole - part + 1)
    window = to_linear(pixels[y : y + part[1], x : x + part[0]])
    method = cv2.INTER_AREA if part[0] > size[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(window, size, interpolation=method), np.float32)
