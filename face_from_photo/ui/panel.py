"""The sidebar panel. It shows one step at a time: choose a photo, create the head, work on it."""

import textwrap
from pathlib import Path

import bpy

from ..scene.look import has_look
from ..scene.stored import (
    RECORD,
    active_head,
    find_photo_camera,
    has_fit,
    read_adjustments,
    texture_is_stale,
)
from . import thumbnails
from .head import making
from .head.operators import FFP_OT_compare, FFP_OT_create_head, FFP_OT_export_head
from .head.photo_operators import FFP_OT_choose_face, FFP_OT_choose_photos, FFP_OT_remove_photo
from .jobs import modals
from .jobs.stepping import draw_progress
from .pins.fit_operators import (
    FFP_OT_clear_eye_distance,
    FFP_OT_clear_pins,
    FFP_OT_update_texture,
    why_not_refit,
)
from .pins.tool_operators import FFP_OT_click_face, FFP_OT_edit_pins, FFP_OT_pin_photo
from .viewport import TAB, looks_through

FACES_PER_ROW = 2
LETTER = 7.0  # pixels


def awaits_creation(context: bpy.types.Context) -> bool:
    settings = context.window_manager.face_from_photo
    return bool(settings.photos) and (settings.waiting or active_head(context) is None)


def is_busy() -> bool:
    """Whether the panel shows one thing only, until that ends."""
    steps = (FFP_OT_choose_photos, FFP_OT_create_head, FFP_OT_click_face, FFP_OT_edit_pins)
    return any(map(modals.run_of, steps))


class FFP_PT_main(bpy.types.Panel):
    bl_label = "Face from Photo"
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", TAB

    def draw(self, context: bpy.types.Context) -> None:
        layout, head = self.layout, active_head(context)
        if draw_progress(layout, FFP_OT_choose_photos):
            return
        if modals.run_of(FFP_OT_click_face):
            _paragraph(layout, context, "Click the five points that the picture asks for.")
            modals.stop_button(layout, FFP_OT_click_face, "Cancel", "X")
        elif modals.run_of(FFP_OT_edit_pins) and not why_not_refit(context):
            _draw_pinning(layout, context, head)
        elif awaits_creation(context):
            _draw_photos(layout, context.window_manager.face_from_photo)
        elif head:
            _draw_head(layout, context, head)
        else:
            _main_button(layout, FFP_OT_choose_photos, "Choose Photo...", "IMAGE_DATA")
            _hint(layout, "or drop one on the viewport")


class FFP_PT_options(bpy.types.Panel):
    bl_label = "Options"
    bl_space_type, bl_region_type, bl_parent_id = "VIEW_3D", "UI", "FFP_PT_main"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return awaits_creation(context) and not is_busy()

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.window_manager.face_from_photo
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in ("atlas_size", "method", "library"):
            self.layout.prop(settings, name)


def _draw_photos(layout: bpy.types.UILayout, settings: bpy.types.PropertyGroup) -> None:
    choices = layout.column()
    choices.enabled = not modals.run_of(FFP_OT_create_head)
    for index, photo in enumerate(settings.photos):
        box, icons = choices.box(), thumbnails.icons_of(photo.path)
        title = box.row()
        title.label(text=Path(photo.path).name, translate=False)
        title.operator(FFP_OT_remove_photo.bl_idname, text="", icon="X", emboss=False).index = index
        if index == 0 and len(icons) > 1:
            _draw_faces(box, icons, settings.face)
        elif icons:
            box.template_icon(icons[0], scale=8 if index == 0 else 4)
            if len(icons) > 1:
                box.label(text=f"Largest of {len(icons)} faces", icon="INFO")
    if draw_progress(layout, FFP_OT_create_head):
        return
    if not settings.photos[0].faces:
        layout.label(text="No face was found", icon="INFO")
        _main_button(layout, FFP_OT_click_face, "Click Five Points", "RESTRICT_SELECT_OFF")
        layout.operator(FFP_OT_choose_photos.bl_idname, text="Another Photo...", icon="IMAGE_DATA")
        return
    _main_button(layout, FFP_OT_create_head, "Create Head", "USER")
    others = layout.column(align=True)
    others.operator(FFP_OT_choose_photos.bl_idname, text="Add Photo...", icon="ADD").extend = True
    others.operator(
        FFP_OT_click_face.bl_idname, text="Mark a Missed Face", icon="RESTRICT_SELECT_OFF"
    )


def _draw_faces(layout: bpy.types.UILayout, icons: list[int], chosen: int) -> None:
    layout.label(text=f"{len(icons)} faces: choose one")
    grid = layout.grid_flow(row_major=True, columns=FACES_PER_ROW, even_columns=True)
    for face, icon in enumerate(icons, 1):
        cell = grid.column(align=True)
        cell.template_icon(icon, scale=4)
        button = cell.operator(FFP_OT_choose_face.bl_idname, text=str(face), depress=face == chosen)
        button.face = face


def _draw_head(
    layout: bpy.types.UILayout, context: bpy.types.Context, head: bpy.types.Object
) -> None:
    layout.label(text=head.name, icon="USER", translate=False)
    if has_fit(head.data) and not draw_progress(layout, FFP_OT_update_texture):
        pins = len(read_adjustments(head.data).pins)
        text = f"Adjust Pins ({pins})" if pins else FFP_OT_edit_pins.bl_label
        if texture_is_stale(head.data):
            _main_button(layout, FFP_OT_update_texture, "Update Texture", "FILE_REFRESH")
            if not making.photos_of(head.data[RECORD]["fit"]):
                _hint(layout, "It will ask for the original photo")
            layout.operator(FFP_OT_edit_pins.bl_idname, text=text, icon="PINNED")
        else:
            _main_button(layout, FFP_OT_edit_pins, text, "PINNED")
    _draw_shape(layout, context, head)
    if has_look(head.data):
        _draw_look(layout, context)

    comparing, buttons = looks_through(context, find_photo_camera(head)), layout.column(align=True)
    buttons.operator(FFP_OT_compare.bl_idname, icon="CAMERA_DATA", depress=comparing)
    if not draw_progress(buttons, FFP_OT_export_head):
        buttons.operator(FFP_OT_export_head.bl_idname, text="Export...", icon="EXPORT")
    buttons.operator(FFP_OT_choose_photos.bl_idname, text="New Head...", icon="IMAGE_DATA")


def _draw_shape(
    layout: bpy.types.UILayout, context: bpy.types.Context, head: bpy.types.Object
) -> None:
    from ..core.head import HAIR_KEY  # brings numpy, which Blender does not load at its start

    sliders, look = layout.column(align=True), context.scene.face_from_photo_look
    reason, settings = why_not_refit(context), context.window_manager.face_from_photo
    if has_fit(head.data):
        fitted = sliders.column(align=True)
        fitted.enabled = reason is None
        fitted.prop(look, "likeness")
        fitted.prop(look, "expression")
        size = fitted.row(align=True)
        size.prop(look, "eye_distance")
        if read_adjustments(head.data).eye_distance:
            size.operator(FFP_OT_clear_eye_distance.bl_idname, text="", icon="X")
    if head.data.shape_keys and (hair := head.data.shape_keys.key_blocks.get(HAIR_KEY)):
        sliders.prop(hair, "value", text=HAIR_KEY)
    if reason and not modals.run_of(FFP_OT_update_texture):
        _paragraph(layout, context, reason)
    elif settings.problem and settings.problem_head == head.session_uid:
        box = layout.box()
        box.alert = True
        _paragraph(box, context, settings.problem[0].upper() + settings.problem[1:])
        if "library" in settings.problem or settings.library:
            box.prop(settings, "library", text="")


def _draw_look(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    look, column = context.scene.face_from_photo_look, layout.column(align=True)
    column.row(align=True).prop(look, "texture", expand=True)
    row = column.row(align=True)
    row.active = look.texture == "atlas"
    row.prop(look, "delighting")
    if 0 < look.delighting < 1 and context.space_data.shading.type == "SOLID":
        layout.label(text="Material Preview shows the blend", icon="INFO")


def _draw_pinning(
    layout: bpy.types.UILayout, context: bpy.types.Context, head: bpy.types.Object
) -> None:
    hints = layout.column(align=True)
    hints.label(text="Drag a dot to pin it", icon="MOUSE_LMB_DRAG")
    hints.label(text="Right-click to unpin", icon="MOUSE_RMB")
    hints.label(text="Scroll to zoom, drag to pan", icon="MOUSE_MMB")
    if (count := len(making.photos_of(head.data[RECORD]["fit"]))) > 1:
        row, shown = layout.row(align=True), context.window_manager.face_from_photo.pinned_photo
        row.label(text="Photo")
        for photo in range(count):
            text, down = str(photo + 1), photo == shown
            row.operator(FFP_OT_pin_photo.bl_idname, text=text, depress=down).photo = photo
    done = layout.row()
    done.scale_y = 1.6
    modals.stop_button(done, FFP_OT_edit_pins, "Done", "CHECKMARK")
    layout.prop(context.scene.face_from_photo_look, "likeness")
    if read_adjustments(head.data).pins:
        layout.operator(FFP_OT_clear_pins.bl_idname, icon="UNPINNED")


def _hint(layout: bpy.types.UILayout, text: str) -> None:
    row = layout.row()
    row.alignment, row.active = "CENTER", False
    row.label(text=text)


def _paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str) -> None:
    letters = context.region.width / (LETTER * context.preferences.system.ui_scale)
    column = layout.column(align=True)
    for line in textwrap.wrap(text, max(int(letters) - 5, 10)):
        column.label(text=line)


def _main_button(
    layout: bpy.types.UILayout, operator: type[bpy.types.Operator], text: str, icon: str
) -> None:
    row = layout.row()
    row.scale_y = 1.6
    row.operator(operator.bl_idname, text=text, icon=icon)


register, unregister = bpy.utils.register_classes_factory([FFP_PT_main, FFP_PT_options])
