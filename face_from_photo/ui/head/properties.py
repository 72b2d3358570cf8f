"""The panel's state.

It hangs on the window manager, which Blender does not save, so no photo's path ends up in a .blend
file. The head's sliders store nothing either: they read and write the active head.
"""

from dataclasses import replace

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...core.errors import InputError
from ...core.options import (
    ATLAS_SIZES,
    EYE_DISTANCES,
    STRONGEST_EXPRESSION,
    Adjustments,
    HeadOptions,
)
from ...scene.look import has_look, read_look, set_look
from ...scene.options import DEFAULT_LOOK, TEXTURES, Look
from ...scene.stored import (
    active_head,
    has_fit,
    read_adjustments,
    required_head,
    stored_eye_distance,
)
from ..pins.fit_operators import adjust, why_not_refit
from ..reporting import RELATIVE
from . import making


def worn_look() -> Look:
    head = active_head(bpy.context)
    return read_look(head.data) if head and has_look(head.data) else DEFAULT_LOOK


def _wear(look: Look) -> None:
    if head := active_head(bpy.context):
        set_look(head.data, look)


def _adjustments() -> Adjustments:
    head = active_head(bpy.context)
    return read_adjustments(head.data) if head and has_fit(head.data) else Adjustments()


def _eye_distance() -> float:
    head = active_head(bpy.context)
    return _adjustments().eye_distance or (stored_eye_distance(head.data) if head else 0.0)


def _adjust(**changes: float) -> None:
    """A slider cannot report, so the panel shows what went wrong."""
    settings = bpy.context.window_manager.face_from_photo
    try:
        if why_not_refit(bpy.context) is None:
            settings.problem_head = required_head(bpy.context).session_uid
            adjust(bpy.context, **changes)
            settings.problem = ""
    except InputError as error:
        settings.problem = str(error)


def _start_early(settings: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    settings.problem = ""
    if settings.waiting:
        making.start_early(context)


class FFP_Photo(bpy.types.PropertyGroup):
    path: StringProperty()
    faces: IntProperty()


class FFP_Settings(bpy.types.PropertyGroup):
    photos: CollectionProperty(type=FFP_Photo)
    face: IntProperty(default=1, min=1, update=_start_early)  # of the first photo
    waiting: BoolProperty()  # the photos were chosen after the last head was made
    pinned_photo: IntProperty()  # which of the head's photos the pins are being set on
    problem: StringProperty()  # why a slider did nothing
    problem_head: IntProperty()

    method: EnumProperty(
        name="Method",
        description="How the shape is found from the sample heads",
        items=[
            ("alle", "ALLE", "Adaptively chosen sample heads, with this project's improvements"),
            ("paper", "ALLE as Published", "Zhang and Zhuang's three steps, as printed"),
            ("pca", "PCA", "A linear fit to all sample heads, for comparison"),
        ],
        default=HeadOptions.method,
        update=_start_early,
    )
    atlas_size: EnumProperty(
        name="Texture Size",
        description="The side of the head's texture",
        items=[(str(size), f"{size} px", f"{size} by {size} pixels") for size in ATLAS_SIZES],
        default=str(HeadOptions.atlas_size),
        update=_start_early,
    )
    library: StringProperty(
        name="Library",
        description="A file of sample heads to use in place of the built-in ones",
        subtype="FILE_PATH",
        options=RELATIVE,
        update=_start_early,
    )


class FFP_Look(bpy.types.PropertyGroup):
    texture: EnumProperty(
        name="Texture",
        description="What the skin wears",
        items=[
            ("atlas", "Atlas", "One texture that covers the whole head, for painting and export"),
            ("photo", "Photo", "The plain photo, on a UV map of its own"),
        ],
        options=set(),
        get=lambda _: TEXTURES.index(worn_look().texture),
        set=lambda _, index: _wear(replace(worn_look(), texture=TEXTURES[index])),
    )
    delighting: FloatProperty(
        name="De-lighting",
        description="How much of the photo's own light and shadow is taken out of the atlas",
        subtype="FACTOR",
        min=0,
        max=1,
        default=DEFAULT_LOOK.delighting,
        options=set(),
        get=lambda _: worn_look().delighting,
        set=lambda _, value: _wear(replace(worn_look(), delighting=value)),
    )
    likeness: FloatProperty(
        name="Likeness",
        description="From a smooth, average head to all that the photo shows of this person",
        subtype="FACTOR",
        min=0,
        max=1,
        default=Adjustments.likeness,
        options=set(),
        get=lambda _: _adjustments().likeness,
        set=lambda _, value: _adjust(likeness=value),
    )
    expression: FloatProperty(
        name="Expression",
        description="How strongly the head wears the photo's expression: 0 is neutral, 1 is as "
        "photographed. Shape keys that you have set keep their values",
        subtype="FACTOR",
        min=0,
        max=STRONGEST_EXPRESSION,
        default=Adjustments.expression,
        options=set(),
        get=lambda _: _adjustments().expression,
        set=lambda _, value: _adjust(expression=value),
    )
    eye_distance: FloatProperty(
        name="Eye Distance (mm)",
        description="Millimetres between the pupils. A photo does not tell a head's size: type the "
        "real distance for exact scale",
        min=EYE_DISTANCES[0],
        max=EYE_DISTANCES[1],
        soft_min=45,
        soft_max=80,
        default=63,
        step=10,
        precision=1,
        options=set(),
        get=lambda _: _eye_distance(),
        set=lambda _, value: _adjust(eye_distance=value),
    )


_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [FFP_Photo, FFP_Settings, FFP_Look]
)


def register() -> None:
    _register_classes()
    bpy.types.WindowManager.face_from_photo = PointerProperty(type=FFP_Settings)
    # On the scene, because Blender gives a window manager's sliders no undo step.
    bpy.types.Scene.face_from_photo_look = PointerProperty(type=FFP_Look)


def unregister() -> None:
    for manager in bpy.data.window_managers:
        manager.property_unset("face_from_photo")
    for scene in bpy.data.scenes:
        scene.property_unset("face_from_photo_look")
    del bpy.types.WindowManager.face_from_photo, bpy.types.Scene.face_from_photo_look
    _unregister_classes()
