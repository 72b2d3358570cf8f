"""Glasses drawn on a face, whose exact labels teach the frame from the lenses.

Lengths are millimetres, from between the eyes: across, down, and away from the viewer.
"""

import numpy as np

from face_from_photo.core.arrays import Floats
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.labels import Label

from .canvas import Canvas, any_colour, clouds
from .seeds import EYES_WIDTH

DARK_SHARE, METAL_SHARE, HALF_RIM_SHARE = 0.35, 0.4, 0.25
METALS = np.array([[190, 190, 195], [200, 170, 110], [90, 85, 80], [35, 30, 30]], np.float32)
ANGLES = np.linspace(0, 2 * np.pi, 41)  # from the outer side, over the top


def draw_glasses(canvas: Canvas, random: np.random.Generator) -> None:
    points = canvas.points
    right, left = points[lm.EYE_CORNERS]
    across = (left - right) / EYES_WIDTH
    scale = np.linalg.norm(across)
    down = points[lm.CHIN] - points[lm.FOREHEAD]
    down -= across * (down @ across) / scale**2
    down *= scale / np.linalg.norm(down)
    away = np.cross(across, down) / scale
    axes = np.array([across, down, away * np.sign(away[2])])[:, :2]

    def seen(places: Floats, side: int = 1) -> Floats:
        return (places * [side, 1, 1]) @ axes + (left + right)[:2] / 2

    dark, metal = random.random() < DARK_SHARE, random.random() < METAL_SHARE
    rim, softness = _rim(random, dark), random.uniform(0.3, 0.8)
    width = (random.uniform(0.7, 1.8) if metal else random.uniform(2, 6)) * scale
    drawn = rim[: len(rim) // 2 + 1] if random.random() < HALF_RIM_SHARE else rim
    inner, outer = rim[len(rim) // 2 - 3], rim[3]
    bridge = np.array([inner, [0, inner[1] - 2, inner[2] - 1], inner * [-1, 1, 1]])
    hinge = np.array([max(outer[0] + 5, 67), outer[1], outer[2] + 3])
    lines = [seen(drawn, -1), seen(drawn), seen(bridge)]
    for side in (-1, 1):
        # The far temple goes behind the head, and the near one runs back to the ear.
        reach = 85 if side * across[2] < 0.1 * scale else 8
        lines.append(seen(np.array([outer, hinge, hinge + np.array([5, 2, reach])]), side))
    frame = canvas.lines(lines, width, softness)
    lenses = canvas.areas([seen(rim, -1), seen(rim)], softness)

    size, black = len(frame), np.zeros(3, np.float32)
    fallen = random.uniform(1, 7) * axes[1]
    canvas.paint(
        canvas.lines([one + fallen for one in lines], width, 1.5) * random.uniform(0, 0.4), black
    )
    if dark:
        tint = any_colour(random) * random.choice([0.1, 0.25, 0.8], p=[0.5, 0.35, 0.15])
        mirrored = tint + random.uniform(0, 22) * clouds(random, size, random.integers(4, 40))
        canvas.paint(lenses * min(1, random.uniform(0.72, 1.3)), mirrored)
    else:
        glare = (clouds(random, size, 24)[..., 0] - random.uniform(0.8, 3)).clip(0, 0.6)
        canvas.paint(lenses * glare, np.full(3, 240, np.float32))
        canvas.paint(lenses * random.uniform(0, 0.15), any_colour(random))
    canvas.mark(lenses > 0.5, Label.DARK_LENS if dark else Label.LENS)
    colour = random.choice(METALS) if metal else any_colour(random) * random.choice([0.2, 1])
    shine = 1 + (0.3 if metal else 0.12) * clouds(random, size, 30)
    canvas.paint(frame, colour * shine * min(1, canvas.colours.mean() / 100))
    canvas.mark(frame > min(0.5, 0.55 * frame.max()), Label.FRAME)


def _rim(random: np.random.Generator, dark: bool) -> Floats:
    """(n, 3) round the left lens: from an oval to a rectangle, leaning as an aviator's or not."""
    half_width = random.uniform(23, 28) + 3 * dark
    half_height = random.uniform(12, 21) + 4 * dark
    circle = np.column_stack([np.cos(ANGLES), -np.sin(ANGLES)])
    x, y = (np.sign(circle) * abs(circle) ** random.uniform(0.45, 1)).T
    x = x * (1 - random.uniform(0, 0.15) * y)
    y = y + random.uniform(-0.12, 0.2) * x * (y + 0.5).clip(0)
    x = random.uniform(7, 10) + half_width * (1 + x)
    y = half_height * y + random.uniform(0, 7)
    return np.column_stack([x, y, -random.uniform(20, 27) + random.uniform(1, 3) * (x / 40) ** 2])
