"""Recurrences from text and sweeps over fields, against kernels in C, plain serial loops and the last release."""

import math
import random
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import release
from bench import BUILD, WORKERS, Bench, Contenders, Failure, Table, figure, time_against

WAVEFRONT = "[run]\nsolver = wavefront\n"
LETTERS = 60000
COMMON = "a[i] == b[j] ? cell[i-1,j-1] + 1 : max(cell[i-1,j], cell[i,j-1])"
RANKS = {"2 threads": 1, "2 ranks": 2}
Timed = tuple[float, str]  # seconds, and the result
Contender = Callable[[str], Timed]  # of a key of WORKERS


def solve(bench: Bench, keys: list[str], workers: str, prefix: Path = BUILD) -> Timed:
    words = (f"wavefront.{key}" for key in keys)
    run = bench.halowave(bench.write("wave.ini", WAVEFRONT), *WORKERS[workers], *words, prefix=prefix)
    return run.compute_seconds, run.report["result"]["value"]


def program(bench: Bench, words: tuple[object, ...], workers: str) -> Timed:
    name, *arguments = words
    ranks = 1 if str(name).startswith("plain") else RANKS[workers]
    seconds, result = bench.program(str(name), *arguments, ranks=ranks, threads=2 // ranks)
    return float(seconds), result


def row(bench: Bench, ours: Contender, *peers: Contender, repeats: int = 2, same_result: bool = True) -> list[str]:
    """The fastest peer's time and ours, on each kind of workers. The best of several peers would have more luck than
    one contender, so then times are medians."""
    results: list[float] = []

    def seconds(contender: Contender, workers: str) -> float:
        time, result = contender(workers)
        results.append(float(result))
        if same_result and not math.isclose(results[0], results[-1], rel_tol=1e-9):
            raise Failure(f"The results differ: {results[0]} and {results[-1]}")
        return time

    cells = []
    for workers in WORKERS:
        contenders: Contenders = {str(n): partial(seconds, run, workers) for n, run in enumerate((ours, *peers))}
        turns = bench.take_turns(contenders, repeats).values()
        own, *others = (statistics.median(times) if len(peers) > 1 else min(times) for times in turns)
        cells += [figure(1e3 * min(others)), time_against(1e3 * own, 1e3 * min(others))]
    return cells


def write_letters(bench: Bench) -> list[str]:
    """Those of user_tables.c."""
    state, letters = 1, []
    for _ in range(2 * LETTERS):
        state = (state * 1664525 + 1013904223) % 2**32
        letters.append("ACGT"[state >> 30])
    text = "".join(letters)
    return [f"a={bench.write('a.fa', text[:LETTERS])}", f"b={bench.write('b.fa', text[LETTERS:])}"]


def measure(bench: Bench) -> Iterator[list[str]]:
    common = [f"recurrence={COMMON}", "type=i32", *write_letters(bench)]
    yield row(bench, partial(solve, bench, common), partial(program, bench, ("user_tables", LETTERS, 1, 0)))
    line = ["columns=200000", "sweeps=4000"]
    relax = ["recurrence=(cell[i,j-1] + cell[i,j] + cell[i,j+1])/3", "start=j == 0", "rows=1", *line]
    yield row(bench, partial(solve, bench, relax), partial(solve, bench, ["kernel=relax", *line]), same_result=False)
    for job in (("eikonal", 4000), ("transport", 256)):
        ours, plain = (partial(program, bench, (name, *job)) for name in ("user_sweeps", "plain_sweeps"))
        yield row(bench, ours, plain, repeats=1)
    for reused in ((), ("reused",)):
        auto, *fixed = (
            partial(program, bench, ("user_tables", 200, 1000, block, *reused)) for block in (0, 32, 64, 100, 200)
        )
        yield row(bench, auto, *fixed, repeats=30)


TABLE = Table(
    "recurrences",
    ["Recurrences, ms", "Peer", "2 threads", "Peer", "2 ranks"],
    [
        f"Common subsequence of {LETTERS} letters from text; peer `HW_WAVE`",
        "`relax` from text, 200000 x 4000 sweeps; peer `HW_WAVE`",
        "Fast sweeping from text, 4000^2, until settled; peer a serial loop",
        "Transport in C, 256^3, 8 octants; peer a serial loop",
        "1000 waves of 200^2, `block = auto`; peer the best of four fixed blocks",
        "The same in one wave, with `hw_wave_set_data`",
    ],
    measure,
)


def kernels(bench: Bench) -> dict[str, list[str]]:
    chance = random.Random(1)
    pair = [f"{name}={bench.write(name + '.fa', ''.join(chance.choices('ACGT', k=50000)))}" for name in "ab"]
    return {
        "paths": ["rows=40000", "columns=40000"],
        "prk": ["rows=8000", "columns=8000", "sweeps=5", "keep=table"],
        "relax": ["columns=200000", "sweeps=4000"],
        "gauss-seidel": ["rows=4000", "columns=4000", "sweeps=10"],
        "edit-distance": pair,
        "global": pair,
        "local": pair,
    }


def measure_against_release(bench: Bench) -> Iterator[list[str]]:
    prefix = release.install(bench)
    for kernel, keys in kernels(bench).items():
        now = partial(solve, bench, [f"kernel={kernel}", *keys])
        yield row(bench, now, partial(now, prefix=prefix))


AGAINST_RELEASE = Table(
    "wavefronts-release",
    ["Built-in wavefronts, ms", "0.1.0", "2 threads", "0.1.0", "2 ranks"],
    [
        "`paths`, 40000^2",
        "`prk`, 8000^2, kept, 5 sweeps",
        "`relax`, 200000 x 4000 sweeps",
        "`gauss-seidel`, 4000^2, 10 sweeps",
        *(f"`{kernel}`, 50000 bases" for kernel in ("edit-distance", "global", "local")),
    ],
    measure_against_release,
)
