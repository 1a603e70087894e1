"""The commands info and diff."""

import re
import shutil

import h5py
import numpy as np
import pytest
from made_outputs import write_output

HEAT = """
[run]
solver = diffusion
[grid]
cells = 37 23
[initial]
u = x > 0.5 && y > 0.5
[time]
end = 0.004
[output]
every = 0.001
[probes]
corner = 0.6 0.6
"""


def unfinished(run, frames):
    part = shutil.copy(run.path, f"{run.path}.part")
    with h5py.File(part, "r+") as file:
        file["time"][frames:] = np.nan
    return part


def test_info_describes_finished_and_unfinished_files(halowave):
    run = halowave.run(HEAT)
    text = halowave("info", run.path).stdout
    for words in ("diffusion", "37 x 23", "5, t = 0 to 0.004", f"max {run.result['max']:g}", "/probes/corner"):
        assert words in text
    assert halowave("info", run.path, "--run-file").stdout == run.run_file
    text = halowave("info", part := unfinished(run, 2)).stdout
    assert "unfinished" in text and "2 of 5" in text and f"max {run['u'][1].max():g}" in text
    run.path.unlink()
    assert part in halowave("info", run.path, status=2).stderr
    assert "not an HDF5 file" in halowave("info", "case.ini", status=2).stderr


def test_info_describes_the_written_part_of_a_history(halowave):
    run = halowave.run(HEAT)
    with h5py.File(part := unfinished(run, 2), "r+") as file:
        file.pop("history", None)
        file["history/time"] = [0, 0.001, 0.0015, 0, 0]
        file["history/corner"] = [np.nan, 7, 3, 99, 99]
        file["history/late"] = [np.nan] * 5
        file["history/time"].make_scale("time")  # as long as /time, and of the same name
        file["history/corner"].dims[0].attach_scale(file["history/time"])
    lines = {line.split()[0]: line for line in halowave("info", part).stdout.splitlines() if line}
    assert lines["history"].endswith("3 samples, t = 0 to 0.0015")
    assert "(3)" in lines["/history/corner"] and lines["/history/corner"].endswith("min 3, max 7; 1 without a value")
    assert lines["/history/late"].endswith("no values yet")


def test_diff_says_where_and_heeds_the_tolerance(halowave):
    run = halowave.run(HEAT)
    other = shutil.copy(run.path, halowave.folder / "other.h5")
    assert "identical" in halowave("diff", run.path, other).stdout
    with h5py.File(other, "r+") as file:
        file["u"][1, 2, 3] += 1e-6
        file["u"][3, 11, 18] += 1e-3
    text = halowave("diff", run.path, other, status=3).stdout
    assert "2 of 4255" in text and "first at [1, 2, 3]" in text
    assert "by 0.001, at [3, 11, 18], time = 0.003, y = 0.5, x = 0.5" in text
    assert "1 of 4255" in halowave("diff", run.path, other, "--tolerance", 1e-4, status=3).stdout
    halowave("diff", run.path, other, "--tolerance", 2e-3)
    halowave("diff", run.path, other, "--tolerance", -1, status=2)
    text = halowave("diff", run.path, unfinished(run, 2), status=3).stdout
    assert "(5, 23, 37) against (2, 23, 37)" in text and "values differ" not in text


def test_diff_of_nan_large_integers_and_missing_datasets(halowave):
    def diff(a, b, *words, status):
        halowave.write_maps("a.h5", **a)
        halowave.write_maps("b.h5", **b)
        return halowave("diff", "a.h5", "b.h5", *words, status=status).stdout

    diff({"v": [np.nan, np.inf, 0.0]}, {"v": np.float32([-np.nan, np.inf, -0.0])}, status=0)
    diff({"v": [np.nan]}, {"v": [1.0]}, "--tolerance", 1e300, status=3)
    assert str(2**64 - 2) in diff({"v": np.uint64(2**64 - 1)}, {"v": np.uint64(2**64 - 2)}, status=3)
    assert "/w: only in b.h5" in diff({"v": 1}, {"v": 1, "w": 1}, status=3)
    for shape in [(2, 70001), (3, 301, 257)]:  # of several blocks
        changed = np.zeros(shape, "f4")
        changed.flat[-1] = 1
        assert f"at {[n - 1 for n in shape]}" in diff({"v": np.zeros(shape)}, {"v": changed}, status=3)


def test_what_only_a_resume_needs_is_not_listed_compared_or_drawn(halowave):
    path = halowave.run(HEAT, "grid.cells=5", "initial.u=x", "probes.corner=0.6").path
    assert "/restart" not in halowave("info", path).stdout
    with h5py.File(shutil.copy(path, halowave.folder / "bare.h5"), "r+") as file:
        for name in list(file["restart"]):
            del file["restart"][name]
    halowave("diff", path, "bare.h5")
    assert "no field or series" in halowave("plot", path, "--dataset", "restart/log", status=2).stderr


def test_packed_enumerated_and_virtual_datasets_are_read(halowave, tmp_path):
    halowave.environment["HDF5_PLUGIN_PRELOAD"] = "::"  # no plug-in may unpack LZF
    values = np.arange(40 * 30).reshape(40, 30) // 100
    kinds = h5py.enum_dtype({f"kind{number}": number for number in range(12)}, basetype=">i2")
    with h5py.File(tmp_path / "lzf.h5", "w") as file:
        file.create_dataset("m", data=values, compression="lzf")
    with h5py.File(tmp_path / "enum.h5", "w") as file:
        file.create_dataset("m", data=values, dtype=kinds)
    with h5py.File(tmp_path / "virtual.h5", "w") as file:
        layout = h5py.VirtualLayout(values.shape, values.dtype)
        layout[:] = h5py.VirtualSource("lzf.h5", "m", values.shape)
        file.create_virtual_dataset("m", layout)
    for name in "lzf.h5", "enum.h5", "virtual.h5":
        assert "min 0, max 11, mean 5.5" in halowave("info", tmp_path / name).stdout
        assert "identical" in halowave("diff", tmp_path / name, tmp_path / "lzf.h5").stdout
    halowave("plot", tmp_path / "lzf.h5")


@pytest.mark.parametrize("geometry, power, axes", [("cartesian", 1, 3), ("cylindrical", 2, 2), ("spherical", 3, 1)])
def test_info_weights_the_mean_by_volume_and_leaves_out_holes(halowave, geometry, power, axes):
    random = np.random.default_rng(axes)
    faces = [np.cumsum(random.random(count + 1) ** 4 + 1e-3) for count in (301, 23, 11)[:axes]]
    volume = np.diff(faces[0] ** power)
    for places in faces[1:]:
        volume = np.multiply.outer(np.diff(places), volume)
    u = np.ma.masked_less(random.random(volume.shape), 0.2)
    frames = {"u": [u.filled(np.nan)], "void": [volume * np.nan]}
    text = halowave(
        "info", write_output(halowave.folder / "a.h5", faces, f"[grid]\ngeometry = {geometry}", **frames)
    ).stdout
    found = re.search(r"min (\S+), max (\S+), mean (\S+); (\d+) outside the body", text).groups()
    assert list(map(float, found)) == pytest.approx(
        [u.min(), u.max(), np.ma.average(u, weights=volume), u.mask.sum()], rel=1e-5
    )
    assert (
        f"graded, with cells of {np.diff(faces[0]).min():g} to" in text
        and "no finite values" in text
        and "_faces" not in text
    )


def test_diff_refuses_to_match_other_cells_at_any_tolerance(halowave):
    def diff(faces, u, run_file="", status=3):
        write_output(halowave.folder / "b.h5", [np.multiply(faces, 1e-6)], run_file, u=[u])
        return halowave("diff", "a.h5", "b.h5", "--tolerance", 0.1, status=status).stdout

    write_output(halowave.folder / "a.h5", [np.multiply([0, 2, 4, 8], 1e-6)], u=[[1, np.nan, 3]])
    assert "identical" in diff([0, 2, 4, 8], [1, np.nan, 3], status=0)
    assert "agree" in diff([0, 2, 4 + 1e-14, 8], [1, np.nan, 3.01], status=0)
    assert "1 of 3 values differ" in diff([0, 2, 4, 8], [1, 2, 3])
    assert "not comparable" in diff([0, 2, 5, 8], [1, np.nan, 3])
    assert "not comparable" in diff([0.5, 1.5, 4.5, 7.5], [1, np.nan, 3])  # which has the same centres
    assert "cartesian against spherical" in diff([0, 2, 4, 8], [1, np.nan, 3], "[grid]\ngeometry = spherical")
