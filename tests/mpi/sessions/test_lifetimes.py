"""Sessions and the world model start and end MPI in any order. lifetimes.c explains the letters."""

import os
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["HALOWAVE_BUILD"]) / "tests/mpi/sessions/mpi_lifetimes"


def run(steps, *options):
    command = [os.environ["HALOWAVE_TEST_MPIEXEC"], *options, "-n", "3", PROGRAM, steps]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("options", [(), ("--check",)])
@pytest.mark.parametrize(
    "steps",
    [
        "ouc",
        "oucouc",
        "ooucuc",
        "oIwuFuc",
        "IoucwF",
        "ocIwF",
        "IocFouc",
        "oue",
        "ocoe",
        "Iw0oscF",
        "Iw0oscFouc",
        "Iwr",
        "Iw0ossF0ssc",
        "IocbFobc",
    ],
)
def test_any_order_ends_cleanly(steps, options):
    done = run(steps, *options)
    assert (done.returncode, done.stdout, done.stderr) == (0, "done\n" * 3, "")


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("ow", "comm is MPI_COMM_WORLD, which exists only from MPI_Init to MPI_Finalize"),
        ("oIFw", "comm is MPI_COMM_WORLD, which exists only from MPI_Init to MPI_Finalize"),
        ("oF", "MPI_Finalize: called before MPI_Init"),
        ("ocw", "MPI_Comm_rank: called after MPI_Finalize, or that of the last session"),
        ("IFo", "to use sessions afterwards, open one before it"),
        ("ocl", "the process is exiting"),
        ("oIFI", "MPI can be initialised only once"),
    ],
)
def test_a_wrong_order_is_named(steps, cause):
    done = run(steps)
    assert done.returncode == 1
    assert cause in done.stderr


def test_a_session_left_open_is_named():
    assert "without calling MPI_Finalize" in run("ou").stderr


def test_a_program_with_only_sessions_is_profiled(monkeypatch):
    monkeypatch.setenv("HALOWAVE_MPI_PROFILE", "1")
    done = run("oucouc")
    assert done.returncode == 0
    assert "MPI_Allreduce" in done.stderr
