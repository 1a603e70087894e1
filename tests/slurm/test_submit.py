"""halowave submit under real Slurm, on two nodes."""

import os
import re
import subprocess
import time
from pathlib import Path

import pytest
from steps import SLOW

ROOT = Path(__file__).resolve().parents[2]
HALOWAVE = Path(os.environ.get("HALOWAVE_BUILD", ROOT / "build")) / "bin" / "halowave"
CASE = """
[run]
solver = diffusion
[grid]
cells = 401 383
[initial]
u = sin(7*x) * y
[boundary]
xmin = fixed 1
[time]
steps = 111
"""
TWO_NODES = ("--nodes", 2, "--ranks-per-node", 1, "-t", 1)


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("jobs"))
        patch.setenv("HALOWAVE_PROFILE", os.devnull)
        Path("case.ini").write_text(CASE)
        yield


def call(*words):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def submit(*words):
    return call(HALOWAVE, "submit", "case.ini", *words).splitlines()[0].split()[-1]


def logs(name=""):
    return "".join(path.read_text() for path in sorted(Path().rglob(f"{name}*.log")))


def wait_until(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline, logs()
        time.sleep(0.1)


def states(job):
    return call("squeue", "--noheader", "--array", "--states=all", "--jobs", job, "--format=%T").split()


def ending(job, *also):
    wait_until(lambda: set(states(job)) <= {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "PREEMPTED", *also})
    return states(job)


def assert_same_as_one_rank(output, *overrides):
    call(HALOWAVE, "run", "case.ini", *overrides, "-t", 1, "-o", "reference.h5", "--force")
    call(HALOWAVE, "diff", output, "reference.h5")


def hold_once_requeued(job):
    assert ending(job, "PENDING") == ["PENDING"], logs()
    call("scontrol", "hold", job)
    return job


# Slurm keeps a requeued job waiting for ten seconds. These two spend them side by side, while the first tests run.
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


def test_compare_across_nodes_projects_with_the_latency_that_it_measured():
    words = (ROOT / "runs/gauss-seidel-3d.ini", "wavefront.sweeps=2", "wavefront.rows=12", "compare.rounds=3")
    call(
        "env",
        f"HALOWAVE={HALOWAVE}",
        "sbatch",
        "--wait",
        "-o",
        "compare.log",
        ROOT / "runs/slurm/wavefronts.sbatch",
        *words,
    )
    measured = re.search(r"latency is (\S+) microseconds a message, across nodes", logs("compare"))
    assert f"at {measured[1]} microseconds a message (as measured)" in logs("compare")
