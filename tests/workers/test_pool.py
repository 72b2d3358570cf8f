import math
import os
from pathlib import Path

from face_from_photo.core.errors import InputError
from face_from_photo.core.people import find_people
from face_from_photo.core.workers.pool import run_tasks


def test_every_task_gets_its_own_result():
    results = {task: outcome.result for task, outcome in run_tasks(math.factorial, range(6), 2)}
    assert results == {0: 1, 1: 1, 2: 2, 3: 6, 4: 24, 5: 120}


def test_an_error_ends_only_its_task(tmp_path):
    outcomes = dict(run_tasks(find_people, [tmp_path / "absent", 3, Path(__file__)], 1))
    assert isinstance(outcomes[tmp_path / "absent"].error, InputError)
    assert "must be a path" in str(outcomes[3].error)
    assert outcomes[Path(__file__)].result[0].name == "test_pool.py"
    ((_, outcome),) = run_tasks(math.sqrt, ["text"], 1)
    assert "TypeError" in str(outcome.error)


def test_a_worker_that_dies_is_replaced():
    errors = [str(outcome.error) for _, outcome in run_tasks(os._exit, [3, 4], 1)]
    assert errors == [f"the worker process stopped with status {status}" for status in (3, 4)]
