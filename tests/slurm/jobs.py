"""Submitting jobs to the private cluster from the working directory, and following them."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HALOWAVE_BUILD", ROOT / "build"))
HALOWAVE = BUILD / "bin" / "halowave"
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


def call(*words: object) -> str:
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def queue(*words: object) -> str:
    """Returns the job's id."""
    return call(HALOWAVE, "submit", *words).splitlines()[0].split()[-1]


def submit(*words: object) -> str:
    return queue("case.ini", *words)


def logs(name: str = "") -> str:
    return "".join(path.read_text() for path in sorted(Path().rglob(f"{name}*.log")))


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline, logs()
        time.sleep(0.1)


def states(job: str) -> list[str]:
    return call("squeue", "--noheader", "--array", "--states=all", "--jobs", job, "--format=%T").split()


def ending(job: str, *also: str) -> list[str]:
    wait_until(lambda: set(states(job)) <= {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "PREEMPTED", *also})
    return states(job)


def assert_same_as_one_rank(output: str, *overrides: str) -> None:
    call(HALOWAVE, "run", "case.ini", *overrides, "-t", 1, "-o", "reference.h5", "--force")
    call(HALOWAVE, "diff", output, "reference.h5")
