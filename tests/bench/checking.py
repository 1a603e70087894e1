"""What `mpiexec --check` and the hooks of `mpicc --check` cost a stencil."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from bench import BUILD, ROOT, Bench, Contenders, Table, Words, figure

OPTIONS: tuple[Words, ...] = ((), ("--check",))
HALOS = {"messages": "Halos by messages", "puts": "Halos by puts, with both grids in a window"}


def seconds(bench: Bench, program: int, options: Words, halos: str) -> float:
    return float(bench.run(BUILD / "bin/mpiexec", *options, "-n", 2, bench.folder / str(program), halos).printed)


def measure(bench: Bench) -> Iterator[list[str]]:
    for program, options in enumerate(OPTIONS):
        bench.run(BUILD / "bin/mpicc", *options, "-O2", ROOT / "tests/bench/mpi/checked_stencil.c", "-o", program)
    for halos in HALOS:
        contenders: Contenders = {
            str(way): partial(seconds, bench, *way, halos) for way in product(range(len(OPTIONS)), OPTIONS)
        }
        yield [figure(time) for time in bench.least_times(contenders).values()]


TABLE = Table(
    "checking",
    ["100 steps of a stencil, seconds", "`mpicc`", "Run with `--check`", "`mpicc --check`", "Both"],
    [*HALOS.values()],
    measure,
)
