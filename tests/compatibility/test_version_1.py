"""Outputs and checkpoints of format version 1 open in every later release.

For each run file NAME.ini in version-1/, saved.tar.gz holds NAME.h5 as release 0.1.0 wrote it. Where the solver can
stop, it also holds NAME.h5.part and NAME.h5.checkpoint from a run with a short restart.wall_time. Never write these
again: if a test here fails, the program has to change.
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
RESUMABLE = ["explicit", "implicit", "steady", "mandelbrot", "plain", "stratified", "vegas"]


@pytest.fixture(autouse=True)
def unpack(halowave):
    shutil.copytree(KEPT, halowave.folder, dirs_exist_ok=True)
    with tarfile.open(KEPT / "saved.tar.gz") as archive:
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


def assert_holds(path, expected):
    """A later release may add datasets, and another maths library may round differently."""
    found = datasets(path)
    for name, values in expected.items():
        assert (found[name].shape, found[name].dtype) == (values.shape, values.dtype), name
        np.testing.assert_allclose(found[name], values, rtol=1e-9, atol=1e-9, err_msg=name)


def test_every_solver_has_a_kept_output(halowave):
    solvers = {line.split()[2].rstrip(":") for line in halowave("keys").stdout.splitlines() if line[:8] == "solver ="}
    assert solvers == set(map(solver_of, CASES))


@pytest.mark.parametrize("name", CASES)
def test_info_plot_and_diff_open_all_of_an_output(halowave, name):
    path = halowave.folder / f"{name}.h5"
    kept = datasets(path)
    described = halowave("info", path).stdout
    assert all(f"\n/{dataset} " in described for dataset in kept.keys() - {"time", "x", "y", "z"})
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
    assert_holds(halowave.run(halowave.folder / f"{name}.ini").path, datasets(halowave.folder / f"{name}.h5"))


@pytest.mark.parametrize("name", RESUMABLE)
def test_a_checkpoint_resumes_to_the_unbroken_result(halowave, name):
    path = halowave.folder / f"{name}.h5"
    expected = datasets(path)
    path.unlink()
    assert "unfinished, with a checkpoint" in halowave("info", f"{path}.part").stdout
    if name == "mandelbrot":  # its result does not say where it started, but a finished row is not computed again
        with h5py.File(f"{path}.part", "r+") as file:
            file["iterations"][0, 0] = expected["iterations"][0, 0] = 77
    result = json.loads(halowave("run", f"{name}.ini", "--resume", "--json", "-n", 2).stdout)["result"]
    assert all(result.get(start, 1) > 0 for start in ("first_step", "first_sample")) or name == "steady"
    assert_holds(path, expected)


def test_a_finished_output_can_be_extended_and_started_from(halowave):
    kept = datasets(halowave.folder / "explicit.h5")["u"]
    assert np.array_equal(halowave.run(halowave.folder / "explicit.ini", "initial.u=explicit.h5:/u")["u"][0], kept[-1])
    for unfinished in halowave.folder.glob("explicit.h5.*"):
        unfinished.unlink()
    halowave("run", "explicit.ini", "time.end=0.4", "--resume")
    assert np.array_equal(datasets(halowave.folder / "explicit.h5")["u"][:-1], kept)
