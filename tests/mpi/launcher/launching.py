"""What the tests of mpiexec share."""

import contextlib
import os
import select
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["HALOWAVE_BUILD"])
MPIEXEC = BUILD / "bin/mpiexec"
SCENARIOS = BUILD / "tests/mpi/launcher/scenarios"
# Only a hang takes this long, even on a loaded machine.
TIMEOUT = 30


def run(*command: object, **options: Any) -> "subprocess.CompletedProcess[str]":
    options.setdefault("input", "")
    return subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=TIMEOUT, **options)


def mpiexec(*arguments: object, **options: Any) -> "subprocess.CompletedProcess[str]":
    return run(MPIEXEC, *arguments, **options)


def lines(result: "subprocess.CompletedProcess[str]") -> list[str]:
    """The sorted output of a run that succeeded without a word on standard error."""
    assert (result.returncode, result.stderr) == (0, "")
    return sorted(result.stdout.splitlines())


def greetings(size: int) -> list[str]:
    return sorted(f"{rank} of {size}, sum {sum(range(size))}, application 0" for rank in range(size))


@contextlib.contextmanager
def started(*arguments: object, **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([MPIEXEC, *map(str, arguments)], bufsize=0, **(streams | options)) as job:
        try:
            yield job
        finally:
            job.kill()


def read_until(descriptor: int, enough: Callable[[bytes], bool]) -> bytes:
    text = b""
    while not enough(text):
        assert select.select([descriptor], [], [], TIMEOUT)[0], f"nothing came after {text!r}"
        piece = os.read(descriptor, 1)
        assert piece, f"the output ended after {text!r}"
        text += piece
    return text


def read_pids(job: "subprocess.Popen[bytes]", count: int) -> list[int]:
    assert job.stdout
    return [int(word) for word in read_until(job.stdout.fileno(), lambda text: text.count(b"\n") == count).split()]


def state(pid: int) -> str:
    """The kernel's letter for a process; Z also if it is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def await_state(pids: list[int], letters: str) -> None:
    deadline = time.monotonic() + TIMEOUT
    while any(state(pid) not in letters for pid in pids):
        assert time.monotonic() < deadline, {pid: state(pid) for pid in pids}
        time.sleep(0.005)
