"""Render on a scheduler and two workers, and kill one midway. It runs in an empty namespace."""

import subprocess
import sys
import time
from pathlib import Path

from distributed import Client
from local_cluster import ADDRESS, WORKER, scheduler

photos, folder, *words = sys.argv[1:]
with scheduler() as processes:
    processes += [subprocess.Popen([*WORKER, "--name", f"worker-{n}"]) for n in (1, 2)]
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
