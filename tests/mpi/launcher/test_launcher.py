"""mpiexec: where it starts, what it accepts, and what it does with input and output."""

import contextlib
import os
import pty
import signal
import subprocess
import sys
import termios

import pytest
from launching import (
    BUILD,
    MPIEXEC,
    SCENARIOS,
    TIMEOUT,
    greetings,
    lines,
    mpiexec,
    read_until,
    run,
    started,
)

CORES = sorted(os.sched_getaffinity(0))


def test_more_ranks_than_cores_need_no_option():
    ranks = min(len(CORES) + 9, 64)
    assert lines(run(BUILD / "bin/mpirun", "-np", ranks, SCENARIOS, "hello")) == greetings(ranks)


def test_runs_as_root_without_network_host_name_or_space_in_dev_shm():
    unshare = ["unshare", "--map-root-user", "--net", "--mount", "--uts", "sh", "-ec"]
    prepare = "mount -t tmpfs -o size=4k tmpfs /dev/shm; hostname nowhere.invalid"
    if run(*unshare, prepare).returncode:
        pytest.skip("namespaces are not allowed here")
    script = prepare + '; "$@"; ls -A /dev/shm'
    assert lines(run(*unshare, script, "sh", MPIEXEC, "-n", 3, SCENARIOS, "big-window")) == greetings(3)


def test_simultaneous_jobs_do_not_meet():
    with contextlib.ExitStack() as stack:
        jobs = {size: stack.enter_context(started("-n", size, SCENARIOS, "hello")) for size in (2, 3, 4, 5)}
        for size, job in jobs.items():
            assert sorted(job.communicate(timeout=TIMEOUT)[0].decode().splitlines()) == greetings(size)


def test_a_colon_joins_programs_into_one_job():
    assert lines(mpiexec("-l", "-n", 2, SCENARIOS, "hello", ":", SCENARIOS, "hello")) == [
        f"[{rank}] {rank} of 3, sum 3, application {rank // 2}" for rank in range(3)
    ]


def test_variables_and_folders_reach_the_ranks_they_are_meant_for(tmp_path):
    show = ["sh", "-c", 'echo "$HALOWAVE_MPI_RANK/$HALOWAVE_MPI_SIZE $A $B ${C-unset} $PWD"']
    first = ["-x", "A=a=1", "-x", "PATH", "-genv", "B", "$(b) c", *show]
    second = ["-env", "C", "-3", "-wdir", tmp_path, *show]
    assert lines(mpiexec(*first, ":", *second, cwd="/")) == ["0/2 a=1 $(b) c unset /", f"1/2 a=1 $(b) c -3 {tmp_path}"]


def test_habits_from_other_launchers_are_tolerated():
    habits = "--oversubscribe --allow-run-as-root --bind-to=core --map-by slot --mca btl self -host localhost:2 --np 2"
    assert lines(mpiexec(*habits.split(), "--", SCENARIOS.name, "hello", cwd=SCENARIOS.parent)) == greetings(2)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("", 2, "no program to run"),
        ("true :", 2, "no program to run"),
        ("-n", 2, "-n needs a value"),
        ("-n 0 true", 2, "from 1 to 1000000"),
        ("-n 2x true", 2, "'2x'"),
        ("-n 99999999999999999999 true", 2, "from 1 to 1000000"),
        ("-n 4096 true : true", 2, "limit of 4096"),
        ("--frobnicate true", 2, "unknown option --frobnicate"),
        ("-host localhost,elsewhere.invalid true", 2, "this machine only"),
        ("-n 5 -ppn 2 true", 2, "need 3 nodes, but mpiexec has 1"),
        ("-f hosts true", 2, "reads no host file"),
        ("-wdir /dev/null/x true", 2, "-wdir /dev/null/x"),
        ("-n 3 no-such-program", 127, "cannot run no-such-program: No such file"),
        ("-n 3 /dev/null", 126, "cannot run /dev/null: Permission denied"),
    ],
)
def test_a_mistake_gets_one_line(arguments, status, message):
    result = mpiexec(*arguments.split())
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert message in result.stderr


def test_ranks_for_each_node_are_all_ranks_on_one_machine():
    assert lines(mpiexec("--map-by", "ppr:3:node", SCENARIOS, "hello")) == greetings(3)


def test_the_launcher_needs_only_a_high_enough_hard_limit_on_files():
    def limited(limit, *program):
        return run("prlimit", f"--nofile={limit}", MPIEXEC, "-n", 30, *program)

    assert lines(limited("26:200", SCENARIOS, "hello")) == greetings(30)
    assert set(lines(limited("26:200", "sh", "-c", "ulimit -Sn"))) == {"26"}
    refused = limited("26:60", SCENARIOS, "hello")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "Too many open files" in refused.stderr and "ulimit -Hn" in refused.stderr


def test_an_allocation_without_srun_is_not_taken_for_one_node():
    allocation = {"SLURM_JOB_ID": "7", "SLURM_JOB_NUM_NODES": "2", "PATH": "/nonexistent"}
    result = mpiexec("-n", 2, SCENARIOS, "hello", env=os.environ | allocation)
    assert (result.returncode, result.stdout) == (127, "")
    assert "cannot run srun to reach the nodes of Slurm job 7" in result.stderr
    assert lines(mpiexec("-host", "localhost", "-n", 2, SCENARIOS, "hello", env=os.environ | allocation)) == greetings(
        2
    )


@pytest.mark.skipif(len(CORES) < 2, reason="needs two cores")
@pytest.mark.parametrize(
    ("options", "bound"),
    [("-n 2", True), ("-n 3", False), ("-n 2 --bind-to none", False), ("-n 2 -x OMP_NUM_THREADS=2", False)],
)
def test_ranks_are_bound_when_they_fit(options, bound):
    allowed = CORES[:2]
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    show = [sys.executable, "-S", "-c", "import os; print(sorted(os.sched_getaffinity(0)))"]
    seen = lines(mpiexec(*options.split(), *show, env=environment, preexec_fn=lambda: os.sched_setaffinity(0, allowed)))
    assert set(seen) == ({str([core]) for core in allowed} if bound else {str(allowed)})


@pytest.mark.parametrize("variables", ["OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=0", "PMI_SIZE=4 PMI_RANK=0"])
def test_another_launcher_is_refused(variables):
    result = run("env", *variables.split(), SCENARIOS, "hello")
    assert (result.returncode, result.stdout) == (1, "")
    assert "another MPI's launcher" in result.stderr
    assert lines(run("env", *variables.split(), MPIEXEC, "-n", 2, SCENARIOS, "hello")) == greetings(2)


def test_a_batch_script_may_run_a_program_alone():
    assert lines(run("env", "SLURM_NTASKS=8", "SLURM_PROCID=0", SCENARIOS, "hello")) == greetings(1)


def test_a_rank_may_run_other_mpi_programs():
    assert lines(mpiexec("-n", 2, SCENARIOS, "run", f"'{SCENARIOS}' hello")) == greetings(1)
    assert lines(mpiexec("-n", 2, SCENARIOS, "run", f"'{MPIEXEC}' -n 3 '{SCENARIOS}' hello")) == greetings(3)


def test_a_wrapper_may_close_inherited_descriptors():
    wrapper = [sys.executable, "-S", "-c", "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"]
    assert lines(mpiexec("-n", 2, *wrapper, SCENARIOS, "hello")) == greetings(2)


def test_a_second_mpi_program_in_one_rank_is_refused():
    result = mpiexec("sh", "-c", '"$0" hello; "$0" hello', SCENARIOS)
    assert result.returncode == 1
    assert "already run an MPI program" in result.stderr


@pytest.mark.parametrize("length", [41, 5003, 300007])
def test_lines_stay_whole(length):
    expected = [f"[{rank}] " + letter * (length - 1) for rank, letter in enumerate("abcd")]
    assert lines(mpiexec("-l", "-n", 4, SCENARIOS, "chatter", length)) == sorted(expected * (400000 // length + 2))


def test_a_prompt_shows_and_its_line_stays_whole():
    with started("-n", 2, SCENARIOS, "interrupt") as job:
        read_until(job.stdout.fileno(), lambda text: text == b"working... ")
        assert job.communicate(b"\n", TIMEOUT) == (b"done\nmeanwhile\n", b"")


def test_a_carriage_return_ends_a_line_but_crlf_is_one_ending():
    with started("-l", "printf", r"10%%\r20%%\r\nend") as job:
        assert job.communicate(timeout=TIMEOUT)[0] == b"[0] 10%\r[0] 20%\r\n[0] end"


def test_only_rank_0_reads_the_input_and_bytes_pass_unchanged():
    data = bytes(range(256)) * 2001
    with started("-n", 3, "cat") as job:
        assert job.communicate(data, TIMEOUT) == (data, b"")


def test_output_and_errors_stay_apart_or_in_order():
    script = "echo 1; echo 2 >&2; echo 3"
    apart = mpiexec("sh", "-c", script)
    assert (apart.stdout, apart.stderr) == ("1\n3\n", "2\n")
    with started("sh", "-c", script, stderr=subprocess.STDOUT) as job:
        assert job.communicate(timeout=TIMEOUT)[0] == b"1\n2\n3\n"


def test_a_reader_that_leaves_ends_the_job_quietly():
    with started("-n", 2, "yes") as job:
        job.stdout.close()
        assert (job.wait(TIMEOUT), job.stderr.read()) == (128 + signal.SIGPIPE, b"")


def test_output_that_cannot_be_written_fails_the_job():
    with open("/dev/full", "w") as full, started("echo", "text", stdout=full) as job:
        assert job.wait(TIMEOUT) == 1
        assert b"No space left" in job.stderr.read()


def test_a_terminal_gives_its_width_input_and_one_interrupt():
    keyboard, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 101))
    script = 'read -r word; echo "$word $HALOWAVE_MPI_TERMINAL"; exec "$0" checkpoint 2'
    with started("sh", "-c", script, SCENARIOS, preexec_fn=lambda: os.login_tty(terminal)) as job:
        os.write(keyboard, b"typed\n")
        assert b"typed 101" in read_until(keyboard, lambda text: text.count(b"\n") == 3)
        os.write(keyboard, b"\x03")
        assert read_until(keyboard, lambda text: b"\n" in text).endswith(b"signals: 1\r\n")
        assert job.wait(TIMEOUT) == 75
    assert mpiexec("printenv", "HALOWAVE_MPI_TERMINAL").stdout == ""
