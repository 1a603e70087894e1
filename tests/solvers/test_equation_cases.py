"""Equations with known answers."""

import math

import numpy as np
import pytest
from equation_runs import convergence_order, problem, ricker, ricker_text

FISHER = "(1 + exp((x - 5*t/sqrt(6))/sqrt(6)))^-2"


@pytest.mark.parametrize("scheme", ["adaptive", "rk4"])
def test_fisher_wave(halowave, scheme):
    more = f"grid.size = 80; grid.origin = -30; initial.u = {FISHER}; time.end = 10; time.scheme = {scheme}"
    run = halowave.run(problem("u' = laplace(u) + u*(1 - u)", 800, more))
    exact = (1 + np.exp((run["x"] - 50 / 6**0.5) / 6**0.5)) ** -2
    assert abs(run["u"][-1] - exact).max() < 1e-3
    assert run.result["fields"]["u"] == {
        "min": run["u"][-1].min(),
        "max": run["u"][-1].max(),
        "mean": pytest.approx(run["u"][-1].mean(), rel=1e-14),
    }


@pytest.mark.parametrize("scheme", ["adaptive", "euler", "rk4"])
def test_front_of_advection_and_diffusion(halowave, scheme):
    more = (
        f"grid.size = 2; boundary.xmin = fixed 1; time.end = 0.5; time.scheme = {scheme}; "
        "probes.middle = 0.5; probes.low = min c; probes.high = max c"
    )
    result = halowave.run(problem("c' = 0.01*laplace(c) - advect(c, 1)", 800, more)).result
    assert result["probes"]["middle"] == pytest.approx(0.5395, abs=0.002)
    assert result["extremes"]["low"][0] >= 0 and result["extremes"]["high"][1] <= 1


def test_point_source_in_3d_and_its_absorbing_walls(halowave):
    more = (
        f"{ricker_text(10)}; parameters.c = 2; grid.order = 8; grid.precision = single; boundary.all = absorbing 0.15; "
        "time.end = 0.7; probes.line = from 0.75 0.4 0.52 to 0.75 0.6 0.52 count 5"
    )
    run = halowave.run(problem("p'' = c^2*laplace(p) + w*delta(0.5, 0.493, 0.507)", "48 48 48", more), "-t", 2)
    distance = np.sqrt(0.25**2 + (np.linspace(0.4, 0.6, 5) - 0.493) ** 2 + 0.013**2)
    exact = ricker(run["history/time"][:, None] - distance / 2, 10) / (4 * np.pi * 4 * distance)
    assert (abs(run["history/line"] - exact).max(axis=0) < 0.02 * exact.max(axis=0)).all()


@pytest.mark.parametrize(
    "equations, more",
    [
        ("p'' = laplace(p)", ""),
        ("p'' = laplace(p)", "; time.scheme = adaptive"),
        ("p' = -1e3*dx(v); v' = -1e-3*dx(p)", ""),
    ],
)
def test_a_pulse_leaves_its_background_behind(halowave, equations, more):
    more = f"initial.p = 3 + exp(-((x - 0.5)/0.05)^2); boundary.all = absorbing 0.1; time.end = 1; grid.order = 4{more}"
    assert abs(halowave.run(problem(equations, 200, more))["p"][-1] - 3).max() < 0.005


@pytest.mark.parametrize("order", [2, 4, 6, 8])
@pytest.mark.parametrize("wall, shape", [("periodic", np.sin), ("fixed 0", np.sin), ("insulated", np.cos)])
def test_standing_waves_converge_at_the_order(halowave, wall, shape, order):
    errors = []
    for cells in 12, 24:
        more = (
            f"grid.order = {order}; initial.p = {shape.__name__}(2*pi*x); boundary.all = {wall}; "
            "time.end = 0.2; time.step = 2e-5"
        )
        run = halowave.run(problem("p'' = laplace(p)", cells, more))
        errors.append(abs(run["p"][-1] - shape(2 * np.pi * run["x"]) * np.cos(0.4 * np.pi)).max())
    assert convergence_order(errors) == pytest.approx(order, abs=0.3)


@pytest.mark.parametrize("wall", ["periodic", "insulated"])
def test_cahn_hilliard_keeps_its_mean(halowave, wall):
    more = (
        f"grid.size = 37 23; initial.c = 0.2 + random(1) - 0.5; boundary.all = {wall}; time.end = 30; "
        "probes.mean = mean c"
    )
    result = halowave.run(problem("c' = laplace(c^3 - c + y/100 - laplace(c))", "37 23", more)).result
    assert np.ptp(result["extremes"]["mean"]) < 1e-14
    assert result["fields"]["c"]["min"] < -0.8 and result["fields"]["c"]["max"] > 0.9


def test_a_glider_is_back_after_64_steps(halowave):
    glider = np.zeros((16, 16))
    glider[[1, 2, 3, 3, 3], [2, 3, 1, 2, 3]] = 1
    np.save(halowave.folder / "glider.npy", glider)
    words = "grid.cells=16 16", "initial.cell=glider.npy", "time.steps=64", "output.every=4"
    run = halowave.run(halowave.runs / "life.ini", *words)
    assert (run["cell"] == [np.roll(glider, frame, (0, 1)) for frame in range(17)]).all()


@pytest.mark.parametrize("order", [2, 4, 6])
def test_diffuse_converges_at_the_order(halowave, order):
    errors = []
    for cells in 32, 64:
        more = f"grid.order = {order}; boundary.all = periodic; initial.u = sin(2*pi*x); time.steps = 1"
        updates = "f = diffuse((2 + cos(2*pi*x))*(3 + u), u); g = diffuse(2 + cos(2*pi*x) + u/2, u); u = u"
        run = halowave.run(problem(updates, cells, more, "updates"))
        s, c = np.sin(2 * np.pi * run["x"]), np.cos(2 * np.pi * run["x"])
        exact = {
            "f": c * (-s * (3 + s) + (2 + c) * c) - s * (2 + c) * (3 + s),
            "g": c * (c / 2 - s) - s * (2 + c + s / 2),
        }
        errors.append([abs(run[name][-1] - 4 * np.pi**2 * exact[name]).max() for name in "fg"])
    assert convergence_order(np.array(errors)) == pytest.approx(order, abs=0.35)


@pytest.mark.parametrize("order", [2, 8])
def test_layers_conduct_in_series_and_a_barrier_holds(halowave, order):
    more = f"grid.order = {order}; boundary.xmin = fixed 1; boundary.xmax = fixed 0; time.end = 3"
    run = halowave.run(problem("u' = diffuse(x < 0.5 ? 1 : 10, u)", 20, more))
    assert run["u"][-1][:10] == pytest.approx(1 - run["x"][:10] / 0.55, abs=1e-6 if order == 2 else 5e-4)
    run = halowave.run(problem("u' = diffuse(abs(x - 0.525) < 0.01 ? 0 : 1 + u, u)", 20, more))
    assert run["u"][-1][:10] == pytest.approx(1, abs=0.01) and not run["u"][-1][10:].any()


@pytest.mark.parametrize("equation", ["u' = laplace(u^2)", "u' = diffuse(2*u, u)", "u' = laplace(sqrt(u)^4)"])
def test_a_porous_medium_drains_through_a_dry_wall(halowave, equation):
    more = "initial.u = 1 - x; boundary.xmin = fixed 1; boundary.xmax = fixed 0; time.end = 2"
    run = halowave.run(problem(equation, 40, more))
    assert run["u"][-1] == pytest.approx(np.sqrt(1 - run["x"]), abs=2e-3)


@pytest.mark.parametrize("scheme", ["adaptive", "euler", "rk4"])
def test_a_swirl_conserves_and_makes_no_new_extremes(halowave, scheme):
    more = (
        "initial.c = 1 + (hypot(x - 0.5, y - 0.7) < 0.15); time.end = 1; probes.all = total c; probes.low = min c; "
        f"probes.high = max c; time.scheme = {scheme}"
    )
    equation = "c' = -advect(c, cos(t)*sin(pi*x)^2*sin(2*pi*y), -cos(t)*sin(2*pi*x)*sin(pi*y)^2)"
    extremes = halowave.run(problem(equation, "47 31", more)).result["extremes"]
    assert np.ptp(extremes["all"]) < 1e-13
    assert extremes["low"][0] > 1 - 1e-9 and extremes["high"][1] < 2 + 1e-9


def test_advection_is_of_second_order(halowave):
    errors = []
    for cells in 100, 200:
        run = halowave.run(
            problem("c' = -advect(c, -1)", cells, "initial.c = sin(2*pi*x); boundary.all = periodic; time.end = 1")
        )
        errors.append(abs(run["c"][-1] - run["c"][0]).mean())
    assert convergence_order(errors) > 1.8


@pytest.mark.parametrize("order", [2, 6])
def test_walls_hold_values_and_gradients_that_change(halowave, order):
    more = (
        f"grid.order = {order}; initial.u = x + 2*y; initial.v = u; boundary.u.all = fixed x + 2*y + 3*t; "
        "boundary.xmin = gradient -1; boundary.xmax = gradient 1; boundary.ymin = fixed x + 3*t; "
        "boundary.v.ymax = gradient 2; time.end = 0.1; time.scheme = rk4; probes.a = u at 0 0.4; probes.b = v at 1 0.5"
    )
    run = halowave.run(problem("u' = laplace(u) + 3; v' = laplace(v) + 3", "11 7", more))
    for name in "uv":
        assert run[name][-1] == pytest.approx(run[name][0] + 0.3, abs=1e-12)
    assert run["history/a"] == pytest.approx(0.8 + 3 * run["history/time"], abs=1e-12)
    assert run["history/b"] == pytest.approx(2 + 3 * run["history/time"], abs=1e-12)


@pytest.mark.parametrize("order", [2, 8])
@pytest.mark.parametrize("wall, place", [("insulated", "0.013, 1"), ("periodic", "0.99, 0"), ("insulated", "t, 0.3")])
def test_a_source_has_a_unit_integral(halowave, order, wall, place):
    more = f"grid.order = {order}; boundary.all = {wall}; time.end = 1; time.scheme = rk4; probes.all = total u"
    assert halowave.run(problem(f"u' = delta({place})", "13 3", more)).result["probes"]["all"] == pytest.approx(1)
    more = more.replace("rk4", "leapfrog")
    assert halowave.run(problem(f"u'' = 2*delta({place})", "13 3", more)).result["probes"]["all"] == pytest.approx(1)


@pytest.mark.parametrize("scheme", ["adaptive", "euler", "rk4"])
@pytest.mark.parametrize(
    "pulse, total",
    [
        ("(0.3 < t < 0.3003)", 3e-4),
        ("exp(-((t - 0.7)/0.002)^2)", 0.002 * math.pi**0.5),
        ("f(t)", 0.01),
        ("(x > 0 and 0.3 < t < 0.31 ? 2 + 0*u : 0)", 0.02),
    ],
)
def test_no_scheme_steps_over_a_pulse(halowave, scheme, pulse, total):
    more = f"tables.f = 0 0, 0.5 0, 0.51 1, 0.52 0, 1 0; time.end = 1; time.scheme = {scheme}"
    result = halowave.run(problem(f"u' = laplace(u) + {pulse}", 3, more)).result
    assert result["fields"]["u"]["mean"] == pytest.approx(total, rel=1e-2 if "?" in pulse else 2e-3)


@pytest.mark.parametrize("scheme, error", [("leapfrog", 1e-2), ("adaptive", 2e-3), ("rk4", 1e-3)])
def test_damped_oscillator_and_its_energy(halowave, scheme, error):
    more = f"initial.p' = 1; time.end = 7; output.every = 2; time.scheme = {scheme}; probes.v = mean p'; probes.p = 0.5"
    run = halowave.run(problem("p'' = -9.04*p - 0.4*p'", 1, more))
    time = run["history/time"]
    decay = np.exp(-0.2 * time)
    assert list(run["time"]) == [0, 2, 4, 6, 7]
    assert abs(3 * run["history/p"] - decay * np.sin(3 * time)).max() < error
    assert abs(run["history/v"] - decay * (np.cos(3 * time) - np.sin(3 * time) / 15)).max() < error


def test_first_and_second_order_mix(halowave):
    run = halowave.run(problem("p'' = -p; q' = p'", 2, "initial.p = 1; time.end = 2"))
    assert run.result["scheme"] == "adaptive"
    assert run["q"][-1] == pytest.approx(math.cos(2) - 1, abs=1e-3)


def test_sixteen_fields_decay_in_a_chain(halowave):
    equations = "; ".join(["c0' = -c0", *(f"c{n}' = c{n - 1} - c{n} + laplace(c{n})" for n in range(1, 16))])
    run = halowave.run(problem(equations, 3, "initial.c0 = 1; time.end = 8"))
    for n in range(16):
        assert run[f"c{n}"][-1] == pytest.approx(8**n * math.exp(-8) / math.factorial(n), abs=2e-4)


def test_peaks_are_those_of_every_step(halowave):
    more = "initial.u = x; time.end = 3; time.step = 0.01; time.scheme = rk4; output.fields = peak; probes.a = 0.5"
    run = halowave.run(problem("u' = cos(t)", 3, more))
    assert run["peak"][-1][1] == run["history/a"].max() == pytest.approx(1.5, abs=1e-5)


@pytest.mark.parametrize("order", [2, 4])
def test_nested_first_derivatives_keep_their_order_at_fixed_walls(halowave, order):
    more = f"grid.order = {order}; initial.u = 1 + 2*x; boundary.all = fixed 1 + 2*x; time.end = 3"
    for equation, exact in [
        ("u' = dx(2*u*dx(u))", lambda x: np.sqrt(1 + 8 * x)),
        ("u' = dx((1 + x)*dx(u) + 1)", lambda x: 1 + 2 * np.log2(1 + x)),
    ]:
        runs = [halowave.run(problem(equation, cells, more)) for cells in (40, 80)]
        coarse, fine = (abs(run["u"][-1] - exact(run["x"])).max() for run in runs)
        assert fine < max(coarse / 3.3, 1e-6)


def test_a_source_at_a_centre_leaves_no_chequerboard(halowave):
    more = f"{ricker_text(5)}; grid.order = 6; time.end = 0.55"
    run = halowave.run(problem("p' = -dx(v) + w*delta(0.5025); v' = -dx(p)", 200, more))
    away = abs(run["x"] - 0.5025)
    assert abs(2 * run["p"][-1] - ricker(0.55 - away, 5))[away > 0.03].max() < 0.01


@pytest.mark.parametrize(
    "velocity, left, right, exact",
    [
        ("u/2", 1, 0, lambda x: x < 0.15),
        ("1 - u", 0.4, 1, lambda x: np.where(x < -0.12, 0.4, 1)),
        ("u/2", -1, 1, lambda x: np.clip(x / 0.3, -1, 1)),
        ("1 - u", 1, 0, lambda x: np.clip(0.5 - x / 0.6, 0, 1)),
    ],
)
def test_shocks_and_fans_do_not_ring(halowave, velocity, left, right, exact):
    more = f"grid.origin = -0.5; initial.u = x < 0 ? {left} : {right}; time.end = 0.3"
    run = halowave.run(problem(f"u' = -advect(u, {velocity})", 200, more))
    assert abs(run["u"][-1] - exact(run["x"])).mean() < 0.005
    assert abs(np.diff(run["u"][-1])).sum() == pytest.approx(abs(left - right), abs=1e-9)


@pytest.mark.parametrize("initial", ["maps.h5:/ones", "1 + 200*exp(-((x - 0.5)/0.03)^2)"])
def test_a_layer_takes_its_level_from_the_initial_state(halowave, initial):
    halowave.write_maps(ones=np.ones(200))
    run = halowave.run(
        problem("p'' = laplace(p)", 200, f"initial.p = {initial}; boundary.all = absorbing 0.2; time.end = 3")
    )
    assert run["p"][-1] == pytest.approx(1, abs=0.05)


def test_the_rate_of_a_wave_includes_its_source(halowave):
    more = "time.end = 1; time.step = 0.04; probes.v = total p'"
    result = halowave.run(problem("p'' = laplace(p) + sin(t)*delta(0.5)", 20, more)).result
    assert result["probes"]["v"] == pytest.approx(1 - math.cos(1), abs=2e-4)


def test_a_layer_absorbs_a_wave_whose_speed_depends_on_its_rate(halowave):
    more = "initial.p = 0.01*exp(-400*(x - 0.5)^2); boundary.all = absorbing 0.2; time.end = 1.5"
    run = halowave.run(problem("p'' = (1 - 0.1*p')*laplace(p)", 200, more))
    assert run.result["scheme"] == "leapfrog" and abs(run["p"][-1]).max() < 2e-4
