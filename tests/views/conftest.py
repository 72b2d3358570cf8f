import shutil

import pytest
from small_sets import TINY, contents

from face_from_photo import api


@pytest.fixture(scope="module")
def sets(patch_head, tmp_path_factory):
    """The files of anna alone, and a folder with anna and bob."""
    alone, pair = tmp_path_factory.mktemp("alone"), tmp_path_factory.mktemp("pair")
    api.render_dataset({"anna": patch_head}, alone, TINY)
    api.render_dataset({"bob": patch_head, "anna": patch_head}, str(pair), TINY)
    return contents(alone), pair


@pytest.fixture
def anna_alone(sets):
    return sets[0]


@pytest.fixture
def pair(sets, tmp_path):
    return shutil.copytree(sets[1], tmp_path / "pair")
