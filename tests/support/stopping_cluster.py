"""Stop and kill a cluster's clients, and print what follows. It runs in an empty namespace."""

import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from distributed import Client
from local_cluster import ADDRESS, WORKER, scheduler

from face_from_photo.core.workers.cluster import poll_cluster

ENDLESS = "import os, time; open({!r}, 'w').write(str(os.getpid())); time.sleep(600)"
CLIENT = f"""
import sys, time
from face_from_photo.core.workers.cluster import poll_cluster
for _ in poll_cluster(exec, sys.argv[1:], "{ADDRESS}"):
    time.sleep(0.02)
"""


def process_of(task: str) -> Path | None:
    number = Path(task).read_text() if Path(task).exists() else ""
    return Path("/proc", number) if number else None


def wait_until(condition, polls=None) -> None:
    while not condition():
        time.sleep(0.02)
        if polls:
            next(polls)


with scheduler() as processes:
    Client(ADDRESS, timeout=60).close()
    notices, tasks = [], [ENDLESS.format(name) for name in ("first", "second")]
    with closing(poll_cluster(exec, tasks, ADDRESS, notices.append)) as polls:
        wait_until(lambda: notices, polls)
        print(notices[0].text)
        processes.append(subprocess.Popen(WORKER))
        wait_until(lambda: process_of("first") or process_of("second"), polls)
    begun = list(filter(None, map(process_of, ("first", "second"))))
    print("after closing:", len(begun), "begun,", sum(map(Path.exists, begun)), "running")

    processes.append(subprocess.Popen([sys.executable, "-c", CLIENT, ENDLESS.format("third")]))
    wait_until(lambda: process_of("third"))
    processes[-1].kill()
    wait_until(lambda: not process_of("third").exists())
    print("after a kill: ended")
