"""Sources that change with time, against one that does not, and what compiling costs. Whole runs are timed."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from unittest import mock

from bench import WORKERS, Bench, Table, figure

PLATE = """
[run]
solver = diffusion
[grid]
cells = 512 256
size = 0.2 0.1
[material]
conductivity = 30
capacity = 4e6
[parameters]
fixed = exp(-((x - 0.02)^2 + (y - 0.05)^2)/(2*0.002^2))
r2 = (x - 0.02 - 0.01*t)^2 + (y - 0.05)^2
[time]
steps = 1000
"""
FIXED = "1e9*fixed"
SOURCES = {
    "A Gaussian spot that moves": "1e9*exp(-r2/(2*0.002^2))",
    "A profile times a function of `t`": "1e9*fixed*(1 + sin(t))",
    "A wave, `sin(100*x - t)`": "1e6*sin(100*x - t)",
    "A disc that moves, 20 cells across": "r2 < 0.004^2 ? 1e9 : 0",
    "A dome that moves, 10 cells across": "1e9*sqrt(max(0, 1 - r2/0.002^2))",
}
# The program is built with no kernel for three profiles.
COMPILED = ("material.source=x*t + y*t^2 + x*y*t^3", "time.steps=1")


def seconds(bench: Bench, *words: object) -> float:
    return bench.halowave(bench.write("plate.ini", PLATE), *words, *WORKERS["2 threads"]).seconds


def measure_sources(bench: Bench) -> Iterator[list[str]]:
    sources = [FIXED, *SOURCES.values()]
    times = bench.least_times({each: partial(seconds, bench, f"material.source={each}") for each in sources}, 3)
    return ([figure(times[each]), figure(times[each] / times[FIXED], 2)] for each in sources)


def measure_compiling(bench: Bench) -> Iterator[list[str]]:
    cache = bench.folder / "cache"
    cached = partial(seconds, bench, *COMPILED, "tuning.compile=always")

    def first() -> float:
        shutil.rmtree(cache, ignore_errors=True)
        return cached()

    interpreted = partial(seconds, bench, *COMPILED, "tuning.compile=never")
    with mock.patch.dict(os.environ, HALOWAVE_CACHE=str(cache)):
        times = bench.least_times({"first": first, "cached": cached, "interpreted": interpreted}, 3)
    return ([figure(time, 2)] for time in times.values())


TABLE = Table(
    "sources",
    ["Sources, 1000 steps of 512 x 256 on 2 threads", "Seconds", "Over the fixed source"],
    ["A Gaussian spot that is fixed", *SOURCES],
    measure_sources,
)
COMPILING = Table(
    "compiling",
    ["One step of an update that the program was not built with", "Seconds"],
    ["Compiled for the first time", "From the cache", "Interpreted"],
    measure_compiling,
)
