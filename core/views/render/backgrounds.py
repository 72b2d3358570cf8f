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


def open_backdrop(options: ViewOptions, photo: Path | Pixels) -> Backdrop:
    """`photo` is the person's, as a file or as pixels."""
    side = 3 * max(options.frame)
    if isinstance(options.background, Path):
        return partial(_from_folder, background_files(options.background), side)
    if colour := options.background_colour:
        return lambda size, _: _filled(size, np.frombuffer(colour, np.uint8))
    if options.background == "photo":
        pixels = read_photo(photo).pixels if isinstance(photo, Path) else photo
        return partial(_crop, _without_people(_reduced(pixels, min(side, 512))))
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
    side = 96
    wash = _colours(4, rng).reshape(2, 2, 3)
    canvas = cv2.resize(wash, (side, side), interpolation=cv2.INTER_LINEAR)
    for colour in _colours(int(rng.integers(0, 9)), rng).tolist():
        x, y, across, down, angle, kind = rng.random(6).tolist()
        box = (x * side, y * side), (4 + across**2 * side, 4 + down**2 * 2 * side), angle * 180
        if kind < 0.3:
            cv2.ellipse(canvas, box, colour, -1)
        else:
            corners = cv2.boxPoints((*box[:2], box[2] if kind < 0.5 else angle * 10 - 5))
            cv2.fillConvexPoly(canvas, corners.astype(np.int32), colour)
    grain = int(rng.integers(3, 40))
    mottle = 1 + rng.standard_normal((grain, grain), np.float32) * np.float32(rng.uniform(0, 0.15))
    canvas = cv2.GaussianBlur(canvas, (0, 0), rng.uniform(0.6, 3))
    light = cv2.resize(to_linear(np.asarray(canvas, np.uint8)), size)
    return light * cv2.resize(mottle, size, interpolation=cv2.INTER_CUBIC)[..., None]


def _colours(count: int, rng: np.random.Generator) -> Pixels:
    """(count, 3) of any brightness, and mostly as dull as walls and streets are."""
    grey, vividness = rng.uniform(25, 235, (count, 1)), 70 * rng.random((count, 1)) ** 2
    return (grey + vividness * rng.uniform(-1, 1, (count, 3))).clip(0, 255).astype(np.uint8)


def _filled(size: Size, colour: Pixels) -> Floats:
    return np.tile(to_linear(colour), (size[1], size[0], 1))


def _from_folder(files: Sequence[Path], side: int, size: Size, rng: np.random.Generator) -> Floats:
    return _crop(_reader(side)(files[rng.integers(len(files))]), size, rng)


@lru_cache(1)
def _reader(side: int) -> Callable[[Path], Pixels]:
    kept = max(1, int(CACHE_BYTES / (5 * side**2)))
    return lru_cache(kept)(lambda path: _reduced(read_photo(path).pixels, side))


def _reduced(pixels: Pixels, side: int) -> Pixels:
    """With the shorter side at most `side`."""
    zoom = min(1.0, side / min(pixels.shape[:2]))
    small = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return np.asarray(small, np.uint8)


def _without_people(pixels: Pixels) -> Pixels:
    margin = np.ones((max(pixels.shape) // 20 + 1,) * 2, np.uint8)
    hole = cv2.dilate((person_mask(pixels) > 0.2).astype(np.uint8), margin)
    if hole.all():
        return np.full_like(pixels, 128)
    filled = cv2.inpaint(pixels, hole, 3, cv2.INPAINT_TELEA)
    smooth = cv2.GaussianBlur(filled, (0, 0), len(margin) / 2)
    return np.where(hole[..., None], smooth, pixels).astype(np.uint8)


def _crop(pixels: Pixels, size: Size, rng: np.random.Generator) -> Floats:
    whole = np.array(pixels.shape[1::-1])
    part = np.ceil(np.multiply(size, (whole / size).min() * rng.uniform(0.4, 0.999))).astype(int)
    x, y = rng.integers(whole - part + 1)
    window = to_linear(pixels[y : y + part[1], x : x + part[0]])
    method = cv2.INTER_AREA if part[0] > size[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(window, size, interpolation=method), np.float32)
