"""The Linux zip in a real Blender program, with nothing of this Python or this checkout."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

BLENDER = "FACE_FROM_PHOTO_TEST_BLENDER"
pytestmark = pytest.mark.skipif(
    BLENDER not in os.environ, reason=f"needs {BLENDER}, a Blender as from .ci/install-blender"
)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("blender")


@pytest.fixture(scope="module")
def photo(astronaut, home):
    """A HEIC, so that every bundled wheel is loaded."""
    import pillow_heif

    with Image.open(astronaut) as image:
        pillow_heif.from_pillow(image.convert("RGB")).save(home / "eileen.heic", quality=90)
    return home / "eileen.heic"


@pytest.fixture(scope="module")
def blender(zip_for, home):
    """Runs a Blender that has the zip installed, and fails on any traceback in its output."""

    def run(*words, through=()):
        done = subprocess.run(
            [*through, os.environ[BLENDER], *words],
            env={"PATH": os.environ["PATH"], "BLENDER_USER_RESOURCES": str(home / "user")},
            cwd=home,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=400,
        )
        assert "Traceback" not in done.stdout, done.stdout
        return done

    (home / "user").mkdir()
    install = ["extension", "install-file", "--repo=user_default", "--enable", zip_for("linux-x64")]
    assert run("--background", "--command", *install).returncode == 0
    return run


def command(blender, words, status=0):
    done = blender("--background", "--command", "face_from_photo", *words.split())
    assert done.returncode == status, done.stdout
    return done.stdout


def test_the_commands_go_from_photos_to_a_name(blender, photo, home):
    (home / "people").mkdir()
    shutil.copy(photo, home / "people")
    command(blender, f"reconstruct {photo.name} -o head.fbx --atlas-size 256")
    assert (home / "head.fbx").read_bytes().startswith(b"Kaydara FBX Binary")
    command(blender, "render people -o set --engine raster --views 6 --size 64 --jobs 2")
    assert len(list(home.glob("set/**/eileen/*.png"))) == 6
    command(blender, "train set -o model.npz")
    answer = command(blender, f"identify model.npz {photo.name}")
    assert "eileen" in answer.replace(photo.name, "")


def test_cycles_renders_in_a_worker(blender, photo, home):
    options = "--engine cycles --samples 2 --views 2 --size 64 --jobs 2"
    command(blender, f"render {photo.name} -o cycles {options}")
    views = list(home.glob("cycles/**/eileen/*.png"))
    assert len(views) == 2
    assert all(len(Image.open(view).getcolors(64 * 64)) > 100 for view in views)


def test_a_refusal_ends_blender_with_a_failing_status(blender):
    assert "missing.jpg" in command(blender, "reconstruct missing.jpg -o missing.glb", status=1)


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run")
def test_every_panel_is_drawn_in_a_window(blender, photo, home):
    script = shutil.copy(Path(__file__).with_name("drive_window.py"), home)
    screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x1024x24"]
    done = blender("--enable-event-simulate", "--python", script, "--", photo, home, through=screen)
    assert done.returncode == 0, done.stdout
    record = json.loads((home / "drawn.json").read_text())
    assert "FFP_PT_main" in record["panels"]
    assert {panel for drawn in record["states"].values() for panel in drawn} == {*record["panels"]}
    assert len(list(home.glob("views/**/eileen/*.png"))) == 4
