"""Training, identifying and evaluating from the panel, each in a worker process."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty

from ...core.errors import InputError
from ..browsing import AsksForPhotos
from ..jobs import modals
from ..jobs.stepping import Status, Stepping, Steps
from ..reporting import absolute_path, refuse

CURVE = "Face from Photo Rank Curve"
RANKED = 3  # names shown for a photo


def _why_not(context: bpy.types.Context, *needed: str) -> str:
    if any(map(modals.run_of, OPERATORS)):
        return "The recogniser is at work"
    settings = context.window_manager.face_from_photo_recognition
    wanted = {
        "dataset": "Choose a training set, or a folder of people",
        "model": "Name the model's file",
        "probes": "Choose a folder of test photos, with a subfolder for each person",
    }
    return next((wanted[name] for name in needed if not getattr(settings, name)), "")


def _model_path(settings: bpy.types.PropertyGroup) -> Path:
    path = absolute_path(settings.model)
    return path / "model.npz" if path.is_dir() else path


class _Recognising(Stepping):
    needs: tuple[str, ...] = ("model",)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not (reason := _why_not(context, *cls.needs)) or refuse(cls, reason)

    def _run_job(self, verb: str, name: str, *arguments: object) -> Steps:
        """Show the job's lines in the panel, and the first of its failures as a warning."""
        from ...recognition_jobs import poll_job

        self._outcome = yield from poll_job(name, arguments, lambda share: Status(share, verb))
        lines, failures = self._outcome.lines, self._outcome.failures
        bpy.context.window_manager.face_from_photo_recognition.result = "\n".join(lines)
        if failures:
            others = f" (and {len(failures) - 1} more)" if len(failures) > 1 else ""
            self.report({"WARNING"}, failures[0] + others)


class FFP_OT_train(_Recognising, bpy.types.Operator):
    """Learn to recognise the people of a training set, or of any folder of photos"""

    bl_idname = "face_from_photo.train"
    bl_label = "Train"
    needs = ("dataset", "model")

    overwrite: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        path = Path(bpy.path.abspath(context.window_manager.face_from_photo_recognition.model))
        if bpy.app.background or not (path.is_file() or (path / "model.npz").is_file()):
            return self.execute(context)
        self.overwrite = True
        return context.window_manager.invoke_confirm(
            self, event, title="Replace the model's file?", confirm_text="Replace"
        )

    def steps(self, context: bpy.types.Context) -> Steps:
        settings = context.window_manager.face_from_photo_recognition
        folder, path = absolute_path(settings.dataset), _model_path(settings)
        if path.exists() and not self.overwrite:
            raise InputError(f"{path}: already exists; choose another name")
        yield from self._run_job("Training", "train", folder, settings.method, path)


class FFP_OT_identify(_Recognising, AsksForPhotos, bpy.types.Operator):
    """Choose photos, and see who the model takes each for"""

    bl_idname = "face_from_photo.identify"
    bl_label = "Identify"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def steps(self, context: bpy.types.Context) -> Steps:
        if not (photos := self.paths()):
            raise InputError("no photo was chosen")
        path = _model_path(context.window_manager.face_from_photo_recognition)
        yield from self._run_job("Identifying", "identify", path, photos, RANKED)


class FFP_OT_evaluate(_Recognising, bpy.types.Operator):
    """Measure the recognition rate on the test photos, and draw its curve for the Image Editor"""

    bl_idname = "face_from_photo.evaluate"
    bl_label = "Evaluate"
    bl_options = {"UNDO"}
    needs = ("model", "probes")

    def steps(self, context: bpy.types.Context) -> Steps:
        from ...scene.images import pack_image

        settings = context.window_manager.face_from_photo_recognition
        path, folder = _model_path(settings), absolute_path(settings.probes)
        yield from self._run_job("Evaluating", "evaluate", path, folder)
        if earlier := bpy.data.images.get(CURVE):
            bpy.data.images.remove(earlier)
        assert self._outcome.picture is not None
        image = pack_image(CURVE, self._outcome.picture)
        for area in bpy.context.screen.areas if bpy.context.screen else ():
            if area.type == "IMAGE_EDITOR" and area.spaces.active.image is None:
                area.spaces.active.image = image


OPERATORS = [FFP_OT_train, FFP_OT_identify, FFP_OT_evaluate]
register, unregister = bpy.utils.register_classes_factory(OPERATORS)
