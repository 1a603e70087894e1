"""A numeric wavefront, Mandelbrot and pi, against plain loops."""

from collections.abc import Callable, Iterator
from functools import partial

from bench import ONE_CORE, WORKERS, Bench, Contenders, Failure, Table, against, figure

ALL_WORKERS = {"1 core": ONE_CORE, **WORKERS}
SIDE, SWEEPS = 8000, 5
SEAHORSES = (-0.7465, -0.7441, 0.1118, 0.1136, 1024)  # the view and the limit of runs/seahorses.ini


def row(bench: Bench, plain: Callable[[], float], ours: Callable[..., float]) -> list[str]:
    contenders: Contenders = {name: partial(ours, *workers) for name, workers in ALL_WORKERS.items()}
    peer, alone, *both = bench.best_rates({"plain": plain} | contenders, 2).values()
    return [figure(peer), figure(alone), *(against(rate, peer) for rate in both)]


def prk_row(bench: Bench) -> list[str]:
    values = set()

    def rate(value: str, seconds: str | float) -> float:
        values.add(value)
        if len(values) > 1:
            raise Failure(f"The values of prk differ: {values}")
        return SWEEPS * SIDE**2 / float(seconds) / 1e9

    def ours(*workers: str) -> float:
        keys = (f"rows={SIDE}", f"columns={SIDE}", f"sweeps={SWEEPS}", "keep=table")
        run = bench.halowave("prk.ini", *workers, *(f"wavefront.{key}" for key in keys))
        return rate(run.report["result"]["value"], run.compute_seconds)

    return row(bench, lambda: rate(*bench.program("plain_prk", SIDE, SIDE, SWEEPS)), ours)


def result_rate(bench: Bench, work: str, run_file: str, *words: str) -> float:
    """The member `work` of the result, in 1e9 a second."""
    run = bench.halowave(run_file, *words)
    return float(run.report["result"][work]) / run.compute_seconds / 1e9


def measure(bench: Bench) -> Iterator[list[str]]:
    yield prk_row(bench)
    mandelbrot = partial(result_rate, bench, "total_iterations", "seahorses.ini", "mandelbrot.pixels=4000 3000")
    yield row(bench, partial(bench.rate, "plain_mandelbrot", 1600, 1200, *SEAHORSES), mandelbrot)
    pi = partial(result_rate, bench, "samples", "pi.ini", "monte-carlo.samples=2e9")
    yield row(bench, partial(bench.rate, "plain_pi", 5 * 10**7), pi)


TABLE = Table(
    "other-solvers",
    ["Other solvers, 1e9 a second", "Plain loop", *ALL_WORKERS],
    [
        f"`prk` wavefront, {SIDE} x {SIDE}, all kept: cells. Its plain loop is serial",
        "Mandelbrot, the view of `runs/seahorses.ini`: iterations",
        "Pi by Philox, as an expression: samples",
    ],
    measure,
)
