from fnmatch import fnmatchcase
from pathlib import PureWindowsPath
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from face_from_photo.core.names import LONGEST_BYTES, person_folder, portable_name

SPLITS = "train training validation valid dev val test testing eval evaluation".split()
PIECES = [
    *SPLITS,
    *"CON nul com1 metadata .jsonl %7E %2E __ é 李".split(),
    *'. -_2%4Aa\\/:"\n\udce9',
]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)


@pytest.mark.parametrize(
    "name",
    ["anna", "Anna Smith", "J. Smith", "Zoe\u0308", "李雷", "a 100% {b}", "Conrad", "Val Kilmer"],
)
def test_an_ordinary_name_stays(name):
    assert portable_name(name) == person_folder(name) == name


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("CON", "%43ON"),
        ("nul.txt", "%6Eul.txt"),
        ("King Jr.", "King Jr%2E"),
        ("a\\b", "a%5Cb"),
        ("a:b", "a%3Ab"),
        ("a%3Ab", "a%253Ab"),
        ("anna ", "anna%20"),
        ("..", "%2E%2E"),
        ("metadata.jsonl", "metadata%2Ejsonl"),
    ],
)
def test_what_some_system_cannot_hold_is_escaped(name, written):
    assert portable_name(name) == person_folder(name) == written


def test_only_a_datasets_folder_avoids_the_names_of_splits():
    names = ["dev_patel", "eval", "val2", "Mary-test", "__x"]
    assert list(map(portable_name, names)) == names
    folders = ["de%76_patel", "eva%6C", "va%6C2", "Mary-tes%74", "%5F_x"]
    assert list(map(person_folder, names)) == folders


def test_long_names_are_cut_and_stay_different():
    first, second = (portable_name("李" * 100 + end) for end in "ab")
    assert first != second != portable_name(second)
    assert first.startswith("李" * 40)
    assert len(first.encode()) <= LONGEST_BYTES


@settings(max_examples=500, derandomize=True, database=None, deadline=None)
@given(NAMES)
def test_any_name_comes_back_from_one_that_windows_and_the_loaders_accept(name):
    for written in (portable_name(name), person_folder(name)):
        assert unquote(written, errors="surrogatepass") == name
        assert PureWindowsPath(written).name == written == written.strip(". ")
        assert written.partition(".")[0].strip().upper() not in ("CON", "NUL", "COM1")
        assert not set(written) & set('\\/:"\n\udce9')
    between = f"-{person_folder(name)}-"
    assert not any(fnmatchcase(between, f"*[-._ 0-9]{word}[-._ 0-9]*") for word in SPLITS)
