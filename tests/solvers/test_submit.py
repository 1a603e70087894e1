"""halowave submit without Slurm: the script is read, and run by bash among small stand-ins for Slurm's commands."""

import itertools
import os
import random
import re
import shutil
import signal
import subprocess

import h5py
import pytest
from conftest import ROOT

SMALL = "[run]\nsolver = diffusion\n[grid]\ncells = 37 23\n[initial]\nu = x * y\n[time]\nsteps = 11\n"
STAND_INS = {
    "sbatch": 'printf "%s\\0" "$@" >sbatch.words; echo "a banner"; echo "4711;cluster"',
    "srun": 'echo "$OMP_NUM_THREADS ${OMP_PLACES-}" "$@" >>srun.calls; while [[ $1 == -* ]]; do shift; done; exec "$@"',
    "scontrol": 'if [[ $1 == show ]]; then echo "TaskPlugin = ${PLUGIN-}"; else echo "$@" >>scontrol.calls; fi',
    "squeue": 'echo "${STATE-RUNNING}"',
}


class Site:
    def __init__(self, halowave):
        self.halowave = halowave
        self.folder = halowave.folder
        (self.folder / "bin").mkdir()
        for name, body in STAND_INS.items():
            self.install(name, body)
        for name in [name for name in halowave.environment if name.startswith(("SLURM_", "HALOWAVE_PROFILE"))]:
            del halowave.environment[name]
        halowave.environment["PATH"] = f"{self.folder / 'bin'}:{os.environ['PATH']}"
        halowave.environment["XDG_CONFIG_HOME"] = str(self.folder / "settings")
        halowave.write(SMALL)

    def install(self, name, body):
        (self.folder / "bin" / name).write_text(f"#!/bin/bash\n{body}\n")
        (self.folder / "bin" / name).chmod(0o755)

    def script(self, *words, run_file="case.ini"):
        return self.halowave("submit", run_file, "--dry-run", *words).stdout

    def directives(self, *words):
        return re.findall(r"^#SBATCH (.*)", self.script(*words), re.MULTILINE)

    def attempt(self, script, status=0, **variables):
        """One attempt of a job."""
        allocation = {"SLURM_JOB_ID": 4711, "SLURM_CPUS_ON_NODE": 1, "SLURM_NTASKS_PER_NODE": 1, **variables}
        environment = {**self.halowave.environment, **{name: str(value) for name, value in allocation.items()}}
        done = subprocess.run(["bash", "-c", script], cwd=self.folder, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    def calls(self, command):
        path = self.folder / f"{command}.calls"
        return path.read_text().splitlines() if path.exists() else []

    def recorded(self, output):
        with h5py.File(self.folder / output) as file:
            text = file.attrs["run_file"]
        return text.decode() if isinstance(text, bytes) else text


@pytest.fixture
def site(halowave):
    return Site(halowave)


def test_submit_saves_the_script_and_prints_the_job_id_first(site):
    script = site.script("--nodes", 2, "--", "--comment", "a b")
    assert sorted(path.name for path in site.folder.iterdir()) == ["bin", "case.ini"]
    for name in ("case.sbatch", "case-2.sbatch"):
        done = site.halowave("submit", "case.ini", "--nodes", 2, "--", "--comment", "a b")
        assert done.stdout.splitlines()[0].split()[-1] == "4711"
        assert (site.folder / name).read_text() == script
        words = (site.folder / "sbatch.words").read_text().split("\0")
        assert words == ["--comment", "a b", "--parsable", str(site.folder / name), ""]


def test_a_missing_or_refusing_sbatch_is_explained_and_leaves_nothing(site):
    site.install("sbatch", "echo 'invalid partition' >&2; exit 1")
    assert re.search("invalid partition\n.*refused", site.halowave("submit", "case.ini", status=1).stderr)
    site.halowave.environment["PATH"] = "/nowhere"
    assert "Slurm was not found" in site.halowave("submit", "case.ini", status=1).stderr
    assert not list(site.folder.glob("*.sbatch"))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("grid.cels=4", "nearest valid key is grid.cells"),
        ("time.step=10", "unstable"),
        ("initial.u=absent.h5:/u", "cannot be opened"),
        ("initial.u=/dev/null:/u", "not a plain file"),
        ("tuning.depth=deep", "tuning.depth"),
        ("--sweep time.step=1e-6 --sweep time.step=10", "time.step = 10 is unstable"),
        ("--sweep time.steps", "section.key=value"),
        ("--sweep time.steps=1 --sweep Time.Steps=1", "twice"),
        ("--sweep time.steps=1 time.steps=2", "its own --sweep"),
        pytest.param(" ".join(f"--sweep probes.p{i // 2}={i}" for i in range(40)), "limit of 10000", id="huge-sweep"),
        *[(f"--time {text}", "--time") for text in ("soon", "1:", "-5", "1h30", "1:2:3:4", "1-2-3", "1.5h", "9" * 30)],
        ("--nodes 0", "--nodes"),
        ("-n 4", "--ranks-per-node"),
        ("-o case.ini --force", "run file itself"),
        ("-o bin", "folder"),
        ("-o bin/", "folder"),
        ("--profile absent.ini", "site profile"),
        (
            "--sweep time.step=1e-6 --sweep time.step=10 --sweep initial.u=1",
            "case 1 of the sweep: time.step=10 initial.u=1.",
        ),
        ("--sweep time.steps=1,2,3", "repeat --sweep or give a range"),
        ("--sweep steps=1", "'steps' needs its section"),
        *[(words, "go after --") for words in ("-p long", "--partition=long", "--mem 1G", "--account=a")],
        ("--ntasks-per-node=2", "--ranks-per-node"),
        ("-- --array=0-2", "would write the same output"),
        ("--sweep time.steps=1 --sweep time.steps=2 -- --array=1-2", "has task 2, but"),
        ("--sweep time.steps=1 --sweep time.steps=2 -- -a 0,1-9:3%2", "has task 7, but"),
        ("-o case.png", "Give -o"),
        ("-- time.steps=3", "not an option of sbatch"),
        ("-- --mem=1G other.sh", "not an option of sbatch"),
    ],
)
def test_bad_input_never_reaches_sbatch(site, words, expected):
    assert expected in site.halowave("submit", "case.ini", *words.split(), status=2).stderr
    assert not (site.folder / "sbatch.words").exists()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("", "--nodes=1 --ntasks-per-node=1 --exclusive"),
        ("--nodes 3 --ranks-per-node 5", "--nodes=3 --ntasks-per-node=5"),
        ("-t 3 tuning.threads=5", "--nodes=1 --ntasks-per-node=1 --cpus-per-task=3"),
        ("--sweep tuning.threads=7 --sweep tuning.threads=2", "--nodes=1 --ntasks-per-node=1 --cpus-per-task=7"),
        ("-- --ntasks=7", "--ntasks=7"),
        ("-- -c 7", "--nodes=1 --ntasks-per-node=1 -c 7"),
    ],
)
def test_the_allocation_follows_the_options(site, words, expected):
    shape = [line for line in site.directives(*words.split()) if re.match("--(nodes|ntasks|cpus|exclusive)|-c", line)]
    assert " ".join(shape) == expected


@pytest.mark.parametrize(
    ("text", "limit", "warning"),
    [("1", "00:01:00", 10), ("20:30", "00:20:30", 123), ("90m", "01:30:00", 300), ("2-12", "2-12:00:00", 300)],
)
def test_the_warning_fits_the_time_limit(site, text, limit, warning):
    assert {f"--time={limit}", f"--signal=B:USR1@{warning}"} <= set(site.directives("--time", text))
    assert f"--signal=B:USR1@{warning}" in site.directives("--time", "9h", "--", f"--time={limit}")


def test_threads_come_from_the_allocation_and_are_bound_only_if_ranks_are(site):
    script = site.script("--force")
    site.attempt(script, SLURM_CPUS_ON_NODE=6, SLURM_NTASKS_PER_NODE=2, PLUGIN="task/none")
    site.attempt(script, SLURM_CPUS_PER_TASK=2, PLUGIN="task/cgroup,task/affinity")
    shared, bound = site.calls("srun")
    assert re.match(r"3  --mpi=pmi\w --cpus-per-task=3 ", shared)
    assert re.match(r"2 cores --mpi=pmi\w --cpus-per-task=2 ", bound)


@pytest.mark.parametrize("run_file", sorted((ROOT / "runs").glob("*.ini")), ids=lambda path: path.stem)
def test_every_example_can_be_submitted(site, run_file):
    subprocess.run(["bash", "-n"], input=site.script(run_file=run_file), text=True, check=True)


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="needs shellcheck")
@pytest.mark.parametrize(
    "words", ["case.ini --sweep time.steps=1 --sweep time.steps=2 --force", "compare paths.ini", "--exec true"]
)
def test_the_script_passes_shellcheck(site, words):
    shutil.copy(ROOT / "runs/paths.ini", site.folder)
    script = site.halowave("submit", "--dry-run", *words.split()).stdout
    subprocess.run(["shellcheck", "-"], input=script, text=True, check=True)


def test_later_edits_do_not_change_a_job(site):
    expected = site.halowave.run(SMALL, "time.steps=13")
    script = site.script("time.steps=13")
    site.halowave.write("broken")
    site.attempt(script)
    site.halowave("diff", "case.h5", expected.path)
    assert site.calls("scontrol") == []


def test_a_solver_without_checkpoints_gets_no_signal_and_starts_again(site):
    script = site.script("wavefront.rows=37", "wavefront.columns=23", run_file=ROOT / "runs/paths.ini")
    assert "USR1" not in script
    site.attempt(script)
    (site.folder / "paths.h5").rename(site.folder / "paths.h5.part")  # as pre-emption leaves it
    site.attempt(script, SLURM_RESTART_COUNT=1)
    assert "rows = 37" in site.recorded("paths.h5")


def test_a_sweep_has_one_output_for_each_combination(site):
    axes = {"time.end": ["1e-4", "2e-4"], "grid.size": ["1 2"], "initial.u": ["x", "x < y ? 1 : 2", "maps.h5:/u"]}
    site.halowave.write_maps(u=[[1.0] * 37] * 23)
    words = [word for key, values in axes.items() for value in values for word in ("--sweep", f"{key}={value}")]
    script = site.script(*words, "-o", "scan.h5")
    assert "#SBATCH --array=0-5\n" in script
    listing = site.halowave("submit", "case.ini", *words, "-o", "scan.h5").stdout
    for task, (end, size, start) in enumerate(itertools.product(*axes.values())):
        site.attempt(script, SLURM_ARRAY_JOB_ID=4711, SLURM_ARRAY_TASK_ID=task)
        recorded = site.recorded(f"scan_{task}.h5")
        assert all(text in recorded for text in (f"end = {end}\n", f"size = {size}\n", f"{start}\n"))
        assert f"scan_{task}.h5  time.end={end}  grid.size={size}  initial.u={start}\n" in listing


def test_a_job_requeues_itself_until_it_is_done(site):
    script = site.script("restart.wall_time=1e-9", "time.steps=3", "tuning.depth=1")
    site.attempt(script, status=75)
    site.attempt(script, status=75, SLURM_RESTART_COUNT=1)
    site.attempt(script, SLURM_RESTART_COUNT=2)
    assert site.calls("scontrol") == ["requeue 4711"] * 2
    site.halowave("diff", "case.h5", site.halowave.run(SMALL, "time.steps=3").path)


@pytest.mark.parametrize(("text", "status"), [(SMALL, 75), ((ROOT / "runs/relax.ini").read_text(), 0)], ids=[75, 0])
def test_a_warning_during_start_up_kills_no_rank(halowave, text, status):
    os.mkfifo(halowave.folder / "slow.ini")
    words = [halowave.program, "run", "slow.ini", "-t", "1", "tuning.depth=1"]
    with subprocess.Popen(words, cwd=halowave.folder, env=halowave.environment) as rank:
        with open(halowave.folder / "slow.ini", "w") as pipe:
            rank.send_signal(signal.SIGUSR1)
            pipe.write(text)
        assert rank.wait(timeout=120) == status


def test_a_warning_before_the_ranks_start_stops_them_early_and_requeues(site):
    (site.folder / "site.ini").write_text("[slurm]\nsetup = kill -USR1 $$\n")
    script = site.script("--profile", "site.ini", "time.steps=999", "--sweep", "restart.wall_time=1h")
    site.attempt(script, status=75, SLURM_ARRAY_JOB_ID=4711, SLURM_ARRAY_TASK_ID=0)
    assert site.calls("scontrol") == ["requeue 4711_0"]


LONG_RUNS = {
    "monte-carlo.integrand": "[run]\nsolver = monte-carlo\n[monte-carlo]\nsamples = 1e13\nintegrand = x1*x2\n",
    "material.source": SMALL.replace("steps = 11", "steps = 1e9") + "[material]\nsource = x*t + y*t^2\n",
}


@pytest.mark.parametrize(
    ("key", "values"), [("monte-carlo.integrand", ["x1+x2", "x1-x2"]), ("material.source", ["1", "x*t + t^2"])]
)
def test_submit_compiles_every_case_for_nodes_with_no_compiler(site, key, values):
    halowave, cache = site.halowave, site.folder / "cache"
    halowave.environment["HALOWAVE_CACHE"] = str(cache)
    halowave.environment["HALOWAVE_CC"] = str(site.folder / "bin" / "compiler")
    halowave.write(LONG_RUNS[key])
    site.install("compiler", 'exec cc "$@"')
    site.script()
    halowave("submit", "case.ini", "tuning.compile=never")
    assert not cache.exists()
    swept = [f"{key}={value}" for value in values]
    assert "compil" not in halowave("submit", "case.ini", "--sweep", swept[0], "--sweep", swept[1]).stderr

    (site.folder / "bin" / "compiler").unlink()
    briefly = ["run", "case.ini", "restart.wall_time=1e-9", "--force", "-n", 2]
    assert "compil" not in halowave(*briefly, swept[1], status=75).stderr
    for done in halowave(*briefly, status=75), halowave("submit", "case.ini", "--force"):
        assert len([line for line in done.stderr.splitlines() if "compil" in line]) == 1
    assert "compil" not in halowave(*briefly, "--quiet", status=75).stderr


def test_submit_compiles_all_stages_of_a_nonlinear_run_which_has_the_same_bits_without(site):
    halowave = site.halowave
    halowave.environment["HALOWAVE_CACHE"] = str(site.folder / "cache")
    halowave.environment["HALOWAVE_CC"] = str(site.folder / "bin" / "compiler")
    halowave.write(
        "[run]\nsolver = diffusion\n[grid]\nx = 1:19:2\n[material]\nconductivity = exp(u)\nsource = 1 - u*t\n"
        "[boundary]\nxmin = fixed 1\n[time]\nscheme = adaptive\nend = 1\n[output]\nfields = flux\n"
    )
    site.install("compiler", 'exec cc "$@"')
    halowave("submit", "case.ini", "tuning.compile=always")
    (site.folder / "bin" / "compiler").unlink()
    assert "compil" not in halowave("run", "case.ini", "-o", "cached.h5", "tuning.compile=always").stderr
    with h5py.File(site.folder / "cached.h5") as file:
        assert file["u"][()].tobytes() == halowave.run(site.folder / "case.ini", "tuning.compile=never")["u"].tobytes()


def test_a_job_of_equations_needs_no_compiler(site):
    halowave = site.halowave
    halowave.environment["HALOWAVE_CACHE"] = str(site.folder / "cache")
    halowave.environment["HALOWAVE_CC"] = str(site.folder / "bin" / "compiler")
    halowave.write(
        "[run]\nsolver = equations\n[grid]\ncells = 9\n[equations]\nu' = 2 - u\n[time]\nsteps = 5\n"
        "scheme = euler\n[tuning]\ncompile = always\n"
    )
    site.install("compiler", 'exec cc "$@"')
    halowave("submit", "case.ini")
    script = site.script()
    (site.folder / "bin" / "compiler").unlink()
    assert "compil" not in site.attempt(script).stderr
    with h5py.File(site.folder / "case.h5") as file:
        assert file["u"][-1] == pytest.approx(2 - 2 * 0.98**5)


def test_submit_compiles_a_short_run_only_if_the_run_would(site):
    halowave, cache = site.halowave, site.folder / "cache"
    halowave.environment["HALOWAVE_CACHE"] = str(cache)
    halowave.write(SMALL + "[material]\nsource = x*t + y*t^2\n")
    halowave("submit", "case.ini")
    assert not cache.exists()
    halowave("submit", "case.ini", "tuning.compile=always", "--force")
    assert any(cache.iterdir())


def test_an_array_task_requeues_only_itself(site):
    script = site.script("restart.wall_time=1e-9", "--sweep", "time.steps=998", "--sweep", "time.steps=999")
    site.attempt(script, status=75, SLURM_ARRAY_JOB_ID=4711, SLURM_ARRAY_TASK_ID=1, STATE="SIGNALING")
    assert site.calls("scontrol") == ["requeue 4711_1"]


def test_a_job_that_was_cancelled_failed_or_saved_nothing_is_not_requeued(site):
    script = site.script("restart.wall_time=1e-9", "time.steps=999")
    site.attempt(script, status=75, STATE="COMPLETING")
    for path in site.folder.glob("case.h5.*"):
        os.utime(path, (1, 1))
    site.install("srun", "exit 75")
    assert "no progress" in site.attempt(script, status=75, SLURM_RESTART_COUNT=1).stderr
    site.install("srun", "touch case.h5.part; exit 1")
    site.attempt(script, status=1, SLURM_RESTART_COUNT=1)
    assert site.calls("scontrol") == []


def test_an_existing_output_is_neither_replaced_nor_taken_as_finished(site):
    queued = site.script()
    site.halowave("run", "case.ini", "initial.u=7")
    before = (site.folder / "case.h5").read_bytes()
    assert "exists already" in site.halowave("submit", "case.ini", status=2).stderr
    assert "exists already" in site.attempt(queued, status=2).stderr
    assert (site.folder / "case.h5").read_bytes() == before
    site.attempt(site.script("--force"), SLURM_RESTART_COUNT=1)
    assert "u = x * y" in site.recorded("case.h5")


@pytest.mark.parametrize("reaches_srun", [False, True])
def test_a_forced_job_resumes_only_its_own_run(site, reaches_srun):
    endless = ["time.steps=1e9", "restart.wall_time=1e-9"]
    site.halowave("run", "case.ini", *endless, "initial.u=7", status=75)
    script = site.script(*endless, "--force")

    def attempt_without_computing(count):
        site.install("srun", "exit 143")
        site.attempt(script, status=143, STATE="COMPLETING", SLURM_RESTART_COUNT=count)
        site.install("srun", STAND_INS["srun"])

    if reaches_srun:
        attempt_without_computing(0)
    site.attempt(script, status=75, SLURM_RESTART_COUNT=1)
    assert "u = x * y" in site.recorded("case.h5.part")
    attempt_without_computing(2)
    site.attempt(script, status=75, SLURM_RESTART_COUNT=3)
    assert [call.split()[-1] for call in site.calls("srun")] == ["--force", "--resume"]
    site.attempt(site.script("--force"))
    assert [path.name for path in site.folder.glob("case.4711*")] == []


def test_an_array_may_pick_cases_or_repeat_a_program(site):
    assert "--array=0,1-3:5%9" in site.directives("--sweep", "time.steps from 1 to 2", "--", "--array=0,1-3:5%9")
    assert "--array=0-9" in program_script(site, "--", "--array=0-9", "--exec", "true")


@pytest.mark.parametrize(
    ("words", "log"),
    [
        ("-- -o my.log", "my.log"),
        ("-- --output=%x-%j-100%%", "*-4711-100%"),
        ("--sweep time.steps=1 -- -o%A_%3a.%j", "4711_*.*"),
    ],
)
def test_a_log_that_the_user_names_is_the_one_announced(site, words, log):
    assert f"  log     {log}\n" in site.halowave("submit", "case.ini", *words.split()).stdout


def test_a_range_without_a_section_is_told_so(site):
    assert "'k' needs its section" in site.halowave("submit", "case.ini", "--sweep", "k from 1 to 3", status=2).stderr


def test_an_unfinished_output_needs_resume_or_force(site):
    site.halowave("run", "case.ini", "time.steps=999", "restart.wall_time=1e-9", status=75)
    assert "--resume" in site.halowave("submit", "case.ini", status=2).stderr
    assert re.search(r"first_step\W+[1-9]", site.attempt(site.script("time.steps=999", "--resume")).stdout)


def test_awkward_text_stays_text(site):
    pieces = [" ", "'", '"', "$(touch ran)", "`touch ran`", "$HOME", "%j", "\\", "#", ";", "*", "!", "é", "~", "\t"]
    chooser = random.Random(6)
    for count, breaks in enumerate(["", "\nEND\n#SBATCH --wrap=x\n", "\r\n"]):
        text = "-" + "".join(chooser.sample(pieces, len(pieces))) + "x"
        site.halowave.write_maps(f"{text}.h5", u=[[float(count)] * 37] * 23)
        output = f"{text}{breaks}.{text}"
        words = [f"initial.u={text}.h5:/u", "--sweep", f"material.source={text}.h5:/u", "-o", output]
        script = site.script(*words, "--", f"--comment={output}")
        assert "\n#SBATCH --wrap" not in script
        site.attempt(script, SLURM_ARRAY_JOB_ID=4711, SLURM_ARRAY_TASK_ID=0)
        with h5py.File(site.folder / f"{text}{breaks}_0.{text}") as file:
            assert (file["u"][0] == count).all()
    assert not (site.folder / "ran").exists()


def test_directives_are_quoted_for_sbatch(site):
    lines = site.directives("-o", '100% "a" #1.h5', "--", "--comment", "a\\b 'c'", "--hold")
    assert f'--output="{site.folder}/100%% \\"a\\" #1.%j.log"' in lines
    assert lines[-2:] == ["--comment \"a\\\\b 'c'\"", "--hold"]


def test_the_example_profile_gives_defaults_that_options_outrank(site):
    (site.folder / "settings/halowave").mkdir(parents=True)
    shutil.copy(ROOT / "config/site.ini", site.folder / "settings/halowave")
    expected = {"--partition=compute", "--account=my-project", "--time=04:00:00", "--signal=B:USR1@600", "--mem=0"}
    assert expected | {"--ntasks-per-node=8", "--cpus-per-task=16"} <= set(site.directives())
    lines = site.directives("--ranks-per-node", 2, "--time", 5, "--", "--partition=long")
    assert {"--ntasks-per-node=2", "--time=00:05:00", "--signal=B:USR1@30"} <= set(lines)
    assert "--cpus-per-task=16" not in lines
    assert lines[-1] == "--partition=long"


def test_a_profile_loads_modules_and_names_its_mistakes(site):
    site.halowave.environment["HALOWAVE_PROFILE"] = "site.ini"
    site.halowave.write("\ufeff[Slurm]\r\n modules = a/1, $b\r\npmi = pmix\r\nsetup = module list\r\n", "site.ini")
    site.install("module", 'echo "$@" >>module.calls')
    site.attempt(site.script())
    assert site.calls("module") == ["load a/1 $b", "list"]
    assert " --mpi=pmix " in site.calls("srun")[0]
    site.halowave.write("[slurm]\npartiton = a\n", "site.ini")
    assert re.search("site.ini:2: .* slurm.partition", site.halowave("submit", "case.ini", status=2).stderr)


def test_a_job_tells_a_forgotten_conductivity_from_one_given_as_1(site):
    die = ("region.die.box=0 0.5 0 1", "region.die.conductivity=130", "material.capacity=2e6")
    assert "default conductivity of 1" in site.attempt(site.script(*die), status=2).stderr
    site.attempt(site.script(*die, "material.conductivity=1"))


def test_swept_threads_get_their_cpus_or_are_refused(site):
    swept = ["--sweep", "tuning.threads=1", "--sweep", "tuning.threads=4"]
    assert "Leave one of them out" in site.halowave("submit", "case.ini", *swept, "-t", 1, status=2).stderr
    assert "--cpus-per-task is 2" in site.halowave("submit", "case.ini", *swept, "--", "-c2", status=2).stderr
    indirect = ["tuning.threads=n", "--sweep", "parameters.n from 2 to 3"]
    assert "--cpus-per-task=3" in site.directives(*indirect)
    task = {"SLURM_ARRAY_JOB_ID": 4711, "SLURM_ARRAY_TASK_ID": 0, "SLURM_CPUS_PER_TASK": 3}
    assert "x 2 threads" in site.attempt(site.script(*indirect), **task).stdout


def test_the_threads_of_a_run_file_follow_the_allocation(site):
    script = site.script("tuning.threads=4", "--", "--cpus-per-task=1")
    assert "x 1 thread\n" in site.attempt(script, SLURM_CPUS_PER_TASK=1).stdout


def test_ranks_fill_nodes_of_different_sizes(site):
    site.install("srun", 'echo "${SLURM_NTASKS_PER_NODE-no} $SLURM_NTASKS $OMP_NUM_THREADS"')
    run, compare = site.script(), site.script("--compare", run_file=ROOT / "runs/paths.ini")
    chooser = random.Random(3)
    for _ in range(12):
        sizes = chooser.sample([1, 7, 36, 63, 64, 72, 96, 128], 3)
        groups = [(size, chooser.choice([1, 2, 11])) for size in sizes]
        listed = ",".join(f"{size}(x{count})" if count > 1 else str(size) for size, count in groups)
        nodes = [size for size, count in groups for _ in range(count)]
        threads = max(t for t in range(1, min(nodes) + 1) if sum(size % t for size in nodes) <= sum(nodes) / 8)
        allocation = {"SLURM_JOB_CPUS_PER_NODE": listed, "SLURM_CPUS_ON_NODE": nodes[0]}
        assert site.attempt(run, **allocation).stdout == f"no {sum(size // threads for size in nodes)} {threads}\n"
        assert site.attempt(compare, **allocation).stdout == f"no {sum(nodes)} 1\n"


def test_a_job_inherits_settings_but_nothing_of_an_enclosing_job(site):
    outer = "SLURM_JOB_ID SLURM_NTASKS SLURM_MEM_PER_CPU SLURM_CPU_BIND SLURM_HINT SBATCH_MEM_BIND SRUN_CPUS_PER_TASK"
    launch = "PMIX_NAMESPACE PMIX_SERVER_URI2 PMI_FD SLURM_PMIX_MAPPING_SERV OMPI_COMM_WORLD_SIZE HALOWAVE_MPI_JOB"
    settings = "SLURM_CONF SLURM_CLUSTERS SBATCH_ACCOUNT PMIX_MCA_gds SLURM_PMIX_TIMEOUT OMPI_MCA_btl FI_PROVIDER"
    site.halowave.environment |= dict.fromkeys(f"{outer} {launch} {settings}".split(), "marked")
    site.install("sbatch", "env >sbatch.calls; echo 4711")

    def inherited():
        site.halowave("submit", "case.ini")
        return {line.removesuffix("=marked") for line in site.calls("sbatch") if line.endswith("=marked")}

    assert inherited() == set(settings.split())
    del site.halowave.environment["SLURM_JOB_ID"]
    assert "SLURM_HINT" in inherited()


def test_a_job_finds_its_compiled_code_without_the_submitters_variables(site):
    site.halowave.environment |= {"HALOWAVE_CACHE": "my cache", "HALOWAVE_CC": "cc -w"}
    script = site.script()
    site.install("srun", 'echo "$HALOWAVE_CACHE, $HALOWAVE_CC"')
    assert site.attempt(script, HALOWAVE_CACHE="", HALOWAVE_CC="").stdout == "my cache, cc -w\n"


@pytest.mark.parametrize(("version", "waits"), [("slurm-wlm 22.05.8", True), ("slurm 24.05.1", False)])
def test_preemption_by_qos_is_left_to_slurm(site, version, waits):
    site.install("squeue", "[[ $* = *PreemptTime* ]] && echo 2027-01-02T15:00:00 || echo RUNNING")
    answers = f"--version) echo {version};; show) echo 'PreemptType = preempt/qos';; *) echo $1 >>scontrol.calls"
    site.install("scontrol", f"case $1 in {answers}; esac")
    site.install("sleep", "echo $1 >>sleep.calls")
    site.attempt(site.script("restart.wall_time=1e-9", "time.steps=999"), status=75)
    assert (site.calls("scontrol"), site.calls("sleep")) == ([], ["infinity"] * waits)


def program_script(site, *words):
    return site.halowave("submit", "--dry-run", *words).stdout


@pytest.mark.parametrize(
    ("status", "state", "requeues"), [(75, "RUNNING", 1), (75, "COMPLETING", 0), (3, "RUNNING", 0)]
)
def test_a_program_is_requeued_on_every_75_unless_it_was_cancelled(site, status, state, requeues):
    script = program_script(site, "--exec", "sh", "-c", f"exit {status}")
    site.attempt(script, status=status, STATE=state)
    site.attempt(script, status=status, STATE=state, SLURM_ARRAY_JOB_ID=4700, SLURM_ARRAY_TASK_ID=2)
    assert site.calls("scontrol") == ["requeue 4711", "requeue 4700_2"] * requeues


def test_a_program_runs_in_the_submitting_folder_and_names_the_script(site):
    site.install("solver.sh", 'printf "%s\\0" "$PWD" "$@"')
    words = ["--help", "--", "--dry-run", "--exec", "", "a'\"\n$(touch ran)", "*"]
    done = site.halowave("submit", "-N", 2, "--", "--mem", "1G", "--exec=solver.sh", *words)
    assert done.stdout.startswith("Submitted batch job 4711\n  script  solver.sbatch\n  log     solver.4711.log\n")
    assert f"\n  command {site.folder}/bin/solver.sh --help -- --dry-run --exec '' " in done.stdout
    assert (site.folder / "sbatch.words").read_text().startswith("--mem\0" + "1G\0--parsable")
    script = (site.folder / "solver.sbatch").read_text()
    assert f"command=({site.folder}/bin/solver.sh " in script
    assert site.attempt("cd /\n" + script).stdout.split("\0") == [str(site.folder), *words, ""]


def test_a_program_from_a_module_is_looked_for_by_the_job(site):
    site.halowave.write("[slurm]\nsetup = PATH=$PWD/later:$PATH\n", "site.ini")
    script = program_script(site, "--profile", "site.ini", "--exec", "greet", "hello")
    (site.folder / "later").mkdir()
    (site.folder / "later/greet").symlink_to(shutil.which("echo"))
    assert site.attempt(script).stdout == "hello\n"


def test_an_early_warning_waits_until_the_program_catches_it(site):
    site.halowave.write("[slurm]\nsetup = kill -USR1 $$\n", "site.ini")
    program = "sleep 0.2; trap 'kill $!; exit 75' USR1; sleep 60 & wait"
    site.attempt(program_script(site, "--profile", "site.ini", "--exec", "bash", "-c", program), status=75)
    assert site.calls("scontrol") == ["requeue 4711"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--exec", "needs a program"),
        ("--exec --nodes 2 true", "needs a program"),
        ("--exec absent", "neither on the PATH nor in this folder"),
        ("--exec ./absent", "No such file"),
        ("--exec ./case.ini", "Permission denied"),
        ("--exec ./bin", "Is a directory"),
        *[(f"{words} --exec true", "does not go with") for words in ("case.ini", "--sweep a.b=1", "-o a", "--resume")],
        *[
            (f"--exec {name} -n 2 true", "Leave the launcher out")
            for name in ("bin/srun", "halowave-mpiexec", "mpirun.x")
        ],
        *[(path, f"--exec {path}") for path in ("bin/squeue", shutil.which("true"))],
        ("compare", "needs a run file"),
        ("--compare peak.ini", "no schedules to compare"),
    ],
)
def test_a_bad_program_or_comparison_never_reaches_sbatch(site, words, expected):
    shutil.copy(ROOT / "runs/peak.ini", site.folder)
    assert expected in site.halowave("submit", *words.split(), status=2).stderr
    assert not (site.folder / "sbatch.words").exists()


def test_a_comparison_is_named_in_either_way_and_spares_an_earlier_chart(site):
    words = [ROOT / "runs/paths.ini", "wavefront.rows=13", "wavefront.columns=11", "compare.rounds=3", "-t", 1]
    script = program_script(site, "--compare", *words)
    assert script == program_script(site, "compare", *words)
    assert "trials agree" in site.attempt(script).stdout
    (site.folder / "paths.h5").unlink()
    assert "paths.png exists already" in site.halowave("submit", "compare", *words, status=2).stderr
    site.halowave.write(SMALL, "compare")
    assert '"$halowave" run ' in site.script("time.steps=3", run_file="compare")
