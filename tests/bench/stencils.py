"""Explicit diffusion, on default settings, and its comparison with the last release."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import release
from bench import BUILD, WORKERS, Bench, Contenders, Table, against

PLATE = "[run]\nsolver = diffusion\n[initial]\nu = 1 + x\n[boundary]\nall = fixed 0\n"
SQUARE, CUBE = (8192, 8192), (400, 400, 400)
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


def solver(bench: Bench, cells: Cells, steps: int, keys: list[str], prefix: Path = BUILD) -> Contenders:
    return {
        name: partial(solver_rate, bench, cells, steps, *workers, *keys, prefix=prefix)
        for name, workers in WORKERS.items()
    }


def measure_against_release(bench: Bench) -> Iterator[list[str]]:
    prefix = release.install(bench)
    for case in CASES.values():
        before = {f"before, {name}": run for name, run in solver(bench, *case, prefix).items()}
        rates = bench.best_rates(before | solver(bench, *case), 2)
        yield [against(rates[name], rates[f"before, {name}"]) for name in WORKERS]


AGAINST_RELEASE = Table(
    "stencils-release",
    ["Generated kernels, 1e9 updates a second, over those of 0.1.0", *WORKERS],
    list(CASES),
    measure_against_release,
)
