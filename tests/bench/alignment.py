"""Alignment scores on one core, against the fastest exact routine of parasail, WFA2 and edlib for each pair."""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bench import ONE_CORE, Bench, Failure, Table, time_against

BASES, RESIDUES = "ACGT", "ARNDCQEGHILKMFPSTWYV"
# The share of letters that are edited. Unrelated sequences are drawn separately.
DIVERGENCES = {"1% edited": 0.01, "10% edited": 0.1, "Unrelated": None}
SCORINGS: dict[str, dict[str, object]] = {
    "edit": {},
    "dna": {"match": 2, "mismatch": -3, "gap_open": 5, "gap_extend": 2},
    "blosum62": {"matrix": "blosum62", "gap_open": 11, "gap_extend": 1},
}
LIBRARIES = {"edlib": "edlib", "wfa2": "WFA2", "biwfa": "WFA2"}
PATIENCE = 60.0  # seconds


def parasail(mode: str) -> list[str]:
    """In parasail 2.6 sw_diag gives wrong scores for similar proteins, and is the slowest anyway."""
    layouts = ["striped", "scan"] + ["diag"] * (mode == "nw")
    return [f"{mode}_{layout}_{bits}" for bits in (8, 16, 32) for layout in layouts]


class Job(NamedTuple):
    kernel: str
    scoring: str
    length: int
    routines: list[str]  # WFA2 has no local alignment and no matrices, and edlib has edit distance only


# At the shorter lengths the scores just fit in parasail's 16 bits.
JOBS = {
    "`edit-distance`, 70000 bases": Job("edit-distance", "edit", 70000, ["edlib", "wfa2", "biwfa"]),
    "`global`, 70000 bases": Job("global", "dna", 70000, [*parasail("nw"), "wfa2", "biwfa"]),
    "`global`, 15000 bases": Job("global", "dna", 15000, [*parasail("nw"), "wfa2", "biwfa"]),
    "`local`, 15000 bases": Job("local", "dna", 15000, parasail("sw")),
    "`global`, BLOSUM62, 5000 residues": Job("global", "blosum62", 5000, parasail("nw")),
    "`local`, BLOSUM62, 5000 residues": Job("local", "blosum62", 5000, parasail("sw")),
}
Pair = tuple[Path, Path]


class Timing(NamedTuple):
    seconds: float  # infinite if the routine gave up
    score: str


def edited(letter: str, alphabet: str, chance: random.Random) -> str:
    """A deletion, an insertion or a substitution, in the proportions 1 : 1 : 8."""
    other = chance.choice(alphabet.replace(letter, ""))
    return chance.choices(["", letter + other, other], [1, 1, 8])[0]


def write_pair(bench: Bench, job: Job, divergence: float | None) -> Pair:
    chance, alphabet = random.Random(1), RESIDUES if job.scoring == "blosum62" else BASES
    a, b = (chance.choices(alphabet, k=job.length) for _ in range(2))
    if divergence is not None:
        b = [edited(letter, alphabet, chance) if chance.random() < divergence else letter for letter in a]
    return bench.write("a.fa", f">a\n{''.join(a)}\n"), bench.write("b.fa", f">b\n{''.join(b)}\n")


def halowave(bench: Bench, job: Job, pair: Pair) -> Timing:
    keys = {"kernel": job.kernel, "a": pair[0], "b": pair[1], **SCORINGS[job.scoring]}
    lines = "".join(f"{key} = {value}\n" for key, value in keys.items())
    run = bench.halowave(bench.write("align.ini", f"[run]\nsolver = wavefront\n[wavefront]\n{lines}"), *ONE_CORE)
    return Timing(run.compute_seconds, run.report["result"]["value"])


def peer(bench: Bench, job: Job, pair: Pair, routine: str, limit: float = PATIENCE) -> Timing:
    score, seconds = bench.program("peer_alignment", routine, *pair, job.scoring, limit, threads=1)
    return Timing(float(seconds), score)


def try_routines(bench: Bench, job: Job, pair: Pair) -> dict[str, Timing]:
    """Those that give a score. The limit grows until one does, and a routine far behind the best is stopped."""
    limit = 0.1
    while limit < PATIENCE:
        found: dict[str, Timing] = {}
        for routine in job.routines:
            timing = peer(bench, job, pair, routine, limit)
            if timing.seconds < PATIENCE:
                found[routine] = timing
                limit = min(limit, 1.3 * timing.seconds + 0.02)
        if found:
            return found
        limit *= 6
    raise Failure(f"No peer gave a score for {job}")


def cell(bench: Bench, job: Job, divergence: float | None) -> str:
    pair = write_pair(bench, job, divergence)
    tried = try_routines(bench, job, pair)
    first, *others = sorted(tried, key=tried.__getitem__)
    finalists = [first, *(name for name in others[:1] if tried[name].seconds < 1.3 * tried[first].seconds)]
    contenders: dict[str, Callable[[], Timing]] = {name: partial(peer, bench, job, pair, name) for name in finalists}
    contenders["halowave"] = partial(halowave, bench, job, pair)
    turns = bench.take_turns(contenders, 3 if tried[first].seconds < 0.2 else 1)
    if len({timing.score for timings in (tried.values(), *turns.values()) for timing in timings}) != 1:
        raise Failure(f"The scores of {job} differ: {tried}, {turns}")
    times = {name: 1e3 * min(timings).seconds for name, timings in turns.items()}
    best = min(finalists, key=times.__getitem__)
    return f"{time_against(times['halowave'], times[best])} {LIBRARIES.get(best, f'`{best}`')}"


TABLE = Table(
    "alignment",
    ["Alignment on one core, ms, and the fastest peer", *DIVERGENCES],
    list(JOBS),
    lambda bench: ([cell(bench, job, divergence) for divergence in DIVERGENCES.values()] for job in JOBS.values()),
)
