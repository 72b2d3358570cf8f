import json
import os
import shutil
import struct
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from face_from_photo import api
from face_from_photo.cli import COMMANDS, main

# Python runs this as it starts, in the command's process and in each of its workers.
SITE_CUSTOMIZE = """
import os, sys
log = os.open(__file__ + ".log", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
def note(event, details):
    if event == "import" or event.startswith("socket."):
        os.write(log, f"{event} {details[0] if details else ''}\\n".encode())
sys.addaudithook(note)
"""


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch, astronaut):
    monkeypatch.chdir(tmp_path)
    shutil.copy(astronaut, "photo.png")


def reconstruct(words):
    return main(["reconstruct", *words.split(), "--atlas-size", "256"])


@pytest.fixture
def watch(tmp_path_factory, repository):
    """Run the command line as a process, and give what it and its workers imported or opened."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text(SITE_CUSTOMIZE)

    def run(*words):
        command = [sys.executable, "-m", "face_from_photo", *words]
        paths = f"{folder}{os.pathsep}{repository}"
        subprocess.run(command, env=os.environ | {"PYTHONPATH": paths}, check=True)
        return set((folder / "sitecustomize.py.log").read_text().splitlines())

    return run


def meshes_in(path):
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[20 : 20 + length])["meshes"]


def key_values(path, number=0):
    mesh = meshes_in(path)[number]
    return dict(zip(mesh["extras"]["targetNames"], mesh["weights"], strict=True))


def files_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_photo_becomes_a_head_and_a_sheet_without_a_socket(tmp_path, watch):
    seen = watch("reconstruct", "photo.png", "-o", "head.glb", "--preview", "sheet.png")
    assert "import cv2" in seen
    assert "import bpy" not in seen
    assert not [event for event in seen if event.startswith("socket.")]
    assert files_in(tmp_path) == ["head.glb", "photo.png", "sheet.png"]
    values = key_values(tmp_path / "head.glb")
    assert len(values) == 53
    assert values["mouthSmileLeft"] > 0.1
    assert np.asarray(Image.open("sheet.png")).std() > 10


def test_neutral_and_hair_set_the_shape_keys(tmp_path):
    assert reconstruct("photo.png photo.png -o head.glb --neutral --hair 0.5") == 0
    values = key_values(tmp_path / "head.glb")
    assert {name: value for name, value in values.items() if value} == {"Hair Volume": 0.5}
    assert key_values(tmp_path / "head.glb", 1)["Hair Volume"] == 0.5
    assert reconstruct("photo.png -o bald.glb --hair 0 --glasses none --headwear none") == 0
    names = [
        [one["name"] for one in meshes_in(tmp_path / f"{stem}.glb")] for stem in ("head", "bald")
    ]
    assert names == [["head", "head hair"], ["bald"]]


def test_other_faces_are_mentioned_unless_one_was_chosen(tmp_path, capsys):
    face, pair = Image.open("photo.png").crop((100, 0, 356, 256)), Image.new("RGB", (512, 256))
    pair.paste(face)
    pair.paste(face.resize((200, 200)), (280, 30))
    pair.save("pair.png")
    assert reconstruct("pair.png -o a.glb") == 0
    assert "pair.png: 2 faces; the largest" in capsys.readouterr().err
    assert reconstruct("pair.png -o b.glb --face 2 --expression-strength 0") == 0
    assert not capsys.readouterr().err
    assert key_values(tmp_path / "b.glb")["mouthSmileLeft"] == 0


@pytest.mark.parametrize("command", COMMANDS)
def test_help_imports_nothing_heavy(watch, command):
    seen = watch(command, "--help")
    assert "import argparse" in seen
    assert not {"import bpy", "import cv2", "import scipy"} & seen


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("missing.png -o head.obj", "missing.png: no such file"),
        ("missing -o heads", "missing: no such file"),
        ("text.jpg -o new/head.obj", "text.jpg: not an image"),
        ("blank.png -o head.obj --preview sheet.png", "blank.png: no face"),
        ("photo.png -o head.obj --face 3", "no face 3"),
        ("photo.png -o head.obj --library text.jpg", "text.jpg"),
        ("photo.png -o text.jpg/head.obj", "is a file"),
        ("photo.png -o head.obj --preview blank.png", "blank.png: already exists"),
    ],
)
def test_bad_input_gives_one_line_and_writes_nothing(tmp_path, capsys, words, cause):
    (tmp_path / "text.jpg").write_text("hello")
    Image.new("RGB", (200, 200), "teal").save("blank.png")
    assert reconstruct(words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line.lower()
    assert files_in(tmp_path) == ["blank.png", "photo.png", "text.jpg"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("photo.png", "--output"),
        ("photo.png -o head.stl", "must end in"),
        ("photo.png -o head.glb --format obj", "does not match"),
        ("photo.png -o head.glb --hair 2", "from 0 to 1"),
        ("photo.png -o head.glb --delighting nan", "from 0 to 1"),
        ("photo.png -o head.glb --likeness 2", "from 0 to 1"),
        ("photo.png -o head.glb --expression-strength -1", "from 0 to 2"),
        ("photo.png -o head.glb --eye-distance 0.063", "millimetres"),
        ("photo.png -o head.glb --face 0", "count from 1"),
        ("photo.png -o head.glb --preview sheet.txt", "must end in"),
        ("photo.png -o head.glb --preview photo.png --overwrite", "over a photo"),
        (". photo.png -o heads", "one folder"),
        (". -o head.glb", "a folder of heads"),
        (". -o heads --preview sheet.png", "one person"),
    ],
)
def test_wrong_usage_gives_status_2(tmp_path, capsys, words, cause):
    assert reconstruct(words) == 2
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert files_in(tmp_path) == ["photo.png"]


@pytest.mark.parametrize("name", ["head.obj", "head.mtl", "head_atlas.png"])
def test_a_file_is_replaced_only_on_request_and_only_by_a_success(tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert reconstruct("photo.png -o head.obj") == 1
    assert reconstruct("missing.png -o head.obj --overwrite") == 1
    assert (tmp_path / name).read_text() == "mine"
    assert reconstruct("photo.png -o head.obj --overwrite") == 0
    assert (tmp_path / name).read_bytes() != b"mine"


def test_a_folder_gives_a_head_a_person_and_names_each_failure(tmp_path, capsys):
    (tmp_path / "people" / "顔 2").mkdir(parents=True)
    for name in ("Zoë v1.2.png", "顔 2/front.png", "顔 2/again.png"):
        shutil.copy("photo.png", tmp_path / "people" / name)
    for name in (".DS_Store", "Thumbs.db", "broken.jpg"):
        (tmp_path / "people" / name).write_text("hello")

    assert reconstruct("people -o heads --format glb") == 1
    assert files_in(tmp_path / "heads") == ["Zoë v1.2.glb", "顔 2.glb"]
    (line,) = capsys.readouterr().err.splitlines()
    assert "broken.jpg" in line


@pytest.fixture
def people(tmp_path):
    def make(*names):
        for name in names:
            (tmp_path / "people" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy("photo.png", tmp_path / "people" / name)
        return tmp_path / "people"

    return make


def test_a_second_run_into_the_photos_folder_finds_the_same_people(people, capsys):
    folder = people("anna.png")
    assert reconstruct("people/anna.png -o people/anna.glb --preview people/sheet.jpg") == 0
    for _ in range(2):
        assert reconstruct("people -o people --format obj --texture photo --overwrite") == 0
        assert [path.name for path in folder.glob("*.obj")] == ["anna.obj"]
    said = capsys.readouterr().err
    assert "own output: anna_atlas.png, anna_hair.png, " in said
    assert said.endswith(".png, sheet.jpg\n")


def test_no_output_replaces_an_input(people, astronaut, capsys):
    folder = people("anna.png", "anna_photo.png")
    assert reconstruct("people -o people --format obj --texture photo --overwrite") == 1
    assert "anna_photo.png: is an input" in capsys.readouterr().err
    head = api.reconstruct(folder / "anna_photo.png", api.HeadOptions(atlas_size=256))
    with pytest.raises(api.InputError, match="is an input"):
        api.save_head(head, folder / "anna.obj", api.Look("photo"), overwrite=True)
    assert files_in(folder) == ["anna.png", "anna_photo.png"]
    assert (folder / "anna_photo.png").read_bytes() == astronaut.read_bytes()


def test_a_folder_run_names_all_that_it_leaves_out_and_keeps_the_rest(people, tmp_path, capsys):
    folder = people("erik", "CON.png", "fred/1.png", "team/gina/1.png")
    Image.new("RGB", (200, 200), "teal").save(folder / "fred/wall.png")
    (folder / "fred/text.jpg").write_text("hello")
    assert reconstruct("people -o heads") == 1
    assert files_in(tmp_path / "heads") == ["%43ON.glb", "erik.glb", "fred.glb"]
    errors = capsys.readouterr().err
    assert all(name in errors for name in ("gina", "wall.png: no face", "text.jpg: not an image"))


def test_two_people_never_share_a_file(people, tmp_path, capsys):
    people("a b.png", "a_b.png")
    assert reconstruct("people -o heads --format obj") == 1
    assert "would both write" in capsys.readouterr().err
    assert not (tmp_path / "heads").exists()
