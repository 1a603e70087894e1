"""Whole runs against the last release, which sampled its inputs at points and read its probes at frames only."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench import BUILD, ROOT, WORKERS, Bench, Contenders, Table, figure, time_against

PLATE = "[run]\nsolver = diffusion\n[initial]\nu = 1 + x\n[boundary]\nall = fixed 0\n[time]\nsteps = 1\n"
TMPFS = "/dev/shm"
PROBES = [f"probes.p{probe}={0.05 + 0.1 * probe:.2f} {(0.05 + 0.37 * probe) % 1:.2f}" for probe in range(10)]
JOBS = {
    "One step of 6000 x 6000, from an expression": ["grid.cells=6000 6000", "initial.u=1+sin(40*pi*x)*sin(40*pi*y)"],
    "500 steps of 500 x 500, with a source that moves": [
        "grid.cells=500 500",
        "time.steps=500",
        "time.step=9e-7",
        "material.source=exp(-((x-0.2-1000*t)^2+(y-0.5)^2)/0.001)",
    ],
    "200000 steps of 128 x 128, with ten probes": ["grid.cells=128 128", "time.steps=200000", *PROBES],
    "One step of 100^3, with a conducting ball": [
        "grid.cells=100 100 100",
        "material.conductivity=(x-0.5)^2+(y-0.5)^2+(z-0.5)^2 < 0.1 ? 1000 : 1",
    ],
    "Pi from 2e9 samples: an expression against 0.1.0's built-in integrand": ["monte-carlo.samples=2e9"],
}
PI = "[run]\nsolver = monte-carlo\n[monte-carlo]\nintegrand = pi\n"


def seconds(bench: Bench, prefix: Path, *words: str) -> float:
    with tempfile.TemporaryDirectory(dir=TMPFS) as folder:
        output = ("--quiet", "-o", Path(folder) / "out.h5")
        text = PI if any(word.startswith("monte-carlo.") for word in words) else PLATE
        return bench.run(prefix / "bin/halowave", "run", bench.write("job.ini", text), *words, *output).seconds


def install(bench: Bench) -> Path:
    return Path(bench.run(ROOT / "tests/bench/build-release").printed.strip())


def measure(bench: Bench) -> Iterator[list[str]]:
    prefixes = {"release": install(bench), "now": BUILD}
    for words in JOBS.values():
        contenders: Contenders = {
            name: partial(seconds, bench, prefix, *WORKERS["2 threads"], *words) for name, prefix in prefixes.items()
        }
        before, now = bench.least_times(contenders).values()
        yield [figure(before), time_against(now, before)]


TABLE = Table("release", ["A whole run on 2 threads, seconds", "0.1.0", "This release"], list(JOBS), measure)
