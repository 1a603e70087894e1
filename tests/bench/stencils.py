"""Explicit diffusion, on default settings, against plain OpenMP loops and Halide."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import release
from bench import BUILD, WORKERS, Bench, Contenders, Table, against, figure

PLATE = "[run]\nsolver = diffusion\n[initial]\nu = 1 + x\n[boundary]\nall = fixed 0\n"
SQUARE, CUBE = (8192, 8192), (400, 400, 400)
# Steps fused, and the width of a strip.
HALIDE_SCHEDULES = {2: [(8, 1024), (16, 512)], 3: [(2, 50), (3, 50), (4, 25), (4, 50), (6, 50)]}
Cells = tuple[int, ...]
# Cells, steps and further keys.
CASES: dict[str, tuple[Cells, int, list[str]]] = {
    "2D, 8192 x 8192": (SQUARE, 144, []),
    "3D, 400^3": (CUBE, 32, []),
    "2D, 4096 x 4096, varying conductivity": ((4096, 4096), 192, ["material.conductivity=1+x*y"]),
    "2D, 256 x 256, in the cache": ((256, 256), 6000, []),
}


def solver_rate(bench: Bench, cells: Cells, steps: int, *words: object, prefix: Path = BUILD) -> float:
    """In 1e9 cell updates a second."""
    shape = f"grid.cells={' '.join(map(str, cells))}"
    run = bench.halowave(bench.write("plate.ini", PLATE), shape, f"time.steps={steps}", *words, prefix=prefix)
    return math.prod(cells) * steps / run.compute_seconds / 1e9


def solver(bench: Bench, case: str, prefix: Path = BUILD) -> Contenders:
    cells, steps, keys = CASES[case]
    return {
        name: partial(solver_rate, bench, cells, steps, *workers, *keys, prefix=prefix)
        for name, workers in WORKERS.items()
    }


def plain(bench: Bench, kernel: str, cells: Cells, steps: int) -> Contenders:
    return {"plain": partial(bench.rate, "plain_stencils", kernel, cells[0], steps)}


def halide(bench: Bench, cells: Cells, steps: int) -> Contenders:
    """On the fastest of its schedules."""
    schedules: list[Callable[[], float]] = [
        partial(bench.rate, "halide_heat", len(cells), cells[0], steps, *each) for each in HALIDE_SCHEDULES[len(cells)]
    ]
    return {"Halide": max(schedules, key=lambda run: run())}


def row(rates: dict[str, float], prefix: str = "") -> list[str]:
    peer = max(rates["plain"], rates.get("Halide", 0))
    ours = (against(rates[prefix + name], peer) for name in WORKERS)
    return [figure(rates["plain"]), figure(rates["Halide"]) if "Halide" in rates else "", *ours]


def measure(bench: Bench) -> Iterator[list[str]]:
    square, cube, varying, small = (solver(bench, case) for case in CASES)
    user: Contenders = {
        f"user, {name}": partial(bench.rate, "user_heat", SQUARE[0], 96, ranks=ranks)
        for ranks, name in enumerate(WORKERS, 1)
    }
    peers = plain(bench, "heat2d", SQUARE, 8) | halide(bench, SQUARE, 32)
    rates = bench.best_rates(peers | square | user)
    yield row(rates)
    yield ["", "", *row(rates, "user, ")[2:]]
    yield row(bench.best_rates(plain(bench, "heat3d", CUBE, 8) | halide(bench, CUBE, 12) | cube))
    yield row(bench.best_rates(plain(bench, "varying", (4096, 4096), 16) | varying))
    yield row(bench.best_rates(plain(bench, "heat2d", (256, 256), 6000) | small, 2))


def measure_against_release(bench: Bench) -> Iterator[list[str]]:
    prefix = release.install(bench)
    for case in CASES:
        before = {f"before, {name}": run for name, run in solver(bench, case, prefix).items()}
        rates = bench.best_rates(before | solver(bench, case), 2)
        yield [against(rates[name], rates[f"before, {name}"]) for name in WORKERS]


FIRST, *OTHERS = CASES
TABLE = Table(
    "stencils",
    ["Explicit diffusion, 1e9 updates a second", "Plain loop", "Halide, time-tiled", *WORKERS],
    [FIRST, "The same through `HW_STENCIL`", *OTHERS],
    measure,
)
AGAINST_RELEASE = Table(
    "stencils-release",
    ["Generated kernels, 1e9 updates a second, over those of 0.1.0", *WORKERS],
    list(CASES),
    measure_against_release,
)
