"""[tables] in a whole run. table_files.c has the many forms of a CSV file."""

import os
import shutil

import numpy as np
import pytest

# Each cell starts with the table's value at its centre.
CASE = """[run]
solver = diffusion
[grid]
cells = 64
size = 8
origin = -1
[tables]
f = data.csv:heat
[initial]
u = f(x)
[time]
steps = 0
"""
INTEGRAL = """[run]
solver = monte-carlo
[tables]
f = data.csv:heat
spare = 0 1, 1 2
[monte-carlo]
integrand = f(x1)
upper = 6
samples = 2e5
"""
HEATED = """[run]
solver = diffusion
[grid]
cells = 2
[tables]
f = data.csv
[material]
source = f(t)
[time]
end = 2
"""
CLEAN = "time,wind,heat\n0,9,1\n2,9,5\n3,9,-1.5\n3,9,4\n6,9,2\n"


@pytest.fixture(autouse=True)
def clean_file(halowave):
    halowave.write(CLEAN, "data.csv")


def test_a_table_is_linear_between_rows_and_holds_its_ends(halowave):
    run = halowave.run(CASE, "-n", 2)
    assert run["u"][0] == pytest.approx(np.interp(run["x"], [0, 2, 3, 3, 6], [1, 5, -1.5, 4, 2]), abs=1e-12)


@pytest.mark.parametrize(
    ("value", "content"),
    [
        ("0 1, 2 5, 3 -1.5, 3 4, 6 2", ""),
        ("2*a 2,a 4,a (1 - 5/2),a - 1 top,0 1.e0", ""),
        ("my log: 2.CSV", "0;1\n2;5\n3;-1,5\n3;4\n6;2\n"),
        ("my log: 2.CSV with gaps", "0;1\n1;\n2;5\n3;-1,5\n3;4\n6;2\n"),
        ("my log: 2.CSV: WÄRME", CLEAN.replace("heat", "Wärme [W]").replace(",", "\t").encode("utf-16")),
    ],
)
def test_rows_mean_the_same_wherever_they_are_written(halowave, value, content):
    halowave.write(content, "my log: 2.CSV")
    text = CASE.replace("f = data.csv:heat", f"g = 0 0, 1 10\nf = {value}") + "[parameters]\na = 3\ntop = g(0.5)\n"
    run = halowave.run(text)
    assert run["u"].tobytes() == halowave.run(CASE)["u"].tobytes()
    (halowave.folder / "elsewhere").mkdir()
    again = halowave.folder / halowave.write(run.run_file, "elsewhere/again.ini")
    assert halowave.run(again, cwd=again.parent)["u"].tobytes() == run["u"].tobytes()


def test_every_solver_takes_tables_in_any_value(halowave):
    result = halowave.run(INTEGRAL).result
    assert result["estimate"] == pytest.approx(6 + 1.75 + 9, rel=0.01)
    assert halowave.run(CASE, "grid.cells=f(2)").result["cells"] == [5]
    assert "[tables]\n  NAME" in halowave("keys", "image").stdout


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("tables.f=data.csv:hot", "tables.f = data.csv:hot cannot be read: it has no column 'hot'. Line 1 has 'time',"),
        ("tables.f=absent.csv:heat", "No such file"),
        ("tables.f=15", "Rows are written like"),
        ("tables.f=0 1", "one row of numbers"),
        ("tables.f=0 1,5, 2 3", "does not have two numbers in row 2"),
        ("tables.f=0 1 2 3", "does not have two numbers in row 1"),
        ("tables.f=0 1, 2 x", "must be a constant"),
        ("tables.f=0 1, 2 f(1)", "'f' is unknown"),
        ("tables.f=0 1, 2 1, 1 1, 3 1", "row 3 is out of order"),
        ("tables.ff=0 1, 2 3", "no value uses it. The nearest one there is tables.f."),
        ("tables.exp=0 1, 2 3", "is not a valid table: the name exp is taken by the function"),
        ("parameters.F=1", "taken by tables.f"),
        ("initial.u=f", "brackets"),
    ],
)
def test_mistakes_are_explained(halowave, override, expected):
    assert expected in halowave.refuse(CASE, override)


@pytest.mark.parametrize(
    ("head", "named", "call"),
    [
        ("Time (ms),P (W)", "Time (ms)", "f(t*1000)"),
        ("t [µs] since start,P", "t [µs] since start", "f(t*1000000)"),
        (b"t/\xb5s,P", "t/?s", "f(t*1000000)"),
        ("time_min,P", "time_min", "f(t/60)"),
        ("Test 4\nTime in Hours,P", "Time in Hours", "f(t/3600)"),
        ("time,P\nd,W", "d", "f(t/86400)"),
        ("Time (msec.),P\n,W", "Time (msec.)", "f(t*1000)"),
    ],
)
@pytest.mark.parametrize("column", ["", ":P"])
def test_another_unit_of_time_is_refused_before_a_table_that_ends_early(halowave, head, named, call, column):
    halowave.write((head if isinstance(head, bytes) else head.encode()) + b"\n0,1\n1,2\n", "data.csv")
    assert f"headed '{named}'. Write {call}, or set output.time_units" in halowave.refuse(
        HEATED, f"tables.f=data.csv{column}"
    )


def test_both_remedies_for_another_unit_work(halowave):
    halowave.write("Time (ms),P\n0,0\n2000,2000\n", "data.csv")
    assert halowave.run(HEATED, "material.source=f(t*1000)")["u"][-1] == pytest.approx(2000)
    assert halowave.run(HEATED, "output.time_units=milliseconds")["u"][-1] == pytest.approx(2)


@pytest.mark.parametrize(
    ("content", "overrides", "expected"),
    [
        ("t (ms),P\n0,1\n9,1", ["parameters.p=f(t)", "material.source=f(t*1000 % 9) + x*p"], "f(t*1000)"),
        ("t (ms),P\n0,1\n9,1", ["time.steps=1"], "f(t*1000)"),
        ("t (ms),P\n0,1\n9,1", ["material.source=f(min(t, 9))"], "f(t*1000)"),
        ("t (ms),P\n0,1\n9,1", ["material.source=f(t % 9)"], "f(t*1000)"),
        ("t (min),P\n0:00,1\n1:30,1", [], "line 2 is ambiguous under 't (min)'"),
        ("t (s),P\n0,1\n9,1", ["output.time_units=h"], "f(t*3600), or set output.time_units = s "),
        ("t,P\n12:00,1\n13:00,1", ["output.time_units=min"], "read as seconds. Write f(t*60)"),
        ("# t (ms) P (W)\n0 1\n9 1", [], "f(t*1000)"),
        ("n (s),t (min),P\n0,0,1\n9,9,1", ["tables.f=data.csv:P against t"], "f(t/60)"),
    ],
)
def test_units_are_compared_wherever_t_is_plain(halowave, content, overrides, expected):
    halowave.write(content, "data.csv")
    assert expected in halowave.refuse(HEATED, *overrides)


@pytest.mark.parametrize(
    "head", ["Time (s),P (min)", "Time of day,P", "items,P", "Logged for 5 min\nt,P", "Interval (ms),10\nt,P"]
)
def test_other_words_above_a_table_are_no_units(halowave, head):
    halowave.write(head + "\n0,1\n9,1\n", "data.csv")
    assert halowave.run(HEATED)["u"][-1] == pytest.approx(2)


@pytest.mark.parametrize(
    ("content", "seconds"),
    [
        ("Time (mm:ss),P\n00:00,0\n01:30,1", 90),
        ("Time;P\nmin:sec;W\n0:00;0\n75:30;1", 4530),
        ("Time [m:s] P\n0:00 0\n1:00:00 1", 3600),
        ("Time,P\n00:00,0\n00:02.5,1", 2.5),
        ("Zeit;P\n00:00,0;0\n00:02,5;1", 2.5),
        ("Time (hh:mm:ss),P\n00:00,0\n01:30,1", 5400),
        ("Time (h),P\n00:00,0\n01:30,1", 5400),
        ("Time,P\n00:00,0\n01:30,1", 5400),
    ],
)
def test_minutes_and_seconds_are_told_from_hours_and_minutes(halowave, content, seconds):
    halowave.write(content, "data.csv")
    assert halowave.run(HEATED, "tables.f=data.csv")["u"][-1] == pytest.approx(2 / seconds)


def test_files_past_the_limits_are_refused(halowave):
    path = halowave.folder / "data.csv"
    path.write_text("0,1\n" * 5_000_001)
    assert "limit of 5000000 lines" in halowave.refuse(CASE)
    path.write_text(CLEAN + "7,9,1," + "x" * 2**18)
    assert "line 7 is over the limit of 256 KiB" in halowave.refuse(CASE)
    os.truncate(path, 2**19)
    assert "it is binary" in halowave.refuse(CASE)
    os.truncate(path, 2**29 + 1)
    assert "limit of 512 MiB" in halowave.refuse(CASE)
    path.unlink()
    os.mkfifo(path)
    assert "not a plain file" in halowave.refuse(CASE)


def test_a_million_rows_are_read(halowave):
    halowave.write("time,heat\n" + "".join(f"{i},{2 * i}\n" for i in range(10**6)), "data.csv")
    result = halowave.run(INTEGRAL, "monte-carlo.upper=999999").result
    assert result["estimate"] == pytest.approx(999999**2, rel=0.01)


def test_the_file_is_an_input_like_others(halowave):
    halowave.write(CLEAN, "data.txt")
    assert "would be overwritten" in halowave.refuse(CASE, "tables.f=data.txt:heat", "-o", "data.txt", "--force")
    submit = ["submit", "case.ini", "--dry-run"]
    assert f"{halowave.folder.resolve()}/data.csv:heat" in halowave(*submit).stdout
    sweep = ["--sweep", "tables.f=data.csv:wind", "--sweep", "tables.f=data.csv:rain"]
    assert "no column 'rain'" in halowave(*submit, *sweep, status=2).stderr


def test_a_resumed_run_needs_the_same_rows_in_any_file(halowave):
    resume = ["run", halowave.write(INTEGRAL), "--resume"]
    halowave(*resume, "restart.wall_time=1e-9", status=75)
    shutil.move(halowave.folder / "data.csv", halowave.folder / "moved.csv")
    halowave.write(CLEAN.replace("-1.5", "-1.6"), "data.csv")
    assert "tables.f differs" in halowave(*resume, status=2).stderr
    halowave(*resume, "tables.f=moved.csv:heat", "tables.spare=0 0, 1 1")
    halowave("diff", "case.h5", halowave.run(INTEGRAL, "tables.f=moved.csv:heat").path)
