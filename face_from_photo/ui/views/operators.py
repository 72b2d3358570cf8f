"""Showing the planned views, saving presets, and rendering the set."""

from contextlib import closing
from dataclasses import replace

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ...core.errors import InputError
from ...core.views.plan.presets import save_preset
from ...scene.stored import active_head
from .. import thumbnails
from ..jobs import modals
from ..jobs.stepping import Status, Stepping, Steps
from ..reporting import NO_HEAD, RELATIVE, UNLISTED, absolute_path, refuse, reports_errors
from ..viewport import look_through, looks_through
from .properties import move_rig, person_name, view_options

SHEET = "Face from Photo Contact Sheet"
SHEET_VIEWS, SHEET_SIDE = 24, 256


def sheet_key(head: bpy.types.Object) -> str:
    """What a head's contact sheet is kept under, among the thumbnails."""
    return f"{SHEET} {head.session_uid}"


class _OnHead:
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_head(context) is not None or refuse(cls, NO_HEAD)


class FFP_OT_show_rig(_OnHead, bpy.types.Operator):
    """Put the chosen view's camera and lamps round the head"""

    bl_idname = "face_from_photo.show_rig"
    bl_label = "Show Rig"
    bl_options = {"UNDO"}

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        move_rig(context)
        return {"FINISHED"}


class FFP_OT_look_through_rig(_OnHead, bpy.types.Operator):
    """Look through the rig's camera, or stop doing so"""

    bl_idname = "face_from_photo.look_through_rig"
    bl_label = "Look Through Rig"

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        if context.area is None or context.area.type != "VIEW_3D":
            raise InputError("this works in a 3D view")
        look_through(context, move_rig(context))
        return {"FINISHED"}


class FFP_OT_remove_rig(_OnHead, bpy.types.Operator):
    """Remove the rig's camera and lamps from the scene"""

    bl_idname = "face_from_photo.remove_rig"
    bl_label = "Remove Rig"
    bl_options = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ...scene.rig import remove_rig, rig_camera

        head = active_head(context)
        in_view = context.area is not None and context.area.type == "VIEW_3D"
        if in_view and looks_through(context, rig_camera(head)):
            look_through(context, rig_camera(head))
        context.view_layer.objects.active = head
        remove_rig(head)
        return {"FINISHED"}


class FFP_OT_save_preset(_OnHead, bpy.types.Operator):
    """Save these settings as a preset file, for this panel or the command line"""

    bl_idname = "face_from_photo.save_preset"
    bl_label = "Save Preset"

    filepath: StringProperty(subtype="FILE_PATH", options=UNLISTED | RELATIVE)
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    kind: EnumProperty(
        items=[(n, n.title(), "") for n in ("cameras", "lights")], options={"HIDDEN"}
    )
    overwrite: BoolProperty(
        name="Overwrite", description="Replace a file that exists", options={"SKIP_SAVE"}
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.filepath = f"{self.kind}.json"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        path = absolute_path(bpy.path.ensure_ext(self.filepath, ".json"))
        if path.exists() and not self.overwrite:
            raise InputError(f"{path}: already exists; choose another name, or Overwrite")
        save_preset(getattr(view_options(context), self.kind), path)
        self.report({"INFO"}, f"Saved {path}")
        return {"FINISHED"}


class FFP_OT_contact_sheet(_OnHead, Stepping, bpy.types.Operator):
    """Draw a sample of the planned views with the raster engine, here and in the Image Editor"""

    bl_idname = "face_from_photo.contact_sheet"
    bl_label = "Contact Sheet"
    bl_options = {"UNDO"}

    def steps(self, context: bpy.types.Context) -> Steps:
        import cv2

        from ... import api
        from ...core.views.dataset.sheet import contact_sheet, evenly
        from ...scene.images import pack_image

        owner, options = active_head(context), view_options(context)
        zoom = min(1.0, SHEET_SIDE / max(options.frame))
        width, height = (max(round(side * zoom), 16) for side in options.frame)
        options = replace(options, size=(width, height), passes=(), engine="raster")
        indices = evenly(range(options.views), SHEET_VIEWS)
        samples = api.render_samples(api.read_head(owner), person_name(owner), options, indices)
        key, pictures = sheet_key(owner), []
        for sample in samples:
            pictures.append(sample.pixels)
            yield Status(len(pictures) / len(indices), "Drawing the views")

        if earlier := bpy.data.images.get(SHEET):
            bpy.data.images.remove(earlier)
        image = pack_image(SHEET, contact_sheet(pictures))
        for area in context.screen.areas if context.screen else ():
            if area.type == "IMAGE_EDITOR" and area.spaces.active.image is None:
                area.spaces.active.image = image
        icon = cv2.resize(contact_sheet(evenly(pictures, 16), columns=4), (SHEET_SIDE, SHEET_SIDE))
        thumbnails.keep(key, [cv2.cvtColor(icon, cv2.COLOR_RGB2RGBA)[::-1].astype("f") / 255])


class FFP_OT_render_views(Stepping, bpy.types.Operator):
    """Render the head as it is now into a labelled set of images; Esc stops, and again resumes"""

    bl_idname = "face_from_photo.render_views"
    bl_label = "Render Views"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if active_head(context) is None:
            return refuse(cls, NO_HEAD)
        if modals.run_of(cls):
            return refuse(cls, "A set is being rendered")
        folder = context.window_manager.face_from_photo_views.folder
        return bool(folder) or refuse(cls, "Choose an output folder first")

    def steps(self, context: bpy.types.Context) -> Steps:
        from ... import api
        from ...cli.progress import describe

        owner, views = active_head(context), context.window_manager.face_from_photo_views
        folder, people = absolute_path(views.folder), {person_name(owner): api.read_head(owner)}
        with closing(api.poll_dataset(people, folder, view_options(context))) as polls:
            for progress in polls:
                yield Status(progress.done / max(progress.total, 1), describe(progress))
        if progress.failures:
            raise InputError(next(iter(progress.failures.values())))
        self.report({"INFO"}, f"Rendered {progress.done} images to {folder}")


register, unregister = bpy.utils.register_classes_factory(
    [
        FFP_OT_show_rig,
        FFP_OT_look_through_rig,
        FFP_OT_remove_rig,
        FFP_OT_save_preset,
        FFP_OT_contact_sheet,
        FFP_OT_render_views,
    ]
)
