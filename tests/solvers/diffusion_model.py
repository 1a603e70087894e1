# mypy: allow-untyped-defs, allow-untyped-calls, allow-any-generics
"""Seeded random diffusion problems, and their finite volumes in plain numpy."""

from dataclasses import dataclass

import numpy as np

STEPS = 23
FACES = ["xmin", "xmax", "ymin", "ymax", "zmin", "zmax"]


@dataclass
class Problem:
    """Arrays are indexed [x, y, z]. A quantity is an expression that Python and halowave both read, or an array.

    Expressions are linear in each variable, so a mean over a cell and a step is the value in the middle of both."""

    cells: list
    size: list
    quantities: dict
    walls: list  # of (kind, film, value) for xmin, xmax, ymin, ...

    def evaluate(self, quantity, t, face=None):
        if not isinstance(quantity, str):
            return quantity
        axes = [(np.arange(n) + 0.5) * length / n for n, length in zip(self.cells, self.size, strict=True)]
        if face is not None:
            axes[face // 2] = np.array([self.size[face // 2] * (face % 2)])
        mesh = np.meshgrid(*axes, indexing="ij")
        return eval(quantity, {**dict(zip("xyz", mesh, strict=False)), "t": t}) + np.zeros_like(mesh[0])

    def inflow(self, u, k, face, t):
        """Heat per area that enters through a face of the grid."""
        axis, (kind, film, value) = face // 2, self.walls[face]
        half = self.size[axis] / self.cells[axis] / 2
        inside, across = [-(face % 2)], [face % 2 - 1]
        u_in, k_in, given = u.take(inside, axis), k.take(inside, axis), self.evaluate(value, t, face)
        return {
            "insulated": 0 * u_in,
            "periodic": (u.take(across, axis) - u_in) / (half / k_in + half / k.take(across, axis)),
            "fixed": (given - u_in) * k_in / half,
            "flux": given,
            "convection": (given - u_in) / (1 / film + half / k_in),
        }[kind]

    def field(self, name, t=0):
        return self.evaluate(self.quantities[name], t)

    def heating(self, u, t):
        """Heat per volume and time that each cell gains."""
        heat, k = self.field("material.source", t), self.field("material.conductivity")
        for axis, (n, length) in enumerate(zip(self.cells, self.size, strict=True)):
            resistance = length / n / 2 / k
            inner = -np.diff(u, axis=axis) / (np.delete(resistance, 0, axis) + np.delete(resistance, -1, axis))
            flux = np.concatenate([self.inflow(u, k, 2 * axis, t), inner, -self.inflow(u, k, 2 * axis + 1, t)], axis)
            heat = heat - np.diff(flux, axis=axis) * n / length
        return heat

    def flows(self, u, t):
        """Heat per time from the source and through each face, by the names of the heat balance."""
        spacings, k = np.divide(self.size, self.cells), self.field("material.conductivity")
        flows = {"source": self.field("material.source", t).sum() * spacings.prod()}
        for face, (kind, _, _) in enumerate(self.walls):
            area = spacings.prod() / spacings[face // 2]
            flows[FACES[face]] = 0 if kind == "periodic" else self.inflow(u, k, face, t).sum() * area
        return flows

    def states(self, times):
        """Forward Euler's u at each of the times."""
        states, capacity = [self.field("initial.u")], self.field("material.capacity")
        for start, step in zip(times, np.diff(times), strict=False):
            states.append(states[-1] + step * self.heating(states[-1], start + step / 2) / capacity)
        return states

    def run_file(self, halowave):
        halowave.write_maps(**{key: q.T for key, q in self.quantities.items() if not isinstance(q, str)})
        keys = {key: q if isinstance(q, str) else f"maps.h5:/{key}" for key, q in self.quantities.items()}
        keys |= {"run.solver": "diffusion", "time.steps": str(STEPS), "probes.corner": " ".join(map(str, self.size))}
        keys |= {"grid.cells": " ".join(map(str, self.cells)), "grid.size": keys["probes.corner"]}
        keys["probes.middle"] = " ".join(str(length * 0.49) for length in self.size)
        for face, (kind, film, value) in enumerate(self.walls):
            text = {"fixed": value, "flux": value, "convection": f"{film} {value}"}.get(kind, "")
            keys[f"boundary.{FACES[face]}"] = f"{kind} {text}"
        return "".join("[{}]\n{} = {}\n".format(*key.split("."), value) for key, value in keys.items())


def random_problem(seed, cells=None, varying=None):
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    cells = cells or [pick(1, 2, 3, 7, 11, 19) for _ in range(1 + seed % 3)]
    varying = pick(False, True) if varying is None else varying
    size = pick([n / 8 for n in cells], random.uniform(0.5, 2, len(cells)).round(2).tolist())
    space = "*".join(f"({name} - 0.{axis + 3})" for axis, name in enumerate("xyz"[: len(cells)]))
    values = ["1.5", "1 - 9*t", space, f"{space}*(1 + 5*t)", f"{space} - 7*t"]
    rough = random.uniform(0.2, 5, (4, *cells))
    materials = pick((rough[0], "2"), ("0.7", rough[1]), (rough[0], f"9 + {space}")) if varying else ("0.7", "2")
    quantities = dict(zip(("material.conductivity", "material.capacity"), materials, strict=True))
    quantities |= {"initial.u": rough[2], "material.source": pick("0", "0", rough[3], *values)}
    walls = []
    for _ in cells:
        kinds = pick(["periodic"], *[["insulated", "fixed", "flux", "convection"]] * 4)
        walls += [(pick(*kinds), pick(0.3, 40), pick(*values)) for _ in range(2)]
    return Problem(cells, size, quantities, walls)
