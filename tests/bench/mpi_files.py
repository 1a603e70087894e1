"""Writes and reads of a 3D array through the page cache, against Debian's MPICH and Open MPI."""

from collections.abc import Iterator
from statistics import median

from bench import Bench, Table, figure, speed_up
from mpi_peers import OURS, build_contenders

PEERS = ("mpich", "openmpi")
PROBLEMS = {
    "slowest": "256³, cut along the slowest axis",
    "fastest": "256³, cut along the fastest axis",
    "ghosts": "256³ with ghost cells, cut along the slowest axis",
    "thin": "1024² x 16, cut into rows of 64 B",
    "small": "32³, cut along the fastest axis",
    "independent": "256³, cut along the fastest axis, not collectively",
}
CASES = {
    f"{verb}_{name}": f"{verb.capitalize()} {words}" for verb in ("write", "read") for name, words in PROBLEMS.items()
}


def measure(bench: Bench) -> Iterator[list[str]]:
    turns = {
        mpi: [dict(map(str.split, run.printed.splitlines())) for run in runs]
        for mpi, runs in bench.take_turns(build_contenders(bench, "files.c")).items()
    }
    for case in CASES:
        times = {mpi: 1000 * median(float(run[case]) for run in runs) for mpi, runs in turns.items()}
        yield [
            figure(times[OURS]),
            *(f"{figure(times[peer])} ({speed_up(times[peer] / times[OURS])})" for peer in PEERS),
        ]


TABLE = Table(
    "files", ["2 ranks, one file of doubles, milliseconds", "Bundled", "MPICH", "Open MPI"], [*CASES.values()], measure
)
