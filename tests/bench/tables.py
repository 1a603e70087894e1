"""Prints tables of docs/performance.md, by default all but those that need Slurm. Start it through tests/bench/run.

Contenders take turns, and each keeps its best round unless a table says otherwise.
The exit status is 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import drivers
import mpi_peers
import network
import poisson
import release
import scaling
import stencils
import wavefronts
from bench import BUILD, Bench

PARTS = (stencils, release, wavefronts, poisson, drivers, scaling, mpi_peers)
ONE_NODE = [table for part in PARTS for table in part.TABLES]
TABLES = {table.__name__.replace("_", "-"): table for table in [*ONE_NODE, *network.TABLES]}


def main() -> int:
    listing = "\n".join(f"  {name:18}{table.__doc__}" for name, table in TABLES.items())
    parser = argparse.ArgumentParser(
        "tests/bench/run",
        description=__doc__,
        epilog=f"tables:\n{listing}",
        formatter_class=argparse.RawTextHelpFormatter,
    )
    parser.add_argument("tables", nargs="*", metavar="TABLE")
    parser.add_argument("--rounds", type=int, default=3, help="short benchmarks take a multiple of this; default 3")
    parser.add_argument("--peer", type=Path, action="append", default=[], help="the prefix of a further MPI")
    parser.add_argument("--folder", type=Path, default=BUILD, help="where outputs are written")
    arguments = parser.parse_args()
    for name in set(arguments.tables) - set(TABLES):
        parser.error(f"there is no table {name}; --help lists them")
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        bench = Bench(Path(folder).resolve(), arguments.rounds, [peer.resolve() for peer in arguments.peer])
        for table in [TABLES[name] for name in arguments.tables] or ONE_NODE:
            table(bench)
    return 1 if bench.misses else 0


if __name__ == "__main__":
    sys.exit(main())
