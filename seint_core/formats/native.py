"""Runs a compiled reader in a process of its own, where it can print, crash or hang harmlessly."""

import subprocess
import sys
import tempfile
from pathlib import Path

from seint_core.formats.faults import UnreadableError, damaged
from seint_core.limits import conversion_seconds


def convert(job: str, data: bytes) -> bytes:
    """What the function `job` of `native_jobs` makes of `data`."""
    script = Path(__file__).with_name("native_jobs.py")
    seconds = conversion_seconds(len(data))
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result")
        try:
            process = subprocess.run(
                [sys.executable, "-P", script, job, result],
                input=data,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=folder,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            raise UnreadableError(
                f"converting it took over the limit of {seconds} s, so it may be damaged. Export it as STL or PLY."
            ) from None
        if process.returncode or not (converted := result.read_bytes()):
            raise damaged("its geometry is absent, damaged or truncated")
        return converted
