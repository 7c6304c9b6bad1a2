"""Runs a compiled reader in a process of its own, where it can print, crash or hang harmlessly."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from seint_core.formats.faults import UnreadableError, damaged
from seint_core.limits import check_memory, conversion_seconds

_SECONDS_BETWEEN_LOOKS = 0.01


def convert(job: str, *inputs: bytes | memoryview) -> dict[str, np.ndarray]:
    """The arrays that the function `job` of `native_jobs` makes of `inputs`, which it gets as files."""
    script = Path(__file__).with_name("native_jobs.py")
    with tempfile.TemporaryDirectory() as folder:
        for index, data in enumerate(inputs):
            Path(folder, str(index)).write_bytes(data)
        quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        with psutil.Popen(
            [sys.executable, "-P", script, job, str(len(inputs))], cwd=folder, **quiet
        ) as process:
            try:
                _watch(process, conversion_seconds(sum(map(len, inputs))))
            finally:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        if process.returncode:
            raise damaged("its geometry is absent, damaged or truncated")
        with np.load(Path(folder, "result.npz")) as arrays:
            return dict(arrays)


def _watch(process: psutil.Popen, seconds: int) -> None:
    """A few compressed bytes may stand for any amount of memory, and a damaged file for any time."""
    deadline = time.monotonic() + seconds
    while process.poll() is None:
        if time.monotonic() > deadline:
            raise UnreadableError(
                f"converting it took over the limit of {seconds} s, so it may be damaged. Export it as STL or PLY."
            )
        with suppress(psutil.NoSuchProcess):
            check_memory(process.memory_info().rss / 2, "Simplify or thin it first.")
        time.sleep(_SECONDS_BETWEEN_LOOKS)
