"""Layers thinner than a cell keep their resistance or conductance, when they lie aslant, bend or turn a corner."""

from math import hypot, pi

import numpy as np
import pytest

SLAB = "[run]\nsolver = diffusion\n[boundary]\nxmin = fixed 1\nxmax = fixed 0\n[time]\nscheme = steady\n"
GRIDS = ["15 15", "24 31", "40 40"]


def flow(halowave, cells, conductivity):
    return halowave.run(SLAB, f"grid.cells={cells}", f"material.conductivity={conductivity}").result["balance"]["xmin"]


@pytest.mark.parametrize("cells", GRIDS)
@pytest.mark.parametrize("slope", [0.05, 0.3, -0.8])
def test_a_slanted_insulator_does_not_leak(halowave, cells, slope):
    found = flow(halowave, cells, f"abs(x - 0.513 - ({slope})*(y - 0.5)) < 5e-5 ? 1e-7 : 1")
    assert found == pytest.approx((1 + slope**2) / 1001, rel=0.08)


@pytest.mark.parametrize("cells", GRIDS)
@pytest.mark.parametrize("slope", [0.05, 0.3, -0.8])
def test_a_slanted_conductor_does_not_break(halowave, cells, slope):
    found = flow(halowave, cells, f"abs(y - 0.513 - ({slope})*(x - 0.5)) < 5e-5 ? 1e7 : 1")
    assert found == pytest.approx(1000 / hypot(1, slope) ** 2 + 1, rel=0.08)


@pytest.mark.parametrize("cells", GRIDS)
def test_a_conductor_turns_corners(halowave, cells):
    legs = "(abs(y - 0.31) < w && x < 0.47 + w) || (abs(y - 0.72) < w && x > 0.47 - w)"
    track = f"{legs} || (abs(x - 0.47) < w && 0.31 < y < 0.72)".replace("w", "5e-5")
    assert flow(halowave, cells, f"{track} ? 1e7 : 1") == pytest.approx(1000 / 1.41, rel=0.1)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    ("outline", "length", "within"),
    [("hypot({}, {})", 0.6 * pi, 0.02), ("max(abs({}), abs({}))", 2.4, 0.07), ("abs({}) + abs({})", 2.4, 0.15)],
    ids=["disc", "square", "diamond"],
)
def test_a_coating_holds_in_the_heat_of_what_it_encloses(halowave, outline, length, within, seed):
    """`length` is the perimeter over the coating's share of its nominal thickness."""
    dice = np.random.default_rng(seed)
    distance = outline.format(*(f"{axis} - {dice.uniform(0.45, 0.55)}" for axis in "xy"))
    words = [f"material.conductivity=abs({distance} - 0.3) < 5e-5 ? 1e-7 : 1", f"material.source={distance} < 0.15"]
    words += ["grid.cells={} {}".format(*dice.integers(15, 45, 2)), "boundary.xmin=fixed 0"]
    result = halowave.run(SLAB, *words).result
    assert result["max"] == pytest.approx(result["balance"]["source"] * 1000 / length, rel=within)


@pytest.mark.parametrize("cells", ["20 20", "21 21", "30 30", "40 40", "20 20 7", "20 20 20"])
@pytest.mark.parametrize(
    ("conductivity", "converged"),
    [
        ("0.31 < y < 0.32 and not 0.51 < x < 0.52 ? 200 : 0.03", 0.133),
        ("0.312 < y < 0.31235 and not 0.51 < x < 0.512 ? 400 : 0.003", 0.0133),
    ],
    ids=["thermal break", "cracked trace"],
)
def test_a_gap_in_a_thin_conductor_breaks_it(halowave, cells, conductivity, converged):
    """`converged` is the flow on 1000 x 1000 cells. Unbroken, it would be over ten times that."""
    assert flow(halowave, cells, conductivity) == pytest.approx(converged, rel=0.15)


@pytest.mark.parametrize(
    ("cells", "slopes", "radius"),
    [
        ("10 14 14", (0.64, 0), 0.005),
        ("13 11 14", (0.21, 0), 0.005),
        ("9 9 11", (-0.7, 0), 0.001),
        ("9 13 10", (-0.62, 0), 0.015),
        ("13 13 13", (0.38, 0), 0.015),
        ("10 13 11", (0.31, -0.01), 0.015),
    ],
)
def test_a_slanted_wire_does_not_break(halowave, cells, slopes, radius):
    inside = "abs(y - 0.513 - ({})*(x - 0.5)) < r && abs(z - 0.471 - ({})*(x - 0.5)) < r".format(*slopes)
    found = flow(halowave, cells, f"{inside} ? 1000/(2*r)^2 : 1".replace("r", str(radius)))
    assert found == pytest.approx(1000 / hypot(1, *slopes) ** 2 + 1, rel=0.08)
