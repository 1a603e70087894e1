"""A job under srun ends with a message when a rank fails, although Slurm alone would leave the others waiting."""

import pytest
from steps import SCENARIOS, SLOW, srun


@pytest.mark.parametrize("pmi", ["pmi2", pytest.param("pmix", marks=SLOW)])
def test_abort_ends_every_node_with_its_code_and_keeps_the_output(pmi):
    result = srun(pmi, 2, 2, SCENARIOS, "fail", "abort")
    assert result.returncode == 42
    assert "MPI rank 3: MPI_Abort ends the job with code 42" in result.stderr and "lost" not in result.stderr
    assert sorted(result.stdout.splitlines()) == [f"last words of {rank}" for rank in range(4)]


def test_abort_with_code_zero_ends_one_node():
    result = srun("pmi2", 1, 2, SCENARIOS, "fail", "abort0")
    assert result.returncode == 0 and "MPI_Abort ends the job with code 0" in result.stderr


@pytest.mark.parametrize(
    ("pmi", "nodes", "ranks_per_node"), [("pmi2", 2, 2), ("pmix", 2, 2), pytest.param("pmi2", 2, 1, marks=SLOW)]
)
def test_a_killed_rank_ends_the_job(pmi, nodes, ranks_per_node):
    result = srun(pmi, nodes, ranks_per_node, SCENARIOS, "fail", "signal")
    assert result.returncode != 0
    assert f"lost rank {nodes * ranks_per_node - 1}: " in result.stderr


def test_a_rank_that_exits_with_success_before_finalize_fails_the_job():
    result = srun("pmix", 1, 2, SCENARIOS, "fail", "0")
    assert result.returncode != 0 and "lost rank 1: it ended without calling MPI_Finalize" in result.stderr


@SLOW
def test_a_silent_node_ends_the_job():
    result = srun("pmi2", 2, 1, SCENARIOS, "run", "kill -STOP $PPID", HALOWAVE_MPI_PEER_TIMEOUT="2")
    assert result.returncode != 0 and "lost rank 0: its node has been silent" in result.stderr


@SLOW
def test_a_rank_that_computes_is_not_taken_for_lost():
    result = srun("pmi2", 2, 1, SCENARIOS, "run", "sleep 4", HALOWAVE_MPI_PEER_TIMEOUT="3")
    assert (result.returncode, result.stderr) == (0, "")


@SLOW
def test_a_rank_that_never_starts_ends_the_job():
    only_first = 'test "$SLURM_PROCID" != 0 || exec "$0" hello'
    result = srun("pmi2", 2, 1, "sh", "-c", only_first, SCENARIOS, HALOWAVE_MPI_START_TIMEOUT="1")
    assert result.returncode != 0 and "not all 2 ranks have called MPI_Init" in result.stderr
