"""scheme = adaptive: its error, its cost, and the inputs that it must not miss."""

from pathlib import Path

import numpy as np
import pytest
from heat_runs import EMPTY, TRANSIENT, assert_balanced, failure, overrides, solve, stepping
from stopped_runs import start

INPUTS = Path(__file__).parent / "inputs"
PROBLEMS = {
    "quench": {"cells": "24 24", "u": 1, "all": "fixed 0", "end": 0.05},
    "radiation": {"cells": "6 5 4", "conductivity": "1 + u", "u": 3, "all": "flux -u^4", "end": 1},
    "flash": {"cells": 50, "xmin": "flux 1e5*(t < 1e-5)", "end": 1},
    "ramp": {"cells": 40, "xmin": "fixed t^3", "end": 1},
    "pulse": {"cells": 30, "source": "exp(-((x - 0.4)/0.1)^2 - ((t - 0.1)/0.01)^2)", "all": "fixed 0", "end": 0.2},
    "valve": {"cells": 20, "u": 1, "xmin": "convection (1000*(5 < t < 5.1)) 0", "end": 10},
    "front": {"cells": 50, "size": 20, "source": "u*(1 - u)", "u": "x < 2", "end": 4},
    "capacity": {"cells": 2, "capacity": "2 + sin(9*t)", "u": 1, "xmin": "fixed t > 0.1", "end": 0.3},
    "melting": {"cells": 20, "latent_heat": 3, "melting": "0.2 0.21", "xmin": "fixed 1", "end": 0.3},
}


def adaptive(halowave, **keys):
    return solve(halowave, scheme="adaptive", **keys)


@pytest.mark.parametrize("name", PROBLEMS)
def test_error_is_within_the_accuracy(halowave, name):
    keys = PROBLEMS[name] | {"every": PROBLEMS[name]["end"] / 7.3}
    reference = adaptive(halowave, accuracy=3e-6, **keys)["u"]
    for accuracy in (1e-2, 1e-3, 1e-4):
        assert np.abs(adaptive(halowave, accuracy=accuracy, **keys)["u"] - reference).max() < accuracy * np.ptp(
            reference
        )


@pytest.mark.parametrize("accuracy", [1e-2, 1e-4, 1e-6])
def test_error_against_the_exact_decay_of_the_cells(halowave, accuracy):
    run = adaptive(halowave, cells=32, u="cos(pi*x) + cos(9*pi*x)", end=0.2, every=0.002 * 9, accuracy=accuracy)
    modes = np.cos(np.pi * np.outer(np.arange(32), run["x"]))
    rates = (64 * np.sin(np.pi * np.arange(32) / 64)) ** 2
    exact = np.exp(-np.outer(run["time"], rates)) * np.linalg.solve(modes.T, run["u"][0]) @ modes
    assert np.abs(run["u"] - exact).max() < accuracy * np.ptp(exact)


@pytest.mark.parametrize(
    ("length", "time", "rise", "offset"), [(1e-9, 1e12, 1e-30, 0), (1e9, 1e-12, 1e30, 0), (1, 1, 1e-3, 1e6)]
)
def test_units_and_offsets_do_not_matter(halowave, length, time, rise, offset):
    plain = adaptive(halowave, cells=40, xmin="fixed 1", end=0.5)
    keys = {"size": length, "conductivity": length**2 / time, "u": offset, "xmin": f"fixed {offset + rise}"}
    scaled = adaptive(halowave, cells=40, end=0.5 * time, floor=1e-14 * offset, **keys)
    np.testing.assert_allclose((scaled["u"] - offset) / rise, plain["u"], atol=1e-3)
    assert scaled.result["steps"] <= 1.1 * plain.result["steps"]


@pytest.mark.parametrize(
    ("keys", "mean", "most_steps"),
    [
        ({"u": 5, "end": 0}, 5, 0),
        ({"u": 5, "all": "fixed 5", "conductivity": "1 + u", "end": 1e9}, 5, 40),
        ({"source": 1e-9, "end": 1e9}, 1, 40),
        ({"u": "x", "conductivity": "1 + u", "end": 1e15}, 0.5, 120),
        ({"xmin": "fixed 1", "xmax": "fixed 3", "end": 1e12}, 2, 150),
    ],
)
def test_steps_grow_once_nothing_happens(halowave, keys, mean, most_steps):
    run = adaptive(halowave, cells="12 9", **keys)
    assert run.result["mean"] == pytest.approx(mean, rel=1e-6)
    assert run.result["time"] == keys["end"]
    assert run.result["steps"] <= most_steps


def test_tail_of_a_pulse_takes_few_steps(halowave):
    assert adaptive(halowave, accuracy=1e-4, **PROBLEMS["pulse"]).result["steps"] < 400


@pytest.mark.parametrize(
    ("keys", "reached"),
    [
        ({"source": "1 - 10*exp(-((u - 5)/0.05)^2)"}, 5 - 0.05 * np.sqrt(np.log(10))),
        ({"source": "5 < u < 5.1 ? 0.05 : 1"}, 8.1),
        ({"source": "1 + t/1e6", "capacity": "(1 + t/1e6)*(1 + 2/(0.05*sqrt(pi))*exp(-((u - 5)/0.05)^2))"}, 8),
    ],
)
def test_steps_do_not_skip_a_narrow_feature_in_u(halowave, keys, reached):
    run = halowave.run(EMPTY, *overrides({"cells": 3, "scheme": "adaptive", "end": 10} | keys))
    assert run.result["mean"] == pytest.approx(reached, abs=0.02)


def test_each_of_many_frames_has_its_time(halowave):
    run = adaptive(halowave, cells=5, source="2*t", end=0.1, every=2e-4, probes__p=0.5)
    np.testing.assert_allclose(run["time"], np.arange(501) * 2e-4, rtol=1e-14)
    np.testing.assert_allclose(run["probes/p"], run["time"] ** 2, rtol=1e-9)
    np.testing.assert_allclose(run["history/p"], run["history/time"] ** 2, rtol=1e-9)
    assert len(run["history/time"]) == run.result["steps"] + 1


def solve_file(halowave, name):
    run = halowave.run(INPUTS / name, "-t", 1, "time.scheme=adaptive")
    assert_balanced(run)
    return run


@pytest.mark.parametrize(
    ("name", "heat"), [("flash.ini", 1e4), ("pulse.ini", 2e5), ("sun.ini", 30 * 86400 * 500 / np.pi)]
)
def test_pulses_deliver_their_heat(halowave, name, heat):
    assert solve_file(halowave, name).result["balance"]["xmin"] == pytest.approx(heat, rel=1e-6)


def test_extremes_hold_the_peaks_between_frames(halowave):
    run = solve_file(halowave, "pulsed-die.ini")
    assert run.result["extremes"]["junction"] == pytest.approx([45, 94.21], abs=0.3)
    assert run["history/junction"].max() == run.result["extremes"]["junction"][1]


@pytest.mark.parametrize("middle", [0.0313, 0.0517, 0.07])
def test_steps_do_not_skip_a_pulse_that_takes_its_heat_back(halowave, middle):
    source = f"-8000*(t - {middle})/5e-4*exp(-((t - {middle})/5e-4)^2)"
    run = adaptive(halowave, cells=40, u="cos(pi*x)", source=source, end=0.1, probes__mean="mean u")
    assert run.result["extremes"]["mean"][1] == pytest.approx(2, rel=0.02)


def test_late_jump_does_not_ring(halowave):
    skin = solve_file(halowave, "late-jump.ini")["history/skin"]
    assert 20 - 0.08 < skin.min() < skin.max() < 100
    assert np.diff(skin).min() > -0.08


@pytest.mark.parametrize("scheme", TRANSIENT)
@pytest.mark.parametrize("conductivity", [1, "1 + u^2"])
def test_steps_span_the_rows_of_a_dense_table(halowave, scheme, conductivity):
    times = np.linspace(0, 2, 30001)
    values = np.sin(3 * times) + np.random.default_rng(1).normal(0, 1e-3, times.size)
    (halowave.folder / "log.csv").write_text(
        "t,q\n" + "".join(f"{t},{q}\n" for t, q in zip(times, values, strict=True))
    )
    keys = {"cells": 5, "conductivity": conductivity, "tables__q": "log.csv:q", "xmin": "flux q(t)"}
    run = solve(halowave, **keys, **stepping(scheme, 2, 20))
    assert run.result["mean"] == pytest.approx(np.sum((values[1:] + values[:-1]) / 2 * np.diff(times)), abs=1e-9)
    assert run.result["steps"] < 1500


@pytest.mark.parametrize("time", [{"scheme": "adaptive", "end": 3}, {"end": 3}, {"steps": 1000}, {"steps": 10**11}])
def test_table_that_ends_before_the_run_is_refused(halowave, time):
    keys = {"cells": 10, "conductivity": "1 + u", "tables__a": "0 0, 1 1", "xmin": "fixed a(t)"}
    assert "needs the table a past its last row" in failure(halowave, status=2, **keys, **time)


def test_long_explicit_run_is_told_of_it(halowave):
    words = overrides({"cells": "64 64", "conductivity": "1 + u", "xmin": "fixed 1", "end": 1e4})
    with start(halowave, "run", halowave.write(EMPTY), "-t", 1, "restart.wall_time=60", *words) as process:
        is_told = any("time.scheme = adaptive is usually much faster" in line for line in process.stderr)
        process.kill()
    assert is_told
