"""Making a head, checking it against its photo, and exporting it."""

from contextlib import closing

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty, StringProperty

from ...core.errors import InputError
from ...core.options import CLICKS
from ...scene.options import DEFAULT_LOOK, FORMATS, files_of
from ...scene.stored import active_head, find_photo_camera
from ..jobs import modals
from ..jobs.stepping import Status, Stepping, Steps
from ..reporting import NO_HEAD, RELATIVE, UNLISTED, absolute_path, refuse
from ..viewport import look_through, show_head
from . import making
from .properties import worn_look


def can_create(operator: type[bpy.types.Operator], context: bpy.types.Context) -> bool:
    if modals.run_of(FFP_OT_create_head):
        return refuse(operator, "A head is being made")
    photos = context.window_manager.face_from_photo.photos
    return bool(photos) or refuse(operator, "Choose a photo first")


class FFP_OT_create_head(Stepping, bpy.types.Operator):
    """Make a textured head from the photo, at real size, at the 3D cursor"""

    bl_idname = "face_from_photo.create_head"
    bl_label = "Create Head"
    bl_options = {"UNDO"}

    # In place of the detector: x and y of each of `HeadOptions.clicks`.
    clicks: FloatVectorProperty(size=2 * len(CLICKS), options=UNLISTED)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return can_create(cls, context)

    def steps(self, context: bpy.types.Context) -> Steps:
        from ...scene.placement import place_head

        clicks = self.clicks[:] if self.properties.is_property_set("clicks") else ()
        order = making.chosen_order(context, tuple(zip(clicks[::2], clicks[1::2], strict=True)))
        head = yield from making.make_head(order)
        place_head(context, head, order.photos[0].stem, DEFAULT_LOOK)
        context.window_manager.face_from_photo.waiting = False
        show_head(context)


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
        from ...scene.photo_camera import fit_background

        camera = find_photo_camera(active_head(context))
        fit_background(camera, context.scene)
        look_through(context, camera)
        return {"FINISHED"}


class FFP_OT_export_head(Stepping, bpy.types.Operator):
    """Save the head for another program, with its texture and shape keys, at real size"""

    bl_idname = "face_from_photo.export_head"
    bl_label = "Export Head"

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

    def steps(self, context: bpy.types.Context) -> Steps:
        from ...saving import poll_saving
        from ...scene.reading import read_head

        path, look = absolute_path(self.filepath), worn_look()
        for file in files_of(path, look):
            if file.exists() and not self.overwrite:
                raise InputError(f"{file}: already exists; choose another name, or Overwrite")
        with closing(poll_saving(read_head(active_head(context)), path, look)) as polls:
            for _ in polls:
                yield Status(0.5, f"Writing {path.name}")
        self.report({"INFO"}, f"Exported {path}")


register, unregister = bpy.utils.register_classes_factory(
    [FFP_OT_create_head, FFP_OT_compare, FFP_OT_export_head]
)
