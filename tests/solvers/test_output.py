"""The output format as other programs read it, full disks, and maps as other programs write them."""

import json
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

RAMP = """
[run]
solver = diffusion
[grid]
cells = 4 3 2
size = 2 3 5
origin = 1 -2 10
[initial]
u = x + 10*y + 100*z
[time]
steps = 3
"""
RAMP_2D = ["grid.cells=4,3", "grid.size=2,3", "grid.origin=1,-2", "initial.u=x+10*y"]
RAMP_1D = ["grid.cells=4", "grid.size=2", "grid.origin=1", "initial.u=x"]
MAP = "[run]\nsolver = diffusion\n[grid]\ncells = 37 23\n[initial]\nu = maps.h5:/m\n[time]\nsteps = 0\n"


def test_h5py_sees_the_documented_layout(halowave):
    with h5py.File(halowave.run(RAMP, "probes.p=2,0,12", "-n", 3).path) as file:
        assert file.attrs["format_version"] == 1
        assert file.attrs["halowave_version"] in halowave("--version").stdout
        assert (file["u"].shape, file["u"].dtype, file["probes/p"].shape) == ((2, 2, 3, 4), np.float64, (2,))
        assert [axis[0].name for axis in file["u"].dims] == ["/time", "/z", "/y", "/x"]
        assert list(file["x"]) == [1.25, 1.75, 2.25, 2.75]
        z, y, x = np.meshgrid(file["z"], file["y"], file["x"], indexing="ij")
        assert np.array_equal(file["u"][0], x + 10 * y + 100 * z)
        assert file.get("VTKHDF/PointData/u", getlink=True).path == "/u"


def test_xarray_labels_every_value_with_its_position(halowave):
    xarray = pytest.importorskip("xarray")
    pytest.importorskip("h5netcdf")
    with xarray.open_dataset(halowave.run(RAMP, "-n", 2).path, engine="h5netcdf") as data:
        assert data.u.dims == ("time", "z", "y", "x")
        assert (data.u.sel(time=0) == data.x + 10 * data.y + 100 * data.z).all()


def test_vtk_places_every_value_where_h5py_does(halowave):
    python = os.environ.get("HALOWAVE_TEST_VTK_PYTHON")
    if not python:
        pytest.skip("HALOWAVE_TEST_VTK_PYTHON does not name a Python with a current VTK")
    runs = [halowave.run(RAMP, *words) for words in ([], RAMP_2D, RAMP_1D)]
    command = [python, Path(__file__).with_name("read_with_vtk.py"), *(run.path for run in runs)]
    for run, steps in zip(runs, json.loads(subprocess.check_output(command, timeout=120)), strict=True):
        assert [step["time"] for step in steps] == list(run["time"])
        x, y, z, u = np.transpose(steps[0]["points"])
        assert np.array_equal(u, x + 10 * y + 100 * z)
        assert np.array_equal(np.array(steps[1]["points"])[:, 3], run["u"][1].ravel())


def test_full_disk_gives_one_message_and_keeps_the_earlier_output(halowave):
    """The disk is a small tmpfs that only this test's processes see."""
    (halowave.folder / "disk").mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=300k none disk"
    if subprocess.run([*private, mount], cwd=halowave.folder, capture_output=True).returncode != 0:
        pytest.skip("cannot mount a tmpfs in a private namespace")
    script = f'{mount} && "$@" && cp disk/a.h5 before.h5 && "$@" --force -n 3 grid.cells=40,30,20; s=$?'
    script += "; cp -r disk after; exit $s"
    done = halowave("run", halowave.write(RAMP), "-qo", "disk/a.h5", before=[*private, script, "sh"], status=1)
    assert done.stderr.count("halowave: ") == done.stderr.count("no space left") == 1
    assert [path.name for path in (halowave.folder / "after").iterdir()] == ["a.h5"]
    assert (halowave.folder / "after/a.h5").read_bytes() == (halowave.folder / "before.h5").read_bytes()


def test_missing_folder_is_named_once(halowave):
    done = halowave("run", halowave.write(RAMP), "-o", "nowhere/a.h5", "-n", 2, status=1)
    assert done.stderr.count("cannot write nowhere/a.h5: No such file or directory") == 1


def test_a_colon_in_the_name_is_no_prefix_for_mpi(halowave):
    (halowave.folder / "a.h5.part").write_text("another run's")
    halowave("run", halowave.write(RAMP), "-o", "nfs:a.h5", "-n", 2)
    halowave("diff", "nfs:a.h5", halowave.run(RAMP).path)
    assert (halowave.folder / "a.h5.part").read_text() == "another run's"


def test_a_link_that_leads_nowhere_yet_puts_the_output_at_its_end(halowave):
    (halowave.folder / "disk").mkdir()
    (halowave.folder / "link.h5").symlink_to("disk/second.h5")
    (halowave.folder / "disk/second.h5").symlink_to("real.h5")
    halowave("run", halowave.write(RAMP), "-o", "link.h5", "-n", 2)
    assert (halowave.folder / "link.h5").is_symlink() and (halowave.folder / "disk/second.h5").is_symlink()
    halowave("diff", "disk/real.h5", halowave.run(RAMP).path)


def test_a_link_to_an_output_stays_a_link(halowave):
    target = halowave.run(RAMP)
    (halowave.folder / "link.h5").symlink_to(target.path)
    halowave("run", "case.ini", "-o", "link.h5", "--force", "initial.u=7")
    assert (halowave.folder / "link.h5").is_symlink()
    assert (target["u"] == 7).all()


@pytest.mark.parametrize(
    ("dtype", "layout"),
    [
        (">f8", {"chunks": (5, 7), "compression": "gzip", "shuffle": True, "fletcher32": True}),
        ("f2", {"chunks": (23, 1)}),
        (">i2", {}),
        ("u8", {"chunks": (1, 1)}),
        (np.longdouble, {}),
        ("?", {}),
        (h5py.enum_dtype({str(value): value for value in range(100)}, basetype=">i4"), {}),
    ],
    ids=["big-endian-gzip", "half", "short", "tiny-chunks", "long-double", "bool", "big-endian-enum"],
)
def test_maps_of_any_numeric_type_and_layout(halowave, dtype, layout):
    values = np.random.default_rng(3).integers(0, 100, (23, 37)).astype(dtype)
    with h5py.File(halowave.folder / "maps.h5", "w") as file:
        file.create_dataset("m", data=values, dtype=dtype, **layout)
    assert np.array_equal(halowave.run(MAP, "-n", 3 if layout else 1)["u"][0], values.astype(float))


def test_large_chunked_volume_and_spare_axes(halowave):
    values = np.random.default_rng(4).random((53, 61, 67))
    with h5py.File(halowave.folder / "maps.h5", "w") as file:
        file.create_dataset("m", data=values[None, ..., None], chunks=(1, 9, 10, 11, 1))
    assert np.array_equal(halowave.run(MAP, "grid.cells=67,61,53", "-n", 2)["u"][0], values)


def test_an_earlier_output_gives_its_last_frame(halowave):
    earlier = halowave.run(RAMP)
    assert np.array_equal(halowave.run(RAMP, f"initial.u={earlier.path}:/u")["u"][0], earlier["u"][-1])


def test_unusable_maps_are_explained(halowave):
    halowave.write_maps(**{"group/turned": np.ones((37, 23)), "small": np.ones(5), "complex": np.ones((23, 37), "c16")})
    assert "It holds /complex, /group/turned, /small" in halowave.refuse(MAP, "-n", 2)
    assert "(37, 23), but the grid needs (23, 37)" in (
        message := halowave.refuse(MAP, "initial.u=maps.h5:/group/turned")
    )
    assert "transposed" in message
    assert "transposed" not in halowave.refuse(MAP, "initial.u=maps.h5:/small")
    assert "not real numbers" in halowave.refuse(MAP, "initial.u=maps.h5:/complex")
    assert "not an HDF5 file" in halowave.refuse(MAP, "initial.u=case.ini:/m")
