"""Graded and uniform outputs as xarray and VTK see them."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import xarray

TESTS = Path(__file__).resolve().parents[2]
SHAPES = [(5,), (5, 3), (5, 3, 2), (1,), (1, 3), (5, 1), (5, 3, 1), (5, 1, 2), (1, 3, 2), (1, 1, 4), (1, 1, 1)]


def faces_of(axis, graded, cells):
    return np.arange(cells + 1) ** 2 if axis in graded else np.arange(cells + 1) * cells


def centres_of(axis, graded, cells):
    faces = faces_of(axis, graded, cells)
    return (faces[1:] + faces[:-1]) / 2


@pytest.mark.parametrize("frames", [1, 2])
def test_xarray_gives_centres_faces_and_units(write, frames):
    with xarray.open_dataset(write(frames, "xz", (5, 3, 2)), engine="h5netcdf") as data:
        assert (data.u.dims, data.u.units) == (("time", "z", "y", "x"), "°C")
        for axis, cells in zip("xyz", (5, 3, 2), strict=True):
            assert np.array_equal(data[axis], centres_of(axis, "xz", cells))
            assert np.array_equal(data.coords[f"{axis}_faces"], faces_of(axis, "xz", cells))


def test_vtk_shows_each_field_and_frame_at_its_true_coordinates(write):
    python = os.environ.get("HALOWAVE_TEST_VTK_PYTHON")
    if not python:
        pytest.skip("HALOWAVE_TEST_VTK_PYTHON does not name a Python with a current VTK")
    cases = [(frames, graded, cells) for frames in (1, 3) for graded in ("", "xz") for cells in SHAPES]
    command = [python, TESTS / "solvers/read_with_vtk.py", *(write(*case) for case in cases)]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)
    assert done.stderr == ""
    for (frames, graded, cells), steps in zip(cases, json.loads(done.stdout), strict=True):
        centres = [centres_of(axis, graded, count) for axis, count in zip("xyz", cells, strict=False)]
        z, y, x = np.meshgrid(*(centres + [[0], [0]])[2::-1], indexing="ij")
        assert [step["time"] for step in steps] == [frame / 2 for frame in range(frames)]
        for frame, step in enumerate(steps):
            u = frame * x.size + np.arange(x.size)
            assert np.array_equal(step["points"], np.transpose([x.ravel(), y.ravel(), z.ravel(), u])), (graded, cells)
            assert np.array_equal(step["others"]["g_v_%"], -u)
