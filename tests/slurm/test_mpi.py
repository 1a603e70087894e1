"""The bundled MPI under srun, within one node and across two."""

import pytest
from steps import PMI_KINDS, SCENARIOS, SLOW, TESTS, srun


def assert_passed(result, ranks):
    assert (result.returncode, result.stderr) == (0, "")
    assert f"cases passed on {ranks} ranks" in result.stdout


@pytest.mark.parametrize(
    ("program", "pmi"),
    [
        pytest.param(program, pmi, marks=[] if pmi in quick else SLOW)
        for program, quick in [
            ("p2p/mpi_messages", PMI_KINDS),
            ("p2p/mpi_threads", ["pmix"]),
            ("coll/mpi_collectives", ["pmi2"]),
            ("coll/mpi_communicators", ["pmi2"]),
            ("rma/mpi_rma", ["pmix"]),
        ]
        for pmi in PMI_KINDS
    ],
)
def test_the_mpi_tests_pass_on_two_nodes_of_two_ranks(program, pmi):
    # Under one kind the ranks are dealt out in turn, so that neighbours are on different nodes.
    order = "cyclic" if pmi == "pmix" else "block"
    assert_passed(srun(pmi, 2, 2, f"--distribution={order}", TESTS / "mpi" / program), 4)


@pytest.mark.parametrize("program", ["p2p/mpi_requests", "p2p/mpi_buffered", "datatype/mpi_datatype_random"])
@SLOW
def test_the_tests_for_two_ranks_pass_between_nodes(program):
    assert_passed(srun("pmi2", 2, 1, TESTS / "mpi" / program), 2)


@SLOW
def test_checking_says_what_is_off_and_does_the_rest():
    program = TESTS / "mpi/checks/mpi_faults"
    if not program.exists():
        pytest.skip("the checks' programs are built only with libdw")
    clean = srun("pmi2", 2, 1, program, HALOWAVE_MPI_CHECK="1")
    assert clean.returncode == 0, clean.stderr
    assert clean.stderr.count("\n") == 1
    assert "these checks are off" in clean.stderr
    faulty = srun("pmi2", 2, 1, program, "send_buffer_changed", HALOWAVE_MPI_CHECK="1")
    assert faulty.returncode != 0
    assert "MPI_Isend: the send buffer was changed" in faulty.stderr


def test_sends_can_be_cancelled_between_nodes():
    cases = ["unmatched_sends_can_be_cancelled", "a_matched_send_is_not_cancelled"]
    assert_passed(srun("pmix", 2, 1, TESTS / "mpi/p2p/mpi_protocol", *cases), 2)


@SLOW
def test_collectives_keep_their_bits_where_nodes_cut_the_reduction_tree():
    assert_passed(srun("pmi2", 2, 3, TESTS / "mpi/coll/mpi_collectives"), 6)


def test_what_is_particular_to_two_nodes(tmp_path):
    assert_passed(srun("pmix", 2, 2, TESTS / "slurm/mpi_two_nodes", folder=tmp_path), 4)


@pytest.mark.parametrize("order", ["block", pytest.param("cyclic", marks=SLOW)])
def test_files_are_written_and_read_from_two_nodes(order, tmp_path):
    result = srun("pmi2", 2, 2, f"--distribution={order}", TESTS / "mpi/io/mpi_io", folder=tmp_path, TEST_TRIALS="56")
    assert_passed(result, 4)


@SLOW
def test_messages_keep_their_order_where_short_frames_overtake_long_ones():
    # The protocol that RxM also runs over InfiniBand, with a rendezvous of its own for all but the shortest frames.
    rxm = {"FI_PROVIDER": "tcp;ofi_rxm", "FI_OFI_RXM_ENABLE_PASSTHRU": "0", "FI_OFI_RXM_BUFFER_SIZE": "1024"}
    assert_passed(srun("pmi2", 2, 1, TESTS / "mpi/p2p/mpi_messages", **rxm), 2)


@pytest.mark.parametrize("pmi", PMI_KINDS)
def test_one_node_shares_nameless_memory_and_loads_one_library(pmi):
    result = srun(pmi, 1, 3, SCENARIOS, "run", "cat /proc/$PPID/maps; ls -A /dev/shm >&2")
    assert (result.returncode, result.stderr) == (0, "")
    assert "memfd:halowave-memory" in result.stdout
    assert [name for name in ["pmi2", "pmix", "fabric"] if f"/lib{name}.so" in result.stdout] == [pmi]


def test_a_program_that_a_rank_starts_is_a_job_of_its_own():
    result = srun("pmi2", 1, 2, SCENARIOS, "run", f"'{SCENARIOS}' hello")
    assert (result.returncode, result.stdout) == (0, "0 of 1, sum 0, application 0\n")


def test_one_task_needs_no_pmi():
    result = srun("none", 1, 1, SCENARIOS, "hello")
    assert (result.returncode, result.stdout) == (0, "0 of 1, sum 0, application 0\n")


def test_several_tasks_without_pmi_are_told_the_flag_once():
    result = srun("none", 2, 2, SCENARIOS, "hello")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.count("Use srun --mpi=pmi2 or srun --mpi=pmix") == 1


def test_a_missing_provider_is_named_once():
    result = srun("pmi2", 2, 1, SCENARIOS, "hello", FI_PROVIDER="none-such")
    assert result.returncode != 0 and result.stdout == ""
    assert result.stderr.count("FI_PROVIDER is none-such") == 1


def test_a_build_without_the_headers_of_libfabric_says_so():
    result = srun("pmi2", 2, 1, TESTS / "slurm/scenarios_without_headers", "hello")
    assert result.returncode != 0 and "built without" in result.stderr and "libfabric" in result.stderr


@pytest.mark.parametrize(
    ("pmi", "steps"),
    [("pmix", "oucouc"), ("pmi2", "oue"), *(pytest.param(pmi, "Iw0oscFouc", marks=SLOW) for pmi in PMI_KINDS)],
)
def test_sessions_keep_the_nodes_connected_until_exit(pmi, steps):
    result = srun(pmi, 2, 2, TESTS / "mpi/sessions/mpi_lifetimes", steps)
    assert (result.returncode, result.stdout, result.stderr) == (0, "done\n" * 4, "")


def test_partitions_travel_between_nodes():
    assert_passed(srun("pmi2", 2, 1, TESTS / "mpi/p2p/mpi_partitioned"), 2)
