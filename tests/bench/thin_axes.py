"""Grids with thin axes, against the same cells along x. Whole runs are timed, with their set-up and output."""

from collections.abc import Callable
from functools import partial

from bench import WORKERS, Bench, Run, Table, Words, figure

PROBLEM = "[run]\nsolver = diffusion\n[material]\nsource = 1\n"
STEADY = ("time.scheme=steady", "boundary.all=fixed 0")
EXPLICIT = ("time.steps=2000",)
GRIDS = [
    ("1 1 1048576", "1048576"),
    ("1 1024 1024", "1024 1024"),
    ("2 512 512", "512 512 2"),
    ("4 4 32768", "32768 4 4"),
]


def solve(bench: Bench, cells: str, scheme: Words) -> Run:
    return bench.halowave(bench.write("thin.ini", PROBLEM), f"grid.cells={cells}", *scheme, *WORKERS["2 threads"])


def ratios(bench: Bench, pair: tuple[str, str], scheme: Words) -> list[str]:
    contenders: dict[str, Callable[[], Run]] = {cells: partial(solve, bench, cells, scheme) for cells in pair}
    turns = bench.take_turns(contenders).values()
    thin, along_x = (min(run.seconds for run in runs) for runs in turns)
    thin_peak, along_x_peak = (min(run.peak_bytes for run in runs) for runs in turns)
    return [figure(thin / along_x, 2), figure(thin_peak / along_x_peak, 2)]


TABLE = Table(
    "thin-axes",
    ["Cost of thin axes, as a ratio", "Steady: time", "Steady: memory", "Explicit: time", "Explicit: memory"],
    [f"`{thin}` over `{along_x}`" for thin, along_x in GRIDS],
    lambda bench: ([*ratios(bench, pair, STEADY), *ratios(bench, pair, EXPLICIT)] for pair in GRIDS),
)
