import os
import shutil

import numpy as np
import pytest
from PIL import Image

from face_from_photo.core.errors import InputError
from face_from_photo.core.formats.pictures import save_picture
from face_from_photo.core.outputs import check_outputs
from face_from_photo.core.people import find_people, read_roster


def make(folder, *names, kind=None):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if kind:
            Image.new("RGB", (8, 8)).save(folder / name, kind)
        else:
            (folder / name).write_text("text")


def people_of(roster):
    return {person.name: len(person.photos) for person in roster.people}


def said(roster, failed):
    return "\n".join(notice.text for notice in roster.notices if notice.failed == failed)


def test_people_are_photos_and_subfolders_and_system_files_go_unmentioned(tmp_path):
    make(tmp_path, "a.JPG", "b/1.png", "b/2.heic", "b/._1.png", ".DS_Store", "Thumbs.db")
    roster = read_roster(tmp_path)
    assert (people_of(roster), roster.notices) == ({"a": 1, "b": 2}, ())
    make(tmp_path, "A.png")
    with pytest.raises(InputError, match="would both be the person"):
        read_roster(tmp_path)


def test_a_photo_is_known_by_its_contents(tmp_path):
    make(tmp_path, "erik", "fred.jpg_large", "J. Smith", "gina/IMG_1", kind="JPEG")
    assert people_of(read_roster(tmp_path)) == {"J. Smith": 1, "erik": 1, "fred": 1, "gina": 1}


def test_whatever_is_passed_over_is_named_and_lost_people_are_failures(tmp_path):
    make(tmp_path, "a.jpg", "b/1.jpg", "team/carl/1.jpg", "b/2019/2.jpg", ".eve.jpg", kind="JPEG")
    make(tmp_path, "dora/1.cr2", "dora/2.xyz", "finn.nef", "a.cr2", "b/1.xmp", "docs/notes.txt")
    (tmp_path / "empty").mkdir()
    roster = read_roster(tmp_path)
    assert people_of(roster) == {"a": 1, "b": 1}
    assert roster.skipped == ("dora", "finn", "team")
    assert len(said(roster, True).splitlines()) == 5
    assert all(name in said(roster, True) for name in "carl 2019 1.cr2 2.xyz finn.nef".split())
    assert all(name in said(roster, False) for name in ".eve a.cr2 1.xmp notes.txt empty".split())
    with pytest.warns(UserWarning, match=r"passed over|not in a format") as warned:
        find_people(str(tmp_path))
    assert len(warned) == len(roster.notices)


def test_a_folder_without_people_says_what_it_holds(tmp_path):
    make(tmp_path, "team/carl/1.jpg")
    with pytest.raises(InputError, match=r"holds no photos.*carl"):
        read_roster(tmp_path)


def test_the_products_own_output_is_nobody(tmp_path, repository):
    make(tmp_path, "anna.png", "anna_photo.png", "ben_atlas.png", kind="PNG")
    (tmp_path / "anna.mtl").write_text("map_Kd anna_atlas.png\n")
    (tmp_path / "ben.mtl").write_text("map_Kd ben_atlas.png\n")
    for name in ("anna_atlas.png", "sheet.jpg", "sheet.webp", "heads/anna_atlas.png"):
        save_picture(np.zeros((8, 8, 3), np.uint8), tmp_path / name)
        Image.open(tmp_path / name).load()
    shutil.copytree(repository / "tests/stored/format_1/dataset", tmp_path / "set")
    roster = read_roster(tmp_path)
    assert (people_of(roster), said(roster, True)) == ({"anna": 1, "anna_photo": 1}, "")
    assert "own output: anna_atlas.png, ben_atlas.png, set, sheet.jpg, sheet.webp" in said(
        roster, False
    )


@pytest.mark.parametrize("name", ["a.jpg", "folder/../a.jpg", "hard.jpg", "soft.jpg"])
def test_an_input_is_no_output_under_any_name(tmp_path, name):
    make(tmp_path, "a.jpg", "folder/b.jpg")
    os.link(tmp_path / "a.jpg", tmp_path / "hard.jpg")
    (tmp_path / "soft.jpg").symlink_to("a.jpg")
    check_outputs([tmp_path / name], True, [tmp_path / "folder/b.jpg"])
    with pytest.raises(InputError, match="is an input"):
        check_outputs([tmp_path / name], True, [tmp_path / "a.jpg"])
