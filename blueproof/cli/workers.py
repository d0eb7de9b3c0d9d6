"""Worker processes that end when the command does."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import Executor

MOST_JOBS = 61  # what a process pool can wait on under Windows


@contextmanager
def pool(jobs: int) -> Iterator[Executor | None]:
    if jobs < 1:
        raise ValueError("the number of jobs must be at least 1")
    if jobs == 1:
        yield None
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import active_children

    others = set(active_children())
    with ProcessPoolExecutor(min(jobs, MOST_JOBS), initializer=_start_worker) as executor:
        try:
            yield executor
        except BaseException:
            # Leaving the pool would otherwise wait for every section that is still queued.
            for worker in set(active_children()) - others:
                worker.kill()
            raise


def _start_worker() -> None:
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    # Ctrl-C reaches every process of the group, and the parent alone should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_parent, daemon=True).start()
