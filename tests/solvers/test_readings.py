"""Point probes, statistics, and the flux and peak fields, for a linear box and for any other problem."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from heat_problems import SCHEMES, centres, keys, refuse, solve, until

INPUTS = Path(__file__).with_name("inputs")
# A wall that is the same as the grid's own changes nothing, but the problem is no longer a linear box.
GENERAL = "region.everywhere.where = 1; region.everywhere.xmax = insulated"
GRADED = "grid.x = 0.4:4:3 0.6:5:0.5; grid.y = 1:6:4"
GRIDS = pytest.mark.parametrize("grid", ["grid.cells = 10 8", GRADED], ids=["equal", "graded"])


@pytest.mark.parametrize("cut", ["", "region.air.where = x > 0.77 or y < 0.13", "region.air.where = x + y > 1.7"])
def test_a_linear_field_is_read_exactly_anywhere(halowave, cut):
    points = [
        (0, 0.13),
        (0, 1),
        (0.01, 0.99),
        (0.4, 0.5),
        (0.77, 0.13),
        (0.77, 0.6),
        (0.75, 0.95),
        (0.3, 1),
        (0.5, 0.14),
    ]
    inflow = "convection 3 1 + x + 2*y + " + ("sqrt(0.5)" if "+" in cut else "(x > 0.769 and y > 0.131 ? 1 : -2)/3")
    result = solve(
        halowave,
        GRADED,
        "boundary.all = fixed 1 + x + 2*y; boundary.xmin = flux -1; boundary.ymax = convection 4 1.5 + x + 2*y",
        f"{cut}; region.air.outside = {inflow}" if cut else "",
        *(f"probes.p{number} = {x} {y}" for number, (x, y) in enumerate(points)),
    ).result
    expected = [1 + x + 2 * y for x, y in points]
    assert list(result["probes"].values()) == pytest.approx(expected, abs=0.03 if cut else 1e-6)


def test_probes_on_parts_of_a_wall(halowave):
    probes = solve(
        halowave,
        GRADED,
        "boundary.all = fixed y; boundary.ymin = flux -1; region.pad.box = 0.23 0.61 0 0.1",
        "region.pad.ymin = convection 2 -0.5; region.clamp.box = 0.8 1 0 0.1; region.clamp.ymin = fixed 0",
        *(
            f"probes.p{number} = {x} {y}"
            for number, (x, y) in enumerate([(0.23, 0), (0.4, 0), (0.62, 0.01), (0.8, 0), (0.9, 0.01)])
        ),
    ).result["probes"]
    assert list(probes.values()) == pytest.approx([0, 0, 0.01, 0, 0.01], abs=1e-6)


@pytest.mark.parametrize(
    "grid",
    [None, "x = 0.0015:4 0.0135:20 0.485:60:40\ny = 0.0015:3 0.0335:40 0.0015:4 0.005:12 0.006:12"],
    ids=["equal", "graded"],
)
def test_iso_10211_case_2_as_a_general_problem(halowave, grid):
    text = (INPUTS / "iso-10211-2.ini").read_text()
    result = halowave.run(
        text.replace("cells = 1000 95\nsize = 0.5 0.0475", grid) if grid else text, *keys(GENERAL)
    ).result
    temperatures = [value for _, value in sorted(result["probes"].items())]
    assert temperatures == pytest.approx([7.1, 0.8, 7.9, 6.3, 0.8, 16.4, 16.3, 16.8, 18.3], abs=0.1)
    assert result["balance"]["ymin"] == pytest.approx(9.5, abs=0.1)


@pytest.mark.parametrize("grid", ["cells = 20 20", "x = 0.5:7:0.3 0.5:9:3\ny = 1:17:2"])
def test_corner_of_a_good_conductor_as_a_general_problem(halowave, grid):
    text = (INPUTS / "corner.ini").read_text().replace("cells = 20 20", grid)
    probes = halowave.run(text, *keys(GENERAL.replace("insulated", "fixed 0"))).result["probes"]
    assert probes == pytest.approx({"corner": 100, "inside": 100, "edge": 100}, abs=0.05)


@pytest.mark.parametrize("law", ["100", "100 + 1e-9*u"])
def test_a_probe_at_an_interface_follows_both_conductivities(halowave, law):
    probes = solve(
        halowave,
        f"grid.x = 0.5:3 0.5:4; region.a.box = 0 0.5; region.a.conductivity = {law}; probes.at = 0.5; "
        f"probes.near = 0.53",
        "boundary.xmin = fixed 1; boundary.xmax = fixed 0",
        until(5, "backward-euler"),
    ).result["probes"]
    assert probes == pytest.approx({"at": 0.5 / 0.505, "near": 0.47 / 0.505}, abs=1e-6)


def test_a_flash_is_not_read_as_a_steady_gradient(halowave):
    """A deep body's surface rises by 2 q sqrt(t / (pi k c)) while the flux lasts."""
    peak = 2e7 * np.sqrt(1e-3 / (np.pi * 0.19 * 1.7e6))
    result = halowave.run(INPUTS / "flash.ini", "time.scheme=adaptive", "probes.front=0").result
    assert 0.8 * peak < result["extremes"]["front"][1] < 1.2 * peak and result["extremes"]["front"][0] >= 0
    assert result["probes"] == pytest.approx({"rear": 2.941176, "front": 2.941176}, rel=1e-3)
    text = (INPUTS / "flash.ini").read_text().replace("cells = 50\nsize = 2e-3", "x = 2e-3:80:300")
    result = halowave.run(text, "time.scheme=adaptive", "probes.front=0").result
    assert result["extremes"]["front"][1] == pytest.approx(peak, rel=5e-3)


@pytest.mark.parametrize("point", ["0.9 0.9", "0.81 0.8"])
def test_a_probe_outside_the_body_is_refused(halowave, point):
    air = "region.air.where = x + y > 1.6; region.air.outside = insulated"
    assert "lies outside the body" in refuse(halowave, "grid.cells = 9 9", air, f"probes.a = {point}")


@GRIDS
@pytest.mark.parametrize("scheme", ["steady", *SCHEMES])
def test_statistics_and_peaks_match_the_frames(halowave, grid, scheme):
    run = solve(
        halowave,
        f"{grid}; region.a.where = x < 0.4; boundary.xmin = fixed y; material.source = x; initial.u = sin(5*x + y)",
        "probes.most = max u; probes.least = min u*x - t; probes.mean = mean u; probes.total = total u^2",
        "probes.most_a = max u in a; probes.least_a = min u in a; probes.mean_a = mean u in a; "
        "probes.total_a = total u in a",
        "output.fields = peak; output.every = 1e-4",
        until(1e-3, scheme, 10),
    )
    u, x = run["u"], centres(run)[0]
    widths = [
        np.diff([0, *(2 * (-1) ** np.arange(len(at)) * np.cumsum((-1) ** np.arange(len(at)) * at))])
        for at in (run["y"], run["x"])
    ]
    volumes, inside = np.outer(*widths), x < 0.4
    expected = {
        "most": u.max(axis=(1, 2)),
        "least": (u * x).min(axis=(1, 2)) - run["time"],
        "mean": (u * volumes).sum(axis=(1, 2)),
        "total": (u * u * volumes).sum(axis=(1, 2)),
        "most_a": u[:, inside].max(axis=1),
        "least_a": u[:, inside].min(axis=1),
        "mean_a": u[:, inside] @ volumes[inside] / 0.4,
        "total_a": u[:, inside] @ volumes[inside],
    }
    for name, values in expected.items():
        assert run[f"probes/{name}"] == pytest.approx(values, abs=1e-12), name
    assert run["peak"] == pytest.approx(np.maximum.accumulate(u), abs=1e-4)


@GRIDS
@pytest.mark.parametrize("scheme", ["explicit", "crank-nicolson", "adaptive"])
def test_peaks_and_extremes_are_caught_between_frames(halowave, grid, scheme):
    run = solve(
        halowave,
        grid,
        "material.source = t < 0.05 ? 20 : -20; output.fields = peak; probes.mean = mean u",
        until(0.1, scheme),
    )
    assert run["peak"][-1] == pytest.approx(1) and run["u"][-1] == pytest.approx(0, abs=1e-6)
    assert run.result["extremes"]["mean"] == pytest.approx([0, 1], abs=1e-6)


@pytest.mark.parametrize(
    ("probe", "words"),
    [
        ("max", "needs an expression"),
        ("mean u in b", "no [region.b]"),
        ("max u in air", "outside the body"),
        ("min u in a", "has no cells"),
        ("total v", "v"),
    ],
)
def test_statistics_that_are_refused(halowave, probe, words):
    regions = "region.a.box = 0.6 0.7; region.air.box = 0.5 1; region.air.outside = insulated"
    assert words in refuse(halowave, "grid.cells = 8", regions, f"probes.p = {probe}")


@pytest.mark.parametrize(
    "grid",
    [
        "grid.cells = 6 5 4",
        "grid.cells = 1 40 3",
        "grid.x = 1:3:2; grid.y = 1:1; grid.z = 1:9:0.3",
        "grid.cells = 6 5 4; region.air.where = y > 0.73; region.air.outside = flux 4; boundary.xmax = flux 2; "
        "boundary.zmin = flux 6; boundary.zmax = flux -6",
    ],
)
def test_flux_of_a_linear_field(halowave, grid):
    run = solve(
        halowave,
        "material.conductivity = 2; output.fields = flux; boundary.all = fixed x + 2*y - 3*z",
        "boundary.xmin = flux -2; boundary.zmax = convection 4 x + 2*y - 3*z - 1.5",
        grid,
    )
    for name, flux in zip("xyz", [-2, -4, 6], strict=True):
        values = run[f"flux_{name}"]
        assert values[~np.isnan(run["u"])] == pytest.approx(flux, abs=1e-5), name


@pytest.mark.parametrize(("geometry", "dimensions"), [("cartesian", 1), ("cylindrical", 2), ("spherical", 3)])
def test_flux_from_an_even_source(halowave, geometry, dimensions):
    run = solve(
        halowave,
        f"grid.geometry = {geometry}; grid.x = 1:9:2; material.source = 6; boundary.xmax = fixed 0; "
        f"output.fields = flux",
    )
    assert run["flux_x"][0] == pytest.approx(6 * run["x"] / dimensions, abs=1e-6)


def test_flux_in_a_disc(halowave):
    run = solve(
        halowave,
        "grid.cells = 30 30; grid.size = 2.3 2.3; grid.origin = -1.13 -1.17; material.source = 2; output.fields = flux",
        "region.air.where = hypot(x, y) > 1; region.air.outside = convection 2 0",
    )
    x, y = centres(run)
    errors = np.hypot(run["flux_x"][0] - x, run["flux_y"][0] - y)
    print(f"\nflux in a disc: {errors[np.hypot(x, y) < 0.9].max():.2g} inside, {np.nanmax(errors):.2g} in cut cells")
    assert errors[np.hypot(x, y) < 0.9].max() < 0.01 and np.nanmax(errors) < 0.15


@pytest.mark.parametrize("general", ["", GENERAL])
def test_flux_of_a_decaying_wave_in_each_frame(halowave, general):
    run = solve(
        halowave,
        general,
        "grid.cells = 50; initial.u = cos(pi*x); output.fields = flux; output.every = 0.01",
        until(0.02, "explicit"),
    )
    assert run["flux_x"] == pytest.approx(
        np.outer(np.exp(-(np.pi**2) * run["time"]), np.pi * np.sin(np.pi * run["x"])), abs=3e-3
    )


def test_label_and_units_are_attributes(halowave):
    run = solve(
        halowave,
        "grid.x = 1:4:2; output.label = température <core>; output.units = °C; output.length_units = m; "
        "output.fields = peak",
    )
    with h5py.File(run.path) as file:
        found = [
            file[name].attrs[key]
            for name, key in [("u", "long_name"), ("u", "units"), ("peak", "units"), ("x", "units")]
        ]
    assert [text.decode() if isinstance(text, bytes) else text for text in found] == [
        "température <core>",
        "°C",
        "°C",
        "m",
    ]


@pytest.mark.parametrize("grid", ["grid.cells = 10", "grid.x = 1:10:2"])
def test_a_region_inside_a_cell_is_read_on_its_own_side_of_an_insulator(halowave, grid):
    start = 0.53
    probes = solve(
        halowave,
        f"{grid}; region.die.box = {start} {start + 0.004}; region.die.power = 1; region.die.conductivity = 100",
        f"region.glue.box = {start + 0.004} {start + 0.005}; region.glue.conductivity = 1e-5",
        "boundary.xmax = fixed 0; probes.most = max u in die; probes.mean = mean u in die",
    ).result["probes"]
    assert list(probes.values()) == pytest.approx([101 - start] * 2, rel=2e-3)


@pytest.mark.parametrize("wall", ["fixed 0", "convection 1e6*(1+x) 0"])
def test_a_probe_where_an_outline_touches_a_face_of_its_cell(halowave, wall):
    probes = solve(
        halowave,
        f"grid.cells = 20 20; region.air.where = hypot(x, y) > 0.9; region.air.outside = {wall}",
        "material.source = 4; probes.centre = 0 0; probes.top = 0 0.9",
    ).result["probes"]
    assert probes == pytest.approx({"centre": 0.81, "top": 0}, abs=2e-3)


def test_a_hole_that_the_cells_do_not_resolve_carries_no_reading_past_its_wall(halowave):
    probes = solve(
        halowave,
        "grid.cells = 1 2 2; boundary.zmin = fixed 2; probes.p = 0.2 0 0.6; region.hole.outside = convection 1e5 1",
        "region.hole.where = (x - 0.3)^2 + (y - 0.035)^2 + (z - 0.975)^2 < 0.2^2",
    ).result["probes"]
    assert 1 - 1e-9 <= probes["p"] <= 2
