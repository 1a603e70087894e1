"""Matching and progress take work in proportion to what is pending. Instructions are counted, since times vary."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["HALOWAVE_BUILD"]) / "tests/mpi/p2p/mpi_crowds"
CASES = {
    "posted_receives": 40000,
    "posted_wildcards": 40000,
    "unexpected_messages": 40000,
    "unexpected_for_wildcards": 40000,
    "partitioned_requests": 4000,
    "pending_collectives": 4000,
    "live_windows": 3000,
}


def instructions(folder, case, count):
    counts = folder / "counts"
    counter = ["valgrind", "-q", "--tool=callgrind", "--toggle-collect=measured*", f"--callgrind-out-file={counts}"]
    rank = [PROGRAM, case, str(count)]
    command = [os.environ["HALOWAVE_TEST_MPIEXEC"], "-n", "1", *counter, *rank, ":", "-n", "1", *rank]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    return int(re.search(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[1])


@pytest.mark.skipif(bool(os.environ["HALOWAVE_TEST_SANITIZE"]), reason="Valgrind cannot run a sanitised program")
@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
@pytest.mark.parametrize("case", CASES)
def test_ten_times_as_many_take_ten_times_the_work(case, tmp_path):
    few, many = (instructions(tmp_path, case, CASES[case] // part) for part in (10, 1))
    assert 5 < many / few < 13
