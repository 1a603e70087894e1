"""The order in which files reach the disk, failures on the way, and disks that are too small."""

import json
import subprocess

import pytest
from conftest import BUILD
from stopped_runs import AT_ONCE, PLATE, RESUME, VEGAS, contents, files, put_back, stop, stop_mandelbrot

FINISH = ["flush out.h5.part", "close out.h5.part", "rename-to out.h5", "flush ."]
CHECKPOINT = ["flush out.h5.part", "flush out.h5.new", "close out.h5.new", "rename-to out.h5.checkpoint", "flush ."]


def disk_calls(halowave, *words, failing=0, status=0):
    """Returns the calls, and what the program wrote on standard error."""
    log = halowave.folder / "calls.log"
    environment = halowave.environment | {
        "LD_PRELOAD": str(BUILD / "tests/solvers/libdisk_calls.so"),
        "ASAN_OPTIONS": halowave.environment.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        "FAILING_CALL": str(failing),
    }
    errors = halowave(*words, "--quiet", env=environment, status=status).stderr
    calls = log.read_text().splitlines()
    log.unlink()
    return calls, errors


def test_a_fresh_output_is_on_the_disk_before_it_has_its_name(halowave):
    for run_file in (PLATE, "[run]\nsolver = wavefront\n[wavefront]\nkernel = paths\nrows = 7\ncolumns = 5\n"):
        put_back(halowave.folder, {})
        assert disk_calls(halowave, "run", halowave.write(run_file), "-o", "out.h5")[0][-4:] == FINISH


@pytest.mark.parametrize("run_file", [PLATE, VEGAS], ids=["diffusion", "monte-carlo"])
def test_the_checkpoint_goes_only_when_the_output_and_its_name_are_on_the_disk(halowave, run_file):
    stop(halowave, run_file)
    calls, _ = disk_calls(halowave, *RESUME)
    assert calls[-6:] == [*FINISH, "remove out.h5.checkpoint", "flush ."]
    assert calls.count("remove out.h5.checkpoint") == 1


def test_a_checkpoint_and_its_frames_are_on_the_disk_before_it_has_its_name(halowave):
    halowave.write(PLATE)
    assert disk_calls(halowave, *RESUME, AT_ONCE, status=75)[0][-7:-2] == CHECKPOINT


def test_a_copy_is_on_the_disk_before_it_replaces_the_frames(halowave):
    stop(halowave, PLATE)
    calls, _ = disk_calls(halowave, *RESUME, "time.end=0.07")
    assert calls[calls.index("rename-to out.h5.part") - 1] == "flush out.h5.new"


@pytest.mark.parametrize(
    ("case", "words", "status"),
    [("diffusion", [], 0), ("diffusion", [AT_ONCE], 75), ("diffusion", ["time.end=0.07"], 0), ("mandelbrot", [], 0)],
    ids=["finish", "checkpoint", "copy", "datasets"],
)
def test_each_failing_call_is_reported_and_loses_no_work(halowave, case, words, status):
    stop(halowave, PLATE, "tuning.depth=1") if case == "diffusion" else stop_mandelbrot(halowave)
    saved, lasting = files(halowave.folder), [word for word in words if word != AT_ONCE]
    calls, _ = disk_calls(halowave, *RESUME, *words, status=status)
    halowave(*RESUME, *lasting)
    unbroken = contents(halowave.folder / "out.h5")
    for failing in range(1, len(calls) + (1 if status == 0 else -1)):  # a stop's last two closes come after its flush
        put_back(halowave.folder, saved)
        _, errors = disk_calls(halowave, *RESUME, *words, failing=failing, status=1)
        assert errors.count("\n") == errors.count("Input/output error") == 1, calls[failing - 1]
        left = files(halowave.folder).keys()
        assert "out.h5" in left or {"out.h5.part", "out.h5.checkpoint"} <= left
        halowave(*RESUME, *lasting)
        assert contents(halowave.folder / "out.h5") == unbroken
        assert files(halowave.folder).keys() == {"case.ini", "out.h5"}


def test_a_failure_before_the_first_checkpoint_keeps_the_frames(halowave):
    halowave.write(VEGAS)
    calls, _ = disk_calls(halowave, *RESUME)
    put_back(halowave.folder, {})
    disk_calls(halowave, *RESUME, failing=calls.index("flush out.h5.part") + 1, status=1)
    assert "--resume" in halowave("run", "case.ini", "-o", "out.h5", status=2).stderr
    assert json.loads(halowave(*RESUME, "--json").stdout)["result"]["first_sample"] == 100000


def on_small_disk(halowave, kilobytes, script, *words, status):
    """Runs a shell script, in which "$@" is the run, on a tmpfs that only this test's processes see."""
    (halowave.folder / "disk").mkdir(exist_ok=True)
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size={kilobytes}k none disk"
    if subprocess.run([*private, mount], cwd=halowave.folder, capture_output=True).returncode != 0:
        pytest.skip("cannot mount a tmpfs in a private namespace")
    whole = f"{mount} && {{ {script}; }}; status=$?; ls disk; exit $status"
    run = ["run", halowave.write(PLATE), "-qo", "disk/a.h5", "grid.cells=512 256", "time.steps=400", "output.every="]
    return halowave(*run, "tuning.depth=4", *words, before=[*private, whole, "sh"], status=status)


@pytest.mark.parametrize("kilobytes", [2700, 3700], ids=["no-checkpoint", "one-checkpoint"])
def test_a_disk_with_room_for_the_frames_alone_is_refused_before_the_first_step(halowave, kilobytes):
    """The two frames, and each checkpoint, have a megabyte each."""
    done = on_small_disk(halowave, kilobytes, '"$@"', status=1)
    assert "are for checkpoints" in done.stderr
    assert done.stdout == ""


def test_a_disk_that_passes_the_check_holds_one_checkpoint_after_another(halowave):
    script = f'"$@" {AT_ONCE}; "$@" {AT_ONCE} --resume; "$@" --resume restart.checkpoint_every=1e-9'
    done = on_small_disk(halowave, 4600, script, status=0)
    assert (done.stdout, done.stderr) == ("a.h5\n", "")


def test_a_resume_without_room_for_its_next_checkpoint_is_refused_and_keeps_its_files(halowave):
    script = f'"$@" {AT_ONCE}; head -c 600k /dev/zero >disk/filler; "$@" --resume'
    done = on_small_disk(halowave, 4600, script, status=1)
    assert "are for checkpoints" in done.stderr
    assert done.stdout.split() == ["a.h5.checkpoint", "a.h5.part", "filler"]
