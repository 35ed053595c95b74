"""A real Dask cluster on loopback, started as users start one."""

import json
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.commands import python

_PRIVATE = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def loopback_cluster(count=2):
    """Yield the address, the scheduler's process and those of `count` one-thread workers."""
    import distributed

    processes = []
    with tempfile.TemporaryDirectory() as folder:

        def start(*arguments):
            command = ("-m", "dask", *arguments, *_PRIVATE)
            processes.append(python(*command, cwd=folder, stderr=subprocess.DEVNULL))

        try:
            notice, address = Path(folder, "scheduler.json"), None
            start("scheduler", "--port", 0, "--scheduler-file", notice)
            while not address:
                assert processes[0].poll() is None
                time.sleep(0.05)
                with suppress(OSError, ValueError):
                    address = json.loads(notice.read_text())["address"]
            for _ in range(count):
                start("worker", address, "--nthreads", 1, "--no-nanny", "--local-directory", folder)
            with distributed.Client(address, set_as_default=False) as client:
                client.wait_for_workers(count, timeout=120)
            yield address, processes[0], processes[1:]
        finally:
            for process in processes:
                process.kill()
                process.wait()
