"""Render on a scheduler and two workers, and kill one midway. It runs in an empty namespace."""

import fcntl
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

from distributed import Client

ADDRESS = "tcp://127.0.0.1:8786"
SET_FLAGS, UP = 0x8914, 1  # `ip link set lo up`, without needing iproute2

photos, folder, *words = sys.argv[1:]
assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
with socket.socket() as handle:
    fcntl.ioctl(handle, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))

dask = [sys.executable, "-m", "dask"]
local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
processes = [subprocess.Popen([*dask, "scheduler", *local])]
try:
    worker = [*dask, "worker", ADDRESS, *local, "--nthreads", "1", "--no-nanny"]
    processes += [subprocess.Popen([*worker, "--name", f"worker-{n}"]) for n in (1, 2)]
    with Client(ADDRESS, timeout=60) as client:
        client.wait_for_workers(2, timeout=60)
        code = "import sys; from face_from_photo.cli import main; sys.exit(main())"
        line = [sys.executable, "-c", code, "render", photos, "-o", folder, *words]
        processes.append(render := subprocess.Popen([*line, "--cluster", ADDRESS]))
        while render.poll() is None and not list(Path(folder).glob("images/*/*")):
            time.sleep(0.01)
        busy = next(address for address, tasks in client.processing().items() if tasks)
        name = client.scheduler_info()["workers"][busy]["name"]
        processes[int(name.removeprefix("worker-"))].kill()
    sys.exit(render.wait(120))
finally:
    for process in processes:
        process.kill()
