import os
import subprocess

from local_cluster import isolated


def test_a_cluster_says_that_it_has_no_workers_and_stops_with_its_client(tmp_path):
    line = isolated("stopping_cluster.py")
    own = os.environ | {"TMPDIR": str(tmp_path)}
    said = subprocess.check_output(line, timeout=180, cwd=tmp_path, env=own, text=True).splitlines()
    assert said[0].startswith("tcp://127.0.0.1:8786: waiting, as it has no workers")
    assert said[1:] == ["after closing: 1 begun, 0 running", "after a kill: ended"]
