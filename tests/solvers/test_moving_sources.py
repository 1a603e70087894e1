"""Sources in space and time: sums of products, spots that move, and the kernels that they need."""

import json

import numpy as np
import pytest
from test_input_bits import contents

PLATE = """
[run]
solver = diffusion
[grid]
cells = 45 37
[material]
capacity = 3
[time]
step = 1e-4
steps = 43
[probes]
spot = 0.9 0.4
"""
FUNCTIONS = {"exp": np.exp, "sin": np.sin, "cos": np.cos}
SPOT = "exp(-((x - 0.8 - 40*t)**2 + (y - 0.4)**2)/0.002)"
SMOOTH = {
    "product": "(x + y)*sin(900*t)",
    "wave": "sin(7*x + 3*y - 900*t) + cos(500*t)",
    "more profiles than fields": " + ".join(f"x**{n}*cos({n}00*t)" for n in range(1, 6)),
    "more profiles than are kept": " + ".join(f"y**{n}*cos({n}00*t)" for n in range(1, 9)),
    "spots on a background": f"x*y + {SPOT} - exp(-((x - 0.3 - 30*t)**2 + (y - 0.2 - 50*t)**2)/0.003)",
    "small profiles": " + ".join(f"exp(-((x - 0.{n})**2 + (y - 0.5)**2)/0.0005)*sin({n}00*t)" for n in (2, 5, 8)),
    "no factors": "sin(900*t*x*y)",
}
ROUGH = {
    "regions": "x < 0.51 ? sin(900*t) : y < 0.1 && x > 0.9 ? t % 1e-3 < 3e-4 : 0",
    "disc": "hypot(x - 0.8 - 40*t, y - 0.4) < 0.11",
}


def gauss_points(cells, length):
    offsets, weights = np.polynomial.legendre.leggauss(4)
    return ((np.arange(cells)[:, None] + 0.5 + offsets / 2) * length / cells).ravel(), np.tile(weights / 2, cells)


@pytest.mark.parametrize("name", SMOOTH)
def test_each_cell_gets_its_heat(halowave, name):
    (x, along_x), (y, along_y), times = gauss_points(45, 1), gauss_points(37, 1), gauss_points(43, 43e-4)
    places = {**FUNCTIONS, "x": x, "y": y[:, None]}
    heat = sum(weight * 1e-4 * eval(SMOOTH[name], {**places, "t": t}) for t, weight in zip(*times, strict=True))
    expected = (heat * along_x * along_y[:, None]).reshape(37, 4, 45, 4).sum(axis=(1, 3))
    for words, capacity in [([], 3), (["material.capacity=1 + x"], 1 + (np.arange(45) + 0.5) / 45)]:
        run = halowave.run(PLATE, f"material.source={SMOOTH[name]}", "material.conductivity=1e-30", *words, "-t", 1)
        assert np.abs(run["u"][-1] * capacity - expected).max() < 2e-5 * np.abs(expected).max()
        assert abs(run.result["balance"]["error"]) < 1e-13 * np.abs(expected).mean()


@pytest.mark.parametrize("step", ["auto", "1e-4"])
@pytest.mark.parametrize("dome", ["sqrt(max(0, {0}))", "{0} > 0 ? ({0})^0.5 : 0"])
def test_a_moving_dome_gives_its_power(halowave, dome, step):
    source = dome.format("1 - ((x - 0.3 - 40*t)^2 + (y - 0.4)^2)/0.1^2")
    result = halowave.run(PLATE, f"material.source={source}", f"time.step={step}").result
    assert result["time"] > 43 * 2e-5
    assert result["balance"]["source"] == pytest.approx(2 / 3 * np.pi * 0.01 * result["time"], rel=1e-5)


def test_a_source_may_be_undefined_after_the_last_step(halowave):
    result = halowave.run(PLATE, "material.source=sqrt(x + 0.05 - t)", "time.step=auto").result
    assert result["steps"] == 43 and 0.01 < result["time"] < 0.05


@pytest.mark.parametrize(
    "words",
    [["boundary.all=periodic"], ["material.conductivity=y < 0.38 ? 1 : 0.01", f"boundary.xmax=flux {SPOT} + t*y"]],
    ids=["periodic", "cut cells"],
)
def test_bits_depend_on_neither_ranks_nor_tiling_nor_stops(halowave, words):
    terms = [SMOOTH["spots on a background"], SMOOTH["small profiles"], *ROUGH.values()]
    words = [*words, "material.source=" + " + ".join(f"({term})" for term in terms)]
    unbroken = halowave.run(PLATE, *words, "tuning.depth=1", "-t", 1)
    assert abs(unbroken.result["balance"]["error"]) < 1e-16
    split = halowave.run(PLATE, *words, "tuning.depth=5", "tuning.tile=16 4", "tuning.layout=1 3", "-n", 3, "-t", 1)
    assert contents(split.path) == contents(unbroken.path)
    resume = ["run", halowave.write(PLATE), "-o", "out.h5", "--resume", "--json", *words, "tuning.depth=7", "-t", 2]
    halowave(*resume, "restart.wall_time=1e-9", status=75)
    assert 0 < json.loads(halowave(*resume).stdout)["result"]["first_step"] < 43
    assert contents(halowave.folder / "out.h5") == contents(unbroken.path)


@pytest.mark.parametrize("cells", ["9", "1 9", "9 9", "9 1 1", "1 1 9", "1 9 9", "9 1 9", "9 3 9", "2 3 9", "9 9 9"])
def test_one_profile_needs_no_compiler_on_any_axes(halowave, cells):
    halowave.environment.update(HALOWAVE_CC="/no/compiler", HALOWAVE_CACHE=str(halowave.folder / "cache"))
    run_file = halowave.write(f"[run]\nsolver = diffusion\n[grid]\ncells = {cells}\nsize = {cells}\n")

    def notice(*words):
        return halowave("run", run_file, "--force", "--json", "time.steps=1", "tuning.compile=always", *words).stderr

    assert notice() == ""
    assert notice("material.source=t") == ""
    assert notice("material.source=x*t", "material.conductivity=1 + " + "*".join("xyz"[: len(cells.split())])) == ""
    assert "/no/compiler" in notice("material.source=sin(x - t)")
