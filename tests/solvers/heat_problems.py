"""Short ways to state a heat problem, and the series solutions of round bodies."""

import numpy as np

STEADY = "[run]\nsolver = diffusion\n[time]\nscheme = steady\n"
SCHEMES = ("explicit", "backward-euler", "crank-nicolson", "adaptive")


def solve(halowave, *lines, words=()):
    """Run the problem whose keys are `section.key = value`, several to a line with `;` between. Steady by default."""
    return halowave.run(STEADY, "-t", 1, *keys(*lines), *words)


def refuse(halowave, *lines, status=2):
    return halowave.refuse(STEADY, *keys(*lines), status=status)


def keys(*lines):
    return [key.strip().replace(" = ", "=", 1) for line in lines for key in line.split(";") if key.strip()]


def until(end, scheme, steps=20):
    """The keys of a transient run. The implicit schemes take `steps` steps."""
    step = f"; time.step = {end / steps}" if scheme in ("backward-euler", "crank-nicolson") else ""
    return f"time.scheme = {scheme}; time.end = {end}{step}"


def centres(run):
    """The cells' coordinates, each with the shape of a frame."""
    axes = [run[name] for name in "xyz"[: len(run.result["cells"])]]
    return np.meshgrid(*axes[::-1], indexing="ij")[::-1]


def faces(segments, origin=0.0):
    """Those of a graded axis that is written with plain numbers."""
    widths = []
    for segment in segments.split():
        length, cells, ratio = map(float, f"{segment}:1".split(":")[:3])
        series = np.geomspace(1, ratio, int(cells))
        widths += list(length * series / series.sum())
    return origin + np.cumsum([0, *widths])


def order(errors, refinement=2):
    """Of convergence, between two grids of which the second has so many times the cells along an axis."""
    return np.log(errors[0] / errors[1]) / np.log(refinement)


def bessel(kind, x):
    """J0 or J1, by Bessel's integral."""
    angles = (np.arange(200) + 0.5) * np.pi / 200
    return np.cos(kind * angles - np.multiply.outer(x, np.sin(angles))).mean(axis=-1)


def roots(function, count):
    points = np.arange(1e-6, (count + 1) * np.pi, 0.05)
    low = points[:-1][np.diff(np.sign(function(points))) != 0][:count]
    high = low + 0.05
    for _ in range(50):
        middle = (low + high) / 2
        is_low = np.sign(function(middle)) == np.sign(function(low))
        low, high = np.where(is_low, middle, low), np.where(is_low, high, middle)
    return low


def quenched(dimensions, biot, time, radius):
    """A unit disc (2) or ball (3) of unit diffusivity that started at 1, with a film to 0."""
    if dimensions == 2:
        m = roots(lambda m: m * bessel(1, m) / biot - bessel(0, m), 12)
        weights = 2 * bessel(1, m) / (m * (bessel(0, m) ** 2 + bessel(1, m) ** 2))
        modes = bessel(0, np.multiply.outer(radius, m))
    else:
        m = roots(lambda m: (np.sin(m) - m * np.cos(m)) / biot - np.sin(m), 12)
        weights = 4 * (np.sin(m) - m * np.cos(m)) / (2 * m - np.sin(2 * m))
        modes = np.sinc(np.multiply.outer(radius, m) / np.pi)
    return modes @ (weights * np.exp(-m * m * time))
