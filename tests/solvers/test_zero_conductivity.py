"""Parts of the body that no heat crosses, however they are given."""

from itertools import cycle

import numpy as np
import pytest
from heat_problems import SCHEMES, centres, faces, refuse, solve, until
from PIL import Image

ENDS = "boundary.xmin = fixed 1; boundary.xmax = fixed 0"
EQUAL, GRADED = "grid.cells = 12 9", "grid.x = 1:12:3; grid.y = 1:9"
GRIDS = pytest.mark.parametrize("grid", [EQUAL, GRADED], ids=["equal", "graded"])
# A pore right through, a dead end from xmin, and an isolated one.
PORES = np.zeros((9, 12), np.uint8)
PORES[1], PORES[4, :7], PORES[7, 4:8] = 1, 1, 1
SHAPE = "1/9 < y < 2/9 or (4/9 < y < 5/9 and x < {end}) or (7/9 < y < 8/9 and {low} < x < {high})"
WAYS = {
    "tif": "material.conductivity = pores.tif",
    "npy": "material.conductivity = pores.npy",
    "expression of a map": "maps.pores = maps.h5:/pores; material.conductivity = pores == 0 ? 0 : 1",
    "map and y": "maps.pores = pores.npy; material.conductivity = pores*(y < 0.5 ? 1 : 1 + y)",
    "region of a map": "maps.pores = pores.tif; region.solid.where = not pores; region.solid.conductivity = 0",
    "map in a region": "material.conductivity = 0; region.all.where = y < 0.9; region.all.conductivity = pores.npy",
    "expression": f"material.conductivity = {SHAPE}",
    "region": f"material.conductivity = 0; region.pores.where = {SHAPE}; region.pores.conductivity = 1",
}


@pytest.fixture(autouse=True)
def maps(halowave):
    halowave.write_maps(pores=PORES)
    np.save(halowave.folder / "pores.npy", PORES)
    Image.fromarray(PORES[::-1]).save(halowave.folder / "pores.tif")


@pytest.mark.parametrize(("way", "grid"), [*zip(WAYS, cycle([EQUAL, GRADED])), ("tif", GRADED), ("region", EQUAL)])
def test_dead_ends_and_isolated_pores_carry_nothing(halowave, grid, way):
    edges = faces("1:12:3" if ":" in grid else "1:12")
    given = WAYS[way].format(end=edges[7], low=edges[4], high=edges[8])
    run = solve(
        halowave,
        f"{grid}; {given}; initial.u = 5 + x; output.fields = flux",
        "probes.open = 0.3 0.12; probes.dead = 0.1 0.555; probes.solid = 0.3 0.33",
        ENDS,
    )
    u, kept = run["u"][0], 5 + centres(run)[0]
    kept[1], kept[4, :7], kept[7, 4:8] = 1 - run["x"], 1, 5 + (edges[4] + edges[8]) / 2
    assert u == pytest.approx(kept, abs=1e-6)
    assert run.result["balance"]["xmin"] == pytest.approx(1 / 9, rel=1e-6)
    assert run.result["probes"] == pytest.approx({"open": 0.7, "dead": 1, "solid": 5.3}, abs=1e-6)
    assert run["flux_x"][0] == pytest.approx(np.outer(np.arange(9) == 1, np.ones(12)), abs=1e-6)


@GRIDS
@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_leaves_the_solid_as_it_was(halowave, grid, scheme):
    run = solve(halowave, grid, WAYS["expression of a map"], "initial.u = 0.5", ENDS, until(3, scheme, 300))
    expected = np.full(PORES.shape, 0.5)
    expected[1], expected[4, :7] = 1 - run["x"], 1
    assert run["u"][-1] == pytest.approx(expected, abs=1e-3)
    assert (run["u"][-1][PORES == 0] == 0.5).all() and abs(run.result["balance"]["error"]) < 1e-7


@GRIDS
@pytest.mark.parametrize(
    "law", ["pores*(1 + u)", "pores == 0 ? 0 : 1 + u", "max(pores*u + pores, 0)", "pores^(1 + u)*(1 + u)"]
)
def test_a_law_in_u_leaves_the_zeros_of_a_map_alone(halowave, grid, law):
    given = f"{grid}; maps.pores = pores.npy; material.conductivity = {law}; initial.u = 5 + x"
    run = solve(halowave, given, "boundary.xmin = fixed 1; boundary.xmax = fixed 0; boundary.ymax = convection 3 0")
    edges, kept = faces("1:12:3" if ":" in grid else "1:12"), 5 + centres(run)[0]
    kept[1], kept[4, :7], kept[7, 4:8] = np.sqrt(4 - 3 * run["x"]) - 1, 1, 5 + (edges[4] + edges[8]) / 2
    assert run["u"][0] == pytest.approx(kept, abs=1e-6 if grid == EQUAL else 2e-3)
    assert (run["u"][0][PORES == 0] == kept[PORES == 0]).all()
    assert run.result["balance"]["xmin"] == pytest.approx(1.5 / 9, rel=1e-6 if grid == EQUAL else 2e-3)
    assert "net inflow" in refuse(halowave, given, ENDS, "material.source = pores == 0")


@pytest.mark.parametrize("solid", [0, 1e-12])
def test_a_law_on_a_random_scan_gives_kirchhoffs_transform_of_the_linear_field(halowave, solid):
    scan = np.where(np.random.default_rng(3).random((30, 48)) < 0.25, solid, 1.0)
    np.save(halowave.folder / "scan.npy", scan)
    given = "grid.cells = 48 30; maps.scan = scan.npy"
    linear = solve(halowave, given, "material.conductivity = scan; boundary.xmin = fixed 1.5; boundary.xmax = fixed 0")
    potential, flow = linear["u"][0], linear.result["balance"]["xmin"]
    run = solve(halowave, given, "material.conductivity = scan*(1 + u)", ENDS)
    assert run["u"][0] == pytest.approx(np.sqrt(1 + 2 * potential) - 1, abs=1e-5)
    assert run.result["balance"]["xmin"] == pytest.approx(flow, rel=1e-6)


@pytest.mark.parametrize("wall", ["convection 100 500", "flux 100*(500 - u)", "fixed 500"])
def test_a_law_that_conducts_in_a_narrow_range_is_the_same_times_a_map_of_ones(halowave, wall):
    np.save(halowave.folder / "ones.npy", np.ones(8))
    given = f"grid.cells = 8; boundary.xmin = {wall}; {until(0.1, 'adaptive')}"
    law = "material.conductivity = max(0, 1 - abs(u - 500)/100)"
    plain = solve(halowave, given, law)["u"][-1]
    assert plain[0] > 400
    assert solve(halowave, given, "maps.ones = ones.npy", f"{law}*ones")["u"][-1] == pytest.approx(plain, abs=0.5)


@pytest.mark.parametrize("wall", ["fixed 20", "convection 5 20"])
def test_a_switch_that_stays_off_keeps_its_cells_and_those_behind_it(halowave, wall):
    switch = "region.switch.where = 0.25 < x < 0.5 or x > 0.75; region.switch.conductivity = max(u - 500, 0)"
    run = solve(
        halowave, f"grid.cells = 12; initial.u = 7 + x; boundary.xmin = fixed 100; boundary.xmax = {wall}", switch
    )
    kept = 7 + run["x"]
    kept[:3], kept[6:9] = 100, 7.625
    assert run["u"][0] == pytest.approx(kept, abs=1e-5)


def test_a_conductor_settles_beside_a_switch_that_stays_off(halowave):
    run = solve(
        halowave,
        "grid.cells = 48 30; material.conductivity = y < 1/3 ? u : max(u - 500, 0); initial.u = 7",
        "boundary.xmin = fixed 100; boundary.xmax = fixed 20",
    )
    assert run["u"][0][:10] == pytest.approx(np.tile(np.sqrt(10000 - 9600 * run["x"]), (10, 1)), abs=1e-4)
    assert (run["u"][0][10:] == 7).all()


def test_a_front_enters_a_map_whose_law_starts_at_zero(halowave):
    given = "maps.pores = pores.npy; material.conductivity = pores*u"
    u = solve(halowave, EQUAL, given, "boundary.xmin = fixed 1")["u"][0]
    assert u[1] == pytest.approx(1, abs=1e-6) and not u[PORES == 0].any() and not u[7].any()


@pytest.mark.parametrize(
    "sink",
    [
        "material.source = left*(2 - u)",
        "boundary.ymax = flux left*(2 - u)",
        "boundary.ymax = flux (x < 0.5)*(2 - u)",
        "boundary.ymax = convection left*(1 + u*u) 2",
    ],
)
def test_a_part_that_a_law_in_u_does_not_reach_keeps_its_mean(halowave, sink):
    np.save(halowave.folder / "left.npy", np.tile(np.arange(12.0) < 6, (9, 1)).astype(float))
    named = "maps.left = left.npy" if "left" in sink else ""
    u = solve(halowave, EQUAL, BARRIER, named, "initial.u = x*x + 3*y", sink)["u"][0]
    assert u[:, :6] == pytest.approx(2) and u[:, 6:] == pytest.approx(7 / 12 + 1.5, abs=1e-3)


@GRIDS
def test_a_round_insulator_is_the_limit_of_poor_ones(halowave, grid):
    flows = [
        solve(
            halowave, grid, f"region.a.where = hypot(x - 0.5, y - 0.5) < 0.3; region.a.conductivity = {k}", ENDS
        ).result["balance"]["xmin"]
        for k in (0, 1e-9)
    ]
    assert flows[0] == pytest.approx(flows[1], rel=1e-6)


BARRIER = "region.barrier.box = 0.5 0.5001 0 1; region.barrier.conductivity = 0"


@pytest.mark.parametrize("geometry", ["cartesian", "cylindrical"])
def test_floating_parts_keep_their_own_means(halowave, geometry):
    grid = f"grid.geometry = {geometry}; grid.x = 0.5:5:3 0.5:6:0.2; grid.y = 1:4:5"
    run = solve(halowave, grid, BARRIER, "initial.u = x + 3*y")
    x, y = centres(run)
    volumes = np.outer(
        np.diff(faces("1:4:5")), np.diff(faces("0.5:5:3 0.5:6:0.2") ** (1 + (geometry == "cylindrical")))
    )
    for part in (x < 0.5, x > 0.5):
        assert run["u"][0][part] == pytest.approx(np.average((x + 3 * y)[part], weights=volumes[part]), abs=1e-4)


@pytest.mark.parametrize("grid", ["grid.cells = 10 4", "grid.x = 0.9:9:2 0.1:1; grid.y = 1:4"])
def test_a_source_where_nothing_conducts_has_no_steady_state(halowave, grid):
    message = refuse(halowave, grid, "material.conductivity = x < 0.9; material.source = 1; boundary.xmin = fixed 0")
    assert "at x = 0.95, y = 0.125 touches no fixed or convective wall" in message


@pytest.mark.parametrize("grid", ["grid.cells = 4 4", "grid.x = 0.25:1 0.75:5:2; grid.y = 1:4"])
@pytest.mark.parametrize("flux", ["1", "1 + y"])
def test_a_flux_where_nothing_conducts_has_no_steady_state(halowave, grid, flux):
    body = f"{grid}; material.conductivity = x > 0.25 or y > 0.5; boundary.xmax = fixed 0"
    message = refuse(halowave, body, f"boundary.xmin = flux {flux}")
    assert "at x = 0.125, y = 0.125 touches no fixed or convective wall" in message
    balance = solve(halowave, body, "boundary.xmin = flux y > 0.5").result["balance"]
    assert (balance["xmin"], balance["xmax"]) == pytest.approx((0.5, -0.5))


@GRIDS
def test_a_floating_part_must_balance_by_itself(halowave, grid):
    lines = (
        grid,
        BARRIER,
        "boundary.xmin = fixed 0; initial.u = 3; probes.right = mean u in right; region.right.where = x > 0.5001",
    )
    message = refuse(halowave, *lines, "boundary.xmax = flux 1")
    assert "touches no fixed or convective wall" in message and "net inflow of 1 " in message
    assert "net inflow" in refuse(halowave, grid, WAYS["npy"], ENDS, "material.source = 1")
    result = solve(halowave, *lines, "boundary.xmax = flux y - 0.5").result
    assert result["probes"]["right"] == pytest.approx(3, abs=0.2) and result["max"] > 3.01
