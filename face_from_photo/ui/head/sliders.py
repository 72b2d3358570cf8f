"""The head's sliders. They store nothing, but read and write the active head."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty

from ...core.errors import InputError
from ...core.material import DEFAULT_LOOK, TEXTURES, Look
from ...core.options import EYE_DISTANCES, MOST_EXPOSURE, STRONGEST_EXPRESSION, Adjustments, Grade
from ...scene.grade import read_grade, set_grade
from ...scene.look import has_look, read_look, set_look
from ...scene.stored import (
    active_head,
    has_fit,
    read_adjustments,
    required_head,
    stored_eye_distance,
)
from ...scene.switches import is_shown, set_worn
from ..pins.fit_operators import adjust, why_not_refit
from ..reporting import as_input_errors, in_panel_words


def active_look() -> Look:
    head = active_head(bpy.context)
    return read_look(head.data) if head and has_look(head.data) else DEFAULT_LOOK


def _set_look(look: Look) -> None:
    if head := active_head(bpy.context):
        set_look(head.data, look)


def _grade_slider(field: str, description: str, most: float) -> Any:
    def get(_: object) -> float:
        head = active_head(bpy.context)
        return getattr(read_grade(head.data) if head else Grade(), field)

    def set_to(_: object, value: float) -> None:
        if head := active_head(bpy.context):
            changes: dict[str, Any] = {field: value}
            set_grade(head, replace(read_grade(head.data), **changes))

    return FloatProperty(
        name=field.title(),
        description=description,
        subtype="FACTOR",
        min=-most,
        max=most,
        options=set(),
        get=get,
        set=set_to,
    )


def _switch(mask_class: str) -> Any:
    def get(_: object) -> bool:
        head = active_head(bpy.context)
        return head is not None and is_shown(head, mask_class)

    def set_to(_: object, worn: bool) -> None:
        if head := active_head(bpy.context):
            set_worn(head, mask_class, worn)

    description = f"Wear the {mask_class}, in renders, exports and training views too"
    return BoolProperty(
        name=mask_class.title(), description=description, options=set(), get=get, set=set_to
    )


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
            with as_input_errors():
                adjust(bpy.context, **changes)
            settings.problem = ""
    except InputError as error:
        settings.problem = in_panel_words(str(error))


class FFP_Sliders(bpy.types.PropertyGroup):
    texture: EnumProperty(
        name="Texture",
        description="What the skin wears",
        items=[
            ("atlas", "Atlas", "One texture that covers the whole head, for painting and export"),
            ("photo", "Photo", "The plain photo, on a UV map of its own"),
        ],
        options=set(),
        get=lambda _: TEXTURES.index(active_look().texture),
        set=lambda _, index: _set_look(replace(active_look(), texture=TEXTURES[index])),
    )
    delighting: FloatProperty(
        name="De-lighting",
        description="How much of the photo's own light and shadow is taken out of the atlas",
        subtype="FACTOR",
        min=0,
        max=1,
        default=DEFAULT_LOOK.delighting,
        options=set(),
        get=lambda _: active_look().delighting,
        set=lambda _, value: _set_look(replace(active_look(), delighting=value)),
    )
    exposure: _grade_slider("exposure", "Stops brighter or darker, for all the head", MOST_EXPOSURE)
    warmth: _grade_slider("warmth", "From bluer to yellower, for all the head", 1)
    tint: _grade_slider("tint", "From greener to pinker, for all the head", 1)
    hair: _switch("hair")
    glasses: _switch("glasses")
    headwear: _switch("headwear")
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


def register() -> None:
    bpy.utils.register_class(FFP_Sliders)
    # On the scene, because Blender gives a window manager's sliders no undo step.
    bpy.types.Scene.face_from_photo_look = PointerProperty(type=FFP_Sliders)


def unregister() -> None:
    for scene in bpy.data.scenes:
        scene.property_unset("face_from_photo_look")
    del bpy.types.Scene.face_from_photo_look
    bpy.utils.unregister_class(FFP_Sliders)
