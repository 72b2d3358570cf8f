"""Runs a Blender's own code for choosing and unpacking wheels, as if on any platform."""

import ast
import builtins
import inspect
import runpy
import sys
from types import SimpleNamespace

# The first release of each series that has a bpy and is supported, and the Python that it ships.
SUPPORTED = {
    "4.2.13": "3.11", "4.3.0": "3.11", "4.4.0": "3.11", "4.5.1": "3.11",
    "5.0.0": "3.11", "5.1.0": "3.13", "5.2.0": "3.13", "5.3.0": "3.13",
}  # fmt: skip
PYTHONS = SUPPORTED | {"4.2.0": "3.11"}
SCRIPTS = ("bl_extension_ops.py", "blender_ext.py", "wheel_manager.py")
# What `sysconfig.get_platform()` gives in Blender.
SYSTEMS = {
    "linux-x64": "linux-x86_64",
    "windows-x64": "win-amd64",
    "macos-arm64": "macosx-11.2-arm64",
}


def choose_wheels(scripts, platform, names):
    """Blender's filter is cut out of its file, the rest of which needs a running Blender."""
    source = ast.parse((scripts / "bl_extension_ops.py").read_text(encoding="utf-8"))
    (function,) = (
        node
        for node in source.body
        if isinstance(node, ast.FunctionDef) and node.name.startswith("_extensions_wheel_filter")
    )
    python = tuple(map(int, PYTHONS[scripts.name].split(".")))
    modules = {
        "sys": SimpleNamespace(version_info=python, platform=sys.platform),
        "sysconfig": SimpleNamespace(get_platform=lambda: SYSTEMS[platform]),
        "bl_extension_utils": SimpleNamespace(**runpy.run_path(str(scripts / "blender_ext.py"))),
    }
    namespace = {
        "__builtins__": vars(builtins) | {"__import__": lambda name, *_: modules[name]},
        "bpy": SimpleNamespace(app=SimpleNamespace(debug_python=False)),
    }
    exec(compile(ast.Module([function], []), "bl_extension_ops.py", "exec"), namespace)
    return namespace[function.name](names)


def install_wheels(scripts, platform, wheels, folder):
    """Install those of `wheels` that Blender chooses, and return its site-packages."""

    def fail(*details):
        raise AssertionError(details)

    chosen = choose_wheels(scripts, platform, [wheel.name for wheel in wheels])
    site = folder / "lib" / f"python{PYTHONS[scripts.name]}" / "site-packages"
    arguments = {
        "local_dir": str(folder),
        "local_dir_site_packages": str(site),
        "wheel_list": [("face_from_photo", [str(one) for one in wheels if one.name in chosen])],
        "error_fn": fail,
        "remove_error_fn": fail,
        "debug": False,
    }
    apply_action = runpy.run_path(str(scripts / "wheel_manager.py"))["apply_action"]
    apply_action(**{name: arguments[name] for name in inspect.signature(apply_action).parameters})
    return site
