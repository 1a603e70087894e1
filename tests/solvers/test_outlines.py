"""Bodies that regions cut out of the grid. Run with -s to see the orders."""

import numpy as np
import pytest
from heat_problems import centres, order, quenched, refuse, solve, until

ENDS = "boundary.xmin = fixed 1; boundary.xmax = fixed 0"


def ball(dimensions, cells):
    """A unit disc, off the grid's centre; or an eighth of a unit ball."""
    if dimensions == 2:
        return (
            f"grid.cells = {cells} {cells}; grid.size = 2.3 2.3; grid.origin = -1.13 -1.17; "
            f"region.air.where = hypot(x, y) > 1"
        )
    return f"grid.cells = {f'{cells // 2} ' * 3}; grid.size = 1.15 1.15 1.15; region.air.where = x^2 + y^2 + z^2 > 1"


def converge(name, errors, least_order, most_error):
    print(f"\n{name}: {' '.join(f'{error:.2g}' for error in errors)}, order {order(errors, 4):.2f}")
    assert order(errors, 4) > least_order and errors[-1] < most_error


@pytest.mark.parametrize(("dimensions", "biot"), [(2, 0.1), (2, 5), (2, np.inf), (3, 0.1), (3, 1000)])
def test_quenched_disc_and_ball_follow_their_series(halowave, dimensions, biot):
    wall = "fixed 0" if np.isinf(biot) else f"convection {biot} 0"
    errors = []
    for cells in (12, 48):
        run = solve(
            halowave,
            ball(dimensions, cells),
            f"region.air.outside = {wall}; initial.u = 1",
            until(0.1, "adaptive"),
            "time.accuracy = 1e-5",
        )
        radii = np.sqrt(sum(axis**2 for axis in centres(run)))
        inside = radii < 1 - 2.3 / cells
        errors.append(np.abs(run["u"][-1][inside] - quenched(dimensions, biot, 0.1, radii[inside])).max())
        assert abs(run.result["balance"]["error"]) < 1e-9
    converge(f"{dimensions}D, Biot {biot}", errors, 1.6, 3e-3)


@pytest.mark.parametrize("wall", ["fixed 1", "flux 2", "convection 3 1"])
def test_annulus(halowave, wall):
    resistance, area = np.log(1 / 0.4) / 2 / np.pi, 2 * np.pi * 0.4
    flow = {"fixed 1": 1 / resistance, "flux 2": 2 * area, "convection 3 1": 1 / (resistance + 1 / 3 / area)}[wall]
    errors = []
    for cells in (20, 80):
        result = solve(
            halowave,
            ball(2, cells),
            f"region.air.outside = fixed 0; region.bore.where = hypot(x, y) < 0.4; region.bore.outside = {wall}",
            "probes.wall = 0.24 0.32; probes.middle = -0.7 0; probes.rim = 0.6 -0.8",
        ).result
        expected = flow * np.log([1 / 0.4, 1 / 0.7, 1]) / 2 / np.pi
        errors.append(
            max(abs(result["balance"]["bore"] / flow - 1), *np.abs(list(result["probes"].values()) - expected))
        )
    converge(f"annulus, {wall}", errors, 1.4, 2e-3)


@pytest.mark.parametrize(("dimensions", "area"), [(2, 2 * np.pi), (3, np.pi / 2)])
def test_a_flux_enters_over_the_true_area(halowave, dimensions, area):
    result = solve(
        halowave, ball(dimensions, 14), "region.air.outside = flux 3*t; probes.volume = total 1", until(1, "adaptive")
    ).result
    assert [result["balance"]["air"], result["balance"]["stored"]] == pytest.approx([1.5 * area] * 2, rel=1e-4)
    assert result["probes"]["volume"] == pytest.approx(area / dimensions, rel=1e-4)


def test_a_ball_cut_from_a_cylindrical_grid(halowave):
    result = solve(
        halowave,
        "grid.geometry = cylindrical; grid.x = 1.1:20:0.5; grid.y = 2.2:40; grid.origin = 0 -1.1; material.source = 6",
        "region.air.where = hypot(x, y) > 1; region.air.outside = convection 4 0; probes.centre = 0 0; "
        "probes.pole = 0 1",
    ).result
    assert result["balance"]["air"] == pytest.approx(-8 * np.pi, rel=1e-5)
    assert result["probes"] == pytest.approx({"centre": 1.5, "pole": 0.5}, abs=2e-3)


@pytest.mark.parametrize(
    ("lines", "heat"),
    [
        (
            "region.air.where = x > 0.53 or y > 0.77; region.air.outside = flux exp(-(y - 0.72)^2/0.005^2)",
            np.sqrt(np.pi) * 0.005,
        ),
        (
            "grid.geometry = cylindrical; region.air.where = y > 0.77; region.air.outside = flux exp(-x^2/0.02^2)",
            np.pi * 0.02**2,
        ),
    ],
)
def test_a_narrow_spot_on_a_flat_outline_keeps_its_total(halowave, lines, heat):
    assert solve(halowave, "grid.cells = 10 10; boundary.ymin = fixed 0", lines).result["balance"][
        "air"
    ] == pytest.approx(heat, rel=1e-4)


@pytest.mark.parametrize("width", [0.1, 0.01, 0.0005])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_narrow_spot_on_a_round_outline_keeps_its_total(halowave, dimensions, width):
    """The beam runs along x, and meets the surface where that is x of the way out."""
    across = "(y - 0.5)^2" + " + (z - 0.4)^2" * (dimensions - 2)
    beam = f"region.air.outside = flux (x > 0)*exp(-({across})/{width}^2)"
    heat = solve(halowave, ball(dimensions, 24), beam, until(1, "backward-euler", 1)).result["balance"]["air"]
    y, z = np.meshgrid(*[width * np.linspace(-3.5, 3.5, 71)] * 2)
    x = np.sqrt(np.maximum(1 - (0.5 + y) ** 2 - (0.4 + z) ** 2 * (dimensions - 2), 0.01))
    weights = np.exp(-(y**2 + z**2) / width**2)
    assert heat == pytest.approx(
        (np.pi * width**2) ** ((dimensions - 1) / 2) * np.average(1 / x, weights=weights),
        rel=0.02 if width == 0.1 else 0.08,
    )


def strip(width, slope):
    return f"grid.cells = 20 20; region.air.where = abs(y - 0.23 - {slope}*x) > {width / 2 * np.hypot(1, slope)}"


@pytest.mark.parametrize("width", [0.005, 0.03])
def test_a_slanted_bar_has_its_resistance(halowave, width):
    balance = solve(halowave, strip(width, 0.5), "region.air.outside = insulated", ENDS).result["balance"]
    assert balance["xmin"] == pytest.approx(width / np.hypot(1, 0.5), rel=1e-4)


@pytest.mark.parametrize("slope", [0, 0.5])
@pytest.mark.parametrize("width", [0.005, 0.2])
def test_a_fin_may_be_slanted_and_thinner_than_a_cell(halowave, width, slope):
    result = solve(
        halowave, strip(width, slope), "region.air.outside = convection 0.01 0; boundary.xmin = fixed 1"
    ).result
    m = np.sqrt(2 * 0.01 / width)
    assert result["balance"]["xmin"] == pytest.approx(width * m * np.tanh(m * np.hypot(1, slope)), rel=6e-3)


@pytest.mark.parametrize("layer", [0.512, 0.5495])
def test_a_thin_layer_is_not_bypassed_through_cut_cells(halowave, layer):
    balance = solve(
        halowave,
        f"grid.cells = 10 10; region.glue.box = {layer} {layer + 0.001} 0 1; region.glue.conductivity = 1e-5",
        "region.air.where = y > 0.53; region.air.outside = insulated",
        ENDS,
    ).result["balance"]
    assert balance["xmin"] == pytest.approx(0.53 / (0.999 + 100), rel=1e-6)


@pytest.mark.parametrize("end", [0.5005, 0.57])
@pytest.mark.parametrize(("wall", "film"), [("fixed 0", 0), ("convection 2 0", 0.5)])
def test_a_coat_on_an_outline_is_exact(halowave, end, wall, film):
    result = solve(
        halowave,
        f"grid.cells = 10; boundary.xmin = fixed 1; region.coat.box = {end - 0.001} 1; region.coat.conductivity = 1e-3",
        f"region.air.box = {end} 1; region.air.outside = {wall}; probes.surface = {end}; probes.under = {end - 0.002}",
    ).result
    flow = 1 / (end - 0.001 + 1 + film)
    assert result["balance"]["xmin"] == pytest.approx(flow, rel=1e-5)
    assert result["probes"] == pytest.approx({"surface": flow * film, "under": 1 - flow * (end - 0.002)}, abs=1e-4)


def test_a_thin_coat_on_a_round_pipe(halowave):
    balance = solve(
        halowave,
        "region.coat.where = hypot(x, y) > 0.99; region.coat.conductivity = 0.01",
        ball(2, 40),
        "region.air.outside = convection 10 0; region.bore.where = hypot(x, y) < 0.4; region.bore.outside = fixed 1",
    ).result["balance"]
    assert balance["bore"] == pytest.approx(2 * np.pi / (np.log(0.99 / 0.4) - 100 * np.log(0.99) + 0.1), rel=0.04)


def test_a_slanted_wall_of_a_body_that_conducts_by_axis(halowave):
    """u = x + y, so the flux along the normal (0.6, 0.8) is 0.6 + 5 * 0.8."""
    run = solve(
        halowave,
        "grid.cells = 16 16; material.conductivity_y = 5; boundary.all = fixed x + y",
        "region.air.where = 0.6*x + 0.8*y > 0.9; region.air.outside = convection 2 x + y + 4.6/2",
    )
    assert (
        np.nanmax(np.abs(run["u"][0] - sum(centres(run)))[0.6 * centres(run)[0] + 0.8 * centres(run)[1] < 0.85]) < 5e-3
    )


@pytest.mark.parametrize("scheme", ["steady", "explicit", "adaptive"])
def test_cells_outside_are_nan_and_count_in_nothing(halowave, scheme):
    run = solve(
        halowave,
        "grid.cells = 10 4; initial.u = 7; region.air.box = 0.53 1 0 1; region.air.outside = convection 1 7",
        "output.fields = flux peak; probes.least = min u; probes.most = max -u; probes.mean = mean u; "
        "probes.all = total u",
        until(0.1, scheme, 2),
    )
    for name in ("u", "peak", "flux_x", "flux_y"):
        assert (np.isnan(run[name]) == (run["x"] > 0.6)).all(), name
    assert run.result["probes"] == pytest.approx({"least": 7, "most": -7, "mean": 7, "all": 7 * 0.53})
    assert [run.result[name] for name in ("min", "max", "mean")] == pytest.approx([7, 7, 7])


@pytest.mark.parametrize("scheme", ["steady", "explicit", "adaptive"])
def test_expressions_need_no_value_outside_the_body(halowave, scheme):
    result = solve(
        halowave,
        ball(2, 16),
        "parameters.depth = sqrt(1.001 - x^2 - y^2); region.air.outside = convection (1 + depth) depth",
        "material.conductivity = depth + u*u*depth; material.capacity = depth; "
        "material.source = depth + sin(u*depth)/9",
        "initial.u = depth; probes.dome = total depth; probes.top = max u*depth; probes.rim = 1 0",
        until(0.01, scheme, 2),
    ).result
    assert result["probes"]["dome"] == pytest.approx(2 * np.pi / 3, rel=0.02)
    assert None not in result["probes"].values() and abs(result["balance"]["error"]) < 1e-6


def test_a_walls_value_is_needed_only_where_the_body_meets_it(halowave):
    balance = solve(
        halowave,
        "grid.cells = 8 8; region.air.where = y > 0.53; region.air.outside = insulated",
        "boundary.xmin = fixed sqrt(0.53 - y); boundary.xmax = flux sqrt(0.53 - y)",
    ).result["balance"]
    assert balance["xmax"] == pytest.approx(2 / 3 * 0.53**1.5, rel=2e-4)


def test_a_cut_cell_starts_with_the_mean_of_the_bodys_part(halowave):
    run = solve(
        halowave,
        "grid.cells = 10; initial.u = x < 0.56 ? 0 : x < 0.57 ? 7 : 1000; region.air.box = 0.57 1; "
        "region.air.outside = insulated",
        until(0, "explicit"),
    )
    assert run["u"][0, 5] == pytest.approx(1)


def test_a_later_region_is_body_again(halowave):
    balance = solve(
        halowave,
        "grid.cells = 10 10; region.air.box = 0.2 0.8 0 1; region.air.outside = insulated; region.air.conductivity = 1",
        "region.bridge.box = 0 1 0.33 0.58; region.rest.where = abs(y - 0.455) > 0.125 and abs(x - 0.5) > 0.3; "
        "region.rest.outside = insulated",
        ENDS,
    ).result["balance"]
    assert balance["xmin"] == pytest.approx(0.25)


def test_an_outline_may_cross_a_periodic_wall(halowave):
    def heat(centre):
        hole = (
            f"region.hole.where = hypot(mod(x - {centre} + 0.5, 1) - 0.5, y - 0.5) < 0.23; "
            f"region.hole.outside = fixed 1"
        )
        return solve(
            halowave,
            "grid.cells = 20 20; boundary.all = periodic; boundary.ymin = fixed 0; boundary.ymax = insulated",
            hole,
        ).result["balance"]["hole"]

    assert heat(0.01) == pytest.approx(heat(0.51), rel=1e-4)


@pytest.mark.parametrize("wall", ["insulated", "convection 1e6*(1+x) 0", "fixed 0"])
@pytest.mark.parametrize("shape", ["x > 0.5 + 1e-7", "hypot(x, y) > 0.7*sqrt(2) + 1e-4"])
def test_slivers_do_not_shorten_explicit_steps_much(halowave, wall, shape):
    result = solve(
        halowave,
        f"grid.cells = 20 20; initial.u = 1; region.air.where = {shape}; region.air.outside = {wall}",
        until(0.05, "explicit"),
    ).result
    print(f"\n{wall}, {shape}: {result['step'] / (0.05**2 / 4):.2f} of a whole cell's limit")
    assert result["step"] > (0.25 if wall == "insulated" else 0.04) * 0.05**2 / 4
    assert -1e-9 <= result["min"] <= result["max"] <= 1 + 1e-9


@pytest.mark.parametrize(
    "shape",
    [
        "0.52 < x < 0.54",
        "abs(x - 0.3 - 0.4*y) < 0.01",
        "abs(x - 0.1 - 0.8*y) < 0.036",
        "abs(hypot(x, y - 0.5) - 0.7) < 1e-3",
    ],
)
def test_a_slot_inside_a_cell_is_refused_and_its_remedy_works(halowave, shape):
    lines = f"grid.cells = 20 20; region.slot.where = {shape}", ENDS
    assert "leaves a gap of" in refuse(halowave, *lines, "region.slot.outside = insulated")
    assert solve(halowave, *lines, "region.slot.conductivity = 0").result["balance"]["xmin"] == pytest.approx(
        0, abs=1e-9
    )


@pytest.mark.parametrize("radius", [0.005, 0.03])
def test_a_hole_may_be_smaller_than_a_cell(halowave, radius):
    hole = f"region.pipe.where = hypot(x - 0.525, y - 0.525) < {radius}; region.pipe.outside = flux 1"
    assert solve(halowave, "grid.cells = 20 20", hole, ENDS).result["balance"]["pipe"] == pytest.approx(
        2 * np.pi * radius, rel=1e-3
    )


@pytest.mark.parametrize("cells", [1, 4])
def test_an_outline_on_a_periodic_wall_has_its_area(halowave, cells):
    air = "region.air.where = y > 0.3; region.air.outside = flux 1"
    balance = solve(halowave, f"grid.cells = 10 {cells}; boundary.all = periodic", air, ENDS).result["balance"]
    assert balance["air"] == pytest.approx(2)


def test_a_steady_state_of_zero_is_found_from_any_start(halowave):
    run = solve(halowave, ball(3, 20), "region.air.outside = convection 1 0; initial.u = x")
    assert np.nanmax(np.abs(run["u"])) < 1e-20


def test_a_probe_on_a_fixed_outline_gives_its_value(halowave):
    lines = "region.air.outside = fixed 90 + y; material.source = 50; probes.a = 1 0; probes.b = 0.6 0.8"
    assert solve(halowave, ball(2, 9), lines).result["probes"] == pytest.approx({"a": 90, "b": 90.8})
