"""The Mandelbrot solver, against known totals and numpy."""

import json

import h5py
import numpy as np
import pytest
from PIL import Image

CASE = (
    "[run]\nsolver = mandelbrot\n[mandelbrot]\npixels = 640 480\nreal = -2 1\nimaginary = -1.5 1.5\niterations = 256\n"
)


def reference(real, imaginary, limit):
    cx, cy = np.meshgrid(real, imaginary)
    x, y, counts, live = np.zeros_like(cx), np.zeros_like(cx), np.zeros(cx.shape, int), np.ones(cx.shape, bool)
    with np.errstate(all="ignore"):
        for _ in range(limit):
            live &= x * x + y * y <= 4
            counts += live
            x, y = (x * x - y * y) + cx, 2 * x * y + cy
    return counts


@pytest.mark.parametrize(
    ("ranks", "threads", "schedule"), [(1, 1, "dynamic"), (7, 1, "block"), (3, 3, "dynamic"), (1, 11, "cyclic")]
)
def test_totals_do_not_depend_on_workers(halowave, ranks, threads, schedule):
    run = halowave.run(CASE, "-n", ranks, "-t", threads, f"mandelbrot.schedule={schedule}")
    assert (run.result["total_iterations"], run.result["inside"]) == (14605284, 51976)
    assert run["iterations"].shape == (480, 640)
    assert run["iterations"].sum() == 14605284


@pytest.mark.parametrize("seed", range(6))
def test_counts_match_numpy_on_random_views(halowave, seed):
    chance = np.random.default_rng(seed)
    x, y, half = [(-0.745, 0.113, 0.002), (-2, 0, 1e-12), (0, 0, 3)][seed % 3]
    pixels, limit = chance.integers(1, 90, 2), chance.integers(1, 300)
    keys = [f"pixels={pixels[0]} {pixels[1]}", f"iterations={limit}"]
    keys += [f"real={x - half!r} {x + half!r}", f"imaginary={y - half!r} {y + half!r}"]
    isa = "portable" if seed < 3 else "auto"
    run = halowave.run(CASE, "-n", chance.integers(1, 4), f"tuning.isa={isa}", *(f"mandelbrot.{key}" for key in keys))
    assert (np.diff(run["x"]) > 0).all() and (np.diff(run["y"]) > 0).all()
    assert np.array_equal(run["iterations"], reference(run["x"], run["y"], limit))


def test_area_approaches_the_known_value(halowave):
    run = halowave.run(CASE, "mandelbrot.iterations=4000", "mandelbrot.real=-2 0.5", "mandelbrot.imaginary=0 1.2")
    assert 2 * run.result["area"] == pytest.approx(1.50659, abs=0.003)


def test_compare_shows_the_imbalance_of_blocks(halowave):
    done = halowave("compare", halowave.write(CASE), "-n", 3, "-t", 1, "--json")
    rows = {row["schedule"]: row for row in json.loads(done.stdout)["rows"]}
    assert rows["block"]["imbalance"] == pytest.approx(2.374, abs=5e-4)
    assert rows["cyclic"]["imbalance"] == pytest.approx(1.000, abs=5e-4)
    assert rows["dynamic"]["messages"] >= 3
    with h5py.File(halowave.folder / "case.h5") as file:
        assert file["loads/dynamic"][()].sum() == file["iterations"][()].sum() == 14605284
    assert Image.open(halowave.folder / "case.png").width > 1000


def test_a_stopped_run_resumes_on_other_workers(halowave):
    # A time slice holds 32 MiB of rows, so one worker cannot finish these in the first.
    case = [halowave.write(CASE), "mandelbrot.pixels=1000000 11", "mandelbrot.iterations=3"]
    stopped = halowave("run", *case, "-t", 1, "restart.wall_time=1e-9", "-o", "stopped.h5", "--json", status=75)
    assert "wall-time" in json.loads(stopped.stdout)["result"]["stopped_by"]
    refusal = halowave("run", *case, "mandelbrot.iterations=4", "--resume", "-o", "stopped.h5", status=2)
    assert "mandelbrot.iterations" in refusal.stderr
    resumed = halowave("run", *case, "-n", 3, "mandelbrot.schedule=block", "--resume", "--json", "-o", "stopped.h5")
    whole = halowave.run(halowave.folder / "case.ini", *case[1:])
    assert json.loads(resumed.stdout)["result"]["total_iterations"] == whole.result["total_iterations"]
    halowave("diff", "stopped.h5", whole.path)


def test_the_picture_is_upright_and_black_inside(halowave):
    run = halowave.run(CASE, "mandelbrot.pixels=90 60", "mandelbrot.imaginary=0 1.5")
    halowave("plot", run.path, "-o", "set.png")
    pixels = np.asarray(Image.open(halowave.folder / "set.png").convert("RGB"))
    assert np.array_equal(pixels.sum(axis=2) == 0, run["iterations"][::-1] == 256)


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("real=-0.75 -0.74999999999999", "past double precision"),
        ("imaginary=1 -1", "the lower first"),
        ("pixels=640", "two counts"),
        ("iterations=0", "mandelbrot.iterations"),
        ("schedule=guided", "cyclic"),
    ],
)
def test_bad_views_are_refused(halowave, key, words):
    assert words in halowave.refuse(CASE, f"mandelbrot.{key}")
