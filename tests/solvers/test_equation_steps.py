"""Steps that are chosen, steps that are refused, and runs that blow up."""

import re

import numpy as np
import pytest
from equation_runs import problem

ROUGH = "initial.u = random(1); boundary.all = periodic"


def limit_in(message):
    return float(re.search(r"unstable: the limit .* is (\S+)\. ", message)[1])


@pytest.mark.parametrize(
    "equations, cells, more, limit",
    [
        ("u' = laplace(u)", "10 10", "time.scheme = euler", 0.0025),
        ("u' = laplace(u)", "10", "time.scheme = rk4", 2.7853 / 400),
        ("u' = -laplace(laplace(u)) - 4e4*u", "10", "time.scheme = euler", 1e-5),
        ("u' = -advect(u, -2)", "10", "time.scheme = euler", 0.05),
        ("u' = 2*dx(u) - dy(u)", "12 12", "time.scheme = rk4", 8**0.5 / 36),
        ("u' = -1e9*dx(v); v' = -4e-9*dx(u)", "12", "time.scheme = rk4", 8**0.5 / 24),
        ("u' = -laplace(v); v' = laplace(w); w' = -w", "10", "time.scheme = euler", 2),
        ("u'' = 4*laplace(u) - u'", "10", "time.scheme = leapfrog", 0.05),
        ("u'' = laplace(u)", "10 10 10", "grid.order = 8", 0.04529),
    ],
)
def test_a_step_is_refused_just_past_its_limit(halowave, equations, cells, more, limit):
    text = problem(equations, cells, f"{ROUGH}; time.steps = 3; {more}")
    assert limit_in(halowave.refuse(text, f"time.step={limit * 1.002}")) == pytest.approx(limit, rel=1e-3)
    assert halowave.run(text, f"time.step={limit * 0.999}").result["steps"] == 3


@pytest.mark.parametrize("scheme, power", [("euler", 1), ("leapfrog", 2)])
def test_the_limit_is_the_true_one_where_a_coefficient_varies(halowave, scheme, power):
    speeds = np.where(np.arange(20) == 7, 9.0, 1.0)
    matrix = 400 * speeds[:, None] * (np.roll(np.eye(20), 1, 0) + np.roll(np.eye(20), -1, 0) - 2 * np.eye(20))
    limit = 2 / abs(np.linalg.eigvals(matrix)).max() ** (1 / power)
    equation = f"u{chr(39) * power} = (abs(x - 0.375) < 0.01 ? 9 : 1)*laplace(u)"
    text = problem(equation, 20, f"{ROUGH}; time.steps = 2000; time.scheme = {scheme}")
    assert limit_in(halowave.refuse(text, f"time.step={limit * 1.001}")) == pytest.approx(limit, rel=0.02)
    assert halowave.run(text, f"time.step={limit * 0.98}", "-n", 2).result["fields"]["u"]["max"] < 5


def test_euler_is_refused_where_it_would_amplify_a_wave(halowave):
    text = problem("u' = dx(u)", 20, f"{ROUGH}; time.end = 10; time.scheme = euler; time.step = 0.01")
    assert "rk4" in halowave.refuse(text)


@pytest.mark.parametrize("scheme", ["adaptive", "euler", "rk4"])
@pytest.mark.parametrize(
    "equations, most",
    [
        ("u' = 1e-3*laplace(u) - dx(u) + dy(u)", 1.5),
        ("u' = diffuse(x < 0.5 ? 1e-3 : 0.3, u)/(x < 0.5 ? 1e-3 : 1)", 1),
        ("u' = 0.01*diffuse(u^4, u) + 30*(4 - u)", 4.01),
        ("u' = (0.1 < t < 0.101 ? 30 : 0.01)*laplace(u)", 1),
        ("u' = -advect(u, 9*t*u, u)", 1.2),
        ("u' = 0.1*dx(dy(u)) + 0.06*laplace(u) - 300*u^3", 1),
        ("u' = -0.01*laplace(v); v' = 0.01*laplace(u)", 3),
    ],
)
def test_automatic_steps_are_stable(halowave, scheme, equations, most):
    more = f"{ROUGH}; time.end = 0.3; time.scheme = {scheme}; probes.size = max abs(u)"
    assert halowave.run(problem(equations, "19 14", more)).result["extremes"]["size"][1] <= most


@pytest.mark.parametrize(
    "equations, more, exact",
    [
        ("u' = u*(1 - u)", "initial.u = 1e-6; time.end = 14", 1 / (1 + 999999 * np.exp(-14))),
        ("u' = v; v' = -u", "initial.u = 1; time.end = 60", np.cos(60)),
        ("u' = 1000*exp(-((t - 0.2)/0.001)^2)/sqrt(pi) + 50*sin(50*t)", "time.end = 1", 2 - np.cos(50)),
        ("u' = 1/(t + 0.001)/7", "time.end = 1", np.log(1001) / 7),
        ("u' = 1e4*(cos(t) - u) - sin(t)", "initial.u = 1; time.end = 3", np.cos(3)),
        ("u' = u < 1 ? 1 : 0.1", "time.end = 2", 1.1),
    ],
)
@pytest.mark.parametrize("accuracy", [1e-3, 1e-6])
def test_adaptive_steps_meet_their_accuracy(halowave, equations, more, exact, accuracy):
    run = halowave.run(problem(equations, 1, f"{more}; time.accuracy = {accuracy}"))
    assert run["u"][-1] == pytest.approx(exact, abs=2 * accuracy)


def test_stiff_diffusion_takes_far_fewer_steps_than_euler(halowave):
    run = halowave.run(problem("u' = laplace(u)", 500, "initial.u = cos(pi*x); time.end = 0.2"))
    assert run.result["steps"] < 1000  # of 100,000
    assert run["u"][-1] == pytest.approx(run["u"][0] * np.exp(-0.2 * np.pi**2), abs=1e-3)


def test_leapfrog_shortens_its_steps_to_keep_the_phase(halowave):
    more = "grid.order = 8; initial.p' = 4*pi*sin(4*pi*x); boundary.all = periodic; time.end = 5.1"
    run = halowave.run(problem("p'' = laplace(p)", 32, more))
    assert run["p"][-1] == pytest.approx(np.sin(4 * np.pi * run["x"]) * np.sin(20.4 * np.pi), abs=0.011)


def blow_up(halowave, text, *words):
    message = halowave.refuse(text, *words, status=1)
    found = re.match(r"(\w+) has blown up at x = (\S+), y = (\S+) and t = (\S+) ", message)
    return found[1], *map(float, found.groups()[1:])


@pytest.mark.parametrize(
    "words", [["time.scheme=adaptive"], ["time.scheme=rk4"], ["time.scheme=euler", "time.step=1e-3"]]
)
@pytest.mark.parametrize("rate", ["heat^2", "sqrt(1 - t*spot)", "1/(t - 1.00005)*spot"])
def test_a_blow_up_has_its_field_place_and_time(halowave, words, rate):
    more = "parameters.spot = exp(-9*((x - 0.35)^2 + (y - 0.75)^2)); initial.heat = spot; time.end = 2"
    found = blow_up(halowave, problem(f"calm' = -calm; heat' = {rate}", "10 10", more), "-n", 2, *words)
    assert found == ("heat", 0.35, 0.75, pytest.approx(1, abs=0.03))


def test_an_update_blows_up_at_its_step(halowave):
    more = "initial.u = x > 0.5 and y < 0.5; time.steps = 900"
    assert blow_up(halowave, problem("u = 10*u", "2 2", more, "updates")) == ("u", 0.75, 0.25, 309)


@pytest.mark.parametrize("equations", ["u' = -0.1*laplace(u)", "u'' = -laplace(u)"])
def test_ill_posed_equations_fail_while_they_are_still_finite(halowave, equations):
    assert "Check the signs" in halowave.refuse(problem(equations, "20 20", f"{ROUGH}; time.end = 0.5"), status=1)


def test_a_step_that_becomes_unstable_fails_the_run(halowave):
    more = "initial.u = x; time.end = 1; time.scheme = euler; time.step = 2e-4"
    assert "has become unstable" in halowave.refuse(problem("u' = diffuse(u, u) + 10", 20, more), status=1)


@pytest.mark.parametrize("scheme", ["adaptive", "rk4"])
@pytest.mark.parametrize(
    "rate, start, end, exact",
    [
        ("-0.01*u/(0.1 + u)", 10, 2000, 0),
        ("-0.01*u^2/(1e-4 + u^2)", 10, 2000, 0),
        ("0.01*(3 - u)/(3.001 - u)", 0, 2000, 3),
        ("exp(-u^2)", 0, 100, 2.4675),
        ("u < 1", 0, 5, 1),
        ("t < 0.5 ? u/(1 - t) : -u", 1, 2, 2 * np.exp(-1.5)),
        ("exp(-((t - 333 - 2*x)/0.05)^2)", 0, 1000, 0.05 * np.pi**0.5),
    ],
)
def test_no_step_leaps_over_what_lies_between_its_ends(halowave, scheme, rate, start, end, exact):
    run = halowave.run(problem(f"u' = {rate}", 2, f"initial.u = {start}; time.end = {end}; time.scheme = {scheme}"))
    assert run["u"][-1] == pytest.approx(exact, abs=0.005)


def test_a_step_that_is_unstable_for_a_while_fails_the_run(halowave):
    more = f"{ROUGH}; time.end = 0.1; time.scheme = euler; time.step = 4e-4"
    text = problem("u' = (0.04 < t < 0.043 ? 6 : 1)*laplace(u)", 32, more)
    assert "has become unstable" in halowave.refuse(text, status=1)


def test_a_run_that_crawls_fails_instead(halowave):
    text = problem("u' = 1e-3*laplace(u) - sqrt(u)", 50, "initial.u = 1 + x; time.end = 4")
    assert "No step is short enough" in halowave.refuse(text, status=1)
    assert halowave.run(text, "equations.u'=1e-3*laplace(u) - sqrt(max(u, 0))")["u"][-1] == pytest.approx(0, abs=2e-3)


def test_steps_stay_finite_when_nothing_limits_them_any_more(halowave):
    assert halowave.run(problem("u' = -max(u, 0) - 1", 2, "initial.u = 1; time.steps = 100")).result["time"] < 1000


@pytest.mark.parametrize("source", [1e-3, 1e-2])
def test_single_precision_does_not_lose_a_change_in_silence(halowave, source):
    text = problem(f"u' = 0.01*laplace(u) + {source}", 100, "grid.precision = single; initial.u = 300; time.end = 100")
    assert "has lost the changes in u" in halowave.refuse(text, status=1)
    assert halowave.run(text, "initial.u=0")["u"][-1] == pytest.approx(100 * source, rel=1e-3)
    assert (halowave.run(text, "equations.u'=0.01*laplace(u)", "grid.order=8")["u"] == 300).all()


@pytest.mark.parametrize("rate", ["3*u", "2*u*(1 - u)"])
def test_a_field_that_has_died_away_grows_back_as_it_should(halowave, rate):
    run = halowave.run(problem(f"u' = 0.01*laplace(u) + sign(t - 10)*{rate}", 50, "initial.u = 0.5; time.end = 20"))
    assert run["u"][-1] == pytest.approx(0.5, abs=2e-3)


def test_a_narrow_range_of_a_field_is_not_stepped_over(halowave):
    run = halowave.run(problem("u' = 1; w' = 5.5 < u < 5.501", 2, "time.end = 10"))
    assert run["w"][-1] == pytest.approx(0.001, rel=0.01)
