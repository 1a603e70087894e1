"""Steady Poisson to a relative residual of 1e-8, against hypre. Times include each solver's set-up."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from bench import (
    HUGE_PAGES,
    ISOLATED,
    PEER_ENVIRONMENT,
    WORKERS,
    Bench,
    Failure,
    Table,
    Words,
    built,
    figure,
    time_against,
)

GRIDS = {"2D, 2048 x 2048": (2048, 2048), "3D, 160^3": (160, 160, 160)}
# The relaxations are 1 for weighted Jacobi, 2 for symmetric red-black and 3 for plain red-black.
METHODS = {
    "CG, Jacobi": ("cg", 1, 1),
    "CG, red-black": ("cg", 2, 1),
    "CG, red-black twice": ("cg", 2, 2),
    "PFMG alone, red-black": ("alone", 3, 1),
}
HYPRE_SETTINGS = {
    f"{storage} coefficients, {name}": (storage, *method)
    for storage in ("general", "constant")
    for name, method in METHODS.items()
}


class Solve(NamedTuple):
    seconds: float
    largest: float


def halowave(bench: Bench, cells: Words, ranks: int) -> Solve:
    largest, seconds = bench.program("user_poisson", len(cells), cells[0], ranks=ranks, threads=2 // ranks)
    return Solve(float(seconds), float(largest))


def hypre(bench: Bench, cells: Words, setting: str) -> Solve:
    launcher = (*ISOLATED, "mpiexec.openmpi", "--oversubscribe", "-n", 2)
    command = (built("hypre_poisson"), len(cells), cells[0], *HYPRE_SETTINGS[setting])
    largest, seconds = bench.run(
        *launcher, *command, OMP_NUM_THREADS="1", **PEER_ENVIRONMENT, **HUGE_PAGES
    ).printed.split()
    return Solve(float(seconds), float(largest))


def row(bench: Bench, cells: Words) -> list[str]:
    finalists = sorted(HYPRE_SETTINGS, key=partial(hypre, bench, cells))[:2]
    contenders: dict[str, Callable[[], Solve]] = {name: partial(hypre, bench, cells, name) for name in finalists}
    contenders |= {name: partial(halowave, bench, cells, ranks) for ranks, name in enumerate(WORKERS, 1)}
    turns = bench.take_turns(contenders)
    answers = [solve.largest for solves in turns.values() for solve in solves]
    if not all(abs(answer / answers[0] - 1) < 1e-7 for answer in answers):
        raise Failure(f"The answers differ: {turns}")
    seconds = {name: min(solves).seconds for name, solves in turns.items()}
    peer = min(finalists, key=seconds.__getitem__)
    return [peer, figure(seconds[peer]), *(time_against(seconds[name], seconds[peer]) for name in WORKERS)]


TABLE = Table(
    "poisson",
    ["Steady Poisson, seconds", "hypre's fastest setting", "hypre, 2 ranks", *WORKERS],
    list(GRIDS),
    lambda bench: (row(bench, cells) for cells in GRIDS.values()),
)
