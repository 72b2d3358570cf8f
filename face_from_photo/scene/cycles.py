"""The Cycles engine: a small Blender scene of its own, tuned for many small pictures."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import bpy
import cv2
import numpy as np

from ..core.arrays import Floats
from ..core.colour import decode_srgb
from ..core.files import scratch_folder
from ..core.notices import Notice, Tell
from ..core.views.render.batch import batch_of, vertices_of
from ..core.views.render.denoise import CLEAN_SAMPLES, denoise
from ..core.views.render.engine import Draw, Drawing
from ..core.views.render.gbuffer import GBuffer
from ..core.views.render.raster import Raster
from ..core.views.render.scene import Objects, Scene
from .cycles_shaders import Sky, add_sky, add_surfaces, set_sky, wear
from .devices import Devices, switched_on
from .frames import to_blender
from .lens import aim_camera
from .materials import see_through_hair
from .mesh import add_shape, add_uv_map
from .rig import add_camera, add_lamp, aim_lamp

NAME = "Face from Photo Views"
HEADROOM = 8  # the file holds this many times white, so that bright noise is not clipped
DATA_KINDS = ("scenes", "objects", "meshes", "cameras", "lights", "materials", "worlds", "images")


@dataclass(frozen=True)
class Stage:
    scene: bpy.types.Scene
    meshes: list[bpy.types.Mesh]  # one for each object
    sky: Sky
    lamps: list[bpy.types.Object]


@contextmanager
def open_cycles(
    objects: Objects, samples: int, devices: Devices, threads: int, tell: Tell
) -> Iterator[Draw]:
    """The Blender scenes that are open stay untouched."""
    with open_stage(objects) as stage, _gpu(devices) as has_gpu:

        def traced(scene: Scene) -> Floats:
            try:
                return trace(stage, scene)
            except RuntimeError as error:  # a driver that is too old, or no memory left
                if stage.scene.cycles.device == "CPU":
                    raise
                cause = " ".join(str(error).removeprefix("Error: ").split())
                tell(Notice(f"Cycles failed on the GPU ({cause}), and goes on on the CPU"))
                stage.scene.cycles.device = "CPU"
                return trace(stage, scene)

        _tune(stage.scene, samples, threads)
        if has_gpu:
            stage.scene.cycles.device = "GPU"
        elif devices.expected:
            tell(Notice("Cycles finds no GPU that it can use, and renders on the CPU"))
        if samples >= CLEAN_SAMPLES:
            batch = batch_of(objects)
            yield lambda scene: Drawing(
                traced(scene), GBuffer(batch, vertices_of(scene.objects), scene.camera)
            )
            return
        with Raster().open(objects) as draw_guide:

            def guided(scene: Scene) -> Drawing:
                guide = draw_guide(scene)
                return Drawing(denoise(traced(scene), guide.colour, samples), guide.surfaces)

            yield guided


@contextmanager
def open_stage(objects: Objects) -> Iterator[Stage]:
    """The objects in a new scene on Cycles' own settings. All of it goes afterwards."""

    def blocks() -> set[bpy.types.ID]:
        return {block for kind in DATA_KINDS for block in getattr(bpy.data, kind)}

    before = blocks()
    try:
        with scratch_folder() as folder:
            scene, meshes = bpy.data.scenes.new(NAME), []
            for one in objects:
                meshes.append(
                    add_shape(scene.collection, NAME, one.mesh.topology, one.vertices).data
                )
                add_uv_map(meshes[-1], NAME, one.mesh.topology.uv)
                add_surfaces(meshes[-1], one.parts)
            scene.camera = add_camera(scene.collection, NAME)
            render = scene.render
            render.engine, render.film_transparent, render.dither_intensity = "CYCLES", True, 0
            render.filepath = str(folder / "view.png")
            render.image_settings.color_mode, render.image_settings.compression = "RGBA", 0
            render.image_settings.color_depth, scene.cycles.film_exposure = "16", 1 / HEADROOM
            scene.view_settings.view_transform = "Standard"  # AgX would alter the photo's colours
            see_through_hair(scene)
            yield Stage(scene, meshes, add_sky(scene), [])
    finally:
        bpy.data.batch_remove(blocks() - before)


def trace(stage: Stage, scene: Scene) -> Floats:
    """The scene as Cycles renders it: (height, width, 4) premultiplied linear light."""
    own, wanted = stage.scene, scene.lighting.lamps
    for mesh, one in zip(stage.meshes, scene.objects, strict=True):
        positions = to_blender(one.vertices).astype(np.float32).ravel()
        mesh.attributes["position"].data.foreach_set("vector", positions)
        wear(mesh, one, scene.lighting.texture)
        mesh.update()
    set_sky(stage.sky, scene.lighting)
    aim_camera(own.camera, scene.camera)
    own.render.resolution_x, own.render.resolution_y = scene.camera.size
    while len(stage.lamps) < len(wanted):
        stage.lamps.append(add_lamp(own.collection, NAME))
    for number, holder in enumerate(stage.lamps):
        holder.hide_render = number >= len(wanted)  # a dark lamp would still take samples
        if not holder.hide_render:
            aim_lamp(holder, wanted[number])
    own.cycles.seed = scene.seed
    bpy.ops.render.render(scene=own.name, write_still=True)
    # Blender hands a render's pixels over only through a file or the compositor.
    written = np.fromfile(own.render.filepath, np.uint8)
    stored = cv2.cvtColor(cv2.imdecode(written, cv2.IMREAD_UNCHANGED), cv2.COLOR_BGRA2RGBA)
    light = stored.astype(np.float32) / 65535
    light[..., :3] = decode_srgb(light[..., :3]) * light[..., 3:] * HEADROOM
    return light


def _tune(scene: bpy.types.Scene, samples: int, threads: int) -> None:
    render, cycles = scene.render, scene.cycles
    render.use_persistent_data = True
    render.use_compositing = render.use_sequencer = False
    if threads:
        render.threads_mode, render.threads = "FIXED", threads
    cycles.device, cycles.samples, cycles.max_bounces = "CPU", samples, 1
    # The denoiser alone takes longer than all the rest, and some builds have none.
    cycles.use_denoising = cycles.use_adaptive_sampling = cycles.use_light_tree = False
    cycles.caustics_reflective = cycles.caustics_refractive = False
    # The skies are smooth, so rays off the skin find them, and every light sample goes to a lamp.
    scene.world.cycles.sampling_method = "NONE"
    # Cycles numbers lights as it meets them, and the noise follows the numbers. Meeting the sky
    # alone first makes a view the same whichever views came before it.
    render.resolution_x = render.resolution_y = 4
    bpy.ops.render.render(scene=scene.name)


def _gpu(devices: Devices) -> AbstractContextManager[bool]:
    preferences = bpy.context.preferences.addons["cycles"].preferences
    offered = {kind[0] for kind in preferences.get_device_types(bpy.context)}
    return switched_on(preferences, offered, devices)
