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


def unpack_first_release(halowave):
    with tarfile.open(Path(__file__).parents[1] / "compatibility/version-1/saved.tar.gz") as archive:
        for member in archive:
            (halowave.folder / member.name).write_bytes(archive.extractfile(member).read())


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
    unpack_first_release(halowave)
    for name, group, column in [("explicit.h5", "probes/", "middle"), ("vegas.h5", "", "estimate")]:
        headings, rows = table(halowave, name)
        with h5py.File(halowave.folder / name) as file:
            assert column in headings
            assert np.array_equal(rows.T, [file["time"], *(file[group + heading] for heading in headings[1:])])
    for name, message in [("mandelbrot.h5", "no history or series"), ("explicit.h5.checkpoint", ".part")]:
        assert message in halowave("table", name, status=2).stderr


def test_refusals_print_no_table(halowave):
    path = halowave.run(HEAT, "probes.left=", "probes.right=").path
    for words, message in [([path], "Add a [probes] section"), ([], "needs a file")]:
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


def rows_of(halowave, *words, **options):
    headings, *rows = csv.reader(io.StringIO(halowave("table", *words, **options).stdout))
    assert len(set(headings)) == len(headings)
    return [dict(zip(headings, row, strict=True)) for row in rows]


def keys_of(rows):
    return [name for name in rows[0] if name not in ("file", "state") and not name.startswith("result.")]


def flatten(value, name="result"):
    if isinstance(value, list):
        value = dict(zip("xyz" if name == "result.cells" else ("min", "max"), value, strict=False))
    if not isinstance(value, dict):
        return {name: value}
    return {leaf: found for key, inner in value.items() for leaf, found in flatten(inner, f"{name}.{key}").items()}


WAVE = """
[run]
solver = equations
[grid]
cells = 37 23
[equations]
p'' = laplace(p)
[initial]
p = sin(5*x)*y
[time]
steps = 11
[probes]
near = 0.3 0.3
line = p from 0.1 0.5 to 0.9 0.5 count 5
"""
DISC = ["region.hole.where=hypot(x - 0.5, y - 0.25) < 0.21", "region.hole.outside=fixed 2", "time.scheme=adaptive"]


@pytest.mark.parametrize(
    ("case", "words", "left_out"),
    [
        (HEAT, ["time.step=5e-8", "time.end=1e-3"], {"first_step"}),  # its history is thinned
        (HEAT, DISC, {"first_step"}),
        (HEAT, ["time.scheme=steady", "boundary.xmin=fixed -1", "material.source=x"], {"first_step"}),
        (WAVE, [], {"first_step", "scheme", "step"}),
        ("paths.ini", ["wavefront.rows=60", "wavefront.columns=61"], None),
        ("mandelbrot.ini", ["mandelbrot.pixels=37 23"], {"rows", "imbalance"}),
        ("pi.ini", ["monte-carlo.samples=1e5"], {"first_sample", "dimensions"}),
    ],
    ids=["explicit", "cut cells", "steady", "equations", "wavefront", "mandelbrot", "monte-carlo"],
)
def test_results_are_those_that_the_run_reported(halowave, case, words, left_out):
    run = halowave.run(halowave.runs / case if case.endswith(".ini") else case, *words)
    (row,) = rows_of(halowave, "--results", run.path)
    wanted = {
        name: value for name, value in run.result.items() if name not in (left_out or set(run.result) - {"value"})
    }
    for name, value in flatten(wanted).items():
        assert type(value)(row[name]) == value, name
    assert keys_of([row]) == [] and row["state"] == "finished"


def test_keys_that_differ_get_columns(halowave):
    cases = [
        ["parameters.Level=-1.5", "material.capacity=1.0"],
        ["parameters.level=+2", "material.conductivity=0.5", "tuning.depth=3", "probes.left=", "probes.new=0.1 0.1"],
    ]
    runs = [halowave.run(HEAT, "material.source=level", *words) for words in cases]
    rows = rows_of(halowave, runs[1].path, runs[0].path, "--key", "Time.End")
    assert {key: [row[key] for row in rows] for key in keys_of(rows)} == {
        "parameters.level": ["2", "-1.5"],
        "material.conductivity": ["0.5", "1"],
        "tuning.depth": ["3", ""],
        "probes.left": ["", "0.4 0.6"],
        "probes.new": ["0.1 0.1", ""],
        "time.end": ["0.004", "0.004"],
    }
    assert rows[0]["result.probes.left"] == rows[1]["result.probes.new"] == ""
    assert float(rows[0]["result.probes.new"]) == runs[1].result["probes"]["new"]
    assert "no output has the key time.ned" in halowave("table", runs[0].path, "--key=time.ned", status=2).stderr


def test_users_text_stays_text_in_rows(halowave):
    formulas, plain = ["=1+1", "-x", "+A1", "@SUM(A1)", "-1+2", "-2 3", "-inf"], ['a,"b"', "a;b", "-3e-2", "θ"]
    paths = [f"{text}.h5" for text in formulas + plain]
    for text, path in zip(formulas + plain, paths, strict=True):
        with h5py.File(halowave.folder / path, "w") as file:
            file.attrs["run_file"] = f"[output]\ntitle = {text}\n[=cmd]\n+a = {len(path)}\n"
            file["=series"] = -2.5
    rows = rows_of(halowave, "--", *paths)
    assert [row["output.title"] for row in rows] == [f"'{text}" for text in formulas] + plain
    assert [row["file"] for row in rows] == [f"'{path}" if path[0] in "=-+@" else path for path in paths]
    assert "'=cmd.+a" in rows[0] and rows[0]["result.=series"] == "-2.5"


def test_cases_of_a_sweep_go_by_number_unless_the_user_ordered_them(halowave):
    for number in range(1100):
        with h5py.File(halowave.folder / f"out_{number}.h5", "w") as file:
            file["value"] = number
    few_files = ("sh", "-c", 'ulimit -n 64 && exec "$@" out_*.h5', "sh")
    assert [int(row["result.value"]) for row in rows_of(halowave, before=few_files)] == list(range(1100))
    assert [row["result.value"] for row in rows_of(halowave, "out_2.h5", "out_10.h5", "out_1.h5")] == ["2", "10", "1"]


def test_unfinished_cases_are_marked_and_never_missed_silently(halowave):
    halowave("run", halowave.write(HEAT), "-o", "out_0.h5")
    halowave("run", "case.ini", "time.end=100", "output.every=", "restart.wall_time=1e-3", "-o", "out_1.h5", status=75)
    everything = sorted(path.name for path in halowave.folder.glob("out_*"))
    assert "out_1.h5.checkpoint" in everything
    for words in (everything, ["out_0.h5", "out_1.h5"]):
        rows = rows_of(halowave, *words)
        assert [(row["state"], row["result.time"]) for row in rows] == [("finished", "0.004"), ("unfinished", "0")]
    assert "1 of the 2 outputs is unfinished" in halowave("table", *everything).stderr
    assert "out_1.h5.part is an unfinished case" in halowave("table", "--results", "out_0.h5").stderr
    for name in ("case.ini", "absent.h5"):
        done = halowave("table", "out_0.h5", name, status=2)
        assert name in done.stderr and done.stdout == ""


def test_outputs_of_the_first_release_and_of_different_solvers_share_a_table(halowave):
    unpack_first_release(halowave)
    rows = {
        row["file"]: row
        for row in rows_of(halowave, *(path.name for path in halowave.folder.glob("*.h5*") if path.stem != "maps"))
    }
    assert {row["run.solver"] for row in rows.values()} == {
        "diffusion",
        "wavefront",
        "mandelbrot",
        "monte-carlo",
        "image",
    }
    for name, column, read in [
        ("explicit.h5", "probes.middle", lambda file: file["probes/middle"][-1]),
        ("explicit.h5", "max", lambda file: file["u"][-1].max()),
        ("vegas.h5", "estimate", lambda file: file["estimate"][-1]),
        ("mandelbrot.h5", "total_iterations", lambda file: file["iterations"][()].sum()),
    ]:
        with h5py.File(halowave.folder / name) as file:
            assert float(rows[name][f"result.{column}"]) == read(file)
    assert rows["mandelbrot.h5.part"]["result.total_iterations"] == rows["vegas.h5"]["result.max"] == ""


def test_a_frame_of_the_first_release_keeps_its_results_through_a_resume(halowave):
    unpack_first_release(halowave)
    (halowave.folder / "explicit.h5").unlink()
    (before,) = rows_of(halowave, "--results", "explicit.h5.part")
    again = halowave("info", "--run-file", "explicit.h5.part").stdout.replace("/tmp/version-1/", "")
    words = ["time.end=1e4", "time.steps=", "output.every=", "restart.wall_time=1e-3", "--resume", "-o", "explicit.h5"]
    halowave("run", halowave.write(again), *words, status=75)
    (after,) = rows_of(halowave, "--results", "explicit.h5.part")
    assert [after[name] for name in ("result.time", "result.mean")] == [before["result.time"], before["result.mean"]]


def test_an_output_that_an_unfinished_run_is_to_replace_is_noted(halowave):
    halowave("run", halowave.write(HEAT), "-o", "old.h5")
    assert halowave("table", "--results", "old.h5").stderr == ""
    words = ["time.end=100", "output.every=", "restart.wall_time=1e-3", "-o", "old.h5", "--force"]
    halowave("run", "case.ini", *words, status=75)
    for options in ([], ["--results"]):
        assert "old.h5.part is to replace it" in halowave("table", *options, "old.h5").stderr
    assert "not in the table" not in halowave("table", "old.h5", "old.h5.part").stderr


def test_defaults_that_only_the_help_of_a_key_states_are_shown(halowave):
    cases = [[], ["grid.size=2 1", "grid.origin=0.1 0"], ["grid.cells=", "grid.x=2:9", "grid.y=1:7"]]
    paths = [halowave.run(HEAT, *words).path for words in cases]
    rows = rows_of(halowave, *paths)
    assert [(row["grid.size"], row["grid.origin"]) for row in rows] == [("1 1", "0 0"), ("2 1", "0.1 0"), ("", "0 0")]
    wanted = {"grid.size": "1 1", "grid.geometry": "cartesian", "time.accuracy": "1e-3"}
    (row,) = rows_of(halowave, paths[0], *[f"--key={key}" for key in wanted])
    assert {key: row[key] for key in keys_of([row])} == wanted
