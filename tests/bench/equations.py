"""Stencils from run files and from users' C, on default settings, against plain OpenMP loops and Halide."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import stencils
from bench import WORKERS, Bench, Contenders, Failure, Table, against, figure, speed_up

ACOUSTIC = """
[run]
solver = equations
[grid]
cells = 320 320 320
order = 8
precision = single
[parameters]
speed = 1.5 + z + 0.2*sin(9*x)*cos(7*y)
phase = ((t - 0.02)/0.008)^2
[equations]
p'' = speed^2*laplace(p) + (1 - 2*phase)*exp(-phase)*delta(0.5, 0.5, 0.2)
[initial]
p = 1e-3*sin(40*x)*sin(30*y)*sin(20*z)
[probes]
line = p from 0.1 0.5 0.2 to 0.9 0.5 0.2 count 81
"""
GRAY_SCOTT = """
[run]
solver = equations
[grid]
cells = 4096 4096
size = 4096 4096
[equations]
a' = 0.2*laplace(a) - a*b^2 + 0.03*(1 - a)
b' = 0.1*laplace(b) + a*b^2 - 0.092*b
[initial]
a = 0.6 + 0.3*sin(x/9)*sin(y/7)
b = 0.2 - 0.1*sin(x/9)*sin(y/7)
[time]
scheme = euler
step = 1
"""
# Steps fused, and the width of a strip.
HALIDE_SCHEDULES = {2: [(8, 1024), (16, 512)], 3: [(2, 50), (3, 50), (4, 25), (4, 50), (6, 50)]}
HALIDE = "Halide, and 2 threads over it"


def run_file_rate(bench: Bench, text: str, steps: int, *words: object) -> float:
    run = bench.halowave(bench.write("equations.ini", text), f"time.steps={steps}", *words)
    return float(math.prod(run.report["result"]["cells"])) * steps / run.compute_seconds / 1e9


def from_run_file(bench: Bench, text: str, steps: int) -> Contenders:
    return {name: partial(run_file_rate, bench, text, steps, *workers) for name, workers in WORKERS.items()}


def from_c(bench: Bench, program: str, side: int, steps: int) -> Contenders:
    """Threads and ranks must agree to the bit."""
    results: set[str] = set()

    def rate(ranks: int) -> float:
        found, result = bench.program(f"user_{program}", side, steps, ranks=ranks, threads=2 // ranks)
        results.add(result)
        if len(results) > 1:
            raise Failure(f"user_{program}: the results differ.")
        return float(found)

    return {name: partial(rate, ranks) for ranks, name in enumerate(WORKERS, 1)}


def plain(bench: Bench, problem: str, side: int, steps: int) -> Contenders:
    return {"plain": partial(bench.rate, "plain_stencils", problem, side, steps)}


def halide(bench: Bench, dimensions: int, side: int, steps: int) -> Contenders:
    """On the fastest of its schedules."""
    schedules: list[Callable[[], float]] = [
        partial(bench.rate, "halide_heat", dimensions, side, steps, *each) for each in HALIDE_SCHEDULES[dimensions]
    ]
    return {"Halide": max(schedules, key=lambda run: run())}


def rows(bench: Bench, peers: Contenders, *forms: Contenders, repeats: int = 1) -> Iterator[list[str]]:
    """One for each form of a problem. The peers' rates stand in the first."""
    ours = {f"{number} {name}": run for number, form in enumerate(forms) for name, run in form.items()}
    rates = bench.best_rates(peers | ours, repeats)
    for number in range(len(forms)):
        threads, ranks = (rates[f"{number} {name}"] for name in WORKERS)
        shown = {name: "" if number else figure(rates[name]) for name in peers}
        tiled = (
            f"{shown['Halide']} ({speed_up(threads / max(rates[name] for name in peers))})".strip()
            if "Halide" in peers
            else ""
        )
        yield [shown["plain"], against(threads, rates["plain"]), against(ranks, rates["plain"]), tiled]


def measure_run_files(bench: Bench) -> Iterator[list[str]]:
    acoustic = from_run_file(bench, ACOUSTIC, 60), from_c(bench, "acoustic", 320, 60)
    yield from rows(bench, plain(bench, "acoustic", 320, 8), *acoustic)
    yield from rows(bench, plain(bench, "gray-scott", 4096, 12), from_run_file(bench, GRAY_SCOTT, 192))


def measure_heat(bench: Bench) -> Iterator[list[str]]:
    square, cube, varying_square, small = (stencils.solver(bench, *case) for case in stencils.CASES.values())
    varying_cube = stencils.solver(bench, stencils.CUBE, 32, ["material.conductivity=1+x*y*z"])
    peers = plain(bench, "heat2d", 8192, 6) | halide(bench, 2, 8192, 32)
    yield from rows(bench, peers, square, from_c(bench, "heat", 8192, 96))
    yield from rows(bench, plain(bench, "varying", 4096, 16), varying_square)
    yield from rows(bench, plain(bench, "heat2d", 256, 6000), small, repeats=2)
    yield from rows(bench, plain(bench, "heat3d", 400, 6) | halide(bench, 3, 400, 12), cube)
    yield from rows(bench, plain(bench, "varying3d", 400, 4), varying_cube)


# The program's name, the cells along a side, and the steps of the plain loop and of halowave.
PROGRAMS = {
    "D2Q9 lattice Boltzmann with a mask, 2048^2, from C": ("lattice", 2048, 8, 96),
    "Life on bytes, 16384^2, from C": ("life", 16384, 8, 96),
    "Jacobi with a norm at every step, 8192^2, from C": ("jacobi", 8192, 6, 48),
    "Conjugate gradients, 4096^2, from C": ("cg", 4096, 6, 16),
}


def measure(bench: Bench) -> Iterator[list[str]]:
    yield from measure_run_files(bench)
    yield from measure_heat(bench)
    for name, side, plain_steps, steps in PROGRAMS.values():
        yield from rows(bench, plain(bench, name, side, plain_steps), from_c(bench, name, side, steps))


TABLE = Table(
    "equations",
    ["Stencils, 1e9 updates a second", "Plain loop", *WORKERS, HALIDE],
    [
        "Acoustics of order 8, floats, 320^3",
        "The same acoustics from C",
        "Gray-Scott, 4096^2",
        "2D heat, 8192^2",
        "The same heat from C",
        "2D heat, 4096^2, varying conductivity",
        "2D heat, 256^2, in the cache",
        "3D heat, 400^3",
        "3D heat, 400^3, varying conductivity",
        *PROGRAMS,
    ],
    measure,
)
