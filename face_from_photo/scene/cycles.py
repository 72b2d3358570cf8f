"""The Cycles engine: one small scene of its own for each head, tuned for many small pictures."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import cv2
import numpy as np

from ..core.arrays import Floats
from ..core.head import Head
from ..core.views.plan.view import View
from ..core.views.render.denoise import denoise
from ..core.views.render.engine import Draw
from ..core.views.render.raster import open_raster
from .cycles_shaders import Shaders, add_shaders, set_shaders
from .frames import to_blender
from .mesh import add_shape, add_uv_map
from .rig import add_camera, add_lamp, aim_camera, aim_lamp

NAME = "Face from Photo Views"
HEADROOM = 8  # the file holds this many times white, so that bright grain is not clipped
BACKENDS = ("OPTIX", "CUDA", "HIP", "METAL", "ONEAPI")  # in order of preference
DATA_KINDS = ("scenes", "objects", "meshes", "cameras", "lights", "materials", "worlds", "images")


@dataclass(frozen=True)
class Stage:
    scene: bpy.types.Scene
    mesh: bpy.types.Mesh
    shaders: Shaders
    lamps: list[bpy.types.Object]


@contextmanager
def open_cycles(head: Head, samples: int, threads: int = 0) -> Iterator[Draw]:
    """The engine for one head; 0 threads is all cores. The scenes that are open stay untouched."""
    with open_stage(head) as stage, open_raster(head) as guide:
        _tune(stage.scene, samples, threads)
        yield lambda view, fragments: denoise(draw(stage, view), guide(view, fragments), samples)


@contextmanager
def open_stage(head: Head) -> Iterator[Stage]:
    """The head in a new scene on Cycles' own settings. All of it goes afterwards."""

    def blocks() -> set[bpy.types.ID]:
        return {block for kind in DATA_KINDS for block in getattr(bpy.data, kind)}

    before = blocks()
    try:
        with TemporaryDirectory() as folder:
            scene = bpy.data.scenes.new(NAME)
            mesh = add_shape(scene.collection, NAME, head.topology, head.vertices).data
            add_uv_map(mesh, NAME, head.topology.uv)
            scene.camera = add_camera(scene.collection, NAME)
            render = scene.render
            render.engine, render.film_transparent, render.dither_intensity = "CYCLES", True, 0
            render.filepath = str(Path(folder, "view.png"))
            render.image_settings.color_mode, render.image_settings.compression = "RGBA", 0
            render.image_settings.color_depth, scene.cycles.film_exposure = "16", 1 / HEADROOM
            scene.view_settings.view_transform = "Standard"  # AgX would alter the photo's colours
            yield Stage(scene, mesh, add_shaders(scene, mesh, head), [])
    finally:
        bpy.data.batch_remove(blocks() - before)


def draw(stage: Stage, view: View) -> Floats:
    """The view as Cycles renders it: (height, width, 4) premultiplied linear light."""
    scene, wanted = stage.scene, view.lighting.lamps
    positions = to_blender(view.vertices).astype(np.float32).ravel()
    stage.mesh.attributes["position"].data.foreach_set("vector", positions)
    set_shaders(stage.shaders, view.lighting)
    stage.mesh.update()
    aim_camera(scene.camera, view.camera)
    scene.render.resolution_x, scene.render.resolution_y = view.camera.size
    while len(stage.lamps) < len(wanted):
        stage.lamps.append(add_lamp(scene.collection, NAME))
    for number, holder in enumerate(stage.lamps):
        holder.hide_render = number >= len(wanted)  # a dark lamp would still take samples
        if not holder.hide_render:
            aim_lamp(holder, wanted[number])
    # With one seed, every picture would share its grain, and a network could learn that.
    scene.cycles.seed = math.floor(view.camera.focal * 1e3 + view.index) % 2**31
    bpy.ops.render.render(scene=scene.name, write_still=True)
    # Blender hands a render's pixels over only through a file or the compositor.
    written = np.fromfile(scene.render.filepath, np.uint8)
    stored = cv2.cvtColor(cv2.imdecode(written, cv2.IMREAD_UNCHANGED), cv2.COLOR_BGRA2RGBA)
    light = stored.astype(np.float32) / 65535
    codes = light[..., :3]
    linear = np.where(codes <= 0.04045, codes / 12.92, ((codes + 0.055) / 1.055) ** 2.4)
    light[..., :3] = linear * light[..., 3:] * HEADROOM
    return light


def _tune(scene: bpy.types.Scene, samples: int, threads: int) -> None:
    render, cycles = scene.render, scene.cycles
    render.use_persistent_data = True
    render.use_compositing = render.use_sequencer = False
    if threads:
        render.threads_mode, render.threads = "FIXED", threads
    cycles.device = "GPU" if _enable_gpu() else "CPU"
    cycles.samples, cycles.max_bounces = samples, 1
    # The denoiser alone takes longer than all the rest, and some builds have none.
    cycles.use_denoising = cycles.use_adaptive_sampling = cycles.use_light_tree = False
    cycles.caustics_reflective = cycles.caustics_refractive = False
    # The skies are smooth, so rays off the skin find them, and every light sample goes to a lamp.
    scene.world.cycles.sampling_method = "NONE"
    # Cycles numbers lights as it meets them, and the grain follows the numbers. Meeting the sky
    # alone first makes a view the same whichever views came before it.
    render.resolution_x = render.resolution_y = 4
    bpy.ops.render.render(scene=scene.name)


@cache
def _enable_gpu() -> bool:
    """Whether there is a GPU. One is chosen only where the preferences name none."""
    preferences = bpy.context.preferences.addons["cycles"].preferences
    if preferences.compute_device_type == "NONE":
        offered = {kind[0] for kind in preferences.get_device_types(bpy.context)}
        for backend in filter(offered.__contains__, BACKENDS):
            if any(device.type == backend for device in preferences.get_devices_for_type(backend)):
                preferences.compute_device_type = backend
                break
    return bool(preferences.has_active_device())
