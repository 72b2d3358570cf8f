"""Recognition rate by rank, and its curve as a picture."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..arrays import Floats, Ints

WIDTH, HEIGHT, SMOOTH = 720, 480, 3  # the picture is drawn this many times larger, then reduced
LEFT, TOP, RIGHT, BOTTOM = 70, 56, 690, 420  # pixels: the edges of the axes
INK, GRID, CURVE = "#222222", "#dddddd", "#1f6fb4"


def true_ranks(scores: Floats, truth: Ints) -> Ints:
    """Where each probe's person comes in its (probes, people) scores, from 1. A tie is lost."""
    return (scores >= scores[np.arange(len(scores)), truth][:, None]).sum(1)


def rates_by_rank(ranks: Ints, probes: int, people: int) -> Floats:
    """The share of all probes whose person is among the first 1, 2, ... `people` names."""
    return np.bincount(ranks, minlength=people + 1)[1:].cumsum() / probes


def draw_curve(rates: Floats, title: str) -> Image.Image:
    """With Pillow, because Blender has no plotting library."""
    picture = Image.new("RGB", (WIDTH * SMOOTH, HEIGHT * SMOOTH), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(14 * SMOOTH)
    lowest = min(int(rates[0] * 10), 9) * 10  # per cent: the axis starts at the ten below rank 1

    def at(rank: float, percent: float) -> tuple[float, float]:
        # Ranks are spaced by their logarithm, as the first few matter most.
        x = LEFT + (RIGHT - LEFT) * np.log(rank) / np.log(max(len(rates), 2))
        return x * SMOOTH, (BOTTOM + (TOP - BOTTOM) * (percent - lowest) / (100 - lowest)) * SMOOTH

    for percent in range(lowest, 101, 10 if lowest < 80 else 2):
        x, y = at(1, percent)
        pen.line([(x, y), (RIGHT * SMOOTH, y)], GRID, SMOOTH)
        pen.text((x - 10 * SMOOTH, y), f"{percent}%", INK, font, "rm")
    for rank in (step * 10**power for power in range(7) for step in (1, 2, 5)):
        if rank <= len(rates):
            x, y = at(rank, lowest)
            pen.line([(x, y), at(rank, 100)], GRID, SMOOTH)
            pen.text((x, y + 8 * SMOOTH), str(rank), INK, font, "mt")
    points = [at(rank, 100 * rate) for rank, rate in enumerate(rates.tolist(), 1)]
    pen.line(points, CURVE, 2 * SMOOTH, "curve")
    for point in points[:10]:
        pen.circle(point, 3.5 * SMOOTH, CURVE)
    for text, y in ((title, TOP / 2), ("Rank", HEIGHT - 18)):
        pen.text(((LEFT + RIGHT) / 2 * SMOOTH, y * SMOOTH), text, INK, font, "mm")
    return picture.reduce(SMOOTH)
