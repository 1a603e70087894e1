"""Real heat problems on 2 threads, each against what a user would otherwise run, and at ten times the cells."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import equations
import h5py
import numpy
import release
import stencils
from bench import BUILD, ROOT, WORKERS, Bench, Failure, Run, Table, figure, time_against
from numpy.typing import NDArray

THREADS = WORKERS["2 threads"]
ACCURACY = 1e-3
QUENCH = "[run]\nsolver = diffusion\n[initial]\nu = 1\n[boundary]\nall = fixed 0\n[time]\nend = 0.05\n"
POROUS = "[run]\nsolver = diffusion\n[boundary]\nxmin = fixed 1\nxmax = fixed 0\n[time]\nscheme = steady\n"
POROSITIES = (0.3, 0.6)
CHANGES, DWELL = 100, 0.02
LAW = "material.conductivity=1+u/2"
# runs/chip-stack.ini on equal cells, as thin as its paste. It is spared a source that changes.
EQUAL_LAYERS = f"""[run]
solver = diffusion
[grid]
cells = 60 60 551
size = 30e-3 30e-3 5.51e-3
origin = -15e-3 -15e-3 0
[material]
conductivity = z > 0.51e-3 ? 390 : max(abs(x), abs(y)) > 5e-3 ? 0.026 : z > 0.5e-3 ? 2 : 130
capacity = z > 0.51e-3 ? 3.45e6 : max(abs(x), abs(y)) > 5e-3 ? 1200 : z > 0.5e-3 ? 2e6 : 1.63e6
source = z < 0.1e-3 && abs(abs(x) - 2.5e-3) < 1.5e-3 && abs(y) < 2e-3 ? 2e10 : 0
[initial]
u = 35
[boundary]
zmax = convection 5000 35
[time]
scheme = crank-nicolson
step = {DWELL}
"""


def frames(bench: Bench, run_file: Path, *words: str) -> tuple[float, NDArray[numpy.float64]]:
    """The seconds of a whole run, and its u."""
    output = bench.folder / "frames.h5"
    run = bench.run(BUILD / "bin/halowave", "run", run_file, *THREADS, *words, "--quiet", "--force", "-o", output)
    with h5py.File(output) as file:
        return run.seconds, file["u"][:]


def quench_seconds(bench: Bench, scheme: str) -> float:
    seconds, u = frames(bench, bench.write("quench.ini", QUENCH), "grid.cells=1024 1024", f"time.scheme={scheme}")
    waves = math.pi * numpy.arange(1, 20, 2)
    profile = numpy.sin(numpy.outer((numpy.arange(1024) + 0.5) / 1024, waves)) @ (
        4 / waves * numpy.exp(-0.05 * waves**2)
    )
    error = abs(u[-1] - numpy.outer(profile, profile)).max()
    if not error <= ACCURACY:
        raise Failure(f"The {scheme} quench is {error:.2g} from its series.")
    return seconds


def quench(bench: Bench) -> list[float]:
    schemes = ("explicit", "adaptive")
    return list(bench.least_times({each: partial(quench_seconds, bench, each) for each in schemes}).values())


def write_trace(bench: Bench) -> list[str]:
    """The keys that put it into runs/chip-stack.ini."""
    powers = numpy.random.default_rng(1).uniform(5, 45, (CHANGES, 2))
    rows = [f"{(i + end) * DWELL:.6g},{left},{right}\n" for i, (left, right) in enumerate(powers) for end in (0, 1)]
    trace = bench.write("trace.csv", "t,left,right\n" + "".join(rows))
    return [f"tables.left={trace}:left", f"tables.right={trace}:right", f"time.end={CHANGES * DWELL}"]


def chip_stack(bench: Bench, prefix: Path) -> list[float]:
    """The release gets the fewest equal steps that are accurate enough on the graded grid. Four of them are timed."""
    solve = partial(frames, bench, ROOT / "runs/chip-stack.ini", *write_trace(bench), f"output.every={DWELL}")
    reference = solve("time.accuracy=1e-5")[1]

    def is_accurate(*words: str) -> bool:
        span = numpy.nanmax(reference) - numpy.nanmin(reference)
        return bool(numpy.nanmax(abs(solve(*words)[1] - reference)) <= ACCURACY * span)

    if not is_accurate():
        raise Failure("The adaptive chip stack misses its accuracy.")
    parts = next(n for n in range(1, 100) if is_accurate("time.scheme=crank-nicolson", f"time.step={DWELL / n}"))

    def before() -> float:
        layers = partial(bench.halowave, bench.write("layers.ini", EQUAL_LAYERS), *THREADS, prefix=prefix)
        short, long = (layers(f"time.step={DWELL / parts}", f"time.steps={n}").compute_seconds for n in (2, 6))
        return (long - short) / 4 * parts * CHANGES

    return list(bench.least_times({"before": before, "now": lambda: solve()[0]}).values())


def nonlinear(bench: Bench) -> list[float]:
    cells, steps = (4096, 4096), 600
    ours = partial(stencils.solver_rate, bench, cells, steps, *THREADS, LAW)
    rates = bench.best_rates(equations.plain(bench, "nonlinear", cells[0], 16) | {"now": ours})
    return [math.prod(cells) * steps / 1e9 / rate for rate in rates.values()]


def write_sample(bench: Bench, cells: int, porosity: float, solid: float) -> list[str]:
    """The keys for smoothed noise, cut at a level. Its pores are about eight cells across."""
    noise = numpy.random.default_rng(2).standard_normal((cells,) * 3)
    waves = numpy.meshgrid(
        *[numpy.fft.fftfreq(cells, 1.0)] * 2, numpy.fft.rfftfreq(cells, 1.0), indexing="ij", sparse=True
    )
    damping = numpy.exp(-2 * (2 * math.pi) ** 2 * sum(wave**2 for wave in waves))
    smooth = numpy.fft.irfftn(numpy.fft.rfftn(noise) * damping, noise.shape)
    path = bench.folder / f"sample-{cells}-{solid}.h5"
    with h5py.File(path, "w") as file:
        file["k"] = numpy.where(smooth < numpy.quantile(smooth, porosity), 1, solid)
    return [f"grid.cells={cells} {cells} {cells}", f"material.conductivity={path}:/k"]


def porous(bench: Bench, prefix: Path, porosity: float) -> list[float]:
    solve = partial(bench.halowave, bench.write("porous.ini", POROUS), *THREADS)
    contenders: dict[str, Callable[[], Run]] = {
        "before": partial(solve, *write_sample(bench, 128, porosity, 1e-9), prefix=prefix),
        "now": partial(solve, *write_sample(bench, 128, porosity, 0)),
    }
    turns = bench.take_turns(contenders).values()
    before, now = (runs[0].report["result"]["balance"]["xmin"] for runs in turns)
    if not math.isclose(before, now, rel_tol=1e-4):
        raise Failure(f"The porous sample passes {now}, and {before} in the release.")
    return [min(run.seconds for run in runs) for runs in turns]


def measure(bench: Bench) -> Iterator[list[str]]:
    prefix = release.install(bench)
    jobs = [("`explicit`", partial(quench, bench)), ("0.1.0", partial(chip_stack, bench, prefix))]
    jobs += [("A plain loop", partial(nonlinear, bench))]
    jobs += [("0.1.0", partial(porous, bench, prefix, porosity)) for porosity in POROSITIES]
    for peer, job in jobs:
        before, now = job()
        yield [peer, figure(before), time_against(now, before)]


def chip_grid(side: int, centre: int, layers: tuple[int, int, int]) -> list[str]:
    across = f"10e-3:{side}:0.25 10e-3:{centre} 10e-3:{side}:4"
    return [f"grid.x={across}", f"grid.y={across}", "grid.z=0.5e-3:{} 10e-6:{} 5e-3:{}:6".format(*layers)]


def measure_growth(bench: Bench) -> Iterator[list[str]]:
    def growth(run_file: Path, sizes: tuple[list[str], list[str]], *words: str) -> list[str]:
        return bench.cost_ratios(run_file, [*sizes[1], *words], [*sizes[0], *words])

    squares = ["grid.cells=1024 1024"], ["grid.cells=3238 3238"]
    stacks = chip_grid(13, 43, (11, 4, 22)), chip_grid(28, 93, (24, 8, 47))
    samples = write_sample(bench, 100, POROSITIES[0], 0), write_sample(bench, 216, POROSITIES[0], 0)
    yield growth(bench.write("plate.ini", stencils.PLATE), squares, LAW, "time.steps=2000")
    yield growth(bench.write("porous.ini", POROUS), samples)
    yield growth(ROOT / "runs/chip-stack.ini", stacks, "time.scheme=backward-euler", "time.step=0.01", "time.end=0.1")
    yield growth(bench.write("quench.ini", QUENCH), squares, "time.scheme=adaptive")


TABLE = Table(
    "heat",
    ["Heat problems on 2 threads, seconds", "Against", "Its time", "This release"],
    [
        "A quenched square of 1024^2 cells to t = 0.05, by `adaptive`",
        f"`runs/chip-stack.ini` with {CHANGES} changes of power",
        "600 explicit steps of 4096^2 with `conductivity = 1 + u/2`",
        *(f"A sample of 128^3 cells with a porosity of {porosity}, steady" for porosity in POROSITIES),
    ],
    measure,
)
GROWTH = Table(
    "heat-growth",
    ["Cost of ten times the cells, as a ratio", "Time", "Memory"],
    [
        "2000 explicit steps with `1 + u/2`, from 1024^2",
        f"A porosity of {POROSITIES[0]}, from 100^3",
        "Ten implicit steps of the chip stack, from 176,000 cells",
        "The quenched square by `adaptive`, from 1024^2",
    ],
    measure_growth,
)
