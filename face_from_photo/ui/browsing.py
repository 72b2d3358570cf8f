"""The file browser of the operators that ask for photos."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty

from .. import tasks
from .jobs import preloading, worker
from .jobs.stepping import Stepping
from .reporting import RELATIVE, UNLISTED, absolute_path


class AsksForPhotos(Stepping):
    """It has no filter, as Blender's goes by suffixes, and a photo may be called `erik`."""

    filepath: StringProperty(subtype="FILE_PATH", options=UNLISTED | RELATIVE)
    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN"} | RELATIVE)  # remembered
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=UNLISTED)
    hide_props_region: BoolProperty(default=True, options={"HIDDEN"})

    def browse(self, context: bpy.types.Context) -> set[str]:
        worker.start_early(tasks.warm_up)
        preloading.begin()
        return self.open_browser(context)

    def open_browser(self, context: bpy.types.Context) -> set[str]:
        # Unless a folder is set, Blender fills in the name of the open .blend file as the choice.
        self.properties.directory = self.directory
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def paths(self) -> tuple[Path, ...]:
        if names := [file.name for file in self.files if file.name]:
            return tuple(absolute_path(self.directory) / name for name in names)
        return (absolute_path(self.filepath),) if bpy.path.basename(self.filepath) else ()
