"""What all benchmarks share: running the contenders in turn, and the form of a table and its figures."""

import json
import math
import os
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
ONE_CORE = ("-n", "1", "-t", "1")
WORKERS = {"2 threads": ("-n", "1", "-t", "2"), "2 ranks": ("-n", "2", "-t", "1")}

# Other MPIs listen on every interface that they find, so they get a network that has only a loopback.
ISOLATED = ("unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
PEER_ENVIRONMENT = {
    "MPICH_CC": "gcc",
    "OMPI_CC": "gcc",
    "HYDRA_BINDING": "core",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}
# halowave asks for huge pages, so the peers get them from malloc.
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}

T = TypeVar("T")
Contenders = dict[str, Callable[[], float]]
Words = tuple[object, ...]


class Failure(Exception):
    """A contender failed, or gave another answer than the rest."""


class Unavailable(Exception):
    """This machine lacks something. A command says so by exiting with 77."""


class Run(NamedTuple):
    printed: str
    seconds: float  # from start to exit

    @property
    def report(self) -> Any:
        return json.loads(self.printed)

    @property
    def compute_seconds(self) -> float:
        return float(self.report["compute_seconds"])


@dataclass
class Bench:
    folder: Path
    rounds: int
    peers: list[Path]  # the prefixes of further MPIs

    def run(self, *words: object, **environment: str) -> Run:
        with (self.folder / "errors").open("w+") as errors:
            command, started = [*map(str, words)], time.perf_counter()
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=errors, text=True, cwd=self.folder, env=os.environ | environment
            ) as child:
                printed = child.stdout.read() if child.stdout else ""
                status = child.wait()
            seconds = time.perf_counter() - started
            errors.seek(0)
            if status == 77:
                raise Unavailable(errors.read().strip())
            if status:
                raise Failure(f"{' '.join(command)} failed:\n{errors.read()}")
        return Run(printed, seconds)

    def halowave(self, run_file: Path | str, *words: object, launcher: Words = (), prefix: Path = BUILD) -> Run:
        """A relative run file is one of runs/."""
        output = self.folder / "out.h5"
        solve = (prefix / "bin/halowave", "run", ROOT / "runs" / run_file)
        finished = self.run(*launcher, *solve, *words, "--json", "--quiet", "-o", output)
        output.unlink()
        return finished

    def cost_ratios(self, run_file: Path, first: Sequence[object], second: Sequence[object]) -> list[str]:
        """The time and the peak memory of a whole run on 2 threads with the first words, over those with the second."""

        def cost(words: Sequence[object]) -> tuple[float, int]:
            # A child of this process would start with its peak.
            meter = ("time", "--format", "%M", "--output", self.folder / "peak")
            seconds = self.halowave(run_file, *WORKERS["2 threads"], *words, launcher=meter).seconds
            return seconds, int((self.folder / "peak").read_text())

        ones, others = self.take_turns({"first": lambda: cost(first), "second": lambda: cost(second)}).values()
        return [figure(min(one[i] for one in ones) / min(other[i] for other in others), 2) for i in range(2)]

    def program(self, name: str, *words: object, ranks: int = 1, threads: int = 2) -> list[str]:
        """The words that a program of tests/bench/ prints."""
        launcher = (BUILD / "bin/mpiexec", "-n", ranks) if ranks > 1 else ()
        environment = HUGE_PAGES | {"OMP_NUM_THREADS": str(threads), "HL_NUM_THREADS": str(threads)}
        return self.run(*launcher, built(name), *words, **environment).printed.split()

    def rate(self, name: str, *words: object, ranks: int = 1) -> float:
        """The figure that a program prints, on 2 cores."""
        return float(self.program(name, *words, ranks=ranks, threads=2 // ranks)[0])

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def take_turns(self, contenders: Mapping[str, Callable[[], T]], repeats: int = 1) -> dict[str, list[T]]:
        turns = [(name, run()) for _ in range(repeats * self.rounds) for name, run in contenders.items()]
        return {name: [result for other, result in turns if other == name] for name in contenders}

    def best_rates(self, contenders: Contenders, repeats: int = 1) -> dict[str, float]:
        return {name: max(rates) for name, rates in self.take_turns(contenders, repeats).items()}

    def least_times(self, contenders: Contenders, repeats: int = 1) -> dict[str, float]:
        return {name: min(times) for name, times in self.take_turns(contenders, repeats).items()}


class Table(NamedTuple):
    """A table of docs/performance.md, which is found there by its first header."""

    name: str  # on the command line
    headers: Sequence[str]
    labels: Sequence[str]  # the first column
    measure: Callable[[Bench], Iterable[Sequence[str]]]  # the other cells, row by row


def built(name: str) -> Path:
    return BUILD / "tests/bench" / name


def figure(value: float, digits: int = 3) -> str:
    """With that many significant digits, and no exponent."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:.{max(0, digits - 1 - math.floor(math.log10(rounded)))}f}"


def speed_up(ratio: float) -> str:
    """Bold where halowave loses."""
    text = figure(ratio, 3 if ratio >= 1 else 2)
    return f"{text}x" if float(text) >= 1 else f"**{text}x**"


def against(rate: float, peer: float) -> str:
    return f"{figure(rate)} ({speed_up(rate / peer)})"


def time_against(time: float, peer: float) -> str:
    return f"{figure(time)} ({speed_up(peer / time)})"
