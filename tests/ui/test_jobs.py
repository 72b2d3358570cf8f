"""The one way in which the panel does long work."""

import os
import time

import bpy
import pytest

from face_from_photo import tasks
from face_from_photo.core.errors import InputError
from face_from_photo.ui.head import sources
from face_from_photo.ui.jobs import worker

ops = bpy.ops.face_from_photo
pytestmark = pytest.mark.usefixtures("settings")

ENDLESS = """
import pathlib, time
from face_from_photo.core.workers.serving import report
from face_from_photo.tasks import Status
try:
    while True:
        report(Status(0.25, "Counting"))
        time.sleep(0.01)
finally:
    pathlib.Path(note).touch()
"""


def finish(steps):
    try:
        while next(steps):
            time.sleep(0.01)
    except StopIteration as end:
        return end.value


def under_way(steps):
    while next(steps) != (0.25, "Counting"):
        time.sleep(0.01)
    return steps


def test_jobs_share_a_worker_unless_they_run_at_once(tmp_path):
    first = finish(worker.run_job(os.getpid))
    assert finish(worker.run_job(os.getpid)) == first != os.getpid()
    long = under_way(worker.run_job(exec, ENDLESS, {"note": tmp_path / "note"}))
    assert finish(worker.run_job(os.getpid)) != first
    long.close()


@pytest.mark.parametrize("tidies", [False, True])
def test_stopping_waits_only_for_a_job_that_tidies(tidies, tmp_path):
    under_way(worker.run_job(exec, ENDLESS, {"note": tmp_path / "note"}, tidies=tidies)).close()
    assert (tmp_path / "note").exists() == tidies


def test_a_job_that_was_started_early_runs_once(tmp_path):
    worker.start_early(os.mkdir, tmp_path / "made")
    finish(worker.run_job(os.mkdir, tmp_path / "made"))
    with pytest.raises(FileExistsError):
        finish(worker.run_job(os.mkdir, tmp_path / "made"))


def test_a_wrong_guess_gives_way(tmp_path, monkeypatch):
    first = finish(worker.run_job(os.getpid))
    monkeypatch.setattr(worker, "HANDOVER_SECONDS", 60)
    worker.start_early(exec, ENDLESS, {"note": tmp_path / "note"})
    assert finish(worker.run_job(os.getpid)) == first
    monkeypatch.setattr(worker, "HANDOVER_SECONDS", 0)
    worker.start_early(time.sleep, 600)  # which never hears that it should stop
    assert finish(worker.run_job(os.getpid)) != first


def test_a_worker_that_dies_fails_one_job():
    with pytest.raises(InputError, match="worker process stopped with status 3"):
        finish(worker.run_job(os._exit, 3))
    assert finish(worker.run_job(abs, -2)) == 2


def test_the_head_is_begun_with_the_photo_and_stopping_ends_the_worker(astronaut):
    ops.choose_photos(filepath=str(astronaut))
    early, order = worker._shared.early, sources.chosen_order(bpy.context)
    assert early.call == (tasks.reconstruct, (order,))
    steps = worker.run_job(tasks.reconstruct, order)
    next(steps)
    steps.close()
    assert not early.worker.alive
    assert not bpy.data.objects
    assert ops.create_head() == {"FINISHED"}
