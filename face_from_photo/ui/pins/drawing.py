"""Drawing flat things over a 3D view, in the region's pixels."""

from collections.abc import Iterator
from contextlib import contextmanager

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from gpu_extras.presets import draw_texture_2d

from ...core.arrays import Floats, Pixels
from ...core.colour import to_linear

Colour = tuple[float, float, float, float]
WHITE, BLACK = (1.0, 1.0, 1.0, 1.0), (0.0, 0.0, 0.0, 0.85)
_CIRCLE = np.exp(2j * np.pi * np.arange(17) / 16)
_FAN = np.column_stack([0 * _CIRCLE[1:], _CIRCLE[:-1], _CIRCLE[1:]]).view(float).reshape(-1, 2)


def ui_scale() -> float:
    return float(bpy.context.preferences.system.ui_scale) or 1.0  # zero without a window


@contextmanager
def clipped(low: Floats, high: Floats) -> Iterator[None]:
    """Draw only within a rectangle, and with transparency."""
    before = gpu.state.scissor_get()
    gpu.state.scissor_set(*map(int, low), *map(int, high - low))
    gpu.state.scissor_test_set(True)
    gpu.state.blend_set("ALPHA")
    try:
        yield
    finally:
        gpu.state.blend_set("NONE")
        gpu.state.scissor_set(*before)


def texture_of(pixels: Pixels) -> gpu.types.GPUTexture:
    values = np.ones((*pixels.shape[:2], 4), np.float32)
    values[..., :3] = to_linear(pixels[::-1])
    data = gpu.types.Buffer("FLOAT", values.size, values.ravel())
    return gpu.types.GPUTexture(pixels.shape[1::-1], format="RGBA16F", data=data)


def draw_picture(texture: gpu.types.GPUTexture, low: Floats, high: Floats) -> None:
    linear = {"is_scene_linear_with_rec709_srgb_target": True} if bpy.app.version >= (5,) else {}
    draw_texture_2d(texture, tuple(low), *(high - low), **linear)


def draw_box(low: Floats, high: Floats, colour: Colour) -> None:
    _fill(np.where([[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]], high, low), colour)


def draw_dots(centres: Floats, radius: float, colour: Colour) -> None:
    """With a dark rim, so that they show on any photo."""
    for size, shade in ((radius + 1.2, BLACK), (radius, colour)):
        _fill((centres[:, None] + _FAN * size * ui_scale()).reshape(-1, 2), shade)


def draw_lines(ends: Floats, width: float, colour: Colour) -> None:
    """`ends` is (lines, 2, 2)."""
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width * ui_scale())
    shader.uniform_float("color", colour)
    points = np.pad(ends.reshape(-1, 2), ((0, 0), (0, 1))).astype(np.float32)
    batch_for_shader(shader, "LINES", {"pos": points}).draw(shader)


def draw_text(text: str, x: float, y: float) -> None:
    """Centred on x."""
    blf.size(0, 13 * ui_scale())
    blf.color(0, *WHITE)
    blf.position(0, round(x - blf.dimensions(0, text)[0] / 2), round(y), 0)
    blf.draw(0, text)
    gpu.state.blend_set("ALPHA")  # which drawing text turns off


def _fill(corners: Floats, colour: Colour) -> None:
    if len(corners):
        shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        shader.uniform_float("color", colour)
        batch_for_shader(shader, "TRIS", {"pos": corners.astype(np.float32)}).draw(shader)
