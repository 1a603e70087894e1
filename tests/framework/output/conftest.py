"""Drives the programs that write outputs and read maps through the library."""

import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

BUILD = Path(os.environ.get("HALOWAVE_BUILD", Path(__file__).resolve().parents[3] / "build"))
PROGRAMS = BUILD / "tests/framework/output"
MPIEXEC = os.environ.get("HALOWAVE_TEST_MPIEXEC", BUILD / "bin/mpiexec")


@pytest.fixture
def write(tmp_path):
    def write_output(frames, graded, cells):
        path = tmp_path / f"{frames}-{graded}-{'x'.join(map(str, cells))}.h5"
        subprocess.run([PROGRAMS / "write_output", path, str(frames), graded, *map(str, cells)], check=True, timeout=60)
        return path

    return write_output


class Maps:
    """Collects maps with what reading them must give, so that one launch reads them all."""

    def __init__(self, folder):
        self.folder = folder
        self.lines = []
        self.expected = []

    def path(self):
        return self.folder / f"map{len(self.lines)}"

    def expect(self, path, shape, expected, field="f8", graded="-"):
        """`expected` is the values, or words of the message. Two in three grids are transposed."""
        cells = " ".join(map(str, [*shape[::-1], 1, 1][:3]))
        name = str(path).removeprefix(f"{self.folder}/")
        self.lines.append(f"{field} {len(self.lines) % 3} {graded} {len(shape)} {cells} {name}\n")
        self.expected.append(expected)

    def check(self, ranks=3):
        (self.folder / "list").write_text("".join(self.lines))
        command = [MPIEXEC, "-n", str(ranks), PROGRAMS / "read_maps", "list"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        for number, (line, expected) in enumerate(zip(self.lines, self.expected, strict=True)):
            refusal = self.folder / f"{number}.txt"
            message = refusal.read_text() if refusal.exists() else ""
            if isinstance(expected, str):
                assert expected in message, line
                continue
            assert not message, line
            with h5py.File(self.folder / f"{number}.h5") as file:
                found = file["u"][0]
            assert np.array_equal(found, np.reshape(expected, found.shape).astype(found.dtype), equal_nan=True), line


@pytest.fixture
def maps(tmp_path):
    return Maps(tmp_path)
