"""Explicit diffusion, on default settings, against plain OpenMP loops and Halide."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from bench import WORKERS, Bench, Contenders, Table, against, figure

PLATE = "[run]\nsolver = diffusion\n[initial]\nu = 1 + x\n[boundary]\nall = fixed 0\n"
SQUARE, CUBE = (8192, 8192), (400, 400, 400)
# Steps fused, and the width of a strip.
HALIDE_SCHEDULES = {2: [(8, 1024), (16, 512)], 3: [(2, 50), (3, 50), (4, 25), (4, 50), (6, 50)]}
Cells = tuple[int, ...]


def solver_rate(bench: Bench, cells: Cells, steps: int, *words: object) -> float:
    """In 1e9 cell updates a second."""
    shape = f"grid.cells={' '.join(map(str, cells))}"
    run = bench.halowave(bench.write("plate.ini", PLATE), shape, f"time.steps={steps}", *words)
    return math.prod(cells) * steps / run.compute_seconds / 1e9


def solver(bench: Bench, cells: Cells, steps: int, *keys: str) -> Contenders:
    return {name: partial(solver_rate, bench, cells, steps, *workers, *keys) for name, workers in WORKERS.items()}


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
    user: Contenders = {
        f"user, {name}": partial(bench.rate, "user_heat", SQUARE[0], 96, ranks=ranks)
        for ranks, name in enumerate(WORKERS, 1)
    }
    peers = plain(bench, "heat2d", SQUARE, 8) | halide(bench, SQUARE, 32)
    rates = bench.best_rates(peers | solver(bench, SQUARE, 144) | user)
    yield row(rates)
    yield ["", "", *row(rates, "user, ")[2:]]
    yield row(bench.best_rates(plain(bench, "heat3d", CUBE, 8) | halide(bench, CUBE, 12) | solver(bench, CUBE, 32)))
    varying = solver(bench, (4096, 4096), 192, "material.conductivity=1+x*y")
    yield row(bench.best_rates(plain(bench, "varying", (4096, 4096), 16) | varying))
    yield row(bench.best_rates(plain(bench, "heat2d", (256, 256), 6000) | solver(bench, (256, 256), 6000), 2))


TABLE = Table(
    "stencils",
    ["Explicit diffusion, 1e9 updates a second", "Plain loop", "Halide, time-tiled", *WORKERS],
    [
        "2D, 8192 x 8192",
        "The same through `HW_STENCIL`",
        "3D, 400^3",
        "2D, 4096 x 4096, varying conductivity",
        "2D, 256 x 256, in the cache",
    ],
    measure,
)
