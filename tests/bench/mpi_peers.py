"""The bundled MPI on one node, against Debian's MPICH and Open MPI and any --peer.

A virtual machine's cores move between sharing a cache and not, which changes every time severalfold. So trials are
compared like with like: those where the two cores were near each other, and those where they were far.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean, median, quantiles
from typing import NamedTuple

from bench import BUILD, ISOLATED, PEER_ENVIRONMENT, ROOT, Bench, Failure, Run, Table, Words, speed_up, time_against

OURS = "bundled"
REPEATS = 5
MOST_SETS = 6  # of rounds, while waiting to see both placements
LEAST_TRIALS = 4
FAR = 1.8  # times the quickest passage of a cache line
PLACEMENTS = ("Cores near", "Cores far")
GROUPS = {
    "Latency: 8 B, 1 KiB, 16 KiB": ("latency_8B", "latency_1KiB", "latency_16KiB"),
    "Latency: 20 KiB, 256 KiB, 4 MiB": ("latency_20KiB", "latency_256KiB", "latency_4MiB"),
    "An unchanged buffer: 4, 64, 256 KiB, 1 MiB": tuple(f"unchanged_{n}" for n in ("4KiB", "64KiB", "256KiB", "1MiB")),
    "Burst of 8 B; halo row, column of 8 KiB; put": ("burst_8B", "halo_row_8KiB", "halo_column_8KiB", "put_fence_8B"),
    "Barrier; allreduce 8 B, 1 MiB; alltoall 4 KiB": ("barrier", "allreduce_8B", "allreduce_1MiB", "alltoall_4KiB"),
}
# For each placement and case, the bundled MPI's time and the fastest peer's.
Times = dict[tuple[str, str], tuple[float, float]]


class Trial(NamedTuple):
    mpi: str
    case: str
    microseconds: float
    before: float  # the nanoseconds that a cache line took between the cores
    after: float


def find_mpis(bench: Bench) -> dict[str, tuple[Words, object]]:
    """Each one's compiler and launcher."""
    mpis: dict[str, tuple[Words, object]] = {OURS: ((BUILD / "bin/mpicc",), BUILD / "bin/mpiexec")}
    mpis |= {name: ((f"mpicc.{name}",), f"mpiexec.{name}") for name in ("mpich", "openmpi")}
    for number, prefix in enumerate(bench.peers):
        mpis[f"peer{number}"] = (prefix / "bin/mpicc", f"-Wl,-rpath,{prefix}/lib"), prefix / "bin/mpiexec"
    return mpis


def build_contenders(bench: Bench, source: str) -> dict[str, Callable[[], Run]]:
    contenders: dict[str, Callable[[], Run]] = {}
    for mpi, (compiler, launcher) in find_mpis(bench).items():
        bench.run(*compiler, "-O2", "-w", ROOT / "tests/bench/mpi" / source, "-o", mpi, **PEER_ENVIRONMENT)
        contenders[mpi] = partial(bench.run, *ISOLATED, launcher, "-n", 2, bench.folder / mpi, **PEER_ENVIRONMENT)
    return contenders


def run_trials(bench: Bench, contenders: dict[str, Callable[[], Run]]) -> list[Trial]:
    return [
        Trial(mpi, case, *map(float, figures))
        for mpi, runs in bench.take_turns(contenders, REPEATS).items()
        for run in runs
        for case, *figures in map(str.split, run.printed.splitlines())
    ]


def median_times(trials: list[Trial]) -> Times:
    """A case counts in a placement only if every MPI has enough trials there."""
    limit = FAR * quantiles((trial.before for trial in trials), n=50)[0]
    mpis = {trial.mpi for trial in trials}
    found: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: {mpi: [] for mpi in mpis})
    for trial in trials:
        if (trial.before > limit) == (trial.after > limit):
            found[PLACEMENTS[trial.before > limit], trial.case][trial.mpi].append(trial.microseconds)
    return {
        key: (median(times[OURS]), min(median(times[peer]) for peer in mpis - {OURS}))
        for key, times in found.items()
        if all(len(each) >= LEAST_TRIALS for each in times.values())
    }


def listed(times: Times, placement: str, cases: tuple[str, ...]) -> str:
    return ", ".join(time_against(*times[placement, case]) if (placement, case) in times else "-" for case in cases)


def mean_lead(times: Times, placements: tuple[str, ...], cases: tuple[str, ...]) -> str:
    leads = [
        peer / own for (placement, case), (own, peer) in times.items() if placement in placements and case in cases
    ]
    return speed_up(geometric_mean(leads)) if leads else "-"


def rows(times: Times) -> Iterator[list[str]]:
    every = sum(GROUPS.values(), ())
    if lacking := set(every) - {case for _, case in times}:
        raise Failure(f"Too few trials of {', '.join(sorted(lacking))} had the cores in one placement. Add --rounds.")
    for cases in GROUPS.values():
        yield [*(listed(times, placement, cases) for placement in PLACEMENTS), mean_lead(times, PLACEMENTS, cases)]
    yield [*(mean_lead(times, (placement,), every) for placement in PLACEMENTS), mean_lead(times, PLACEMENTS, every)]


def measure(bench: Bench) -> Iterator[list[str]]:
    """The bundled MPI's lead is least where the cores are far, and a host may keep them near for minutes."""
    contenders, trials = build_contenders(bench, "micro.c"), []
    for _ in range(MOST_SETS):
        trials += run_trials(bench, contenders)
        times = median_times(trials)
        if len(times) == len(PLACEMENTS) * sum(map(len, GROUPS.values())):
            break
    return rows(times)


TABLE = Table(
    "mpi",
    ["2 ranks on one node, microseconds", *PLACEMENTS, "Geometric mean"],
    [*GROUPS, "Geometric mean"],
    measure,
)
