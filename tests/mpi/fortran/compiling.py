"""Builds and runs programs as a user does."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BUILD = Path(os.environ["HALOWAVE_BUILD"])
MPIFORT = BUILD / "bin/mpifort"
MPIEXEC = BUILD / "bin/mpiexec"


def run(*command: object, cwd: Path | None = None) -> "subprocess.CompletedProcess[str]":
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=cwd, input="", capture_output=True, text=True, timeout=120, check=False)


def output(*command: object, cwd: Path | None = None) -> str:
    done = run(*command, cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
