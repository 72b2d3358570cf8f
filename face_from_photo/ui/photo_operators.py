"""Choosing the photos of a head: from the file browser, or dropped on the viewport."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, StringProperty

from ..core.errors import InputError
from ..core.people import PHOTO_SUFFIXES
from . import thumbnails
from .reporting import absolute_path, reports_errors
from .viewport import show_sidebar

_UNLISTED = {"HIDDEN", "SKIP_SAVE"}


class FFP_OT_choose_photos(bpy.types.Operator):
    """Choose a photo of a face, or several photos of one person"""

    bl_idname = "face_from_photo.choose_photos"
    bl_label = "Face from Photo"

    filepath: StringProperty(subtype="FILE_PATH", options=_UNLISTED)
    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN"})  # remembered
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=_UNLISTED)
    extend: BoolProperty(options=_UNLISTED)
    hide_props_region: BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    filter_image: BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: StringProperty(
        default=";".join(f"*{suffix}" for suffix in sorted(PHOTO_SUFFIXES)), options={"HIDDEN"}
    )

    @classmethod
    def description(
        cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties
    ) -> str:
        another = "Add another photo of the same person, such as a view from the side"
        return another if properties.extend else cls.__doc__ or ""

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.filepath or self.files:  # dropped
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        from .face_pictures import draw_faces

        found = [(str(path), draw_faces(path)) for path in self._paths()]
        # Only the first photo must show a face with landmarks; the others may be side views.
        found.sort(key=lambda one: not one[1].count)
        if not (self.extend or found[0][1].count):
            raise InputError(f"{found[0][0]}: no face found")
        settings = context.window_manager.face_from_photo
        if not self.extend:
            settings.photos.clear()
            settings.face = 1
            thumbnails.forget_all()
        for path, faces in found:
            if all(photo.path != path for photo in settings.photos):
                settings.photos.add().path = path
            thumbnails.keep(path, faces.pictures)
        settings.waiting = True
        show_sidebar(context)
        return {"FINISHED"}

    def _paths(self) -> list[Path]:
        if names := [file.name for file in self.files if file.name]:
            return [absolute_path(self.directory) / name for name in names]
        if not bpy.path.basename(self.filepath):
            raise InputError("no photo was chosen")
        return [absolute_path(self.filepath)]


class FFP_OT_remove_photo(bpy.types.Operator):
    """Do not use this photo"""

    bl_idname = "face_from_photo.remove_photo"
    bl_label = "Remove Photo"
    bl_options = {"INTERNAL"}

    index: IntProperty(min=0, options=_UNLISTED)

    def execute(self, context: bpy.types.Context) -> set[str]:
        settings = context.window_manager.face_from_photo
        if self.index >= len(settings.photos):
            return {"CANCELLED"}
        thumbnails.forget(settings.photos[self.index].path)
        settings.photos.remove(self.index)
        if self.index == 0:
            settings.face = 1
        return {"FINISHED"}


class FFP_OT_choose_face(bpy.types.Operator):
    """Make the head from this face of the photo"""

    bl_idname = "face_from_photo.choose_face"
    bl_label = "Choose Face"
    bl_options = {"INTERNAL"}

    face: IntProperty(min=1, default=1, options=_UNLISTED)

    def execute(self, context: bpy.types.Context) -> set[str]:
        context.window_manager.face_from_photo.face = self.face
        return {"FINISHED"}


class FFP_FH_photo(bpy.types.FileHandler):
    bl_label = "Face from Photo"
    bl_import_operator = FFP_OT_choose_photos.bl_idname
    bl_file_extensions = ";".join(sorted(PHOTO_SUFFIXES))

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return context.area is not None and context.area.type == "VIEW_3D"


register, unregister = bpy.utils.register_classes_factory(
    [FFP_OT_choose_photos, FFP_OT_remove_photo, FFP_OT_choose_face, FFP_FH_photo]
)
