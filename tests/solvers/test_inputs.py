"""Run files with known answers, whose inputs are briefer than a step or smaller than a cell."""

from math import erfc, pi, sqrt
from pathlib import Path

import numpy as np
import pytest

INPUTS = Path(__file__).parent / "inputs"


@pytest.mark.parametrize("flux", [[], ["boundary.xmin=flux t > 0.1 && t < 0.101 ? 1e7 : 0"]], ids=["at 0", "at 0.1"])
@pytest.mark.parametrize(
    ("scheme", "step"),
    [
        ("explicit", "auto"),
        ("explicit", 0.007),
        ("explicit", 0.0007),
        ("backward-euler", 0.07),
        ("backward-euler", 60),
        ("crank-nicolson", 0.1),
        ("crank-nicolson", 7),
    ],
)
def test_flash_delivers_its_energy(halowave, flux, scheme, step):
    run = halowave.run(INPUTS / "flash.ini", *flux, f"time.scheme={scheme}", f"time.step={step}", "-t", 1)
    assert run.result["mean"] == pytest.approx(1e7 * 1e-3 / (1.7e6 * 2e-3), rel=1e-3)


def test_pulse_shorter_than_the_stable_step_delivers_its_energy(halowave):
    assert halowave.run(INPUTS / "pulse.ini").result["balance"]["xmin"] == pytest.approx(2e5, rel=1e-3)


@pytest.mark.parametrize("words", [[], ["time.step=86400"], ["time.step=50000", "time.scheme=crank-nicolson"]])
def test_month_of_sunshine_delivers_its_energy(halowave, words):
    run = halowave.run(INPUTS / "sun.ini", *words)
    assert run.result["balance"]["xmin"] == pytest.approx(30 * 86400 * 500 / pi, rel=1e-3)


@pytest.mark.parametrize("cells", ["128 32", "200 50", "256 64", "400 100"])
def test_chip_has_its_power_and_temperature_on_any_grid(halowave, cells):
    result = halowave.run(halowave.runs / "chip.ini", f"grid.cells={cells}").result
    assert result["balance"]["source"] == pytest.approx(8000, rel=1e-3)
    assert result["probes"]["core"] == pytest.approx(94.4, abs=1.5)


@pytest.mark.parametrize("cells", [10, 100, 110, 128, 200])
def test_thin_layer_has_its_resistance_on_any_grid(halowave, cells):
    run = halowave.run(INPUTS / "thin-layer.ini", f"grid.cells={cells}")
    assert run.result["probes"]["junction"] == pytest.approx(1e6 * (0.5e-3 / 130 + 1e-5 / 2 + 4.99e-3 / 390), rel=1e-3)


@pytest.mark.parametrize("cells", ["50 50 10", "51 51 10"])
def test_spot_smaller_than_a_cell_has_its_power(halowave, cells):
    balance = halowave.run(INPUTS / "spot.ini", f"grid.cells={cells}").result["balance"]
    assert [balance["zmax"], balance["zmin"]] == pytest.approx([100, -100], rel=1e-3)


def with_x_and_y_swapped(text):
    def swap(line):
        key, _, value = line.partition(" = ")
        if key in ("cells", "size", *"ABCDEFGHI"):
            return f"{key} = {' '.join(reversed(value.split()))}"
        if key == "conductivity":
            return f"{key} = {value.translate(str.maketrans('xy', 'yx'))}"
        return line.replace("ymin", "xmin").replace("ymax", "xmax")

    return "\n".join(map(swap, text.splitlines()))


@pytest.mark.parametrize("across", ["y", "x"])
def test_iso_10211_case_2(halowave, across):
    text = (INPUTS / "iso-10211-2.ini").read_text()
    result = halowave.run(text if across == "y" else with_x_and_y_swapped(text)).result
    temperatures = [value for _, value in sorted(result["probes"].items())]
    assert temperatures == pytest.approx([7.1, 0.8, 7.9, 6.3, 0.8, 16.4, 16.3, 16.8, 18.3], abs=0.1)
    assert result["balance"][f"{across}min"] == pytest.approx(9.5, abs=0.1)


def test_corner_of_a_good_conductor_has_its_temperature(halowave):
    probes = halowave.run(INPUTS / "corner.ini").result["probes"]
    assert probes == pytest.approx({"corner": 100, "inside": 100, "edge": 100}, abs=0.05)


def test_quenched_block_starts_at_its_initial_temperature(halowave):
    run = halowave.run(halowave.runs / "heat3d.ini", "time.end=0.01")
    assert [run[f"probes/{name}"][0] for name in ("core", "top", "corner")] == pytest.approx([850] * 3, rel=1e-12)


def test_late_jump_rises_without_ringing(halowave):
    skin, slack = halowave.run(INPUTS / "late-jump.ini")["probes/skin"], 0.005 * 80
    assert 20 - slack <= skin.min() and skin.max() <= 100 + slack
    assert (np.maximum.accumulate(skin) - skin).max() <= slack
    assert skin[20] == pytest.approx(20 + 80 * erfc(2e-4 / (2 * sqrt(45 / 3.6e6 * 9.5))), abs=slack)
