"""The Monte Carlo solver, as a user meets it. tests/framework/integral has the random numbers and the statistics."""

import json
import math
import re
import signal
import subprocess

import h5py
import numpy as np
import pytest
import xarray
from PIL import Image

CASE = "[run]\nsolver = monte-carlo\n[monte-carlo]\nintegrand = pi\nsamples = 100003\n"
METHODS = ["plain", "stratified", "vegas"]


def keys(**values):
    return [f"monte-carlo.{key}={value}" for key, value in values.items()]


def assert_near(run, exact, largest_error):
    assert 0 < run.result["standard_error"] < largest_error
    assert abs(run.result["estimate"] - exact) < 4 * run.result["standard_error"]


def assert_history_is_drawn(halowave, path):
    halowave("plot", path, "-o", "history.png")
    pixels = np.asarray(Image.open(halowave.folder / "history.png").convert("RGB")).astype(int)
    coloured = pixels.max(axis=2) - pixels.min(axis=2) > 100
    assert all(half[:, :750].sum() > 500 for half in np.split(coloured, 2))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("integrand", "exact"), [("pi", math.pi), ("exp(x1) * x3^2", (math.e - 1) / 3)])
def test_a_seed_gives_the_same_history_on_any_workers(halowave, method, integrand, exact):
    case = [CASE, *keys(method=method, integrand=integrand, seed=7)]
    one = halowave.run(*case, "-t", 1, "tuning.isa=portable", "tuning.compile=never")
    many = halowave.run(*case, "-n", 3, "-t", 3, "tuning.compile=always")
    assert many.result == one.result
    halowave("diff", one.path, many.path)
    assert_near(one, exact, 0.006)
    assert one.result["samples"] == 100003


def test_pi_is_the_share_of_points_in_the_quarter_circle(halowave):
    run = halowave.run(CASE)
    share = run.result["estimate"] / 4
    assert run.result["standard_error"] == pytest.approx(4 * math.sqrt(share * (1 - share) / 100003), rel=0.001)
    assert halowave.run(CASE, *keys(integrand="x1*x1 + x2*x2 <= 1 ? 4 : 0")).result == run.result
    assert halowave.run(CASE, *keys(seed=1)).result["estimate"] != run.result["estimate"]


@pytest.mark.parametrize(
    ("samples", "tolerance", "compiled"), [(1e5, 0, False), (7e7, 0, True), (1e12, 1e-2, False), (1e12, 1.5e-4, True)]
)
def test_the_integrand_is_compiled_if_the_run_proves_long(halowave, samples, tolerance, compiled):
    halowave.environment["HALOWAVE_CACHE"] = str(halowave.folder / "cache")
    halowave.run(CASE, "-t", 1, *keys(samples=samples, tolerance=tolerance))
    assert len(list(halowave.folder.glob("cache/*.kernel"))) == compiled


def test_the_random_walk_integral(halowave):
    run = halowave.run(halowave.runs / "random-walk.ini")
    assert run.result["estimate"] == pytest.approx(1.3932039297, abs=5e-4)


def test_32_dimensions_with_limits_of_their_own(halowave):
    integrand = " + ".join(f"x{axis}" for axis in range(1, 33))
    upper = " ".join(["1"] * 31 + ["3"])
    run = halowave.run(CASE, *keys(integrand=integrand, upper=upper, method="vegas"))
    assert run.result["dimensions"] == 32
    assert_near(run, 3 * (31 / 2 + 3 / 2), 0.01)


@pytest.mark.parametrize("method", METHODS)
def test_a_tolerance_ends_the_run_and_its_history(halowave, method):
    tolerance = 5e-4 if method == "plain" else 5e-5
    run = halowave.run(CASE, *keys(method=method, samples=2**62, tolerance=tolerance))
    assert_near(run, math.pi, tolerance)
    with xarray.open_dataset(run.path, engine="h5netcdf") as history:
        assert history.standard_error[-2] > tolerance
        assert (np.diff(history.samples) > 0).all() and np.isfinite(history.estimate).all()
        for name in ("estimate", "standard_error", "samples"):
            assert history[name][-1] == run.result[name]


def test_a_missed_tolerance_and_a_doubtful_error_are_pointed_out(halowave):
    case = ["run", halowave.write(CASE), "--force", "--json"]
    assert "above the tolerance" in halowave(*case, *keys(tolerance=1e-9)).stderr
    doubtful = halowave(*case, *keys(integrand="x1^-0.99"))
    assert "may be far too small" in doubtful.stderr
    assert json.loads(doubtful.stdout)["result"]["error_bar"] == "doubtful"
    assert "no variance" in halowave(*case, *keys(integrand="x1 < 1e-9")).stderr
    assert "Warning" not in halowave(*case).stderr


@pytest.mark.parametrize("smooth", [0, 100])
@pytest.mark.parametrize("jump", [0.3333337, 0.3333329, 0.0006403, 0.9999995])
def test_a_jump_that_the_samples_of_its_cell_miss_is_in_the_error(halowave, jump, smooth):
    """The last round has 46875 cells in batches of 30. The jumps are beside a cell's face, a batch's and the box's."""
    case = keys(integrand=f"1e3*(x1 < {jump}) + {smooth}*x1", method="stratified", samples=1e6)
    for seed in (2, 3):
        assert_near(halowave.run(CASE, "-t", 1, *case, *keys(seed=seed)), 1e3 * jump + smooth / 2, 4e-3)


def test_a_jump_on_the_faces_of_cells_adds_no_error(halowave):
    run = halowave.run(CASE, *keys(integrand="x1 < 0.5 ? x1 : 9", method="stratified", samples=2**20))
    assert_near(run, 4.625, 2e-8)
    assert run.result["error_bar"] == "sound"


def test_a_nan_names_the_point(halowave):
    message = halowave.refuse(CASE, "-n", 2, *keys(integrand="sqrt(x1 + x2 - 0.01)"), status=1)
    x, y = map(float, re.search(r"NaN at the point \((.*), (.*)\)", message).groups())
    assert 0 < x + y < 0.01


@pytest.mark.parametrize("method", METHODS)
def test_a_stopped_run_resumes_on_other_workers(halowave, method):
    case = [halowave.write(CASE), *keys(method=method), "-o", "stopped.h5", "--json"]
    halowave("run", *case, "-t", 1, "restart.wall_time=1e-9", status=75)
    assert "monte-carlo.seed" in halowave("run", *case, *keys(seed=1), "--resume", status=2).stderr
    resumed = json.loads(halowave("run", *case, "-n", 3, "--resume").stdout)["result"]
    whole = halowave.run(CASE, *keys(method=method))
    assert resumed["first_sample"] > 0
    assert {**resumed, "first_sample": 0} == whole.result
    halowave("diff", "stopped.h5", whole.path)
    again = json.loads(halowave("run", *case, "--resume").stdout)["result"]
    assert again == {**whole.result, "first_sample": 100003}
    halowave("diff", "stopped.h5", whole.path)


def test_a_long_run_shows_progress_and_stops_on_a_signal(halowave):
    command = [halowave.program, "run", halowave.write(CASE), *keys(samples=1e15), "-t", "1", "--json"]
    with subprocess.Popen(command, cwd=halowave.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert b"samples" in process.stderr.readline()
        finally:
            process.send_signal(signal.SIGTERM)
        result = json.loads(process.communicate(timeout=60)[0])["result"]
    assert process.returncode == 75 and "SIGTERM" in result["stopped_by"]
    assert abs(result["estimate"] - math.pi) < 5 * result["standard_error"]
    with h5py.File(halowave.folder / "case.h5.part") as file:
        assert result["estimate"] in file["estimate"][()]
    assert_history_is_drawn(halowave, "case.h5.part")


@pytest.mark.parametrize("integrand", ["pi", "0"])
def test_the_history_is_plotted(halowave, integrand):
    run = halowave.run(CASE, *keys(integrand=integrand))
    assert_history_is_drawn(halowave, run.path)
    halowave("plot", run.path, "--dataset", "standard_error", "-o", "error.svg")
    assert (halowave.folder / "error.svg").stat().st_size > 1000


@pytest.mark.parametrize("name", ["pi", "peak", "random-walk", "mandelbrot", "seahorses", "image"])
def test_the_drivers_run_files_can_be_submitted(halowave, name):
    run_file = halowave.runs / f"{name}.ini"
    script = halowave("submit", run_file, "--nodes", 2, "--dry-run").stdout
    assert "#SBATCH --nodes=2" in script and re.search("solver = .*", run_file.read_text())[0] in script
    assert ("elif ((status == 75)); then\n    requeue" in script) == ("--signal=" in script) == (name != "image")


@pytest.mark.parametrize(("integrand", "upper", "exact"), [("x1*x2", "1,5", 6.25), ("x1", "1, 5", 2.5)])
def test_a_comma_parts_limits_where_it_cannot_be_a_decimal_one(halowave, integrand, upper, exact):
    assert_near(halowave.run(CASE, *keys(integrand=integrand, upper=upper)), exact, 0.1)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"integrand": "x33"}, "'x33' is unknown"),
        ({"integrand": "x3", "upper": "1 2"}, "uses x3"),
        ({"integrand": "x1", "lower": "0 0", "upper": "1 2 3"}, "as many of each"),
        ({"integrand": "x1", "upper": "1,5"}, "Add a space after it for two values, or drop the comma"),
        ({"integrand": "x1", "lower": "-2,5", "upper": 9}, "Add a space after it"),
        ({"integrand": "x1", "lower": 1}, "above lower"),
        ({"integrand": "x1", "upper": "inf"}, "finite"),
        ({"upper": 2}, "quarter circle"),
        ({"samples": 1}, "monte-carlo.samples"),
        ({"samples": 1e19}, "monte-carlo.samples"),
        ({"tolerance": -1}, "must be positive"),
        ({"method": "miser"}, "vegas"),
    ],
)
def test_bad_problems_are_refused(halowave, values, words):
    assert words in halowave.refuse(CASE, *keys(**values))
