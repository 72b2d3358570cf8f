"""Every library in every bundled wheel has its licence in the zip: in the wheel, or by NOTICE."""

import re
import zipfile
from pathlib import PurePosixPath

from linking import BINARY

# Libraries that a wheel's own licence file covers under another name than their file's.
OTHER_NAMES = {
    "opencv_python_headless": {
        "FFmpeg": "avcodec avformat avutil swresample swscale opencv_videoio_ffmpeg4110_64",
        "libpng": "png16", "libwebp": "sharpyuv", "libz": "zlib", "OpenEXR": "IlmImf",
        "Protobuf": "protobuf", "IPP": "ippicv ippiw", "TIFF": "tiff",
        "Libjpeg-turbo": "jpeg-turbo",
    },
    "pillow": {
        "BROTLI": "brotlicommon brotlidec", "FREETYPE2": "freetype", "LIBPNG": "png16",
        "LIBWEBP": "sharpyuv webpdemux webpmux", "OPENJPEG": "openjp2", "ZLIB": "z",
    },
    "scipy": {"OpenBLAS": "scipy_openblas", "GCC runtime": "gcc_s", "SciPy": "sf_error_state"},
}  # fmt: skip
# OpenCV's file speaks of X libraries of the same stem, which it does not bundle.
NOT_COVERED = {("opencv_python_headless", "xcb")}
GPL_FFMPEG = re.compile(rb"lib(\w+) license: GPL")
STATIC_IN_OPENCV = re.compile(rb"3rdparty dependencies: +([\w -]+)")
STATIC_IN_FFMPEG = re.compile(rb"--enable-(lib\w+)")


def plain_name(file):
    """As "heif" for libheif-65decb9a.so.1.23.7."""
    return re.sub(r"^lib|(-r?[0-9a-f]+)+$", "", file.partition(".")[0])


def read_wheel(wheel):
    """Its libraries, those of them that say they are under the GPL, and its licence texts."""
    files, under_gpl, texts = [], [], ""
    with zipfile.ZipFile(wheel) as archive:
        for path in map(PurePosixPath, archive.namelist()):
            if ".dist-info" in path.parts[0] and path.name.startswith("LICENSE"):
                texts += archive.read(str(path)).decode()
            if not BINARY.search(path.name):
                continue
            content = archive.read(str(path))
            if path.name.startswith("lib") or path.suffix == ".dll":
                files.append(path.name)
            if path.parts[0] == "cv2" and path.parent.name == "cv2":
                static = STATIC_IN_OPENCV.findall(content) + STATIC_IN_FFMPEG.findall(content)
                files += b" ".join(static).decode().split()
            under_gpl += [name.decode() for name in GPL_FFMPEG.findall(content)]
    return set(map(plain_name, files)), set(under_gpl), texts


def rows_of_notice(notice, package, platform):
    """The licence and its files, for each library that NOTICE lists for a wheel."""
    pattern = rf"^In {package}, on (?:any platform|{platform}):\n((?:    .+\n)+)"
    lines = "".join(re.findall(pattern, notice, re.MULTILINE)).splitlines()
    return {
        name: (licence, files.split(", "))
        for names, licence, files in (re.split("  +", line.strip()) for line in lines)
        for name in names.split(", ")
    }


def is_covered(package, library, texts):
    # pillow-heif names its libraries' licences without giving their text.
    if package == "pillow_heif" or (package, library) in NOT_COVERED:
        return False
    others = OTHER_NAMES.get(package, {})
    name = next((name for name in others if library in others[name].split()), library)
    return re.search(rf"\b(lib)?{re.escape(name)}\b", texts, re.IGNORECASE) is not None


def test_every_bundled_library_has_its_licence(extension, platform):
    notice, seen = (extension / "NOTICE").read_text(encoding="utf-8"), set()
    for wheel in extension.glob("wheels/*.whl"):
        package = wheel.name.partition("-")[0]
        libraries, under_gpl, texts = read_wheel(wheel)
        rows = rows_of_notice(notice, package, platform)
        assert "copyright" in texts.lower(), wheel.name
        unlisted = libraries - rows.keys()
        assert [name for name in unlisted if not is_covered(package, name, texts)] == [], wheel.name
        assert rows.keys() <= libraries, wheel.name
        assert all(rows[name][0].startswith("GPL-") for name in under_gpl)
        for _, files in rows.values():
            assert all((extension / file).stat().st_size > 500 for file in files)
        seen |= libraries
    assert {"heif", "x265", "scipy_openblas", "protobuf"} <= seen


def test_notice_names_each_licence_file_and_the_version_of_cc_by(repository):
    notice = (repository / "NOTICE").read_text(encoding="utf-8")
    files = {f"LICENSES/{path.name}" for path in (repository / "LICENSES").iterdir()}
    assert set(re.findall(r"LICENSES/[\w.-]+\.txt", notice)) == files
    assert "CC BY 4.0, https://creativecommons.org/licenses/by/4.0/" in notice
