"""The sidebar panel. It shows one step at a time: choose a photo, create the head, work on it."""

import bpy

from ..core.options import PIECES
from ..scene.stored import active_head
from .head.operators import PHOTOS_TOPIC, FFP_OT_create_head
from .head.panel import draw_head
from .head.photo_operators import FFP_OT_choose_photos
from .head.photos_panel import draw_photos
from .jobs import modals
from .jobs.stepping import draw_progress
from .layout import hint, main_button, paragraph
from .messages import draw_messages
from .pins.fit_operators import why_not_refit
from .pins.panel import draw_pinning
from .pins.tool_operators import FFP_OT_click_face, FFP_OT_edit_pins
from .viewport import TAB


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
            paragraph(layout, context, "Click the five points that the picture asks for.")
            modals.stop_button(layout, FFP_OT_click_face, "Cancel", "X")
        elif modals.run_of(FFP_OT_edit_pins) and not why_not_refit(context):
            draw_pinning(layout, context, head)
        elif awaits_creation(context):
            draw_photos(layout, context)
        elif head:
            draw_head(layout, context, head)
        else:
            main_button(layout, FFP_OT_choose_photos, "Choose Photo...", "IMAGE_DATA")
            hint(layout, "or drop one on the viewport")
            draw_messages(layout, context, PHOTOS_TOPIC)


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
        for name in (
            "atlas_size",
            "focal",
            "correct_colour",
            "same_person",
            "accept_mismatch",
            "method",
            "library",
        ):
            self.layout.prop(settings, name)
        pieces = self.layout.column(heading="Make", align=True)
        for name in PIECES:
            pieces.prop(settings, name)


register, unregister = bpy.utils.register_classes_factory([FFP_PT_main, FFP_PT_options])
