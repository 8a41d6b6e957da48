"""Times the `npy` example beside NumPy on 1 GiB files, and checks that both select the same.

python3 benches/npy.py target/release/examples/npy [WORD]

Only the rows whose name contains WORD are run. The files are in the temporary folder, and in the page
cache. NumPy's time leaves out starting Python, and ours includes starting the program.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

ROUNDS = 3

FILES: list[tuple[str, tuple[int, ...], bool, list[str]]] = [
    ("<f4", (16384, 16384), False, ["...", "::2", "1000:-1000, 1000:-1000", ":, ::2", ":, ::-1"]),
    (">f8", (512, 512, 512), True, ["..., 100:", "::2", "..., ::2"]),
    ("|u1", (16384, 21845, 3), False, ["..., 1", "..., ::-1"]),
]


def seconds(work: Callable[[], Any], result: Path) -> float:
    result.unlink(missing_ok=True)
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(program: str, source: Path, text: str) -> tuple[float, float]:
    ours, theirs = source.with_name("ours.npy"), source.with_name("theirs.npy")
    index = eval(f"np.s_[{text}]")

    def run_ours() -> None:
        subprocess.run([program, source, text, ours], check=True, capture_output=True)

    def run_theirs() -> None:
        np.save(theirs, np.load(source, mmap_mode="r")[index])

    times = [(seconds(run_ours, ours), seconds(run_theirs, theirs))]
    # Where NumPy takes very long, once is enough.
    while len(times) < ROUNDS and times[0][1] < 5:
        times.append((seconds(run_ours, ours), seconds(run_theirs, theirs)))
    assert np.array_equal(np.load(ours, mmap_mode="r"), np.load(theirs, mmap_mode="r")), text
    return min(pair[0] for pair in times), min(pair[1] for pair in times)


def main(program: str, word: str = "") -> None:
    print(f"{'':<48}{'ours, s':>9}{'NumPy, s':>10}{'speed-up':>10}")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "in.npy"
        for dtype, shape, is_fortran, texts in FILES:
            names = {text: f"{dtype} {'F' if is_fortran else 'C'} {shape} [{text}]" for text in texts}
            chosen = [text for text in texts if word in names[text]]
            if not chosen:
                continue
            values = np.random.default_rng(0).integers(256, size=shape, dtype="u1").astype(dtype)
            np.save(source, values.T if is_fortran else values)
            for text in chosen:
                ours, theirs = race(program, source, text)
                print(f"{names[text]:<48}{ours:>9.2f}{theirs:>10.2f}{theirs / ours:>10.1f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
