"""The linear solver: true residuals by numpy on seeded random problems, and iteration counts on hard ones."""

import numpy as np
import pytest
from diffusion_model import random_problem

POISSON = "[run]\nsolver = diffusion\n[material]\nsource = 1\n[boundary]\nall = fixed 0\n[time]\nscheme = steady\n"


def awkward_problem(seed):
    """Sizes from 1 cell to several levels, and every third material with jumps of 1e4 from cell to cell."""
    random = np.random.default_rng(seed)
    sizes = [[1, 2, 3, 5, 101, 2053], [1, 2, 3, 17, 33, 67, 129], [1, 2, 5, 9, 14, 23]][seed % 3]
    problem = random_problem(seed, random.choice(sizes, 1 + seed % 3).tolist())
    if seed // 3 % 3 == 0:
        problem.quantities["material.conductivity"] = random.choice([1, 1e4], problem.cells)
    return problem, ["-n", random.choice([1, 2, 2, 3, 4, 5]), "-t", random.choice([1, 1, 2, 3])]


def assert_solved(problem, u, t, stored, given, tolerance):
    """The residual is within the tolerance, or else within what rounding u to doubles leaves."""
    conductance = problem.field("material.conductivity") * (np.divide(problem.cells, problem.size) ** 2).sum()
    allowed = tolerance * np.linalg.norm(given) + 4e-15 * np.linalg.norm(conductance * u)
    assert np.linalg.norm(problem.heating(u, t) - stored) <= allowed


@pytest.mark.parametrize("seed", range(18))
def test_backward_euler_meets_the_tolerance_and_balances(halowave, seed):
    problem, workers = awkward_problem(seed)
    step, tolerance = [1e-4, 0.02, 7][seed // 6], [1e-8, 1e-4][seed % 2]
    words = ["time.scheme=backward-euler", f"time.step={step}", "time.steps=2", f"output.every={step}"]
    run = halowave.run(problem.run_file(halowave), *words, f"time.tolerance={tolerance}", *workers)
    frames, capacity = [u.T for u in run["u"]], problem.field("material.capacity")
    for n in (1, 2):
        u, old, t = frames[n], frames[n - 1], (n - 0.5) * step
        assert_solved(problem, u, t, capacity * (u - old) / step, problem.heating(old, t), tolerance)
        flows = problem.flows(u, t)
        scale = step * sum(map(abs, flows.values())) + np.prod(problem.size) * np.abs(capacity * u).max()
        for name, flow in flows.items():
            assert np.diff(run[f"balance/{name}"])[n - 1] == pytest.approx(step * flow, abs=1e-9 * scale), name
        assert abs(run["balance/error"][n]) < 1e-8 * scale


@pytest.mark.parametrize("seed", range(100, 112))
def test_steady_state_meets_the_tolerance_and_balances(halowave, seed):
    problem, workers = awkward_problem(seed)
    problem.walls = [(kind, film, value.replace("*t", "*0.3")) for kind, film, value in problem.walls]
    source = np.random.default_rng(seed).normal(size=problem.cells)
    problem.quantities["material.source"] = source
    zero = np.zeros(problem.cells)
    if not {"fixed", "convection"} & {kind for kind, _, _ in problem.walls}:
        source -= problem.heating(zero, 0).mean()
    run = halowave.run(problem.run_file(halowave), "time.scheme=steady", *workers)
    assert_solved(problem, run["u"][0].T, 0, 0, problem.heating(zero, 0), 1e-8)
    balance, flows = run.result["balance"], problem.flows(run["u"][0].T, 0)
    scale = sum(map(abs, flows.values())) + np.abs(source).mean() * np.prod(problem.size)
    assert balance == pytest.approx(flows | {"stored": 0, "error": 0}, abs=1e-8 * scale)


@pytest.mark.parametrize("seed", range(200, 206))
def test_crank_nicolson_is_the_trapezoidal_rule_and_balances(halowave, seed):
    problem, workers = awkward_problem(seed)
    words = ["time.scheme=crank-nicolson", "time.step=0.01", "time.steps=4", "output.every=0.01"]
    run = halowave.run(problem.run_file(halowave), *words, *workers)
    old, u = (frame.T for frame in run["u"][3:])
    stored = 2 * problem.field("material.capacity") * (u - old) / 0.01 - problem.heating(old, 0.03)
    assert_solved(problem, u, 0.04, stored, problem.heating(old, 0.03) + problem.heating(old, 0.04), 1e-8)
    balance = run.result["balance"]
    assert abs(balance["error"]) < 1e-8 * max(1, *map(abs, balance.values()))


def checkerboard_map(*axes):
    """Of contrast 1e6. Each axis, from x on, has its cells and the wave number and phase of a sine."""
    sign = 1
    for cells, waves, phase in axes:
        sign = np.multiply.outer(np.sin(waves * (np.arange(cells) + 0.5) / cells + phase), sign)
    return np.where(sign > 0, 1e6, 1)


def checkerboard(waves, contrast):
    return f"material.conductivity=sin({waves}*x + 0.1)*sin({waves * 1.1}*y + 0.2) > 0 ? {contrast} : 1"


@pytest.mark.parametrize(
    ("words", "most"),
    [
        (["grid.cells=256 256"], 9),
        (["grid.cells=257 251"], 9),
        (["grid.cells=37 41 43"], 10),
        (["grid.cells=131 127", "grid.size=1 1000"], 13),
        (["grid.cells=31 29 37", "grid.size=1000 30 1"], 13),
        (["grid.cells=3001 3"], 15),
        (["grid.cells=129 131", "boundary.all=periodic", "material.source=sin(2*pi*x)*y"], 12),
        (["grid.cells=129 131", "boundary.all=convection 1e-7 0"], 15),
        (["grid.cells=131 127", "material.conductivity=hypot(x - 0.43, y - 0.55) < 0.21 ? 1e6 : 1"], 22),
        (["grid.cells=131 127", "material.conductivity=hypot(x - 0.43, y - 0.55) < 0.21 ? 1e-6 : 1"], 22),
        (["grid.cells=131 127", checkerboard(22, 10)], 22),
        (["grid.cells=131 127", checkerboard(22, 1e6)], 30),
        (["grid.cells=131 127", "material.conductivity=maps.h5:/fine"], 22),
        (["grid.cells=131 127", "material.conductivity=maps.h5:/stretched", "grid.size=1 100"], 36),
        (["grid.cells=131 127", "material.conductivity=maps.h5:/noise"], 38),
        (["grid.cells=31 29 37", "material.conductivity=maps.h5:/blocks"], 25),
    ],
)
def test_few_iterations_and_one_answer_on_any_ranks(halowave, words, most):
    halowave.write_maps(
        noise=1000 ** np.sin(np.random.default_rng(1).uniform(0, 2 * np.pi, (127, 131))),
        fine=checkerboard_map((131, 111, 0.1), (127, 122.1, 0.2)),
        stretched=checkerboard_map((131, 22, 0.1), (127, 2420, 0.2)),
        blocks=checkerboard_map((31, 17, 0), (29, 19, 0), (37, 23, 0)),
    )
    alone, shared = (halowave.run(POISSON, *words, *workers) for workers in (["-t", 1], ["-n", 2, "-t", 2]))
    assert max(alone.result["iterations"], shared.result["iterations"]) <= most
    assert np.abs(alone["u"] - shared["u"]).max() < 1e-8 * np.abs(alone["u"]).max()


@pytest.mark.parametrize("cells", ["1031 9", "37 11 13"])
def test_the_instruction_set_changes_no_bit(halowave, cells):
    words = [f"grid.cells={cells}", "material.conductivity=1 + x*y", "-t", 1]
    best, portable = (halowave.run(POISSON, *words, f"tuning.isa={isa}")["u"] for isa in ("auto", "portable"))
    assert best.tobytes() == portable.tobytes()


@pytest.mark.parametrize("material", ["1", "x + y < 0.9 ? 1e3 : 1"])
@pytest.mark.parametrize(
    ("cells", "layout"), [("3 2", "2 3"), ("3 67", "5 1"), ("67 7", "1 5"), ("190 181", "3 2"), ("37 29 41", "2 2 2")]
)
def test_thin_empty_and_odd_blocks_agree_with_one_rank(halowave, cells, layout, material):
    words = [f"grid.cells={cells}", f"material.conductivity={material}", "material.source=x"]
    words += ["boundary.xmin=periodic", "boundary.xmax=periodic", "-t", 1]
    ranks = np.prod([int(parts) for parts in layout.split()])
    alone, shared = halowave.run(POISSON, *words), halowave.run(POISSON, *words, "-n", ranks, f"tuning.layout={layout}")
    assert np.abs(alone["u"] - shared["u"]).max() < 1e-8 * np.abs(alone["u"]).max()
    if material == "1":  # boxes do not depend on the ranks
        assert shared.result["iterations"] == alone.result["iterations"]
