"""Problems that are no linear box: against the solver for boxes, and the same bits on any ranks and threads."""

import re

import h5py
import numpy as np
import pytest
from diffusion_model import random_problem
from heat_problems import STEADY, keys, until


@pytest.mark.parametrize("seed", range(9))
def test_a_linear_box_gives_the_same_as_a_network(halowave, seed):
    text = random_problem(seed).run_file(halowave)
    box = halowave.run(text, "-t", 1, "output.fields=flux")
    scale, balance = np.abs(box["u"]).max(), box.result["balance"]
    # Two ways to make it a network and change nothing: a melting range out of reach, and a wall given by a region.
    ways = {"material.latent_heat = 1; material.melting = 1e3 2e3": balance}
    for face, edge in re.findall(r"^([xyz]m..) = ((?!periodic).*)", text, re.MULTILINE)[:1]:
        ways[f"region.all.where = 1; region.all.{face} = {edge}"] = {**balance, face: 0, "all": balance[face]}
    for way, expected in ways.items():
        network = halowave.run(text, "-t", 1, "output.fields=flux", f"time.step={box.result['step']!r}", *keys(way))
        assert network["u"] == pytest.approx(box["u"], abs=1e-9 * scale)
        assert network["flux_x"] == pytest.approx(box["flux_x"], abs=1e-7 * scale)
        assert network.result["probes"] == pytest.approx(box.result["probes"], abs=0.05 * scale)
        assert network.result["balance"] == pytest.approx(expected, abs=1e-9 * scale)


READINGS = "output.fields = flux peak; probes.most = max u; probes.heat = total u*x; initial.u = sin(7*x)"
FEATURES = {
    "graded": "grid.x = 0.4:7:3 0.6:6; grid.y = 1:9:0.3; grid.z = 1:5:2; material.conductivity_z = 1 + x; "
    "boundary.zmin = convection (1 + y) t; probes.p = 0.4 0.5 0; material.source = exp(-((x - 90*t)^2 + y^2)/0.01)",
    "cylinder": "grid.geometry = cylindrical; grid.x = 1:23:2; grid.y = 1:17; boundary.ymin = periodic; "
    "boundary.ymax = periodic; boundary.xmax = flux y*(t < 1e-3); probes.p = 1 0",
    "sphere": "grid.geometry = spherical; grid.x = 1:37:0.5; region.core.box = 0 0.31; "
    "region.core.power = t < 1e-3; region.core.initial = 3; probes.p = 0; probes.core = mean u in core",
    "regions": "grid.cells = 23 17; region.a.where = 1; region.b.where = hypot(x - 0.5, y) < 0.4; "
    "region.b.conductivity = 3; region.b.capacity = 2; region.b.contact.a = 0.1; region.b.ymin = flux x; "
    "region.b.power = 3; probes.p = 0.5 0.4; probes.b = min u in b",
    "outline": "grid.cells = 13 11 9; material.conductivity = 1 + (y > 0.52); "
    "region.air.where = hypot(x - 0.5, y - 0.4) + z/4 < 0.4; region.air.outside = convection (9 + x) t; "
    "region.cut.where = z > 0.83; region.cut.outside = fixed y; boundary.zmin = fixed x; probes.p = 0.1 0.5 0.83",
    "maps": "grid.cells = 23 17; maps.m = maps.h5:/m; material.conductivity = m == 0 ? 0 : 1 + x; "
    "region.hole.where = m == 3; region.hole.outside = flux m + y; material.source = m; boundary.all = periodic; "
    "probes.p = 0.01 0.01",
}


def contents(path):
    with h5py.File(path) as file:
        names = [name for name in file if name in ("u", "peak", "time") or name.startswith("flux")]
        names += [f"{group}/{name}" for group in ("probes", "balance", "history") for name in file[group]]
        return {name: file[name][()].tobytes() for name in names}


@pytest.mark.parametrize("feature", FEATURES)
def test_explicit_runs_have_the_same_bits_on_any_ranks_and_threads(halowave, feature):
    labels = np.random.default_rng(1).integers(0, 4, (17, 23))
    labels[0, 0] = 1
    halowave.write_maps(m=labels)
    words = keys(FEATURES[feature], READINGS, until(5e-3, "explicit"))
    expected = contents(halowave.run(STEADY, *words, "-t", 1).path)
    for ranks, threads in [(2, 2), (3, 1)]:
        found = contents(halowave.run(STEADY, *words, "-n", ranks, "-t", threads).path)
        assert [name for name in expected if found[name] != expected[name]] == [], (ranks, threads)
