"""The panel's first step: the chosen photos and their faces."""

from pathlib import Path

import bpy

from .. import thumbnails
from ..jobs import modals
from ..jobs.stepping import draw_progress
from ..layout import main_button
from ..messages import draw_messages
from ..pins.tool_operators import FFP_OT_click_face
from .operators import PHOTOS_TOPIC, FFP_OT_create_head
from .photo_operators import FFP_OT_choose_face, FFP_OT_choose_photos, FFP_OT_remove_photo

FACES_PER_ROW = 2
MOST_THUMBNAILS = 4  # more photos are listed by name, so that Create Head stays in sight


class FFP_UL_photos(bpy.types.UIList):
    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: bpy.types.PropertyGroup,
        item: bpy.types.PropertyGroup,
        icon: int,
        active_data: bpy.types.PropertyGroup,
        active_property: str,
        index: int,
    ) -> None:
        _draw_name(layout, item, index, next(iter(thumbnails.icons_of(item.path)), 0))


def draw_photos(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    settings, choices = context.window_manager.face_from_photo, layout.column()
    are_many = len(settings.photos) > MOST_THUMBNAILS
    choices.enabled = not modals.run_of(FFP_OT_create_head)
    for index, photo in enumerate(settings.photos[: 1 if are_many else None]):
        box, icons = choices.box(), thumbnails.icons_of(photo.path)
        _draw_name(box, photo, index)
        if index == 0 and len(icons) > 1:
            _draw_faces(box, icons, settings.face)
        elif icons:
            box.template_icon(icons[0], scale=8 if index == 0 else 4)
            if len(icons) > 1:
                box.label(text=f"Largest of {len(icons)} faces", icon="INFO")
    if are_many:
        choices.template_list("FFP_UL_photos", "", settings, "photos", settings, "listed_photo")
        choices.label(text=f"The best of these {len(settings.photos)} are used", icon="INFO")
    if draw_progress(layout, FFP_OT_create_head):
        return
    draw_messages(layout, context, PHOTOS_TOPIC)
    if not settings.photos[0].faces:
        layout.label(text="No face was found", icon="INFO")
        main_button(layout, FFP_OT_click_face, "Click Five Points", "RESTRICT_SELECT_OFF")
        layout.operator(FFP_OT_choose_photos.bl_idname, text="Another Photo...", icon="IMAGE_DATA")
        return
    main_button(layout, FFP_OT_create_head, "Create Head", "USER")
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


def _draw_name(
    layout: bpy.types.UILayout, photo: bpy.types.PropertyGroup, index: int, icon: int = 0
) -> None:
    row = layout.row()
    row.label(text=Path(photo.path).name, icon_value=icon, translate=False)
    row.operator(FFP_OT_remove_photo.bl_idname, text="", icon="X", emboss=False).index = index


register, unregister = bpy.utils.register_classes_factory([FFP_UL_photos])
