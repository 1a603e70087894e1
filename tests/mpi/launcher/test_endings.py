"""mpiexec: failures and signals."""

import contextlib
import os
import signal
import subprocess

import pytest
from launching import SCENARIOS, TIMEOUT, await_state, mpiexec, read_pids, read_until, started


@pytest.mark.parametrize(
    ("how", "status", "message"),
    [
        ("3", 3, "rank 2 ({}) exited with status 3 without calling MPI_Finalize or MPI_Session_finalize"),
        ("0", 1, "rank 2 ({}) exited with status 0 without calling MPI_Finalize or MPI_Session_finalize"),
        ("signal", 137, "rank 2 ({}) was killed by signal 9"),
        ("abort", 42, "MPI_Abort"),
        ("abort0", 0, "MPI_Abort"),
    ],
)
def test_a_failing_rank_ends_the_job_with_its_status_and_no_output_is_lost(how, status, message):
    result = mpiexec("-n", 3, SCENARIOS, "fail", how)
    assert (result.returncode, result.stderr.count("\n")) == (status, 1)
    assert message.format(SCENARIOS) in result.stderr
    assert sorted(result.stdout.splitlines()) == [f"last words of {rank}" for rank in range(3)]


def test_a_forgotten_finalize_is_only_a_remark_if_no_rank_is_left_waiting():
    result = mpiexec(SCENARIOS, "fail", 0)
    assert result.returncode == 0
    assert "without calling MPI_Finalize" in result.stderr


def test_a_rank_that_never_joins_does_not_hang_the_others():
    result = mpiexec(SCENARIOS, "hello", ":", "true")
    assert result.returncode == 1
    assert "rank 1 (true) exited without calling MPI_Init" in result.stderr


@pytest.mark.parametrize(
    ("number", "wrapper"),
    [(signal.SIGINT, []), (signal.SIGUSR1, []), (signal.SIGTERM, ["sh", "-c", '"$@"; exit $?', "sh"])],
)
def test_a_signal_is_forwarded_once_and_the_ranks_finish_in_peace(number, wrapper):
    with started("-n", 3, *wrapper, SCENARIOS, "checkpoint", int(number)) as job:
        read_pids(job, 3)
        job.send_signal(number)
        assert job.communicate(timeout=TIMEOUT) == (b"signals: 1\n" * 3, b"")
        assert job.returncode == 75


def test_ranks_can_be_suspended_resumed_and_terminated():
    with started("-n", 2, SCENARIOS, "idle") as job:
        everyone = [job.pid, *read_pids(job, 2)]
        job.send_signal(signal.SIGTSTP)
        await_state(everyone, "T")
        job.send_signal(signal.SIGCONT)
        await_state(everyone, "SR")
        job.terminate()
        assert (job.wait(TIMEOUT), job.stderr.read()) == (128 + signal.SIGTERM, b"")


def test_a_second_interrupt_kills_ranks_that_ignore_the_first():
    with started("sh", "-c", 'trap "" INT; echo $$; exec sleep 100') as job:
        read_pids(job, 1)
        for _ in range(10 * TIMEOUT):
            job.send_signal(signal.SIGINT)
            with contextlib.suppress(subprocess.TimeoutExpired):
                job.wait(0.1)
        assert job.returncode == 128 + signal.SIGINT


@pytest.mark.parametrize("victim", ["launcher", "rank"])
def test_sigkill_leaves_nothing_behind_not_even_inside_wrappers(victim):
    script = 'sleep 100 & echo $!; "$0" idle; sleep 100'
    with started("-n", 2, "sh", "-c", script, SCENARIOS) as job:
        pids = read_pids(job, 4)
        programs = [pid for pid in pids if os.path.realpath(f"/proc/{pid}/exe") == str(SCENARIOS.resolve())]
        os.kill(job.pid if victim == "launcher" else programs[0], signal.SIGKILL)
        await_state(pids, "Z")
        assert job.wait(TIMEOUT) != 0


def test_a_stalled_reader_does_not_keep_a_failed_job_alive():
    flood = ["sh", "-c", "echo $$; read -r go; exec yes"]
    with started(*flood, ":", "sh", "-c", "echo $$; exec sleep 100") as job:
        pids = read_pids(job, 2)
        job.stdin.write(b"go\n")
        read_until(job.stdout.fileno(), bool)
        await_state(pids, "S")
        os.kill(pids[0], signal.SIGKILL)
        await_state(pids, "Z")
