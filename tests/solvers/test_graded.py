"""Graded, cylindrical and spherical grids, and conductivity by axis. Run with -s to see the orders."""

import json
import os
import subprocess
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from heat_problems import SCHEMES, centres, faces, order, refuse, solve, until

AXES = ["0.4:{0}:3 0.6:{0}:0.25", "0.7:{1}:0.2", "0.3:{0} 0.5:{0}:4"]


def graded(dimensions, cells):
    return "; ".join(
        f"grid.{name} = {axis.format(cells, 2 * cells)}" for name, axis in zip("xyz"[:dimensions], AXES, strict=False)
    )


def manufactured(dimensions, power=0, by_axis=False):
    """u = cos(2x) exp(y) cos(z + 1), where the conductivity is (1 + x^2) times a number for each axis. Its expression,
    and the keys that make it the steady state. `power` is that of the radius in an area."""
    others = "".join(["*exp(y)", "*cos(z + 1)"][: dimensions - 1])
    u, slope, k = f"cos(2*x){others}", f"(-2*sin(2*x){others})", "(1 + x*x)"
    ky, kz = (3, 0.5) if by_axis else (1, 1)
    across = [0, ky, ky - kz][dimensions - 1]
    source = f"-({k}*({across} - 4)*{u} + (2*x + {power}*{k}/x)*{slope})"
    lines = [f"material.conductivity = {k}; material.source = {source}; boundary.all = fixed {u}"]
    lines += [f"boundary.xmax = convection 3 {u} + {k}*{slope}/3"]
    if dimensions > 1:
        lines += [f"boundary.ymax = flux {ky}*{k}*{u}"]
    if by_axis:
        lines += [
            f"material.conductivity_{name} = {value}*{k}" for name, value in [("y", ky), ("z", kz)][: dimensions - 1]
        ]
    return u, lines


@pytest.mark.parametrize(
    ("geometry", "dimensions", "inner", "by_axis"),
    [
        ("cartesian", 1, 0, False),
        ("cartesian", 2, 0, False),
        ("cartesian", 3, 0, True),
        ("cylindrical", 1, 0, False),
        ("cylindrical", 2, 0, True),
        ("cylindrical", 2, 0.3, False),
        ("spherical", 1, 0, False),
        ("spherical", 1, 0.3, False),
    ],
)
def test_manufactured_solution_converges_at_second_order(halowave, geometry, dimensions, inner, by_axis):
    u, lines = manufactured(dimensions, ["cartesian", "cylindrical", "spherical"].index(geometry), by_axis)
    lines += [f"grid.geometry = {geometry}; grid.origin = {inner}{' 0' * (dimensions - 1)}"]
    errors = []
    for cells in (8, 16) if dimensions == 3 else (16, 32):
        run = solve(halowave, graded(dimensions, cells), *lines)
        exact = eval(u, {"cos": np.cos, "exp": np.exp, **dict(zip("xyz", centres(run), strict=False))})
        errors.append(np.sqrt(np.mean((run["u"][0] - exact) ** 2)))
    print(f"\n{geometry} {run.result['cells']} from {inner}, {by_axis=}: {errors[-1]:.2g}, order {order(errors):.2f}")
    assert order(errors) > 1.85 and errors[-1] < 5e-3


@pytest.mark.parametrize(("axis", "others"), [(0, "1:3:2"), (1, "1:1"), (2, "1:1"), (2, "1:3:2")])
def test_layers_are_exact_however_thin_and_along_any_axis(halowave, axis, others):
    layers = [(0.2, 0.2004, 1e-3), (0.31, 0.62, 40), (0.62, 0.621, 0.01), (0.9995, 1, 2e-3)]
    name, points = "xyz"[axis], [0, 0.19, 0.2002, 0.21, 0.5, 0.6205, 0.63, 0.999, 1]

    def resistance(to):
        return 1 / 5 + to + sum((min(high, to) - low) * (1 / k - 1) for low, high, k in layers if to > low)

    lines = [f"grid.{each} = {'0.4:3:3 0.6:4:0.3' if each == name else others}" for each in "xyz"]
    for number, (low, high, k) in enumerate(layers):
        lines += [
            f"region.r{number}.box = {'0 1 ' * axis}{low} {high}{' 0 1' * (2 - axis)}; "
            f"region.r{number}.conductivity = {k}"
        ]
    lines += [f"probes.p{number} = {'0.3 ' * axis}{at}{' 0.3' * (2 - axis)}" for number, at in enumerate(points)]
    result = solve(halowave, *lines, f"boundary.{name}min = convection 5 0; boundary.{name}max = convection 2 1").result
    flow = 1 / (resistance(1) + 1 / 2)
    assert result["balance"][f"{name}max"] == pytest.approx(flow, rel=1e-6)
    assert list(result["probes"].values()) == pytest.approx([flow * resistance(at) for at in points], abs=1e-5)


@pytest.mark.parametrize(
    ("geometry", "resistance"),
    [("cylindrical", lambda a, b: np.log(b / a) / 2 / np.pi), ("spherical", lambda a, b: (1 / a - 1 / b) / 4 / np.pi)],
)
def test_lagged_pipe_and_shell(halowave, geometry, resistance):
    balance = solve(
        halowave,
        f"grid.geometry = {geometry}; grid.x = 0.4005:20:1.5 0.5995:20:1.5; grid.origin = 0.5; "
        f"boundary.all = fixed 0; boundary.xmin = fixed 1",
        "region.foil.box = 0.9 0.901; region.foil.conductivity = 1e-3",
    ).result["balance"]
    assert 1 / balance["xmin"] == pytest.approx(resistance(0.5, 1.5) + 999 * resistance(0.9, 0.901), rel=1e-3)


GRADED = "grid.x = 1:7:4; grid.y = 0.5:3 0.5:4:0.3"
CYLINDER = f"grid.geometry = cylindrical; {GRADED}"
SPHERE = "grid.geometry = spherical; grid.x = 1:9:3"
SPOT = "exp(-((x - {})^2 + (y - 0.6)^2)/0.01^2)/(pi*0.01^2)"
TOTALS = {
    "spot": (GRADED, "material.source = " + SPOT.format(0.37), 0.1),
    "moving spot": (GRADED, "material.source = " + SPOT.format("0.2 - 5*t"), 0.1),
    "moving ring": (CYLINDER, "material.source = " + SPOT.format("0.2 - 5*t"), 0.1 * 2 * np.pi * 0.45),
    "point in a sphere": (SPHERE, "material.source = exp(-x^2/0.01^2)/(pi^1.5*0.01^3)*(0.03 < t < 0.0301)", 1e-4),
    "pulse on a sphere": (SPHERE, "boundary.xmax = flux 1e4*(0.03 < t < 0.0301)", 4 * np.pi),
    "beam on a cylinder": (CYLINDER, "boundary.ymax = flux exp(-x^2/0.01^2)/(pi*0.01^2)", 0.1),
    "band along a cylinder": (CYLINDER, "boundary.xmax = flux abs(y - 0.2 - 5*t) < 0.005", 0.1 * 0.01 * 2 * np.pi),
}


@pytest.mark.parametrize(("case", "scheme"), [*zip(TOTALS, cycle(SCHEMES[:3])), *zip(TOTALS, cycle(SCHEMES[3:]))])
def test_narrow_inputs_keep_their_totals(halowave, case, scheme):
    grid, given, heat = TOTALS[case]
    result = solve(halowave, grid, given, "probes.heat = total u", until(0.1, scheme, 5)).result
    assert [result["balance"]["stored"], result["probes"]["heat"]] == pytest.approx([heat, heat], rel=1e-3)
    assert abs(result["balance"]["error"]) < 1e-6 * heat


@pytest.mark.parametrize(
    ("grid", "initial", "heat"),
    [
        (SPHERE, "x < 0.03", 4 / 3 * np.pi * 0.03**3),
        (SPHERE, "exp(-x^2/0.01^2)", np.pi**1.5 * 0.01**3),
        (CYLINDER, "exp(-(x^2 + (y - 0.6)^2)/0.01^2)", np.pi**1.5 * 0.01**3),
        (GRADED, SPOT.format(0.37), 1),
    ],
)
def test_a_small_hot_core_starts_with_its_heat(halowave, grid, initial, heat):
    run = solve(halowave, grid, f"initial.u = {initial}; probes.heat = total u", until(0.01, "explicit"))
    assert run["probes/heat"] == pytest.approx([heat, heat], rel=1e-3)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_wave_decays_round_a_graded_periodic_axis(halowave, scheme):
    run = solve(
        halowave,
        "grid.x = 1:1; grid.y = 0.4:20:2 0.6:30; boundary.all = periodic; initial.u = sin(2*pi*y + 1)",
        "probes.low = 0.5 0; probes.high = 0.5 1",
        until(0.01, scheme, 50),
    )
    decay = np.exp(-4 * np.pi**2 * 0.01)
    assert run["u"][-1, :, 0] == pytest.approx(decay * np.sin(2 * np.pi * run["y"] + 1), abs=3e-3)
    assert list(run.result["probes"].values()) == pytest.approx([decay * np.sin(1)] * 2, abs=3e-3)
    assert run.result["mean"] == pytest.approx(run["u"][0, :, 0] @ np.diff(faces("0.4:20:2 0.6:30")), abs=1e-9)


def test_one_cell_across_a_rod_loses_heat_through_its_side(halowave):
    balance = solve(
        halowave,
        "grid.geometry = cylindrical; grid.x = 0.01:1; grid.y = 1:60:4",
        "boundary.xmax = convection 0.02 0; boundary.ymin = fixed 1",
    ).result["balance"]
    assert balance["ymin"] == pytest.approx(np.pi * 0.01**2 * 2 * np.tanh(2), rel=1e-3)


RAMP = (
    "grid.x = 1:3:4 2:2; grid.y = 1:4:0.1; grid.z = 3:2; grid.origin = -1 2 0",
    "initial.u = x + 10*y + 100*z",
    until(1e-3, "explicit"),
)


def test_coordinates_are_the_cells_midpoints(halowave):
    run = solve(halowave, *RAMP)
    assert run.result["cells"] == [5, 4, 2]
    for name, edges in zip("xyz", [faces("1:3:4 2:2", -1), faces("1:4:0.1", 2), faces("3:2")], strict=True):
        assert run[name] == pytest.approx((edges[1:] + edges[:-1]) / 2, abs=1e-14)
    x, y, z = centres(run)
    assert run["u"][0] == pytest.approx(x + 10 * y + 100 * z, abs=1e-12)


def test_vtk_shows_the_true_coordinates(halowave):
    python = os.environ.get("HALOWAVE_TEST_VTK_PYTHON")
    if not python:
        pytest.skip("HALOWAVE_TEST_VTK_PYTHON does not name a Python with a current VTK")
    command = [python, Path(__file__).with_name("read_with_vtk.py"), solve(halowave, *RAMP).path]
    x, y, z, u = np.transpose(json.loads(subprocess.check_output(command, timeout=120))[0][0]["points"])
    assert len(u) == 40 and u == pytest.approx(x + 10 * y + 100 * z, abs=1e-4)


def test_an_earlier_output_starts_a_run_on_its_own_grid_only(halowave):
    first = solve(halowave, *RAMP)
    again = f"initial.u = {first.path}:/u"
    assert np.array_equal(solve(halowave, RAMP[0], again, RAMP[2])["u"][0], first["u"][-1])
    assert "coordinates" in refuse(halowave, RAMP[0].replace("1:3:4", "1:3:2"), again, RAMP[2])


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("grid.x = 1:4; grid.cells = 4", "conflicts with grid.x"),
        ("grid.y = 1:4", "needs grid.x too"),
        ("grid.x = 1:4 2", "segment 2 has no colon"),
        ("grid.x = 1:2.5", "whole number of cells"),
        ("grid.x = 0:4", "length greater than 0"),
        ("grid.x = 1:4:0", "ratio from"),
        ("grid.x = 1:1:2", "only one cell"),
        ("grid.x = 1:1e8", "limit of 1e7"),
        ("grid.x = 1:2 1e-14:2", "too thin"),
        ("grid.cells = 4 4; grid.geometry = spherical", "takes one axis"),
        ("grid.cells = 4 4 4; grid.geometry = cylindrical", "one or two axes"),
        ("grid.cells = 4; grid.geometry = spherical; grid.origin = -1", "below 0"),
        ("grid.cells = 4; grid.geometry = spherical; boundary.xmin = fixed 1", "radius 0"),
        ("grid.cells = 4; grid.geometry = cylindrical; boundary.all = periodic", "not periodic"),
        ("grid.cells = 4 4; grid.geometry = cylindrical; material.conductivity_z = 2", "axis is y"),
    ],
)
def test_refusals(halowave, lines, words):
    assert words in refuse(halowave, lines)
