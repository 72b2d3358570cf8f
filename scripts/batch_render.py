"""Render a training set from inside Blender, with the extension installed and enabled.

    blender --background --python scripts/batch_render.py -- PHOTOS DATASET [options]

The options are those of `face-from-photo render`. Plain Python with the package runs it too.
"""

import importlib
import sys

PACKAGE = "face_from_photo"


def main() -> int:
    words = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else sys.argv[1:]
    if len(words) >= 2 and not any(word.startswith("-") for word in words[:2]):
        words = [words[0], "--output", *words[1:]]
    # Blender names an extension after the repository that it was installed into.
    installed = (name for name in sys.modules if name.split(".")[::2] == ["bl_ext", PACKAGE])
    package = next((name for name in installed if name.count(".") == 2), PACKAGE)
    try:
        cli = importlib.import_module(f"{package}.cli")
    except ModuleNotFoundError as error:
        print(f"error: {error}; install and enable the Face from Photo extension", file=sys.stderr)
        return 1
    return int(cli.main(["render", *words], "batch_render.py"))


if __name__ == "__main__":
    sys.exit(main())
