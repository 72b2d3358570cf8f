"""What pyproject.toml cannot say: where core/ goes, and where the networks come from.

The networks are MediaPipe's. They are taken out of Google's own wheel when this package is built,
so that they are in every wheel and zip but not in git, and the product needs no network code.
"""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

# The last release that holds the models. They are the same for every platform.
MEDIAPIPE = "mediapipe==0.10.21"
MEDIAPIPE_TAGS = ["--python-version=3.11", "--platform=manylinux_2_28_x86_64"]
MEDIAPIPE_SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
NETWORKS = [
    "face_detection/face_detection_short_range.tflite",
    "face_landmark/face_landmark.tflite",
    "iris_landmark/iris_landmark.tflite",
    "selfie_segmentation/selfie_segmentation.tflite",
]
NETWORK_FOLDER = Path("core/vision/networks")


def fetch_networks() -> None:
    targets = {member: NETWORK_FOLDER / Path(member).name for member in NETWORKS}
    if all(target.exists() for target in targets.values()):
        return
    with tempfile.TemporaryDirectory() as folder:
        download = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        subprocess.run([*download, *MEDIAPIPE_TAGS, "--dest", folder, MEDIAPIPE], check=True)
        (wheel,) = Path(folder).glob("*.whl")
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != MEDIAPIPE_SHA256:
            raise RuntimeError(f"{wheel.name} does not have the sha256 {MEDIAPIPE_SHA256}")
        NETWORK_FOLDER.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(wheel) as archive:
            for member, target in targets.items():
                target.write_bytes(archive.read(f"mediapipe/modules/{member}"))


class BuildWithNetworks(build_py):
    def run(self) -> None:
        fetch_networks()
        super().run()


setup(
    cmdclass={"build_py": BuildWithNetworks},
    # face_from_photo/core is a link for mypy, which a checkout on Windows does not keep.
    package_dir={"face_from_photo": "face_from_photo", "face_from_photo.core": "core"},
    packages=[
        *find_packages(include=["face_from_photo*"], exclude=["face_from_photo.core*"]),
        *(f"face_from_photo.{name}" for name in find_packages(include=["core*"])),
    ],
)
