"""Integrated inputs give the same bits on any ranks and threads, and across a restart."""

import json

import h5py
import pytest

PLATE = """
[run]
solver = diffusion
[grid]
cells = 37 23
size = 2 1
[material]
conductivity = hypot(x - 1, y - 0.5) < 0.31 ? 3 : abs(x - 0.4) < 0.001 ? 0.01 : 1
capacity = y < 0.3*x + 0.1 ? 2 : 1
source = 50 * exp(-((x - 0.5 - 100*t)^2 + (y - 0.5)^2) / 0.1^2) + (t > 0.0031 && t < 0.00313 && x > 1.234 ? 900 : 0)
[initial]
u = abs(x - 0.9) + abs(y - 0.4) < 0.27 ? 5 : sin(x)
[boundary]
xmin = flux t % 0.0017 < 0.0002 && y < 0.618 ? 40 : 0
ymin = fixed x < 0.2 + 70*t
ymax = convection 7 sin(900*t)
[time]
end = 0.008
[output]
every = 0.002
[probes]
rim = 1.31 0.5
wall = 0 0.6
"""
BLOCK = """
[run]
solver = diffusion
[grid]
cells = 13 9 11
[material]
conductivity = (x - 0.5)^2 + (y - 0.5)^2 + (z - 0.4)^2 < 0.1 ? 2 : 1
capacity = x + y + z < 1.3 ? 3 : 1
source = t > 0.0011 && t < 0.0012 && hypot(x - 0.5, z - 0.5) < 0.2 ? 1e3 : 0
[initial]
u = exp(-((x - 0.5)^2 + (y - 0.4)^2 + (z - 0.6)^2) / 0.03^2)
[boundary]
xmin = periodic
xmax = periodic
zmax = flux hypot(x - 0.3 - 50*t, y - 0.5) < 0.2
[time]
end = 0.006
[probes]
top = 0.5 0.5 1
"""
MESH = """
[run]
solver = diffusion
[grid]
cells = 10 6
size = 0.5 0.3
[material]
conductivity = abs((x + y) % 0.4 - 0.2) < 0.002 || abs((x - y) % 0.4 - 0.2) < 0.002 || x > 0.43 ? 1e4 : 1
[boundary]
xmin = fixed 1
[time]
end = 2e-5
[probes]
middle = 0.25 0.15
"""


def contents(path):
    with h5py.File(path) as file:
        members = [f"{group}/{name}" for group in ("probes", "balance", "history") for name in file[group]]
        return {name: file[name][()].tobytes() for name in ("u", "time", *members)}


@pytest.mark.parametrize(
    ("run_file", "step"),
    [(PLATE, "auto"), (PLATE, 1.3e-4), (BLOCK, "auto"), (MESH, "auto")],
    ids=["plate", "given step", "block", "thin conductors"],
)
def test_same_bits_on_any_ranks_and_threads(halowave, run_file, step):
    expected = contents(halowave.run(run_file, f"time.step={step}", "-t", 1).path)
    for ranks, threads in [(1, 4), (2, 3), (3, 2), (4, 1)]:
        run = halowave.run(run_file, f"time.step={step}", "-n", ranks, "-t", threads)
        assert contents(run.path) == expected, (ranks, threads)


@pytest.mark.parametrize(
    "words",
    [[], ["time.step=1.3e-4"], ["time.scheme=crank-nicolson", "time.step=2.5e-4"]],
    ids=["automatic step", "given step", "crank-nicolson"],
)
def test_stopped_and_resumed_run_has_the_unbroken_bits(halowave, words):
    unbroken = halowave.run(PLATE, *words, "-t", 1)
    resume = ["run", halowave.write(PLATE), "-o", "out.h5", "--resume", "--json", *words, "-t", 1]
    for _ in range(4):
        halowave(*resume, "restart.wall_time=1e-9", status=75)
    result = json.loads(halowave(*resume).stdout)["result"]
    assert 0 < result["first_step"] < result["steps"]
    assert contents(halowave.folder / "out.h5") == contents(unbroken.path)
