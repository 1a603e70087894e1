"""How steps meet inputs that change with time."""

import numpy as np
import pytest

# Its stable step is 25.
SLAB = """
[run]
solver = diffusion
[grid]
cells = 20
size = 0.1
[material]
conductivity = 1
capacity = 2e6
[time]
end = 600
[probes]
face = 0
"""
# A step is 1250 times a cell's diffusion time, so undamped short waves change sign at each.
STEEL = """
[run]
solver = diffusion
[grid]
cells = 200
size = 0.02
[material]
conductivity = 45
capacity = 3.6e6
[time]
scheme = crank-nicolson
step = 1
end = 24
[output]
every = 1
"""


@pytest.mark.parametrize("scheme", ["explicit", "backward-euler", "crank-nicolson"])
def test_given_step_is_kept_and_takes_the_mean_of_its_inputs(halowave, scheme):
    words = ["boundary.xmin=flux t > 23 && t < 47 ? 1000 : 0", "material.source=1e4*sin(t)^2"]
    run = halowave.run(SLAB, *words, f"time.scheme={scheme}", "time.step=20", "output.every=20")
    time = np.arange(31) * 20.0
    assert run["history/time"].tolist() == time.tolist()
    np.testing.assert_allclose(run["balance/xmin"], 1000 * np.clip(time - 23, 0, 24), rtol=1e-9)
    np.testing.assert_allclose(run["balance/source"], 1e3 * (time / 2 - np.sin(2 * time) / 4), rtol=2e-4)


@pytest.mark.parametrize(
    ("setting", "jumps"),
    [
        ("boundary.xmin=flux t > 10.3 && t < 12.1 ? 1e5 : 0", [10.3, 12.1]),
        ("boundary.xmin=fixed floor(t / 171)", [171, 342, 513]),
        ("boundary.xmax=convection 10 sign(sin(t / 70))", [70 * np.pi, 140 * np.pi]),
        ("material.source=t % 250 < 0.01 && x < 0.03", [0.01, 250, 250.01, 500, 500.01]),
        ("material.source=t^2 < 1000 ? x : 1 - x", [1000**0.5]),
    ],
)
def test_automatic_steps_end_at_jumps(halowave, setting, jumps):
    time = halowave.run(SLAB, setting)["history/time"]
    assert [time[np.abs(time - jump).argmin()] for jump in jumps] == pytest.approx(jumps, rel=1e-12)
    assert time[-1] == 600 and np.diff(time).max() <= 25
    assert len(time) <= 600 / 22.5 + len(jumps) + 2


def test_automatic_steps_follow_a_fast_wave(halowave):
    run = halowave.run(SLAB, "boundary.xmin=fixed sin(t)")
    time = run["history/time"]
    assert np.abs(np.diff(np.sin(time))).max() <= 0.06 * 2
    assert len(time) < 2 * 600 / (0.05 * 2)
    assert run.result["extremes"]["face"] == pytest.approx([-1, 1], abs=0.01)


def test_automatic_steps_are_short_only_near_a_brief_peak(halowave):
    time = halowave.run(SLAB, "boundary.xmin=flux exp(-((t - 317) / 0.01)^2)")["history/time"]
    flux = np.exp(-(((time - 317) / 0.01) ** 2))
    assert flux.max() > 0.99 and np.abs(np.diff(flux)).max() <= 0.06
    assert len(time) < 400


@pytest.mark.parametrize("jump", [10, 10.001, 10.3, 10.5, 10.9, 10.999])
@pytest.mark.parametrize(
    "setting",
    [
        "boundary.xmin=fixed {on}",
        "boundary.xmin=flux 1e5 * {on}",
        "boundary.xmin=convection 1e5 {on}",
        "material.source=x < 2e-4 ? 1e9 * {on} : 0",
    ],
)
def test_crank_nicolson_does_not_ring_after_a_jump(halowave, setting, jump):
    u = halowave.run(STEEL, setting.format(on=f"(t > {jump})"), "boundary.xmax=fixed 0", "-t", 1)["u"]
    # In truth every cell rises, and from the first whole step on, the heated one rises ever more slowly.
    slack = 0.005 * u.max()
    assert not u[:11].any() and u[11, 0] > 0
    assert (np.maximum.accumulate(u) - u).max() <= slack
    assert np.diff(u[11:, 0], 2).max() <= slack


@pytest.mark.parametrize("wall", ["100*(1 - exp(-t/2))", "100*(t > 3.3)*(1 - exp(-t/2))", "100*(1 - exp(-t/(2 + x)))"])
def test_crank_nicolson_does_not_ring_beside_a_wall_that_rises_smoothly(halowave, wall):
    words = [f"boundary.xmin=fixed {wall}", "probes.near=5e-5"]
    coarse, fine = (halowave.run(STEEL, *words, f"time.step={step}")["probes/near"] for step in (1, 0.05))
    assert coarse[12:] == pytest.approx(fine[12:], abs=0.1)
    assert coarse[5:] == pytest.approx(fine[5:], abs=1)


@pytest.mark.parametrize("length", [1e-3, 1e-9, 1e-15])
def test_a_flash_far_shorter_than_the_stable_step_keeps_its_heat_and_reads_no_hotter_than_it_can(halowave, length):
    result = halowave.run(SLAB, f"boundary.xmin=flux t < {length} ? 1e4/{length} : 0").result
    assert [result["balance"]["stored"], result["balance"]["xmin"]] == pytest.approx([1e4, 1e4], rel=1e-8)
    # All the heat in the first cell would warm it by 1, and the true peak is over 250.
    assert 1 < result["extremes"]["face"][1] < 6
