import shutil
import subprocess
import sys

import pytest

RUN = """
import socket, sys
from face_from_photo.cli import main

socket.socket(socket.AF_UNIX).close()  # shows that the trace works
for words in (
    "reconstruct people/a.png -o a.glb --atlas-size 256 --preview a.png",
    "render people -o views --views 3 --size 64",
    "train views -o model.npz",
    "identify model.npz people/a.png",
):
    assert main(words.split()) == 0, words
"""


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_whole_run_opens_no_connection(astronaut, tmp_path):
    """The system calls are traced, so this covers the workers and Blender's own code too."""
    (tmp_path / "people").mkdir()
    shutil.copy(astronaut, tmp_path / "people" / "a.png")
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket", "-o", "calls"]
    subprocess.run([*trace, sys.executable, "-c", RUN], cwd=tmp_path, check=True, timeout=180)
    calls = (tmp_path / "calls").read_text()
    assert "AF_UNIX" in calls
    assert "AF_INET" not in calls
