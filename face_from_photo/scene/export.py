"""Saving a head as a file for other programs.

This empties Blender's open file, so the API runs it in a worker process. There the artist's scene,
units, names and add-ons cannot reach the export, nor the export disturb them.
"""

import shutil
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import cv2

from ..core.arrays import Pixels
from ..core.colour import to_linear, to_srgb
from ..core.errors import InputError
from ..core.files import replacing
from ..core.formats.pictures import encode_png
from ..core.geometry.mesh import Tissue
from ..core.head import Head
from .look import ATLAS_UV, COLOURS, PHOTO, PHOTO_UV
from .materials import add_material
from .mesh import add_head, add_shape, add_shape_keys, add_uv_map
from .options import DEFAULT_LOOK, Look, files_of, format_of, texture_file
from .stored import find_photo_camera
from .viewing import face_the_front, show_texture

VIEW_DISTANCE = 0.5  # metres, from which the head fills the view when the file is opened


def export_head(head: Head, path: Path, look: Look = DEFAULT_LOOK) -> None:
    """Write the files of `files_of(path, look)`: all of them, or on failure none."""
    kind = format_of(path)
    if kind == "usdz" and not bpy.app.build_options.usd:
        raise InputError(f"{path}: this build of Blender has no USD; choose another format")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    with TemporaryDirectory() as folder:
        # Exporters do not all know their suffix in capitals.
        draft = Path(folder, path.name).with_suffix(f".{kind}")
        if kind == "blend":
            _write_blend(scene, head, draft, look)
        else:
            _add_plain_head(scene, head, draft, look)
            _WRITERS[kind](str(draft))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with ExitStack() as pending:
                pairs = zip(files_of(draft, look), files_of(path, look), strict=True)
                for source, target in reversed(list(pairs)):
                    shutil.copyfile(source, pending.enter_context(replacing(target)))
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from error


def _write_blend(scene: bpy.types.Scene, head: Head, path: Path, look: Look) -> None:
    owner = add_head(scene.collection, head, path.stem, look)
    scene.camera = find_photo_camera(owner)
    scene.render.resolution_x, scene.render.resolution_y = head.camera.size
    scene.view_settings.view_transform = "Standard"  # AgX would alter the photo's colours
    bpy.context.view_layer.objects.active = owner
    areas = (area for screen in bpy.data.screens for area in screen.areas)
    for view in (area.spaces[0] for area in areas if area.type == "VIEW_3D"):
        show_texture(view)
        face_the_front(view)
        view.region_3d.view_location, view.region_3d.view_distance = owner.location, VIEW_DISTANCE
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True, relative_remap=False)


def _add_plain_head(scene: bpy.types.Scene, head: Head, path: Path, look: Look) -> None:
    """A head with one image to a material and the UV map it wears first, as all formats read it."""
    posed = format_of(path) == "obj"
    vertices = head.posed() if posed else head.vertices
    owner = add_shape(scene.collection, path.stem, head.topology, vertices)
    if not posed:
        add_shape_keys(owner, head)

    layouts = [(ATLAS_UV, head.topology.uv), (PHOTO_UV, head.photo_uv)]
    atlas = skin = _load(texture_file(path, "atlas"), _mixed_atlas(head, look.delighting))
    if look.texture == "photo":
        skin = _load(texture_file(path, "photo"), head.photo)
        layouts.reverse()  # the photo's map holds the other parts' atlas UVs too
    for name, uv in layouts:
        add_uv_map(owner.data, name, uv)
    node = PHOTO if look.texture == "photo" else COLOURS
    for part in Tissue:
        image = skin if part == Tissue.SKIN else atlas
        owner.data.materials.append(add_material(path.stem, part, {node: image}))


def _mixed_atlas(head: Head, delighting: float) -> Pixels:
    if delighting == 1:
        return head.albedo
    height, width = head.albedo.shape[:2]
    colours = to_linear(cv2.resize(head.colours, (width, height)))
    return to_srgb(colours + (to_linear(head.albedo) - colours) * delighting)


def _load(path: Path, pixels: Pixels) -> bpy.types.Image:
    path.write_bytes(encode_png(pixels))
    return bpy.data.images.load(str(path))


def _write_glb(path: str) -> None:
    bpy.ops.export_scene.gltf(
        filepath=path,
        export_format="GLB",
        export_animations=False,
        export_morph_normal=False,
    )


def _write_fbx(path: str) -> None:
    bpy.ops.export_scene.fbx(
        filepath=path,
        apply_scale_options="FBX_SCALE_ALL",
        use_mesh_modifiers=False,
        mesh_smooth_type="FACE",
        bake_anim=False,
        path_mode="COPY",
        embed_textures=True,
    )


def _write_obj(path: str) -> None:
    bpy.ops.wm.obj_export(filepath=path, path_mode="STRIP")


def _write_usdz(path: str) -> None:
    # USD keeps the shape keys' values only as animation, so write one frame of it.
    bpy.context.scene.frame_end = bpy.context.scene.frame_start
    bpy.ops.wm.usd_export(filepath=path, convert_orientation=True, export_animation=True)


_WRITERS = {"glb": _write_glb, "fbx": _write_fbx, "obj": _write_obj, "usdz": _write_usdz}
