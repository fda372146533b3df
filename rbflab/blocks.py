"""Run a function over blocks of rows, on threads.

NumPy releases Python's global lock inside its loops, so threads do run side by side. There are as
many as BLAS is allowed, so `OMP_NUM_THREADS` and `threadpoolctl.threadpool_limits` govern both.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from rbflab.arrays import Array

CACHE_ENTRIES = 2**16  # 512 KB of float64: stays in a core's own cache from one pass to the next
TASK_ENTRIES = 2**20  # about two milliseconds of work: enough to be worth handing to a thread

Result = TypeVar("Result")


@cache
def thread_pools(user_api: str) -> ThreadpoolController:
    """Return the "blas" or the "openmp" libraries. Finding them is slow, so it is done once."""
    return ThreadpoolController().select(user_api=user_api)


class _OneBlasThread:
    """Hold BLAS to one thread, and give the number of threads it had.

    threadpoolctl ignores a thread that tries to lift another's limit. So each thread sets and lifts
    its own, and all go back to what the first one in found: a later one may have found a limit.
    If jobs overlap, BLAS may thus get its threads back early, but it never loses them.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers: list[int] = []  # a thread appears once for each `with` that it is in

    def __enter__(self) -> int:
        blas, caller = thread_pools("blas"), threading.get_ident()
        with self._lock:
            if not self._callers:
                self._found = blas.limit(limits=None)  # sets nothing; leaving it restores
                allowed = (library.num_threads for library in blas.lib_controllers)
                self._threads = min(allowed, default=os.cpu_count() or 1)
            if caller not in self._callers:
                self._found.__enter__()
            self._callers.append(caller)
        try:
            blas.limit(limits=1)
        except BaseException:  # Ctrl-C: `with` calls __exit__ only if __enter__ returns
            self.__exit__()
            raise
        return self._threads

    def __exit__(self, *exception: object) -> None:
        caller = threading.get_ident()
        with self._lock:
            self._callers.remove(caller)
            if caller not in self._callers:
                self._found.__exit__(None, None, None)


one_blas_thread = _OneBlasThread()


def thread_count() -> int:
    """Return the number of threads that a job may use."""
    with one_blas_thread as threads:
        return threads


def row_blocks(n_rows: int, n_columns: int, entries: int = CACHE_ENTRIES) -> Iterator[slice]:
    """Cut the rows of an (n_rows, n_columns) matrix into slices of about `entries` entries."""
    step = max(1, entries // max(1, n_columns))
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


def scratch_blocks(n_rows: int, n_columns: int) -> Iterator[tuple[slice, Array]]:
    """Yield cache-sized row blocks, each with room for its matrix in one reused buffer."""
    memory = np.empty(max(min(CACHE_ENTRIES, n_rows * n_columns), n_columns) + 8)
    start = -memory.ctypes.data % 64 // 8  # vector instructions like a 64-byte boundary
    for rows in row_blocks(n_rows, n_columns):
        stop = start + (rows.stop - rows.start) * n_columns
        yield rows, memory[start:stop].reshape(-1, n_columns)


def map_blocks(
    function: Callable[[slice], Result],
    n_rows: int,
    n_columns: int,
    entries: int = TASK_ENTRIES,
    per_thread: int = 4,
) -> Iterator[Result]:
    """Yield `function(rows)` for each block of rows, in order, computed on threads.

    The blocks do not depend on the number of threads, so neither does a sum over them. Threads
    take `per_thread` blocks each in a round, and only one round's results are held.
    """
    if n_rows * n_columns <= entries:
        yield function(slice(0, n_rows))
        return
    blocks = row_blocks(n_rows, n_columns, entries)
    while batch := list(islice(blocks, per_thread * thread_count())):
        with one_blas_thread as threads, ThreadPoolExecutor(threads) as pool:
            results = list(pool.map(function, batch))
        while results:  # outside the limit, because the caller may never ask for the rest
            yield results.pop(0)


def for_each_block(
    function: Callable[[slice], None], n_rows: int, n_columns: int, entries: int = TASK_ENTRIES
) -> None:
    """Call `function(rows)` for each block of rows, on threads."""
    for _ in map_blocks(function, n_rows, n_columns, entries, per_thread=128):  # nothing to hold
        pass
