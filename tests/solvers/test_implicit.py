"""Implicit and steady diffusion against known answers. docs/verification.md lists the figures."""

import numpy as np
import pytest

BASE = "[run]\nsolver = diffusion\n[tuning]\nthreads = 1\n"
STEADY = BASE + "[time]\nscheme = steady\n"


def test_flux_wall_gives_the_known_value(halowave):
    walls = ["boundary.xmin=flux 2", "boundary.xmax=fixed 0"]
    run = halowave.run(STEADY, "grid.cells=11", "material.conductivity=4", *walls, "probes.wall=0")
    assert run.result["probes"]["wall"] == pytest.approx(0.5, abs=1e-12)
    assert run.result["balance"] == pytest.approx({"stored": 0, "source": 0, "xmin": 2, "xmax": -2, "error": 0})
    assert (run.result["steps"], run.result["iterations"], run["u"].shape) == (0, 1, (1, 11))


@pytest.mark.parametrize("cells", ["2", "14", "100002", "38 23", "14 5 7"])
def test_two_layers_pass_the_series_flux(halowave, cells):
    words = ["material.conductivity=x < 0.5 ? 1 : 1000", "boundary.xmin=fixed 1", "boundary.xmax=fixed 0"]
    balance = halowave.run(STEADY, f"grid.cells={cells}", *words).result["balance"]
    assert [balance["xmin"], -balance["xmax"]] == pytest.approx([1.998002] * 2, abs=1e-6)


@pytest.mark.parametrize("cells", ["62", "62 47"])
def test_a_wall_on_a_far_better_conductor_does_not_hide_the_rest(halowave, cells):
    words = ["material.conductivity=x < 0.5 ? 1e6 : 1", "boundary.xmin=fixed 301", "boundary.xmax=fixed 300"]
    run = halowave.run(STEADY, f"grid.cells={cells}", *words)
    flux, x = 2 / (1 + 1e-6), run["x"]
    assert np.abs(run["u"][0] - np.where(x < 0.5, 301 - flux * x / 1e6, 300 + flux * (1 - x))).max() < 1e-5
    assert run.result["balance"]["xmin"] == pytest.approx(flux, rel=1e-4)


@pytest.mark.parametrize("scheme", ["steady", "backward-euler"])
@pytest.mark.parametrize("cells", ["999", "99 23"])
def test_flows_finer_than_the_rounding_of_u_are_right(halowave, cells, scheme):
    words = [f"grid.cells={cells}", "material.conductivity=abs(x - 0.5) < 1/6 ? 1 : 1e6", "initial.u=300.5"]
    words += ["boundary.xmin=fixed 301", "boundary.xmax=fixed 300", "time.step=1e9", "time.steps=1"]
    balance = halowave.run(BASE, *words, f"time.scheme={scheme}", "time.tolerance=1e-10", "-n", 2).result["balance"]
    heat = 3 / (1 + 2e-6) * (1 if scheme == "steady" else 1e9)
    assert [balance["xmin"], -balance["xmax"]] == pytest.approx([heat] * 2, rel=1e-8)
    assert abs(balance["error"]) < 1e-10 * heat


def test_kelvins_lose_no_accuracy(halowave):
    def solve(zero):
        walls = [f"boundary.xmin=fixed {zero} + y", f"boundary.ymax=convection 3 {zero} + 2"]
        return halowave.run(STEADY, "grid.cells=53 47", "material.source=x", *walls)["u"] - zero

    assert np.abs(solve(273.15) - solve(0)).max() < 2e-8


def test_a_run_that_has_settled_reports_a_small_residual(halowave):
    words = ["grid.cells=23 19", "boundary.xmin=fixed 300 + y", "time.step=1e4", "time.steps=8"]
    assert 0 < halowave.run(BASE, *words, "time.scheme=backward-euler").result["residual"] <= 1e-8


def test_nafems_t3(halowave):
    assert halowave.run(halowave.runs / "nafems-t3.ini").result["probes"]["target"] == pytest.approx(36.603, abs=5e-4)


def test_nafems_t4(halowave):
    plate = ["grid.cells=96 160", "grid.size=0.6 1", "material.conductivity=52", "probes.e=0.6 0.2"]
    walls = ["boundary.all=convection 750 0", "boundary.xmin=insulated", "boundary.ymin=fixed 100"]
    assert halowave.run(STEADY, *plate, *walls).result["probes"]["e"] == pytest.approx(18.25, abs=0.01)


def test_chip_sheds_its_power_and_warms_up_towards_that_state(halowave):
    words = [halowave.runs / "chip.ini", "grid.cells=150 40", "-t", 1]
    steady = halowave.run(*words).result
    assert steady["balance"]["source"] == pytest.approx(0.010 * 40e4 + 0.002 * 200e4)
    assert -steady["balance"]["ymax"] == pytest.approx(steady["balance"]["source"], rel=0.01)
    core = halowave.run(*words, "time.scheme=crank-nicolson")["probes/core"]
    assert np.all(np.diff(core) > 0)
    assert core[-1] == pytest.approx(steady["probes"]["core"], abs=0.5)


def manufactured(dimensions, kind):
    """Words for -div(k grad u) = source, with u a product of sines and k = 2 + cos(2 pi x)/2; and the exact u."""
    axes = "xyz"[:dimensions]
    wave, phase = {"periodic": (2 * np.pi, 1), "insulated": (np.pi, np.pi / 2)}.get(kind, (2, 1))
    factors = {axis: f"sin({wave}*{axis} + {phase})" for axis in axes}
    u, k = "*".join(factors.values()), "(2 + cos(2*pi*x)/2)"
    slope = {axis: u.replace(factors[axis], f"{wave}*cos({wave}*{axis} + {phase})") for axis in axes}
    words = [f"material.conductivity={k}", f"initial.u={u}"]
    source = f"{dimensions * wave**2}*{k}*{u} + pi*sin(2*pi*x)*{slope['x']}"
    for axis in axes:
        for end, sign in (("min", "-"), ("max", "")):
            inflow = f"({sign}{k}*{slope[axis]})"
            value = {"fixed": u, "flux": inflow, "convection": f"3 {u} + {inflow}/3"}
            side = "fixed" if (kind, axis + end) == ("flux", "xmin") else kind
            words.append(f"boundary.{axis}{end}={side} {value.get(side, '')}")
    return [*words, f"material.source={source}"], lambda *at: np.prod([np.sin(wave * a + phase) for a in at], axis=0)


def space_errors(halowave, dimensions, kind):
    words, exact = manufactured(dimensions, kind)
    for cells in (17, 34):
        run = halowave.run(STEADY, f"grid.cells={f'{cells} ' * dimensions}", *words)
        yield np.abs(run["u"][0].T - exact(*np.meshgrid(*[run["x"]] * dimensions, indexing="ij"))).max()


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("kind", ["fixed", "flux", "convection", "periodic", "insulated"])
def test_second_order_in_space(halowave, kind, dimensions):
    coarse, fine = space_errors(halowave, dimensions, kind)
    print(f"errors {coarse:.2e} and {fine:.2e}: order {np.log2(coarse / fine):.2f}")
    assert np.log2(coarse / fine) == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize(("scheme", "order"), [("backward-euler", 1), ("crank-nicolson", 2)])
def test_order_in_time_with_moving_walls_and_source(halowave, scheme, order):
    # Finite volumes are exact for a u that is linear in space, so all the error is the scheme's.
    u = "(1 + x + 2*y)*sin(3*t + 1)"
    words = ["grid.cells=13 11", f"initial.u={u}", "material.source=3*(1 + x + 2*y)*cos(3*t + 1)", "time.end=1"]
    words += [f"boundary.all=fixed {u}", "boundary.xmax=flux sin(3*t + 1)"]
    words += [f"boundary.ymax=convection 4 {u} + sin(3*t + 1)/2", f"time.scheme={scheme}"]
    errors = []
    for steps in (40, 80, 160):
        run = halowave.run(BASE, *words, f"time.step=1/{steps}")
        errors.append(np.abs(run["u"][-1] - (1 + run["x"] + 2 * run["y"][:, None]) * np.sin(4)).max())
    print("errors", errors, "orders", -np.diff(np.log2(errors)))
    np.testing.assert_allclose(-np.diff(np.log2(errors)), order, atol=0.1)


def test_crank_nicolson_keeps_its_order_beside_a_moving_wall_on_a_fine_grid(halowave):
    words = ["grid.cells=2000", "initial.u=(1 + x)*sin(1)", "material.source=3*(1 + x)*cos(3*t + 1)", "time.end=1"]
    words += ["boundary.all=fixed (1 + x)*sin(3*t + 1)", "time.scheme=crank-nicolson", "time.tolerance=1e-12"]
    runs = [halowave.run(BASE, *words, f"time.step=1/{steps}") for steps in (20, 40, 80)]
    errors = [np.abs(run["u"][-1] - (1 + run["x"]) * np.sin(4)).max() for run in runs]
    np.testing.assert_allclose(-np.diff(np.log2(errors)), 2, atol=0.1)


def test_crank_nicolson_neither_rings_nor_loses_its_order_on_a_jump(halowave):
    words = ["grid.cells=400", "initial.u=x < 0.5", "time.scheme=crank-nicolson", "time.end=0.04"]
    runs = [halowave.run(BASE, *words, f"time.step=0.04/{n}", f"output.every=0.04/{n}") for n in (8, 16, 32, 512)]
    u = runs[0]["u"]  # its step is 1600 times the explicit limit
    assert -1e-12 <= u.min() and u.max() <= 1 + 1e-12
    assert np.diff(u, axis=1).max() < 1e-12
    assert np.diff(u[:, 199]).max() < 0
    errors = [np.abs(run["u"][-1] - runs[-1]["u"][-1]).max() for run in runs[:-1]]
    print("errors", errors, "orders", -np.diff(np.log2(errors)))
    np.testing.assert_allclose(-np.diff(np.log2(errors)), 2, atol=0.15)


@pytest.mark.parametrize("cells", ["29", "29 17", "7 9 5"])
def test_only_flux_faces(halowave, cells):
    words = [f"grid.cells={cells}", "initial.u=10*x", "boundary.xmin=flux 2", "material.capacity=1 + x"]
    message = halowave.refuse(STEADY, *words, "boundary.xmax=flux -1.5")
    assert "no solution exists" in message and "net inflow of 0.5 " in message
    run = halowave.run(STEADY, *words, "boundary.xmax=flux -2", "-n", 2)
    assert run.result["mean"] == pytest.approx(5, abs=1e-13)
    assert np.abs(run["u"][0] - (6 - 2 * run["x"])).max() < 1e-7


@pytest.mark.parametrize("step", [1e3, 1e9, 1e30])
@pytest.mark.parametrize(
    "words", [["grid.cells=41"], ["grid.cells=41 23"], ["grid.cells=41 23", "material.conductivity=y < 0.4 ? 1e6 : 1"]]
)
def test_a_huge_step_keeps_a_sealed_bodys_heat(halowave, words, step):
    run = halowave.run(BASE, *words, "initial.u=x", "time.scheme=backward-euler", f"time.step={step}", "time.steps=2")
    assert run.result["mean"] == pytest.approx(0.5, abs=1e-13)
    assert np.abs(run["u"][-1] - 0.5).max() < 1e-7


def test_a_tiny_step_still_moves_the_field(halowave):
    words = ["grid.cells=19 13", "initial.u=300", "material.source=1", "time.step=1e-9", "time.steps=10"]
    assert halowave.run(BASE, *words, "time.scheme=backward-euler").result["min"] - 300 == pytest.approx(1e-8, rel=1e-3)


@pytest.mark.parametrize("scheme", ["steady", "crank-nicolson"])
@pytest.mark.parametrize(("cells", "pattern"), [("31", "(1 + x)"), ("31 17", "1"), ("31 17", "(x < y ? 1 : 1e4)")])
def test_units_do_not_matter(halowave, scheme, cells, pattern):
    def solve(material, degree):
        words = [f"material.{key}={material}*{pattern}" for key in ("conductivity", "capacity")]
        words += [f"boundary.xmin=convection 3*{material} 2*{degree}", f"material.source={material}*{degree}"]
        words += [f"time.scheme={scheme}", "time.step=0.01", "time.steps=4"]
        return halowave.run(BASE, f"grid.cells={cells}", *words)["u"][-1] / degree

    plain = solve(1, 1)
    for material, degree in [(1e-20, 1), (1e20, 1e200), (1, 1e-200)]:
        np.testing.assert_allclose(solve(material, degree), plain, rtol=1e-8)


def test_subnormals_are_flushed(halowave):
    words = ["grid.cells=2001", "initial.u=x < 0.001", "time.scheme=backward-euler", "time.step=1e-7", "time.steps=1"]
    u = halowave.run(BASE, *words)["u"][-1]
    assert not np.any((u != 0) & (np.abs(u) < np.finfo(float).tiny))


@pytest.mark.parametrize("scheme", ["steady", "backward-euler"])
@pytest.mark.parametrize("cells", ["53", "53 31"])
def test_a_solve_that_cannot_converge_says_why(halowave, scheme, cells):
    words = [f"grid.cells={cells}", "material.source=sin(x)", "boundary.all=fixed 0", "time.step=1", "time.end=1"]
    message = halowave.refuse(BASE, *words, f"time.scheme={scheme}", "time.tolerance=1e-30", "-n", 2, status=1)
    for words in ("did not converge", "relative residual is", "time.tolerance = 1e-30", "rounding"):
        assert words in message


@pytest.mark.parametrize(
    ("words", "status", "expected"),
    [
        (["time.scheme=crank-nicolson", "time.end=1"], 2, "time.step = auto suits only the explicit scheme"),
        (["boundary.xmax=fixed t"], 2, "boundary.xmax = fixed t uses t"),
        (["material.source=x*t"], 2, "material.source = x*t uses t"),
        (["time.tolerance=1"], 2, "less than 1"),
        (["boundary.xmax=fixed sqrt(y - 0.5)"], 2, "is NaN at x = 1"),
        (["boundary.xmax=fixed 1e308"], 1, "range of doubles"),
        (
            [
                "boundary.all=fixed 0",
                "material.source=x",
                "material.conductivity=hypot(x - 0.5, y - 0.5) < 0.3 ? 1e60 : 1",
            ],
            1,
            "Lower the material's",
        ),
    ],
)
def test_bad_input_is_named(halowave, words, status, expected):
    assert expected in halowave.refuse(STEADY, "grid.cells=13 11", *words, status=status)
