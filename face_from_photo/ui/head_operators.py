"""Making a head, checking it against its photo, and exporting it."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ..core.options import HeadOptions
from ..scene.options import FORMATS, files_of
from ..scene.stored import active_head, find_photo_camera
from .properties import worn_look
from .reporting import absolute_path, refuse, reports_errors
from .viewport import look_through, show_head

NO_HEAD = "Select a head made by Face from Photo"


class FFP_OT_create_head(bpy.types.Operator):
    """Make a textured head from the photo, at real size, at the 3D cursor"""

    bl_idname = "face_from_photo.create_head"
    bl_label = "Create Head"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.window_manager.face_from_photo.photos) or refuse(
            cls, "Choose a photo first"
        )

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        if context.window:
            context.window.cursor_set("WAIT")
        from .. import api

        settings = context.window_manager.face_from_photo
        photos = [Path(photo.path) for photo in settings.photos]
        options = HeadOptions(
            method=settings.method,
            library=absolute_path(settings.library) if settings.library else None,
            face=settings.face if settings.face > 1 else None,
            neutral=settings.neutral,
            atlas_size=int(settings.atlas_size),
        )
        api.add_head(api.reconstruct(photos, options), photos[0].stem)
        settings.waiting = False
        show_head(context)
        return {"FINISHED"}


class FFP_OT_compare(bpy.types.Operator):
    """Look at the head through the photo's camera, with the photo laid over it"""

    bl_idname = "face_from_photo.compare"
    bl_label = "Compare with Photo"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        head = active_head(context)
        if head is None:
            return refuse(cls, NO_HEAD)
        if find_photo_camera(head) is None:
            return refuse(cls, "This head has no photo camera as its child any more")
        in_view = context.area is not None and context.area.type == "VIEW_3D"
        return in_view or refuse(cls, "This works in a 3D view")

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..scene.photo_camera import fit_background

        camera = find_photo_camera(active_head(context))
        fit_background(camera, context.scene)
        look_through(context, camera)
        return {"FINISHED"}


class FFP_OT_export_head(bpy.types.Operator):
    """Save the head for another program, with its texture and shape keys, at real size"""

    bl_idname = "face_from_photo.export_head"
    bl_label = "Export Head"

    filepath: StringProperty(subtype="FILE_PATH", options={"HIDDEN", "SKIP_SAVE"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    file_format: EnumProperty(
        name="Format",
        description="The kind of file to write",
        items=[
            ("glb", "glTF (.glb)", "One file with texture and shape keys, for engines and the web"),
            ("fbx", "FBX (.fbx)", "One file with texture and shape keys"),
            ("obj", "OBJ (.obj)", "The posed shape, with its material and texture beside it"),
            ("usdz", "USDZ (.usdz)", "One file with texture and shape keys"),
            ("blend", "Blender (.blend)", "The head alone, with its photo camera"),
        ],
    )
    overwrite: BoolProperty(
        name="Overwrite",
        description="Replace files that exist, an OBJ's material and texture among them",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_head(context) is not None or refuse(cls, NO_HEAD)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if head := active_head(context):
            self.filepath = f"{bpy.path.clean_name(head.name)}.{self.file_format}"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: bpy.types.Context) -> bool:
        """Keep the name's suffix on the chosen format, as Blender's own exporters do."""
        stem, dot, suffix = self.filepath.rpartition(".")
        bare = stem if dot and suffix.lower() in FORMATS else self.filepath
        named, self.filepath = self.filepath, f"{bare}.{self.file_format}"
        return bool(named != self.filepath)

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        from .. import api

        path, look = absolute_path(self.filepath), worn_look()
        for file in files_of(path, look):
            if file.exists() and not self.overwrite:
                raise api.InputError(f"{file}: already exists; choose another name, or Overwrite")
        api.save_head(api.read_head(active_head(context)), path, look, self.overwrite)
        self.report({"INFO"}, f"Exported {path}")
        return {"FINISHED"}


register, unregister = bpy.utils.register_classes_factory(
    [FFP_OT_create_head, FFP_OT_compare, FFP_OT_export_head]
)
