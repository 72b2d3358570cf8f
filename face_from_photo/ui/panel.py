"""The sidebar panel. It shows one step at a time: choose a photo, create the head, work on it."""

from pathlib import Path

import bpy

from ..scene.look import has_look
from ..scene.stored import active_head, find_photo_camera
from . import thumbnails
from .head_operators import FFP_OT_compare, FFP_OT_create_head, FFP_OT_export_head
from .photo_operators import FFP_OT_choose_face, FFP_OT_choose_photos, FFP_OT_remove_photo
from .viewport import TAB, looks_through

FACES_PER_ROW = 2


def awaits_creation(context: bpy.types.Context) -> bool:
    settings = context.window_manager.face_from_photo
    return bool(settings.photos) and (settings.waiting or active_head(context) is None)


class FFP_PT_main(bpy.types.Panel):
    bl_label = "Face from Photo"
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", TAB

    def draw(self, context: bpy.types.Context) -> None:
        if awaits_creation(context):
            _draw_photos(self.layout, context.window_manager.face_from_photo)
        elif head := active_head(context):
            _draw_head(self.layout, context, head)
        else:
            _main_button(self.layout, FFP_OT_choose_photos, "Choose Photo...", "IMAGE_DATA")
            hint = self.layout.row()
            hint.alignment, hint.active = "CENTER", False
            hint.label(text="or drop one on the viewport")


class FFP_PT_options(bpy.types.Panel):
    bl_label = "Options"
    bl_space_type, bl_region_type, bl_parent_id = "VIEW_3D", "UI", "FFP_PT_main"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return awaits_creation(context)

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.window_manager.face_from_photo
        self.layout.prop(settings, "neutral")
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in ("atlas_size", "method", "library"):
            self.layout.prop(settings, name)


def _draw_photos(layout: bpy.types.UILayout, settings: bpy.types.PropertyGroup) -> None:
    for index, photo in enumerate(settings.photos):
        box, icons = layout.box(), thumbnails.icons_of(photo.path)
        title = box.row()
        title.label(text=Path(photo.path).name, translate=False)
        title.operator(FFP_OT_remove_photo.bl_idname, text="", icon="X", emboss=False).index = index
        if index == 0 and len(icons) > 1:
            _draw_faces(box, icons, settings.face)
        elif icons:
            box.template_icon(icons[0], scale=8 if index == 0 else 4)
            if len(icons) > 1:
                box.label(text=f"Largest of {len(icons)} faces", icon="INFO")
    layout.operator(FFP_OT_choose_photos.bl_idname, text="Add Photo...", icon="ADD").extend = True
    _main_button(layout, FFP_OT_create_head, "Create Head", "USER")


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
    from ..core.head import HAIR_KEY  # brings numpy, which Blender does not load at its start

    layout.label(text=head.name, icon="USER", translate=False)
    look, dressed = context.scene.face_from_photo_look, has_look(head.data)
    if dressed:
        layout.row().prop(look, "texture", expand=True)
    sliders = layout.column(align=True)
    if dressed:
        row = sliders.row(align=True)
        row.active = look.texture == "atlas"
        row.prop(look, "delighting")
    if head.data.shape_keys and (hair := head.data.shape_keys.key_blocks.get(HAIR_KEY)):
        sliders.prop(hair, "value", text=HAIR_KEY)
    if dressed and 0 < look.delighting < 1 and context.space_data.shading.type == "SOLID":
        layout.label(text="Material Preview shows the blend", icon="INFO")

    comparing = looks_through(context, find_photo_camera(head))
    layout.operator(FFP_OT_compare.bl_idname, icon="CAMERA_DATA", depress=comparing)
    layout.operator(FFP_OT_export_head.bl_idname, text="Export...", icon="EXPORT")
    layout.operator(FFP_OT_choose_photos.bl_idname, text="New Head...", icon="IMAGE_DATA")


def _main_button(
    layout: bpy.types.UILayout, operator: type[bpy.types.Operator], text: str, icon: str
) -> None:
    row = layout.row()
    row.scale_y = 1.6
    row.operator(operator.bl_idname, text=text, icon=icon)


register, unregister = bpy.utils.register_classes_factory([FFP_PT_main, FFP_PT_options])
