"""Named regions: how they cover each other, and their powers, contacts and parts of walls."""

import numpy as np
import pytest
from heat_problems import SCHEMES, refuse, solve, until

ENDS = "boundary.xmin = fixed 1; boundary.xmax = fixed 0"
ENGINES = pytest.mark.parametrize(
    "grid", ["grid.cells = 10 7", "grid.x = 1:10:3; grid.y = 1:7"], ids=["equal", "graded"]
)


@ENGINES
def test_later_regions_cover_earlier_ones_key_by_key(halowave, grid):
    regions = (
        "region.a.box = 0.13 0.77 0 1; region.a.conductivity = 2; region.a.capacity = 3; region.a.initial = 5",
        "region.b.where = 0.31 < x < 0.52; region.b.conductivity = 8; region.b.source = 1",
        "region.c.box = 0.45 0.9 0 1; region.c.capacity = 7",
    )
    balance = solve(halowave, grid, *regions, ENDS, "region.b.source = 0").result["balance"]
    assert 1 / balance["xmin"] == pytest.approx(0.36 + 0.43 / 2 + 0.21 / 8, rel=1e-6)
    result = solve(halowave, grid, *regions, "region.b.source = (t < 1)", until(400, "backward-euler")).result
    heat, capacity = 5 * (0.32 * 3 + 0.32 * 7) + 0.21, 0.23 + 0.32 * 3 + 0.45 * 7
    assert [result["min"], result["max"]] == pytest.approx([heat / capacity] * 2, rel=1e-5)


def test_a_regions_conductivity_covers_those_by_axis(halowave):
    lines = "grid.cells = 8 3; material.conductivity_x = 4; region.a.box = 0.5 1 0 1; region.a.conductivity = 2", ENDS
    assert 1 / solve(halowave, *lines).result["balance"]["xmin"] == pytest.approx(0.5 / 4 + 0.5 / 2)
    assert 1 / solve(halowave, *lines, "region.a.conductivity_x = 8").result["balance"]["xmin"] == pytest.approx(
        0.5 / 4 + 0.5 / 8
    )


@pytest.mark.parametrize("grid", ["grid.cells = 10 7", "grid.x = 1:10:3; grid.y = 1:7; grid.geometry = cylindrical"])
@pytest.mark.parametrize(
    "shape",
    [
        "region.a.box = 0.131 0.134 0.2 0.77",
        "region.a.where = hypot(x - 0.4, y - 0.5) < 0.23; region.a.conductivity = 50",
        "region.a.box = 0 0.6 0 0.6; region.b.where = x + y > 0.7; region.b.conductivity = 3",
        "region.a.box = 0 0.6 0 0.6; region.b.where = hypot(x - 0.6, y - 0.6) < 0.33; region.b.outside = insulated",
    ],
)
def test_a_power_is_the_regions_whole_input(halowave, grid, shape):
    balance = solve(halowave, grid, shape, "region.a.power = 120; boundary.xmax = fixed 0").result["balance"]
    assert [balance["source"], balance["xmax"]] == pytest.approx([120, -120], rel=1e-6)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_power_follows_time_and_adds_nothing_to_what_covers_it(halowave, scheme):
    run = solve(
        halowave,
        "grid.cells = 10; material.conductivity = 0; material.source = 1; region.a.box = 0.2 0.8",
        "region.a.power = 100*(0.13 < t < 0.15); region.b.box = 0.4 0.6; region.b.capacity = 2",
        until(1, scheme),
    )
    assert run["u"][-1] == pytest.approx([1, 1, 5, 5, 0.5, 0.5, 5, 5, 1, 1])


def test_an_override_changes_one_key_and_keeps_the_order(halowave):
    text = "[run]\nsolver = diffusion\n[grid]\ncells = 4\n[region.die]\nbox = 0 1\npower = 100\n"
    text += "[region.lid]\nbox = 0.5 1\n[material]\nconductivity = 0\n[time]\nend = 1\n"
    assert halowave.run(text, "region.die.power=120")["u"][-1] == pytest.approx([240, 240, 0, 0])


def test_where_takes_maps(halowave):
    labels = np.array([[0, 1, 1, 2, 2, 0]] * 2)
    halowave.write_maps(labels=labels)
    result = solve(
        halowave,
        "grid.cells = 6 2; maps.label = maps.h5:/labels; region.a.where = label == 1; region.a.conductivity = 2",
        "region.b.where = label == 2; region.b.conductivity = 4; region.b.contact.a = 0.25; probes.size = total 1 in b",
        ENDS,
    ).result
    assert 1 / result["balance"]["xmin"] == pytest.approx((1 + 1 / 2 + 1 / 4) / 3 + 0.25)
    assert result["probes"]["size"] == pytest.approx(1 / 3)
    result = solve(
        halowave,
        "grid.cells = 6 2; maps.label = maps.h5:/labels; region.a.where = label == 1 and x < 0.4; region.a.power = 3",
        "region.a.ymin = flux 1 + x; boundary.xmax = fixed 0",
    ).result
    heat = (0.4 - 1 / 6) * (1 + (0.4 + 1 / 6) / 2)
    assert [result["balance"][name] for name in ("source", "a", "xmax")] == pytest.approx([3, heat, -3 - heat])


@pytest.mark.parametrize(
    ("grid", "at"), [("grid.x = 2:10", 1), ("grid.x = 2:10", 1.1), ("grid.x = 2:10", 1.17), ("grid.x = 2:10:3", 1.03)]
)
def test_a_contact_is_exact_anywhere_in_a_cell(halowave, grid, at):
    points = np.array([-0.08, -1e-3, 1e-3, 0.08]) + at
    result = solve(
        halowave,
        f"{grid}; region.a.box = 0 {at}; region.b.box = {at} 2; region.b.conductivity = 4; region.a.contact.b = 0.5",
        *(f"probes.p{number} = {point}" for number, point in enumerate(points)),
        ENDS,
    ).result
    flow = 1 / (at + 0.5 + (2 - at) / 4)
    assert result["balance"]["xmin"] == pytest.approx(flow, rel=1e-6)
    expected = np.where(points < at, 1 - flow * points, flow * (2 - points) / 4)
    assert list(result["probes"].values()) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("lines", "area", "tolerance"),
    [
        (
            "grid.cells = 10 10; region.a.where = x < 0.52; region.air.where = y > 0.53; "
            "region.air.outside = insulated",
            0.53,
            1e-4,
        ),
        ("grid.cells = 10 10; region.a.where = x < 0.3 + 0.4*y", np.hypot(1, 0.4), 1e-3),
        ("grid.cells = 8 8 8; region.a.where = x < 0.2 + 0.4*y + 0.2*z", np.sqrt(1.2), 0.025),
        (
            "grid.cells = 40 40; region.a.where = hypot(x, y - 0.5) < 0.4; boundary.xmin = insulated; "
            "region.a.xmin = fixed 1",
            0.4 * np.pi,
            0.01,
        ),
        (
            "grid.cells = 9 4; grid.geometry = cylindrical; grid.origin = 1 0; region.a.where = x < 1.37",
            2 * np.pi * 1.37,
            1e-4,
        ),
    ],
    ids=["part of a face", "slanted", "slanted in 3D", "round", "cylinder"],
)
def test_a_contact_has_its_true_area(halowave, lines, area, tolerance):
    balance = solve(halowave, ENDS, "region.b.where = 1", lines, "region.a.contact.b = 1e5").result["balance"]
    assert -1e5 * balance["xmax"] == pytest.approx(area, rel=tolerance)


@pytest.mark.parametrize("scheme", ["steady", "explicit", "adaptive"])
def test_parts_of_a_wall_have_their_own_entries(halowave, scheme):
    run = solve(
        halowave,
        "grid.x = 1:7:2; grid.y = 1:5; boundary.ymin = flux 1; boundary.ymax = convection 1 0",
        "region.pad.box = 0.13 0.61 0 0.5; region.pad.ymin = flux 10*x",
        "region.tape.box = 0.5 0.72 0 0.01; region.tape.ymin = insulated",
        "region.edge.box = 0.9 1 0 0.33; region.edge.ymin = flux 2; region.edge.xmax = flux 3",
        until(1, scheme),
    )
    balance = run.result["balance"]
    expected = {"pad": 5 * (0.5**2 - 0.13**2), "tape": 0, "edge": 0.2 + 0.99, "ymin": 0.13 + 0.18, "xmax": 0}
    assert {name: balance[name] for name in expected} == pytest.approx(expected, rel=1e-6)
    assert abs(balance["error"]) < 1e-6 and run["balance/pad"][-1] == balance["pad"]


def test_a_part_of_a_wall_takes_its_value_from_that_part_alone(halowave):
    run = solve(halowave, "grid.cells = 5 10; region.a.box = 0 1 0 0.53; region.a.xmin = fixed y < 0.53 ? 1 : 1000")
    assert run["u"] == pytest.approx(1)


def test_a_hundred_regions(halowave):
    lines = [
        f"region.r{n}.box = {n / 100} {n / 100 + 0.007}; region.r{n}.conductivity = {n + 1}; region.r{n}.capacity = 2"
        for n in range(100)
    ]
    balance = solve(halowave, "grid.x = 1:37:2", *lines, ENDS).result["balance"]
    assert 1 / balance["xmin"] == pytest.approx(0.3 + 0.007 * (1 / np.arange(1, 101)).sum(), rel=1e-6)
    powers = [f"region.r{n}.power = {n}*(t > {n / 100})" for n in range(100)]
    balance = solve(halowave, "grid.cells = 37", *lines, *powers, until(1, "backward-euler")).result["balance"]
    assert balance["source"] == pytest.approx(sum(n * (1 - n / 100) for n in range(100)))


A = "region.a.box = 0 0.5 0 1; "
AB = A + "region.b.box = 0.5 1 0 1; "


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("region.a.conductivity = 2", "no shape"),
        (A + "region.a.where = x < 1", "conflicts with region.a.box"),
        ("region.a.box = 0 1", "has 2 values, but the grid is 2D"),
        ("region.a.box = 0 0 1 1", "goes from 0 to 0 along x"),
        ("region.a.box = 2 3 0 1", "lies outside the grid"),
        ("region.a.where = x < t", "uses t"),
        ("region.a.where = u > 1", "uses u"),
        ("region.xmin.where = x < 1", "taken by an entry of the heat balance"),
        ("region.a/b.where = x < 1", "needs a name"),
        (A + "region.a.power = 1; region.a.source = 1", "conflicts with region.a.source"),
        (A + "region.a.power = x", "spread evenly"),
        (A + "region.a.power = 1; region.b.where = x < 0.7", "nowhere to go"),
        (A + "region.a.power = 1; region.a.outside = insulated", "outside the body"),
        (A + "region.a.conductivity = x - 0.2", "region.a.conductivity"),
        (A + "region.a.conductivity = 1; region.a.source = 1/abs(x - 0.3)", "region.a.source"),
        (A + "region.a.contact.c = 1", "no [region.c]"),
        (A + "region.a.contact.a = 1", "its own region"),
        (AB + "region.a.contact.b = -1", "must not be negative"),
        (AB + "region.a.contact.b = y - 0.5", "negative or not finite"),
        (AB + "region.a.contact.b = 1; region.b.contact.a = 2", "the same contact"),
        (AB + "region.a.contact.b = 1; region.b.outside = insulated", "film instead"),
        (A + "region.b.box = 0.6 1 0 1; region.a.contact.b = 1", "do not touch"),
        (A + "region.a.xmax = fixed 1", "does not reach that wall"),
        (A + "region.a.zmin = fixed 1", "2D grid lacks"),
        (A + "region.a.xmin = periodic", "whole face"),
        (A + "region.a.ymin = fixed 1; boundary.all = periodic", "periodic face"),
        (A + "region.a.xmin = fixed 1; region.a.outside = insulated", "outside the body"),
        ("region.a.where = x < 2; region.a.outside = insulated", "leaves no body"),
        ("region.a.where = x > 2; region.a.outside = fixed 1", "does not touch the body"),
        ("; ".join(f"region.r{n}.where = x < 1" for n in range(251)), "limit of 250 regions"),
    ],
    ids=lambda value: value[-40:],
)
def test_refusals(halowave, lines, words):
    assert words in refuse(halowave, "grid.cells = 8 8", lines)


@pytest.mark.parametrize("contact", ["region.a.contact.b = 1", "region.b.contact.a = 1"])
@pytest.mark.parametrize("insert", ["0.25 0.5 0 0.5", "0.5 0.7 0 0.5", "0.2 0.49 0 1"])
def test_an_insert_has_the_contact_of_the_region_that_it_lies_in(halowave, contact, insert):
    result = solve(
        halowave,
        "grid.cells = 10 4; region.a.box = 0 0.5 0 1; region.b.box = 0.5 1 0 1",
        "probes.l = 0.499 0.1; probes.r = 0.501 0.1",
        f"{contact}; region.insert.box = {insert}; region.insert.conductivity = 1",
        ENDS,
    ).result
    assert result["balance"]["xmin"] == pytest.approx(0.5)
    assert result["probes"] == pytest.approx({"l": 0.7505, "r": 0.2495})


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (
            "region.stud.box = 0.4 0.6; region.stud.conductivity = 50; "
            "region.wool.box = 0.2 0.8; region.wool.conductivity = 0.04",
            "stud.conductivity = 50 has no effect",
        ),
        ("region.none.where = x > 2; region.none.conductivity = 0", "its region is empty"),
        ("region.die.box = 0 0.5; region.die.capacity = 1.6e6", "at x = 0.55 is left with the default capacity of 1"),
        ("material.capacity = 2e6; region.a.box = 0 0.3; region.a.conductivity = 9", "default conductivity of 1"),
        (
            "material.capacity = 2e6; region.a.box = 0 0.31; region.a.conductivity = 9; "
            "region.b.box = 0.32 1; region.b.conductivity = 9",
            "a sliver of the body",
        ),
        ("region.pad.box = 0.01 0.5; region.pad.xmin = insulated; boundary.all = fixed 1", "does not reach that wall"),
        ("region.hole.where = x > 2; region.hole.outside = insulated", "makes no hole"),
        ("region.hole.box = 0.4 0.6; region.hole.outside = insulated; region.plate.box = 0 1", "makes no hole"),
    ],
)
def test_a_material_that_is_hidden_or_forgotten_is_refused(halowave, lines, words):
    assert words in refuse(halowave, "grid.cells = 10; time.scheme = adaptive; time.end = 1", lines)


def test_a_steady_run_of_real_materials_needs_every_conductivity_but_it_may_be_1(halowave):
    lines = "grid.cells = 10; region.a.box = 0 0.5; region.a.conductivity = 3; region.a.capacity = 2e6"
    assert "at x = 0.55 is left with the default conductivity of 1" in refuse(halowave, lines, ENDS)
    assert solve(halowave, lines, ENDS, "material.conductivity = 1").result["balance"]["xmin"] == pytest.approx(1.5)


def test_an_insulated_hole_may_lie_inside_one_cell(halowave):
    hole = "region.hole.where = hypot(x - 0.29, y - 0.29) < 0.02; region.hole.outside = insulated"
    result = solve(halowave, "grid.cells = 4 4; probes.area = total 1", hole, ENDS, words=("-n", 2)).result
    assert result["probes"]["area"] == pytest.approx(1 - np.pi * 0.02**2, abs=2e-5)


def test_a_conductivity_by_axis_is_refused_only_if_it_is_hidden_along_all(halowave):
    stud = "grid.cells = 5 5; region.stud.box = 0.4 0.6 0 1; region.stud.conductivity = 50"
    wool = "region.wool.box = 0.2 0.8 0 1; region.wool.conductivity_x = 0.04"
    walls = "boundary.ymin = fixed 1; boundary.ymax = fixed 0"
    assert solve(halowave, stud, wool, walls).result["balance"]["ymin"] == pytest.approx(0.8 + 0.2 * 50)
    assert "stud.conductivity = 50 has no effect" in refuse(halowave, stud, wool, "region.wool.conductivity_y = 0.1")


def test_regions_may_give_every_capacity(halowave):
    lines = "region.a.box = 0 0.33; region.a.capacity = 1e6; region.b.box = 0.33 1; region.b.capacity = 2e6"
    result = solve(halowave, "grid.cells = 10; time.scheme = adaptive; time.end = 1; material.source = 1", lines).result
    assert result["balance"]["stored"] == pytest.approx(1)
