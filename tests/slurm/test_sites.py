"""halowave submit at the sites that people have. CMakeLists.txt gives the nodes and partitions."""

import os
import re
from pathlib import Path

import pytest
from jobs import BUILD, CASE, HALOWAVE, ROOT, assert_same_as_one_rank, call, ending, logs, queue, submit, wait_until
from steps import SLOW

SMALL_NODES = "--nodelist=node[1-2]"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HALOWAVE_PROFILE", os.devnull)
    Path("case.ini").write_text(CASE)


@pytest.mark.parametrize(
    ("variable", "options"), [("NONE", []), pytest.param("ALL", ["--export=HOME,PATH"], marks=SLOW)]
)
def test_the_ranks_get_the_profiles_variables_whatever_sbatch_exports(monkeypatch, variable, options):
    monkeypatch.setenv("SBATCH_EXPORT", variable)
    monkeypatch.setenv("FROM_LOGIN", "leaked")
    Path("site.ini").write_text("[slurm]\nsetup = export FROM_SITE=kept\n")
    show = 'echo "rank has $FROM_SITE $OMP_NUM_THREADS ${FROM_LOGIN-}."'
    job = queue("--nodes", 2, "-t", 2, "--profile", "site.ini", "--", *options, "--exec", "sh", "-c", show)
    assert ending(job) == ["COMPLETED"], logs()
    assert logs().count("rank has kept 2 .") == 2


@SLOW
def test_the_plain_script_passes_its_variables_to_the_ranks():
    Path("show").write_text('#!/bin/sh\necho "rank has $OMP_NUM_THREADS"\n')
    Path("show").chmod(0o755)
    script = ROOT / "runs/slurm/hybrid.sbatch"
    job = call("sbatch", "--parsable", "--export=HALOWAVE=./show", "--output=plain.log", script).strip()
    assert ending(job) == ["COMPLETED"], logs()
    assert logs().count("rank has 2") == 4


def from_a_step(pmi, *command):
    """The first of two tasks runs a command that submits a job. Returns its id."""
    outer = ["srun", f"--mpi={pmi}", "--ntasks=2", "--nodes=1", "--cpus-per-task=2", "--mem-per-cpu=2000"]
    return call(*outer, "bash", "-c", '((SLURM_PROCID)) || exec "$@"', "bash", *command).splitlines()[0].split()[-1]


@pytest.mark.skipif(not (BUILD / "bin/mpiexec").exists(), reason="needs the bundled MPI")
def test_run_spreads_its_ranks_over_an_allocation_even_one_asked_for_from_a_step():
    command = f"{HALOWAVE} run case.ini -n 3 -t 1 --sweep time.steps=111 --json"
    job = from_a_step("pmix", "sbatch", "--nodes=3", "--ntasks=3", "--output=run.log", f"--wrap={command}")
    assert ending(job) == ["COMPLETED"], logs()
    assert '"ranks": 3, "threads": 1, "network": ' in logs()
    assert_same_as_one_rank("case_0.h5")


@pytest.mark.parametrize("pmi", ["pmix", pytest.param("pmi2", marks=SLOW)])
def test_a_job_from_inside_a_step_has_its_own_shape(pmi):
    inner = [HALOWAVE, "submit", "case.ini", "--nodes", 3, "--ranks-per-node", 1, "--", "--mem=1G"]
    job = from_a_step(pmi, *inner)
    assert ending(job) == ["COMPLETED"], logs()
    assert "3 ranks x 1 thread" in logs()
    assert_same_as_one_rank("case.h5")


@pytest.mark.parametrize(
    ("words", "shape"),
    [
        (["--nodes", 2, "--", SMALL_NODES], "3 ranks x 2 threads"),
        pytest.param(["--nodes", 2, "--", "--nodelist=node1,node3"], "2 ranks x 4 threads", marks=SLOW),
        pytest.param(["--nodes", 2, "tuning.layout=1 2", "--", SMALL_NODES], "2 ranks x 2 threads", marks=SLOW),
    ],
)
def test_whole_nodes_of_different_sizes_get_equal_ranks(words, shape):
    assert ending(submit(*words)) == ["COMPLETED"], logs()
    assert shape in logs()
    assert_same_as_one_rank("case.h5")


def test_a_program_has_one_rank_on_each_whole_node():
    job = queue("--nodes", 3, "--exec", "sh", "-c", 'echo "$SLURMD_NODENAME has $OMP_NUM_THREADS"')
    assert ending(job) == ["COMPLETED"], logs()
    assert sorted(re.findall(r"node\d has \d", logs())) == ["node1 has 2", "node2 has 2", "node3 has 2"]


@SLOW
def test_a_comparison_has_a_rank_on_each_cpu():
    words = (ROOT / "runs/paths.ini", "wavefront.rows=61", "wavefront.columns=67", "compare.rounds=3")
    assert ending(queue("--compare", *words, "--nodes", 2, "--", SMALL_NODES)) == ["COMPLETED"], logs()
    assert "On 6 ranks" in logs()


def preempt(job, started):
    wait_until(Path(started).exists)
    whole = ("--nodes=3", "--exclusive", "--output=/dev/null")
    urgent = call("sbatch", "--parsable", "--partition=urgent", *whole, "--wrap=true").strip()
    assert ending(urgent) == ["COMPLETED"]
    description = call("scontrol", "show", "job", job)
    call("scancel", "--quiet", job)
    return description


@pytest.mark.parametrize(("partition", "restarts"), [("cancelling", 0), ("requeueing", 1)])
def test_after_a_grace_time_a_job_comes_back_only_if_the_partition_requeues(partition, restarts):
    job = submit("time.steps=1e12", "-t", 1, "--", f"--partition={partition}")
    assert f"Restarts={restarts} " in preempt(job, "case.h5.part"), logs()
    assert Path("case.h5.checkpoint").exists(), logs()
    assert ("Not requeued: pre-emption cancels" in logs()) == (restarts == 0)


@SLOW
def test_a_job_that_its_grace_time_kills_is_requeued_too():
    job = queue("-t", 1, "--", "--partition=requeueing", "--exec", "sh", "-c", "touch started; exec sleep 600")
    assert "Restarts=1 " in preempt(job, "started"), logs()
