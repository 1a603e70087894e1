"""Measures and prints the tables of docs/performance.md, by default all. Start it through tests/bench/run.

Progress goes to the standard error. A table that fails does not stop the others, and makes the exit status 1.
"""

import argparse
import sys
import tempfile
import time
import traceback
from pathlib import Path

import alignment
import checking
import equations
import frames
import heat
import kernels
import manual
import mpi_files
import mpi_peers
import network
import other_solvers
import page
import poisson
import recurrences
import release
import sources
import stencils
import thin_axes
from bench import BUILD, ROOT, Bench, Failure, Table, Unavailable

# In the manual's order.
TABLES = [
    equations.TABLE,
    poisson.TABLE,
    thin_axes.TABLE,
    sources.TABLE,
    sources.COMPILING,
    heat.TABLE,
    heat.GROWTH,
    release.TABLE,
    frames.TABLE,
    stencils.AGAINST_RELEASE,
    kernels.TABLE,
    alignment.TABLE,
    other_solvers.TABLE,
    recurrences.TABLE,
    recurrences.AGAINST_RELEASE,
    mpi_peers.TABLE,
    mpi_files.TABLE,
    checking.TABLE,
    network.TABLE,
]


def parse_arguments() -> argparse.Namespace:
    names = [table.name for table in TABLES]
    parser = argparse.ArgumentParser("tests/bench/run", description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(names))
    parser.add_argument(
        "--write",
        action="store_true",
        help="put the figures into docs/performance.md and README.md, clearing any from another processor",
    )
    parser.add_argument("--rounds", type=int, default=3, help="short benchmarks take a multiple of this; default 3")
    parser.add_argument("--peer", type=Path, action="append", default=[], help="the prefix of a further MPI")
    parser.add_argument("--folder", type=Path, default=BUILD, help="where outputs are written")
    arguments = parser.parse_intermixed_args()
    for name in set(arguments.tables) - set(names):
        parser.error(f"there is no table {name}. Choose from {', '.join(names)}.")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1.")
    return arguments


def measure(table: Table, arguments: argparse.Namespace) -> page.Rows:
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        bench = Bench(Path(folder).resolve(), arguments.rounds, [peer.resolve() for peer in arguments.peer])
        return manual.filled(table, table.measure(bench))


def report(table: Table, arguments: argparse.Namespace) -> bool:
    """Returns false if the table failed."""
    started = time.monotonic()
    try:
        rows = measure(table, arguments)
    except Unavailable as reason:
        print(f"The table {table.name} was not measured: it {reason}.\n", flush=True)
        return True
    except Exception as error:
        cause = error if isinstance(error, Failure) else traceback.format_exc()
        print(f"The table {table.name} failed: {cause}\n", file=sys.stderr)
        return False
    print(page.render(rows), flush=True)
    print(f"The table {table.name} took {time.monotonic() - started:.0f} s.\n", file=sys.stderr)
    if arguments.write:
        manual.write(ROOT, rows, manual.processor())
    return True


def main() -> int:
    arguments = parse_arguments()
    print(f"Processor: {manual.processor()}.\n", flush=True)
    chosen = [table for table in TABLES if table.name in arguments.tables] or TABLES
    failed = [table.name for table in chosen if not report(table, arguments)]
    if failed:
        print(f"Failed: {' '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
