"""Laws in which u does not separate from the place or the time: the right heat, or a refusal that names the cause."""

import math

import numpy as np
import pytest
from heat_runs import TRANSIENT, failure, solve, stepping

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
