"""The commands info and diff."""

import shutil

import h5py
import numpy as np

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
