"""Melting and freezing, and capacities with peaks."""

from math import erf, erfc, exp, pi, sqrt

import numpy as np
import pytest
from heat_runs import TRANSIENT, failure, solve, stepping


def neumann(liquid, solid_conductivity):
    """The front over the root of the time, for a wall at -1, a latent heat of 2, and all else 1."""
    low, high = 1e-3, 3
    for _ in range(60):
        front = (low + high) / 2
        inner, outer = front / (2 * sqrt(solid_conductivity)), front / 2
        drawn = sqrt(solid_conductivity) * exp(-(inner**2)) / erf(inner) - liquid * exp(-(outer**2)) / erfc(outer)
        low, high = (front, high) if drawn / sqrt(pi) > front else (low, front)
    return low


@pytest.mark.parametrize("scheme", TRANSIENT)
@pytest.mark.parametrize(("liquid", "solid"), [(0, 1), (0.5, 3)])
def test_freezing_follows_neumanns_solution(halowave, scheme, liquid, solid):
    run = solve(
        halowave,
        cells=100,
        conductivity=f"u < -5e-7 ? {solid} : 1" if solid != 1 else 1,
        latent_heat=2,
        melting="-1e-6 0",
        u=liquid,
        xmin="fixed -1",
        probes__front="total max(0, min(1, -u/1e-6))",
        **stepping(scheme, 0.04, 100),
    )
    front = neumann(liquid, solid)
    assert run.result["probes"]["front"] == pytest.approx(0.2 * front, rel=0.01)
    heat = 2 * sqrt(solid * 0.04 / pi) / erf(front / (2 * sqrt(solid)))
    assert run.result["balance"]["xmin"] == pytest.approx(-heat, rel=0.005)


@pytest.mark.parametrize("scheme", TRANSIENT)
@pytest.mark.parametrize(
    "keys",
    [
        {"latent_heat": 5, "melting": "1 1.00001"},
        {"capacity": "c(u)", "tables__c": "0.99 1, 1 501, 1.01 1"},
        {"capacity": "1 + 5/(0.001*sqrt(pi))*exp(-((u - 1)/0.001)^2)"},
    ],
)
def test_one_step_cannot_jump_over_a_peak(halowave, scheme, keys):
    run = solve(halowave, cells="3 2", conductivity=1e-9, source=8, **keys, **stepping(scheme, 1, 1))
    np.testing.assert_allclose(run["u"][-1], 3, rtol=1e-6)


@pytest.mark.parametrize("scheme", TRANSIENT)
def test_stored_heat_is_the_enthalpy_of_each_region(halowave, scheme):
    run = solve(
        halowave,
        cells="8 4 3",
        capacity="1 + u",
        latent_heat=3,
        melting="0.2 0.3",
        region__wax__box="0.5 1 0 1 0 1",
        region__wax__capacity=2,
        region__wax__latent_heat=7,
        region__wax__melting="0.1 0.6",
        ymin="convection 30 2",
        **stepping(scheme, 0.3, 3),
    )
    u = run["u"][-1]
    left, right = u[..., :4], u[..., 4:]
    heats = left + left**2 / 2 + 3 * np.clip((left - 0.2) / 0.1, 0, 1), 2 * right + 7 * np.clip(2 * right - 0.2, 0, 1)
    assert u.min() < 0.2 < 0.6 < u.max()
    assert run.result["balance"]["stored"] == pytest.approx(np.mean(heats), rel=1e-10)


@pytest.mark.parametrize("scheme", TRANSIENT)
def test_heat_is_conserved_where_a_peak_of_the_capacity_moves_with_the_place(halowave, scheme):
    keys = {"cells": 10, "capacity": "1 + 30*exp(-((u - 3 - x)/1.5)^2)", "xmin": "fixed 10"}
    assert solve(halowave, **keys, **stepping(scheme, 0.2, 50)).result["max"] > 7


@pytest.mark.parametrize("scheme", TRANSIENT)
def test_only_adaptive_steps_take_a_narrow_peak_that_moves_with_the_place(halowave, scheme):
    keys = {"cells": 1, "capacity": "1 + 5/(0.05*sqrt(pi))*exp(-((u - 3 - x)/0.05)^2)", "source": 15}
    if scheme == "adaptive":
        assert solve(halowave, **keys, **stepping(scheme, 1, 5)).result["mean"] == pytest.approx(10, abs=0.02)
    else:
        assert "could step over it" in failure(halowave, **keys, scheme=scheme, end=1, step=0.2)


def test_schemes_agree_on_a_moving_melt_pool(halowave):
    keys = {
        "cells": "24 8",
        "size": "3 1",
        "conductivity": "u < 1 ? 0.5 : 1",
        "latent_heat": 1,
        "melting": "0.95 1.05",
        "ymax": "flux 8*exp(-((x - 0.7 - 5*t)/0.2)^2)/(0.2*sqrt(pi))/2",
        "fields": "peak",
        "end": 0.3,
        "tuning__compile": "never",
    }
    reference = solve(halowave, scheme="adaptive", **keys)
    assert reference.result["balance"]["ymax"] == pytest.approx(1.2, rel=1e-5)
    assert (reference["peak"][-1] > 1.05).sum() > (reference["u"][-1] > 1.05).sum() > 0
    for scheme in TRANSIENT[:3]:
        run = solve(halowave, scheme=scheme, step=0.002, **keys)
        np.testing.assert_allclose(run["u"][-1], reference["u"][-1], atol=0.03)
        np.testing.assert_allclose(run["peak"][-1], reference["peak"][-1], atol=0.03)
