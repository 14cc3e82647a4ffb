"""Speed and memory measurements. Each module is one command: `python -m benchmarks.NAME`."""
