"""Under any ulimit -v or -d, a run ends with its result or with one message that names the limit."""

import os
import subprocess

import pytest

pytestmark = pytest.mark.skipif(
    bool(os.environ.get("HALOWAVE_TEST_SANITIZE")), reason="a sanitiser maps more memory than any limit allows"
)

STEADY = "[run]\nsolver = diffusion\n[material]\nsource = 1\n[boundary]\nall = fixed 0\n[time]\nscheme = steady\n"
CASES = {
    "multigrid": (None, "grid.cells=129 127"),
    "direct": (None, "grid.cells=50001"),
    "contrast": (None, "grid.cells=67 61", "material.conductivity=x < 0.3 ? 1e4 : 1"),
    "walls": (None, "grid.cells=1 150 150", "time.scheme=explicit", "time.steps=1", "boundary.all=fixed y*t"),
    "maps": ("composite.ini", "time.end=1e-4"),
    "mandelbrot": ("mandelbrot.ini", "mandelbrot.pixels=4001 301", "mandelbrot.iterations=2"),
    "monte-carlo": ("pi.ini", "monte-carlo.samples=1e5"),
    "image": ("image.ini", "image.scale=1"),
    "wavefront": ("edit-distance.ini",),
}
LOADER_FAILED = 127


def ends_in_result(halowave, option, kibibytes, run_file, *words):
    limited = ["sh", "-c", f'ulimit {option} {kibibytes}; exec "$@"', "sh", halowave.program]
    command = [*limited, "run", run_file, *words, "--quiet", "--force"]
    done = subprocess.run(
        command, cwd=halowave.folder, env=halowave.environment, capture_output=True, text=True, timeout=60
    )
    if done.returncode == 0:
        return True
    assert len(done.stderr.splitlines()) == 1, (kibibytes, done.returncode, done.stderr)
    if done.returncode != LOADER_FAILED:
        assert done.returncode == 1, (kibibytes, done.stderr)
        assert done.stderr.startswith("halowave: out of memory for ")
        assert f"ulimit {option} allows {kibibytes}." in done.stderr
    return False


def bisect(is_enough, low, high, precision):
    while high - low > precision:
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return low, high


@pytest.mark.parametrize(("option", "workers"), [("-v", "-t3"), ("-d", "-n2")])
@pytest.mark.parametrize("case", CASES)
def test_limits_around_what_a_run_needs(halowave, case, option, workers):
    """A library's own allocation is the one to fail just below the least limit that is enough, so search for that."""
    if workers == "-n2" and not (halowave.program.parent / "mpiexec").exists():
        pytest.skip("a site's MPI has its own needs for memory")
    name, *words = CASES[case]
    run_file = halowave.runs / name if name else halowave.write(STEADY)
    words += ["-t1", workers] if workers == "-n2" else [workers]
    most = 1 << (18 if option == "-v" else 16)
    low, high = bisect(lambda limit: ends_in_result(halowave, option, limit, run_file, *words), 0, most, 1024)
    assert 0 < low < high < most


def test_limit_that_barely_loads_the_libraries(halowave):
    def is_loaded(kibibytes):
        command = ["sh", "-c", f'ulimit -v {kibibytes}; exec "$0" --version', halowave.program]
        return subprocess.run(command, capture_output=True).returncode != LOADER_FAILED

    _, least = bisect(is_loaded, 8192, 1 << 18, 32)
    for kibibytes in range(least + 64, least + 1024, 64):
        assert not ends_in_result(halowave, "-v", kibibytes, halowave.write(STEADY), "grid.cells=5")


@pytest.mark.parametrize(("kibibytes", "cells", "threads"), [(400000, "16 16", 2), (2000000, "256 256", 16)])
def test_steady_run_fits_a_modest_limit(halowave, kibibytes, cells, threads):
    assert ends_in_result(halowave, "-v", kibibytes, halowave.write(STEADY), f"grid.cells={cells}", f"-t{threads}")


def test_stacks_of_the_threads_count(halowave):
    halowave.environment["OMP_STACKSIZE"] = "100 M"
    before = ["sh", "-c", 'ulimit -v 400000; exec "$@"', "sh"]
    assert "the stacks of 5 threads" in halowave.refuse(STEADY, "grid.cells=5", "-t5", status=1, before=before)
