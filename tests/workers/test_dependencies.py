"""What is missing is named in one line, with the way to get it."""

import importlib
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from face_from_photo.core.dependencies import require_blender
from face_from_photo.core.errors import InputError
from face_from_photo.core.workers.process import Worker, wait_for


def test_a_python_without_bpy_is_told_how_to_get_blender(monkeypatch):
    monkeypatch.setitem(sys.modules, "bpy", None)
    with pytest.raises(InputError, match=r"^saving \.fbx needs Blender: .*bpy.*--command"):
        require_blender("saving .fbx")
    with pytest.raises(InputError, match="needs Blender"):
        Worker(blender=True)


@pytest.mark.skipif(not (shutil.which("cc") and shutil.which("ldd")), reason="needs cc and ldd")
def test_a_library_that_bpy_cannot_load_is_named(tmp_path, monkeypatch):
    (tmp_path / "empty.c").write_text("int nothing;")
    (tmp_path / "bpy").mkdir()
    link = ["cc", "-shared", "empty.c", "-Wl,--no-as-needed", "-L.", "-o"]
    subprocess.run([*link, "libXgone.so"], cwd=tmp_path, check=True)
    subprocess.run([*link, "bpy/__init__.so", "-lXgone"], cwd=tmp_path, check=True)
    (tmp_path / "libXgone.so").unlink()
    monkeypatch.delitem(sys.modules, "bpy", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match=r"^Cycles needs Blender.* libXgone\.so; .*apt install"):
        require_blender("Cycles")
    with closing(Worker()) as worker:  # as on a cluster, where nobody has asked beforehand
        worker.submit(importlib.import_module, "bpy")
        with pytest.raises(InputError, match=r"needs Blender.* libXgone\.so; "):
            wait_for(worker)


@pytest.mark.parametrize("package", ["cv2", "scipy", "PIL"])
def test_a_command_names_a_package_that_has_gone(package, tmp_path):
    code = f"import sys; sys.modules['{package}'] = None; from face_from_photo.cli import main; "
    line = [sys.executable, "-c", code + "sys.exit(main())", "reconstruct", __file__, "-o", "a.glb"]
    done = subprocess.run(line, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith(f"error: the package {package} is missing")
    assert done.stderr.count("\n") == 1


def test_a_worker_names_a_package_that_has_gone():
    with closing(Worker()) as worker:
        worker.submit(exec, "import sys; sys.modules['cv2'] = None; import cv2")
        with pytest.raises(InputError, match=r"cv2 is missing.*opencv-python-headless"):
            wait_for(worker)
