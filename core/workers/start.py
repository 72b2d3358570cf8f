"""The script that a worker process runs, in Python or in Blender.

It loads the package under the name that the parent knows it by, which inside Blender is
`bl_ext.<repository>.face_from_photo`, so that pickles mean the same on both sides.
"""

import importlib.util
import sys
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":
    needs, package, location, mailbox = sys.argv[-4:]
    parts = package.split(".")
    if needs == "blender" and len(parts) > 1:
        importlib.import_module("bpy")  # it makes `bl_ext` itself, and fails on finding ours
    for depth in range(1, len(parts)):
        parent = ".".join(parts[:depth])
        sys.modules.setdefault(parent, ModuleType(parent))
    spec = importlib.util.spec_from_file_location(package, location)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[package] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[package])
    importlib.import_module(f"{package}.core.workers.serving").serve(Path(mailbox))
