"""halowave submit under real Slurm, on two nodes."""

import os
import re
import sys
from pathlib import Path

import pytest
from jobs import BUILD, CASE, HALOWAVE, ROOT, assert_same_as_one_rank, call, ending, logs, queue, submit, wait_until
from steps import SLOW

TWO_NODES = ("--nodes", 2, "--ranks-per-node", 1, "-t", 1)
OWN_WORDS = ("a b", ":", "", "--help", "--", "$(touch ran)", "it's\n", "+*")


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("jobs"))
        patch.setenv("HALOWAVE_PROFILE", os.devnull)
        Path("case.ini").write_text(CASE)
        yield


def hold_once_requeued(job):
    assert ending(job, "PENDING") == ["PENDING"], logs()
    call("scontrol", "hold", job)
    return job


# Slurm keeps a requeued job waiting for ten seconds. These spend them side by side, while the first tests run.
@pytest.fixture(scope="module", autouse=True)
def preempted(folder):
    job = submit("time.steps=1e12", *TWO_NODES, "-o", "preempted.h5")
    wait_until(Path("preempted.h5.part").exists)
    call("sbatch", "--partition=urgent", "--nodes=2", "--exclusive", "--output=/dev/null", "--wrap=true")
    return hold_once_requeued(job)


@pytest.fixture(scope="module", autouse=True)
def signalled(preempted):
    # Each attempt reads its length from a file. The first is endless, so that it cannot finish before the signal.
    Path("length").write_text("time.steps=1e12")
    Path("setup.sh").write_text('srun() { exec srun "$@" "$(<length)"; }\n')
    Path("site.ini").write_text('[slurm]\nsetup = ". ./setup.sh"\n')
    job = submit(*TWO_NODES, "--profile", "site.ini", "-o", "signalled.h5")
    wait_until(Path("signalled.h5.part").exists)
    call("scancel", "--batch", "--signal=USR1", job)
    return hold_once_requeued(job)


@pytest.fixture(scope="module", autouse=True)
def own_program(signalled):
    # The warning is there before the program catches it. The second attempt is the example of restarts.
    Path("own").mkdir()
    Path("own/start").write_text(
        '#!/bin/bash\nprintf "%s|" "$@" >words$SLURM_PROCID\n'
        "if ((!SLURM_RESTART_COUNT)); then\n"
        '    ((SLURM_PROCID)) || { scancel --batch --signal=USR1 "$SLURM_JOB_ID"; touch warned; }\n'
        "    until [[ -e warned ]]; do sleep 0.05; done\n"
        "    trap 'exit 75' USR1\n"
        "    while :; do sleep 0.1 & wait; done\n"
        "fi\n"
        f"exec {BUILD}/framework/examples/restart\n"
    )
    Path("own/start").chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("own")
        job = queue(*TWO_NODES, "--exec", "./start", *OWN_WORDS)
    wait_until(Path("own/warned").exists)
    return hold_once_requeued(job)


def test_a_job_on_two_nodes_gives_the_bits_of_one_rank_despite_edits_and_awkward_names():
    text = "a 'b' \"c\" $HOME 100%j #1"
    Path(text).mkdir()
    words = ("--nodes", 2, "--ranks-per-node", 2, "-t", 2, "-o", f"{text}/{text}.h5", "--dry-run")
    Path("job").write_text(call(HALOWAVE, "submit", "case.ini", *words, "--", "--hold", "--comment", text + "\\"))
    job = call("sbatch", "--parsable", "job").strip()
    assert call("squeue", "--noheader", "--jobs", job, "--format=%k") == text + "\\\n"
    Path("case.ini").rename("away.ini")
    call("scontrol", "release", job)
    assert ending(job) == ["COMPLETED"], logs()
    assert "4 ranks x 2 threads" in Path(f"{text}/{text}.{job}.log").read_text()
    Path("away.ini").rename("case.ini")
    assert_same_as_one_rank(f"{text}/{text}.h5")


def test_an_array_has_one_output_for_each_value():
    values = ["material.conductivity=2", "material.conductivity=x < 0.5 ? 1 : 3", "material.conductivity=1 + y"]
    job = submit("-t", 1, *[word for value in values for word in ("--sweep", value)])
    assert ending(job) == ["COMPLETED"] * 3, logs()
    for task, value in enumerate(values):
        assert_same_as_one_rank(f"case_{task}.h5", value)


def test_a_signalled_job_is_requeued_and_finishes(signalled):
    stopped_at = int(re.search(r"^ +steps +(\d+)$", logs("signalled"), re.MULTILINE)[1])
    assert stopped_at > 0
    length = f"time.steps={stopped_at + 111}"
    Path("length").write_text(length)
    call("scontrol", "release", signalled)
    assert ending(signalled) == ["COMPLETED"], logs()
    assert "Restarts=1 " in call("scontrol", "show", "job", signalled)
    assert re.search(rf"SIGUSR1.*first_step +{stopped_at}\n", logs("signalled"), re.DOTALL), logs()
    assert_same_as_one_rank("signalled.h5", length)


def test_a_job_resumes_after_preemption_and_stays_cancelled(preempted):
    assert Path("preempted.h5.checkpoint").exists(), logs()
    assert not Path("preempted.h5.lock").exists(), logs()
    call("scontrol", "release", preempted)
    wait_until(Path("preempted.h5.lock").exists)
    call("scancel", preempted)
    assert ending(preempted) == ["CANCELLED"], logs()
    assert "Restarts=1 " in call("scontrol", "show", "job", preempted)
    assert re.search(r"PREEMPTION.*SIGTERM.*first_step\W+[1-9]", logs("preempted"), re.DOTALL), logs()


def test_a_users_program_is_warned_requeued_and_given_its_words_as_text(own_program):
    call("scontrol", "release", own_program)
    assert ending(own_program) == ["COMPLETED"], logs()
    assert "Restarts=1 " in call("scontrol", "show", "job", own_program)
    assert [Path(f"own/words{rank}").read_text() for rank in (0, 1)] == ["|".join(OWN_WORDS) + "|"] * 2
    assert Path(f"own/start.{own_program}.log").read_text().count("total heat") == 1
    assert Path("own/restart.h5").exists()


def test_a_program_that_does_not_catch_the_warning_runs_on():
    text = 'scancel --batch --signal=USR1 "$SLURM_JOB_ID"; sleep 1.5; echo "went on"'
    assert ending(queue("-t", 1, "--exec", "sh", "-c", text)) == ["COMPLETED"], logs()
    assert "went on" in logs("sh.")


@SLOW
def test_a_program_that_blocks_the_warning_and_polls_for_it_gets_it():
    text = (
        "import os, signal, time; signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])\n"
        "os.system('scancel --batch --signal=USR1 $SLURM_JOB_ID')\n"
        "while not signal.sigpending(): time.sleep(0.1)"
    )
    assert ending(queue("-t", 1, "--exec", sys.executable, "-c", text)) == ["COMPLETED"], logs()


@SLOW
@pytest.mark.parametrize("name", ["mandelbrot", "peak", "image"])
def test_the_drivers_give_the_bits_of_one_rank_on_two_nodes(name):
    run_file = ROOT / "runs" / f"{name}.ini"
    job = call(HALOWAVE, "submit", run_file, *TWO_NODES).splitlines()[0].split()[-1]
    call(HALOWAVE, "run", run_file, "-t", 1, "-o", "reference.h5", "--force")
    assert ending(job) == ["COMPLETED"], logs()
    assert "2 ranks" in logs(name)
    call(HALOWAVE, "diff", f"{name}.h5", "reference.h5")


@SLOW
def test_the_plain_scripts_run_as_they_are(monkeypatch):
    Path("runs").symlink_to(ROOT / "runs")
    monkeypatch.setenv("HALOWAVE", str(HALOWAVE))
    small_table = ("runs/paths.ini", "wavefront.rows=61", "wavefront.columns=67")
    commands = [
        ("runs/slurm/hybrid.sbatch", "case.ini"),
        ("--array=2", "runs/slurm/sweep.sbatch"),
        ("runs/slurm/wavefronts.sbatch", *small_table),
        ("runs/slurm/scaling.sbatch", 13, 5),
    ]
    jobs = [call("sbatch", "--parsable", "--output=%j.log", *words).strip() for words in commands]
    assert [ending(job) for job in jobs] == [["COMPLETED"]] * 4, logs()
    assert_same_as_one_rank("case.h5")
    assert Path("quench_1500.h5").exists()
    assert Path(f"wavefronts_{jobs[2]}.png").exists()
    rows = [line.split(",") for line in Path(f"scaling_{jobs[3]}.csv").read_text().splitlines()[1:]]
    assert [row[0] for row in rows] == ["1", "2", "4"]
    assert all(float(row[1]) > 0 and float(row[3]) > 0 for row in rows)


def test_a_comparison_keeps_its_table_and_charts_and_projects_with_the_latency_across_nodes():
    words = (ROOT / "runs/gauss-seidel-3d.ini", "wavefront.sweeps=2", "wavefront.rows=12", "compare.rounds=3")
    assert ending(queue("compare", *words, *TWO_NODES, "-o", "compare.h5")) == ["COMPLETED"], logs()
    measured = re.search(r"latency is (\S+) microseconds a message, across nodes", logs("compare"))
    assert f"at {measured[1]} microseconds a message (as measured)" in logs("compare")
    assert all(Path(f"compare.{extension}").stat().st_size for extension in ("h5", "csv", "png"))
