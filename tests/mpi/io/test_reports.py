"""What users see of file calls: real file systems that refuse, the checker, deadlock reports, profiles, the manual."""

import os
import re
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["HALOWAVE_BUILD"])
MPIEXEC = (BUILD / "bin/mpiexec", "-n", "2")
PROGRAMS = BUILD / "tests/mpi/io"


def run(folder, *command, **variables):
    return subprocess.run(
        command, cwd=folder, input="", capture_output=True, text=True, timeout=120, env=os.environ | variables
    )


def scenario(folder, name, *options, prefix=(), **variables):
    return run(folder, *prefix, *MPIEXEC, *options, PROGRAMS / "mpi_io_scenarios", name, folder / "data", **variables)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("together", "size=256k", r'MPI_File_write_all: .*cannot write to ".*data": No space left.*MPI_ERR_NO_SPACE'),
        ("blocks", "size=256k", r'MPI_File_write_all: .*cannot write to ".*data": No space left.*MPI_ERR_NO_SPACE'),
        ("alone", "size=256k", r'MPI_File_write: cannot write to ".*data": No space left.*MPI_ERR_NO_SPACE'),
        ("preallocate", "size=256k", r'cannot reserve space for ".*data": No space left.*MPI_ERR_NO_SPACE'),
        ("together", "ro", r'MPI_File_open: .*cannot open ".*data": Read-only file system.*MPI_ERR_READ_ONLY'),
    ],
)
def test_a_file_system_that_refuses_is_named_once(tmp_path, name, options, words):
    script = 'mount -t tmpfs -o "$1" none "$2" && shift 2 && exec "$@"'
    mounted = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", options, tmp_path)
    if run(tmp_path, *mounted, "true").returncode:
        pytest.skip("needs the right to mount a tmpfs in a private namespace")
    result = scenario(tmp_path, name, prefix=mounted)
    assert result.returncode == 1 and len(re.findall(words, result.stderr)) == 1, result.stderr


@pytest.mark.parametrize(("second", "refused"), [("other", True), ("link", False)])
def test_all_ranks_must_open_one_file(tmp_path, second, refused):
    (tmp_path / "other").touch()
    (tmp_path / "link").symlink_to("data")
    rank = ("-n", "1", PROGRAMS / "mpi_io_scenarios", "together")
    result = run(tmp_path, MPIEXEC[0], *rank, "data", ":", *rank, second)
    assert result.returncode == refused
    assert ('"other" is another file than rank 0\'s "data"' in result.stderr) == refused


def test_a_write_that_is_lost_for_want_of_an_open_file_is_named_once(tmp_path):
    result = scenario(tmp_path, "unopened")
    assert (result.returncode, result.stderr.count("MPI_File_write: nothing is written")) == (0, 1)


def test_the_checker_finds_nothing_in_correct_programs(tmp_path):
    result = run(tmp_path, *MPIEXEC, "--check", PROGRAMS / "mpi_io", TEST_TRIALS="28")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("buffer", ["--check"], ["MPI_File_write_all_begin", "buffer was changed"]),
        ("order", ["--check"], ["MPI_File_write_all", "MPI_File_sync", 'the file "data"']),
        ("deadlock", [], ["rank 0: MPI_File_read_all", 'waits for rank 1 in a collective on the file "data"']),
    ],
)
def test_mistakes_are_reported(tmp_path, name, options, words):
    result = scenario(tmp_path, name, *options)
    assert result.returncode != 0 and all(each in result.stderr for each in words), result.stderr


def test_a_profile_has_the_file_calls(tmp_path):
    result = scenario(tmp_path, "together", HALOWAVE_MPI_PROFILE="1")
    assert result.returncode == 0 and "MPI_File_write_all" in result.stderr


def test_the_example_of_the_manual_writes_its_array(tmp_path):
    page = (Path(__file__).resolve().parents[3] / "docs/mpi-io.md").read_text()
    blocks = dict(re.findall(r"```(c|sh)\n(.*?)```", page, re.DOTALL))
    (tmp_path / "array.c").write_text(blocks["c"])
    result = run(tmp_path, "sh", "-ec", blocks["sh"], PATH=f"{BUILD / 'bin'}:{os.environ['PATH']}")
    assert result.stdout.split() == [str(number) for number in range(24)], result.stderr
