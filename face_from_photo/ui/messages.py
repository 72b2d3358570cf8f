"""What each part of the panel last had to say: results, notices and errors, all of them in full.

They hang on the window manager, which Blender does not save, as they hold paths.
"""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.props import CollectionProperty, IntProperty, StringProperty

from ..core.notices import Notice
from .layout import paragraph
from .reporting import UNLISTED, in_panel_words

PAGE = 6  # messages that are shown at a time


class FFP_Message(bpy.types.PropertyGroup):
    text: StringProperty()
    icon: StringProperty()


def _page_count(topic: bpy.types.PropertyGroup) -> int:
    return max(1, -(-len(topic.messages) // PAGE))


def _keep_to_pages(topic: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    if topic.page > _page_count(topic):
        topic.page = _page_count(topic)


class FFP_Topic(bpy.types.PropertyGroup):
    messages: CollectionProperty(type=FFP_Message)
    page: IntProperty(
        name="Page", description="Which messages to show", min=1, default=1, update=_keep_to_pages
    )


class FFP_OT_dismiss(bpy.types.Operator):
    """Put these messages away"""

    bl_idname = "face_from_photo.dismiss"
    bl_label = "Dismiss"
    bl_options = {"INTERNAL"}

    topic: StringProperty(options=UNLISTED)

    def execute(self, context: bpy.types.Context) -> set[str]:
        post(self.topic)
        return {"FINISHED"}


def post(topic: str, notices: Iterable[Notice] = (), results: Iterable[str] = ()) -> None:
    """Replace the messages of a topic. Failures come first, so that no page hides them."""
    topics = bpy.context.window_manager.face_from_photo_messages
    own = topics.get(topic) or topics.add()
    own.name, own.page = topic, 1
    own.messages.clear()
    told = [(in_panel_words(one.text), "ERROR" if one.failed else "INFO") for one in notices]
    shown = [*((text, "NONE") for text in results), *told]
    for text, icon in sorted(shown, key=lambda message: message[1] != "ERROR"):
        message = own.messages.add()
        message.text, message.icon = text, icon


def announce(
    operator: bpy.types.Operator, topic: str, notices: Iterable[Notice], results: Iterable[str] = ()
) -> None:
    """`post`, and report each notice too, for the status bar and for a script's console."""
    notices = list(notices)
    post(topic, notices, results)
    for notice in notices:
        operator.report({"WARNING" if notice.failed else "INFO"}, in_panel_words(notice.text))


def without_folder(notices: Iterable[Notice], photos: Iterable[Path]) -> list[Notice]:
    """The panel is narrow, so photos that are all in one folder go by their names alone."""
    folders = {f"{photo.parent}{os.sep}" for photo in photos}
    shared = folders.pop() if len(folders) == 1 else ""
    return [replace(notice, text=notice.text.replace(shared, "")) for notice in notices]


def draw_messages(layout: bpy.types.UILayout, context: bpy.types.Context, topic: str) -> None:
    own = context.window_manager.face_from_photo_messages.get(topic)
    if own is None or not own.messages:
        return
    box = layout.box()
    box.use_property_split = False
    for message in own.messages[(own.page - 1) * PAGE : own.page * PAGE]:
        paragraph(box, context, message.text, message.icon)
    foot = box.row(align=True)
    if (pages := _page_count(own)) > 1:
        foot.prop(own, "page", text=f"Page (of {pages})")
    foot.operator(
        FFP_OT_dismiss.bl_idname, text="" if pages > 1 else "Dismiss", icon="X"
    ).topic = topic


_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [FFP_Message, FFP_Topic, FFP_OT_dismiss]
)


def register() -> None:
    _register_classes()
    bpy.types.WindowManager.face_from_photo_messages = CollectionProperty(type=FFP_Topic)


def unregister() -> None:
    for manager in bpy.data.window_managers:
        manager.property_unset("face_from_photo_messages")
    del bpy.types.WindowManager.face_from_photo_messages
    _unregister_classes()
