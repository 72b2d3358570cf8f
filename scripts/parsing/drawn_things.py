"""Things drawn in front of a face: bars, blobs, microphones, fingers and strands of hair."""

import numpy as np

from face_from_photo.core.arrays import Floats
from face_from_photo.core.vision.labels import FACE, Label

from .canvas import Canvas, any_colour, clouds
from .targets import Any

BLACK = np.zeros(3, np.float32)


def draw_thing(canvas: Canvas, random: np.random.Generator, texture: Floats) -> None:
    """`texture` is a picture of the canvas's size that shows nobody."""
    if (place := _place_on(canvas, random, [*FACE, Any.FACE])) is None:
        return
    size, mm = len(canvas.targets), canvas.pixels_per_mm
    way, softness = _way(random.uniform(0, 2 * np.pi)), random.uniform(0.3, 1.2)
    match random.integers(4):
        case 0:
            along, aside = (
                way * random.uniform(15, 90) * mm,
                way[::-1] * [1, -1] * random.uniform(3, 22) * mm,
            )
            corners = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]]) @ [along, aside]
            alpha = canvas.areas([place + corners], softness)
        case 1:
            angles = np.linspace(0, 2 * np.pi, random.integers(5, 30), endpoint=False)
            radii = (
                random.uniform(10, 45, 2) * mm * (1 + 0.15 * random.normal(size=(len(angles), 1)))
            )
            alpha = canvas.areas([place + _way(angles).T * radii], softness)
        case 2:
            way = _way(random.uniform(0.2, 0.8) * np.pi)
            stem = canvas.lines(
                [np.array([place, place + 200 * mm * way])], random.uniform(5, 28) * mm, softness
            )
            alpha = np.maximum(
                stem,
                canvas.lines([np.array([place, place])], random.uniform(25, 55) * mm, softness),
            )
        case _:
            curve = (
                place + np.cumsum(way * 25 + random.normal(0, 9, (6, 2)), 0) * mm - way * 50 * mm
            )
            alpha = canvas.lines([curve], random.uniform(4, 16) * mm, softness)
    shading = 1 + random.choice([0, 0.1, 0.25]) * clouds(random, size, random.integers(4, 50))
    _shadow(canvas, random, alpha)
    canvas.paint(
        alpha, texture if random.random() < 0.35 else any_colour(random) * shading, Label.OCCLUDER
    )


def draw_cut_out(
    canvas: Canvas, random: np.random.Generator, alpha: Floats, colours: Floats, target: int
) -> None:
    """Another photo's hand, microphone or hat, already in place."""
    _shadow(canvas, random, alpha)
    canvas.paint(alpha, colours, target)


def draw_strands(canvas: Canvas, random: np.random.Generator) -> None:
    """A lock of the person's own hair, falling across the face."""
    hair, face = canvas.targets == Label.HAIR, np.isin(canvas.targets, [*FACE, Any.FACE])
    if hair.sum() < 200 or (place := _place_on(canvas, random, [*FACE, Any.FACE])) is None:
        return
    mm, roots = canvas.pixels_per_mm, np.argwhere(hair)[::7, ::-1]
    root = roots[np.linalg.norm(roots - place + [0, 60 * mm], axis=1).argmin()]
    along = np.linspace(0, 1, 12)[:, None]
    curve = root + (place - root) * along + np.sin(np.pi * along) * random.normal(0, 10 * mm, 2)
    fan = random.uniform(1, 7) * mm
    strands = [
        (curve + random.normal(0, fan, 2) * (0.5 + along))[: random.integers(7, 13)]
        for _ in range(random.integers(3, 25))
    ]
    alpha = canvas.lines(strands, random.uniform(0.4, 1.2) * mm, 0.6) * face
    canvas.paint(alpha, canvas.colours[hair][::7].mean(0), Label.HAIR)


def _place_on(canvas: Canvas, random: np.random.Generator, targets: list[int]) -> Floats | None:
    places = np.argwhere(np.isin(canvas.targets[::4, ::4], targets))
    return 4.0 * random.choice(places)[::-1] if len(places) else None


def _way(angle: Floats | float) -> Floats:
    return np.array([np.cos(angle), np.sin(angle)])


def _shadow(canvas: Canvas, random: np.random.Generator, alpha: Floats) -> None:
    if random.random() < 0.5:
        fallen = np.roll(alpha, random.integers(-2, 6, 2), (0, 1))
        canvas.paint(fallen * random.uniform(0.1, 0.4), BLACK)
