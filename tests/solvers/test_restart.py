"""Stopping, killing, resuming and extending runs. HALOWAVE_TEST_KILLS sets how many random kills are tried."""

import json
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

PLATE = """
[run]
solver = diffusion
[grid]
cells = 37 23
size = 2 1
[material]
conductivity = x < 1 ? 1 : 3
source = 5 * sin(40*t)
[initial]
u = sin(pi*x) * y
[boundary]
xmin = fixed cos(9*t)
ymax = convection 7 2
[time]
end = 0.02
[output]
every = 0.005
[probes]
middle = 1 0.5
"""
LONG = ["time.end=2", "output.every=0.05"]
ENDLESS = ["time.end=1e6", "output.every=1e5"]
AT_ONCE = "restart.wall_time=1e-9"


def contents(path, groups=("probes", "balance", "history")):
    with h5py.File(path) as file:
        members = [f"{group}/{name}" for group in groups for name in file[group]]
        return {name: file[name][()].tobytes() for name in ("u", "time", *members)}


def attempt(halowave, *words, status=0, run_file=PLATE, **options):
    """Resume out.h5. Returns the result, or the message of a failure."""
    done = halowave(
        "run", halowave.write(run_file), "-o", "out.h5", "--resume", "--json", *words, status=status, **options
    )
    return json.loads(done.stdout)["result"] if status in (0, 75) else done.stderr


def start(halowave, *words):
    command = [halowave.program, "run", halowave.write(PLATE), "-o", "out.h5", "--resume", "--json", *map(str, words)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=halowave.folder, env=halowave.environment, start_new_session=True, **pipes)


@pytest.fixture
def running(halowave):
    """Starts a run in the background and waits until `file` exists. No run outlives the test."""
    started = []

    def launch(*words, file="out.h5.part"):
        started.append(process := start(halowave, *words))
        while not (halowave.folder / file).exists() and process.poll() is None:
            time.sleep(0.002)
        return process

    yield launch
    for process in started:
        process.kill()
        process.communicate()


def names(halowave):
    return sorted(path.name for path in halowave.folder.glob("out.h5*"))


def a_rank(pid):
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True).stdout.split()
    return a_rank(int(children[0])) if children else pid


def flip_a_bit(path, dataset, offset):
    with h5py.File(path) as file:
        position = file[dataset].id.get_offset() + offset
    data = bytearray(path.read_bytes())
    data[position] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("name", ["SIGUSR1", "SIGTERM", "SIGINT"])
def test_signal_on_four_ranks_then_resume_on_three_gives_the_unbroken_bits(halowave, running, name):
    process = running(*ENDLESS, "-n", 4)
    if name != "SIGUSR1" and Path(halowave.mpiexec).parent != halowave.program.parent:
        os.kill(a_rank(process.pid), getattr(signal, name))  # a site's launcher has its own uses for these
    else:  # a terminal sends Ctrl-C to the whole group
        (os.killpg if name == "SIGINT" else os.kill)(process.pid, getattr(signal, name))
    printed, errors = process.communicate(timeout=60)
    assert process.returncode == 75, errors
    stopped = json.loads(printed)["result"]
    assert stopped["stopped_by"] == name
    assert names(halowave) == ["out.h5.checkpoint", "out.h5.part"]

    shorter = ["output.every=1e5", f"time.steps={stopped['steps'] + 11}"]
    resumed, unbroken = attempt(halowave, *shorter, "-n", 3, "-t", 2), halowave.run(PLATE, *shorter, "-t", 1)
    assert resumed["first_step"] == stopped["steps"] > 0
    assert resumed["extremes"] == unbroken.result["extremes"]
    assert names(halowave) == ["out.h5"]
    framed = ("probes", "balance")  # the history was thinned for a far longer run
    assert contents(halowave.folder / "out.h5", framed) == contents(unbroken.path, framed)


def test_every_attempt_under_a_wall_time_limit_makes_progress(halowave):
    reached = 0
    for ranks in (2, 1, 5):
        result = attempt(halowave, AT_ONCE, "-n", ranks, status=75)
        assert result["first_step"] == reached < result["steps"]
        reached = result["steps"]
    unbroken = halowave.run(PLATE)
    assert attempt(halowave) == {**unbroken.result, "first_step": reached}
    assert contents(halowave.folder / "out.h5") == contents(unbroken.path)


@pytest.mark.parametrize("scheme", ["backward-euler", "crank-nicolson"])
def test_implicit_runs_resume_after_any_step(halowave, scheme):
    words = [f"time.scheme={scheme}", "time.step=0.002"]
    for steps in range(1, 4):
        assert attempt(halowave, *words, AT_ONCE, "-t", 1, status=75)["steps"] == steps
    resumed, unbroken = attempt(halowave, *words, "-t", 1), halowave.run(PLATE, *words, "-t", 1)
    assert resumed == unbroken.result | {"first_step": 3}
    assert contents(halowave.folder / "out.h5") == contents(unbroken.path)

    longer = [*words, "time.end=0.03"]
    extended, unbroken = attempt(halowave, *longer, "-n", 3), halowave.run(PLATE, *longer, "-t", 1).result
    assert extended["probes"] == pytest.approx(unbroken["probes"], abs=1e-8)
    assert extended["balance"] == pytest.approx(unbroken["balance"], abs=1e-8)


def test_a_signal_breaks_off_a_long_step_without_a_trace(halowave, running):
    words = ["grid.cells=331 317", "material.conductivity=x<y?1e6:1", "time.scheme=crank-nicolson", "time.step=0.02"]
    words += ["output.every=0.02", "-t", 1]
    process = running(*words)
    process.terminate()
    for _ in range(8):  # makes the one step long, at no cost
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.25)
        process.send_signal(signal.SIGCONT)
        time.sleep(0.01)
    assert json.loads(process.communicate(timeout=60)[0])["result"]["steps"] == 0
    assert process.returncode == 75
    unbroken = halowave.run(PLATE, *words)
    assert attempt(halowave, *words) == unbroken.result
    assert contents(halowave.folder / "out.h5") == contents(unbroken.path)


def test_a_steady_solve_stops_and_goes_on_from_where_it_was(halowave):
    words = ["time.scheme=steady", "material.source=5", "boundary.xmin=fixed 1"]
    for iterations in (1, 2):
        assert attempt(halowave, *words, AT_ONCE, "-n", 2, status=75)["iterations"] == iterations
    resumed, unbroken = attempt(halowave, *words, "-n", 3), halowave.run(PLATE, *words, "-t", 1).result
    assert resumed["iterations"] <= unbroken["iterations"] + 1
    assert resumed["probes"] == pytest.approx(unbroken["probes"], abs=1e-6)
    assert resumed["balance"] == pytest.approx(unbroken["balance"], abs=1e-6)
    assert attempt(halowave, *words, "-t", 1) == resumed
    assert names(halowave) == ["out.h5"]


def test_a_steady_solve_takes_checkpoints_and_still_converges(halowave):
    words = ["time.scheme=steady", "material.source=5", "boundary.xmin=fixed 301", "material.conductivity=x<y?1e6:1"]
    timer = "restart.checkpoint_every=1e-9"
    assert "did not converge" in attempt(halowave, *words, timer, "time.tolerance=1e-30", status=1)
    assert names(halowave) == ["out.h5.checkpoint", "out.h5.part"]
    unbroken = halowave.run(PLATE, *words).result
    largest = max(map(abs, unbroken["balance"].values()))
    for result in (attempt(halowave, *words, "-n", 2), halowave.run(PLATE, *words, timer).result):
        assert result["probes"] == pytest.approx(unbroken["probes"], rel=1e-8)
        assert result["balance"] == pytest.approx(unbroken["balance"], abs=2e-6 * largest)


def test_timer_checkpoint_survives_a_kill(halowave, running):
    process = running(*ENDLESS, "restart.checkpoint_every=0.001", file="out.h5.checkpoint")
    process.kill()
    process.wait()
    assert attempt(halowave, *ENDLESS, AT_ONCE, status=75)["first_step"] > 0


def test_random_kills_damage_no_frame_and_resume_to_the_unbroken_bits(halowave, running):
    dice = random.Random(7)
    unbroken = halowave.run(PLATE, *LONG, "-t", 1)
    assert len(unbroken["history/time"]) < unbroken.result["steps"]
    output, part = halowave.folder / "out.h5", halowave.folder / "out.h5.part"
    kills = 0
    while kills < int(os.environ.get("HALOWAVE_TEST_KILLS", "4")):
        output.unlink(missing_ok=True)
        timer = f"restart.checkpoint_every={dice.choice(['1e-9', 'never'])}"
        process = running(*LONG, timer, "-n", dice.randint(1, 4), file=dice.choice(["out.h5.lock", part.name]))
        time.sleep(dice.uniform(0, 0.1))
        process.kill()
        process.communicate()
        if output.exists():
            continue
        kills += 1
        finished = 0
        if part.exists():
            with h5py.File(part) as file:
                finished = np.isfinite(file["time"]).sum()
                assert np.array_equal(file["u"][:finished], unbroken["u"][:finished])
                assert np.array_equal(file["probes/middle"][:finished], unbroken["probes/middle"][:finished])
        result = attempt(halowave, *LONG, "-n", dice.randint(1, 5), "-t", 1)
        assert result["first_step"] >= (finished - 1) * unbroken.result["steps"] // 40
        assert result["extremes"] == unbroken.result["extremes"]
        assert contents(output) == contents(unbroken.path)
        assert names(halowave) == ["out.h5"]


BAR = """
[run]
solver = equations
[grid]
cells = 37
[equations]
u' = laplace(u)
[initial]
u = x
[time]
end = 0.02
"""


@pytest.mark.parametrize(
    ("run_file", "scheme", "key"),
    [(PLATE, "adaptive", "accuracy"), (PLATE, "crank-nicolson", "tolerance"), (BAR, "adaptive", "accuracy")],
    ids=["adaptive", "implicit", "equations"],
)
def test_a_resume_never_claims_an_accuracy_that_its_steps_did_not_have(halowave, run_file, scheme, key):
    words = [f"time.scheme={scheme}", f"time.{key}=1e-3", *(["time.step=0.005"] if key == "tolerance" else [])]

    def resume(*more, status=0):
        return attempt(halowave, *words, *more, run_file=run_file, status=status)

    resume()
    saved = (halowave.folder / "out.h5").read_bytes()
    for value in ("1e-06", "0.01"):
        message = resume(f"time.{key}={value}", "-n", 2, status=2)
        assert f"time.{key} = {value}: it is finished, and was computed with 0.001" in message
    assert (halowave.folder / "out.h5").read_bytes() == saved
    resume(f"time.{key}=2*bound", "parameters.bound=5e-4")
    if key == "accuracy":
        assert "its steps so far" in resume("time.accuracy=1e-6", "time.end=0.04", status=2)
    assert resume(f"time.{key}={1e-2 if key == 'accuracy' else 1e-6}", "time.end=0.04")["first_step"] > 0


def test_extending_a_finished_run_gives_the_longer_runs_bits(halowave):
    first = attempt(halowave, "-n", 2)
    assert first["first_step"] == 0
    assert attempt(halowave, "time.end=0.033", "-n", 3)["first_step"] == first["steps"]
    assert contents(halowave.folder / "out.h5") == contents(halowave.run(PLATE, "time.end=0.033").path)
    assert "end = 0.033" in halowave("info", "out.h5", "--run-file").stdout


def test_extending_from_inside_a_step_keeps_the_old_end_and_loses_no_time(halowave):
    """u rises at rate 1 whatever the steps' lengths, so it is a clock."""
    clock = "[run]\nsolver=diffusion\n[grid]\ncells=3\n[material]\nsource=1\n[time]\nend=0.123\n"
    first = attempt(halowave, run_file=clock)
    second = attempt(halowave, "time.end=0.31", "output.every=0.1", "probes.new=0.5", run_file=clock)
    assert second["first_step"] == first["steps"] < second["steps"]
    with h5py.File(halowave.folder / "out.h5") as file:
        assert list(file["time"]) == [0, 0.123, 0.2, 0.3, 0.31]
        assert file["u"][:, 1] == pytest.approx(file["time"][()], abs=1e-14)
        assert list(np.isnan(file["probes/new"])) == [True, True, False, False, False]


def test_resuming_a_finished_run_touches_nothing(halowave):
    first = attempt(halowave)
    before = (halowave.folder / "out.h5").stat()
    assert attempt(halowave, "-n", 2, AT_ONCE) == {**first, "first_step": first["steps"]}
    after = (halowave.folder / "out.h5").stat()
    assert (before.st_ino, before.st_mtime_ns) == (after.st_ino, after.st_mtime_ns)


def test_changed_physics_is_refused_by_key_and_nothing_is_lost(halowave):
    attempt(halowave, AT_ONCE, status=75)
    before = [(halowave.folder / name).read_bytes() for name in names(halowave)]
    changes = ["grid.cells=37,24", "grid.size=2,1.5", "grid.origin=0,0.1", "material.conductivity=x<1?1:4"]
    changes += ["material.capacity=2", "material.source=0", "initial.u=0", "boundary.all=fixed 0", "boundary.xmin="]
    changes += ["boundary.ymax=convection 8 2", "boundary.xmax=flux 1", "time.step=1e-5", "time.end=1e-9"]
    for change in changes:
        assert change.split("=")[0] in attempt(halowave, change, status=2)
    assert "time.scheme" in attempt(halowave, "time.scheme=backward-euler", "time.step=1e-3", status=2)
    assert [(halowave.folder / name).read_bytes() for name in names(halowave)] == before
    restated = ["material.capacity=1.0", "material.conductivity=X<1?1:3", "grid.origin=0,0", "tuning.depth=2"]
    assert attempt(halowave, *restated)["first_step"] > 0


@pytest.mark.parametrize("key", ["material.capacity", "initial.u"])
def test_a_map_counts_by_content_and_not_by_path(halowave, key):
    values = 1 + np.arange(23 * 37).reshape(23, 37) / 1000
    halowave.write_maps(m=values)
    attempt(halowave, f"{key}=maps.h5:/m", AT_ONCE, status=75)
    halowave.write_maps("moved.h5", same=values)
    values[[3, 4], 5] = values[[4, 3], 5]
    halowave.write_maps(m=values)
    assert key in attempt(halowave, f"{key}=maps.h5:/m", status=2)
    assert attempt(halowave, f"{key}=moved.h5:/same", "-n", 3)["first_step"] > 0


def test_an_unfinished_run_is_not_replaced_unasked(halowave):
    attempt(halowave, AT_ONCE, status=75)
    assert "--resume" in halowave("run", "case.ini", "-o", "out.h5", status=2).stderr
    halowave("run", "case.ini", "-o", "out.h5", "--force", "initial.u=1")
    assert names(halowave) == ["out.h5"]


@pytest.mark.parametrize("damage", ["u", "restart/records", "restart/log", "cut short"])
def test_damaged_checkpoint_is_detected_and_frames_still_serve(halowave, damage):
    attempt(halowave, AT_ONCE, status=75)
    checkpoint = halowave.folder / "out.h5.checkpoint"
    if damage == "cut short":
        os.truncate(checkpoint, checkpoint.stat().st_size // 2)
    else:
        flip_a_bit(checkpoint, damage, 17)
    assert "out.h5.checkpoint is damaged" in attempt(halowave, "-n", 2, status=1)
    checkpoint.unlink()
    attempt(halowave)
    assert contents(halowave.folder / "out.h5") == contents(halowave.run(PLATE).path)


def test_a_frame_that_never_reached_the_disk_is_computed_again(halowave):
    attempt(halowave)
    output, part = halowave.folder / "out.h5", halowave.folder / "out.h5.part"
    expected = contents(output)
    output.rename(part)
    flip_a_bit(part, "u", 3 * 37 * 23 * 8 + 100)
    steps = np.searchsorted(np.frombuffer(expected["history/time"]), 0.01 - 1e-12)
    assert attempt(halowave)["first_step"] == steps
    assert contents(output) == expected


def test_no_room_for_a_checkpoint_leaves_the_previous_one(halowave, running):
    reached = attempt(halowave, *ENDLESS, AT_ONCE, status=75)["steps"]
    part = halowave.folder / "out.h5.part"
    os.utime(part, (0, 0))
    process = running(*ENDLESS)
    while part.stat().st_mtime == 0 and process.poll() is None:
        time.sleep(0.002)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (20000, 20000))
    process.terminate()
    assert "cannot write out.h5" in process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert names(halowave) == ["out.h5.checkpoint", "out.h5.part"]
    assert attempt(halowave, *ENDLESS, AT_ONCE, status=75)["first_step"] == reached


def test_a_second_run_on_the_same_output_is_turned_away(halowave, running):
    process = running(*ENDLESS)
    assert "another run is writing out.h5" in halowave("run", "case.ini", "-o", "out.h5", "--force", status=1).stderr
    process.terminate()
    reached = json.loads(process.communicate(timeout=60)[0])["result"]["steps"]
    assert attempt(halowave, *ENDLESS, AT_ONCE, status=75)["first_step"] == reached


def test_lengths_of_time(halowave):
    for text in ("90m", "2 hours", "1:30:00", "10:00", "1-00:00:00", "Never"):
        halowave.run(PLATE, "time.steps=2", f"restart.wall_time={text}")
    for text in ("0", "-5", "soon", "5ms", "1:2:3:4", "1-10:00", "1:"):
        assert "restart.wall_time" in halowave.refuse(PLATE, f"restart.wall_time={text}")


def test_a_constant_may_differ_in_its_last_bits_as_from_another_maths_library(halowave):
    attempt(halowave, "material.capacity=2.718281828459045", AT_ONCE, status=75)
    assert "material.capacity" in attempt(halowave, "material.capacity=2.718281828459", status=2)
    assert attempt(halowave, "material.capacity=2.7182818284590455")["time"] == 0.02
