"""The formats that only Blender writes: .blend, FBX and USDZ.

This empties Blender's open file, so the API runs it in a worker process. There the artist's scene,
units, names and add-ons cannot reach the export, nor the export disturb them.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path

import bpy

from ..core.errors import InputError
from ..core.files import scratch_folder
from ..core.formats.baking import Texture, bake
from ..core.formats.names import format_of, texture_file
from ..core.head import Head
from ..core.material import ALBEDO, Look
from .materials import add_material, see_through_hair
from .mesh import add_head, add_mesh, add_uv_map
from .stored import find_photo_camera
from .viewing import face_the_front, show_texture

VIEW_DISTANCE = 0.5  # metres, from which the head fills the view when the file is opened


def encode(head: Head, path: Path, look: Look) -> bytes:
    """The contents of a file of this name."""
    kind = format_of(path)
    if kind == "usdz" and not bpy.app.build_options.usd:
        raise InputError(f"{path}: this build of Blender has no USD; choose another format")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with scratch_folder() as folder:
        # Exporters do not all know their suffix in capitals.
        draft = (folder / path.name).with_suffix(f".{kind}")
        _WRITERS[kind](head, draft, look)
        return draft.read_bytes()


def _write_blend(head: Head, path: Path, look: Look) -> None:
    scene = bpy.context.scene
    owner = add_head(scene.collection, head, path.stem, look)
    see_through_hair(scene)
    scene.camera = find_photo_camera(owner)
    scene.render.resolution_x, scene.render.resolution_y = head.camera.size
    scene.view_settings.view_transform = "Standard"  # AgX would alter the photo's colours
    bpy.context.view_layer.objects.active = owner
    areas = (area for screen in bpy.data.screens for area in screen.areas)
    for space in (space for area in areas for space in area.spaces):
        if space.type == "VIEW_3D":
            show_texture(space)
            face_the_front(space)
            space.region_3d.view_location = owner.location
            space.region_3d.view_distance = VIEW_DISTANCE
        elif space.type == "FILE_BROWSER" and space.params:
            # It starts in the user's home folder, and the file would hold that path. Blender saves
            # the whole buffer, so the old path is overwritten before it is replaced.
            space.params.directory = b"/" * len(space.params.directory)
            space.params.directory = b"//"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True, relative_remap=False)


def _write_fbx(head: Head, path: Path, look: Look) -> None:
    _add_baked_head(head, path, look)
    # Even for an embedded image the exporter writes the absolute path, and no option stops it.
    exporter = import_module("io_scene_fbx.export_fbx_bin")
    vars(exporter)["_gen_vid_path"] = lambda image, _: (Path(image.filepath).name,) * 2
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        apply_scale_options="FBX_SCALE_ALL",
        use_mesh_modifiers=False,
        mesh_smooth_type="FACE",
        bake_anim=False,
        path_mode="COPY",
        embed_textures=True,
    )


def _write_usdz(head: Head, path: Path, look: Look) -> None:
    _add_baked_head(head, path, look)
    # USD keeps the shape keys' values only as animation, so write one frame of it.
    bpy.context.scene.frame_end = bpy.context.scene.frame_start
    bpy.ops.wm.usd_export(filepath=str(path), convert_orientation=True, export_animation=True)


def _add_baked_head(head: Head, path: Path, look: Look) -> None:
    @cache
    def image_of(texture: Texture) -> bpy.types.Image:
        file = path.with_name(texture_file(path.stem, texture.name))
        file.write_bytes(texture.png)
        return bpy.data.images.load(str(file))

    collection = bpy.context.scene.collection
    for baked in bake(head, path.stem, look):
        parts, worn = list(baked.textures), next(iter(baked.uv_maps))
        mesh = add_mesh(collection, baked.name, baked.mesh, parts, head.key_values).data
        for label, uv in baked.uv_maps.items():
            add_uv_map(mesh, label, uv)
        for part, texture in baked.textures.items():
            name, images = (
                f"{path.stem} {part.name}",
                {ALBEDO: image_of(texture)} if texture else {},
            )
            mesh.materials.append(add_material(name, part.material, images, worn))


_WRITERS: dict[str, Callable[[Head, Path, Look], None]] = {
    "blend": _write_blend,
    "fbx": _write_fbx,
    "usdz": _write_usdz,
}
