"""The root conftest.py, on a small suite of its own."""

import os
import shutil
import subprocess
import sys

import pytest

SUITE = {
    "test_at_the_top.py": "import bpy\ndef test(): assert False",
    "ui/conftest.py": "import bpy",
    "ui/test_below.py": "def test(): assert False",
    "test_inside.py": "def test(): import mathutils",
    "test_asking.py": "import pytest\ndef test(): pytest.importorskip('bpy')",
    "test_people.py": "import pytest\ndef test(): pytest.skip('needs FACE_FROM_PHOTO_DATA')",
    "test_refused.py": (
        "class InputError(Exception): pass\ndef test(): raise InputError('FBX needs Blender')"
    ),
    "test_sound.py": "def test(): pass",
    "test_faulty.py": "def test(): import no_such_module",
}
BPYS = {
    "not installed": "raise ModuleNotFoundError(\"No module named 'bpy'\", name='bpy')",
    "without X": "raise ImportError('libXi.so.6: cannot open shared object file', name='bpy')",
}


@pytest.mark.parametrize(
    ("bpy", "options", "data", "summary"),
    [
        ("not installed", [], "", "1 failed, 1 passed, 6 skipped"),
        ("without X", [], "", "1 failed, 1 passed, 6 skipped"),
        ("without X", ["--fail-skips"], "", "4 failed, 1 passed, 1 skipped, 2 errors"),
        ("without X", ["--fail-skips"], "data", "5 failed, 1 passed, 2 errors"),
    ],
)
def test_what_skips_and_what_fails(repository, tmp_path, bpy, options, data, summary):
    shutil.copy(repository / "conftest.py", tmp_path)
    (tmp_path / "ui").mkdir()
    for name, text in (SUITE | {"bpy.py": BPYS[bpy]}).items():
        (tmp_path / name).write_text(text)
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors", *options],
        env=os.environ | {"FACE_FROM_PHOTO_DATA": data, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert run.stdout.splitlines()[-1].startswith(f"{summary} in "), run.stdout
