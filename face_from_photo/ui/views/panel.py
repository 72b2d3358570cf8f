"""The Training Views sub-panel: plan the views, preview them, render them."""

import bpy

from ...scene.stored import active_head, rig_camera
from .. import thumbnails
from ..jobs import modals
from ..jobs.stepping import draw_progress
from ..layout import main_button, paragraph
from ..messages import draw_messages
from ..panel import awaits_creation, is_busy
from ..viewport import is_view_through
from . import operators
from .properties import CUSTOM, FILE, RANGES


class FFP_PT_views(bpy.types.Panel):
    bl_label = "Training Views"
    bl_space_type, bl_region_type, bl_parent_id = "VIEW_3D", "UI", "FFP_PT_main"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        has_head = active_head(context) is not None and not awaits_creation(context)
        return (has_head and not is_busy()) or bool(modals.run_of(operators.FFP_OT_render_views))

    def draw(self, context: bpy.types.Context) -> None:
        layout, views = self.layout, context.window_manager.face_from_photo_views
        if draw_progress(layout, operators.FFP_OT_render_views):
            return
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(views, "count")
        _draw_preset(layout, views, "cameras", RANGES)
        _draw_preset(layout, views, "lights", ("ambient",))
        _draw_rig(layout, context, views)
        layout.operator(operators.FFP_OT_contact_sheet.bl_idname, icon="IMGDISPLAY")
        # The button stays while the bar shows. If the bar took its place under the mouse, Blender
        # would go on drawing a bar where the sheet then appears.
        draw_progress(layout, operators.FFP_OT_contact_sheet)
        for icon in thumbnails.icons_of(operators.sheet_key(active_head(context))):
            layout.template_icon(icon, scale=10)
        layout.prop(views, "folder")
        main_button(layout, operators.FFP_OT_render_views, "Render Views", "RENDER_ANIMATION")
        draw_messages(layout, context, operators.TOPIC)


class FFP_PT_view_options(bpy.types.Panel):
    bl_label = "Image Options"
    bl_space_type, bl_region_type, bl_parent_id = "VIEW_3D", "UI", "FFP_PT_views"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, views = self.layout, context.window_manager.face_from_photo_views
        layout.enabled = not modals.run_of(operators.FFP_OT_render_views)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(views, "engine")
        if views.engine == "cycles":
            layout.prop(views, "samples")
            layout.prop(views, "device")
        for name in ("size", "framing", "expressions", "background"):
            layout.prop(views, name)
        if views.background == FILE:
            layout.prop(views, "pictures")
        layout.prop(views, "seed")
        layout.use_property_split = False
        for name, columns in (("degrade", 2), ("passes", 3)):
            layout.label(text=views.bl_rna.properties[name].name)
            layout.grid_flow(columns=columns, even_columns=True, align=True).prop(views, name)


def _draw_preset(
    layout: bpy.types.UILayout, views: bpy.types.PropertyGroup, kind: str, own: tuple[str, ...]
) -> None:
    row = layout.row(align=True)
    row.prop(views, kind)
    row.operator(operators.FFP_OT_save_preset.bl_idname, text="", icon="FILE_TICK").kind = kind
    for name in {CUSTOM: own, FILE: (f"{kind}_file",)}.get(getattr(views, kind), ()):
        layout.row(align=True).prop(views, name)


def _draw_rig(
    layout: bpy.types.UILayout, context: bpy.types.Context, views: bpy.types.PropertyGroup
) -> None:
    camera = rig_camera(active_head(context))
    if camera is None:
        layout.operator(operators.FFP_OT_show_rig.bl_idname, icon="OUTLINER_OB_LIGHT")
        return
    row = layout.row(align=True)
    row.use_property_split = False
    row.prop(views, "index")
    button, through = operators.FFP_OT_look_through_rig.bl_idname, is_view_through(context, camera)
    row.operator(button, text="", icon="VIEW_CAMERA", depress=through)
    row.operator(operators.FFP_OT_remove_rig.bl_idname, text="", icon="X")
    if views.problem:
        paragraph(layout, context, views.problem, "ERROR")


register, unregister = bpy.utils.register_classes_factory([FFP_PT_views, FFP_PT_view_options])
