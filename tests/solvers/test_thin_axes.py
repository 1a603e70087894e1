"""Grids with thin axes, which are stored in another order: their answers, bits, files, messages and planned cost."""

import itertools
import re

import h5py
import numpy as np
import pytest
from diffusion_model import FACES, random_problem

BASE = "[run]\nsolver = diffusion\n[tuning]\nthreads = 1\n"
POISSON = BASE + "[material]\nsource = 1\n[boundary]\nall = fixed 0\n[time]\nscheme = steady\n"
# One for each way in which the kernels can find the user's axes.
SHAPES = [(1, 19), (2, 19), (1, 1, 19), (19, 1, 1), (2, 1, 19), (1, 19, 11), (1, 19, 3), (19, 11, 1), (2, 3, 19)]
SHAPES += [(2, 19, 11), (3, 19, 2)]


def grid(cells, key="cells"):
    return f"grid.{key}={' '.join(map(str, cells))}"


def explicit_step(u, form, capacity, spacings, step):
    """The arithmetic of an explicit step between insulated walls, in its order. Arrays are indexed [x, y, z]."""
    padded = np.pad(u, 1, "edge")
    inside = (slice(1, -1),) * u.ndim
    low, high = ([np.roll(padded, shift, axis)[inside] for axis in range(u.ndim)] for shift in (1, -1))
    rates = [step / spacing**2 for spacing in spacings]
    keep = 1 - sum(2 * rate for rate in rates)
    if form == "even":
        total = (low[0] + low[1]) + (high[0] + high[1])
        return keep * u + rates[0] * (total + (low[2] + high[2]) if u.ndim == 3 else total)
    if form == "uniform":
        return keep * u + (sum(rate * (a + b) for rate, a, b in zip(rates, low, high, strict=True)) + step)
    flows = (((b - u) - (u - a)) / h**2 for h, a, b in zip(spacings, low, high, strict=True))
    return u + step * (1 / capacity) * sum(flows)


@pytest.mark.parametrize("form", ["even", "uniform", "varying"])
@pytest.mark.parametrize("cells", SHAPES, ids=str)
def test_explicit_sums_follow_the_users_axes(halowave, cells, form):
    u, capacity = np.random.default_rng(1).uniform(1, 2, (2, *cells))
    spacings, step = [1] * len(cells) if form == "even" else [1, 2, 4][: len(cells)], 0.1484375
    halowave.write_maps(u=u.T, capacity=capacity.T)
    words = {"even": [], "uniform": ["material.source=1"], "varying": ["material.capacity=maps.h5:/capacity"]}[form]
    words += [grid(cells), grid(np.multiply(cells, spacings), "size"), "initial.u=maps.h5:/u"]
    run = halowave.run(BASE, *words, "time.steps=5", f"time.step={step}")
    for _ in range(5):
        u = explicit_step(u, form, capacity, spacings, step)
    assert run["u"][-1].tobytes() == u.T.tobytes()


@pytest.mark.parametrize("seed", range(24))
def test_implicit_step_solves_the_equations_with_any_side_walls(halowave, seed):
    cells = [[1, 1, 37], [1, 37], [37, 1, 1], [1, 13, 11], [13, 1, 29], [2, 3, 37]][seed % 6]
    problem, step = random_problem(seed, cells, varying=seed >= 12), 0.05
    words = ["time.scheme=backward-euler", f"time.step={step}", "time.steps=1", "time.tolerance=1e-12"]
    run = halowave.run(problem.run_file(halowave), *words, "-t", 1, "-n", 3 if seed % 5 == 0 else 1)
    before, after = (frame.T for frame in run["u"])
    stored = problem.field("material.capacity") * (after - before) / step
    np.testing.assert_allclose(problem.heating(after, step / 2), stored, rtol=0, atol=1e-8 * np.abs(stored).max())
    for name, flow in problem.flows(after, step / 2).items():
        assert run.result["balance"][name] == pytest.approx(step * flow, rel=1e-8, abs=1e-10), name


@pytest.mark.parametrize("axis", range(3))
def test_fin_along_any_axis_loses_its_known_heat(halowave, axis):
    width, film, conductivity = 0.01, 5, 200
    cells, size = np.roll([4001, 1, 1], axis), np.roll([1, width, width], axis)
    walls = [f"boundary.all=convection {film} 20", f"boundary.{FACES[2 * axis]}=fixed 120"]
    walls += [f"boundary.{FACES[2 * axis + 1]}=insulated"]
    words = [grid(cells), grid(size, "size"), *walls, f"material.conductivity={conductivity}", "material.source=0"]
    balance = halowave.run(POISSON, *words).result["balance"]
    decay = np.sqrt(4 / (1 / film + width / 2 / conductivity) / (conductivity * width))
    heat = 100 * conductivity * width**2 * decay * np.tanh(decay)
    expected = np.roll([heat, 0, *[-heat / 4] * 4], 2 * axis)
    assert [balance[face] for face in FACES] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("cells", "most_iterations"), [((5003, 1, 1), 2), ((67, 61, 1), 9), ((1009, 4, 2), 18)])
def test_every_order_of_axes_takes_the_same_iterations_to_the_same_field(halowave, cells, most_iterations):
    first = halowave.run(POISSON, grid(cells))
    assert first.result["iterations"] <= most_iterations
    for order in list(itertools.permutations(range(3)))[1:]:
        run = halowave.run(POISSON, grid(np.take(cells, order)))
        assert run.result["iterations"] == first.result["iterations"]
        np.testing.assert_allclose(run["u"][0].T, first["u"][0].T.transpose(order), rtol=1e-9)


@pytest.mark.parametrize("cells", [(3, 3, 5003), (2, 131, 127)], ids=str)
@pytest.mark.parametrize("walls", ["fixed 0", "periodic"])
def test_threads_and_ranks_share_a_thin_grid(halowave, cells, walls):
    words = [grid(cells), f"boundary.all={walls}", "material.source=sin(2*pi*z)*(1 + x*y)"]
    alone = halowave.run(POISSON, *words)
    for workers in (["-t", 3], ["-n", 2, "tuning.layout=2 1 1"]):
        run = halowave.run(POISSON, *words, *workers)
        assert abs(run.result["iterations"] - alone.result["iterations"]) <= 1
        np.testing.assert_allclose(run["u"], alone["u"], rtol=0, atol=1e-7 * alone.result["max"])


@pytest.mark.parametrize("scheme", ["steady", "explicit"])
def test_planned_memory_does_not_depend_on_the_thin_axes(halowave, scheme):
    def planned(*cells):
        words = [grid(cells), f"time.scheme={scheme}", "time.steps=1", "boundary.all=insulated"]
        return float(re.search(r"needs (\S+) GiB", halowave.refuse(POISSON, *words, status=1))[1])

    long, wide = 1 << 44, 1 << 22
    assert planned(1, 1, long) == planned(1, long) == planned(long)
    assert planned(1, wide, wide) == planned(wide, wide)
    assert planned(2, wide, wide) == planned(wide, wide, 2) == pytest.approx(4 * planned(wide, wide), rel=1e-3)


def test_resumed_run_has_the_bits_of_an_unbroken_one(halowave):
    text = random_problem(3, [2, 3, 41], varying=True).run_file(halowave)
    unbroken = halowave.run(text, "time.step=1e-5", "time.steps=40")
    for steps, ranks in (17, 3), (40, 2):
        words = ["time.step=1e-5", f"time.steps={steps}", "-n", ranks, "-o", "parts.h5", "--resume"]
        halowave("run", halowave.write(text), *words)
    with h5py.File(halowave.folder / "parts.h5") as resumed:
        assert resumed["u"][-1].tobytes() == unbroken["u"][-1].tobytes()


def test_layout_may_name_an_axis_of_one_cell(halowave):
    words = [grid((1, 19, 11)), "initial.u=y*z", "time.steps=3"]
    spread = halowave.run(BASE, *words, "-n", 2, "tuning.layout=2 1 1")
    assert spread["u"].tobytes() == halowave.run(BASE, *words)["u"].tobytes()
    assert "layout = 3 1 1 cannot arrange 2 ranks on a 3D grid" in halowave.refuse(
        BASE, *words, "-n", 2, "tuning.layout=3 1 1"
    )


def test_refusal_names_the_first_bad_cell_in_the_users_axes(halowave):
    conductivity = np.ones((2, 1, 8))
    conductivity[0, 0, 6] = conductivity[1, 0, 2] = -1
    halowave.write_maps(k=conductivity.T)
    message = halowave.refuse(POISSON, grid((2, 1, 8)), "material.conductivity=maps.h5:/k")
    assert "is -1 at x = 0.75, y = 0.5, z = 0.3125" in message
