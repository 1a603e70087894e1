"""Closed walls, and derivatives of maps beside walls."""

import math

import numpy as np
import pytest
from equation_runs import problem

CLOSED = "boundary.all = closed"


def settled_error(halowave, rate, cells, order, decays):
    """Against a steady state that decays exponentially along each axis, as a share of its peak."""
    more = f"grid.order = {order}; initial.u = 1; {CLOSED}; time.end = 4"
    run = halowave.run(problem(f"u' = {rate}", cells, more), "-n", 2)
    exact = np.exp(-sum(np.ix_(*[decay * run[axis] for decay, axis in zip(decays, "xy", strict=False)][::-1])))
    return abs(run["u"][-1] * exact.mean() - exact).max() / exact.max()


def test_a_closed_flow_from_maps_stays_in_its_box(halowave):
    y, x = (np.indices((16, 16)) + 0.5) * np.pi / 16
    halowave.write_maps(vx=np.sin(x) * np.cos(y), vy=-np.cos(x) * np.sin(y))
    more = "maps.vx = maps.h5:/vx; maps.vy = maps.h5:/vy; initial.c = 1; time.end = 3"
    run = halowave.run(problem("c' = -advect(c, vx*cos(t), vy*cos(t))", "16 16", more), "-n", 2)
    assert run["c"][-1] == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("rate", ["laplace(p) - advect(p, -3)", "dx(dx(p) + 3*p)"])
def test_a_drift_between_closed_walls_settles_to_boltzmann(halowave, rate):
    run = halowave.run(problem(f"p' = {rate}", 50, "initial.p = 1; boundary.all = closed; time.end = 1"))
    assert run.result["fields"]["p"]["mean"] == pytest.approx(1, abs=1e-13)
    assert run["p"][-1] == pytest.approx(3 * np.exp(-3 * run["x"]) / (1 - np.exp(-3)), rel=0.03)


@pytest.mark.parametrize("order", [2, 6])
@pytest.mark.parametrize(
    "rate, wall",
    [
        ("dx(dx(c) + 0.5*dy(c)) + dy(0.5*dx(c) + dy(c))", "closed"),
        ("dx(dx(c) + c) - 0.1*dy(c^2) + dyy(c)", "closed"),
        ("laplace(c^3 - c - laplace(c))", "closed gradient 0.3"),
        ("laplace(c) - laplace(laplace(c))", "closed gradient 0.3"),
        ("diffuse(2 - c^2, c^3 - c - laplace(c))", "closed gradient 0.3"),
    ],
)
def test_nothing_flows_through_a_closed_wall(halowave, rate, wall, order):
    more = f"grid.order = {order}; grid.size = 9 7; initial.c = exp(-x*y); boundary.all = {wall}; time.end = 2"
    frames = halowave.run(problem(f"c' = {rate}", "18 14", more), "-n", 2)["c"]
    assert frames[-1].mean() == pytest.approx(frames[0].mean(), abs=1e-14) and abs(frames[-1] - frames[0]).max() > 0.1


def test_a_wetting_wall_bends_the_field_by_its_gradient(halowave):
    more = "grid.size = 4; boundary.xmin = closed gradient 0.3; time.end = 30"
    run = halowave.run(problem("c' = laplace(c - laplace(c))", 40, more))
    assert run["c"][-1] == pytest.approx(0.3 * np.cosh(4 - run["x"]) / np.sinh(4) - 0.3 / 4, abs=1e-3)


@pytest.mark.parametrize("order", [2, 6])
@pytest.mark.parametrize(
    "flow",
    [
        "diffuse(n, c)",
        "dx(n*dx(c))",
        "advect(c, 1)",
        "0.1*laplace(c)",
        "dxx(-n*c)",
        "diffuse(-c, n)",
        "dx(-x*dx(n))",
        "diffuse(n, x^2)",
        "dx(1 - x)",
    ],
)
def test_a_closed_field_keeps_its_total_whatever_drives_it(halowave, flow, order):
    more = f"grid.order = {order}; initial.n = 1 + x; boundary.n.all = closed; boundary.c.xmin = fixed 1"
    text = problem(f"n' = laplace(n) - {flow}; c' = laplace(c)", 24, f"{more}; boundary.c.xmax = gradient 1")
    frames = halowave.run(text, "time.end=0.05", "-n", 2)["n"]
    assert frames[-1].mean() == pytest.approx(1.5, abs=1e-13) and abs(frames[-1] - frames[0]).max() > 0.1


@pytest.mark.parametrize("order", [2, 4, 8])
def test_closed_cells_settle_to_boltzmann_in_a_held_attractant(halowave, order):
    more = "initial.n = 1; boundary.n.all = closed; boundary.c.xmin = fixed 1; boundary.c.xmax = fixed 0; time.end = 2"
    run = halowave.run(problem("n' = laplace(n) - diffuse(n, c); c' = laplace(c)", 32, more), f"grid.order={order}")
    assert run["n"][-1] == pytest.approx(np.exp(1 - run["x"]) / (math.e - 1), rel=3e-4)


@pytest.mark.parametrize("flow, cells", [("laplace(c^2)", 12), ("diffuse(1 + x, n*x)", 3)])
def test_a_wall_closes_where_a_mirror_would_not(halowave, flow, cells):
    more = "grid.order = 8; initial.n = 1; initial.c = x; boundary.n.all = closed; boundary.c.all = fixed 0"
    frames = halowave.run(problem(f"n' = {flow}; c' = laplace(c)", cells, more), "time.end=0.05")["n"]
    assert frames[-1].mean() == pytest.approx(1, abs=1e-13) and abs(frames[-1] - 1).max() > 0.01


@pytest.mark.parametrize("order", [4, 8])
@pytest.mark.parametrize(
    "rate, speed", [("laplace(u) + 3*dx(u)", 3), ("laplace(u) - advect(u, -3)", 3), ("dxx(x*u) - dx((1 - 5*x)*u)", 5)]
)
def test_a_drift_at_a_closed_wall_is_of_second_order_at_least(halowave, rate, speed, order):
    errors = [settled_error(halowave, rate, cells, order, [speed]) for cells in (32, 64)]
    assert errors[1] < 2e-3 and errors[0] / errors[1] > 3.3


@pytest.mark.parametrize("order", [2, 4, 8])
def test_a_tensor_and_a_drift_settle_between_closed_walls(halowave, order):
    rate = "dx(dx(u) + 0.8*dy(u) + 2.8*u) + dy(0.8*dx(u) + dy(u) + 2.6*u)"
    errors = [settled_error(halowave, rate, cells, order, [2, 1]) for cells in ("10 10", "20 20")]
    assert errors[1] < 0.015 and errors[0] / errors[1] > 2.5


@pytest.mark.parametrize("order", [2, 4])
def test_derivatives_of_a_map_hold_up_to_the_walls(halowave, order):
    x, y = np.meshgrid((np.arange(9) + 0.5) / 9, (np.arange(6) + 0.5) / 6)
    np.save(halowave.folder / "m.npy", x * x * y + 3 * y * y)
    more = f"grid.order = {order}; maps.m = m.npy; initial.a = dx(m); initial.b = dx(dy(m)); initial.c = laplace(m)"
    run = halowave.run(problem("a' = 0; b' = 0; c' = 0", "9 6", more), "time.end=1", "-n", 4)
    for name, exact in zip("abc", (2 * x * y, 2 * x, 2 * y + 6), strict=True):
        assert run[name][0] == pytest.approx(exact, abs=1e-10)


def test_a_map_is_mirrored_where_its_parabola_has_no_logarithm(halowave):
    np.save(halowave.folder / "m.npy", [1.0, 10, 10, 10])
    run = halowave.run(problem("u' = dx(log(m))", 4, "maps.m = m.npy; time.end = 1"))
    assert run["u"][-1] == pytest.approx(np.array([2, 2, 0, 0]) * math.log(10))


def test_a_stream_function_from_a_map_leaves_a_uniform_field_alone(halowave):
    wave = np.sin(np.pi * (np.arange(32) + 0.5) / 32)
    np.save(halowave.folder / "psi.npy", np.outer(wave, wave) / np.pi)
    more = f"maps.psi = psi.npy; initial.u = 1; {CLOSED}; time.end = 3"
    assert halowave.run(problem("u' = -advect(u, dy(psi), -dx(psi))", "32 32", more))["u"] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("drift", ["diffuse(u, v)", "dx(u*dx(v))", "-advect(u, -dx(v))"])
def test_a_potential_from_a_map_drives_up_to_a_fixed_wall(halowave, drift):
    np.save(halowave.folder / "v.npy", 3 * (np.arange(64) + 0.5) / 64)
    more = "maps.v = v.npy; boundary.xmin = fixed 1; boundary.xmax = closed; time.end = 4"
    run = halowave.run(problem(f"u' = laplace(u) + {drift}", 64, more))
    assert run["u"][-1] == pytest.approx(np.exp(-3 * run["x"]), abs=1e-3)
