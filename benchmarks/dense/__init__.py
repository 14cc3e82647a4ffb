"""Race `solve` on matrices against the public solvers: `python -m benchmarks.dense`."""
