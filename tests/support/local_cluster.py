"""A Dask cluster in a network namespace of its own, where it can reach nothing."""

import shutil
import socket
import struct
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

ADDRESS = "tcp://127.0.0.1:8786"
SET_FLAGS, UP = 0x8914, 1  # `ip link set lo up`, without needing iproute2
DASK = [sys.executable, "-m", "dask"]
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
WORKER = [*DASK, "worker", ADDRESS, *LOCAL, "--nthreads", "1", "--no-nanny"]


def isolated(script):
    """The command that runs one of this folder's scripts in an empty namespace."""
    pytest.importorskip("distributed")
    unshare = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("needs a network namespace")
    return [*unshare, sys.executable, Path(__file__).with_name(script)]


@contextmanager
def scheduler():
    """Gives a list with its process. All that is added to the list is killed with it."""
    import fcntl

    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
    processes = [subprocess.Popen([*DASK, "scheduler", *LOCAL])]
    try:
        yield processes
    finally:
        for process in processes:
            process.kill()
