"""Runs the built program in a scratch folder. CTest sets the variables; by hand they default to build/."""

import json
import os
import re
import subprocess
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HALOWAVE_BUILD", ROOT / "build"))
# Their cases run the same code on other numbers, which under a sanitiser takes minutes.
SAMPLED_UNDER_SANITISERS = (
    "test_adaptive",
    "test_cut_cells",
    "test_diffusion_random",
    "test_equation_cases",
    "test_equation_random",
    "test_equation_steps",
    "test_equation_walls",
    "test_flows",
    "test_graded",
    "test_implicit",
    "test_input_bits",
    "test_input_totals",
    "test_latent_heat",
    "test_map_axes",
    "test_mixed_laws",
    "test_monte_carlo",
    "test_moving_sources",
    "test_multigrid",
    "test_network_random",
    "test_nonlinear",
    "test_outlines",
    "test_thin_axes",
    "test_thin_layers",
)


def pytest_collection_modifyitems(items):
    seen = Counter()
    for item in items:
        if os.environ.get("HALOWAVE_TEST_SANITIZE") and item.path.stem in SAMPLED_UNDER_SANITISERS:
            if seen[item.function] % 3:
                item.add_marker(pytest.mark.skip(reason="a sanitiser runs every third case of this test"))
            seen[item.function] += 1


@dataclass
class Run:
    """A finished run: the object that --json printed, and the output file."""

    report: dict
    path: Path

    @property
    def result(self):
        return self.report["result"]

    def __getitem__(self, dataset):
        with h5py.File(self.path) as file:
            return file[dataset][()]

    @property
    def run_file(self):
        with h5py.File(self.path) as file:
            text = file.attrs["run_file"]
        return text.decode() if isinstance(text, bytes) else text


class Halowave:
    program = BUILD / "bin" / "halowave"
    mpiexec = os.environ.get("HALOWAVE_TEST_MPIEXEC", str(BUILD / "bin" / "mpiexec"))
    runs = ROOT / "runs"

    def __init__(self, folder):
        self.folder = folder
        self.outputs = 0
        self.environment = {**os.environ, "OMP_WAIT_POLICY": "passive"}
        self.environment.pop("OMP_NUM_THREADS", None)

    def __call__(self, *words, status=0, before=(), **options):
        """Run `halowave WORDS`, after the words `before`, and check its exit status."""
        options = {"cwd": self.folder, "env": self.environment, "timeout": 120, **options}
        if words[:1] == ("plot",):
            # LeakSanitizer would read all debugging information, only to pass over fontconfig's tables.
            options["env"] = {**options["env"], "LSAN_OPTIONS": options["env"].get("LSAN_OPTIONS", "") + ":symbolize=0"}
        command = [str(word) for word in (*before, self.program, *words)]
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stderr
        return done

    def write(self, text, name="case.ini"):
        """Save a run file given as text or bytes; a Path stands for itself."""
        if isinstance(text, Path):
            return text
        (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return name

    def write_maps(self, name="maps.h5", **datasets):
        with h5py.File(self.folder / name, "w") as file:
            for dataset, values in datasets.items():
                file[dataset] = np.asarray(values)

    def run(self, run_file, *words, **options):
        """Solve into an output of its own."""
        self.outputs += 1
        path = self.folder / f"out{self.outputs}.h5"
        done = self("run", self.write(run_file), "--json", "-o", path, *words, **options)
        return Run(json.loads(done.stdout), path)

    def refuse(self, run_file, *words, status=2, **options):
        """Expect a run to fail with one message and leave no output. Returns the message."""
        done = self("run", self.write(run_file), "--json", "-o", "refused.h5", *words, status=status, **options)
        messages = [line for line in done.stderr.splitlines() if line.startswith("halowave: ")]
        assert len(messages) == 1, done.stderr
        assert done.stdout == ""
        assert not (self.folder / "refused.h5").exists()
        return messages[0].removeprefix("halowave: ")


@pytest.fixture
def halowave(tmp_path):
    return Halowave(tmp_path)


@pytest.fixture
def images():
    return pytest.importorskip("PIL.Image")


@pytest.fixture
def plot(halowave, images):
    def pixels(*words):
        halowave("plot", *words, "-o", "picture.png")
        with images.open(halowave.folder / "picture.png") as image:
            return np.asarray(image.convert("RGB"))

    return pixels


@pytest.fixture
def words(halowave):
    """The text on a picture. Cairo keeps Latin letters as they are in a PDF's streams."""

    def text(*options):
        halowave("plot", *options, "-o", "picture.pdf")
        document = (halowave.folder / "picture.pdf").read_bytes()
        streams = [zlib.decompressobj().decompress(rest) for rest in re.split(rb"\sstream\n(?=x)", document)[1:]]
        texts = b"".join(
            re.findall(rb"(?<=Tm\n).*?(?=\nET\n)", b"".join(s for s in streams if b" Tf\n" in s), re.DOTALL)
        )
        pieces = re.findall(rb"\(((?:\\.|[^\\)])*)\)", texts, re.DOTALL)
        joined = re.sub(rb"\\([0-3][0-7]{2})", lambda code: bytes([int(code[1], 8)]), b"".join(pieces))
        return joined.replace(b"\\\n", b"").replace(b"\\", b"").decode("latin-1")

    return text
