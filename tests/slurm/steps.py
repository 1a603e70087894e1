"""Running the MPI's test programs as steps of the private cluster."""

import os
import subprocess
from pathlib import Path

import pytest

TESTS = Path(os.environ["HALOWAVE_BUILD"]) / "tests"
SCENARIOS = TESTS / "mpi/launcher/scenarios"
NODE_CPUS = 4
PMI_KINDS = ["pmi2", "pmix"]
SLOW = pytest.mark.skipif(os.environ.get("CI") != "true", reason="slow, so it runs only with CI=true")


def srun(
    pmi: str, nodes: int, ranks_per_node: int, *command: object, folder: Path | None = None, **variables: str
) -> subprocess.CompletedProcess[str]:
    """`command` may start with further options of srun."""
    # Slurm overcommits a node's CPUs only if it is left to deal out the tasks.
    tasks = (
        f"--ntasks-per-node={ranks_per_node}" if ranks_per_node <= NODE_CPUS else f"--ntasks={nodes * ranks_per_node}"
    )
    shape = [f"--mpi={pmi}", f"--nodes={nodes}", tasks, "--overcommit", "--quiet"]
    return subprocess.run(
        ["srun", *shape, *map(str, command)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
        cwd=folder,
        env=os.environ | variables,
    )
