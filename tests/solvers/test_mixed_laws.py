"""Laws in which u does not separate from the place or the time: the right heat, or a refusal that names the cause."""

import math

import h5py
import numpy as np
import pytest
from equation_runs import problem
from heat_runs import EMPTY, TRANSIENT, failure, overrides, solve, stepping
from stopped_runs import RESUME, stop

LASER = "1000*(1 + 1e-3*u)*exp(-1000*(1 + 1e-3*u)*x)"
NARROWING = "(2 + 300*u^2)*exp(-(2 + 300*u^2)*x)/(1 - exp(-2 - 300*u^2))"


def bump(at, width, variable="x"):
    """Its integral is width*sqrt(pi), as u is of no account."""
    return f"exp(-(({variable} - {at})/{width})^2/(1 + 1e-9*u))"


def heat(run):
    return run.result["balance"]["source"]


@pytest.mark.parametrize("scheme", TRANSIENT)
def test_light_that_is_absorbed_within_a_cell_keeps_its_heat(halowave, scheme):
    run = solve(halowave, cells=20, source=LASER, **stepping(scheme, 1, 10))
    assert heat(run) == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize(
    ("keys", "total"),
    [
        ({"source": bump(0.52, 0.002)}, 0.002 * math.pi**0.5),
        ({"source": bump(0.55, 0.002)}, 0.002 * math.pi**0.5),
        ({"source": "x < 1e-3*(1 + 1e-9*u) ? 1000 : 0"}, 1),
        ({"source": f"x < 0.52 ? {bump(0.52, 0.002)} : 0"}, 0.001 * math.pi**0.5),
        ({"source": f"(0.3 < t < 0.4)*{LASER}", "scheme": "adaptive"}, 0.1),
        ({"source": bump("0.2 - 0.5*t", 0.01), "scheme": "adaptive"}, 0.01 * math.pi**0.5),
        ({"source": bump(0.52, 0.002), "geometry": "spherical"}, 4 * math.pi * 0.52**2 * 0.002 * math.pi**0.5),
        ({"source": LASER, "cells": None, "x": "1:9:3"}, 1),
        ({"source": LASER, "capacity": "1 + u"}, 1),
        ({"source": f"{bump(0.52, 0.002)}*{bump(0.3, 0.01, 'y')}", "cells": "7 5"}, 2e-5 * math.pi),
        ({"source": LASER.replace("*x)", "*z)"), "cells": "3 2 5"}, 1),
        ({"source": LASER, "cells": "7 5", "region__cut__box": "0 1 0.7 1", "region__cut__outside": "insulated"}, 0.7),
    ],
)
def test_a_narrow_source_keeps_its_total(halowave, keys, total):
    keys = {key: value for key, value in ({"cells": 10, "end": 1} | keys).items() if value is not None}
    assert heat(solve(halowave, **keys)) == pytest.approx(total, rel=2e-3)


@pytest.mark.parametrize("scheme", ["explicit", "steady"])
def test_a_narrow_sink_acts_as_the_same_one_that_separates(halowave, scheme):
    keys = {"cells": 10, "xmin": "fixed 1", "scheme": scheme} | ({"end": 0.005} if scheme == "explicit" else {})
    mixed = solve(halowave, source=f"-1e5*u*{bump(0.22, 0.002)}", **keys)
    apart = solve(halowave, source="-1e5*u*exp(-((x - 0.22)/0.002)^2)", **keys)
    assert mixed["u"][-1] == pytest.approx(apart["u"][-1], rel=1e-4, abs=1e-9)


@pytest.mark.parametrize(
    "keys", [{"end": 1}, {"end": 1, "scheme": "adaptive"}, {"scheme": "steady", "xmax": "fixed 0"}]
)
def test_a_source_that_u_makes_narrow_later_keeps_its_total(halowave, keys):
    """The reference takes short steps, with the exact mean of each cell at its own u."""
    faces, u = np.linspace(0, 1, 11), np.zeros(10)
    for _ in range(5000 if "xmax" in keys else 1000):
        a = 2 + 300 * u**2
        sources = (np.exp(-a * faces[:-1]) - np.exp(-a * faces[1:])) / (1 - np.exp(-a))
        around = np.r_[u[0], u, -u[-1] if "xmax" in keys else u[-1]]
        u = u + 1e-3 * (100 * np.diff(around, 2) + 10 * sources)
    assert solve(halowave, cells=10, source=NARROWING, **keys)["u"][-1] == pytest.approx(u, rel=2e-3)


def test_a_source_that_narrows_within_one_step_is_refused(halowave):
    message = failure(halowave, cells=10, source=NARROWING, **stepping("backward-euler", 1, 1))
    assert "material.source" in message and "narrower than the cells" in message


def test_a_source_that_the_cells_resolve_stays_at_the_centres(halowave):
    run = solve(halowave, cells=20, conductivity=0, source=bump(0.52, 0.1), end=1, step=1)
    assert run["u"][-1] == pytest.approx(np.exp(-(((np.arange(20) / 20 + 0.025 - 0.52) / 0.1) ** 2)), rel=1e-12)


def test_a_source_in_a_map_and_the_place_keeps_its_total(halowave):
    halowave.write_maps(a=np.full(10, 1000.0))
    assert heat(solve(halowave, maps__a="maps.h5:/a", cells=10, source="a*exp(-a*x)", end=1)) == pytest.approx(1, 1e-3)


@pytest.mark.parametrize(
    ("key", "keys"),
    [
        ("material.conductivity", {"conductivity": f"1/(1 + 1e4*{bump(0.52, 0.002)})"}),
        ("material.conductivity", {"conductivity": f"1 + 1e4*{bump(0.52, 0.002, 'y')}"}),
        ("material.capacity", {"capacity": f"1 + 1e4*{bump(0.52, 0.002)}"}),
        ("boundary.ymin", {"ymin": f"flux {bump(0.52, 0.002)}"}),
        ("boundary.ymin", {"ymin": f"convection ({bump(0.52, 0.002)}) 1"}),
        ("boundary.ymin", {"ymin": f"flux {NARROWING}", "u": 0.1}),
        ("material.source", {"source": bump(0.52, 0.002), "conductivity": "0.51 < x < 0.53 ? 1e-3 : 1"}),
    ],
)
@pytest.mark.parametrize("scheme", [{"scheme": "steady"}, stepping("backward-euler", 1, 20)])
def test_other_narrow_laws_are_refused(halowave, key, keys, scheme):
    if scheme["scheme"] == "steady" and "capacity" in keys:
        keys, key = {"conductivity": f"1/(1 + 1e4*{bump(0.52, 0.002, 'y')})"}, "material.conductivity"
    message = failure(halowave, cells="10 6", xmin="fixed 1", xmax="fixed 0.5", **keys, **scheme)
    assert key in message and "u and the place do not separate" in message


@pytest.mark.parametrize("key", ["source", "xmin"])
def test_a_flash_that_a_given_step_misses_is_refused(halowave, key):
    flash = {key: ("flux " if key == "xmin" else "") + bump(0.52, 0.002, "t")}
    message = failure(halowave, cells=10, status=2, **flash, **stepping("backward-euler", 1, 10))
    assert "u and t do not separate" in message and "t = 0.52" in message
    run = solve(halowave, cells=10, end=1, **flash)
    assert run["u"][-1].mean() == pytest.approx(0.002 * math.pi**0.5, rel=0.01)


@pytest.mark.parametrize(
    ("keys", "total"),
    [
        ({"source": "u < 21 ? 3 : 0"}, 1),
        ({"source": "u < 21 ? 3 : 0", "end": 1000}, 1),
        ({"source": "1.5 - 1.5*tanh((u - 21)/0.01)"}, 1.02988),
        ({"source": "(u < 21 ? 3 : 0) - 1", "end": 4}, 1),
        ({"source": "1 + 2*exp(-((u - 20.5)/0.05)^2)"}, 1.07899),
    ],
    ids=["switch", "long-run", "steep", "chattering", "peak"],
)
def test_long_explicit_steps_do_not_leap_over_a_sharp_law_in_u(halowave, keys, total):
    run = solve(halowave, **{"cells": 20, "conductivity": 1e-3, "u": 20, "scheme": "explicit", "end": 1} | keys)
    assert heat(run) == pytest.approx(total, rel=0.01)


def test_a_source_with_no_finite_total_is_refused(halowave):
    assert "no finite total" in failure(halowave, cells=10, source="x^(-2 - u)", end=1, status=2)


@pytest.mark.parametrize(
    "keys",
    [
        {"conductivity": "max(u, 0)^(2 + x)"},
        {"conductivity": "x + u"},
        {"conductivity": "u > 0.3 + 0.2*x ? 1 : 10"},
        {"conductivity": "x < 0.51 + 0.01*u ? 1 : 100"},
        {"capacity": "u > 0.3 + 0.2*x ? 1 : 10"},
        {"source": "u > 0.3 + 0.2*x ? 1 : 0"},
        {"source": "u < 0.01 + 10*t ? 1 : 0"},
        {"source": "sqrt(abs(u - x))"},
        {"source": "exp(x*u)", "conductivity": "x < 0.51 ? 1 : 100"},
    ],
)
def test_fronts_and_thermostats_are_not_taken_for_narrow_laws(halowave, keys):
    solve(halowave, cells=40, xmin="fixed 1", **keys, **stepping("backward-euler", 0.1, 20))


# Each has a total of 1.
BOX = "250*(a < t < a + 0.004)"
BELL = "exp(-((t - a)/0.002)^2)/0.002/sqrt(pi)"
DECAY = "t > a ? 100*exp(-100*(t - a)) : 0"
ARRIVALS = {
    "few": np.r_[np.linspace(0.2, 0.8, 17), 0, 0.25, 0.5],
    "many": np.random.default_rng(1).uniform(0.2, 0.8, 300),
}
FLASH, FLASH_TOTAL = "100*exp(-((t - 0.513)*u/0.3)^2)", 0.1772
AUTOMATIC = ["explicit", "adaptive"]


def with_map(halowave, values):
    halowave.write_maps(a=values)
    return {"maps__a": "maps.h5:/a", "cells": " ".join(map(str, np.shape(values)[::-1])), "end": 1}


@pytest.mark.parametrize("scheme", AUTOMATIC)
@pytest.mark.parametrize("arrivals", ARRIVALS)
@pytest.mark.parametrize("pulse", [BOX, BELL, DECAY])
def test_each_cell_gets_the_pulse_that_a_map_times(halowave, pulse, arrivals, scheme):
    times = ARRIVALS[arrivals]
    run = solve(halowave, source=pulse, conductivity=0, scheme=scheme, **with_map(halowave, times))
    totals = np.where((times == 0) & (pulse == BELL), 0.5, 1)
    assert run["u"][-1] == pytest.approx(totals, rel=1e-9 if (pulse, arrivals) == (BOX, "few") else 0.02)
    assert heat(run) == pytest.approx(totals.mean(), rel=2e-3)


@pytest.mark.parametrize("scheme", AUTOMATIC)
def test_a_wall_gets_the_pulses_of_the_cells_beside_it(halowave, scheme):
    keys = with_map(halowave, np.array([np.full(20, 7.0), ARRIVALS["few"]]))
    run = solve(halowave, ymax=f"flux {BOX}", conductivity=1e-3, scheme=scheme, **keys)
    assert run["u"][-1].mean() == pytest.approx(1, rel=1e-6)


@pytest.mark.parametrize("never", [1e30, -1, 50])
def test_cells_that_are_never_reached_hide_no_pulse(halowave, never):
    times = np.r_[ARRIVALS["many"], np.full(300, never)]
    run = solve(halowave, source=BELL, conductivity=0, **with_map(halowave, times))
    assert run["u"][-1] == pytest.approx(np.repeat([1, 0], 300), abs=1e-3)


def test_a_map_may_give_the_length_of_a_pulse_down_to_nothing(halowave):
    lengths = np.r_[np.linspace(0, 0.01, 299), 1e-12]
    run = solve(halowave, source="100*(0.3 < t < 0.3 + a)", conductivity=0, **with_map(halowave, lengths))
    assert run["u"][-1] == pytest.approx(100 * lengths, abs=1e-3, rel=0.02)
    assert run.result["steps"] < 20000


def test_a_given_step_that_misses_a_maps_pulses_is_refused(halowave):
    keys = with_map(halowave, ARRIVALS["few"]) | {"source": BELL.replace("- a", "- a - 0.05")}
    message = failure(halowave, status=2, **keys | stepping("backward-euler", 1, 10))
    assert "material.source" in message and "a map and t do not separate" in message
    assert heat(solve(halowave, **keys | stepping("backward-euler", 1, 500))) == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize("scheme", AUTOMATIC)
@pytest.mark.parametrize(
    ("source", "start", "total", "tolerance"),
    [
        (FLASH, 300, FLASH_TOTAL, 2e-3),
        ("100*exp(-((t - 0.5)*(1 + u)/0.01)^2)", 0, 1.1858, 2e-3),  # by Runge-Kutta steps of 1e-6
        ("u/600 < t < u/600 + 0.004 ? 25 : 0", 300, 0.1 / (1 - 25 / 600), 0.02),
        ("u < (0.5 < t < 0.504 ? 400 : 200) ? 250 : 0", 300, 1, 0.02),
        ("3000*(t < 0.1) + 100*(u > 200)*exp(-((t - 0.513)*u/0.3)^2)", 0, 300 + FLASH_TOTAL, 2e-6),
    ],
)
def test_a_pulse_is_followed_at_the_u_that_the_body_has(halowave, source, start, total, tolerance, scheme):
    run = solve(halowave, floor=1e-11, cells=4, conductivity=1e-3, u=start, source=source, scheme=scheme, end=1)
    assert heat(run) == pytest.approx(total, rel=tolerance)


def test_a_thermostats_moving_setpoint_is_not_taken_for_a_pulse(halowave):
    keys = {"cells": 20, "u": 20, "xmin": "convection 1 10", "end": 1}
    steps = [
        solve(halowave, source=f"u < {level} ? 90 : 0", **keys).result["steps"] for level in (20, "20 + sin(90*t)")
    ]
    assert steps[1] == pytest.approx(steps[0], rel=0.2)  # a few more, where the extremes cross the moving setpoint


@pytest.mark.parametrize("source", [BOX, BELL.replace("0.002)", "0.002*(1 + u))")])
def test_steps_for_pulses_depend_on_no_ranks_threads_or_stops(halowave, source):
    keys = with_map(halowave, ARRIVALS["many"].reshape(15, 20)) | {"source": source, "conductivity": 1e-3, "every": 0.1}
    whole = solve(halowave, **keys)["u"][-1]
    assert np.array_equal(halowave.run(EMPTY, "-n", 3, "-t", 2, *overrides(keys))["u"][-1], whole)
    stop(halowave, EMPTY, *overrides(keys), times=3)
    halowave(*RESUME, "-n", 2, *overrides(keys))
    with h5py.File(halowave.folder / "out.h5") as file:
        assert np.array_equal(file["u"][-1], whole)


@pytest.mark.parametrize("scheme", ["adaptive", "rk4", "euler"])
@pytest.mark.parametrize(("pulse", "start", "total"), [(BOX, 0, 1), (BELL, 0, 1), (FLASH, 300, FLASH_TOTAL)])
def test_equations_follow_such_pulses_too(halowave, pulse, start, total, scheme):
    halowave.write_maps(a=np.linspace(0.25, 0.75, 9))
    more = f"maps.a = maps.h5:/a; initial.u = {start}; boundary.all = periodic; time.end = 1; time.scheme = {scheme}"
    run = halowave.run(problem(f"u' = 1e-9*laplace(u) + {pulse}", 9, more), "-t", 1)
    assert run["u"][-1] - start == pytest.approx(total, rel=6e-3)
