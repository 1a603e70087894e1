"""Diffusion against the last release, which sampled its inputs and read its probes at frames only."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import BUILD, ROOT, WORKERS, Bench, Run, heading, row

PLATE = "[run]\nsolver = diffusion\n[initial]\nu = 1 + x\n[boundary]\nall = fixed 0\n[time]\nsteps = 1\n"
TMPFS = "/dev/shm"


def solve(bench: Bench, prefix: Path, *words: str) -> Run:
    with tempfile.TemporaryDirectory(dir=TMPFS) as folder:
        output = ("--json", "--quiet", "-o", Path(folder) / "out.h5")
        return bench.run(prefix / "bin/halowave", "run", bench.write("plate.ini", PLATE), *words, *output)


def compare(
    bench: Bench, job: str, words: list[str], measure: Callable[[Run], float], most: float, repeats: int
) -> None:
    prefixes = {"release": Path(bench.run(ROOT / "tests/bench/build-release").printed.strip()), "now": BUILD}
    cells = []
    for workers in WORKERS.values():
        turns = bench.take_turns(
            {name: partial(solve, bench, prefixes[name], *workers, *words) for name in prefixes}, repeats
        )
        before, now = (min(map(measure, runs)) for runs in turns.values())
        cells.append(f"{before:.2f}, {now:.2f} ({bench.judge(now / before, most=most)})")
    row(job, *cells)


def release_set_up(bench: Bench) -> None:
    """Whole runs of one step, against the last release"""
    heading("One step, seconds: 0.1.0, now", *WORKERS)
    waves = ["grid.cells=6000 6000", "initial.u=1+sin(40*pi*x)*sin(40*pi*y)"]
    compare(bench, "6000 x 6000, `u = 1+sin(40*pi*x)*sin(40*pi*y)`", waves, lambda run: run.seconds, 1 / 3, 2)
    for job, cells, conductivity in [
        ("4000 x 4000, conductivity `1+x*y`", "4000 4000", "1+x*y"),
        ("2000 x 2000, a conducting disc", "2000 2000", "(x-0.5)^2+(y-0.5)^2 < 0.1 ? 1000 : 1"),
        (
            "200^3, a conducting block",
            "200 200 200",
            "abs(x-0.5) < 0.271 && abs(y-0.5) < 0.123 && z < 0.321 ? 1000 : 1",
        ),
        ("100^3, a conducting ball", "100 100 100", "(x-0.5)^2+(y-0.5)^2+(z-0.5)^2 < 0.1 ? 1000 : 1"),
    ]:
        words = [f"grid.cells={cells}", f"material.conductivity={conductivity}"]
        compare(bench, job, words, lambda run: run.seconds, float("inf"), 1)


def release_stepping(bench: Bench) -> None:
    """Stepping with ten probes, and with inputs that change, against the last release"""
    heading("Stepping, seconds: 0.1.0, now", *WORKERS)
    for job, cells, steps, most in [
        ("6000 x 6000", (6000, 6000), 144, 1.05),
        ("2000 x 2000", (2000, 2000), 1200, 1.05),
        ("200^3", (200, 200, 200), 200, 1.05),
        ("256 x 256", (256, 256), 60000, float("inf")),
        ("128 x 128", (128, 128), 200000, float("inf")),
        ("50 cells", (50,), 1000000, float("inf")),
    ]:
        words = [f"grid.cells={' '.join(map(str, cells))}", f"time.steps={steps}"]
        for probe in range(10):
            place = ((0.05 + probe * stride) % 1 for stride in (0.1, 0.37, 0.73)[: len(cells)])
            words.append(f"probes.p{probe}={' '.join(map(str, place))}")
        compare(bench, f"Ten probes, {job}", words, lambda run: run.compute_seconds, most, 4)
    for job, source in [
        ("a spot that pulses", "exp(-((x-0.5)^2+(y-0.5)^2)/0.001) * (sin(3e4*t) > 0)"),
        ("a spot that moves", "exp(-((x-0.2-1000*t)^2+(y-0.5)^2)/0.001)"),
    ]:
        words = ["grid.cells=500 500", "time.steps=500", "time.step=9e-7", f"material.source={source}"]
        compare(bench, f"500 x 500, {job}", words, lambda run: run.compute_seconds, float("inf"), 1)


TABLES = [release_set_up, release_stepping]
