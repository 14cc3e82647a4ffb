"""Damage files at random and read them, under a cap on memory and CPU time.

`python fuzz.py FOLDER SEED COUNT` prints a line for each read that ends in anything but an array or a clear
refusal. It is a process of its own so that the caps, and a crash, touch nothing else.
"""

import faulthandler
import gzip
import random
import resource
import sys
import time
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
from PIL import Image

from certify.files import list_variables, read_array, write_array

MEMORY = 2**30  # bytes, on top of what the imports have mapped
SECONDS = 2  # of CPU time, for one file
SPLICES = [
    b"\xff\xff\xff\x7f",
    b"\xff" * 8,
    bytes(4),
    b"9" * 12,
    b"-",
    b'"',
    b"\n",
    b",",
    b";",
    b"\t",
    b"1e999",
    b"i",
]


def originals(folder):
    rng = np.random.default_rng(0)
    A = rng.random((6, 5))
    for suffix in (".npy", ".npz", ".mat", ".csv", ".txt", ".mtx", ".cfl"):
        write_array(folder / f"z{suffix}", A + 1j * A[::-1])
    for suffix in (".png", ".tif", ".jpg", ".bmp", ".gif", ".pgm"):
        Image.fromarray((255 * A).astype(np.uint8)).save(folder / f"p{suffix}")
    sparse = scipy.sparse.csr_array(A * (A > 0.5))
    scipy.sparse.save_npz(folder / "s.npz", sparse)
    scipy.io.mmwrite(folder / "s.mtx", sparse)
    (folder / "r.csv").write_text('Run 3\n\n"";"a";"b";"note"\n"1";1,5;-2;"x"\n"2";0;7;"y"\n"3";1;2,25;"z"\n')
    (folder / "pandas.csv").write_text(",0,1,2\n0,1.5,-2.0,0.25\n1,0.0,7.0,-8.5\n2,1.0,2.0,3.0\n")
    (folder / "z.gz").write_bytes(gzip.compress((folder / "z.csv").read_bytes(), mtime=0))
    samples = Path(__file__).parent / "samples"
    return {path.name: path.read_bytes() for path in sorted([*folder.iterdir(), *samples.iterdir()])}


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, splice = rng.randrange(len(data) + 1), rng.choice([*SPLICES, rng.randbytes(1), rng.randbytes(1)])
        match rng.choice(["overwrite", "overwrite", "overwrite", "insert", "delete", "truncate"]):
            case "overwrite":
                data[at : at + len(splice)] = splice
            case "insert":
                data[at:at] = splice
            case "delete":
                del data[at : at + rng.randrange(1, 9)]
            case "truncate":
                del data[at:]
    return data


def fault(path):
    """What went wrong in reading every variable of the file, if anything did."""
    try:
        names = list_variables(path) or [""]
    except ValueError:
        names = [""]
    for name in names:
        try:
            array = read_array(f"{path}:{name}" if name else path, sparse=True)
        except ValueError as error:
            message = str(error)
            if not (message.startswith(str(path)) and message.isprintable() and len(message) < 3000):
                return f"unclear message {message[:200]!r}"
            if "memory that is free" in message:
                return "went past the cap on memory"
        else:
            if array.dtype not in (float, complex) or not np.isfinite(abs(array).max()):
                return f"gave an array of {array.dtype} that is not all finite floats"
    return None


def main(folder, seed, count):
    faulthandler.enable()
    files, rng = originals(folder), random.Random(seed)
    read_array(f"{Path(__file__).parent / 'samples' / 'v73.mat'}:A")  # maps HDF5 before the cap
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + MEMORY,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20 + count // 100,) * 2)
    for trial in range(count):
        name = rng.choice(list(files))
        (folder / name).write_bytes(damaged(files[name], rng))
        start = time.process_time()
        if found := fault(folder / name) or (time.process_time() - start > SECONDS and "was slow"):
            print(f"trial {trial}, {name}: {found}", flush=True)
        (folder / name).write_bytes(files[name])
    print(f"read {count} files")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
