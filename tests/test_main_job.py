"""From a photo to a head, a training set and a name, in a Python where Blender cannot load."""

import json
import os
import shutil
import subprocess
import sys

NO_BPY = "raise ImportError('libXi.so.6: cannot open shared object file', name='bpy')"


def test_the_main_job_needs_no_blender(astronaut, tmp_path):
    for folder in ("modules", "people"):
        (tmp_path / folder).mkdir()
    # On the path, it hides a real bpy from the workers too.
    (tmp_path / "modules" / "bpy.py").write_text(NO_BPY)
    path = [str(tmp_path / "modules"), *filter(None, [os.environ.get("PYTHONPATH")])]
    shutil.copy(astronaut, tmp_path / "people" / "eileen.png")
    shutil.copy(astronaut, tmp_path / "probe.png")

    def run(words, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "face_from_photo", *words.split()],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(path)},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        return done

    run("reconstruct probe.png -o head.glb --preview sheet.png --atlas-size 256")
    glb = (tmp_path / "head.glb").read_bytes()
    scene = json.loads(glb[20 : 20 + int.from_bytes(glb[12:16], "little")])
    assert "jawOpen" in scene["meshes"][0]["extras"]["targetNames"]

    run("render people -o views --views 12 --size 96")
    assert len(list(tmp_path.glob("views/images/eileen/*.png"))) == 12
    run("train views -o model.npz")
    assert "eileen" in run("identify model.npz probe.png").stdout

    refusal = run("reconstruct probe.png -o head.fbx", status=1).stderr
    assert "needs Blender" in refusal
    assert len(refusal.splitlines()) == 1, refusal
    assert not (tmp_path / "head.fbx").exists()
