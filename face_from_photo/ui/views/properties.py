"""The settings of the Training Views panel. Like the photos, they are not saved in the .blend."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import (
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)

from ...core.errors import InputError
from ...core.views.plan.presets import CameraPreset, LightPreset, built_in
from ...core.views.plan.spread import between
from ...core.views.settings import DEGRADATIONS, MOST_VIEWS, SIZE_LIMITS, ViewOptions
from ...scene.stored import active_head, rig_camera
from ..reporting import RELATIVE, absolute_path, as_input_errors

CUSTOM, FILE = "CUSTOM", "FILE"
RANGES = ("yaw", "pitch", "roll", "distance", "fill")
_TITLES = {"orl": "ORL", "umist": "UMIST", "multi-pie": "Multi-PIE", "cctv": "CCTV", "hdri": "HDRI"}


def view_options(context: bpy.types.Context) -> ViewOptions:
    views = context.window_manager.face_from_photo_views
    return ViewOptions(
        views=views.count,
        size=tuple(views.size),
        cameras=_cameras(views),
        lights=_lights(views, active_head(context)),
        engine=views.engine,
        samples=views.samples,
        device=views.device,
        framing=views.framing,
        expressions=views.expressions,
        background=_path(views.pictures, "a folder of backgrounds")
        if views.background == FILE
        else views.background,
        degrade={name: DEGRADATIONS[name] for name in views.degrade},
        passes=tuple(views.passes),
        seed=views.seed,
    )


def person_name(head: bpy.types.Object) -> str:
    """The object's name, without what no folder's name may hold."""
    return "".join("_" if c in '/\\:*?"<>|' else c for c in head.name).strip(". ") or "Head"


def move_rig(context: bpy.types.Context) -> bpy.types.Object:
    """Put the active head's rig on the panel's view, and give its camera."""
    from ...core.views.plan.view import plan_view
    from ...scene.rig import recent_head, show_camera, show_lamps

    head, views = active_head(context), context.window_manager.face_from_photo_views
    options, index = view_options(context), min(views.index, views.count - 1)
    view = plan_view(recent_head(head), person_name(head), options, index)
    if views.lights != CUSTOM:
        # So that Rig's Lamps starts from the light of the view that was showing.
        views.ambient = 0.3 if view.lighting.environment else float(view.lighting.ambient.mean())
        show_lamps(head, view.lighting.lamps)
    return show_camera(head, view.camera)


def _cameras(views: bpy.types.PropertyGroup) -> CameraPreset | Path | str:
    if views.cameras == CUSTOM:
        ranges: dict[str, Any] = {name: between(*getattr(views, name)) for name in RANGES}
        return CameraPreset(**ranges)
    return _path(views.cameras_file, "a camera preset") if views.cameras == FILE else views.cameras


def _lights(views: bpy.types.PropertyGroup, head: bpy.types.Object) -> LightPreset | Path | str:
    if views.lights == CUSTOM:
        from ...scene.rig import read_lights

        return read_lights(head, views.ambient)
    return _path(views.lights_file, "a light preset") if views.lights == FILE else views.lights


def _path(text: str, what: str) -> Path:
    if not text:
        raise InputError(f"choose {what} first")
    return absolute_path(text)


def _changed(views: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    """Keep a rig that is showing in step. This cannot report, so the panel shows any problem."""
    head, views.problem = active_head(context), ""
    if views.index >= views.count:
        views.index = views.count - 1
    elif head and rig_camera(head):
        try:
            with as_input_errors():
                move_rig(context)
        except InputError as error:
            views.problem = str(error)


def _presets(kind: type[Any], own: tuple[str, str]) -> list[tuple[str, str, str] | None]:
    named = built_in(kind).items()
    return [
        *((name, _TITLES.get(name, name.title()), preset.description) for name, preset in named),
        None,
        (CUSTOM, *own),
        (FILE, "From File", "A preset that was saved before"),
    ]


def _range(name: str, about: str, default: tuple[float, float], limits: tuple[float, float]) -> Any:
    return FloatVectorProperty(
        name=name,
        description=f"From and to: {about}",
        size=2,
        default=default,
        min=limits[0],
        max=limits[1],
        update=_changed,
    )


class FFP_Views(bpy.types.PropertyGroup):
    count: IntProperty(
        name="Views",
        description="How many images to render",
        default=ViewOptions.views,
        min=1,
        max=MOST_VIEWS,
        soft_max=1000,
        update=_changed,
    )
    index: IntProperty(
        name="View", description="Drag to move the rig through the views", min=0, update=_changed
    )
    cameras: EnumProperty(
        name="Cameras",
        description="Where the camera stands",
        items=_presets(CameraPreset, ("Custom", "Ranges of your own")),
        default=ViewOptions.cameras,
        update=_changed,
    )
    cameras_file: StringProperty(
        name="File",
        description="A camera preset",
        subtype="FILE_PATH",
        options=RELATIVE,
        update=_changed,
    )
    yaw: _range("Yaw", "degrees turned to the picture's right", (-45, 45), (-180, 180))
    pitch: _range("Pitch", "degrees that the head looks up", (-15, 15), (-90, 90))
    roll: _range("Roll", "degrees of tilt, counter-clockwise", (-10, 10), (-180, 180))
    distance: _range("Distance", "metres between camera and head", (0.6, 2), (0.25, 50))
    fill: _range("Fill", "the head's share of the picture", (0.8, 0.95), (0.1, 4))
    lights: EnumProperty(
        name="Lights",
        description="How the head is lit",
        items=_presets(LightPreset, ("Rig's Lamps", "The rig's lamps as you turn and colour them")),
        default=ViewOptions.lights,
        update=_changed,
    )
    lights_file: StringProperty(
        name="File",
        description="A light preset",
        subtype="FILE_PATH",
        options=RELATIVE,
        update=_changed,
    )
    ambient: FloatProperty(
        name="Ambient", description="Even light from all round", default=0.3, min=0, max=10
    )
    size: IntVectorProperty(
        name="Size",
        description="Width and height in pixels",
        size=2,
        default=ViewOptions().frame,
        min=SIZE_LIMITS[0],
        max=SIZE_LIMITS[1],
        update=_changed,
    )
    engine: EnumProperty(
        name="Engine",
        description="What draws the images",
        items=[
            ("raster", "Raster", "Fast, with shadows"),
            ("cycles", "Cycles", "The same views and lights, path traced"),
        ],
        default=ViewOptions.engine,
    )
    device: EnumProperty(
        name="Device",
        description="What Cycles renders on",
        items=[
            ("auto", "As in Preferences", "The Cycles render device of Preferences > System"),
            ("cpu", "CPU", "The processor"),
            ("gpu", "GPU", "A graphics card, or the processor where none works"),
        ],
        default=ViewOptions.device,
    )
    samples: IntProperty(
        name="Samples", description="Per pixel", default=ViewOptions.samples, min=1, max=4096
    )
    framing: EnumProperty(
        name="Framing",
        description="What the picture holds",
        items=[
            ("head", "Head", "The whole head"),
            ("arcface", "ArcFace", "The five-point crop that face recognisers expect"),
        ],
        update=_changed,
    )
    expressions: EnumProperty(
        name="Expression",
        description="Expression and gaze",
        items=[
            ("varied", "Varied", "A mix of expressions, and eyes that wander"),
            ("photo", "As Posed", "The shape keys as they are now"),
            ("neutral", "Neutral", "No expression, and eyes straight ahead"),
        ],
    )
    background: EnumProperty(
        name="Background",
        description="What is behind the head",
        items=[
            ("procedural", "Procedural", "Blurred shapes and colours"),
            ("plain", "Plain", "One random colour an image"),
            (
                "photo",
                "Photo",
                "What is round the head in its photo, which can give the person away",
            ),
            (FILE, "Folder", "Parts of your own pictures"),
        ],
    )
    pictures: StringProperty(
        name="Folder", description="Pictures for backgrounds", subtype="DIR_PATH", options=RELATIVE
    )
    degrade: EnumProperty(
        name="Degrade",
        description="Faults of real photos, each in a share of the images; Shift-click for several",
        items=[
            (name, {"jpeg": "JPEG", "lowres": "Low Res"}.get(name, name.title()), f"In {share:.0%}")
            for name, share in DEGRADATIONS.items()
        ],
        options={"ENUM_FLAG"},
    )
    passes: EnumProperty(
        name="Passes",
        description="More files for each image; Shift-click for several",
        items=[
            ("mask", "Mask", "The part of the head at each pixel"),
            ("depth", "Depth", "Metres from the camera"),
            ("normal", "Normal", "The direction of the surface"),
        ],
        options={"ENUM_FLAG"},
    )
    seed: IntProperty(
        name="Seed", description="The same seed gives the same images", min=0, update=_changed
    )
    folder: StringProperty(
        name="Output",
        description="A new or empty folder, or a training set to resume or to add this head to",
        subtype="DIR_PATH",
        options=RELATIVE,
    )

    problem: StringProperty()


def register() -> None:
    bpy.utils.register_class(FFP_Views)
    bpy.types.WindowManager.face_from_photo_views = PointerProperty(type=FFP_Views)


def unregister() -> None:
    for manager in bpy.data.window_managers:
        manager.property_unset("face_from_photo_views")
    del bpy.types.WindowManager.face_from_photo_views
    bpy.utils.unregister_class(FFP_Views)
