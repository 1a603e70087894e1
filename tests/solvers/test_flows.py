"""Heat flows are right to 1e-6 of the largest, however small that is, or the run fails."""

import json
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from exact_flows import Body, random_body

INPUTS = Path(__file__).parent / "inputs"
BARRIER = INPUTS / "barrier.ini"
BASE = "[run]\nsolver = diffusion\n"
STEADY = BASE + "[time]\nscheme = steady\n"
WORKERS = [["-t", 1], ["-n", 2, "-t", 2], ["-n", 3, "-t", 1]]


def barrier(conductivity):
    return f"material.conductivity=abs(x - 0.5) < 1/8 ? {conductivity} : 1"


def assert_passes(balance, flow, axis="x", error=1e-6):
    assert [balance[f"{axis}min"], -balance[f"{axis}max"]] == pytest.approx([flow] * 2, rel=error, abs=0)


def assert_exact(halowave, body, *words, error=1e-6):
    run = halowave.run(BASE, *body.words(halowave), *words)
    u, flows, stored = body.solve()
    found = {name: run.result["balance"][name] / (body.step or 1) for name in flows}
    largest = max(stored, *map(abs, flows.values()))
    assert found == pytest.approx(flows, rel=0, abs=error * largest + 1e-80)  # the reference's 0 is not exact
    assert np.abs(run["u"][-1].T - u).max() <= 10 * error * np.ptp(u) + 1e-14 * np.abs(u).max() + 1e-80


@pytest.mark.parametrize("exponent", range(4, 16))
@pytest.mark.parametrize("cells", ["24 24", "64 64", "16 16 16"])
def test_a_barrier_passes_its_series_flow(halowave, cells, exponent):
    run = halowave.run(BARRIER, f"grid.cells={cells}", barrier(f"1e-{exponent}"), *WORKERS[exponent % 3])
    assert_passes(run.result["balance"], 1 / (0.75 + 0.25 * 10.0**exponent))


@pytest.mark.parametrize("workers", WORKERS)
@pytest.mark.parametrize("cells", ["8", "100000", "136 131", "32 23 29"])
def test_a_barrier_in_kelvins_on_any_ranks_and_threads(halowave, cells, workers):
    walls = ["boundary.xmin=fixed 301", "boundary.xmax=fixed 300"]
    count, *others = map(int, cells.split())
    layers = np.repeat([1, 1, 1, 1e-15, 1e-15, 1, 1, 1], count // 8)
    halowave.write_maps(k=np.broadcast_to(layers, (*others[::-1], count)))
    run = halowave.run(STEADY, f"grid.cells={cells}", "material.conductivity=maps.h5:/k", *walls, *workers)
    assert_passes(run.result["balance"], 4e-15)


@pytest.mark.parametrize("workers", WORKERS)
def test_stiff_strips_between_films(halowave, workers):
    resistance = 1 / 10 + 1 / 0.1 + 2 / 27 + 25 / 27e12
    assert_passes(halowave.run(INPUTS / "stiff-strips.ini", *workers).result["balance"], -1e-4 / resistance)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("layers", [[1e15, 1, 1e15], [1, 1e15, 1], [1, 1e-15, 1, 1e-9, 1e-3, 1e-15, 1]])
def test_layers_along_each_axis(halowave, layers, axis):
    line, name = np.repeat(layers, 3), "xyz"[axis]
    conductivity = np.moveaxis(np.broadcast_to(line, (7, 9, line.size)), 2, axis)
    halowave.write_maps(k=conductivity.T)
    words = [f"grid.cells={' '.join(map(str, conductivity.shape))}", "material.conductivity=maps.h5:/k"]
    words += ["boundary.all=periodic", f"boundary.{name}min=fixed 301", f"boundary.{name}max=fixed 300"]
    assert_passes(halowave.run(STEADY, *words, *WORKERS[axis]).result["balance"], 1 / np.mean(1 / line), name)


@pytest.mark.parametrize("film", [1e-15, 1e15])
@pytest.mark.parametrize("conductivity", [1e-15, 1])
def test_tiny_and_huge_films(halowave, film, conductivity):
    walls = [f"boundary.xmin=convection {film} 301", f"boundary.xmax=convection {3 * film} 300"]
    balance = halowave.run(BARRIER, barrier(conductivity), *walls).result["balance"]
    assert_passes(balance, 1 / (4 / 3 / film + 0.75 + 0.25 / conductivity))


@pytest.mark.parametrize("workers", WORKERS)
def test_a_small_flow_shows_through_large_ones_that_cancel_on_its_wall(halowave, workers):
    assert_passes(halowave.run(BARRIER, "boundary.xmin=fixed 1 + y", *workers).result["balance"], 6e-15)


def test_a_small_flow_shows_through_large_sources_that_cancel(halowave):
    conductivity, source = np.ones((16, 9)), np.zeros((16, 9))
    conductivity[7:9], source[1, 2], source[4, 7] = 1e-15, 100, -100
    walls = [("fixed", 1), ("fixed", 0), ("insulated",), ("insulated",)]
    assert_exact(halowave, Body(conductivity, source, 0 * source, [1, 1], walls))


def test_islands_in_an_insulator_find_their_level_beside_a_path_that_takes_all_the_flow(halowave):
    conductivity = np.full((29, 19), 1e-15)
    conductivity[:, :3] = conductivity[3:8, 6:17] = conductivity[11:26, 9:12] = conductivity[20:22, 15:] = 1
    walls = [("fixed", 301), ("fixed", 300), ("insulated",), ("convection", 1e-14, 299)]
    assert_exact(halowave, Body(conductivity, 0 * conductivity, 0 * conductivity, [1, 1], walls), "-n", 2)


@pytest.mark.parametrize("seed", range(40))
def test_random_steady_states_match_exact_arithmetic(halowave, seed):
    assert_exact(halowave, random_body(seed), *WORKERS[seed % 3])


@pytest.mark.parametrize("seed", range(100, 120))
def test_random_long_steps_match_exact_arithmetic(halowave, seed):
    assert_exact(halowave, random_body(seed, transient=True), *WORKERS[seed % 3])


@pytest.mark.parametrize("tolerance", [1e-4, 1e-13])
@pytest.mark.parametrize("seed", range(200, 205))
def test_the_tolerance_scales_the_promise(halowave, seed, tolerance):
    assert_exact(halowave, random_body(seed), f"time.tolerance={tolerance}", error=100 * tolerance)


@pytest.mark.parametrize("scheme", ["backward-euler", "crank-nicolson"])
def test_very_long_steps_pass_the_steady_flow(halowave, scheme):
    run = halowave.run(BARRIER, f"time.scheme={scheme}", "time.step=1e30", "time.steps=3")
    assert_passes(run.result["balance"], 4e-15 * 3e30)


@pytest.mark.parametrize("conductivity", [1, 1e-15])
def test_nothing_flows_between_walls_of_one_value(halowave, conductivity):
    walls = ["boundary.xmin=fixed 293.15", "boundary.xmax=convection 0.7 293.15", "boundary.ymax=fixed 293.15"]
    run = halowave.run(BARRIER, barrier(conductivity), *walls, "-n", 2)
    assert set(run.result["balance"].values()) == {0}
    assert np.all(run["u"] == 293.15)


@pytest.mark.parametrize("conductivity", [1, 1e-15])
@pytest.mark.parametrize("other", ["insulated", "fixed 0"])
def test_a_wall_whose_inflow_and_outflow_cancel(halowave, conductivity, other):
    walls = ["boundary.xmin=fixed y < 0.5 ? 1 : -1", f"boundary.xmax={other}"]
    balance = halowave.run(BARRIER, barrier(conductivity), *walls).result["balance"]
    assert max(map(abs, balance.values())) < 1e-12 * conductivity + 1e-26


@pytest.mark.parametrize("cells", [(41, 37), (13, 11, 9)])
def test_islands_across_an_odd_periodic_seam_cost_no_more_iterations(halowave, cells):
    halowave.write_maps(k=np.random.default_rng(1).choice([1, 1, 1e10], cells[::-1]))
    words = [f"grid.cells={' '.join(map(str, cells))}", "material.conductivity=maps.h5:/k", "material.source=1"]
    words += ["boundary.ymin=fixed 0", "boundary.ymax=fixed 1", "-t", 1]
    walled, periodic = (halowave.run(STEADY, *words, f"boundary.all={kind}") for kind in ("insulated", "periodic"))
    assert periodic.result["iterations"] <= 1.3 * walled.result["iterations"]


@pytest.mark.parametrize("exponent", [20, 25, 30, 40, 60, 100])
@pytest.mark.parametrize("layers", [[1, 0, 0, 1], [1, 0, 1, 1, 0, 0, 0, 1]])
def test_a_greater_contrast_is_right_or_fails(halowave, layers, exponent):
    line = np.where(np.repeat(layers, 24 // len(layers)), 1, 10.0**-exponent)
    halowave.write_maps(k=np.broadcast_to(line, (24, 24)))
    done = halowave("run", BARRIER, "material.conductivity=maps.h5:/k", "--json", status=mock.ANY)
    if done.returncode == 0:
        assert_passes(json.loads(done.stdout)["result"]["balance"], 2 * 10.0**-exponent)
    else:
        assert done.returncode == 1 and "did not converge" in done.stderr


def test_a_flow_that_cannot_be_found_fails_the_run(halowave):
    message = halowave.refuse(BARRIER, barrier(1e-200), "boundary.xmin=fixed 301", "boundary.xmax=fixed 300", status=1)
    assert "the error in the heat flows may be" in message and "Lower the material's contrast" in message


def test_a_solve_that_is_stopped_at_every_chance_ends_with_the_right_flow(halowave):
    words = ["run", BARRIER, "--json", "--resume", "-o", "out.h5", "restart.wall_time=1e-9", "-t", 1]
    stops = 0
    while "stopped_by" in (result := json.loads(halowave(*words, status=mock.ANY).stdout)["result"]):
        stops += 1
    assert stops > 3
    assert_passes(result["balance"], 4e-15)


def test_checkpoints_do_not_spoil_the_flow(halowave):
    assert_passes(halowave.run(BARRIER, "restart.checkpoint_every=1e-9", "-n", 2).result["balance"], 4e-15)


def test_a_sealed_body_takes_expressions_that_nearly_balance_and_shows_the_rest(halowave):
    words = ["grid.cells=24 7", "material.source=2*x*(x < 0.25)*16", barrier(1e-15), "initial.u=3"]
    run = halowave.run(STEADY, *words, "boundary.xmin=flux -1.0001")
    assert run.result["balance"]["error"] == pytest.approx(1e-4, rel=1e-3)
    assert run.result["mean"] == pytest.approx(3)
    assert np.ptp(run["u"][0, :, :9]) == pytest.approx(1 / 6, rel=0.2)
    assert "no solution exists" in halowave.refuse(STEADY, *words, "boundary.xmin=flux -1.001")


@pytest.mark.parametrize("cells", [(24,), (24, 3), (24, 13)])
def test_a_sealed_body_has_the_right_field_beyond_a_barrier(halowave, cells):
    conductivity, source = np.ones(cells), np.zeros(cells)
    conductivity[9:12] = 1e-15
    source[0], source[3], source[7] = 0.1, 0.2, -0.3  # these add up to 3e-17
    run = halowave.run(BASE, *Body(conductivity, source, 0 * source, [1] * len(cells), []).words(halowave), "-n", 2)
    u = run["u"][0].T
    assert np.ptp(u[8:]) < 1e-6 * np.ptp(u)


def test_a_long_step_behind_a_tiny_film_converges(halowave):
    assert_exact(halowave, random_body(3200, transient=True))


def test_a_sealed_body_needs_numbers_and_maps_to_balance_exactly(halowave):
    halowave.write_maps(source=np.arange(5) / 2)
    for source in ("1", "maps.h5:/source"):
        words = ["grid.cells=5", f"material.source={source}", "boundary.xmin=flux -1.00001"]
        assert "no solution exists" in halowave.refuse(STEADY, *words)
