"""The entry point of `python -m certify` and of the `certify` script."""

import sys
from pathlib import Path


def main() -> None:
    # `python -m` puts the working directory first, where a user's own solvers.py or theory.py would shadow ours.
    here, home = Path.cwd().resolve(), Path(__file__).resolve().parent.parent
    if here != home:
        sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]

    from certify.cli import cli

    cli(prog_name="certify")


if __name__ == "__main__":
    main()
