"""The bundled mpiexec in an allocation, and jobs that inherit the environment of another job's step."""

import os
import shlex
import signal
import subprocess
import time

import pytest
from steps import SCENARIOS, SLOW, TESTS, srun

MPIEXEC = TESTS.parent / "bin/mpiexec"
WHERE = ["sh", "-c", 'echo "$HALOWAVE_MPI_RANK/$HALOWAVE_MPI_SIZE $(hostname)"']


def allocation(shape, *command):
    return ["salloc", "--quiet", *shape.split(), *map(str, command)]


def mpiexec(shape, *arguments, text="", **variables):
    """From the head node, in a new allocation."""
    command, environment = allocation(shape, MPIEXEC, *arguments), os.environ | variables
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=60, env=environment)


def lines(result):
    assert (result.returncode, result.stderr) == (0, "")
    return sorted(result.stdout.splitlines())


def greetings(size):
    return [f"{rank} of {size}, sum {sum(range(size))}, application 0" for rank in range(size)]


def on_nodes(numbers):
    return [f"{rank}/{len(numbers)} node{number}" for rank, number in enumerate(numbers)]


def submit(folder, shape, *commands):
    """The words that submit a script. Each of its commands writes to a file that is named by its index."""
    script = [f"{shlex.join(map(str, command))} >{index} 2>&1" for index, command in enumerate(commands)]
    (folder / "job").write_text("\n".join(["#!/bin/sh", *script, "touch done\n"]))
    return ["sbatch", "--quiet", f"--chdir={folder}", *shape.split(), str(folder / "job")]


def outputs(folder):
    deadline = time.monotonic() + 60
    while not (folder / "done").exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return [sorted(file.read_text().splitlines()) for file in sorted(folder.glob("[0-9]"))]


def test_a_batch_script_spans_its_nodes_as_the_options_say(tmp_path):
    cases = {
        "": "1122",
        "-n 1": "1",
        "-n 2": "12",
        "-n 10": "1111122222",
        "-ppn 1": "12",
        "-n 4 -ppn 3": "1112",
        "-n 4 --map-by node": "1212",
        "-n 2 -host node2": "22",
        "-n 3 -host localhost": "111",
    }
    commands = [[MPIEXEC, *options.split(), *WHERE] for options in cases]
    subprocess.run(submit(tmp_path, "-N2 --ntasks-per-node=2 -c2", *commands), check=True)
    assert outputs(tmp_path) == [on_nodes(numbers) for numbers in cases.values()]


@SLOW
def test_ranks_for_each_node_hold_where_the_nodes_have_unequal_shares():
    assert lines(mpiexec("-N2 -n6", "-ppn", 2, *WHERE)) == on_nodes("1122")
    assert lines(mpiexec("-N2", "-ppn", 2, *WHERE)) == on_nodes("1122")
    assert mpiexec("-N2 -n5", "-ppn", 2, *WHERE).returncode == 2


def test_an_allocation_of_one_node_is_reached_from_the_head_node():
    assert lines(mpiexec("-n2 -w node2", *WHERE)) == on_nodes("22")


@pytest.mark.parametrize("pmi", ["none", pytest.param("pmix", marks=SLOW)])
def test_several_programs_form_one_job_with_their_own_settings(pmi, tmp_path):
    show = ["sh", "-c", 'echo "$A ${B-unset} $PWD $(cat) $("$0" hello)"', SCENARIOS]
    first, second = ["-x", "A=$(a) b", "-wdir", "/", *show], ["-n", 2, "-env", "B", "b", "-wdir", tmp_path, *show]
    assert lines(mpiexec("-N2", *first, ":", *second, text="typed", SLURM_MPI_TYPE=pmi, SLURM_EXPORT_ENV="NONE")) == [
        *(f"$(a) b b {tmp_path}  {rank} of 3, sum 3, application 1" for rank in (1, 2)),
        "$(a) b unset / typed 0 of 3, sum 3, application 0",
    ]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_the_ranks_of_a_node_divide_its_processors():
    show = ["python3", "-S", "-c", "import os; print(*os.sched_getaffinity(0))"]
    shares = lines(mpiexec("-n2 -N1", *show, OMP_NUM_THREADS="1"))
    assert sorted(int(number) for share in shares for number in share.split()) == sorted(os.sched_getaffinity(0))


def test_a_task_of_srun_keeps_its_ranks_on_its_node():
    assert lines(srun("none", 2, 1, MPIEXEC, "-n", 2, *WHERE)) == sorted(on_nodes("11") + on_nodes("22"))


@SLOW
def test_a_shell_on_a_terminal_spans_the_allocation(tmp_path):
    command = shlex.join(map(str, [MPIEXEC, "-n", 4, *WHERE]))
    shell = ["srun", "-N2", "-n2", "--pty", "sh", "-c", f"test $SLURM_PROCID != 0 || {command} >0; touch done"]
    on_terminal = ["python3", "-c", "import pty, sys; pty.spawn(sys.argv[1:])"]
    subprocess.run([*on_terminal, *shell], cwd=tmp_path, stdin=subprocess.DEVNULL, check=True, timeout=60)
    assert outputs(tmp_path) == [on_nodes("1122")]


@pytest.mark.parametrize("number", [signal.SIGTERM, pytest.param(signal.SIGINT, marks=SLOW)])
def test_a_signal_reaches_the_ranks_of_every_node_once(number):
    announced = ["sh", "-c", 'echo $$; exec "$@"', "sh", MPIEXEC, "-n", 2, SCENARIOS, "checkpoint", int(number)]
    with subprocess.Popen(allocation("-N2", *announced), stdout=subprocess.PIPE, text=True) as job:
        launcher, _, _ = (int(job.stdout.readline()) for _ in range(3))
        os.kill(launcher, number)
        assert (job.stdout.read(), job.wait(60)) == ("signals: 1\n" * 2, 75)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-n", 5, "-ppn", 2, "true"], 2, "need 3 nodes, but mpiexec has 2"),
        (["-n", 3, "-ppn", 2, "true"], 2, "Ask for --ntasks-per-node=2"),
        (["-host", "node1:1,node2:3", "true"], 2, "one list of plain names"),
        (["-n", 2, "no-such-program"], 127, "cannot run no-such-program"),
        pytest.param(["-n", 4, SCENARIOS, "fail", "abort"], 42, "MPI_Abort ends the job", marks=SLOW),
    ],
)
def test_a_failure_keeps_its_status_and_message(arguments, status, message):
    result = mpiexec("-N2", *arguments)
    assert result.returncode == status and message in result.stderr


@pytest.mark.parametrize(
    "origin",
    [
        pytest.param(["--mpi=pmix"], id="pmix"),
        pytest.param(["--mpi=pmi2"], id="pmi2", marks=SLOW),
        pytest.param(["--mpi=none", MPIEXEC], id="mpiexec", marks=SLOW),
        pytest.param(["--mpi=none", "env", "OMPI_COMM_WORLD_SIZE=3", "OMPI_COMM_WORLD_RANK=0"], id="ompi", marks=SLOW),
    ],
)
def test_a_job_submitted_from_a_step_goes_by_its_own_steps(origin, tmp_path):
    hello = [SCENARIOS, "hello"]
    steps = [["srun", "--quiet", f"--mpi={pmi}", *hello] for pmi in ("pmi2", "pmix", "none")]
    words = submit(tmp_path, "-N2 -n2", hello, [MPIEXEC, *WHERE], *steps)
    assert lines(srun("none", 2, 1, *origin, "sh", "-c", 'test $SLURM_PROCID = 0 || "$@"', "sh", *words)) == []
    alone, spanned, pmi2, pmix, none = outputs(tmp_path)
    assert (alone, spanned, pmi2, pmix) == (greetings(1), on_nodes("12"), greetings(2), greetings(2))
    assert any("with no PMI to connect them" in line for line in none)
