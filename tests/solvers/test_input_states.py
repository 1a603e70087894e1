"""Initial states, and what probes read in them and at the corners of materials."""

import numpy as np
import pytest

PLATE = """
[run]
solver = diffusion
[grid]
cells = 23 17
[time]
steps = 1
"""


def test_smooth_initial_state_is_taken_at_the_centres(halowave):
    y, x = np.meshgrid((np.arange(17) + 0.5) / 17, (np.arange(23) + 0.5) / 23, indexing="ij")
    u = halowave.run(PLATE, "initial.u=sin(3*x) * cos(2*y)")["u"][0]
    np.testing.assert_allclose(u, np.sin(3 * x) * np.cos(2 * y), rtol=0, atol=1e-14)


@pytest.mark.parametrize("contact", [0.3137, 0.01, 0.5])
def test_bodies_in_contact_settle_at_the_temperature_of_their_heat(halowave, contact):
    words = [f"initial.u=x < {contact} ? 900 : 20", f"material.capacity=x < {contact} ? 40 : 1"]
    run = halowave.run(PLATE, *words, "time.scheme=backward-euler", "time.step=1e3", "time.steps=5")
    settled = (900 * 40 * contact + 20 * (1 - contact)) / (40 * contact + 1 - contact)
    np.testing.assert_allclose(run["u"][-1], settled, rtol=1e-6)
    assert run["u"][0].min() == 20 and run["u"][0].max() <= 900


@pytest.mark.parametrize("scheme", ["explicit", "crank-nicolson"])
def test_probes_start_at_the_initial_state_except_on_a_fixed_wall(halowave, scheme):
    points = {"flux": (0, 0.4), "film": (1, 0.3), "corner": (1, 1), "near": (0.6, 0.001), "beside": (0.32, 0.7)}
    walls = ["boundary.xmin=flux 1e3", "boundary.xmax=convection 50 -7", "boundary.ymin=fixed 11"]
    probes = [f"probes.{name}={x} {y}" for name, (x, y) in (points | {"fixed": (0.6, 0)}).items()]
    state = "initial.u=(x < 0.31 ? 100 : 40) + sin(5*x + y)"
    run = halowave.run(PLATE, state, *walls, *probes, f"time.scheme={scheme}", "time.step=1e-4")
    expected = {name: (100 if x < 0.31 else 40) + np.sin(5 * x + y) for name, (x, y) in points.items()} | {"fixed": 11}
    for group in ("probes", "history"):
        assert {name: run[f"{group}/{name}"][0] for name in expected} == pytest.approx(expected, rel=1e-12)


def test_probe_is_second_order_where_four_materials_meet(halowave):
    # With conductivity a(x) b(y), and p' = 1/a and q' = 1/b, u = exp(p + q) needs the source -(b/a + a/b) u.
    a, b = "(x < 0.5 ? 1 : 5)", "(y < 0.5 ? 3 : 1)"
    exact = f"exp((x - 0.5)/{a} + (y - 0.5)/{b})"
    words = [f"material.conductivity={a} * {b}", f"material.source=-({b}/{a} + {a}/{b}) * {exact}"]
    words += [f"boundary.all=fixed {exact}", "probes.corner=0.5 0.5"]
    steady = "[run]\nsolver = diffusion\n[time]\nscheme = steady\n"
    runs = [halowave.run(steady, *words, f"grid.cells={cells} {cells}") for cells in (16, 32, 64)]
    errors = np.abs([run.result["probes"]["corner"] - 1 for run in runs])
    assert np.log2(errors[:-1] / errors[1:]) == pytest.approx([2, 2], abs=0.2)
