import json
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def format_1():
    return Path(__file__).with_name("format_1")


@pytest.fixture(scope="session")
def expected(format_1):
    return json.loads((format_1 / "expected.json").read_text())
