"""Deadlocks are reported, and nothing else is. The jobs mostly sleep, so they all run side by side."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from running import BUILD, Job, place

LONG = 131072
BY_MESSAGES = ("-x", "HALOWAVE_MPI_SHARED_PATHS=0")
CHECK = ("--check",)
SEND = "MPI_Send at " + place("stuck.c", "send_to", "MPI_Send")
RECEIVE = "MPI_Recv at " + place("stuck.c", "receive_from", "MPI_Recv")
LOCKS = ["rank 1: MPI_Win_lock at groups.c:", "the lock of rank 0", "rank 1 holds the lock that rank 0 waits for"]

# The correct twin of each fault, and what the report on the faulty one says.
FAULTS = {
    Job("send_first", size=LONG): [
        f"rank 0: {SEND}\n      sends 128 KiB to rank 1 with tag 7 on MPI_COMM_WORLD\n",
        f"rank 1: {SEND}\n      sends 128 KiB to rank 0 with tag 7 on MPI_COMM_WORLD\n",
        ": 0 -> 1 -> 0\n",
        "over the eager limit of 64 KiB",
        "use MPI_Sendrecv",
    ],
    Job("send_first", size=65537): ["65537 bytes is over the eager limit"],
    Job("send_first", ranks=19, size=LONG): ["ranks 1 to 17: likewise", f"rank 18: {SEND}", "... -> 18 -> 0\n"],
    Job("send_first", size=LONG, options=CHECK): ["over the eager limit"],
    Job("wrong_tag", options=CHECK): ["lies unmatched", "another tag"],
    Job("synchronous", options=CHECK): ["is synchronous"],
    Job("receive_first"): [f"rank 1: {RECEIVE}", "up to 8 bytes from rank 0 with tag 7", "both receive before"],
    Job("receive_first", ranks=0, size=LONG): ["the only rank", RECEIVE, "from itself"],
    Job("synchronous", ranks=3): ["rank 2: MPI_Ssend at messages.c:", ": 0 -> 1 -> 2 -> 0\n", "is synchronous"],
    Job("early_wait", size=LONG): ["MPI_Wait at " + place("messages.c", "early_wait", "MPI_Wait"), "eager limit"],
    Job("early_detach", size=LONG): ["rank 0: MPI_Buffer_detach", "sends 128 KiB to rank 1", "the buffered message"],
    Job("flood", size=9000, options=("-x", "HALOWAVE_MPI_UNEXPECTED_LIMIT=0")): ["HALOWAVE_MPI_UNEXPECTED_LIMIT"],
    Job("wrong_tag"): ["with tag 8", "from rank 0 with tag 7 on MPI_COMM_WORLD lies unmatched", "another tag"],
    Job("wrong_tag", size=LONG): ["Likely cause: a message of 128 KiB", "another tag"],
    Job("wrong_source", ranks=3): ["from rank 2 with tag 7", "another source"],
    Job("wrong_communicator"): ["with tag 7 on copy", "another communicator"],
    Job("missing_send"): ["rank 0: MPI_Finalize at stuck.c:", "already in MPI_Finalize, and never made the send"],
    Job("missing_send_in_a_session"): ["rank 0: the exit after its last finalisation at messages.c:", "never made the"],
    Job("unready_partition"): ["sends 64 bytes", "partition 3 of 8 has not been marked ready in rank 0's"],
    Job("unpartitioned_send"): ["rank 1's receive is partitioned, so it matches only an MPI_Psend_init"],
    Job("unpartitioned_receive"): ["rank 0's send with tag 7 is partitioned, so rank 1's MPI_Recv cannot match"],
    Job("unready_on_both_sides"): ["partition 1 of 2 has not been marked ready"],
    Job("stringtags_differ"): ["the same group and the same tag or stringtag"],
    Job("probe"): ["rank 1: MPI_Probe", "from any rank with any tag", "none has sent one"],
    Job("left_of_rank_zero"): ["rank 0 waits for a message from any rank", "say MPI_PROC_NULL"],
    Job("many_requests"): ["rank 0: MPI_Waitany", "with tag 5", "3 more requests"],
    Job("generalised", ranks=1): ["waits for a generalised request", "MPI_Grequest_complete"],
    Job("skipped_barrier", ranks=5): ["rank 4: MPI_Barrier", "rank 1 is already in MPI_Finalize"],
    Job("late_allreduce", ranks=3): ["rank 2: MPI_Allreduce", "rank 1 has not entered", "it is in MPI_Recv"],
    Job("late_allreduce", ranks=3, options=BY_MESSAGES): ["rank 2: MPI_Allreduce", "rank 1 has not entered"],
    Job("wrong_root"): ["both in MPI_Bcast", "the same root"],
    Job("crossed_communicators"): ["rank 0 (locally 1)", "it is in MPI_Barrier on an unnamed communicator of size 2"],
    Job("skipped_ibarrier"): ["rank 0: MPI_Wait", "never made the collective"],
    Job("skipped_fence"): ["rank 0: MPI_Win_fence at groups.c:", "an unnamed window", "it is in MPI_Barrier"],
    Job("crossed_locks"): LOCKS,
    Job("crossed_locks", options=BY_MESSAGES): LOCKS,
    Job("late_post"): ["rank 0: MPI_Win_complete", "rank 1 has not called MPI_Win_post"],
    Job("early_window_wait"): ["rank 0: MPI_Win_wait", "rank 1 has not called MPI_Win_complete"],
    Job("late_thread"): [f"rank 0: {RECEIVE}"],
    Job("blocked_threads"): [f"rank 0: {RECEIVE}", "rank 0: MPI_Recv at slow.c:", "with tag 8"],
    Job("idle_worker"): ["both receive before"],
}

CORRECT = [
    Job("sleeper", ranks=3),
    Job("poller", ranks=3),
    Job("stopped"),
    Job("late_completion", ranks=1),
    Job("restless_relay", ranks=3, size=LONG),
    Job("broadcast_to_sleepers"),
    Job("send_first", size=65536, faulty=True),
    Job("early_broadcast", faulty=True),
    *FAULTS,
]
SWITCHED_OFF = Job("stuck_until_killed", ranks=1, options=("-x", "HALOWAVE_MPI_DEADLOCK=0"))


@pytest.fixture(scope="module")
def results():
    jobs = [SWITCHED_OFF, *CORRECT, *(replace(job, faulty=True) for job in FAULTS)]
    with ThreadPoolExecutor(len(jobs)) as pool:
        return dict(zip(jobs, pool.map(Job.run, jobs), strict=True))


def label(job):
    return "-".join([job.program, str(job.ranks), str(job.size), *job.options[-1:]])


@pytest.mark.parametrize("job", FAULTS, ids=label)
def test_a_deadlock_gets_one_report_with_one_cause(results, job):
    result = results[replace(job, faulty=True)]
    assert result.returncode == 1, result.stderr
    assert result.stderr.startswith("MPI deadlock: ")
    assert result.stderr.count("MPI deadlock") == result.stderr.count("Cure: ") == 1, result.stderr
    for words in FAULTS[job]:
        assert words in result.stderr
    assert result.stdout.strip() == "started"


@pytest.mark.parametrize("job", CORRECT, ids=label)
def test_a_correct_program_is_left_alone(results, job):
    assert (results[job].returncode, results[job].stderr) == (0, "")


def test_the_detector_can_be_switched_off(results):
    assert results[SWITCHED_OFF].returncode == 9
    assert "MPI deadlock" not in results[SWITCHED_OFF].stderr


def test_a_stripped_library_still_names_the_calls(tmp_path):
    subprocess.run(["strip", "-o", tmp_path / "libmpi_abi.so.1", BUILD / "lib/libmpi_abi.so.1"], check=True)
    report = Job("late_post", options=("-x", f"LD_LIBRARY_PATH={tmp_path}"), faulty=True).run().stderr
    assert "rank 0: MPI_Win_complete at groups.c:" in report


def test_truncation_in_a_collective_names_both_sizes():
    assert Job("uneven_gather").run().returncode == 0
    words = "MPI_Gather: rank 1 sends 9 bytes where this rank's counts leave room for 8"
    assert words in Job("uneven_gather", faulty=True).run().stderr


def test_truncation_names_both_sizes_and_the_line():
    assert Job("truncation").run().returncode == 0
    result = Job("truncation", faulty=True).run()
    assert result.returncode == 1
    assert result.stderr == (
        f"MPI rank 1: {place('messages.c', 'truncation', 'MPI_Recv')}: MPI_Recv: the message from rank 0 with tag 7 "
        "has 1024 bytes, but the receive buffer holds only 512 (MPI_ERR_TRUNCATE)\n"
    )
