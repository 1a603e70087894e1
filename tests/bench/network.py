"""The link between two nodes of the Slurm sandbox, against the faster of Open MPI and libfabric's own fi_pingpong.

The table starts the sandbox, and runs this file inside it as `network.py FOLDER ROUNDS`.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from bench import BUILD, PEER_ENVIRONMENT, ROOT, Bench, Table, figure, time_against

OURS = "bundled"
CORES = sorted(os.sched_getaffinity(0))
# Each node gets one rank on a core of its own.
BOUND = ("sh", "-c", f'exec taskset -c $((SLURM_PROCID ? {CORES[-1]} : {CORES[0]})) "$@"', "sh")
SRUN = ("srun", "--quiet", "--mpi=pmix", "--nodes=2", "--ntasks-per-node=1", *BOUND)
KIB = 1 << 10
GROUPS = {
    "Ping-pong: 8 B, 1, 8, 16 KiB": [f"pingpong_{size}" for size in (8, KIB, 8 * KIB, 16 * KIB)],
    "Ping-pong: 32, 64, 128 KiB, 1, 4 MiB": [f"pingpong_{size * KIB}" for size in (32, 64, 128, KIB, 4 * KIB)],
    "Stream: 32 B, 1, 32 KiB, 1 MiB": [f"stream_{size}" for size in (32, KIB, 32 * KIB, KIB * KIB)],
}
BARE_SIZES = (8, KIB, 8 * KIB, 16 * KIB, 32 * KIB, 64 * KIB)
Times = dict[str, float]  # microseconds, by case


def mpi_times(bench: Bench, program: str) -> Times:
    run = bench.run(*SRUN, bench.folder / program, OMPI_MCA_pml="ob1", OMPI_MCA_btl="tcp,self")
    return {case: float(time) for case, time in map(str.split, run.printed.splitlines())}


def fi_pingpong(bench: Bench, size: int) -> float:
    """The second task is the client, which tries until the server listens."""
    command = f"fi_pingpong -e rdm -d eth0 -S {size} -I 2000"
    client = f"until {command} node1 2>/dev/null; do sleep 0.1; done"
    script = f"if [ $SLURM_PROCID = 0 ]; then {command} >/dev/null; else {client}; fi"
    names, values = map(str.split, bench.run(*SRUN, "timeout", 60, "sh", "-c", script).printed.splitlines()[-2:])
    return float(values[names.index("usec/xfer")])


def least_times(bench: Bench) -> dict[str, Times]:
    contenders: dict[str, Callable[[], Times]] = {}
    for name, mpicc in {OURS: BUILD / "bin/mpicc", "openmpi": "mpicc.openmpi"}.items():
        bench.run(mpicc, "-O2", ROOT / "tests/bench/mpi/network.c", "-o", name, **PEER_ENVIRONMENT)
        contenders[name] = partial(mpi_times, bench, name)
    contenders["fi_pingpong"] = lambda: {f"pingpong_{size}": fi_pingpong(bench, size) for size in BARE_SIZES}
    # Many rounds, because a virtual machine's cores drift apart and together, which doubles the time of long messages.
    turns = bench.take_turns(contenders, 6)
    return {name: {case: min(run[case] for run in runs) for case in runs[0]} for name, runs in turns.items()}


def measure(bench: Bench) -> Iterator[list[str]]:
    inside = (sys.executable, "-B", __file__, bench.folder / "nodes", bench.rounds)
    (bench.folder / "nodes").mkdir()
    peers = bench.run(ROOT / "tests/slurm/with-cluster", "--", *inside).report
    ours = peers.pop(OURS)
    for cases in GROUPS.values():
        faster = {case: min(times[case] for times in peers.values() if case in times) for case in cases}
        yield [
            ", ".join(figure(peers["openmpi"][case]) for case in cases),
            ", ".join(figure(peers["fi_pingpong"][case]) for case in cases if case in peers["fi_pingpong"]),
            ", ".join(time_against(ours[case], faster[case]) for case in cases),
        ]
    mean = geometric_mean(peers["openmpi"].values())
    yield [figure(mean), "", time_against(geometric_mean(ours.values()), mean)]


TABLE = Table(
    "network", ["Two nodes, microseconds", "Open MPI", "`fi_pingpong`", "Bundled"], [*GROUPS, "Geometric mean"], measure
)

if __name__ == "__main__":
    print(json.dumps(least_times(Bench(Path(sys.argv[1]), int(sys.argv[2]), []))))
