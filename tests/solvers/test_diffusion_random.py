"""Seeded random diffusion problems: against a plain numpy scheme, and the same bits however they are computed."""

from pathlib import Path

import numpy as np
import pytest
from diffusion_model import random_problem


@pytest.mark.parametrize("seed", range(60))
def test_matches_numpy(halowave, seed):
    problem = random_problem(seed)
    run = halowave.run(problem.run_file(halowave), "-t", 1)
    times, u = run["history/time"], run["u"][-1]
    *states, expected = problem.states(times)
    np.testing.assert_allclose(u.T, expected, rtol=0, atol=1e-12 * np.abs(expected).max())
    assert [run.result[name] for name in ("min", "max", "mean")] == [u.min(), u.max(), pytest.approx(u.mean())]

    balance, steps = run.result["balance"], np.diff(times)
    flows = [problem.flows(state, t) for state, t in zip(states, times[:-1] + steps / 2, strict=True)]
    rounding = 1e-13 * np.prod(problem.size) * np.abs(expected * problem.field("material.capacity")).max()
    for name in flows[0]:
        assert balance[name] == pytest.approx(steps @ [flow[name] for flow in flows], rel=1e-11, abs=rounding), name
    assert abs(balance["stored"] - sum(balance[name] for name in flows[0])) < rounding
    assert abs(balance["error"]) < rounding
    assert all(run[f"balance/{name}"].tolist() == [0, value] for name, value in balance.items())


def bits(run):
    return run["u"].tobytes(), run["probes/corner"].tobytes(), run["probes/middle"].tobytes(), run.result


def instruction_sets():
    flags = set(Path("/proc/cpuinfo").read_text().split())
    needs = {"portable": set(), "avx2": {"avx2", "fma"}, "avx512": {"avx512f", "avx512vl", "avx512bw", "avx512dq"}}
    return [name for name, features in needs.items() if features <= flags]


@pytest.mark.parametrize(
    ("seed", "cells", "varying"),
    [(1, [37, 23], False), (2, [37, 23], True), (3, [19, 7, 11], False), (4, [11, 13, 7], True), (5, [53], True)],
)
def test_same_bits_on_any_ranks_threads_and_tuning(halowave, seed, cells, varying):
    text = random_problem(seed, cells, varying).run_file(halowave)
    expected = bits(halowave.run(text, "-t", 1, "tuning.depth=1", "tuning.isa=portable"))
    random, sets = np.random.default_rng(seed), instruction_sets()
    # Between them the problems take each count from 1 to 12 at least twice.
    for turn, ranks in enumerate((5 * seed + np.arange(5)) % 12 + 1):
        words = ["-n", ranks, "-t", (seed + turn) % 4 + 1, f"tuning.isa={sets[turn % len(sets)]}"]
        words += [f"tuning.depth={('auto', 1, 2, 5, 32)[(seed + turn) % 5]}"]
        words += [f"tuning.tile={' '.join(str(random.choice([0, 1, 3, 8, 17])) for _ in cells)}"]
        words += [f"tuning.overlap={random.choice(['on', 'off'])}"]
        assert bits(halowave.run(text, *words)) == expected, words


@pytest.mark.parametrize("varying", [False, True])
@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([3], ["-n", 5]),
        ([10, 10], ["-n", 9, "tuning.depth=4"]),
        ([4, 4], ["-n", 4, "tuning.overlap=on"]),
        ([4, 4], ["-n", 4, "tuning.overlap=off", "tuning.layout=2 2"]),
        ([9, 8], ["-n", 3, "tuning.halo=one-sided", "tuning.layout=3 1"]),
    ],
)
def test_same_bits_on_thin_blocks(halowave, cells, words, varying):
    text = random_problem(7, cells, varying).run_file(halowave)
    assert bits(halowave.run(text, *words)) == bits(halowave.run(text, "-t", 1))
