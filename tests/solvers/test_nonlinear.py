"""Conductivities, capacities, sources and walls that depend on u and t, in every scheme."""

import itertools
import re

import numpy as np
import pytest
from heat_runs import TRANSIENT, failure, solve, stepping

SIGMA = 5.67e-8
BOILING = "100 0, 105 1e4, 130 1e6, 220 2e4, 3000 3e6"


def root(function, low, high):
    """Of a function that is negative at `low` and positive at `high`."""
    for _ in range(200):
        middle = (low + high) / 2
        low, high = (middle, high) if function(middle) < 0 else (low, middle)
    return low


def orders(errors):
    return np.log2(np.divide(errors[:-1], errors[1:]))


def centres(run, dimensions):
    return np.meshgrid(*(run[axis] for axis in "xyz"[:dimensions][::-1]), indexing="ij")[::-1]


# Convergence


def manufactured(dimensions, steady):
    """u = 2 + a sin(w), with conductivity exp(x u / 2), capacity 1 + u^2, and a wall of each kind."""
    slopes = [2, 1, 0.5][:dimensions]
    return {
        "parameters__w": " + ".join(f"{slope}*{axis}" for slope, axis in zip(slopes, "xyz", strict=False)),
        "parameters__a": 1 if steady else "exp(-t)",
        "parameters__e": "2 + a*sin(w)",
        "parameters__k": "exp(x*e/2)",
        "parameters__g": sum(slope**2 for slope in slopes),
        "conductivity": "exp(x*u/2)",
        "capacity": "1 + u^2",
        "source": "e^2 - u^2 + k*a*(g*sin(w) - x/2*g*a*cos(w)^2 - e*cos(w))" + ("" if steady else "-(1+e^2)*a*sin(w)"),
        "u": 2
        if steady
        else "2 + sin(" + " + ".join(f"{s}*{axis}" for s, axis in zip(slopes, "xyz", strict=False)) + ")",
        "all": "fixed e",
        "xmin": "flux e^4 - u^4 - 2*k*a*cos(w)",
        "xmax": "convection (1 + u) e + 2*k*a*cos(w)/(1 + e)",
    }


@pytest.mark.parametrize(
    ("scheme", "dimensions", "coarsest"),
    [("steady", 1, 16), ("steady", 2, 16), ("steady", 3, 6), ("adaptive", 1, 16), ("explicit", 1, 16)],
)
def test_manufactured_solution_converges_at_second_order_in_space(halowave, scheme, dimensions, coarsest):
    errors = []
    for cells in (coarsest, 2 * coarsest, 4 * coarsest):
        time = {} if scheme == "steady" else {"end": 0.02, "accuracy": 1e-6}
        time |= {"step": 0.04 / cells**2} if scheme == "explicit" else {}
        keys = manufactured(dimensions, scheme == "steady")
        run = solve(halowave, cells=f"{cells} " * dimensions, scheme=scheme, **time, **keys)
        phase = sum(slope * axis for slope, axis in zip([2, 1, 0.5], centres(run, dimensions), strict=False))
        errors.append(np.sqrt(np.mean((run["u"][-1] - 2 - np.exp(-run.result["time"]) * np.sin(phase)) ** 2)))
    assert orders(errors)[-1] == pytest.approx(2, abs=0.12)


@pytest.mark.parametrize(
    ("scheme", "order", "fewest"), [("explicit", 1, 400), ("backward-euler", 1, 20), ("crank-nicolson", 2, 20)]
)
def test_schemes_keep_their_order_in_time(halowave, scheme, order, fewest):
    keys = manufactured(1, False) | {"cells": 6, "end": 0.5}
    exact = solve(halowave, scheme="adaptive", accuracy=1e-8, **keys)["u"][-1]
    runs = [solve(halowave, scheme=scheme, step=0.5 / fewest / factor, **keys) for factor in (1, 2, 4)]
    errors = [np.abs(run["u"][-1] - exact).max() for run in runs]
    assert orders(errors)[-1] == pytest.approx(order, abs=0.1)


def naive_steps(u, spacings, step, steps, conductivity, capacity, source, walls):
    """Forward Euler in the heat. `capacity` is a and b of a + b u, and `walls` has each axis's fixed low value."""
    for number in range(steps):
        time = (number + 0.5) * step
        rate = source(u)
        for axis, (spacing, wall) in enumerate(zip(spacings, walls, strict=True)):
            line = np.moveaxis(u, axis, 0)
            line = np.concatenate([np.full_like(line[:1], wall), line, line[-1:]])
            k = conductivity(line, time)
            flows = (k[1:] + k[:-1]) / 2 * np.diff(line, axis=0) / spacing
            flows[0] *= 2
            rate += np.moveaxis(np.diff(flows, axis=0), 0, axis) / spacing
        a, b = capacity
        heat = a * u + b * u**2 / 2 + step * rate
        u = 2 * heat / (a + np.sqrt(a**2 + 2 * b * heat))
    return u


@pytest.mark.parametrize("seed", range(9))
def test_explicit_steps_match_a_naive_reference(halowave, seed):
    random = np.random.default_rng(seed)
    shape = random.integers(2, 12, 1 + seed % 3)
    sizes, walls = random.uniform(1, 2, (2, len(shape))).tolist()
    p, q, r, a = random.uniform(0.5, 1, 4).tolist()
    b = float(random.choice([0, 0.7]))
    text, conductivity = [
        (f"{p} + {q}*u", lambda u, t: p + q * u),
        (f"{p}*exp({q}*u/2)", lambda u, t: p * np.exp(q * u / 2)),
        (f"{p} + {q}*u^2/(1 + 100*t)", lambda u, t: p + q * u**2 / (1 + 100 * t)),
    ][seed // 3]
    start = random.uniform(0, 2, shape)
    halowave.write_maps(u=start)
    spacings = sizes / shape
    step = 0.01 * float(spacings.min()) ** 2
    run = solve(
        halowave,
        cells=" ".join(map(str, shape[::-1])),
        size=" ".join(map(str, sizes[::-1])),
        conductivity=text,
        capacity=f"{a} + {b}*u" if b else a,
        source=f"{r}*u*(1 - u)",
        u="maps.h5:/u",
        step=step,
        steps=37,
        **{f"{axis}min": f"fixed {wall}" for axis, wall in zip("xyz", walls[::-1], strict=False)},
    )
    expected = naive_steps(start, spacings, step, 37, conductivity, (a, b), lambda u: r * u * (1 - u), walls)
    np.testing.assert_allclose(run["u"][-1], expected, rtol=1e-11)


# Steady states


@pytest.mark.parametrize(
    ("keys", "flow", "tolerance"),
    [
        ({"conductivity": "exp(5*u)"}, (np.exp(5) - 1) / 5, 2e-3),
        ({"conductivity": "u^3"}, 1 / 4, 2e-3),
        ({"conductivity": "u^1.5"}, 1 / 2.5, 2e-3),
        ({"conductivity": "1/(u + 0.1)"}, np.log(11), 1e-4),
        ({"conductivity": "u < 0.3 ? 1 : 10"}, 7.3, 1e-7),
        ({"conductivity": "k(u)", "tables__k": "0.49 30, 0.51 1"}, 15.5, 1e-7),
        ({"conductivity": "k(u)", "tables__k": "0 1, 0.5 2, 1 1"}, 1.5, 1e-4),
        ({"conductivity": "1 + u", "cells": "9 5 3"}, 1.5, 1e-7),
    ],
)
def test_steady_flow_is_the_integral_of_the_conductivity(halowave, keys, flow, tolerance):
    run = solve(halowave, **{"cells": 200, "scheme": "steady", "xmin": "fixed 0", "xmax": "fixed 1"} | keys)
    assert run.result["balance"]["xmax"] == pytest.approx(flow, rel=tolerance)


def test_silicon_follows_its_kirchhoff_transform(halowave):
    walls = {"xmin": "fixed 300", "xmax": "flux 5e4"}
    run = solve(halowave, cells=200, scheme="steady", conductivity="150*(300/u)^1.3", u=300, **walls)
    np.testing.assert_allclose(run["u"][-1], 300 * (1 - 0.3 * 5e4 * run["x"] / 45000) ** (-1 / 0.3), rtol=1e-4)


def test_regions_have_laws_of_their_own_around_a_layer_thinner_than_a_cell(halowave):
    halowave.write_maps(m=np.full((3, 101), 2.0))
    run = solve(
        halowave,
        cells="101 3",
        scheme="steady",
        maps__m="maps.h5:/m",
        conductivity="1 + u",
        region__right__box="0.5 1 0 1",
        region__right__conductivity="m*exp(u)",
        region__layer__box="0.251 0.252 0 1",
        region__layer__conductivity=0.01,
        xmin="fixed 0",
        xmax="flux 1",
        probes__end="1 0.5",
    )
    behind = np.sqrt(1 + 2 * 0.251) - 1 + 0.1
    middle = np.sqrt((1 + behind) ** 2 + 2 * 0.248) - 1
    assert run.result["probes"]["end"] == pytest.approx(np.log(np.exp(middle) + 0.25), rel=1e-3)


@pytest.mark.parametrize(
    ("keys", "face"),
    [
        ({"xmax": f"flux -{SIGMA}*u^4"}, (2e4 / SIGMA) ** 0.25),
        ({"xmax": f"flux {SIGMA}*(3^4 - u^4)", "cells": "6 5 4"}, (2e4 / SIGMA + 81) ** 0.25),
        ({"xmax": "convection (2*abs(u)^0.25) 0"}, 1e4**0.8),
        ({"xmax": "flux -q(u)", "tables__q": BOILING}, 105 + 25 / 99),
        ({"xmax": "flux -q(u)", "tables__q": BOILING, "source": 1.5e6}, 220 + 2780 * 1.48 / 2.98),
    ],
)
def test_wall_that_is_flat_at_the_start_anchors_a_steady_body(halowave, keys, face):
    at = " ".join("1" for _ in str(keys.get("cells", 1)).split())
    run = solve(halowave, **{"cells": 20, "scheme": "steady", "conductivity": 1e3, "source": 2e4} | keys, probes__p=at)
    assert run.result["probes"]["p"] == pytest.approx(face, rel=1e-6)


@pytest.mark.parametrize(
    ("keys", "level"),
    [
        ({"source": "u*(1 - u)", "u": "0.1*x"}, 1),
        ({"source": "u*(1 - u)", "u": 5}, 1),
        ({"source": "-u^4", "xmin": "flux 16", "conductivity": 1e7}, 2),
        ({"conductivity": "1 + u", "u": "x"}, 0.5),
    ],
)
def test_level_of_an_insulated_body(halowave, keys, level):
    run = solve(halowave, cells="20 3", scheme="steady", floor=1e-7, **keys)
    np.testing.assert_allclose(run["u"][-1], level, rtol=1e-6)


@pytest.mark.parametrize("rate", [1, 3.5])
def test_bratu_below_its_fold(halowave, rate):
    run = solve(halowave, cells=401, scheme="steady", source=f"{rate}*exp(u)", all="fixed 0")
    theta = root(lambda theta: theta - np.sqrt(2 * rate) * np.cosh(theta / 4), 0, 4.79)
    assert run.result["max"] == pytest.approx(2 * np.log(np.cosh(theta / 4)), rel=3e-4)


@pytest.mark.parametrize(("cells", "source"), [(100, "3.52*exp(u)"), ("16 16", "7*exp(u)"), (50, "1 + 12*u")])
def test_runaway_has_no_steady_state(halowave, cells, source):
    assert "no steady state" in failure(halowave, cells=cells, scheme="steady", source=source, all="fixed 0")


def test_law_with_no_value_at_the_start_is_named(halowave):
    message = failure(halowave, cells=9, scheme="steady", conductivity="1/u", xmin="fixed 1", xmax="fixed 2")
    assert "material.conductivity = 1/u has no finite value" in message
    assert "initial.u" in message


def test_steady_thermostat_needs_a_band(halowave):
    keys = {"cells": "20 20", "scheme": "steady", "all": "fixed 0", "region__h__box": "0.4 0.6 0.4 0.6"}
    message = failure(halowave, region__h__power="u < 50 ? 1000 : 0", **keys)
    assert "region.h.power = u < 50 ? 1000 : 0 jumps at u = 50" in message
    assert 50 < solve(halowave, region__h__power="p(u)", tables__p="49.5 1000, 50.5 0", **keys).result["max"] < 50.5


# Transients


@pytest.mark.parametrize("scheme", TRANSIENT)
def test_radiating_lump(halowave, scheme):
    keys = {"cells": 1, "conductivity": 1e9, "capacity": 1e5, "u": 1000, "all": f"flux -{SIGMA}*u^4"}
    run = solve(halowave, scheme=scheme, end=2000, step=4, **keys)
    assert run.result["mean"] == pytest.approx((1e-9 + 6 * SIGMA * 2000 / 1e5) ** (-1 / 3), abs=0.7)


def test_chosen_explicit_steps_follow_a_thin_plate_that_radiates(halowave):
    keys = {"cells": "4 1", "size": "4 1", "conductivity_y": 1e9, "capacity": 1e5, "u": 1000}
    run = solve(halowave, end=2000, ymin=f"flux -{SIGMA}*u^4", ymax=f"flux -{SIGMA}*u^4", **keys)
    assert run.result["mean"] == pytest.approx((1e-9 + 6 * SIGMA * 2000 / 1e5) ** (-1 / 3), abs=1)


@pytest.mark.parametrize(("scheme", "dimensions"), list(itertools.product(TRANSIENT, [1, 2])))
def test_barenblatt_front_enters_a_conductivity_of_zero(halowave, scheme, dimensions):
    radius, cells = ("x^2", 100) if dimensions == 1 else ("(x^2 + y^2)", "24 24")
    keys = {"cells": cells, "size": "2 " * dimensions, "conductivity": "u", "u": f"max(0, 1 - {radius})"}
    run = solve(halowave, **keys, **stepping(scheme, 0.3, 40))
    age = 1 + (2 * dimensions + 4) * 0.3
    squares = sum(axis**2 for axis in centres(run, dimensions))
    exact = np.maximum(0, 1 - squares / age ** (2 / (dimensions + 2))) / age ** (dimensions / (dimensions + 2))
    assert np.abs(run["u"][-1] - exact).mean() < 2e-3
    assert run.result["min"] >= 0


@pytest.mark.parametrize("scheme", TRANSIENT)
def test_law_with_no_value_below_zero_takes_a_front_in_three_dimensions(halowave, scheme):
    run = solve(halowave, cells="8 5 4", conductivity="u^1.5", xmin="flux 2*y", **stepping(scheme, 0.1, 4))
    assert run.result["mean"] == pytest.approx(0.1, rel=1e-8)


@pytest.mark.parametrize("scheme", TRANSIENT)
def test_thermostat_holds_its_set_point(halowave, scheme):
    keys = {"cells": 10, "all": "convection 0.5 0", "region__h__box": "0.4 0.6", "accuracy": 1e-2}
    run = solve(halowave, region__h__power="u < 50 ? 100 : 0", **keys, **stepping(scheme, 1.5, 5))
    assert run.result["max"] == pytest.approx(50, abs=2)
    assert run.result["min"] == pytest.approx(50 * 2.05 / 2.45, abs=1)


@pytest.mark.parametrize("scheme", TRANSIENT)
@pytest.mark.parametrize("level", ["0.5", "0.5 + y/1000"])
def test_conductivity_that_jumps_settles_to_its_steady_state(halowave, scheme, level):
    keys = {"cells": "8 8", "conductivity": f"u < {level} ? 1 : 4", "xmin": "fixed 0", "ymax": "fixed 1"}
    steady = solve(halowave, scheme="steady", **keys)
    run = solve(halowave, **keys, **stepping(scheme, 2, 40), accuracy=1e-2)
    np.testing.assert_allclose(run["u"][-1], steady["u"][-1], atol=1e-3 if level == "0.5" else 0.06)


@pytest.mark.parametrize("scheme", TRANSIENT)
def test_blow_up_fails_with_its_time(halowave, scheme):
    message = failure(halowave, cells=4, source="u^2", u=1, **stepping(scheme, 2, 100))
    assert "running away" in message
    assert float(re.search(r"t = ([\d.]+)", message)[1]) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("scheme", TRANSIENT)
@pytest.mark.parametrize(
    ("keys", "key", "time"),
    [
        ({"conductivity": "1 - u"}, "material.conductivity", 1),
        ({"capacity": "1 - u"}, "material.capacity", 0.5),
        ({"capacity": "1 - t", "source": 0}, "material.capacity", 1),
        ({"xmin": "convection (1 - t) 0"}, "boundary.xmin", 1),
        ({"region__r__box": "0.5 1 0 1", "region__r__conductivity": "1 - u"}, "region.r.conductivity", 1),
    ],
)
def test_negative_law_is_reported_where_it_is_met(halowave, scheme, keys, key, time):
    message = failure(halowave, **{"cells": "6 3", "source": 1} | keys, **stepping(scheme, 2, 50))
    found = re.search(rf"{key} = .* is \S+ at x = \S+ y = \S+ t = (\S+), where u = \S+", message)
    assert found, message
    assert float(found[1]) == pytest.approx(time, abs=0.05)


DIP = "(1 - 1.1*exp(-((t - 0.05)/0.001)^2))"
LOCAL_DIP = "(1 - 1.1*exp(-((t - 0.05)/0.001)^2 - ((y - 0.1)/0.1)^2))"


@pytest.mark.parametrize(
    "keys",
    [
        {"conductivity": DIP},
        {"conductivity": "u > 0.3 && u < 0.301 ? -0.1 : 1"},
        {"xmax": f"convection {DIP} 1"},
        {"conductivity": "1 - 1.002*exp(-((t - 0.05)/0.02)^2)", "step": 1e-4},
        {"conductivity": LOCAL_DIP},
        {"conductivity": LOCAL_DIP, "latent_heat": 1, "melting": "0.4 0.5"},
        {"xmax": f"convection {LOCAL_DIP} 1"},
        {"conductivity": "1 - u/2", "source": "-9e3*(t - 0.05)/5e-4*exp(-((t - 0.05)/5e-4)^2)", "step": 1e-4},
        {"conductivity": "1 + u/2", "source": "9e3*(t - 0.05)/5e-4*exp(-((t - 0.05)/5e-4)^2)", "step": 1e-4},
    ],
    ids=["in t", "in u", "film", "shallow", "local", "local with melting", "local film", "overshoot", "undershoot"],
)
def test_negative_law_that_passes_within_explicit_steps_is_reported(halowave, keys):
    assert "must not be negative" in failure(halowave, cells="40 40", xmin="fixed 1", end=0.1, **keys)


def test_fault_is_the_same_on_any_ranks(halowave):
    keys = {"cells": "13 7", "conductivity": "1 - u", "source": "1 + x*y", "end": 2}
    assert failure(halowave, **keys) == failure(halowave, "-n", 3, **keys)


# The explicit step


@pytest.mark.parametrize(("law", "integral"), [("0.01 + 2*t", 1.01), ("exp(-20*t)", 0.05)])
def test_auto_step_follows_a_changing_limit(halowave, law, integral):
    run = solve(halowave, cells=40, conductivity=law, capacity=4, u="cos(pi*x)", end=1)
    np.testing.assert_allclose(run["u"][-1], np.cos(np.pi * run["x"]) * np.exp(-(np.pi**2) * integral / 4), atol=2e-3)
    assert 800 * integral <= run.result["steps"] <= 1100 * integral + 40


@pytest.mark.parametrize("variable", ["u", "t"])
def test_auto_step_sees_a_narrow_peak_of_the_conductivity(halowave, variable):
    law = f"1 + 1000*exp(-(({variable} - 0.5)/0.01)^2)"
    run = solve(halowave, cells=10, conductivity=law, source=1, u="x/100", end=1, probes__spread="max abs(u - t)")
    assert run.result["extremes"]["spread"][1] <= 0.01


@pytest.mark.parametrize("law", ["1 + 20*u", "1 + 1000*(0.5 < t < 0.6)"])
def test_given_step_that_becomes_unstable_is_an_error(halowave, law):
    message = failure(halowave, cells=20, conductivity=law, capacity=100, source=100, u="x/9", step=0.01, end=1)
    assert "time.step = 0.01 has become unstable" in message


PULSE_AT_AN_EDGE = "exp(-((t - 0.05)/0.001)^2 - ((x - 0.1)/0.1)^2)"


@pytest.mark.parametrize(
    "keys",
    [
        {"conductivity": f"1 + 30*{PULSE_AT_AN_EDGE}"},
        {"conductivity": f"1 + 30*tanh({PULSE_AT_AN_EDGE})"},
        {"capacity": f"1 - 0.97*{PULSE_AT_AN_EDGE}"},
    ],
    ids=["in factors", "in one piece", "capacity"],
)
def test_given_step_that_is_unstable_only_near_an_edge_and_briefly_is_an_error(halowave, keys):
    assert "has become unstable" in failure(halowave, cells="40 40", xmin="fixed 1", step=1e-4, end=0.1, **keys)


def test_auto_step_sees_a_narrow_peak_that_is_only_near_an_edge(halowave):
    law = "1 + 50*exp(-((u - 0.5)/0.01)^2 - ((x - 0.1)/0.1)^2)"
    watched = {"probes__least": "min u", "probes__most": "max u"}
    extremes = solve(halowave, cells="40 40", conductivity=law, xmin="fixed 1", end=0.1, **watched).result["extremes"]
    assert 0 <= extremes["least"][0] < extremes["most"][1] <= 1


def test_auto_steps_can_be_counted(halowave):
    run = solve(halowave, cells=20, conductivity="1 + u", source=50, steps=300, probes__mean="mean u")
    assert run.result["steps"] == 300
    assert run.result["mean"] == pytest.approx(50 * run.result["time"])
    steps = np.diff(run["history/time"])
    assert len(steps) == 300
    assert steps[-1] < steps[0] / 4


@pytest.mark.parametrize(("start", "ambient"), [(0, 300), (20, 370), (290, 300)])
def test_self_heating_from_a_cold_start_finds_the_cool_state(halowave, start, ambient):
    keys = {"geometry": "spherical", "cells": 50, "size": 0.05, "conductivity": 0.1, "xmax": f"convection 20 {ambient}"}
    run = solve(halowave, scheme="steady", u=start, source="1e17*exp(-1e5/(8.314*u))", **keys)
    assert ambient < run.result["max"] < ambient + 10


def test_radiation_of_the_wrong_sign_is_named(halowave):
    wall = "flux 0.8*5.67e-8*(u^4 - 300^4)"
    keys = {"cells": 50, "size": 0.025, "conductivity": "k(u)", "capacity": 4.7e6, "u": 1150, "xmax": wall}
    message = failure(halowave, "tables.k=300 45, 1200 26", geometry="spherical", scheme="adaptive", end=300, **keys)
    assert "heat that comes in" in message and "sign" in message and "conductivity" not in message
