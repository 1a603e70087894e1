"""The libraries export exactly the listed names, so none is lost and none is promised by accident."""

import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
LIBRARIES = Path(os.environ.get("HALOWAVE_BUILD", HERE.parents[1] / "build")) / "lib"


@pytest.mark.parametrize(
    ("library", "soname", "prefixes"), [("libhalowave", "so.1", [""]), ("libmpi_abi", "so.1", ["MPI_", "PMPI_"])]
)
def test_exported_names_are_the_listed_ones(library, soname, prefixes):
    if library == "libmpi_abi" and not (LIBRARIES.parent / "bin" / "mpiexec").exists():
        pytest.skip("built on a site's MPI")
    lines = (HERE / f"{library}.symbols").read_text().splitlines()
    listed = {prefix + name for line in lines for name in line.partition("#")[0].split() for prefix in prefixes}
    table = subprocess.check_output(["nm", "-D", "--defined-only", LIBRARIES / f"{library}.{soname}"], text=True)
    exported = {row.split()[-1] for row in table.splitlines()}
    assert sorted(listed - exported) == [], "programs built on a release need these"
    assert sorted(exported - listed) == [], f"hide these, or add them to {library}.symbols for good"
