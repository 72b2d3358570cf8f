"""Training pictures: a square and its lesson, cut anew, with other surroundings and things."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from face_from_photo.core.arrays import Floats, Ints, Pixels
from face_from_photo.core.units import MM
from face_from_photo.core.vision.head_window import SIDE
from face_from_photo.core.vision.labels import GLASSES, Label
from face_from_photo.core.vision.windows import Pyramid, Window

from .canvas import Canvas, any_colour, clouds
from .drawn_glasses import draw_glasses
from .drawn_things import draw_cut_out, draw_strands, draw_thing
from .features import PATCH
from .hints import Hints
from .lighting import photographed
from .photos import SIZE
from .targets import Any

# The product shows the parser the head at about these two scales, in mm a pixel.
SCALES, SCALE_SPREAD, TURN_SPREAD = (1.1, 1.95), 0.13, 0.13
HEAD_MM, MIDDLE_SPREAD = SIDE / MM, (16, 10)
DEEP_STRIDE = 16
# How often each change is made.
BACKDROP, DARK_WALL, IN_FRONT, DYED, CUT_OFF = 0.22, 0.08, 0.05, 0.12, 0.2
GLASSES_SHARE, THING, HAND, STRANDS, HAT = 0.25, 0.15, 0.12, 0.1, 0.1
LEAST_HAND, LEAST_HAT = 3000, 10000  # pixels of a square, to be worth pasting elsewhere
# A photo is drawn this much more often for having so many pixels of a rare target.
RARE = {
    Label.HEADWEAR: 1.2,
    Label.BEARD: 0.5,
    Any.GLASSES: 0.4,
    Any.DARK_GLASSES: 0.6,
    Label.OCCLUDER: 0.4,
}
ENOUGH_OF_RARE, BALD = 2000, 2.5  # and this much for having so few of hair


@dataclass(frozen=True, eq=False)
class Example:
    pixels: Pixels
    targets: Pixels  # at half the pixels' size, as the weights are
    weights: Floats
    middle: Floats  # (2,) pixels: where the product would centre its window
    features: Floats  # (cells, cells, WIDTH) the backbone's, and zeros where they do not hold


@dataclass(frozen=True, eq=False)
class Examples:
    """Arrays over all the squares, of which only the `chosen` are drawn."""

    pixels: Pixels
    lessons: Pixels
    features: Floats
    hints: Sequence[Hints]
    chosen: Ints

    @cached_property
    def _areas(self) -> Ints:
        targets = (self.lessons[n, ::4, ::4, 0].ravel() for n in self.chosen)
        return 16 * np.array([np.bincount(one, minlength=max(Any) + 1) for one in targets])

    @cached_property
    def _chances(self) -> Floats:
        chances = 1 + (self._areas[:, list(RARE)] > ENOUGH_OF_RARE) @ list(RARE.values())
        chances += BALD * (self._areas[:, [Label.HAIR, Label.HEADWEAR]].sum(1) < ENOUGH_OF_RARE)
        return chances / chances.sum()

    def draw(self, random: np.random.Generator, size: int) -> Example:
        number = random.choice(self.chosen, p=self._chances)
        window, middle = _window(random, self.hints[number].head, size)
        canvas = self._canvas(number, window, size)
        self._surround(canvas, random, window)
        self._obstruct(canvas, random, window, number)
        if random.random() < CUT_OFF:
            _cut_off(canvas, random)
        cells = size // DEEP_STRIDE
        places = window.to_picture((np.indices((cells, cells)).T + 0.5) / cells)
        x, y = np.moveaxis((places // PATCH).astype(int).clip(0, SIZE // PATCH - 1), -1, 0)
        holds = cv2.resize(
            np.float32(canvas.untouched), (cells, cells), interpolation=cv2.INTER_AREA
        )
        # Which of a cell's four pixels speaks for it is left to chance, so that edges do not shift.
        part = np.s_[random.integers(2) :: 2, random.integers(2) :: 2]
        return Example(
            photographed(canvas.colours, random),
            canvas.targets[part],
            canvas.weights[part],
            middle,
            self.features[number, y, x] * (holds > 0.9)[..., None],
        )

    def _canvas(self, number: int, window: Window, size: int) -> Canvas:
        colours = Pyramid(self.pixels[number]).cut(window, size).astype(np.float32)
        matrix, flags = window.matrix(size), cv2.WARP_INVERSE_MAP
        targets, weights = cv2.split(
            cv2.warpAffine(self.lessons[number], matrix, (size, size), flags=flags)
        )
        hints, points, zoom = self.hints[number], None, size / window.side
        if hints.well_read:
            points = np.column_stack(
                [window.to_window(hints.points[:, :2]) * size, hints.points[:, 2] * zoom]
            )
        inside = window.pictured((SIZE, SIZE), size)
        return Canvas(
            colours,
            targets,
            weights / np.float32(255),
            inside,
            points,
            zoom * hints.head.side / HEAD_MM,
        )

    def _neighbour(
        self, random: np.random.Generator, window: Window, size: int, least: float
    ) -> Canvas:
        """Somebody else, at least this many mm to one side of the subject."""
        number = random.choice(self.chosen)
        aside = random.choice([-1, 1]) * random.uniform(least, least + 110) / HEAD_MM
        x, y = np.array([aside, random.normal(0, 0.08)]) * self.hints[number].head.side
        return self._canvas(number, replace(window, x=window.x + x, y=window.y + y), size)

    def _surround(self, canvas: Canvas, random: np.random.Generator, window: Window) -> None:
        size, hair = len(canvas.targets), canvas.targets == Label.HAIR
        if random.random() < DYED:
            gain = np.exp(random.normal(random.uniform(0, 0.6), 0.25, 3)).astype(np.float32)
            lift = random.choice([0, 0.5]) * any_colour(random)
            canvas.paint(_soft(hair, 1.5), canvas.colours * gain + lift)
        behind = canvas.targets == Label.BACKGROUND
        if (chance := random.random()) < BACKDROP:
            other = self._neighbour(random, window, size, 110)
            # What the neighbour's square does not reach is a smear, and stays as it was.
            replaced = behind & other.untouched
            canvas.paint(_soft(replaced, 0.8), other.colours, Label.BACKGROUND)
        elif chance < BACKDROP + DARK_WALL and hair.any():
            shade = random.uniform(0.3, 1.1) * (1 + 0.1 * clouds(random, size, 4))
            canvas.paint(
                _soft(behind, 1.0), canvas.colours[hair][::5].mean(0) * shade, Label.BACKGROUND
            )

    def _obstruct(
        self, canvas: Canvas, random: np.random.Generator, window: Window, number: int
    ) -> None:
        size = len(canvas.targets)
        if random.random() < STRANDS:
            draw_strands(canvas, random)
        wears = np.isin(canvas.targets[::2, ::2], [*GLASSES, Any.GLASSES, Any.DARK_GLASSES]).any()
        if canvas.points is not None and not wears and random.random() < GLASSES_SHARE:
            draw_glasses(canvas, random)
        if random.random() < HAT and not (canvas.targets == Label.HEADWEAR).any():
            self._paste_hat(canvas, random, window, self.hints[number])
        if random.random() < IN_FRONT:
            other = self._neighbour(random, window, size, 140)
            canvas.paint(_soft(other.targets != Label.BACKGROUND, 0.8), other.colours, Any.FOREIGN)
        if random.random() < THING:
            corner = Window(*random.choice([50, SIZE - 50], 2), 100, random.uniform(0, np.pi))
            texture = Pyramid(self.pixels[random.choice(self.chosen)]).cut(
                corner, size, cv2.BORDER_REFLECT
            )
            draw_thing(canvas, random, texture.astype(np.float32))
        if random.random() < HAND:
            self._paste_hand(canvas, random, window)

    @cached_property
    def _in_hats(self) -> Ints:
        """The squares with a large hat, and next to no cloth as low as a headscarf's."""
        low = [
            (self.lessons[n, SIZE * 2 // 3 :: 4, ::4, 0] == Label.HEADWEAR).any()
            for n in self.chosen
        ]
        read = [self.hints[n].well_read for n in self.chosen]
        return self.chosen[(self._areas[:, Label.HEADWEAR] > LEAST_HAT) & read & ~np.array(low)]

    def _paste_hat(
        self, canvas: Canvas, random: np.random.Generator, window: Window, hints: Hints
    ) -> None:
        """Few of the photos have both a hat and much hair, so hats are lent."""
        number, head = random.choice(self._in_hats), hints.head
        lender = self.hints[number].head
        x, y = lender.to_picture(head.to_window(np.array([window.x, window.y])))
        side = window.side * lender.side / head.side / random.uniform(1, 1.15)
        turn = window.angle + lender.angle - head.angle
        other = self._canvas(number, Window(x, y, side, turn, window.mirrored), len(canvas.targets))
        hat = (other.targets == Label.HEADWEAR) & other.untouched
        colours = other.colours[..., random.permutation(3)] * random.choice([0.3, 1, 1])
        draw_cut_out(canvas, random, _soft(hat, 0.7), colours, Label.HEADWEAR)

    def _paste_hand(self, canvas: Canvas, random: np.random.Generator, window: Window) -> None:
        number = random.choice(self.chosen[self._areas[:, Label.OCCLUDER] > LEAST_HAND])
        y, x = 4 * np.argwhere(self.lessons[number, ::4, ::4, 0] == Label.OCCLUDER).mean(0)
        x, y = np.array([x, y]) + random.normal([0, -0.15], 0.15) * window.side
        turned = Window(x, y, window.side, random.normal(0, 0.6), random.random() < 0.5)
        other = self._canvas(number, turned, len(canvas.targets))
        hand, skin = (
            other.targets == Label.OCCLUDER,
            np.isin(canvas.targets, [Label.SKIN, Any.FACE]),
        )
        if hand.any() and skin.any():
            # A person's own hand has the colour of their face.
            gain = (canvas.colours[skin].mean(0) + 1) / (other.colours[hand].mean(0) + 1)
            draw_cut_out(
                canvas,
                random,
                _soft(hand, 0.7),
                other.colours * gain ** random.uniform(0.3, 1),
                Label.OCCLUDER,
            )


def _window(random: np.random.Generator, head: Window, size: int) -> tuple[Window, Floats]:
    """Where to cut a square, and the (2,) pixels of its subject's middle in that cut."""
    scale = random.choice(SCALES) * np.exp(random.normal(0, SCALE_SPREAD))
    mm = head.side / HEAD_MM
    # A cut that is smaller than the product's must wander, to see all that the product's would.
    middle = np.array([head.x, head.y])
    x, y = middle + random.normal(0, 10 + 0.2 * max(0, 300 - scale * size), 2) * mm
    turn = head.angle + random.normal(0, TURN_SPREAD)
    window = Window(x, y, scale * size * mm, turn, random.random() < 0.5)
    return window, window.to_window(middle + random.normal(0, MIDDLE_SPREAD) * mm) * size


def _soft(mask: np.ndarray, pixels: float) -> Floats:
    return cv2.GaussianBlur(mask.astype(np.float32), (0, 0), pixels)


def _cut_off(canvas: Canvas, random: np.random.Generator) -> None:
    """Smear the picture beyond a border, as the product's cut of a tight photo is."""
    size = len(canvas.targets)
    top, bottom, left, right = (random.uniform(-0.1, 0.27, 4).clip(0) * size).astype(int)
    kept = np.s_[top : size - bottom, left : size - right]
    canvas.colours[:] = cv2.copyMakeBorder(
        canvas.colours[kept], top, bottom, left, right, cv2.BORDER_REPLICATE
    )
    inside = np.zeros((size, size), bool)
    inside[kept] = True
    canvas.weights[~inside], canvas.untouched[~inside] = 0, False
