"""Tests that need Blender's bpy skip where it is missing, and `--fail-skips` forbids skipping."""

import os

import pytest

BLENDER_MODULES = {"blf", "bmesh", "bpy", "bpy_extras", "gpu", "gpu_extras", "mathutils"}
DATA_VARIABLE = "FACE_FROM_PHOTO_DATA"  # a folder of photos of real people, which few machines have


def pytest_addoption(parser):
    parser.addoption(
        "--fail-skips",
        action="store_true",
        help=f"fail each test that skips, unless it is for want of {DATA_VARIABLE}",
    )


def pytest_configure(config):
    config.pluginmanager.register(Skipping())


class Skipping:
    """A plugin, as a conftest.py's own hooks are not called while another is being imported."""

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector):
        report = yield
        call = getattr(report, "call", None)
        return _judged(report, call and call.excinfo, collector)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item, call):
        return _judged((yield), call.excinfo, item)


def _judged(report, raised, node):
    if report.failed and raised and (error := _blender_import_error(raised.value)):
        report.outcome = "skipped"
        report.longrepr = (str(node.path), 1, f"needs Blender's bpy module: {error}")
    if report.skipped and node.config.getoption("--fail-skips"):
        reason = str(report.longrepr)
        if DATA_VARIABLE not in reason or os.environ.get(DATA_VARIABLE):
            report.outcome, report.longrepr = "failed", f"skipped under --fail-skips: {reason}"
    return report


def _blender_import_error(error):
    """The cause of `error`, if that is a bpy which is not installed or lacks a system library."""
    while error and not _asks_for_blender(error):
        error = error.__cause__
    if error is None:
        return None
    try:
        import bpy  # noqa: F401
    except ImportError as cause:
        return cause
    return None


def _asks_for_blender(error):
    if isinstance(error, ImportError):
        return error.name in BLENDER_MODULES
    return type(error).__name__ == "InputError" and "needs Blender" in str(error)
