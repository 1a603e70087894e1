"""Seeded random boxes, discs, peaks, pulses and layers on random grids and steps, against their closed forms."""

from dataclasses import dataclass
from math import gamma, pi, prod, sqrt

import numpy as np
import pytest

BARE = "[run]\nsolver = diffusion\n"
SCHEMES = ["explicit", "backward-euler", "crank-nicolson", "steady"]
SHAPES = ["box", "ball", "peak"]
EACH_CASE = [(dimensions, shape) for dimensions in (1, 2, 3) for shape in SHAPES]


@dataclass
class Axis:
    name: str
    origin: float
    size: float
    cells: int


def spread(random, least, most):
    """Even in the logarithm."""
    return float(least * (most / least) ** random.random())


def draw_axes(random, dimensions):
    scale, most = spread(random, 1e-3, 10), (200, 40, 12)[dimensions - 1]
    return [
        Axis(name, scale * random.uniform(-1, 1), scale * random.uniform(0.5, 2), int(random.integers(1, most)))
        for name in "xyz"[:dimensions]
    ]


def grid_words(axes):
    keys = ("cells", "size", "origin")
    return [f"grid.{key}={', '.join(str(getattr(axis, key)) for axis in axes)}" for key in keys]


def draw_shape(random, shape, axes):
    """A function of height 1 that lies within the axes, and its integral. Of no axes it is 1."""
    if not axes:
        return "1", 1
    reach = spread(random, 1e-4, 0.4) * min(axis.size for axis in axes)
    offsets = [f"({axis.name} - ({axis.origin + random.uniform(reach, axis.size - reach)}))" for axis in axes]
    square, count = " + ".join(f"{offset}^2" for offset in offsets), len(axes)
    if shape == "box":
        halves = [reach * spread(random, 0.01, 1) for _ in axes]
        inside = " && ".join(f"abs{offset} < {half}" for offset, half in zip(offsets, halves, strict=True))
        return f"({inside})", prod(2 * half for half in halves)
    if shape == "ball":
        inside = f"({square} < {reach}^2)" if random.random() < 0.5 else f"(sqrt({square}) < {reach})"
        return inside, (sqrt(pi) * reach) ** count / gamma(count / 2 + 1)
    return f"exp(-({square}) / {reach / 4}^2)", (sqrt(pi) * reach / 4) ** count


def draw_time(random, scheme, axes):
    """The words, and a pulse with its integral. Conductivity and capacity are taken to be 1."""
    if scheme == "steady":
        return ["time.scheme=steady", "boundary.all=fixed 0"], "1", 1
    stable = 0.5 / sum((axis.cells / axis.size) ** 2 for axis in axes)
    step = stable * (random.uniform(0.1, 0.9) if scheme == "explicit" else spread(random, 0.1, 100))
    end = step * random.uniform(1, 12)
    automatic = scheme == "explicit" and random.random() < 0.5
    words = [f"time.scheme={scheme}", f"time.end={end}", f"time.step={'auto' if automatic else step}"]
    return words, *draw_shape(random, random.choice(["box", "peak"]), [Axis("t", 0, end, 1)])


def begin(number, dimensions, shape, scheme):
    random = np.random.default_rng([number, dimensions, SHAPES.index(shape), SCHEMES.index(scheme)])
    return random, draw_axes(random, dimensions)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(("dimensions", "shape"), EACH_CASE)
def test_source_and_wall_flux_have_their_totals(halowave, dimensions, shape, scheme):
    random, axes = begin(1, dimensions, shape, scheme)
    words, pulse, duration = draw_time(random, scheme, axes)
    heated = axes[random.integers(dimensions)]
    wall = heated.name + random.choice(["min", "max"])
    source, volume = draw_shape(random, shape, axes)
    flux, area = draw_shape(random, shape, [axis for axis in axes if axis is not heated])
    words += [f"material.source={source} * {pulse} / {volume}", f"boundary.{wall}=flux 2 * {flux} * {pulse} / {area}"]
    balance = halowave.run(BARE, *grid_words(axes), *words, "-t", 1).result["balance"]
    assert [balance["source"] / duration, balance[wall] / duration] == pytest.approx([1, 2], rel=1e-3)
    if scheme != "steady":
        assert balance["stored"] / duration == pytest.approx(3, rel=1e-3)


@pytest.mark.parametrize(("dimensions", "shape"), EACH_CASE)
def test_sum_of_sources_with_their_own_pulses_has_its_total(halowave, dimensions, shape):
    scheme = SCHEMES[(dimensions + SHAPES.index(shape)) % 3]
    random, axes = begin(2, dimensions, shape, scheme)
    words, pulse, duration = draw_time(random, scheme, axes)
    end = float(words[1].partition("=")[2])
    (first, volume), (second, other_volume) = draw_shape(random, shape, axes), draw_shape(random, "box", axes)
    source = f"{first} * {pulse} / {volume * duration} + {second} * (t < {0.37 * end}) / {other_volume * 0.37 * end}"
    run = halowave.run(BARE, *grid_words(axes), *words, f"material.source={source}", "-t", 1)
    assert run.result["balance"]["source"] == pytest.approx(2, rel=1e-3)


@pytest.mark.parametrize("scheme", SCHEMES[:3])
@pytest.mark.parametrize(("dimensions", "shape"), EACH_CASE)
def test_capacity_has_its_total(halowave, dimensions, shape, scheme):
    random, axes = begin(3, dimensions, shape, scheme)
    words, _, _ = draw_time(random, scheme, axes)
    feature, volume = draw_shape(random, shape, axes)
    whole = prod(axis.size for axis in axes)
    # The feature holds 9 times the heat of the rest. Heated in proportion to its capacity, the body rises by t.
    capacity = f"1 + {9 * whole / volume} * {feature}"
    words += [f"material.capacity={capacity}", f"material.source={capacity}"]
    result = halowave.run(BARE, *grid_words(axes), *words, "-t", 1).result
    assert [result["min"] / result["time"], result["max"] / result["time"]] == pytest.approx([1, 1], rel=1e-2)
    assert result["balance"]["stored"] / (result["time"] * whole) == pytest.approx(10, rel=1e-3)


@pytest.mark.parametrize("scheme", SCHEMES[:3])
@pytest.mark.parametrize(("dimensions", "shape"), EACH_CASE)
def test_initial_state_has_its_total(halowave, dimensions, shape, scheme):
    random, axes = begin(4, dimensions, shape, scheme)
    words, _, _ = draw_time(random, scheme, axes)
    feature, volume = draw_shape(random, shape, axes)
    run = halowave.run(BARE, *grid_words(axes), *words, f"initial.u={feature}", "-t", 1)
    whole = prod(axis.size for axis in axes)
    assert [frame.mean() * whole / volume for frame in run["u"]] == pytest.approx([1, 1], rel=1e-3)


@pytest.mark.parametrize("in_series", [True, False], ids=["in series", "in parallel"])
@pytest.mark.parametrize("seed", range(9))
def test_layers_have_their_resistance(halowave, seed, in_series):
    random = np.random.default_rng([5, seed])
    axes = draw_axes(random, 1 + seed % 3 if in_series else 2 + seed % 2)
    order = random.permutation(len(axes))
    along, stacked = axes[order[0]], axes[order[0 if in_series else 1]]
    shares = np.array([spread(random, 1e-6, 1) for _ in range(random.integers(2, 9))])
    shares /= shares.sum()
    # However thin it is, each layer has a like part in the answer.
    values = [spread(random, 0.3, 3) * (share if in_series else 1 / share) for share in shares]
    tops = stacked.origin + stacked.size * np.cumsum(shares)
    layers = "".join(f"{stacked.name} < {top} ? {value} : " for top, value in zip(tops[:-1], values, strict=False))
    words = [f"material.conductivity={layers}{values[-1]}", "time.scheme=steady"]
    words += [f"boundary.{along.name}min=fixed 1", f"boundary.{along.name}max=fixed 0"]
    flow = halowave.run(BARE, *grid_words(axes), *words, "-t", 1).result["balance"][f"{along.name}min"]
    conductivity = 1 / (shares / values).sum() if in_series else (shares * values).sum()
    assert flow * along.size**2 / prod(axis.size for axis in axes) == pytest.approx(conductivity, rel=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_thin_slanted_barrier_has_its_resistance(halowave, seed):
    random = np.random.default_rng([6, seed])
    slopes = {name: random.choice([-1, 1]) * spread(random, 0.03, 0.3) for name in "yz"[: 1 + seed % 2]}
    tilt = " + ".join(f"({slope}) * ({name} - 0.5)" for name, slope in slopes.items())
    depth = f"(x - {random.uniform(0.45, 0.55)} - ({tilt}))"
    width = spread(random, 1e-7, 1e-4)
    # The heat flows straight through the barrier, at 1 along x, and the barrier doubles the resistance.
    exact = f"{depth} + min(max({depth} / {width}, 0), 1) * (1 - {width})"
    words = [f"material.conductivity={depth} > 0 && {depth} < {width} ? {width} : 1", "time.scheme=steady"]
    words += [f"boundary.xmin=fixed {exact}", f"boundary.xmax=fixed {exact}"]
    for name, slope in slopes.items():
        words += [f"boundary.{name}min=flux {slope}", f"boundary.{name}max=flux {-slope}"]
    axes = [Axis(name, 0, 1, int(random.integers(12, 20))) for name in ("x", *slopes)]
    run = halowave.run(BARE, *grid_words(axes), *words, "-t", 1)
    assert run.result["balance"]["xmax"] == pytest.approx(1, rel=1e-2)
