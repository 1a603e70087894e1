"""Random one-sided programs: the checker must report exactly the pairs of lines that a graph of all events gives."""

import itertools
import os
import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

BIN = Path(os.environ["HALOWAVE_BUILD"]) / "bin"
RANKS, BYTES, PROGRAMS, STEPS = 3, 24, 30, 26
HEAD = f"""#include <mpi.h>
#include <string.h>
#define WORLD MPI_COMM_WORLD
MPI_Win win;
int rank, token, sum;
char *base, sink, zeros[{BYTES}], results[{STEPS}][{BYTES}];"""

# The size of an element, whether it writes, and the statement.
ACCESSES = {
    "put": (1, True, "MPI_Put(zeros, n, MPI_BYTE, target, at, n, MPI_BYTE, win);"),
    "get": (1, False, "MPI_Get(results[step], n, MPI_BYTE, target, at, n, MPI_BYTE, win);"),
    "add_int": (4, True, "MPI_Accumulate(zeros, n / 4, MPI_INT, target, at, n / 4, MPI_INT, MPI_SUM, win);"),
    "add_short": (2, True, "MPI_Accumulate(zeros, n / 2, MPI_SHORT, target, at, n / 2, MPI_SHORT, MPI_SUM, win);"),
    "load": (1, False, "for (int i = 0; i < n; i++) sink += base[at + i];"),
    "load_down": (1, False, "for (int i = n; i-- > 0;) sink += base[at + i];"),
    "store": (1, True, "memset(base + at, 0, n);"),
}
LOCAL = {"load": "window-load", "load_down": "window-load", "store": "window-store"}


@dataclass
class Access:
    kind: str
    line: int
    rank: int
    target: int
    bytes: range
    begun: int
    done: int | None = None


class Program:
    """Steps are drawn in an order in which they could run, so the program cannot deadlock."""

    def __init__(self, seed, lines):
        self.random, self.lines, self.name = random.Random(seed), lines, f"program_{seed}"
        self.earlier = []  # by event: the set of those that happen before it, itself included
        self.latest = [frozenset()] * RANKS
        self.accesses, self.sites = [], {}
        self.fenced = seed % 3 == 0
        for kind, (_, _, statement) in ACCESSES.items():
            lines.append(f"void {self.name}_{kind}(int step, int target, int at, int n) {{ {statement} }}")
            self.sites[kind] = len(lines)
        lines.append(f"void {self.name}(void) {{")
        lines.append(f"MPI_Win_allocate({BYTES}, 1, MPI_INFO_NULL, WORLD, &base, &win);")
        lines.append("MPI_Win_fence(0, win);" if self.fenced else "MPI_Win_lock_all(0, win);")
        steps = [self.access] * 5 + [self.message] * 3 + [self.collective]
        for step in range(STEPS):
            self.random.choice(steps + ([self.fence] if self.fenced else [self.flush] * 5))(step)
        lines.append("MPI_Win_fence(0, win);" if self.fenced else "MPI_Win_unlock_all(win);")
        lines.append("MPI_Win_free(&win); }")

    def event(self, rank, *after):
        self.latest[rank] = self.latest[rank].union([len(self.earlier)], *(self.earlier[each] for each in after))
        self.earlier.append(self.latest[rank])
        return len(self.earlier) - 1

    def access(self, step):
        kind, rank = self.random.choice(list(ACCESSES)), self.random.randrange(RANKS)
        target = rank if kind in LOCAL else self.random.randrange(RANKS)
        unit = ACCESSES[kind][0]
        start, end = sorted(self.random.sample(range(0, BYTES + 1, unit), 2))
        begun = self.event(rank)
        done = begun if kind in LOCAL else None
        self.accesses.append(Access(kind, self.sites[kind], rank, target, range(start, end), begun, done))
        self.lines.append(f"if (rank == {rank}) {self.name}_{kind}({step}, {target}, {start}, {end - start});")

    def flush(self, _):
        rank, target = self.random.randrange(RANKS), self.random.choice([None, *range(RANKS)])
        local, now = self.random.random() < 0.3, self.event(rank)
        for each in self.accesses:
            if each.done is None and each.rank == rank and target in (None, each.target):
                each.done = now if each.kind == "get" or not local else None
        arguments = "_all(win)" if target is None else f"({target}, win)"
        self.lines.append(f"if (rank == {rank}) MPI_Win_flush{'_local' if local else ''}{arguments};")

    def message(self, _):
        (source, destination), send = self.random.sample(range(RANKS), 2), self.random.choice(["Send", "Ssend"])
        sent, posted = self.event(source), self.event(destination)
        self.event(destination, sent)
        if send == "Ssend":
            self.event(source, posted)
        self.lines.append(f"if (rank == {source}) MPI_{send}(NULL, 0, MPI_INT, {destination}, 0, WORLD);")
        self.lines.append(f"if (rank == {destination}) MPI_Recv(NULL, 0, MPI_INT, {source}, 0, WORLD, 0);")

    def exchange(self, sources, destinations):
        starts = [self.event(rank) for rank in sources]
        for rank in destinations:
            self.event(rank, *starts)
        return starts

    def collective(self, _):
        root, everyone = self.random.randrange(RANKS), range(RANKS)
        call, sources, destinations = self.random.choice(
            [
                ("MPI_Barrier(WORLD);", everyone, everyone),
                (f"MPI_Bcast(&token, 1, MPI_INT, {root}, WORLD);", [root], everyone),
                (f"MPI_Reduce(&token, &sum, 1, MPI_INT, MPI_SUM, {root}, WORLD);", everyone, [root]),
            ]
        )
        self.exchange(sources, destinations)
        self.lines.append(call)

    def fence(self, _):
        starts = self.exchange(range(RANKS), range(RANKS))
        for each in self.accesses:
            each.done = starts[each.rank] if each.done is None else each.done
        self.lines.append("MPI_Win_fence(0, win);")

    def races(self):
        for first, second in itertools.combinations(self.accesses, 2):
            kinds = [first.kind, second.kind]
            local = [LOCAL[kind] for kind in kinds if kind in LOCAL]
            if (
                first.target == second.target
                and set(first.bytes) & set(second.bytes)
                and first.done not in self.earlier[second.begun]
                and any(ACCESSES[kind][1] for kind in kinds)
                and not (first.kind == second.kind and first.kind.startswith("add"))
            ):
                yield (local or ["conflict"])[0], *sorted([first.line, second.line])


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("races"), HEAD.splitlines()
    programs = [Program(seed, lines) for seed in range(PROGRAMS)]
    calls = "".join(f"{program.name}();" for program in programs)
    lines.append(f"int main(void) {{ MPI_Init(0, 0); MPI_Comm_rank(WORLD, &rank); {calls} return MPI_Finalize(); }}")
    (folder / "races.c").write_text("\n".join(lines))
    subprocess.run([BIN / "mpicc", "--check", "races.c", "-o", "races"], cwd=folder, check=True)
    return folder / "races", sorted({race for program in programs for race in program.races()})


def test_the_reports_are_the_races_of_the_naive_graph(generated):
    program, expected = generated
    command = BIN / "mpiexec", "--check", "-n", str(RANKS), program
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    found = [
        (re.search(r"\[(.*)\]$", line)[1], *sorted(map(int, re.findall(r"races\.c:(\d+)", line))))
        for line in result.stderr.splitlines()
    ]
    assert {race[0] for race in expected} == {"conflict", "window-load", "window-store"}
    assert (result.returncode, sorted(found)) == (1, expected)
