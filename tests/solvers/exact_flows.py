# mypy: allow-untyped-defs, allow-untyped-calls, allow-any-generics
"""Seeded problems of high contrast, and their finite volumes solved with 120 digits."""

from dataclasses import dataclass
from decimal import Decimal, localcontext

import numpy as np
from diffusion_model import FACES


@dataclass
class Body:
    """Arrays are indexed [x, y, z]. A wall is its words in a run file, with numbers for values."""

    conductivity: np.ndarray
    source: np.ndarray
    initial: np.ndarray
    size: list
    walls: list
    step: float = 0  # of backward Euler, or 0 for the steady state

    def words(self, halowave):
        halowave.write_maps(k=self.conductivity.T, source=self.source.T, initial=self.initial.T)
        words = [f"grid.cells={' '.join(map(str, self.source.shape))}", f"grid.size={' '.join(map(str, self.size))}"]
        words += ["material.conductivity=maps.h5:/k", "material.source=maps.h5:/source", "initial.u=maps.h5:/initial"]
        words += [f"boundary.{name}={' '.join(map(str, wall))}" for name, wall in zip(FACES, self.walls, strict=False)]
        stepping = ["time.scheme=backward-euler", f"time.step={self.step}", "time.steps=1"]
        return words + (stepping if self.step else ["time.scheme=steady"])

    def solve(self):
        """The field, the heat per time through each wall and from the source, and the gross heat that is stored."""
        with localcontext(prec=120):
            network = Network(self)
            u = network.eliminate()
            flows = dict.fromkeys(FACES[: len(self.walls)], Decimal(0))
            for name, cell, conductance, given in network.wall_faces:
                flows[name] += given - conductance * u[cell]
            flows["source"] = network.volume * sum(map(Decimal, self.source.flat))
            stored = sum(network.storage * abs(u[cell] - Decimal(self.initial[cell])) for cell in u)
        field = np.array([float(u[cell]) for cell in np.ndindex(self.source.shape)]).reshape(self.source.shape)
        return field, {name: float(flow) for name, flow in flows.items()}, float(stored)


class Network:
    """Each cell obeys (anchor + sum of links) * u = heat + sum of link * the neighbour's u."""

    def __init__(self, body):
        shape = body.source.shape
        self.spacing = [Decimal(length) / n for length, n in zip(body.size, shape, strict=True)]
        self.volume = np.prod(self.spacing)
        self.storage = self.volume / Decimal(body.step) if body.step else 0
        cells = list(np.ndindex(shape))
        self.anchor = dict.fromkeys(cells, self.storage)
        self.heat = {c: self.volume * Decimal(body.source[c]) + self.storage * Decimal(body.initial[c]) for c in cells}
        self.links: dict = {cell: {} for cell in cells}
        self.wall_faces = []
        for cell in cells:
            for face in range(2 * len(shape)):
                self.connect(body, cell, face)

    def connect(self, body, cell, face):
        axis, (kind, *values) = face // 2, body.walls[face]
        count, area = body.source.shape[axis], self.volume / self.spacing[axis]
        half = self.spacing[axis] / 2 / Decimal(body.conductivity[cell])
        beyond = cell[axis] + (1 if face % 2 else -1)
        if 0 <= beyond < count or kind == "periodic":
            other = (*cell[:axis], beyond % count, *cell[axis + 1 :])
            link = area / (half + self.spacing[axis] / 2 / Decimal(body.conductivity[other]))
            if other != cell:
                self.links[cell][other] = self.links[cell].get(other, 0) + link
        elif kind != "insulated":
            film = 1 / Decimal(values[0]) if kind == "convection" else 0
            conductance = 0 if kind == "flux" else area / (half + film)
            given = Decimal(values[-1]) * (area if kind == "flux" else conductance)
            self.anchor[cell] += conductance
            self.heat[cell] += given
            self.wall_faces.append((FACES[face], cell, conductance, given))

    def eliminate(self):
        pivots = {}
        for cell, links in self.links.items():
            pivots[cell] = self.anchor[cell] + sum(links.values())
            for other, link in links.items():
                share, theirs = link / pivots[cell], self.links[other]
                self.anchor[other] += share * self.anchor[cell]
                self.heat[other] += share * self.heat[cell]
                del theirs[cell]
                for third, onward in links.items():
                    if third != other:
                        theirs[third] = theirs.get(third, 0) + share * onward
        u: dict = {}
        for cell, links in reversed(self.links.items()):
            u[cell] = (self.heat[cell] + sum(link * u[other] for other, link in links.items())) / pivots[cell]
        return u


def random_pattern(random, cells):
    """Values from 0 to 1: noise, or layers and boxes."""
    kind = random.integers(5)
    if kind < 2:
        return random.random(cells) if kind else 1.0 * (random.random(cells) < random.uniform(0.2, 0.8))
    pattern = np.zeros(cells)
    for _ in range(random.integers(1, 7)):
        starts = [random.integers(n) for n in cells]
        box = [slice(start, start + random.integers(1, 2 + n // 3)) for start, n in zip(starts, cells, strict=True)]
        if kind == 2 or (kind == 3 and random.random() < 0.5):
            across = random.integers(len(cells))
            box = [part if axis == across else slice(None) for axis, part in enumerate(box)]
        pattern[tuple(box)] = random.choice([1, 1, random.random()])
    return pattern if random.random() < 0.5 else 1 - pattern


def random_body(seed, transient=False):
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    cells = [
        pick(*sizes) for sizes in pick([[1, 2, 37, 301]], *[[[3, 23, 41], [1, 7, 13, 19]]] * 3, [[9, 13], [5], [2, 6]])
    ]
    contrast, best = pick(1, 10, 1e4, 1e8, 1e12, 1e15, 1e15, 1e15), pick(1, 1, 1e12)
    conductivity = best / contrast ** random_pattern(random, cells)
    size = [pick(1, 1, 1, 0.3, 1e-2, 1e-4) for _ in cells]
    zero, power = pick(0, 300), pick(0, 0, best, best / contrast)
    walls = []
    for _ in cells:
        periodic = random.random() < 0.15
        for _ in range(2):
            value, film = zero + pick(0, 1, 1, random.random()), best * pick(1e-15, 1e-7, 1, 1e15)
            kinds = [("insulated",), ("fixed", value), ("convection", film, value)] * 2
            walls.append(("periodic",) if periodic else pick(*kinds, ("flux", power * random.normal())))
    if not transient and not {"fixed", "convection"} & {wall[0] for wall in walls}:
        walls[:2] = [("fixed", zero + 1), ("fixed", zero)]
    source = power * random.normal(size=cells) * (random.random(cells) < pick(0, 0.02, 1))
    step = pick(1e-3, 1e6, 1e15, 1e30) / best if transient else 0
    return Body(conductivity, source, zero + random.random(cells), size, walls, step)
