"""Hang-ups, closed streams, and signals at awkward moments. Each run here would take hours if it were not stopped."""

import fcntl
import json
import os
import pty
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest
from stopped_runs import AT_ONCE, PLATE, RESUME, VEGAS, contents, files, start, wait_for

ENDLESS = ["time.end=1e7", "output.every=1e6"]
LONG_ROWS = "[run]\nsolver = mandelbrot\n[mandelbrot]\npixels = 100000 3\nimaginary = -0.1 0.1\niterations = 1e8\n"
STOPPED = {"case.ini", "out.h5.part", "out.h5.checkpoint"}


@pytest.fixture
def launch(halowave):
    """Starts a run in the background. No run outlives the test."""
    started = []

    def begin(run_file, *words, **options):
        halowave.write(run_file)
        started.append(start(halowave, *RESUME, "--json", *words, **options))
        return started[-1]

    yield begin
    for process in started:
        with process:
            process.kill()


def wait_for_part(halowave, process):
    wait_for(process, (halowave.folder / "out.h5.part").exists)


def has_site_launcher(halowave):
    return Path(halowave.mpiexec).parent != halowave.program.parent


def target(halowave, process):
    """A site's launcher has its own uses for most signals, so there they go to a rank."""
    pid = process.pid
    while has_site_launcher(halowave) and Path(f"/proc/{pid}/exe").resolve() != halowave.program.resolve():
        pid = int(subprocess.check_output(["pgrep", "-P", str(pid)]).split()[0])
    return pid


def stopped_result(process):
    printed, errors = process.communicate(timeout=60)
    assert process.returncode == 75, errors
    return json.loads(printed)["result"]


def holds_signals(pid):
    blocked = next(line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if line.startswith("SigBlk"))
    return int(blocked.split()[1], 16) >> (signal.SIGUSR1 - 1) & 1


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize(
    ("run_file", "words"), [(PLATE, ENDLESS), (VEGAS, ["monte-carlo.samples=1e14"])], ids=["diffusion", "monte-carlo"]
)
def test_a_hang_up_checkpoints(halowave, launch, run_file, words, ranks):
    process = launch(run_file, *words, "-n", ranks, before=["env", "--default-signal=HUP"])
    wait_for_part(halowave, process)
    os.kill(target(halowave, process), signal.SIGHUP)
    assert stopped_result(process)["stopped_by"] == "SIGHUP"
    assert files(halowave.folder).keys() == STOPPED


def rank_counts(halowave):
    return [1] if has_site_launcher(halowave) else [1, 2]


def test_a_terminal_that_goes_away_leaves_a_checkpoint(halowave, launch):
    for ranks in rank_counts(halowave):
        emulator, terminal = pty.openpty()
        process = launch(
            PLATE,
            *ENDLESS,
            "-n",
            ranks,
            before=["env", "--default-signal=HUP"],
            **dict.fromkeys(["stdin", "stdout", "stderr"], terminal),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(terminal)
        assert os.read(emulator, 1)  # the progress bar
        os.close(emulator)
        assert process.wait(timeout=60) == 75
        assert files(halowave.folder).keys() == STOPPED


def test_a_run_under_nohup_goes_on(halowave, launch):
    checkpoint = halowave.folder / "out.h5.checkpoint"
    for ranks in rank_counts(halowave):
        for path in halowave.folder.glob("out.h5*"):
            path.unlink()
        process = launch(PLATE, *ENDLESS, "restart.checkpoint_every=1e-3", "-n", ranks, before=["nohup"])
        wait_for_part(halowave, process)
        process.send_signal(signal.SIGHUP)
        for _ in range(3):
            wait_for(process, checkpoint.exists)
            checkpoint.unlink()
        process.send_signal(signal.SIGUSR1)
        assert stopped_result(process)["stopped_by"] == "SIGUSR1"


def test_a_run_outlives_the_reader_of_its_messages(halowave, launch):
    """The variable has it draw a bar from the start, as on a terminal."""
    halowave.environment |= {"HALOWAVE_MPI_TERMINAL": "80", "TERM": "xterm"}
    for ranks in rank_counts(halowave):
        for words, status in (([*ENDLESS, "restart.wall_time=3"], 75), (["-o", f"short{ranks}.h5"], 0)):
            reader, writer = os.pipe()
            os.close(reader)
            process = launch(PLATE, *words, "-n", ranks, stdout=writer, stderr=writer)
            os.close(writer)
            assert process.wait(timeout=60) == status
        assert files(halowave.folder).keys() >= {*STOPPED, f"short{ranks}.h5"}


def test_messages_for_closed_streams_reach_no_file(halowave):
    halowave.environment |= {"HALOWAVE_MPI_TERMINAL": "80", "TERM": "xterm"}
    halowave.write(PLATE)
    closed = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]
    halowave(*RESUME, *ENDLESS, "restart.wall_time=1", before=closed, status=75)
    assert not any(b"cell updates" in data for data in files(halowave.folder).values())
    halowave(*RESUME, *ENDLESS, AT_ONCE, status=75)


def test_a_report_that_finds_no_room_is_a_failure(halowave):
    halowave.write(PLATE)
    done = halowave(*RESUME, "--json", before=["sh", "-c", 'exec "$@" >/dev/full', "sh"], status=1)
    assert "cannot write to standard output: No space left" in done.stderr


@pytest.mark.parametrize("name", ["SIGUSR1", "SIGTERM"])
@pytest.mark.parametrize("words", [["-t", 1], ["-t", 2], ["-n", 2]], ids=["plain", "started-again", "ranks"])
def test_a_signal_during_start_up_is_kept_for_the_first_checkpoint(halowave, launch, name, words):
    """The signal is there before the program is, so it meets every stage. A site's launcher is not started."""
    number = getattr(signal, name)
    del halowave.environment["OMP_WAIT_POLICY"]

    def signal_early():
        signal.pthread_sigmask(signal.SIG_BLOCK, [number])
        os.kill(os.getpid(), number)

    process = launch(PLATE, *ENDLESS, *words, preexec_fn=signal_early)
    if words[0] == "-n" and has_site_launcher(halowave):
        assert process.wait(timeout=60) == 75
        return
    result = stopped_result(process)
    assert result["stopped_by"] == name
    assert files(halowave.folder).keys() == STOPPED or "steps" not in result  # a slow machine gives set-up up


@pytest.mark.parametrize("name", ["SIGUSR1", "SIGTERM", "SIGINT"])
def test_a_signal_while_the_run_file_is_read_checkpoints(halowave, name):
    os.mkfifo(halowave.folder / "case.ini")
    with start(halowave, *RESUME, *ENDLESS, "--json") as process:
        with open(halowave.folder / "case.ini", "w") as pipe:
            process.send_signal(getattr(signal, name))
            pipe.write(PLATE)
        assert stopped_result(process)["stopped_by"] == name
    assert (halowave.folder / "out.h5.checkpoint").exists()


def test_a_long_set_up_is_given_up_and_an_earlier_checkpoint_stays(halowave, launch):
    halowave.write(PLATE)
    halowave(*RESUME, AT_ONCE, status=75)
    before = files(halowave.folder)
    slow = ["grid.cells=200 200 200", "probes.middle=", "probes.edge=", "time.steps=5", "output.every="]
    slow += ["material.conductivity=sin(150*x)*sin(150*y)*sin(150*z)>0.2 ? 2 : 1"]
    for ranks in rank_counts(halowave):
        process = launch(PLATE, *slow, "-n", ranks)
        wait_for(process, lambda process=process: holds_signals(process.pid))
        time.sleep(1)
        process.terminate()
        printed, errors = process.communicate(timeout=60)
        assert (process.returncode, errors) == (75, "")
        assert json.loads(printed)["result"] == {"stopped_by": "SIGTERM"}
    assert files(halowave.folder) == before


def test_a_solver_that_cannot_stop_ignores_a_warning_and_dies_of_sigterm(halowave, launch):
    process = launch("[run]\nsolver = wavefront\n[wavefront]\nkernel = paths\nrows = 1e6\ncolumns = 1e6\n")
    wait_for_part(halowave, process)
    process.send_signal(signal.SIGUSR1)
    process.terminate()
    assert process.wait(timeout=60) == -signal.SIGTERM


@pytest.mark.parametrize("words", [["-t", 2], ["-n", 2], [AT_ONCE]], ids=["threads", "ranks", "past-the-wall-time"])
def test_a_signal_within_a_long_mandelbrot_row_checkpoints(halowave, launch, words):
    process = launch(LONG_ROWS, *words)
    wait_for_part(halowave, process)
    time.sleep(0.8)
    os.kill(target(halowave, process), signal.SIGTERM)
    result = stopped_result(process)
    assert (result["stopped_by"], result["rows"]) == ("SIGTERM", 0)
    assert files(halowave.folder).keys() == STOPPED


def test_mandelbrot_rows_that_outlast_a_shift_have_the_same_counts(halowave, launch):
    """Suspending the process ends its shifts within rows. Each attempt finishes a row, however short its time."""
    words = ["mandelbrot.pixels=97 3", "mandelbrot.iterations=1e7"]
    rows = 0
    while not (halowave.folder / "out.h5").exists():
        process = launch(LONG_ROWS, *words, AT_ONCE)
        wait_for_part(halowave, process)
        for _ in range(2):
            time.sleep(0.06)
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.55)
            process.send_signal(signal.SIGCONT)
        result = json.loads(process.communicate(timeout=100)[0])["result"]
        assert result["rows"] > rows
        rows = result["rows"]
    assert contents(halowave.folder / "out.h5") == contents(halowave.run(LONG_ROWS, *words, "-t", 2).path)


def test_steps_of_unknown_cost_start_one_at_a_time(halowave):
    halowave.write(PLATE)
    done = halowave(*RESUME, AT_ONCE, "tuning.depth=16", "boundary.xmin=fixed y < t ? 1 : 0", "--json", status=75)
    assert json.loads(done.stdout)["result"]["steps"] == 1
