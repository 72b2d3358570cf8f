"""The panel while a head is selected."""

import bpy

from ...core.options import PIECES
from ...scene.grade import read_grade, textured_grade
from ...scene.look import has_look
from ...scene.stored import (
    find_photo_camera,
    groom_objects,
    has_fit,
    read_adjustments,
    read_unworn,
    texture_is_stale,
)
from ...scene.switches import hair_is_stale, objects_of_class
from ..jobs import modals
from ..jobs.stepping import draw_progress
from ..layout import hint, main_button, paragraph
from ..messages import draw_messages
from ..pins.fit_operators import FFP_OT_clear_eye_distance, FFP_OT_update_texture, why_not_refit
from ..pins.tool_operators import FFP_OT_edit_pins
from ..viewport import is_view_through
from . import sources
from .export import FFP_OT_export_head
from .groom import FFP_OT_add_hair_curves
from .operators import FFP_OT_compare, topic_of
from .photo_operators import FFP_OT_choose_photos


def draw_head(
    layout: bpy.types.UILayout, context: bpy.types.Context, head: bpy.types.Object
) -> None:
    layout.label(text=head.name, icon="USER", translate=False)
    for topic in (topic_of(head), FFP_OT_update_texture.topic):
        draw_messages(layout, context, topic)
    if has_fit(head.data) and not draw_progress(layout, FFP_OT_update_texture):
        pins = len(read_adjustments(head.data).pins)
        text = f"Adjust Pins ({pins})" if pins else FFP_OT_edit_pins.bl_label
        if texture_is_stale(head.data) or hair_is_stale(head):
            main_button(layout, FFP_OT_update_texture, "Update Texture", "FILE_REFRESH")
            if hair_is_stale(head):
                hint(layout, "The headwear changed: regrow the hair")
            if not sources.photos_of(head):
                hint(layout, "It will ask for the original photo")
            layout.operator(FFP_OT_edit_pins.bl_idname, text=text, icon="PINNED")
        else:
            main_button(layout, FFP_OT_edit_pins, text, "PINNED")
    _draw_shape(layout, context, head)
    if has_look(head.data):
        _draw_look(layout, context, head)

    comparing, buttons = (
        is_view_through(context, find_photo_camera(head)),
        layout.column(align=True),
    )
    buttons.operator(FFP_OT_compare.bl_idname, icon="CAMERA_DATA", depress=comparing)
    if not draw_progress(buttons, FFP_OT_export_head):
        buttons.operator(FFP_OT_export_head.bl_idname, text="Export...", icon="EXPORT")
    buttons.operator(FFP_OT_choose_photos.bl_idname, text="New Head...", icon="IMAGE_DATA")
    for topic in (FFP_OT_export_head.topic, FFP_OT_choose_photos.topic):
        draw_messages(layout, context, topic)


def _draw_shape(
    layout: bpy.types.UILayout, context: bpy.types.Context, head: bpy.types.Object
) -> None:
    from ...core.head import HAIR_KEY  # brings numpy, which Blender does not load at its start

    column, sliders = layout.column(align=True), context.scene.face_from_photo_look
    reason, settings = why_not_refit(context), context.window_manager.face_from_photo
    if has_fit(head.data):
        fitted = column.column(align=True)
        fitted.enabled = reason is None
        fitted.prop(sliders, "likeness")
        fitted.prop(sliders, "expression")
        size = fitted.row(align=True)
        size.prop(sliders, "eye_distance")
        if read_adjustments(head.data).eye_distance:
            size.operator(FFP_OT_clear_eye_distance.bl_idname, text="", icon="X")
    has_hair = objects_of_class(head, "hair") or read_unworn(head.data) is None
    if (
        has_hair
        and head.data.shape_keys
        and (hair := head.data.shape_keys.key_blocks.get(HAIR_KEY))
    ):
        column.prop(hair, "value", text=HAIR_KEY)
    switches = column.row(align=True)
    for name in PIECES:
        if objects_of_class(head, name):
            switches.prop(sliders, name, toggle=True)
    if objects_of_class(head, "hair") and not groom_objects(head):
        column.operator(FFP_OT_add_hair_curves.bl_idname, icon="OUTLINER_OB_CURVES")
    if reason and not modals.run_of(FFP_OT_update_texture):
        paragraph(layout, context, reason)
    elif settings.problem and settings.problem_head == head.session_uid:
        box = layout.box()
        box.alert = True
        paragraph(box, context, settings.problem[0].upper() + settings.problem[1:])
        if "library" in settings.problem or settings.library:
            box.prop(settings, "library", text="")


def _draw_look(
    layout: bpy.types.UILayout, context: bpy.types.Context, head: bpy.types.Object
) -> None:
    sliders, column = context.scene.face_from_photo_look, layout.column(align=True)
    column.row(align=True).prop(sliders, "texture", expand=True)
    row = column.row(align=True)
    row.active = sliders.texture == "atlas"
    row.prop(sliders, "delighting")
    grade = layout.column(align=True)
    for name in ("exposure", "warmth", "tint"):
        grade.prop(sliders, name)
    needs_nodes = 0 < sliders.delighting < 1 or read_grade(head.data) != textured_grade(head.data)
    if needs_nodes and context.space_data.shading.type == "SOLID":
        layout.label(text="Material Preview shows the change", icon="INFO")
