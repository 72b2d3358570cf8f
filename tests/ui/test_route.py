"""The panel is a caller of the API like any other, and speaks its own language."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

from face_from_photo.ui.reporting import in_panel_words

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "face_from_photo"


def imports_of(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{one.name}" for one in node.names)
        elif isinstance(node, ast.Import):
            yield from (one.name for one in node.names)


@pytest.mark.parametrize(
    "module",
    "cli datasets saving recognition removal core.pipeline.reconstruct core.pipeline.sightings "
    "core.workers.pool".split(),
)
def test_the_panel_does_not_go_round_the_api(module):
    files = [*PACKAGE.glob("ui/**/*.py"), PACKAGE / "tasks.py"]
    used = {f"{name}." for file in files for name in imports_of(file)}
    assert "face_from_photo.api." in used
    assert not [name for name in used if name.startswith(f"face_from_photo.{module}.")]


def test_one_module_of_the_panel_starts_processes():
    files = PACKAGE.glob("ui/**/*.py")
    starting = [file for file in files if any(".core.workers." in one for one in imports_of(file))]
    assert starting == [PACKAGE / "ui/jobs/worker.py"]


def sentences_of(path):
    """Each string of a module that is no docstring, with `x` for what is formatted into it."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    passed = [node.value for node in nodes if isinstance(node, ast.Expr)]
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            passed += node.values
            yield "".join(
                one.value if isinstance(one, ast.Constant) else "x" for one in node.values
            )
        elif isinstance(node, ast.Constant) and node not in passed and " " in str(node.value):
            yield str(node.value)


def test_no_message_sends_an_artist_to_the_command_line():
    files = [*ROOT.glob("core/**/*.py"), *PACKAGE.glob("*.py"), *PACKAGE.glob("scene/*.py")]
    # These two say how to start the product, where there is no panel.
    files = set(files) - {ROOT / "core/dependencies.py", PACKAGE / "__init__.py"}
    command = re.compile(r"(^|\s)--\w|`face-from-photo|same command")
    said = [text for file in files for text in sentences_of(file) if command.search(text)]
    assert said
    assert [text for text in map(in_panel_words, said) if command.search(text)] == []
