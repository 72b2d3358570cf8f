"""Saving the active head for another program."""

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ... import tasks
from ...core.formats.names import FORMATS, files_of
from ...core.notices import Notice
from ...scene.stored import active_head, required_head
from ...scene.switches import worn_curves
from .. import messages
from ..jobs import preloading
from ..jobs.stepping import Stepping, Steps
from ..jobs.worker import run_job
from ..reporting import NO_HEAD, RELATIVE, UNLISTED, absolute_path, refuse
from .sliders import active_look
from .sources import check_destinations

CURVES_LEFT_OUT = Notice(
    "The hair curves are not in the export; to keep them, save this file with File > Save"
)


def match_name_and_format(name: str, chosen: str, before: str) -> tuple[str, str]:
    """A format that was just chosen changes the suffix. Otherwise the suffix sets the format."""
    stem, dot, suffix = name.rpartition(".")
    if not (dot and suffix.lower() in FORMATS):
        return f"{name}.{chosen}", chosen
    return (name, suffix.lower()) if chosen == before else (f"{stem}.{chosen}", chosen)


class FFP_OT_export_head(Stepping, bpy.types.Operator):
    """Save the head for another program, with its texture and shape keys, at real size"""

    bl_idname = "face_from_photo.export_head"
    bl_label = "Export Head"
    topic = "export"

    filepath: StringProperty(subtype="FILE_PATH", options=UNLISTED | RELATIVE)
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
    checked_format: StringProperty(default="glb", options=UNLISTED)  # as `check` last saw it
    overwrite: BoolProperty(
        name="Overwrite",
        description="Replace files that exist, an OBJ's material and texture among them",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_head(context) is not None or refuse(cls, NO_HEAD)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.filepath = f"{bpy.path.clean_name(required_head(context).name)}.{self.file_format}"
        self.checked_format = self.file_format
        preloading.begin()
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: bpy.types.Context) -> bool:
        """The file browser calls this after each change, and redraws if it says so."""
        before = self.filepath, self.file_format
        self.filepath, self.file_format = match_name_and_format(*before, self.checked_format)
        self.checked_format = self.file_format
        return bool(before != (self.filepath, self.file_format))

    def steps(self, context: bpy.types.Context) -> Steps:
        from ... import api

        path, look = absolute_path(self.filepath), active_look()
        check_destinations(context, files_of(path, look), self.overwrite)
        owner = required_head(context)
        head, notices = api.read_head(owner), [CURVES_LEFT_OUT] if worn_curves(owner) else []
        yield from run_job(tasks.save_head, head, path, look, self.overwrite)
        self.report({"INFO"}, f"Exported {path}")
        messages.announce(self, self.topic, notices)


register, unregister = bpy.utils.register_classes_factory([FFP_OT_export_head])
