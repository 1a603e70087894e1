"""Users' own kernels against the last release, each built at -O2 with the flags that its library exports."""

import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import release
from bench import ROOT, Bench, Failure, Table, against, built, figure

# In the order of user_kernels.c.
KERNELS = [
    "Heat",
    "Life, with `or` over `and`",
    "Distances, with `fmin`",
    "Order 8, as a loop over coefficients",
    "Heat, with a table of 800 KB in the params",
    "Semi-Lagrangian: offsets from the data, so each read is checked",
]


def build_on_release(bench: Bench) -> Path:
    folder = str(release.install(bench) / "lib/pkgconfig")
    flags = shlex.split(bench.run("pkg-config", "--cflags", "--libs", "halowave", PKG_CONFIG_PATH=folder).printed)
    bench.run("cc", "-O2", ROOT / "tests/bench/stencil/user_kernels.c", "-o", "on_release", *flags)
    return bench.folder / "on_release"


def rate_and_sum(bench: Bench, program: Path, number: int) -> tuple[float, str]:
    rate, total = bench.run(program, number, OMP_NUM_THREADS="1").printed.split()
    return float(rate), total


def measure(bench: Bench) -> Iterator[list[str]]:
    programs = {"release": build_on_release(bench), "now": built("user_kernels")}
    for number, name in enumerate(KERNELS):
        runs = bench.take_turns({key: partial(rate_and_sum, bench, each, number) for key, each in programs.items()}, 6)
        if len({total for results in runs.values() for _, total in results}) != 1:
            raise Failure(f"{name}: the results differ.")
        before, now = (max(results)[0] for results in runs.values())
        yield [figure(before), against(now, before)]


TABLE = Table(
    "kernels", ["Your kernel at `-O2` on one core, 1e9 updates a second", "0.1.0", "This release"], KERNELS, measure
)
