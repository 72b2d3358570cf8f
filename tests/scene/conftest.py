"""A head that wears pieces, and its object in an empty scene."""

from dataclasses import replace

import pytest

from face_from_photo import api


@pytest.fixture
def head(astronaut_head, dressed):
    return dressed(replace(astronaut_head, source=replace(astronaut_head.source, unworn=())))


@pytest.fixture
def owner(empty_scene, head):
    return api.add_head(head, "a")
