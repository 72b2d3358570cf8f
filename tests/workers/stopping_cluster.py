"""Stop and kill a cluster's clients, and print what follows. It runs in an empty namespace."""

import fcntl
import socket
import struct
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from distributed import Client

from face_from_photo.core.workers.cluster import poll_cluster

ADDRESS = "tcp://127.0.0.1:8786"
SET_FLAGS, UP = 0x8914, 1  # `ip link set lo up`, without needing iproute2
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


assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
with socket.socket() as handle:
    fcntl.ioctl(handle, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))

dask = [sys.executable, "-m", "dask"]
local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
processes = [subprocess.Popen([*dask, "scheduler", *local])]
try:
    Client(ADDRESS, timeout=60).close()
    notices, tasks = [], [ENDLESS.format(name) for name in ("first", "second")]
    with closing(poll_cluster(exec, tasks, ADDRESS, notices.append)) as polls:
        wait_until(lambda: notices, polls)
        print(notices[0].text)
        worker = [*dask, "worker", ADDRESS, *local, "--nthreads", "1", "--no-nanny"]
        processes.append(subprocess.Popen(worker))
        wait_until(lambda: process_of("first") or process_of("second"), polls)
    begun = list(filter(None, map(process_of, ("first", "second"))))
    print("after closing:", len(begun), "begun,", sum(map(Path.exists, begun)), "running")

    processes.append(subprocess.Popen([sys.executable, "-c", CLIENT, ENDLESS.format("third")]))
    wait_until(lambda: process_of("third"))
    processes[-1].kill()
    wait_until(lambda: not process_of("third").exists())
    print("after a kill: ended")
finally:
    for process in processes:
        process.kill()
