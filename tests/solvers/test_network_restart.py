"""Stopping and resuming nonlinear runs with regions, and the bits of explicit ones."""

import json

import h5py
import numpy as np
import pytest
from heat_runs import TRANSIENT, assert_balanced, overrides
from stopped_runs import RESUME, contents, files, stop

CASTING = """
[run]
solver = diffusion
[parameters]
rate = 30
[tables]
k = 0 1, 1 2, 3 1.5
[maps]
grain = maps.h5:/grain
[grid]
x = 0.5:6 0.5:7:2
y = 1:7
[material]
conductivity = grain*k(u)
capacity = 1 + t
latent_heat = 2
melting = 0.2 0.3
[region.core]
box = 0.1 0.4 0.2 0.7
power = 5*(1 + sin(rate*t))
capacity = 1 + u^2
[region.bore]
where = hypot(x - 0.7, y - 0.5) < 0.2
outside = convection (3 + u^2) -1
[boundary]
xmin = flux 1 - u^4
[time]
end = 0.06
[output]
every = 0.02
fields = flux peak
[probes]
edge = 0 0.5
hottest = max u
core = mean u in core
"""
SCHEMES = {scheme: [f"time.scheme={scheme}"] + ["time.step=0.01"] * ("-" in scheme) for scheme in TRANSIENT}
BOX = (
    "[run]\nsolver = diffusion\n[time]\nend = 0.03\n[output]\nevery = 0.011\nfields = peak flux\n[probes]\nm = mean u\n"
)
EXPLICIT_KINDS = {
    "casting": (CASTING, {}),
    "given step": (CASTING, {"step": 1e-4}),
    "affine": (BOX, {"cells": "37 23", "conductivity": "1 + u/2", "xmin": "fixed y", "probes__p": "0.1 0.3"}),
    "jump": (BOX, {"cells": "11 7 5", "conductivity": "u < 0.3 ? 1 : 3", "ymin": "convection 9 1 + x"}),
    "peak": (BOX, {"cells": 41, "conductivity": "1 + 5*exp(-99*(u - t)^2)", "source": "sin(u)", "u": "x"}),
    "laser": (BOX, {"cells": "19 9", "latent_heat": 1, "melting": "0 0.1", "source": "99*exp(-99*(x - 20*t)^2)"}),
    "sphere": (BOX, {"cells": 23, "geometry": "spherical", "u": 2, "xmax": "flux -u^4", "capacity": "exp(x*u)"}),
    "narrow source": (BOX, {"cells": "19 9", "source": "99*exp(-999*(1 + u)*(x - 5*t)^2)"}),
    "narrowing source": (BOX, {"cells": "11 5", "source": "99*exp(-(2 + 30*u^2)*x)", "step": 2e-5}),
}


@pytest.fixture(autouse=True)
def grain(halowave):
    values = np.random.default_rng(1).uniform(1, 2, (7, 13))
    halowave.write_maps(grain=values, other=values[::-1])


def data(path):
    return {name: value for name, value in contents(path).items() if isinstance(value, bytes) and name != "run_file"}


def resume(halowave, *words):
    return json.loads(halowave(*RESUME, "--json", *words).stdout)["result"]


@pytest.mark.parametrize("kind", EXPLICIT_KINDS)
def test_explicit_bits_depend_on_no_ranks_threads_or_stops(halowave, kind):
    run_file, keys = EXPLICIT_KINDS[kind]
    words = overrides(keys)
    whole = halowave.run(run_file, "-t", 1, *words)
    assert_balanced(whole)
    assert data(halowave.run(run_file, "-n", 3, "-t", 2, *words).path) == data(whole.path)
    stop(halowave, run_file, *words, times=3)
    result = resume(halowave, "-n", 2, *words)
    assert 0 < result["first_step"] < result["steps"]
    assert data(halowave.folder / "out.h5") == data(whole.path)
    assert result["extremes"] == whole.result["extremes"]


@pytest.mark.parametrize("scheme", TRANSIENT[1:])
def test_resumed_run_agrees_with_a_whole_one(halowave, scheme):
    whole = halowave.run(CASTING, "-t", 1, *SCHEMES[scheme])
    stop(halowave, CASTING, *SCHEMES[scheme], times=3)
    result = resume(halowave, "-n", 2, *SCHEMES[scheme])
    assert 0 < result["first_step"] < result["steps"]
    assert result["balance"] == pytest.approx(whole.result["balance"], abs=1e-6)
    with h5py.File(halowave.folder / "out.h5") as file:
        for name in ("time", "u", "peak", "flux_x", "probes/core", "balance/bore", "history/hottest"):
            np.testing.assert_allclose(file[name], whole[name], atol=1e-5, err_msg=name)


def test_stopped_steady_solve_goes_on(halowave):
    words = ["time.scheme=steady", "region.core.power=5"]
    whole = halowave.run(CASTING, "-t", 1, *words)
    stop(halowave, CASTING, *words)
    assert resume(halowave, *words)["probes"] == pytest.approx(whole.result["probes"], rel=1e-6)


@pytest.mark.parametrize("scheme", ["explicit", "crank-nicolson", "adaptive"])
def test_finished_run_is_left_alone_or_extended(halowave, scheme):
    words = SCHEMES[scheme]
    halowave.write(CASTING)
    first = resume(halowave, *words)
    before = data(halowave.folder / "out.h5")
    again = resume(halowave, *words)
    assert again == first | {"first_step": first["steps"]}
    assert data(halowave.folder / "out.h5") == before
    later = resume(halowave, *words, "time.end=0.12", "output.every=0.05")
    whole = halowave.run(CASTING, "-t", 1, *words, "time.end=0.12")
    assert later["probes"] == pytest.approx(whole.result["probes"], abs=2e-3)
    assert abs(later["balance"]["error"]) < 1e-9
    with h5py.File(halowave.folder / "out.h5") as file:
        assert list(file["time"]) == [0, 0.02, 0.04, 0.06, 0.1, 0.12]
        assert np.all(np.diff(file["history/time"]) > 0)
    assert "can only end later" in halowave(*RESUME, *words, "time.end=0.1", status=2).stderr


def test_counted_auto_steps_resume_with_the_same_bits(halowave):
    run_file = CASTING.replace("end = 0.06", "steps = 90").replace("every = 0.02", "")
    stop(halowave, run_file, times=2)
    resume(halowave)
    assert data(halowave.folder / "out.h5") == data(halowave.run(run_file, "-t", 1).path)
    assert resume(halowave, "time.steps=130")["steps"] == 130


def test_changed_problem_is_refused_by_name(halowave):
    stop(halowave, CASTING)
    before = files(halowave.folder)
    for change in [
        "region.core.box=0.1 0.5 0.2 0.7",
        "region.core.power=5",
        "region.core.latent_heat=1",
        "region.bore.where=x > 0.9",
        "region.bore.outside=convection (4 + u^2) -1",
        "tables.k=0 1, 1 2, 3 1.6",
        "maps.grain=maps.h5:/other",
        "grid.x=0.5:6 0.5:7:3",
        "material.melting=0.2 0.4",
        "material.latent_heat=3",
        "parameters.rate=31",
        "time.scheme=adaptive",
    ]:
        assert change.split("=")[0] in halowave(*RESUME, change, status=2).stderr
    assert files(halowave.folder) == before
