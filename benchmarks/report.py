"""Time and memory of the default report: `python -m benchmarks.report [--write]`."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil

from .harness import machine, publish, table


def measure(folder: str) -> tuple[str, str]:
    """Wall time, and the peak over time of the resident memory of all its processes together."""
    command = [sys.executable, "-m", "certify", "report", "-o", folder]
    environment = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/kernels"}
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return f"{time.perf_counter() - start:.0f} s", f"{peak / 2**20:.0f} MB"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [[run, *measure(folder)] for run in ("the first, which compiles the kernels", "any later one")]
    publish("report", "report", f"{table(['Run', 'Time', 'Peak memory'], rows)}\n\n{machine('sympy')}")


if __name__ == "__main__":
    main()
