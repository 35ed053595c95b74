"""Where `fastmaze batch` runs: on local processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

_CONNECT_SECONDS = 5
# A spawned worker shares neither our threads' locks nor the lock on the output.
_SPAWN = multiprocessing.get_context("spawn")


def _serve(pipe: Connection) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            function, arguments = pipe.recv()
            pipe.send(function(*arguments))


class _Processes(Executor):
    """Workers with a pipe each, which ends when its worker dies.

    Those of `ProcessPoolExecutor` share one, and it waits for ever for the rest of a result whose
    sender was killed.
    """

    def __init__(self, count: int) -> None:
        self._callers = ThreadPoolExecutor(count)
        self._free: SimpleQueue[Any] = SimpleQueue()
        self._workers = []
        for _ in range(count):
            ours, theirs = _SPAWN.Pipe()
            self._workers.append(_SPAWN.Process(target=_serve, args=(theirs,), daemon=True))
            with theirs:
                self._workers[-1].start()
            self._free.put(ours)

    def _call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        pipe = self._free.get()
        try:
            pipe.send((function, arguments))
            return pipe.recv()
        except EOFError, OSError:
            raise OSError(
                "a worker was killed, perhaps for lack of memory; the same command goes on from "
                "here, and --workers 1 needs the least"
            ) from None
        finally:
            self._free.put(pipe)

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        return self._callers.submit(self._call, function, arguments)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for worker in self._workers:
            worker.kill()
            worker.join()
        self._callers.shutdown(cancel_futures=True)


@contextmanager
def local(workers: int) -> Iterator[tuple[Executor | None, int]]:
    """Yield an executor, or None for this process alone, and its number of workers."""
    if workers == 1:
        yield None, 1
        return
    with _Processes(workers) as pool:
        yield pool, workers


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
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise ConnectionError(
                f"lost the cluster at {address}; the same command goes on from here"
            ) from None
