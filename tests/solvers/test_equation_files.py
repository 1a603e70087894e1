"""Run files of equations: their mistakes, their outputs, restarts, and the same bits on any workers."""

import h5py
import numpy as np
import pytest
from equation_runs import problem
from stopped_runs import RESUME, stop

HEAT = "u' = laplace(u)"


@pytest.mark.parametrize(
    "equations, more, words",
    [
        (
            "u' = 2*lapalce(u)",
            "",
            "character 3 ('lapalce(u)'), 'lapalce' is unknown. The nearest known name is laplace",
        ),
        ("u' = -prye; prey' = 1", "", "The nearest known name is prey"),
        ("u' = div(u)", "", "laplace, diffuse, advect, delta"),
        ("u' = dz(u)", "", "the grid is 2D"),
        ("u' = u[1,0]", "", "offsets belong in [updates]"),
        ("u = u", "", "has no derivative in time"),
        ("T' = 1", "", "taken by the variable t"),
        ("u' = 1; U'' = 1", "", "a second equation"),
        ("u' = u'", "", "its own equation"),
        ("u' = diffuse(u)", "", "takes 2 arguments"),
        ("u' = diffuse(u, 0.1)", "", "the conductivity first"),
        ("u' = dxy(u)", "", "dx(dy(u))"),
        ("u' = -dx(v); v' = -dx(u)", "boundary.all = closed", "give the velocity fixed 0"),
        ("u' = laplace(u) - u", "boundary.all = closed gradient 1", "has no effect"),
        ("u' = u*dx(u)", "boundary.all = closed", "not the divergence of a flow"),
        ("u' = u*laplace(v); v' = 1", "boundary.u.all = closed; boundary.v.all = fixed 1", "not the divergence"),
        ("u' = 1e307*laplace(u)", "", "overflow"),
        ("u' = -u^2", "initial.u = 1e-22; grid.precision = single", "cannot hold the products"),
        ("u' = diffuse(x - 0.5, u)", "", "changes its sign"),
        ("u' = delta(0.5)", "", "takes 2 coordinates"),
        ("u' = delta(x, y)", "", "the source's position"),
        ("u' = delta(2, 0)", "", "outside the grid"),
        ("u' = dx(laplace(laplace(laplace(laplace(u)))))", "", "a derivative of order 8"),
        ("; ".join(f"u{n}' = 1" for n in range(17)), "", "limit of 16 fields"),
        ("u' = " + "+".join(f"{n}*u" for n in range(2, 1500)), "", "limit of 4000 operations"),
        ("u' = " + "+".join(f"sin({n}*t*u)*hypot(x, y + {n})" for n in range(40)), "", "read 32 arrays"),
        (HEAT, "parameters.dx = 1", "taken by the operator dx"),
        (HEAT, "parameters.unused = laplace(v)", "'v' is unknown"),
        (HEAT, "initial.uu = 1", "The nearest field is u"),
        (HEAT, "initial.u' = 1", "cannot be given"),
        (HEAT, "initial.u = sqrt(0.9 - x)", "is nan at x = 0.95"),
        (HEAT, "initial.u = 1e-42; grid.precision = single", "cannot hold"),
        (HEAT, "boundary.xmin = periodic", "both faces of every field"),
        (HEAT, "boundary.u.left = fixed 0", "names no face"),
        (HEAT, "boundary.all = fixed u", "cannot use the field"),
        (HEAT, "boundary.all = absorbing 4", "not a count of cells"),
        (HEAT, "boundary.all = absorbing 0.2; initial.u = 1 + x", "needs the level"),
        ("u' = 1", "boundary.all = absorbing 0.2", "nothing to absorb"),
        (HEAT, "probes.a = from 0 0 to 1 1", "count N"),
        (HEAT + "; v' = 1", "probes.a = 0.5 0.5", "'u at X Y'"),
        (HEAT, "grid.geometry = cylindrical", "equations are cartesian"),
        (HEAT, "grid.x = 1:10:2", "no graded grid"),
        (HEAT, "grid.order = 3", "2, 4, 6 or 8"),
        (HEAT, "time.scheme = leapfrog", "cannot step u"),
        ("u' = diffuse(f(t), u)", "tables.f = 0 1, 0.5 2", "past its last row"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named(halowave, equations, more, words):
    assert words in halowave.refuse(problem(equations, "10 10", f"time.end = 1; {more}"))


def test_typeset_primes_and_letter_case_make_no_difference(halowave):
    plain = halowave.run(problem("p'' = laplace(p)", 9, "initial.p' = x; time.end = 1"))
    for key, rate in ("p″", "p′"), ('p"', "P ’"):
        other = halowave.run(problem(f"{key} = LAPLACE(P)", 9, f"initial.{rate} = x; time.end = 1"))
        assert (other["p"] == plain["p"]).all()


def test_updates_run_in_order_and_read_their_walls(halowave):
    more = "initial.a = i; boundary.xmin = ghost 7 + t; boundary.xmax = fixed 1; time.end = 1; time.step = 0.5"
    run = halowave.run(problem("a = a[-1]; b = a[1] + step", 3, more, "updates"))
    assert list(run["a"][-1]) == [7.5, 7, 0] and list(run["b"][-1]) == [8, 1, 3]


COMMON = (
    "initial.u = sin(2*pi*x)*m; maps.m = maps.h5:/m; boundary.ymin = fixed x*sin(9*t); boundary.xmin = periodic; "
    "boundary.xmax = periodic; output.every = 0.04; output.fields = peak; probes.a = u at 0.3 0.01; "
    "probes.line = u from 0 0.2 to 1 0.9 count 4; probes.slope = total dx(u)^2"
)
REACTION = "u' = 0.1*diffuse(m*(1 + u^2), u) - v*u + (t < 0.05)*delta(0.4, 0.5); v' = u - laplace(laplace(v))/1e4"
WAVE = "u'' = m*(laplace(u) + sin(30*t)*delta(0.4, 0.5))"
KINDS = {
    "adaptive": problem(REACTION, "23 17", COMMON),
    "advection": problem("u' = -advect(u, m, u)", "23 17", COMMON),
    "euler": problem(REACTION, "23 17", f"{COMMON}; time.scheme = euler"),
    "rk4": problem(REACTION, "23 17", f"{COMMON}; time.scheme = rk4; time.step = 1e-3; grid.order = 4"),
    "leapfrog": problem(
        WAVE, "23 17", f"{COMMON}; grid.order = 8; grid.precision = single; boundary.ymax = absorbing 0.2"
    ),
    "pendulums": problem("u'' = laplace(u) - 900*sin(u) - u'", "23 17", COMMON),
    "updates": problem(
        "u = (u[1,0] + m[0,1]*u[-1,-2])/3; v = v + u", "23 17", f"{COMMON}; time.step = 1e-3", "updates"
    ),
}


def contents(path):
    found = {}
    with h5py.File(path) as file:
        for name in "time", "u", "probes/slope", "history/time", "history/a", "history/line", "history/slope":
            found[name] = file[name][()].tobytes()
        return {**found, "peak": file["peak" if "peak" in file else "u_peak"][()].tobytes()}


@pytest.mark.parametrize("kind", KINDS)
def test_workers_and_restarts_change_no_bit(halowave, kind):
    halowave.write_maps(m=0.5 + np.random.default_rng(1).random((17, 23)))
    text = KINDS[kind] + "[time]\nend = 0.1\n"
    whole = contents(halowave.run(text, "-t", 1, "tuning.compile=never").path)
    compiles = "always" if kind == "leapfrog" else "never"
    assert contents(halowave.run(text, "-n", 4, "-t", 2, "tuning.depth=2", f"tuning.compile={compiles}").path) == whole
    stop(halowave, text, times=2)
    halowave(*RESUME, "-n", 3)
    assert contents(halowave.folder / "out.h5") == whole


def test_a_resumed_run_has_the_bits_of_a_whole_one_where_a_wall_changes_the_limit(halowave):
    more = "boundary.xmin = fixed 1 + sin(30*t); time.scheme = euler; time.end = 0.2; output.every = 0.1"
    whole = halowave.run(problem("u' = diffuse(1 + u^2, u)", 20, more))
    stop(halowave, halowave.folder / "case.ini")
    halowave(*RESUME)
    with h5py.File(halowave.folder / "out.h5") as file:
        assert file["u"][()].tobytes() == whole["u"].tobytes()


def test_a_finished_run_goes_on_unless_its_problem_has_changed(halowave):
    more = "parameters.k = 9; initial.p = 1; time.end = 0.37; probes.p = 0.5"
    halowave.write(problem("p'' = -k*p", 2, more))
    halowave(*RESUME)
    assert "parameters.k" in halowave(*RESUME, "parameters.k=4", status=2).stderr
    assert "already behind" in halowave(*RESUME, "time.end=0.2", status=2).stderr
    halowave(*RESUME, "time.end=2", "output.every=0.7")
    with h5py.File(halowave.folder / "out.h5") as file:
        assert list(file["time"]) == [0, 0.37, 0.7, 1.4, 2]
        assert file["history/p"][()] == pytest.approx(np.cos(3 * file["history/time"][()]), abs=0.02)


@pytest.mark.parametrize(
    "more, times, steps",
    [
        ("time.end = 0.25; time.step = 0.1", [0, 0.25], 3),
        ("time.end = 0.5; time.step = 0.1; output.every = 0.25", [0, 0.25, 0.5], 6),
        ("time.steps = 5; time.step = 0.1; output.every = 0.2", [0, 0.2, 0.4, 0.5], 5),
        ("time.end = 200; time.step = 0.3333333; output.every = 1", range(201), 800),
        ("time.steps = 0", [0], 0),
        ("time.end = 0", [0], 0),
    ],
)
def test_frames_fall_at_their_times(halowave, more, times, steps):
    run = halowave.run(problem("u' = 1", 2, f"time.scheme = euler; probes.a = 0.5; {more}"))
    assert run["time"] == pytest.approx(list(times)) and run["u"][:, 0] == pytest.approx(list(times))
    assert run.result["steps"] == steps == len(run["history/a"]) - 1


@pytest.mark.parametrize(
    "name, words",
    [
        ("gray-scott", ["grid.cells=48 48", "time.end=300"]),
        ("cahn-hilliard", ["grid.cells=24 24", "time.end=50"]),
        ("plume", ["grid.cells=40 10"]),
        ("seismic", ["grid.cells=50 30"]),
    ],
)
def test_the_examples_run_and_are_drawn(halowave, name, words):
    run = halowave.run(halowave.runs / f"{name}.ini", *words)
    halowave("plot", run.path, "-o", "picture.png")
    assert (halowave.folder / "picture.png").stat().st_size > 10000
    assert len(halowave("table", run.path).stdout.splitlines()) == run.result["steps"] + 2
