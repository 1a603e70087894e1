"""The README's table, which repeats ratios from the tables of docs/performance.md and has none of its own."""

import re

import alignment
import equations
import mpi_peers
import network
import page
import poisson
from bench import Table, speed_up

HEADERS = ["On 2 cores ([method and all figures](docs/performance.md))", "Speed", "Against"]


def ratios(manual: str, table: Table, label: str = "", header: str = "") -> list[float]:
    """Those in the rows and the columns whose names match these patterns."""
    headers, *rows = next(rows for rows in page.tables(manual) if rows[0][0] == table.headers[0])
    cells = [
        cell
        for row in rows
        for name, cell in zip(headers[1:], row[1:], strict=True)
        if re.search(label, row[0]) and re.search(header, name)
    ]
    return [float(ratio) for ratio in re.findall(r"([\d.]+)x\b", " ".join(cells))]


def rows(manual: str) -> page.Rows:
    def span(table: Table, label: str = "", header: str = "") -> str:
        found = ratios(manual, table, label, header)
        return " to ".join(map(speed_up, sorted({min(found), max(found)}))) if found else "-"

    def on_threads(label: str) -> str:
        return span(equations.TABLE, label, "^2 threads")

    def both(table: Table, square: str, header: str) -> str:
        return f"2D {span(table, square, header)}, 3D {span(table, '^3D', header)}"

    mpi = f"{span(mpi_peers.TABLE, 'mean', 'mean')} in the mean, from {span(mpi_peers.TABLE, ':|;', 'Cores')}"
    if not ratios(manual, mpi_peers.TABLE, header="far"):
        mpi += ", only on cores that share a cache"
    across = f"{span(network.TABLE, 'mean')} in the mean, from {span(network.TABLE, ':')}"
    return [
        HEADERS,
        [
            "Your own equations from a run file, large grids",
            f"acoustics {on_threads('^Acoustics')}, Gray-Scott {on_threads('^Gray')}",
            "a plain OpenMP loop",
        ],
        [
            "Your own kernels in C, large grids",
            f"Life {on_threads('^Life')}, lattice Boltzmann {on_threads('Boltzmann')}, Jacobi {on_threads('^Jacobi')}, "
            f"conjugate gradients {on_threads('^Conjugate')}",
            "a plain OpenMP loop",
        ],
        [
            "Explicit diffusion, large grids",
            f"{both(equations.TABLE, '^2D', 'Halide')}, "
            f"2D as a C kernel {span(equations.TABLE, 'heat from C', 'Halide')}",
            "Halide, tiled in time",
        ],
        ["Explicit diffusion, in the cache", on_threads("in the cache"), "a plain OpenMP loop"],
        ["Steady Poisson", both(poisson.TABLE, "^2D", "threads"), "hypre's PFMG at its fastest"],
        [
            "Global alignment of DNA by wavefronts, one core",
            f"1% edited {span(alignment.TABLE, 'global.*bases', '^1%')}, "
            f"10% or more {span(alignment.TABLE, 'global.*bases', '^10%|Unrelated')}",
            "the fastest exact routine of WFA2 and parasail",
        ],
        [
            "Local and protein alignment, edit distance",
            span(alignment.TABLE, "local|BLOSUM62|edit-distance"),
            "the fastest of parasail, WFA2 and edlib",
        ],
        ["MPI on one node", mpi, "the faster of MPICH and Open MPI in each case"],
        ["MPI over TCP, between two simulated nodes", across, "Open MPI"],
    ]
