"""The panel while pins are being set."""

import bpy

from ...scene.stored import read_adjustments
from ..head import sources
from ..jobs import modals
from ..layout import TALL
from .fit_operators import FFP_OT_clear_pins
from .tool_operators import FFP_OT_edit_pins, FFP_OT_pin_photo


def draw_pinning(
    layout: bpy.types.UILayout, context: bpy.types.Context, head: bpy.types.Object
) -> None:
    hints = layout.column(align=True)
    hints.label(text="Drag a dot to pin it", icon="MOUSE_LMB_DRAG")
    hints.label(text="Right-click to unpin", icon="MOUSE_RMB")
    hints.label(text="Scroll to zoom, drag to pan", icon="MOUSE_MMB")
    if (count := len(sources.photos_of(head))) > 1:
        row, shown = layout.row(align=True), context.window_manager.face_from_photo.pinned_photo
        row.label(text="Photo")
        for photo in range(count):
            text, down = str(photo + 1), photo == shown
            row.operator(FFP_OT_pin_photo.bl_idname, text=text, depress=down).photo = photo
    done = layout.row()
    done.scale_y = TALL
    modals.stop_button(done, FFP_OT_edit_pins, "Done", "CHECKMARK")
    layout.prop(context.scene.face_from_photo_look, "likeness")
    if read_adjustments(head.data).pins:
        layout.operator(FFP_OT_clear_pins.bl_idname, icon="UNPINNED")
