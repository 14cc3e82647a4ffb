"""`python -m benchmarks.breadth [GROUP ...] [--write]`. A group is a function of `functions` or `commands`."""

import contextlib
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

from ..harness import best_time, machine, publish, run_python, table
from . import commands, functions

REPEAT_SECONDS = 0.03


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}".replace("1e+03", "1000")


def time_call(call: Callable[[], object]) -> str:
    return duration(best_time(call, REPEAT_SECONDS))


def time_command(line: str) -> str:
    return duration(run_python("-m", "certify", *shlex.split(line))[0])


def wanted(name: str) -> bool:
    names = [word for word in sys.argv[1:] if not word.startswith("-")]
    return name in names or not names


def measure(timer: Callable[[Any], str], work: dict[str, Any]) -> dict[str, str]:
    """A failure is shown in its cell, and the other rows still run."""
    cells = {}
    for name, item in work.items():
        try:
            cells[name] = timer(item)
        except Exception as error:
            cells[name] = f"failed: {type(error).__name__}"
            print(f"{name}: {error}", file=sys.stderr)
    return cells


def sized_rows(groups: list[Any], timer: Callable[[Any], str], *, warm_up: bool) -> Iterator[list[str]]:
    for group, *sizes in groups:
        if not wanted(group.__name__):
            continue
        if warm_up:
            measure(lambda call: call(), group(*sizes[0]))
        small, large = (measure(timer, group(*size)) for size in sizes)
        labels = ["×".join(map(str, size)) for size in sizes]
        yield from ([name, labels[0], small[name], labels[1], large[name]] for name in small)


def main() -> None:
    header = ["Small input", "Time", "Large input", "Time"]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        # The functions go first, and leave their compiled kernels on disk for the commands.
        rows = sized_rows(functions.GROUPS, time_call, warm_up=True)
        publish("breadth", "functions", table(["Call", *header], rows))
        rows = sized_rows(commands.GROUPS, time_command, warm_up=False)
        publish("breadth", "commands", table(["Command", *header], rows))
        if wanted("fixed"):
            cells = measure(time_command, commands.FIXED) | measure(time_call, functions.fixed())
            publish("breadth", "fixed", table(["Command or call", "Time"], cells.items()))
    publish("breadth", "machine", machine("sympy", "cvxpy"))


if __name__ == "__main__":
    main()
