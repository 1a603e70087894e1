"""Layers thinner than a cell keep their resistance or conductance, when they lie aslant, bend or turn a corner."""

import re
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


@pytest.mark.parametrize("seed", range(12))
def test_a_slanted_fin_stays_on_its_block(halowave, seed):
    dice = np.random.default_rng(seed)
    end, height, slope = dice.uniform(0.4, 0.6), dice.uniform(0.4, 0.6), dice.uniform(-0.5, 0.5)
    shape = f"abs(y - {height} - ({slope})*(x - {end})) < 5e-4 && x < {end} + 0.01 || x > {end}"
    found = flow(halowave, "{} {}".format(*dice.integers(20, 50, 2)), f"{shape} ? 1e6 : 1")
    assert found == pytest.approx(1000 / hypot(1, slope) ** 2 / end, rel=0.15)


@pytest.mark.parametrize("cells", ["9 9 9", "11 13 10", "14 12 13"])
@pytest.mark.parametrize(
    ("shape", "exact"),
    [
        ("abs(y - 0.513 - 0.6*(x - 0.5)) < r && abs(z - 0.471) < r || not 0.17 < x < 0.81", 1000 / 1.36 / 0.64),
        ("abs(y - 0.213 - 0.9*abs(x - 0.47)) < r && abs(z - 0.471) < r", 1000 / 1.81),
        (
            "abs(y - 0.513 - 0.3*(x - 0.5)) < r && abs(z - 0.471) < r"
            " || abs(y - 0.513 + 0.3*(x - 0.5)) < r && abs(z - 0.6) < r",
            2000 / 1.09,
        ),
    ],
    ids=["between pads", "bent", "two that pass"],
)
def test_a_wire_stays_whole_among_other_shapes(halowave, cells, shape, exact):
    assert flow(halowave, cells, f"{shape} ? 1e7 : 1".replace("< r", "< 0.005")) == pytest.approx(exact, rel=0.2)


MESH = "abs((x + y) % 0.4 - 0.2) < 0.002 || abs((x - y) % 0.4 - 0.2) < 0.002 ? 1e5 : 1"


@pytest.mark.parametrize("cells", ["15 15", "40 40"])
def test_a_mesh_through_the_corners_of_cells_conducts(halowave, cells):
    assert flow(halowave, cells, MESH) == pytest.approx(1e5 * 0.004 / 0.4, rel=0.15)


@pytest.mark.parametrize("cells", ["15 15", "80 80", "6 7 9"])
def test_layers_side_by_side_may_share_cells(halowave, cells):
    assert flow(halowave, cells, "y % 0.02 < 0.008 ? 1e6 : 1") == pytest.approx(4e5 + 0.6, rel=1e-3)


@pytest.mark.parametrize(
    ("shape", "gap", "converged"),
    [
        ("0.31 < y < 0.315 && x < 0.6 || 0.33 < y < 0.335 && x > 0.4", 0.015, 0.0514),
        ("abs(y - 0.31) < 0.003 && x < 0.46 || x > 0.467", 0.007, 0.0233),
        ("abs(y - 0.513 - 0.3*(x - 0.5)) < 0.003 and not 0.51 < x < 0.52", 0.01, 0.0127),
        ("abs(y - 0.31) < 0.003 && x < 0.46 || x > 0.467 && y > 0.1 && (x < 0.473 || y < 0.106)", 0.007, 0.023),
    ],
    ids=["overlap", "short of a block", "slanted break", "short of a junction"],
)
def test_a_gap_that_cells_would_bridge_is_refused_with_the_grid_that_it_needs(halowave, shape, gap, converged):
    """`converged` is the flow on 1000 x 1000 cells. Bridged, it would be over 30 times that."""
    conductivity = f"{shape} ? 400 : 0.003"
    message = halowave.refuse(SLAB, "grid.cells=20 20", f"material.conductivity={conductivity}")
    apart, cells = re.search(
        r"two conductors about (\S+) apart near x = .* at least (\d+) cells along", message
    ).groups()
    assert float(apart) == pytest.approx(gap, rel=0.1)
    assert flow(halowave, f"{cells} {cells}", conductivity) == pytest.approx(converged, rel=0.3)


def test_a_gap_that_hardly_resists_is_accepted(halowave):
    """The flow on 1000 x 1000 cells is 3.153."""
    found = flow(halowave, "20 20", "0.31 < y < 0.315 && x < 0.6 || 0.316 < y < 0.321 && x > 0.4 ? 400 : 1")
    assert found == pytest.approx(3.153, rel=0.05)


@pytest.mark.parametrize("cells", ["17 17", "18 18", "19 19"])
def test_the_fins_of_a_heat_sink_may_be_closer_than_a_cell(halowave, cells):
    """The flow on 400 x 400 cells is 1.221."""
    found = flow(halowave, cells, "x < 0.1 or x < 0.85 and y % 0.0625 < 0.01 ? 200 : 0.2")
    assert found == pytest.approx(1.221, rel=0.1)


def test_the_grid_advised_for_a_slanted_gap_is_enough_along_both_axes(halowave):
    conductivity = "(x + y + 0.015) % 0.25 < 0.00707 or (x - y + 0.035) % 0.25 < 0.00707 ? 400 : 0.2"
    message = halowave.refuse(SLAB, "grid.cells=20 20", f"material.conductivity={conductivity}")
    cells = re.search(r"at least (\d+) cells along x and (\d+) cells along y", message).groups()
    assert 400 * 0.00707 / 0.25 * 0.75 < flow(halowave, " ".join(cells), conductivity) < 400 * 0.00707 / 0.25


@pytest.mark.parametrize("inside", ["{} < 0.004", "0.004 >= {}"])
def test_a_thin_ring_written_with_hypot_has_its_volume(halowave, inside):
    source = inside.format("hypot(y - 0.52, hypot(x - 0.5, z - 0.47) - 0.3)")
    found = halowave.run(SLAB, "grid.cells=9 8 10", f"material.source={source}").result["balance"]["source"]
    assert found == pytest.approx(2 * pi**2 * 0.3 * 0.004**2, rel=1e-3)


@pytest.mark.parametrize(
    ("cells", "shape"),
    [
        ("20 20", "abs(y - 0.513 - 0.3*(x - 0.5)) < 0.003 and not 0.533 < x < 0.53301"),
        ("15 15", "abs(y - 0.513 - 0.3*(x - 0.5)) < 0.003 and abs(x + 0.3*y - 0.69) > 5e-5"),
        ("15 15", "abs(hypot(x - 0.5, y + 0.3) - 0.9) < 0.001 and abs(x - 0.533) > 5e-7"),
        ("11 11 11", "abs(y - 0.513 - 0.3*(x - 0.5)) < 0.005 and abs(z - 0.471) < 0.005 and not 0.533 < x < 0.53301"),
    ],
    ids=["strip", "square to the strip", "arc", "wire"],
)
def test_a_hairline_crack_across_a_slanted_conductor_is_refused(halowave, cells, shape):
    message = halowave.refuse(SLAB, f"grid.cells={cells}", f"material.conductivity={shape} ? 1e7 : 1")
    assert re.search(r"two conductors about \S+ apart near x = 0\.53", message)


def test_a_crack_does_not_leak_through_a_face_that_it_only_partly_covers(halowave):
    strip = "abs(y - 0.5 - 0.32065*(x - 0.5)) < 0.055316"
    conductivity = f"{strip} ? (abs(x - 0.403226 + 0.32065*(y - 0.5)) > 1e-8 ? 400 : 1e-8) : 1e-6"
    assert flow(halowave, "29 29", conductivity) == pytest.approx(0.0553, rel=0.35)


def cracked_strip(width, bridge="0"):
    return f"abs(y - 0.3 - 0.4*x) < 0.01 and (not 0 < x + 0.4*y - 0.73 < {width} or {bridge}) ? 400 : 1e-10"


@pytest.mark.parametrize("width", [2e-6, 1e-10])
def test_a_slanted_crack_of_any_width_is_found(halowave, width):
    message = halowave.refuse(SLAB, "grid.cells=20 20", f"material.conductivity={cracked_strip(width)}")
    assert float(re.search(r"two conductors about (\S+) apart near x = 0\.52", message)[1]) == pytest.approx(width, 0.3)


@pytest.mark.parametrize("strip", [cracked_strip(1e-6, "y - 0.3 - 0.4*x > 0.005"), cracked_strip(1e-15)])
def test_a_notch_or_a_crack_that_hardly_resists_is_accepted(halowave, strip):
    assert flow(halowave, "20 20", strip) == pytest.approx(400 * 0.02 / (1 + 0.4**2), rel=0.05)


@pytest.mark.parametrize(
    ("cells", "half", "at"),
    [("20 20", 0.15, 0.73), ("27 27", 0.1, 0.7113), ("27 27", 0.04, 0.7113), ("20 20 2", 0.2, 0.7113)],
)
def test_a_crack_across_a_thick_slanted_conductor_does_not_leak_at_its_mouth(halowave, cells, half, at):
    """The crack is 2e-4 wide and twice `half` long, both over the same factor. A leak passes 100 times more."""
    conductivity = f"abs(y - 0.3 - 0.4*x) < {half} and abs(x + 0.4*y - {at}) > 1e-4 ? 400 : 1e-4"
    found = flow(halowave, cells, conductivity)
    assert found == pytest.approx(half, rel=0.35)
    apart = halowave.run(SLAB, "-n", 3, "-t", 1, f"grid.cells={cells}", f"material.conductivity={conductivity}")
    assert apart.result["balance"]["xmin"] == pytest.approx(found, rel=1e-5)
