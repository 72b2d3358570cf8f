"""Photos of real people, which few machines have: a folder that holds london/ and scans/."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("FACE_FROM_PHOTO_DATA", ""))
needs_data = pytest.mark.skipif(
    not os.environ.get("FACE_FROM_PHOTO_DATA"),
    reason="needs photos of real people, in the folder that FACE_FROM_PHOTO_DATA names",
)
