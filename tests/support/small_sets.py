"""Tiny datasets, and ways to look into them and to make their writing fail."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

from face_from_photo import api

TINY = api.ViewOptions(views=3, size=24, passes="mask,depth,normal")


def contents(folder):
    return {p.relative_to(folder): p.is_dir() or p.read_bytes() for p in folder.rglob("*")}


def labels_in(dataset):
    lines = (dataset / "images/metadata.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def said(result):
    return "\n".join(notice.text for notice in result.notices)


@contextmanager
def failing(monkeypatch, fails):
    """Each rename and deletion first calls `fails`, which may raise."""

    def guarded(operation):
        def call(*arguments, **keywords):
            fails(operation.__name__, arguments[0])
            return operation(*arguments, **keywords)

        return call

    with monkeypatch.context() as patch:
        for name in ("replace", "rename", "unlink", "rmdir"):
            patch.setattr(Path, name, guarded(getattr(Path, name)))
        patch.setattr(shutil, "rmtree", guarded(shutil.rmtree))
        yield
