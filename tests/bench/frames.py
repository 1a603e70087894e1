"""Whole runs that do little but write frames, against the last release, which wrote without MPI-IO."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import release
from bench import BUILD, WORKERS, Bench, Contenders, Table, figure, time_against

RUN_FILE = "[run]\nsolver = diffusion\n[initial]\nu = 1\n[boundary]\nall = fixed 0\n[time]\nstep = 1e-9\n"
GRIDS = {"2048²": ("2048 2048", 40), "160³": ("160 160 160", 40), "256²": ("256 256", 2000), "32²": ("32 32", 20000)}
CASES = {
    f"{frames} frames of {name}, on {workers}": (cells, frames, words)
    for name, (cells, frames) in GRIDS.items()
    for workers, words in WORKERS.items()
}


def seconds_writing(bench: Bench, prefix: Path, cells: str, frames: int, workers: tuple[str, ...]) -> float:
    """All that is not computing, with one step for each frame."""
    words = (f"grid.cells={cells}", f"time.steps={frames - 1}", "output.every=1e-9", *workers, "--json", "--quiet")
    with tempfile.TemporaryDirectory(dir=release.TMPFS) as folder:
        output = Path(folder) / "out.h5"
        run = bench.run(prefix / "bin/halowave", "run", bench.write("frames.ini", RUN_FILE), *words, "-o", output)
    return run.seconds - run.compute_seconds


def measure(bench: Bench) -> Iterator[list[str]]:
    prefixes = {"release": release.install(bench), "now": BUILD}
    for case in CASES.values():
        contenders: Contenders = {
            name: partial(seconds_writing, bench, prefix, *case) for name, prefix in prefixes.items()
        }
        before, now = bench.least_times(contenders).values()
        yield [figure(before), time_against(now, before)]


TABLE = Table("frames", ["Writing to memory, seconds", "0.1.0", "This release"], list(CASES), measure)
