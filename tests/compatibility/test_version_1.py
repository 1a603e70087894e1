"""Outputs and checkpoints of format version 1 open in every later release.

For each run file NAME.ini in version-1/, saved.tar.gz holds NAME.h5 as release 0.1.0 wrote it. Where the solver can
stop, it also holds NAME.h5.part and NAME.h5.checkpoint from a run with a short restart.wall_time. sampled.tar.gz holds
a run file whose capacity and source jump inside cells, and its output. equations.tar.gz and recurrence.tar.gz hold
the three files of runs that 0.1.0 lacked. Never write these again: if a test here fails, the program has to change.
"""

import json
import shutil
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image

KEPT = Path(__file__).parent / "version-1"
CASES = sorted(path.stem for path in KEPT.glob("*.ini"))
RESUMABLE = ["explicit", "implicit", "steady", "mandelbrot", "plain", "stratified", "vegas", "equations", "recurrence"]
COORDINATES = {"time", "x", "y", "z", "history/line_position"}
# 0.1.0 sampled the inputs of these. Their results move by its error, up to this share of the largest value.
SAMPLING_ERRORS = {"explicit": 0.12, "steady": 0.015}


@pytest.fixture(autouse=True)
def unpack(halowave):
    shutil.copytree(KEPT, halowave.folder, dirs_exist_ok=True)
    for path in KEPT.glob("*.tar.gz"):
        with tarfile.open(path) as archive:
            for member in archive:
                (halowave.folder / member.name).write_bytes(archive.extractfile(member).read())


def solver_of(name):
    return (KEPT / f"{name}.ini").read_text().splitlines()[1].removeprefix("solver = ")


def datasets(path):
    found = {}

    def note(name, item):
        if isinstance(item, h5py.Dataset) and not name.startswith("restart/"):
            found[name] = item[()]

    with h5py.File(path) as file:
        file.visititems(note)
    return found


def assert_holds(case, path, expected):
    """A later release may add datasets, and another maths library may round differently."""
    found, moved = datasets(path), SAMPLING_ERRORS.get(case, 0)
    for name, values in expected.items():
        assert (found[name].shape, found[name].dtype) == (values.shape, values.dtype), name
        allowed = moved * np.abs(values).max() if moved and name not in ("time", "x", "y") else 0
        np.testing.assert_allclose(found[name], values, rtol=1e-9, atol=1e-9 + allowed, err_msg=name)


def test_every_solver_has_a_kept_output(halowave):
    solvers = {line.split()[2].rstrip(":") for line in halowave("keys").stdout.splitlines() if line[:8] == "solver ="}
    assert solvers == set(map(solver_of, CASES))


@pytest.mark.parametrize("name", CASES)
def test_info_plot_and_diff_open_all_of_an_output(halowave, name):
    path = halowave.folder / f"{name}.h5"
    kept = datasets(path)
    described = halowave("info", path).stdout
    assert all(f"\n/{dataset} " in described for dataset in kept.keys() - COORDINATES)
    assert f"Run file:\n[run]\nsolver = {solver_of(name)}\n" in described

    halowave("plot", path, "-o", "picture.png")
    assert len(np.unique(np.asarray(Image.open(halowave.folder / "picture.png").convert("L")))) > 10

    with h5py.File(shutil.copy(path, halowave.folder / "changed.h5"), "r+") as file:
        for dataset, values in kept.items():
            file[dataset][(-1,) * values.ndim] = 12345
    differences = halowave("diff", path, "changed.h5", status=3).stdout
    assert all(f"/{dataset}: 1 of {values.size} values" in differences for dataset, values in kept.items())


@pytest.mark.parametrize("name", CASES)
def test_a_run_file_still_gives_its_output(halowave, name):
    assert_holds(name, halowave.run(halowave.folder / f"{name}.ini").path, datasets(halowave.folder / f"{name}.h5"))


@pytest.mark.parametrize("name", RESUMABLE)
def test_a_checkpoint_resumes_to_the_unbroken_result(halowave, name):
    path = halowave.folder / f"{name}.h5"
    expected = datasets(path)
    path.unlink()
    assert "unfinished, with a checkpoint" in halowave("info", f"{path}.part").stdout
    if name == "mandelbrot":  # its result does not say where it started, but a finished row is not computed again
        with h5py.File(f"{path}.part", "r+") as file:
            for counts in (file["iterations"], expected["iterations"]):
                counts[0, :2] += np.array([1, -1], "i4")
    result = json.loads(halowave("run", f"{name}.ini", "--resume", "--json", "-n", 2).stdout)["result"]
    assert all(result.get(start, 1) > 0 for start in ("first_step", "first_sample")) or name == "steady"
    assert ("first_sweep" in result) == (name == "recurrence")
    assert_holds(name, path, expected)


@pytest.mark.parametrize(
    ("name", "dataset"),
    [
        ("explicit", "u"),
        ("implicit", "restart/records"),
        ("vegas", "restart/records"),
        ("mandelbrot", "iterations"),
        ("explicit", "time"),
        ("vegas", "time"),
        ("vegas", "estimate"),
        ("vegas", "standard_error"),
    ],
)
def test_damage_under_a_checkpoint_is_found(halowave, name, dataset):
    (halowave.folder / f"{name}.h5").unlink()
    with h5py.File(halowave.folder / f"{name}.h5.part", "r+") as file:
        file[dataset][(0,) * file[dataset].ndim] += 1
    assert "damaged" in halowave("run", f"{name}.ini", "--resume", status=1).stderr


@pytest.mark.parametrize(
    ("name", "value", "dataset"), [("implicit", "time", "time"), ("vegas", "integral.estimate", "estimate")]
)
def test_a_resume_gives_the_kept_frames_named_values(halowave, name, value, dataset):
    path = halowave.folder / f"{name}.h5"
    path.unlink()
    with h5py.File(f"{path}.part") as file:
        assert file["restart/records"].dtype.names is None
    halowave("run", f"{name}.ini", "--resume")
    with h5py.File(path) as file:
        np.testing.assert_allclose(file["restart/records"][value], file[dataset], rtol=1e-12)


def test_a_resume_gives_an_unfinished_file_its_checksums(halowave):
    (halowave.folder / "explicit.h5").unlink()
    resume(halowave, "explicit", "restart.wall_time=1e-9", "tuning.depth=1", status=75)
    with h5py.File(halowave.folder / "explicit.h5.part", "r+") as file:
        file["probes/middle"][0] += 1
    assert "frame 0" in halowave("run", "explicit.ini", "--resume", status=1).stderr


def test_results_that_moved_are_nearer_the_truth(halowave):
    run, kept = halowave.run(halowave.folder / "steady.ini"), datasets(halowave.folder / "steady.h5")
    exact = 10 / 81 * np.log(1 + 9 * kept["x"]) - kept["x"] / 9
    assert abs(run["u"] - exact).max() < abs(kept["u"] - exact).max()
    run = halowave.run(halowave.folder / "explicit.ini")
    assert run["balance/source"] == pytest.approx((1 - np.cos(40 * run["time"])) / 4, rel=1e-5)


def test_a_checkpoint_keeps_its_frames_and_goes_on_with_true_totals(halowave):
    path = halowave.folder / "explicit.h5"
    path.unlink()
    kept = datasets(f"{path}.part")
    frames = np.isfinite(kept["time"]).sum()
    halowave("run", "explicit.ini", "--resume")
    found = datasets(path)
    for name in ("u", "time", "probes/middle", "balance/source"):
        assert np.array_equal(found[name][:frames], kept[name][:frames]), name
    assert np.diff(found["balance/source"])[-1] == pytest.approx((np.cos(8) - np.cos(12)) / 4, rel=1e-5)


def test_the_heat_balance_goes_on_from_sampled_totals_and_still_closes(halowave):
    path = halowave.folder / "sampled.h5"
    kept = datasets(path)
    result, notices = resume(halowave, "sampled", "time.end=0.4", "-n", 2)
    assert len(notices) == 1
    assert np.array_equal(datasets(path)["u"][:5], kept["u"])
    assert result["balance"]["source"] == pytest.approx(kept["balance/source"][-1] + 0.2 * 3.7, rel=1e-12)
    assert abs(result["balance"]["error"]) < 1e-12


def test_a_finished_output_can_be_extended_and_started_from(halowave):
    kept = datasets(halowave.folder / "explicit.h5")["u"]
    assert np.array_equal(halowave.run(halowave.folder / "explicit.ini", "initial.u=explicit.h5:/u")["u"][0], kept[-1])
    for unfinished in halowave.folder.glob("explicit.h5.*"):
        unfinished.unlink()
    halowave("run", "explicit.ini", "time.end=0.4", "--resume")
    assert np.array_equal(datasets(halowave.folder / "explicit.h5")["u"][:-1], kept)


def resume(halowave, name, *words, status=0):
    """Returns the result, and the lines that speak of the release."""
    done = halowave("run", f"{name}.ini", "--resume", "--json", *words, status=status)
    return json.loads(done.stdout)["result"], [line for line in done.stderr.splitlines() if "0.1.0" in line]


@pytest.mark.parametrize("name", ["explicit", "implicit", "steady"])
def test_a_diffusion_checkpoint_says_once_that_the_numerics_change(halowave, name):
    (halowave.folder / f"{name}.h5").unlink()
    _, notices = resume(halowave, name, "restart.wall_time=1e-9", "tuning.depth=1", "-n", 2, status=75)
    assert len(notices) == 1 and "integrated over cells and steps" in notices[0]
    assert resume(halowave, name)[1] == []


def test_quiet_leaves_the_notice_out(halowave):
    assert halowave("run", "explicit.ini", "--resume", "--quiet").stderr == ""


@pytest.mark.parametrize("name", ["explicit", "implicit", "steady"])
def test_a_finished_output_with_nothing_to_do_is_left_alone(halowave, name):
    path = halowave.folder / f"{name}.h5"
    for ending in ("part", "checkpoint"):
        Path(f"{path}.{ending}").unlink()
    before, kept = path.read_bytes(), datasets(path)
    result, notices = resume(halowave, name)
    assert notices == []
    if name == "explicit":  # its map has moved, so its frames are copied under the new run file
        np.testing.assert_equal(datasets(path), kept)
        assert result["extremes"] == {"middle": [kept["probes/middle"].min(), kept["probes/middle"].max()]}
    else:
        assert path.read_bytes() == before


def test_the_history_starts_with_the_kept_frames_which_stay_restart_points(halowave):
    path, part = halowave.folder / "explicit.h5", halowave.folder / "explicit.h5.part"
    part.unlink()
    (halowave.folder / "explicit.h5.checkpoint").unlink()
    kept = datasets(path)
    result, notices = resume(halowave, "explicit", "time.end=0.5", "-n", 2)
    found = datasets(path)
    assert len(notices) == 1
    assert np.array_equal(found["u"][:4], kept["u"])
    assert np.array_equal(found["history/time"][:4], kept["time"])
    assert np.array_equal(found["history/middle"][:4], kept["probes/middle"])
    assert len(found["history/time"]) == 4 + result["steps"] - result["first_step"]
    assert result["extremes"] == {"middle": [found["history/middle"].min(), found["history/middle"].max()]}

    extended = path.read_bytes()
    for frames in (4, 2):
        part.write_bytes(extended)
        with h5py.File(part, "r+") as file:
            file["time"][frames:] = np.nan
        again, notices = resume(halowave, "explicit", "time.end=0.5")
        assert notices == []
        assert again["first_step"] * 3 == result["first_step"] * (frames - 1)
        times = datasets(path)["history/time"]
        assert np.array_equal(times[:frames], kept["time"][:frames]) and (np.diff(times) > 0).all()
        assert frames == 2 or all(np.array_equal(values, found[name]) for name, values in datasets(path).items())


def test_a_moved_probe_does_not_take_the_old_places_frames(halowave):
    for ending in ("part", "checkpoint"):
        (halowave.folder / f"explicit.h5.{ending}").unlink()
    result, _ = resume(halowave, "explicit", "time.end=0.4", "probes.middle=0.1 0.1")
    middle = datasets(halowave.folder / "explicit.h5")["history/middle"]
    assert np.isnan(middle[:4]).all()
    assert result["extremes"] == {"middle": [middle[4:].min(), middle[4:].max()]}
