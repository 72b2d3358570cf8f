"""What Blender shows: the sidebar panel, with its operators and properties.

These modules import nothing heavy until a button is pressed, so that Blender starts quickly.
"""

from . import messages, panel, thumbnails
from .head import export, groom, photo_operators, photos_panel, sliders, sources
from .head import operators as head_operators
from .head import properties as head_properties
from .jobs import modals, preloading, worker
from .pins import fit_operators, tool_operators
from .recognition import operators as recognition_operators
from .recognition import panel as recognition_panel
from .views import operators as views_operators
from .views import panel as views_panel
from .views import properties as views_properties

# Each has register() and unregister(). A sub-panel comes after `panel`.
MODULES = [
    messages,
    head_properties,
    sliders,
    photo_operators,
    head_operators,
    export,
    groom,
    photos_panel,
    fit_operators,
    tool_operators,
    panel,
    views_properties,
    views_operators,
    views_panel,
    recognition_operators,
    recognition_panel,
    modals,  # last, so that what is still running is ended first
]


def register() -> None:
    for module in MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(MODULES):
        module.unregister()
    worker.stop_workers()
    preloading.stop()
    sources.forget_all()
    thumbnails.forget_all()
