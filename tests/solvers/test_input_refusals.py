"""Inputs that cannot be integrated or followed are refused, with the place and the remedy."""

import re

import pytest

ROD = """
[run]
solver = diffusion
[grid]
cells = 7
[time]
end = 1
"""
ONE_STEP = ["time.scheme=backward-euler", "time.step=1"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("material.source=1/x", r"has no finite total: it grows without bound near x = .*min\(\.\.\.\)"),
        ("material.source=1/(x - 0.3)^2", r"has no finite total: it grows without bound near x = 0\.3\b"),
        ("boundary.xmin=flux 1/abs(t - 0.3)", r"has no finite total: it grows without bound near .*t = 0\.3\b"),
        ("material.conductivity=abs(x - 0.3)", r"falls to 0 near x = 0\.3, so that no heat could cross"),
        (
            "material.conductivity=abs(x - 0.3) < 1e-6 ? -2 : 1",
            r"is -2 at x = 0\.(3|29999).* must not be negative",
        ),
        ("material.capacity=abs(x - 0.3) > 1e-6", r"is 0 at x = 0\.(3|29999).* greater than 0 everywhere"),
        ("material.source=sqrt(x - 0.01)", r"is NaN at x = 0\.00.* finite everywhere"),
        ("material.source=x * sqrt(0.9 - t)", r"is NaN at .*t = 0\.9.* finite everywhere"),
    ],
)
def test_input_without_a_mean_is_refused_at_its_place(halowave, setting, message):
    found = halowave.refuse(ROD, setting, *ONE_STEP)
    assert setting.partition("=")[0] in found and re.search(message, found), found


def test_too_many_waves_in_a_step_are_refused_with_a_step_that_serves(halowave):
    flux = "boundary.xmin=flux sin(1e9*t)^2"
    message = halowave.refuse(ROD, flux, *ONE_STEP)
    assert "has too many waves or peaks to integrate" in message
    step = float(re.search(r"needs about time\.step = (\S+), or give its mean", message)[1])
    run = halowave.run(ROD, flux, "time.scheme=backward-euler", f"time.step={step}", f"time.end={step}")
    assert run.result["balance"]["xmin"] == pytest.approx(step / 2, rel=1e-3)


def test_too_many_jumps_in_a_cell_are_refused_with_the_cells_that_they_need(halowave):
    message = halowave.refuse(ROD, "grid.cells=1 1", "material.source=mod(x + y, 1e-5) < 3e-6", *ONE_STEP)
    assert "has too many jumps to integrate" in message
    needs = re.search(r"needs about (\S+) cells along x and (\S+) cells along y, or give its mean", message)
    assert all(100 <= float(cells) <= 1e6 for cells in needs.groups())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            ["boundary.xmin=flux sin(t + 1)^2 + cos(t + 1)^2 < 1 + 1e-12"],
            r"between t = 0 and 1 .* cannot be told apart",
        ),
        (["boundary.xmin=flux t % 1e-8 < 5e-9"], r"changes too often for step = auto.* Give a time\.step"),
        # But for the jumps, automatic steps of 0.9 / 98 would reach this end in just 1e12.
        (
            [f"time.end={(1e12 - 0.5) * 0.9 / 98}", "boundary.xmin=flux floor(min(1e6*t, 5))"],
            r"changes so fast that step = auto would take over 1e12 steps",
        ),
        (["time.end=1e-3", "material.source=x % 1e-8 < 5e-9 ? t : 1 - t"], r"has too much moving detail"),
        (["material.source=exp((x - t)^2/1e-4)"], r"is infinite at x = .*, t = .* finite everywhere"),
        (["material.source=sqrt(0.01 - (x - t)^2)"], r"is NaN at x = .*, t = .* finite everywhere"),
        (["material.source=sqrt(x + 0.5 - t)"], r"is NaN at x = .*, t = 0\.5.* finite everywhere"),
    ],
)
def test_input_that_automatic_steps_cannot_follow_is_refused(halowave, words, message):
    found = halowave.refuse(ROD, *words)
    assert words[-1].partition("=")[0] in found and re.search(message, found), found


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["time.step=0.02"], r"time\.step.* is unstable: the limit for this grid is 0\.010204\."),
        (["material.conductivity=1e300", "material.capacity=1e-300"], r"time\.step.* beyond the range of doubles"),
        (["output.every=1e-7"], r"output\.every.* makes 1e\+07 frames, and the limit is a million"),
        (["time.steps=2000000", "output.every=1e-3"], r"output\.every.* makes 2e\+06 frames"),
        (["time.step=1e-13"], r"time\.end.* takes 1e\+13 steps of 1e-13, and the limit is 1e12"),
        (["time.step=1e-3", "time.end=999999999", "output.every=1000.0001"], r"time\.end.* takes over 1e12 steps"),
        (["time.scheme=backward-euler", "time.step=1e308", "time.steps=9"], r"time\.steps.* beyond any double"),
    ],
)
def test_plan_beyond_the_limits_is_refused(halowave, words, message):
    found = halowave.refuse(ROD, *words)
    assert re.search(message, found), found
