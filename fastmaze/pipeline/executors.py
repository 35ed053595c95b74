"""Where `fastmaze batch` runs: on local processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

_CONNECT_SECONDS = 5
# A spawned worker shares neither our threads' locks nor the lock on the output.
_SPAWN = multiprocessing.get_context("spawn")


class _StopFlag:
    """An event for kernels to poll, with no lock that a killed worker could leave held."""

    def __init__(self) -> None:
        self.flag = _SPAWN.RawValue("b")

    def is_set(self) -> bool:
        return bool(self.flag.value)


def _follow_parent(stop: Any) -> None:
    """Leave Ctrl-C to the parent, stop when it says, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from fastmaze.kernels.interrupts import cancel_on

    cancel_on(stop)

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def local(workers: int) -> Iterator[tuple[Executor | None, int]]:
    """Yield an executor, or None for this process alone, and its number of workers."""
    if workers == 1:
        yield None, 1
        return
    stop = _StopFlag()
    with ProcessPoolExecutor(workers, _SPAWN, _follow_parent, (stop,)) as pool:
        try:
            yield pool, workers
        except BrokenExecutor:
            raise OSError(
                "a worker was killed, perhaps for lack of memory; the same command goes on from "
                "here, and --workers 1 needs the least"
            ) from None
        finally:
            stop.flag.value = True


@contextmanager
def cluster(address: str, tell: Callable[[str], None]) -> Iterator[tuple[Executor | None, int]]:
    """Yield an executor on a running Dask scheduler, and its number of threads."""
    try:
        import distributed
    except ImportError:
        raise ValueError("--scheduler needs Dask: install the extra, fastmaze[dask]") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise ConnectionError(
            f"no Dask scheduler answers at {address}; start one with `dask scheduler`"
        ) from None
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            tell(f"waiting for a worker; start one with `dask worker {address}`")
        try:
            yield client.get_executor(pure=False), threads
        except (CancelledError, distributed.KilledWorker) as error:
            raise ConnectionError(
                f"the cluster at {address} gave up on some files ({type(error).__name__}); "
                "the same command goes on from here"
            ) from None
