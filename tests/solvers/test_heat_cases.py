"""Heat problems with published or closed-form answers. Run with -s to see what each gives."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from heat_problems import refuse, solve, until

INPUTS = Path(__file__).with_name("inputs")


def check(name, found, expected, tolerance):
    print(f"\n{name}: {found:.7g} against {expected:.7g}, off by {found - expected:.2g} of {tolerance:.2g} allowed")
    assert found == pytest.approx(expected, abs=tolerance), name


def test_nafems_t2_radiating_bar(halowave):
    run = solve(
        halowave,
        "grid.cells = 20; grid.size = 0.1; material.conductivity = 55.6; probes.end = 0.1",
        "boundary.xmin = fixed 1000; boundary.xmax = flux 5.67e-8*0.98*(300^4 - u^4)",
    )
    check("T2", run.result["probes"]["end"], 927.008, 0.001)


@pytest.mark.parametrize(
    ("geometry", "centre", "surface"), [("spherical", 427.80, 130.74), ("cylindrical", 587.14, 177.13)]
)
def test_quenched_round_body(halowave, geometry, centre, surface):
    run = solve(
        halowave,
        f"grid.geometry = {geometry}; grid.cells = 100; grid.size = 0.025; probes.centre = 0; probes.surface = 0.025",
        "material.conductivity = 20; material.capacity = 4e6; initial.u = 850; boundary.xmax = convection 4000 50",
        until(25, "adaptive"),
    )
    check(f"{geometry} centre", run.result["probes"]["centre"], centre, 0.8)
    check(f"{geometry} surface", run.result["probes"]["surface"], surface, 0.8)


def test_battery_conducts_by_axis(halowave):
    run = solve(
        halowave,
        "grid.geometry = cylindrical; grid.cells = 60 60; grid.size = 0.009 0.065; probes.core = 0 0.0325",
        "material.conductivity = 0.2; material.conductivity_y = 30; material.source = 1e5",
        "boundary.all = convection 50 25",
    )
    check("battery", run.result["probes"]["core"], 40.6245, 1e-3 * 15.6)
    assert run.result["balance"]["source"] == pytest.approx(1e5 * np.pi * 0.009**2 * 0.065, rel=1e-12)


def test_freezing_follows_neumanns_solution(halowave):
    run = solve(
        halowave,
        "grid.cells = 200; grid.size = 0.04; material.conductivity = 2.2; material.capacity = 917*2100",
        "material.latent_heat = 917*334e3; material.melting = -0.01 0; boundary.xmin = fixed -10",
        "probes.front = total min(1, -u/0.01)",
        until(3600, "adaptive"),
    )
    check("front", run.result["probes"]["front"], 0.02251, 0.01 * 0.02251)
    check("heat", -run.result["balance"]["xmin"], 7.110e6, 0.005 * 7.110e6)


@pytest.mark.parametrize("graded", [False, True])
def test_laser_follows_eagar_and_tsai(halowave, graded):
    text = (INPUTS / "laser.ini").read_text()
    if graded:
        axes = "x = 0.8e-3:20:0.2 0.6e-3:50 0.2e-3:7:4\ny = 0.4e-3:16:8\nz = 0.4e-3:18:0.1"
        text = text.replace("cells = 160 40 40\nsize = 1.6e-3 0.4e-3 0.4e-3", axes) + "[time]\nscheme = adaptive\n"
    result = halowave.run(text, "-t", 1).result
    for name, expected in {"centre": 8496.5, "behind": 2559.3, "deep": 1602.2}.items():
        check(f"laser {result['cells']} {name}", result["probes"][name], expected, 0.015 * expected)


ACROSS = "10e-3:8:0.2 5e-3:10:2 5e-3:10:0.5 10e-3:8:5"
DIE = (
    "region.die.box = -5e-3 5e-3 -5e-3 5e-3 0 0.5e-3; region.die.conductivity = 130; region.die.zmin = flux 100/10e-3^2"
)
PASTE = "region.paste.box = -5e-3 5e-3 -5e-3 5e-3 0.5e-3 0.51e-3; region.paste.conductivity = 2"
COPPER = "region.copper.box = -15e-3 15e-3 -15e-3 15e-3 0.5e-3 5.5e-3"
LAYERS = {
    "paste": ("0.5e-3:5 10e-6:1 5e-3:14:6", 0.51e-3, [DIE, PASTE]),
    "paste first": ("0.5e-3:5 10e-6:1 5e-3:14:6", 0.51e-3, [PASTE, DIE]),
    "paste inside a cell": ("0.5e-3:5 5.01e-3:15:6", 0.51e-3, [DIE, PASTE]),
    "contact": ("0.5e-3:5 5e-3:15:6", 0.5e-3, [COPPER, DIE, "region.die.contact.copper = 5e-6"]),
    "contact, die first": ("0.5e-3:5 5e-3:15:6", 0.5e-3, [DIE, "region.die.contact.copper = 5e-6", COPPER]),
}


@pytest.mark.parametrize(
    ("layers", "air"),
    [
        *((name, "outside = insulated") for name in LAYERS),
        ("paste", "conductivity = 0"),
        ("contact", "conductivity = 0"),
    ],
)
def test_die_under_a_spreader(halowave, layers, air):
    z, top, regions = LAYERS[layers]
    result = solve(
        halowave,
        f"grid.x = {ACROSS}; grid.y = {ACROSS}; grid.z = {z}; grid.origin = -15e-3 -15e-3 0; probes.face = 0 0 0",
        "material.conductivity = 390; boundary.zmax = convection 5000 35",
        f"region.air.box = -15e-3 15e-3 -15e-3 15e-3 0 {top}; region.air.{air}",
        *regions,
    ).result
    assert np.prod(result["cells"]) < 30000
    check(f"chip, {layers}, {air}", result["probes"]["face"], 77.58, 0.1)
    assert [result["balance"][name] for name in ("die", "zmin", "zmax")] == pytest.approx([100, 0, -100], abs=1e-5)


def test_two_slabs_in_contact(halowave):
    balance = solve(
        halowave,
        "grid.cells = 10; grid.size = 2; region.a.box = 0 1; region.b.box = 1 2; region.a.contact.b = 0.5",
        "boundary.xmin = fixed 1; boundary.xmax = fixed 0",
    ).result["balance"]
    check("slabs", balance["xmin"], 0.4, 1e-9)


@pytest.mark.parametrize(
    "grid", ["grid.cells = 200 200; grid.size = 2 2", "grid.x = 1:30:0.1 1:30:10; grid.y = 1:30:0.1 1:30:10"]
)
def test_square_less_a_quadrant(halowave, grid):
    room = "region.room.where = x > 1 and y > 1; region.room.outside = insulated"
    result = solve(halowave, grid, room, "boundary.xmax = fixed 1; boundary.ymax = fixed 0").result
    check(f"corner {result['cells']}", 1 / result["balance"]["xmax"], 2.5585, 2.5585e-3)


@pytest.mark.parametrize("is_open", [True, False])
def test_only_through_pores_carry_flow(halowave, is_open):
    pores = np.zeros((9, 12))
    pores[1], pores[4, :7], pores[7, 4:8] = 1, 1, 1
    pores[1, 6] = is_open
    halowave.write_maps(pores=pores)
    run = solve(
        halowave,
        "grid.cells = 12 9; material.conductivity = maps.h5:/pores; output.fields = flux",
        "boundary.xmin = fixed 1; boundary.xmax = fixed 0",
    )
    check("pores", run.result["balance"]["xmin"], is_open / 9, 1e-8)
    assert np.abs(run["flux_x"][0, 2:]).max() < 1e-7


def weather(separator=",", decimal=".", date="%Y-%m-%d %H:%M", hours=8761):
    start, hour = datetime(2023, 1, 1), np.arange(hours)
    air = np.round(9 - 11 * np.cos(2 * np.pi * hour / 8760) - 4 * np.cos(2 * np.pi * hour / 24), 1)
    rows = [f"{start + timedelta(hours=int(n)):{date}}{separator}{str(air[n]).replace('.', decimal)}" for n in hour]
    return "\n".join([f"date{separator}temperature", *rows, ""]), air


WALL = (
    "grid.x = 0.1:4 0.2:5; material.conductivity = 1.5; material.capacity = 2e6; initial.u = 20",
    "region.wool.box = 0 0.1; region.wool.conductivity = 0.04; region.wool.capacity = 3e4",
    "tables.air = weather.csv:temperature; boundary.xmin = convection 25 air(t); boundary.xmax = convection 7.7 20",
)


def test_a_year_of_weather_in_any_spreadsheets_dialect(halowave):
    plain, air = weather()
    dialects = [
        plain,
        "\ufeff" + weather(";", ",")[0].replace("\n", "\r\n"),
        "Hourly readings\n\n" + weather("\t")[0].replace("2023-06-01 00", "\n2023-06-01 00") + "\n\n",
    ]
    results = []
    for text in dialects:
        halowave.write(text, "weather.csv")
        results.append(solve(halowave, *WALL, "time.scheme = explicit; time.end = 8760*3600").result)
    assert results[1:] == results[:1] * 2
    loss = (20 - air[:-1].mean()) * 8760 * 3600 / (1 / 25 + 0.1 / 0.04 + 0.2 / 1.5 + 1 / 7.7)
    check("weather", -results[0]["balance"]["xmin"], loss, 0.01 * loss)


def test_a_date_that_reads_both_ways_is_refused(halowave):
    halowave.write(weather(date="%d/%m/%Y %H:%M", hours=200)[0], "weather.csv")
    message = refuse(halowave, *WALL, until(3600, "explicit"))
    assert "day" in message and "month" in message
