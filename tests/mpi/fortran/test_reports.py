"""Reports name the program's line of Fortran."""

import re

import pytest
from compiling import BUILD, HERE, MPIEXEC, MPIFORT, ROOT, output, run

SOURCE = HERE / "mistakes.F90"


@pytest.fixture(scope="module", params=["mpif_h", "mpi_f08"])
def program(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("reports") / request.param
    output(MPIFORT, "-g", f"-DWITH_{request.param}", SOURCE, "-o", path)
    return path


def place(comment):
    lines = SOURCE.read_text().splitlines()
    return f"mistakes.F90:{1 + next(i for i, line in enumerate(lines) if line.endswith('! ' + comment))} "


def failure(program, mistake, *options):
    done = run(MPIEXEC, "-n", 2, *options, program, mistake)
    assert done.returncode != 0
    return done.stderr


def test_an_error(program):
    assert f"{place('rank')}in the main program: MPI_Send: dest = 7" in failure(program, "rank")


@pytest.mark.parametrize("options", [(), ("--profile",)])
def test_a_deadlock(program, options):
    assert f"rank 1: MPI_Recv at {place('deadlock')}" in failure(program, "deadlock", *options)


def test_a_finding_of_the_checker(program):
    report = failure(program, "types", "--check")
    assert place("received") in report and "MPI_REAL" in report


def test_an_early_load_and_no_false_alarm_between_rows(tmp_path):
    output(MPIFORT, "--check", "-g", "-DWITH_mpi_f08", SOURCE, "-o", tmp_path / "early")
    report = failure(tmp_path / "early", "early", "--check")
    assert place("early") in report and place("pending") in report
    output(MPIFORT, "--check", "-g", ROOT / "mpi/examples/halo.f90", "-o", tmp_path / "halo")
    output(MPIEXEC, "-n", 3, "--check", tmp_path / "halo")


@pytest.mark.parametrize("program", ["mpi_f08"], indirect=True)
def test_a_refused_section(program):
    report = failure(program, "section")
    assert place("section") in report and "MPI_Iallreduce: recvbuf is an array section" in report


@pytest.mark.parametrize("program", ["mpi_f08"], indirect=True)
def test_one_ranks_bad_section_fails_a_collective_write_on_all(program):
    assert output(MPIEXEC, "-n", 2, program, "file") == "refused\n" * 2


def test_a_profile_has_the_programs_calls(program):
    done = run(MPIEXEC, "-n", 2, "--profile", program, "none")
    calls = dict(re.findall(r"^(MPI_\w+) +(\d+) ", done.stderr, re.MULTILINE))
    assert calls == {"MPI_Barrier": "2", "MPI_Comm_rank": "2"}


@pytest.mark.parametrize(("name", "ranks"), [("mpif_h", 3), ("mpi_f08", 3), ("modules", 2), ("sections", 2)])
def test_the_checker_accepts_correct_programs(name, ranks, tmp_path):
    output(MPIEXEC, "-n", ranks, "--check", BUILD / f"tests/mpi/fortran/mpi_fortran_{name}", cwd=tmp_path)
