"""Probes at every step: /history and result.extremes."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray

ROWS = 10001

PLATE = """
[run]
solver = diffusion
[grid]
cells = 37 23
size = 2 1
[material]
conductivity = x < 1 ? 1 : 3
[initial]
u = sin(pi*x) * y
[boundary]
xmin = fixed cos(900*t)
ymax = convection 7 2
[time]
step = 2^-14
steps = 57
[probes]
middle = 1 0.5
wall = 0 0.3
corner = 2 1
near wall = 0.04 0.97
"""
RING = """
[run]
solver = diffusion
[grid]
cells = 13 9 11
[initial]
u = sin(7*x + y) * cos(5*z)
[boundary]
all = periodic
[time]
step = 2^-14
steps = 57
[probes]
seam = 0 0 0
inside = 0.51 0.49 0.3
"""
# Pulses of uneven height, 61 steps apart, on 2^-10 of a second a step.
ROD = """
[run]
solver = diffusion
[grid]
cells = 11
[boundary]
xmin = flux mod(t, 61/1024) < 5/1024 ? 2 + sin(floor(t*1024/61)/5) : 0
xmax = fixed 0
[time]
step = 2^-10
steps = 40000
[probes]
face = 0
"""
DEEPER = ["probes.a=0.1", "probes.b=0.3"]
AT_ONCE = "restart.wall_time=1e-9"


def history(path):
    with h5py.File(path) as file:
        return {name: dataset[()] for name, dataset in file["history"].items()}


def bits(path):
    return {name: values.tobytes() for name, values in history(path).items()}


def every_step(halowave, run_file, *words, step=2**-10):
    """The truth: the probes of a run that writes a frame at every step."""
    with h5py.File(halowave.run(run_file, f"output.every={step}", "-t", 1, *words).path) as file:
        return {"time": np.arange(len(file["time"])) * step} | {name: item[()] for name, item in file["probes"].items()}


def resume(halowave, *words, status=0, run_file=ROD):
    done = halowave("run", halowave.write(run_file), "-o", "out.h5", "--resume", "--json", *words, status=status)
    return json.loads(done.stdout)["result"]


def assert_true_samples(found, truth):
    """Returns their steps."""
    assert found.keys() == truth.keys()
    steps = np.searchsorted(truth["time"], found["time"])
    assert steps[0] == 0 and steps[-1] == len(truth["time"]) - 1 and (np.diff(steps) > 0).all()
    for name, values in found.items():
        np.testing.assert_array_equal(values, truth[name][steps], err_msg=name)
    return steps


def extremes_of(columns):
    return {name: [np.nanmin(values), np.nanmax(values)] for name, values in columns.items() if name != "time"}


def peaks(values):
    return 1 + np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] > values[2:]))


@pytest.mark.parametrize("run_file", [PLATE, RING], ids=["plate", "ring"])
@pytest.mark.parametrize("scheme", ["explicit", "backward-euler", "crank-nicolson"])
def test_history_holds_what_a_frame_at_every_step_would(halowave, run_file, scheme):
    truth = every_step(halowave, run_file, f"time.scheme={scheme}", step=2**-14)
    run = halowave.run(run_file, f"time.scheme={scheme}", "-t", 1)
    assert len(run["time"]) == 2
    assert len(assert_true_samples(history(run.path), truth)) == 58
    assert run.result["extremes"] == extremes_of(truth)


@pytest.mark.parametrize("run_file", [PLATE, RING], ids=["plate", "ring"])
def test_ranks_threads_tiles_and_depths_give_the_same_bits(halowave, run_file):
    dice = np.random.default_rng(5)
    axes = 2 if run_file is PLATE else 3
    probes = [f"probes.p{number}={' '.join(map(str, dice.random(axes)))}" for number in range(40)]
    plain = halowave.run(run_file, *probes, "-t", 1, "tuning.depth=1")
    for ranks, threads, depth, tile in [
        (1, 3, 4, "8 3 2"),
        (2, 1, 7, "16 5 3"),
        (3, 2, 2, "8 1 1"),
        (6, 1, 3, "64 64 64"),
    ]:
        tuning = [f"tuning.depth={depth}", f"tuning.tile={' '.join(tile.split()[:axes])}"]
        run = halowave.run(run_file, *probes, "-n", ranks, "-t", threads, *tuning)
        assert bits(run.path) == bits(plain.path)
        assert run.result["extremes"] == plain.result["extremes"]


def test_thinning_keeps_true_samples_and_every_pulse(halowave):
    truth = every_step(halowave, ROD, *DEEPER)
    run = halowave.run(ROD, *DEEPER, "-n", 2)
    steps = assert_true_samples(history(run.path), truth)
    assert len(steps) == ROWS
    assert np.diff(steps).max() < 30
    assert run.result["extremes"] == extremes_of(truth) == extremes_of(history(run.path))
    for values in (truth["face"], -truth["face"], truth["a"]):
        assert len(peaks(values)) > 600
        assert np.isin(peaks(values), steps).all()


@pytest.mark.parametrize("steps", [ROWS - 1, ROWS, ROWS + 5, 2 * ROWS + 1])
def test_thinning_starts_just_past_ten_thousand_steps(halowave, steps):
    run = halowave.run(ROD, *DEEPER, f"time.steps={steps}")
    found = history(run.path)
    assert len(found["time"]) == ROWS and found["time"][-1] == steps / 1024
    assert (np.diff(found["time"]) > 0).all()
    assert run.result["extremes"] == extremes_of(found)


def test_hundreds_of_probes_each_keep_their_extremes(halowave):
    """A single pulse, which peaks at another step at each depth."""
    words = ["boundary.xmin=flux t < 1", "material.conductivity=0.02", "time.steps=30000"]
    words += [f"probes.p{number}={number / 300}" for number in range(300)]
    run = halowave.run(ROD, *words, "-n", 2)
    found = history(run.path)
    assert len({values.argmax() for values in found.values()}) > 200
    assert run.result["extremes"] == extremes_of(found)
    assert np.diff(found["time"]).max() < 20 / 1024
    for name in ("p0", "p77", "p299"):
        alone = halowave.run(ROD, *words[:3], f"probes.face={int(name[1:]) / 300}")
        assert alone.result["extremes"]["face"] == run.result["extremes"][name]


def test_stopped_runs_have_the_unbroken_history(halowave):
    words = [*DEEPER, "output.every=7"]
    unbroken = halowave.run(ROD, *words)
    for attempt in range(5):
        stopped = resume(halowave, *words, AT_ONCE, "-n", 1 + attempt % 3, f"tuning.depth={7 + attempt}", status=75)
    so_far = halowave.run(ROD, *words, f"time.steps={stopped['steps']}")
    assert stopped["extremes"] == so_far.result["extremes"]
    assert resume(halowave, *words)["extremes"] == unbroken.result["extremes"]
    assert bits(halowave.folder / "out.h5") == bits(unbroken.path)


@pytest.mark.parametrize("damaged", ["u", "history/a", "restart/log"])
def test_frames_and_rows_that_never_reached_the_disk_are_computed_again(halowave, damaged):
    words = [*DEEPER, "output.every=5"]
    unbroken = halowave.run(ROD, *words)
    with h5py.File(shutil.copy(unbroken.path, halowave.folder / "out.h5.part"), "r+") as file:
        file[damaged][len(file[damaged]) * 2 // 3] = 7
    result = resume(halowave, *words, "-n", 2)
    assert result["first_step"] == 5 * 5 * 1024
    assert result["extremes"] == unbroken.result["extremes"]
    assert bits(halowave.folder / "out.h5") == bits(unbroken.path)


def test_damaged_rows_under_a_checkpoint_are_detected(halowave):
    resume(halowave, AT_ONCE, "time.steps=900", "tuning.depth=5", status=75)
    with h5py.File(halowave.folder / "out.h5.part", "r+") as file:
        file["history/face"][2] = 7
    words = ["run", "case.ini", "-o", "out.h5", "--resume", "time.steps=900"]
    assert "damaged" in halowave(*words, status=1).stderr
    (halowave.folder / "out.h5.checkpoint").unlink()
    halowave(*words)
    assert bits(halowave.folder / "out.h5") == bits(halowave.run(ROD, "time.steps=900").path)


def test_extending_keeps_the_earlier_history_and_thins_it_again(halowave):
    truth = every_step(halowave, ROD, *DEEPER)
    for steps, every in [(3000, 1), (9000, 2), (10003, 3), (25000, 100), (40000, 5)]:
        result = resume(halowave, *DEEPER, f"time.steps={steps}", f"output.every={every}")
        so_far, found = (
            {name: values[: steps + 1] for name, values in truth.items()},
            history(halowave.folder / "out.h5"),
        )
        kept = assert_true_samples(found, so_far)
        assert len(kept) == min(steps + 1, ROWS)
        assert result["extremes"] == extremes_of(so_far) == extremes_of(found)
        assert np.isin(peaks(so_far["face"]), kept).all()


def test_shortening_keeps_the_extremes_of_a_bucket_that_was_still_open(halowave):
    reached = resume(halowave, "time.steps=1e11", AT_ONCE, "tuning.depth=16", status=75)["steps"]
    result = resume(halowave, f"time.steps={reached + 9}")
    truth, found = every_step(halowave, ROD, f"time.steps={reached + 9}"), history(halowave.folder / "out.h5")
    assert_true_samples(found, truth)
    assert result["extremes"] == extremes_of(truth) == extremes_of(found)


@pytest.mark.parametrize("lost", ["nothing", "checkpoint"])
def test_a_kill_just_after_a_change_of_plan_leaves_restart_points(halowave, lost):
    """The new .part file then stands beside a checkpoint that was taken under the old plan."""
    checkpoint = halowave.folder / "out.h5.checkpoint"
    resume(halowave, "time.steps=12000", "output.every=10")
    reached = resume(halowave, "time.steps=15000", "output.every=10", AT_ONCE, status=75)["steps"]
    old = checkpoint.read_bytes()
    resume(halowave, "output.every=10", AT_ONCE, status=75)
    checkpoint.write_bytes(old)
    if lost == "checkpoint":
        checkpoint.unlink()
    result = resume(halowave, "output.every=10")
    assert result["first_step"] == (12000 if lost == "checkpoint" else reached)
    truth, found = every_step(halowave, ROD), history(halowave.folder / "out.h5")
    assert len(assert_true_samples(found, truth)) == ROWS
    assert result["extremes"] == extremes_of(truth) == extremes_of(found)


def test_probes_may_be_added_dropped_and_moved(halowave):
    resume(halowave, "time.steps=300", "probes.dropped=0.5", "probes.moved=0")
    later = ["time.steps=500", "probes.added=0.2", "probes.moved=0.7"]
    result, truth = resume(halowave, *later, "-n", 2), every_step(halowave, ROD, *later)
    truth["added"][:301] = truth["moved"][:301] = np.nan
    assert len(assert_true_samples(history(halowave.folder / "out.h5"), truth)) == 501
    assert result["extremes"] == extremes_of(truth)

    with h5py.File(halowave.folder / "out.h5") as file:
        assert np.isnan(file["probes/moved"][:-1]).all() and file["probes/moved"][-1] == truth["moved"][-1]
        assert np.isfinite(file["probes/face"]).all()

    result = resume(halowave, *later, "probes.late=0.4")
    assert result["extremes"] == extremes_of(truth) | {"late": [result["probes"]["late"]] * 2}


def test_the_first_probe_may_come_late_and_the_last_may_go(halowave):
    assert resume(halowave, "time.steps=30", "probes.face=")["extremes"] == {}
    resume(halowave, "time.steps=50")
    assert np.array_equal(history(halowave.folder / "out.h5")["time"], np.arange(31, 51) / 1024)
    assert resume(halowave, "time.steps=60", "probes.face=")["extremes"] == {}
    with h5py.File(halowave.folder / "out.h5") as file:
        assert "history" not in file


def test_a_steady_run_has_one_sample(halowave):
    run = halowave.run(ROD, "time.scheme=steady", "boundary.xmin=flux 3")
    assert history(run.path) == {"time": [0], "face": [pytest.approx(3)]}
    assert run.result["extremes"] == {"face": [run.result["probes"]["face"]] * 2}


def test_a_probe_named_time_makes_way(halowave):
    run = halowave.run(ROD, "time.steps=9", "probes.time=0.1", "probes.time_=0.2", "probes.time___=0.3")
    last = {name: values[-1] for name, values in history(run.path).items()}
    probes = run.result["probes"]
    stored = {"time_": "time", "time__": "time_", "time___": "time___", "face": "face"}
    assert last == {"time": 9 / 1024} | {column: probes[name] for column, name in stored.items()}
    assert run.result["extremes"].keys() == probes.keys()


def test_xarray_info_and_diff_read_the_history(halowave):
    run = halowave.run(PLATE)
    with xarray.open_dataset(run.path, engine="h5netcdf", group="history") as data:
        assert data["near wall"].dims == ("time",)
        assert data.middle.sel(time=57 * 2**-14) == run.result["probes"]["middle"]
    assert "/history/middle" in halowave("info", run.path).stdout
    with h5py.File(shutil.copy(run.path, halowave.folder / "changed.h5"), "r+") as file:
        file["history/wall"][8] += 1
    assert "/history/wall: 1 of 58 values differ" in halowave("diff", run.path, "changed.h5", status=3).stdout


def test_the_summary_states_the_grid_and_the_extremes(halowave):
    result = halowave.run(PLATE).result
    assert result["cells"] == [37, 23]
    lines = [line.split() for line in halowave("run", "case.ini").stdout.splitlines()]
    assert ["cells", "37", "x", "23"] in lines
    least, greatest = result["extremes"]["wall"]
    assert ["wall", f"{least:.10g}", "to", f"{greatest:.10g}"] in lines


def test_a_pulsed_die_shows_every_pulse_and_its_peak(halowave):
    run = halowave.run(Path(__file__).parent / "inputs" / "pulsed-die.ini")
    assert run.result["extremes"]["junction"] == [45, pytest.approx(94.21, abs=0.3)]
    junction = run["history/junction"]
    assert junction.max() == run.result["extremes"]["junction"][1]
    assert run["history/time"][peaks(junction)] == pytest.approx(0.002 + 0.01 * np.arange(10), abs=2e-6)
