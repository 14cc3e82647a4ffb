"""A damaged file gives an array or a clear refusal, within a cap on time and memory."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="the caps need Linux")
def test_damaged_files(tmp_path):
    command = [sys.executable, Path(__file__).with_name("fuzz.py"), tmp_path, "0", "1000"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert (done.returncode, done.stdout) == (0, "read 1000 files\n"), done.stderr[-2000:]
