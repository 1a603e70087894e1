"""The command table."""

import csv
import io
import shutil
import subprocess
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest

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
right = 0.6 0.6
left = 0.4 0.6
"""


def table(halowave, path):
    headings, *rows = csv.reader(io.StringIO(halowave("table", path).stdout))
    return headings, np.array([[float(field) for field in row] for row in rows])


def write_history(halowave, **columns):
    halowave.write_maps("history.h5", **{f"history/{name}": values for name, values in columns.items()})
    return "history.h5"


def test_table_has_every_sample_in_the_run_files_order(halowave):
    run = halowave.run(HEAT)
    headings, rows = table(halowave, run.path)
    assert headings == ["time", "right", "left"] and len(rows) == run.result["steps"] + 1
    assert np.array_equal(rows.T, [run[f"history/{name}"] for name in headings])


def test_any_double_reads_back_to_its_bits(halowave):
    values = np.random.default_rng(1).integers(0, 2**64, 5000, dtype="u8").view("f8")
    values[np.isnan(values)] = 0
    values[:6] = -0.0, 5e-324, np.finfo(float).max, np.inf, 0.1, 1 / 3
    _, rows = table(halowave, write_history(halowave, time=np.geomspace(1e-9, 3e7, len(values)), v=values))
    assert rows[:, 1].tobytes() == values.tobytes()
    path = write_history(halowave, time=[0.1], count=np.uint64([2**64 - 1]), late=[-np.nan])
    assert halowave("table", path).stdout == f"time,count,late\n0.1,{2**64 - 1},nan\n"


def test_line_of_receivers_fills_columns_over_several_blocks(halowave):
    time, line = np.arange(1100.0), np.arange(1100 * 1001, dtype="i4").reshape(1100, 1001)
    lines = halowave("table", write_history(halowave, time=time, line=line, near=-time)).stdout.splitlines()
    assert lines[0].startswith("time,line[0],line[1],") and lines[0].endswith(",line[1000],near")
    assert np.array_equal(np.loadtxt(lines[1:], delimiter=","), np.c_[time, line, -time])


def test_names_stay_text(halowave):
    plain, formulas = ['a,"b"', "two\nlines", "a;b", " spaced ", "θ in °C"], ["=1+1", "+1", "-x", "@A1", "\t=1", " =1"]
    headings, _ = table(halowave, write_history(halowave, time=[0], **{name: [1] for name in plain + formulas}))
    assert sorted(headings[1:]) == sorted(plain + [f"'{name}" for name in formulas])


def test_probe_named_time_has_a_heading_of_its_own(halowave):
    run = halowave.run(HEAT, "probes.time=0.5 0.5", "probes.time_=0.7 0.7")
    for _ in ("history", "frames"):
        headings, rows = table(halowave, run.path)
        last = dict(zip(headings, rows[-1], strict=True))
        assert [last["time"], last["time_"], last["time__"]] == [
            run[name][-1] for name in ("time", "probes/time", "probes/time_")
        ]
        with h5py.File(run.path, "r+") as file:
            file.pop("history", None)


def test_steady_run_has_one_row(halowave):
    run = halowave.run(HEAT, "time.scheme=steady", "boundary.xmin=fixed 1", "boundary.xmax=fixed 0")
    assert table(halowave, run.path)[1].tolist() == [[0, *(run.result["probes"][name] for name in ("right", "left"))]]


def test_unfinished_output_gives_what_is_written(halowave):
    run = halowave.run(HEAT)
    with h5py.File(part := shutil.copy(run.path, f"{run.path}.part"), "r+") as file:
        file["time"][1:] = file["history/time"][4:] = np.nan
    assert np.array_equal(table(halowave, part)[1], table(halowave, run.path)[1][:4])
    assert "unfinished" in halowave("table", part).stderr
    with h5py.File(part, "r+") as file:
        file["time"][:] = file["history/time"][:] = np.nan
    assert "no finished frame" in halowave("table", part, status=2).stderr


def test_outputs_of_the_first_release_give_their_frames(halowave):
    with tarfile.open(Path(__file__).parents[1] / "compatibility/version-1/saved.tar.gz") as archive:
        for member in archive:
            (halowave.folder / member.name).write_bytes(archive.extractfile(member).read())
    for name, group, column in [("explicit.h5", "probes/", "middle"), ("vegas.h5", "", "estimate")]:
        headings, rows = table(halowave, name)
        with h5py.File(halowave.folder / name) as file:
            assert column in headings
            assert np.array_equal(rows.T, [file["time"], *(file[group + heading] for heading in headings[1:])])
    for name, message in [("mandelbrot.h5", "no history or series"), ("explicit.h5.checkpoint", ".part")]:
        assert message in halowave("table", name, status=2).stderr


def test_refusals_print_no_table(halowave):
    path = halowave.run(HEAT, "probes.left=", "probes.right=").path
    for words, message in [([path], "Add a [probes] section"), ([path, path], "one file"), ([], "one file")]:
        done = halowave("table", *words, status=2)
        assert message in done.stderr and done.stdout == ""


@pytest.mark.parametrize("rows", [2, 50000])
def test_closed_pipe_is_no_error_but_a_full_disk_is(halowave, rows):
    path = write_history(halowave, time=np.arange(rows) / 7, v=np.ones(rows))
    command, options = [halowave.program, "table", path], {"cwd": halowave.folder, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, **options)
    assert done.returncode == 1 and b"No space left" in done.stderr
