"""Brief locks, and what stopped and killed runs leave behind."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from face_from_photo.core import retries
from face_from_photo.core.errors import InputError
from face_from_photo.core.files import replacing, save_arrays, scratch_folder
from face_from_photo.core.workers.pool import run_tasks
from face_from_photo.core.workers.process import Worker, wait_for

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and process groups")
WRITING = """
import sys, time, pathlib
from face_from_photo.core.files import replacing, save_arrays, scratch_folder
with scratch_folder() as folder, replacing(pathlib.Path(sys.argv[1])) as partial:
    (folder / "atlas.png").write_text("a face")
    partial.write_text("half")
    print(flush=True)
    time.sleep(60)
"""
WORKING = """
import time
from face_from_photo.core.workers.process import Worker, wait_for
worker = Worker()
worker.submit(time.sleep, 60)
print(flush=True)
wait_for(worker)
"""


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@contextmanager
def running(*words):
    """A Python in a process group of its own, once it has printed a line."""
    line = [sys.executable, *words]
    with subprocess.Popen(line, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            process.stdout.readline()
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def lock_briefly(monkeypatch, owner, name):
    """Fail every other call, as if a virus scanner held each file at the first try."""
    real, calls = getattr(owner, name), []

    def locked(*arguments, **keywords):
        calls.append(arguments)
        if len(calls) % 2:
            raise PermissionError(errno.EACCES, "in use by another process")
        return real(*arguments, **keywords)

    monkeypatch.setattr(owner, name, locked)
    return calls


@pytest.mark.parametrize("operation", ["replace", "unlink", "read_bytes", "write_bytes", "rmtree"])
def test_a_brief_lock_ends_nothing(operation, temporary, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        calls = lock_briefly(patch, shutil if operation == "rmtree" else Path, operation)
        ((_, outcome),) = run_tasks(str.upper, ["head"], 1)
        with scratch_folder(), replacing(tmp_path / "out") as partial:
            partial.write_text(outcome.result)
    assert calls
    assert (tmp_path / "out").read_text() == "HEAD"
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["out", "temporary"]


def test_a_lasting_lock_costs_no_file(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "in use by another process")

    (path := tmp_path / "out").write_text("old")
    monkeypatch.setattr(retries, "RETRY_PAUSES", (0, 0))
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(PermissionError), replacing(path) as partial:
        partial.write_text("new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("whole_group", [False, True])
@pytest.mark.parametrize("script", [WRITING, WORKING], ids=["writing", "working"])
def test_a_stopped_script_leaves_nothing(script, whole_group, name, temporary, tmp_path):
    with running("-c", script, tmp_path / "head.glb") as process:
        assert any(temporary.iterdir())
        (os.killpg if whole_group else os.kill)(process.pid, signal.Signals[name])
        assert process.wait(60) == -signal.Signals[name]
        assert eventually(lambda: list(tmp_path.rglob("*")) == [temporary])


@posix_only
def test_a_stopped_command_has_tidied_up_when_it_ends(temporary, tmp_path):
    photo = Path(__file__).parents[2] / "examples/astronaut.png"
    code = "import sys; from face_from_photo.cli import main; print(flush=True); sys.exit(main())"
    with running("-c", code, "render", photo, "-o", tmp_path / "set", "--engine=raster") as process:
        assert eventually(lambda: any(temporary.glob("*/task")))
        os.killpg(process.pid, signal.SIGTERM)
        assert process.wait(60) == 128 + signal.SIGTERM
        assert list(temporary.iterdir()) == []


@posix_only
def test_the_next_run_clears_after_a_kill_but_not_a_live_run(temporary, tmp_path):
    with running("-c", WRITING, tmp_path / "live.glb"), running("-c", WORKING):
        live = set(tmp_path.rglob("*"))
        with running("-c", WRITING, tmp_path / "killed.glb"), running("-c", WORKING):
            pass
        assert len(list(tmp_path.glob(".partial-*.glb"))) == 2
        assert len(list(temporary.glob("*/task"))) == 2
        with scratch_folder(), replacing(tmp_path / "next.glb") as partial:
            partial.touch()
        assert set(tmp_path.rglob("*")) == live | {tmp_path / "next.glb"}


@posix_only
def test_another_users_leftovers_stay(temporary, tmp_path, monkeypatch):
    with running("-c", WRITING, tmp_path / "killed.glb"):
        theirs = set(temporary.rglob("*"))
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    with scratch_folder():
        pass
    assert set(temporary.rglob("*")) == theirs


def test_leftovers_without_a_lock_go_once_they_are_old(temporary):
    old, recent, checkout = (
        temporary / f"face-from-photo-{n}" for n in ("k3_x9a1b", "0zq81mmc", "checkout")
    )
    for folder, name in ((old, "log"), (recent, "log"), (checkout, "README.md")):
        folder.mkdir()
        (folder / name).touch()
    (partial := temporary / f".partial-{'5f' * 16}.glb").touch()
    for path in (old, checkout, partial):
        os.utime(path, (0, time.time() - 2 * 24 * 3600))
    with scratch_folder(), replacing(temporary / "head.glb") as written:
        written.touch()
    assert set(temporary.iterdir()) == {recent, checkout, temporary / "head.glb"}


def test_a_stopped_worker_removes_the_file_that_it_was_writing(temporary, tmp_path):
    with closing(Worker()) as worker:
        worker.submit(exec, WRITING.replace("sys.argv[1]", repr(str(tmp_path / "head.glb"))))
        assert eventually(lambda: any(tmp_path.glob(".partial-*.glb")))
    assert list(tmp_path.rglob("*")) == [temporary]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("letter", ["task", "partial"])
def test_a_full_temporary_folder_is_named(letter, temporary):
    def work(worker):
        worker.submit(bytes, 10)
        wait_for(worker)

    with closing(Worker()) as worker:
        (next(temporary.glob("*/log")).parent / letter).symlink_to("/dev/full")
        with pytest.raises(InputError, match=f"temporary folder {temporary} is full.*TMPDIR"):
            work(worker)
    assert list(temporary.iterdir()) == []


def test_arrays_that_meet_a_full_disk_name_their_file_and_keep_the_old_one(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "model.npz").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(OSError, match=r"No space left.*model\.npz"):
        save_arrays(path, {"numbers": [1, 2]})
    assert [one.read_text() for one in tmp_path.iterdir()] == ["old"]
