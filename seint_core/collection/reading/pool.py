"""This machine's workers: threads at first, and in a long job a helper process for each of them.

Threads start at once, but a shape is thousands of small NumPy calls, which queue for the GIL. The helpers are
plain subprocesses. Those of `multiprocessing` would run the caller's script again, or fork a threaded server.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from seint_core.collection.reading.workers import CrashError, Workers
from seint_core.parallel import CORES, on_one_core

# Each helper holds its own NumPy. A larger machine is better served by Dask.
COUNT = min(CORES, 16)
# A few times what a helper takes to start.
THREAD_SECONDS = 1.0
# After this long without a job, as when a user has pressed Stop, the helpers make room for others'.
IDLE_SECONDS = 5.0

_START = f"import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import {__name__} as m; m.serve()"
# Without the second, glibc returns each shape's arrays to the system and faults them in again.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_TOP_PAD_": str(2**25)}
# For the whole process: a server's sessions would otherwise start a set of helpers each.
_places = threading.Semaphore(COUNT)


class _Helper:
    """Answers a pickled (function, job) with a pickled [result], or with [] if it cannot."""

    def __init__(self) -> None:
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ENVIRONMENT,
            process_group=0,  # Ctrl+C is the parent's to handle.
        )

    def ask(self, message: object) -> Any:
        """Raises CrashError if the process has died."""
        try:
            pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise CrashError from error

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._process:
            pass
        _places.release()


def serve() -> None:
    """A helper's life. Its input ends when the parent does, however that dies."""
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # What a library prints must not mix with the answers.
        answer = pickle.dumps("ready")
        while True:
            answers.write(answer)
            answers.flush()
            request = pickle.load(sys.stdin.buffer)
            try:
                answer = pickle.dumps([on_one_core(*pickle.loads(request))], pickle.HIGHEST_PROTOCOL)
            except Exception:
                # The parent does the job itself, and so meets any real fault with its traceback.
                answer = pickle.dumps([])


class _Pool:
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function
        self._threads = ThreadPoolExecutor(COUNT, thread_name_prefix="seint-collection")
        self._helpers: dict[int, _Helper] = {}
        self._lock = threading.RLock()  # The collector may close an abandoned pool from any thread.
        self._started = time.monotonic()
        self._submitted = self._finished = 0
        self._idle: threading.Timer | None = None
        self._can_help = COUNT > 1
        self._closed = False

    def room(self) -> int:
        return 8 * COUNT

    def submit(self, job: Any, size: int) -> Callable[[], Any]:
        self._submitted += 1
        future = self._threads.submit(self._run, job, self._submitted)
        future.add_done_callback(self._count_finished)
        return future.result

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for helper in self._helpers.values():
                helper.kill()
        self._threads.shutdown(cancel_futures=True)
        for helper in self._helpers.values():
            helper.close()

    def _count_finished(self, _: object) -> None:
        with self._lock:
            self._finished += 1
            if self._helpers and self._finished == self._submitted and not self._closed:
                if self._idle:
                    self._idle.cancel()
                self._idle = threading.Timer(IDLE_SECONDS, self._dismiss)
                self._idle.daemon = True
                self._idle.start()

    def _dismiss(self) -> None:
        with self._lock:
            while self._helpers and self._finished == self._submitted and not self._closed:
                self._helpers.popitem()[1].close()

    def _run(self, job: Any, number: int) -> Any:
        long = time.monotonic() - self._started >= THREAD_SECONDS and self._submitted - number >= 2 * COUNT
        # Work that has taken to the GPU stays in the process that holds it.
        if self._can_help and (self._helpers or long) and "cupy" not in sys.modules:
            try:
                answer = self._delegate(job)
            except CrashError:
                answer = self._delegate(job)
            if answer:
                return answer[0]
            self._can_help &= answer is None
        return None if self._closed else on_one_core(self._function, job)

    def _delegate(self, job: Any) -> list[Any] | None:
        """A helper's answer, or None if there is no helper to be had just now."""
        try:
            if (helper := self._helper()) is None:
                return None
            request = pickle.dumps((self._function, job), pickle.HIGHEST_PROTOCOL)
        except (pickle.PicklingError, AttributeError, TypeError, OSError, CrashError):
            return []
        try:
            return helper.ask(request)
        except CrashError:
            with self._lock:
                self._helpers.pop(threading.get_ident()).close()
            raise

    def _helper(self) -> _Helper | None:
        with self._lock:
            if self._closed:
                raise CrashError
            if helper := self._helpers.get(threading.get_ident()):
                return helper
            if not _places.acquire(blocking=False):
                return None
            try:
                helper = self._helpers[threading.get_ident()] = _Helper()
            except OSError:
                _places.release()
                raise
        helper.ask(sys.path)
        return helper


@contextmanager
def local_workers(function: Callable[[Any], Any]) -> Iterator[Workers]:
    pool = _Pool(function)
    try:
        yield pool
    finally:
        pool.close()
