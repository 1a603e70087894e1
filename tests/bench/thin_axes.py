"""Grids with thin axes, against the same cells along x. Whole runs are timed, with their set-up and output."""

from bench import Bench, Table, Words

PROBLEM = "[run]\nsolver = diffusion\n[material]\nsource = 1\n"
STEADY = ("time.scheme=steady", "boundary.all=fixed 0")
EXPLICIT = ("time.steps=2000",)
GRIDS = [
    ("1 1 1048576", "1048576"),
    ("1 1024 1024", "1024 1024"),
    ("2 512 512", "512 512 2"),
    ("4 4 32768", "32768 4 4"),
]


def ratios(bench: Bench, pair: tuple[str, str], scheme: Words) -> list[str]:
    return bench.cost_ratios(bench.write("thin.ini", PROBLEM), *([f"grid.cells={cells}", *scheme] for cells in pair))


TABLE = Table(
    "thin-axes",
    ["Cost of thin axes, as a ratio", "Steady: time", "Steady: memory", "Explicit: time", "Explicit: memory"],
    [f"`{thin}` over `{along_x}`" for thin, along_x in GRIDS],
    lambda bench: ([*ratios(bench, pair, STEADY), *ratios(bench, pair, EXPLICIT)] for pair in GRIDS),
)
