"""Heat that is given in a cell with several materials reaches the right centres."""

import numpy as np
import pytest

ROD = "[run]\nsolver = diffusion\n[boundary]\nxmax = fixed 0\n[time]\nscheme = steady\ntolerance = 1e-11\n"


def layers(ends, values):
    return "".join(f"x < {end} ? {value} : " for end, value in zip(ends, values, strict=False)) + str(values[-1])


def exact(ends, conductivities, sources, x):
    """u at x in a rod that is insulated at 0 and held at 0 at 1."""
    edges = np.unique([0, *ends, *x, 1])
    layer, lengths = np.searchsorted(ends, edges[:-1], side="right"), np.diff(edges)
    flows = np.r_[0, np.cumsum(np.take(sources, layer) * lengths)]
    drops = (flows[1:] + flows[:-1]) / 2 * lengths / np.take(conductivities, layer)
    return np.interp(x, edges, np.r_[np.cumsum(drops[::-1])[::-1], 0])


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("sources", [(1, 0, 0), (1, 1, 1)], ids=["heater", "uniform"])
def test_a_thin_insulator_holds_back_all_the_heat_behind_it(halowave, seed, sources):
    dice = np.random.default_rng(seed)
    start = dice.uniform(0.2, 0.6)
    ends, conductivities = [start, start + 1e-4], [1, 1e-5, 1]
    source = "1" if all(sources) else layers(ends, sources)
    words = [f"material.conductivity={layers(ends, conductivities)}", f"material.source={source}"]
    run = halowave.run(ROD, f"grid.cells={dice.integers(10, 30)}", *words)
    expected = exact(ends, conductivities, sources, run["x"])
    assert run["u"][0] == pytest.approx(expected, abs=1e-3 * expected.max())
    assert run.result["balance"]["source"] == pytest.approx(np.diff([0, *ends, 1]) @ sources, rel=1e-9)


@pytest.mark.parametrize("cells", ["10", "13", "10 4", "3 10", "7 10 3"])
def test_a_sliver_of_heated_copper_does_not_heat_the_air_beside_it(halowave, cells):
    axis = "y" if cells in ("3 10", "7 10 3") else "x"
    words = [f"grid.cells={cells}", "boundary.xmax=insulated", f"boundary.{axis}max=fixed 0"]
    run = halowave.run(
        ROD, *words, f"material.conductivity={axis} < 0.37 ? 0.026 : 400", f"material.source={axis} > 0.37"
    )
    assert run.result["max"] == pytest.approx(0.63**2 / 2 / 400, rel=0.02)


@pytest.mark.parametrize("heat", ["material.source={}", "boundary.zmin=flux {}"])
def test_a_heated_post_in_air_is_no_hotter_at_its_edges_and_corners(halowave, heat):
    post = "(abs(x - 0.5) < 0.23 && abs(y - 0.5) < 0.14)"
    words = ["grid.cells=10 10 10", f"material.conductivity={post} ? 400 : 0.001", heat.format(post)]
    run = halowave.run(ROD, *words, "boundary.xmax=insulated", "boundary.zmax=fixed 0")
    assert run.result["max"] == pytest.approx((0.5 if "source" in heat else 0.95) / 400, rel=0.02)
    assert run.result["min"] > 0
    assert run.result["balance"]["zmax"] == pytest.approx(-0.46 * 0.28, rel=1e-6)


@pytest.mark.parametrize("cells", ["128 32", "37 13"])
def test_the_chip_has_no_false_hot_spot(halowave, cells):
    assert halowave.run(halowave.runs / "chip.ini", f"grid.cells={cells}").result["max"] == pytest.approx(93, abs=2)


@pytest.mark.parametrize("source", ["x < 0.37", "1", "1 - exp(-t)", "(x < 0.37)*(1 - exp(-t))", "x < 0.37 - exp(-t)"])
def test_a_source_that_changes_settles_where_the_steady_one_does(halowave, source):
    words = ["grid.cells=10", f"material.conductivity={layers([0.37, 0.371], [1, 1e-4, 1])}"]
    steady = halowave.run(ROD, *words, f"material.source={source.replace('exp(-t)', '0')}")
    run = halowave.run(
        ROD, *words, f"material.source={source}", "time.scheme=backward-euler", "time.step=9", "time.end=450"
    )
    assert run["u"][-1] == pytest.approx(steady["u"][0], rel=1e-6)


@pytest.mark.parametrize(
    "heat", ["material.source={}", "material.source={}*(x < 30*t + 0.5)", "boundary.ymin=flux {}*t"]
)
def test_same_bits_on_any_ranks_and_tiles(halowave, heat):
    disc = "(hypot(x - 0.5, y - 0.1) < 0.33)"
    words = ["grid.cells=23 17", f"material.conductivity={disc} ? 50 : 0.1", heat.format(disc)]
    words += ["time.scheme=explicit", "time.step=1e-5", "time.steps=6", "probes.edge=0.19 0"]
    alone = halowave.run(ROD, *words, "-t", 1)
    for workers in (["-n", 6], ["-n", 2, "-t", 2, "tuning.tile=8 3", "tuning.depth=3"]):
        run = halowave.run(ROD, *words, *workers)
        assert (run["u"].tobytes(), run.result) == (alone["u"].tobytes(), alone.result)


POST = "(abs(x - 0.5) < 0.23 && abs(y - 0.5) < 0.14)"


def test_a_heated_post_in_air_warms_evenly(halowave):
    words = [f"material.conductivity={POST} ? 400 : 1e-4", f"material.capacity={POST} ? 1000 : 1"]
    words += [f"material.source={POST}", "time.scheme=backward-euler", "time.step=0.1", "time.end=1"]
    result = halowave.run(ROD, "grid.cells=10 10", *words).result
    assert result["max"] == pytest.approx(1e-3, rel=0.01)


@pytest.mark.parametrize("scheme", ["time.scheme=explicit", "time.scheme=backward-euler"])
def test_a_hot_post_starts_with_its_true_heat(halowave, scheme):
    words = [f"material.conductivity={POST} ? 400 : 1", f"material.capacity={POST} ? 10 : 1", f"initial.u={POST}"]
    words += [scheme, "time.end=20", "boundary.xmax=insulated"] + ["time.step=0.5"] * ("euler" in scheme)
    result = halowave.run(ROD, "grid.cells=10 10", *words).result
    heat = 10 * 0.46 * 0.28
    assert [result["min"], result["max"]] == pytest.approx([heat / (heat + 1 - heat / 10)] * 2, rel=1e-3)


def test_a_film_cools_only_the_end_of_a_post_and_not_the_air_around_it(halowave):
    words = ["grid.cells=10 10 10", f"material.conductivity={POST} ? 400 : 1e-4", "boundary.xmax=insulated"]
    result = halowave.run(ROD, *words, "boundary.zmin=fixed 1", "boundary.zmax=convection 100 0").result
    assert result["balance"]["zmin"] == pytest.approx(0.46 * 0.28 / (1 / 400 + 1 / 100), rel=0.01)


@pytest.mark.parametrize("at", [0.013, 0.5, 0.988])
def test_a_layer_beside_a_periodic_seam_has_its_resistance(halowave, at):
    words = ["grid.cells=20", f"material.conductivity=abs(x - {at}) < 5e-5 ? 1e-4 : 1", "boundary.xmax=periodic"]
    source = f"material.source=(abs(x - {(at + 0.25) % 1}) < 0.1) - (abs(x - {(at + 0.75) % 1}) < 0.1)"
    probes = [f"probes.{name}={(at + shift) % 1}" for name, shift in (("after", 0.1), ("before", 0.9))]
    read = halowave.run(ROD, *words, "boundary.xmin=periodic", source, *probes).result["probes"]
    # A heat of 0.2 parts between two ways round, whose resistances are 1.5 and 0.5.
    assert read["after"] - read["before"] == pytest.approx(0.05 * 1.2, rel=0.01)


@pytest.mark.parametrize("cells", ["13 11", "9 8 7"])
def test_a_disc_conducts_alike_at_any_high_contrast(halowave, cells):
    flows = [
        halowave.run(ROD, f"grid.cells={cells}", "boundary.xmin=fixed 1", conductivity).result["balance"]["xmin"]
        for conductivity in (f"material.conductivity=hypot(x - 0.5, y - 0.5) < 0.3 ? {k} : 1" for k in (1e6, 1e15))
    ]
    assert flows[1] == pytest.approx(flows[0], rel=0.01)
