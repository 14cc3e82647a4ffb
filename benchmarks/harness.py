"""What every benchmark shares: timing, peak memory, and writing its table into the docs."""

import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from certify.files.atomic import write_text

DOCS = Path(__file__).parent.parent / "docs" / "benchmarks"


def best_time(call: Callable[[], object], budget: float = 0.5, repeats: int = 200) -> float:
    """The least wall time of `call`, repeated until `budget` seconds are spent. Warm it up first."""
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


# A child inherits its parent's peak memory, so a small process starts it and measures it.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def run_python(*arguments: str, **environment: str) -> tuple[float, float]:
    """Wall seconds and peak resident megabytes of a new Python process."""
    command = [sys.executable, "-S", "-c", _MEASURE, sys.executable, *arguments]
    seconds, megabytes = subprocess.check_output(command, env=os.environ | environment).split()
    return float(seconds), float(megabytes)


def machine(*packages: str) -> str:
    """One sentence on the hardware and the versions behind a table."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "numba", *packages))
    processor = model[1] if model else platform.machine()
    return f"Measured on {processor}, {os.cpu_count()} cores; Python {platform.python_version()}, {versions}."


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def publish(page: str, section: str, text: str) -> None:
    """Print `text`; under `--write` also put it between the section's markers in `docs/benchmarks/PAGE.md`."""
    print(text, end="\n\n", flush=True)
    if "--write" not in sys.argv:
        return
    path = DOCS / f"{page}.md"
    begin, end = f"<!-- {section} -->", f"<!-- /{section} -->"
    before, rest = path.read_text(encoding="utf-8").split(begin)
    write_text(path, f"{before}{begin}\n{text}\n{end}{rest.split(end)[1]}")
