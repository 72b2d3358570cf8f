"""Training, identifying, evaluating, and removing a person who withdraws their consent."""

from collections.abc import Callable, Generator
from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty

from ... import tasks
from ...core.errors import InputError
from ...core.outputs import is_dataset
from .. import messages
from ..browsing import AsksForPhotos
from ..head.sources import check_destinations
from ..jobs import modals
from ..jobs.stepping import Stepping, Steps
from ..jobs.worker import run_job
from ..reporting import absolute_path, as_input_errors, refuse, reports_errors
from ..viewport import show_image

TOPIC = "recognition"
CURVE = "Face from Photo Rank Curve"
DIALOG_WIDTH = 420  # pixels


def _settings(context: bpy.types.Context) -> bpy.types.PropertyGroup:
    return context.window_manager.face_from_photo_recognition


def _why_not(context: bpy.types.Context, *needed: str) -> str:
    if any(map(modals.run_of, OPERATORS)):
        return "The recogniser is at work"
    wanted = {
        "dataset": "Choose a training set, or a folder of people",
        "model": "Name the model's file",
        "probes": "Choose a folder of test photos, with a subfolder for each person",
    }
    return next((wanted[name] for name in needed if not getattr(_settings(context), name)), "")


def _model_path(context: bpy.types.Context) -> Path:
    path = absolute_path(_settings(context).model)
    return path / "model.npz" if path.is_dir() else path


class _Recognising(Stepping):
    topic = TOPIC
    needs: tuple[str, ...] = ("model",)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not (reason := _why_not(context, *cls.needs)) or refuse(cls, reason)

    def _run_and_show(
        self, task: Callable[..., tasks.Report], *arguments: object, tidies: bool = False
    ) -> Generator[tasks.Status, None, tasks.Report]:
        report = yield from run_job(task, *arguments, tidies=tidies)
        _settings(bpy.context).result = "\n".join(report.results)
        messages.announce(self, TOPIC, report.notices, report.results)
        return report


class FFP_OT_train(_Recognising, bpy.types.Operator):
    """Learn to recognise the people of a training set, or of any folder of photos"""

    bl_idname = "face_from_photo.train"
    bl_label = "Train"
    needs = ("dataset", "model")

    overwrite: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        path = Path(bpy.path.abspath(_settings(context).model))
        if bpy.app.background or not (path.is_file() or (path / "model.npz").is_file()):
            return self.execute(context)
        self.overwrite = True
        return context.window_manager.invoke_confirm(
            self, event, title="Replace the model's file?", confirm_text="Replace"
        )

    def steps(self, context: bpy.types.Context) -> Steps:
        settings, path = _settings(context), _model_path(context)
        check_destinations(context, [path], self.overwrite)
        folder = absolute_path(settings.dataset)
        yield from self._run_and_show(
            tasks.train, folder, settings.method, path, self.overwrite, settings.same_person
        )


class FFP_OT_identify(_Recognising, AsksForPhotos, bpy.types.Operator):
    """Choose photos, or a folder of them, and see who the model takes each for"""

    bl_idname = "face_from_photo.identify"
    bl_label = "Identify"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return self.open_browser(context)

    def steps(self, context: bpy.types.Context) -> Steps:
        folder = self.filepath or self.directory  # where no file is selected
        if not (photos := self.paths() or ((absolute_path(folder),) if folder else ())):
            raise InputError("no photo was chosen")
        yield from self._run_and_show(tasks.identify, _model_path(context), photos)


class FFP_OT_evaluate(_Recognising, bpy.types.Operator):
    """Measure the recognition rate on the test photos, and draw its curve for the Image Editor"""

    bl_idname = "face_from_photo.evaluate"
    bl_label = "Evaluate"
    bl_options = {"UNDO"}
    needs = ("model", "probes")

    def steps(self, context: bpy.types.Context) -> Steps:
        folder = absolute_path(_settings(context).probes)
        report = yield from self._run_and_show(tasks.evaluate, _model_path(context), folder)
        assert report.picture is not None
        show_image(CURVE, report.picture)


def _names(_properties: object, context: bpy.types.Context, _typed: str) -> list[str]:
    """The training set's people, to choose from."""
    try:
        with as_input_errors():
            from ...core.views.dataset.manifest import read_manifest

            return sorted(read_manifest(absolute_path(_settings(context).dataset)).people)
    except InputError:  # a folder of photos, where the name has to be typed
        return []


class FFP_OT_remove_person(_Recognising, bpy.types.Operator):
    """Delete all that the training set and the model hold of one person"""

    bl_idname = "face_from_photo.remove_person"
    bl_label = "Remove Person"
    needs = ("dataset",)

    person: StringProperty(
        name="Person",
        description="Their name in the training set",
        options={"SKIP_SAVE"},
        search=_names,
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return self._ask(context)

    @reports_errors
    def _ask(self, context: bpy.types.Context) -> set[str]:
        _holders(context)
        return context.window_manager.invoke_props_dialog(
            self, width=DIALOG_WIDTH, title="Remove a person for good?", confirm_text="Remove"
        )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "person")
        for path in _holders(context):
            what = "is trained again without them" if path.is_file() else "loses all their files"
            self.layout.label(text=f"{path.name} {what}", icon="DOT", translate=False)
        self.layout.label(text="This cannot be undone. Your own photos stay", icon="ERROR")

    def steps(self, context: bpy.types.Context) -> Steps:
        if not self.person:
            raise InputError("type the name of the person to remove")
        people = absolute_path(_settings(context).dataset)
        arguments = self.person, _holders(context), people
        yield from self._run_and_show(tasks.remove_person, *arguments, tidies=True)


def _holders(context: bpy.types.Context) -> list[Path]:
    """The model and the training set, where they exist. A folder of photos is never touched."""
    settings = _settings(context)
    paths = [_model_path(context)] if settings.model and _model_path(context).is_file() else []
    if is_dataset(folder := absolute_path(settings.dataset)):
        paths.append(folder)
    if not paths:
        raise InputError(
            f"{folder}: is no training set, and there is no model to remove anybody from"
        )
    return paths


OPERATORS = [FFP_OT_train, FFP_OT_identify, FFP_OT_evaluate, FFP_OT_remove_person]
register, unregister = bpy.utils.register_classes_factory(OPERATORS)
