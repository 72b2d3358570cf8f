"""Choosing the photos of a head: from the file browser, or dropped on the viewport."""

import bpy
from bpy.props import BoolProperty, IntProperty

from ... import tasks
from ...core.errors import InputError
from ...core.notices import Notice
from ...core.people import PHOTO_SUFFIXES
from .. import messages, thumbnails
from ..browsing import AsksForPhotos
from ..jobs import modals, preloading
from ..jobs.stepping import Steps
from ..jobs.worker import run_job
from ..reporting import UNLISTED, refuse
from ..viewport import show_sidebar
from . import sources
from .operators import PHOTOS_TOPIC, FFP_OT_create_head

# Blender takes a dropped file by its suffix alone. Twitter's downloads have the last two.
DROPPED_SUFFIXES = (*sorted(PHOTO_SUFFIXES), ".jpg_large", ".png_large")


class FFP_OT_choose_photos(AsksForPhotos, bpy.types.Operator):
    """Choose a photo of a face, or several photos of one person"""

    bl_idname = "face_from_photo.choose_photos"
    bl_label = "Face from Photo"
    topic = PHOTOS_TOPIC

    extend: BoolProperty(options=UNLISTED)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if modals.run_of(FFP_OT_create_head):
            return refuse(cls, "A head is being made")
        return not modals.run_of(cls) or refuse(cls, "A photo is being read")

    @classmethod
    def description(
        cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties
    ) -> str:
        another = "Add another photo of the same person, such as a view from the side"
        return another if properties.extend else cls.__doc__ or ""

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.filepath or self.files:  # dropped
            return self.execute(context)
        return self.browse(context)

    def steps(self, context: bpy.types.Context) -> Steps:
        if not (paths := self.paths()):
            raise InputError("no photo was chosen")
        show_sidebar(context)
        preloading.begin()
        sources.note_chosen(paths)
        found, faults = yield from run_job(tasks.find_faces, paths)
        if not found:
            raise InputError("; ".join(faults))
        left_out = (Notice(f"{fault}; the file was left out", failed=True) for fault in faults)
        messages.announce(self, PHOTOS_TOPIC, messages.without_folder(left_out, paths))
        settings = context.window_manager.face_from_photo
        if not self.extend:
            settings.photos.clear()
            settings.face = 1
            thumbnails.forget_all()
        for path, (faces, pictures) in found.items():
            name = str(path)
            photo = next((one for one in settings.photos if one.path == name), None)
            photo = photo or settings.photos.add()
            photo.path, photo.faces = name, faces
            thumbnails.keep(name, pictures)
        settings.waiting = True
        _put_a_face_first(context)


class FFP_OT_remove_photo(bpy.types.Operator):
    """Do not use this photo"""

    bl_idname = "face_from_photo.remove_photo"
    bl_label = "Remove Photo"
    bl_options = {"INTERNAL"}

    index: IntProperty(min=0, options=UNLISTED)

    def execute(self, context: bpy.types.Context) -> set[str]:
        settings = context.window_manager.face_from_photo
        if self.index >= len(settings.photos):
            return {"CANCELLED"}
        thumbnails.forget(settings.photos[self.index].path)
        settings.photos.remove(self.index)
        messages.post(PHOTOS_TOPIC)
        if self.index == 0:
            settings.face = 1
        _put_a_face_first(context)
        return {"FINISHED"}


class FFP_OT_choose_face(bpy.types.Operator):
    """Make the head from this face of the photo"""

    bl_idname = "face_from_photo.choose_face"
    bl_label = "Choose Face"
    bl_options = {"INTERNAL"}

    face: IntProperty(min=1, default=1, options=UNLISTED)

    def execute(self, context: bpy.types.Context) -> set[str]:
        context.window_manager.face_from_photo.face = self.face
        return {"FINISHED"}


class FFP_FH_photo(bpy.types.FileHandler):
    bl_label = "Face from Photo"
    bl_import_operator = FFP_OT_choose_photos.bl_idname
    bl_file_extensions = ";".join(DROPPED_SUFFIXES)

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return context.area is not None and context.area.type == "VIEW_3D"


def _put_a_face_first(context: bpy.types.Context) -> None:
    """The first photo is where the face is chosen, so it should show one."""
    photos = context.window_manager.face_from_photo.photos
    if first := next((index for index, photo in enumerate(photos) if photo.faces), 0):
        photos.move(first, 0)
    sources.start_early(context)


register, unregister = bpy.utils.register_classes_factory(
    [FFP_OT_choose_photos, FFP_OT_remove_photo, FFP_OT_choose_face, FFP_FH_photo]
)
