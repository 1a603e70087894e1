"""A rank needs a socket for each rank on another node that it talks to. On three nodes."""

import pytest
from steps import SCENARIOS, SLOW, srun


def limited(pmi, ranks_per_node, soft_and_hard, *scenario):
    return srun(pmi, 3, ranks_per_node, "prlimit", f"--nofile={soft_and_hard}", SCENARIOS, *scenario)


@pytest.mark.parametrize("pmi", ["pmi2", pytest.param("pmix", marks=SLOW)])
def test_thirty_ranks_connect_under_a_low_soft_limit(pmi):
    result = limited(pmi, 10, "26:", "all-pairs")
    assert (result.returncode, result.stderr, result.stdout.count(" of 30, sum 435")) == (0, "", 30)


@SLOW
def test_a_hard_limit_that_suffices_for_the_pairs_that_talk_is_no_error():
    result = limited("pmi2", 10, "32:32", "run", "sleep 1")
    assert (result.returncode, result.stderr) == (0, "")


@SLOW
@pytest.mark.parametrize("pmi", ["pmi2", "pmix"])
def test_a_hard_limit_that_is_too_low_is_named_once(pmi):
    result = limited(pmi, 10, "26:26", "all-pairs")
    assert result.returncode != 0 and "lost" not in result.stderr
    assert result.stderr.count("ulimit -Hn") == 1


def test_a_hard_limit_that_is_too_low_to_start_is_named_once():
    result = limited("pmix", 1, "12:12", "hello")
    assert (result.returncode, result.stderr.count("ulimit -Hn allows 12")) == (1, 1)
