"""Seeded random equations and updates against NumPy, on any workers."""

import re

import numpy as np
import pytest
from equation_runs import problem


def central_weights(order, derivative):
    offsets = np.arange(-order // 2, order // 2 + 1)
    moments = np.zeros(order + 1)
    moments[derivative] = derivative
    return dict(
        zip(offsets, np.linalg.solve(np.vander(offsets, increasing=True).T.astype(float), moments), strict=True)
    )


class Model:
    """Fields are padded once, far enough for any nesting, and then shifted as if periodic."""

    PAD = 9

    def __init__(self, random, dimensions, order):
        self.random, self.order = random, order
        self.cells = [int(random.integers(9, 14)) for _ in range(dimensions)]
        self.size = [float(random.choice([1, 1.25])) * count for count in self.cells]
        self.names = ["u", "v", "w"][: random.integers(1, 4)]
        self.periodic = [random.random() < 0.4 for _ in self.cells]
        self.walls = {
            (name, face): random.choice(["insulated", "fixed 0", "fixed 0.5", "gradient 0.25"])
            for name in self.names
            for face in range(2 * dimensions)
        }
        self.state = {name: random.random(self.cells) for name in [*self.names, "m"]}

    def pad(self, name, values):
        for axis, count in enumerate(self.cells):
            widths = [(self.PAD, self.PAD) if other == axis else (0, 0) for other in range(len(self.cells))]
            values = np.pad(values, widths, "wrap" if self.periodic[axis] else "symmetric")
            layers = np.moveaxis(values, axis, -1)
            for side, ghosts in enumerate([layers[..., self.PAD - 1 :: -1], layers[..., -self.PAD :]]):
                kind, _, value = self.walls.get((name, 2 * axis + side), "").partition(" ")
                if kind == "fixed" and not self.periodic[axis]:
                    ghosts[...] = 2 * float(value) - ghosts
                if kind == "gradient" and not self.periodic[axis]:
                    ghosts += float(value) * (2 * np.arange(self.PAD) + 1) * self.size[axis] / count
        return values

    def derivative(self, values, axis, derivative):
        total = sum(w * np.roll(values, -m, axis) for m, w in central_weights(self.order, derivative).items())
        return total / (self.size[axis] / self.cells[axis]) ** derivative

    def evaluate(self, text, state, time):
        padded = {name: self.pad(name, values) for name, values in state.items()}
        names = {"t": time, "sin": np.sin, "tanh": np.tanh, "abs": abs, "max": np.maximum}
        names["at"] = lambda values, *offsets: np.roll(values, [-o for o in offsets], range(len(offsets)))
        names["laplace"] = lambda f: sum(self.derivative(f, axis, 2) for axis in range(len(self.cells)))
        for axis, letter in enumerate("xyz"[: len(self.cells)]):
            centres = (np.arange(-self.PAD, self.cells[axis] + self.PAD) + 0.5) * self.size[axis] / self.cells[axis]
            names[letter] = centres.reshape([-1 if other == axis else 1 for other in range(len(self.cells))])
            names[f"d{letter}"] = lambda f, axis=axis: self.derivative(f, axis, 1)
            names[f"d{letter}{letter}"] = lambda f, axis=axis: self.derivative(f, axis, 2)
        values = eval(re.sub(r"(\w)\[(.*?)\]", r"at(\1, \2)", text), {**names, **padded})
        return (values + 0 * padded["m"])[(slice(self.PAD, -self.PAD),) * len(self.cells)]

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def operator(self):
        letter = self.pick("xyz"[: len(self.cells)])
        return self.pick(["laplace", f"d{letter}", f"d{letter}{letter}"])

    def differentiated(self):
        """Only where no wall is fixed is a function of a field simply that of its ghost cells."""
        name = self.pick(self.names)
        is_fixed = any(
            wall.startswith("fixed") and field == name and not self.periodic[face // 2]
            for (field, face), wall in self.walls.items()
        )
        outer, inner = self.operator(), self.operator()
        inner += inner[1] * (inner == outer and len(inner) == 2)  # dx(dx(u)) is no product of two differences
        arguments = [name, f"m*{name}", f"{inner}({name})", f"{name} - 2*{self.pick(self.names)}"]
        return f"{outer}({self.pick(arguments + [f'{name}**3', f'tanh({name})'] * (not is_fixed))})"

    def term(self, depth, offsets):
        if depth == 0:
            shifted = (
                f"{self.pick([*self.names, 'm'])}[{','.join(str(self.random.integers(-2, 3)) for _ in self.cells)}]"
            )
            leaves = [*self.names, "m", "t", "0.3", f"sin({self.pick('xyz'[: len(self.cells)])})"]
            return self.pick([self.pick(leaves), shifted if offsets else self.differentiated()])
        a, b = self.term(depth - 1, offsets), self.term(depth - 1, offsets)
        return self.pick([f"({a} + {b})", f"({a} - {b})", f"{a}*{b}", f"{a}/(2 + abs({b}))", f"max({a}, -{b})"])

    def run(self, halowave, lines, more, section, words):
        halowave.write_maps(**{name: values.T for name, values in self.state.items()})
        keys = [
            more,
            f"grid.size = {' '.join(map(str, self.size))}",
            f"grid.order = {self.order}",
            "maps.m = maps.h5:/m",
        ]
        keys += [f"initial.{name} = maps.h5:/{name}" for name in self.names]
        for (name, face), wall in self.walls.items():
            wall = "periodic" if self.periodic[face // 2] else wall
            keys.append(f"boundary.{name}.{'xyz'[face // 2]}{['min', 'max'][face % 2]} = {wall}")
        text = problem("; ".join(lines), " ".join(map(str, self.cells)), "; ".join(keys), section)
        run = halowave.run(text, *words)
        return {name: run[name][-1].T for name in self.names}


def workers(seed):
    choices = [("-t", 1), ("-n", 3), ("-n", 2, "-t", 2, "tuning.depth=2")]
    return *choices[seed % 3], "tuning.compile=always" if seed % 8 == 5 else "tuning.compile=never"


def reference(model, texts, scheme, step, steps):
    def rates(state, time):
        return {name: model.evaluate(text, state, time) for name, text in texts.items()}

    def moved(state, factor, slopes):
        return {**state, **{name: state[name] + factor * slopes[name] for name in texts}}

    state, velocity = model.state, dict.fromkeys(texts, 0)
    for number in range(steps):
        time, slopes = number * step, [rates(state, number * step)]
        if scheme == "leapfrog":
            velocity = moved(velocity, step if number else step / 2, slopes[0])
        for share in [0.5, 0.5, 1] * (scheme == "rk4"):
            slopes.append(rates(moved(state, share * step, slopes[-1]), time + share * step))
        weights = {"euler": [1], "rk4": [1 / 6, 1 / 3, 1 / 3, 1 / 6], "leapfrog": [1]}[scheme]
        for weight, slope in zip(weights, [velocity] if scheme == "leapfrog" else slopes, strict=True):
            state = moved(state, weight * step, slope)
    return state


@pytest.mark.parametrize("seed", range(24))
def test_random_equations_match_numpy(halowave, seed):
    random = np.random.default_rng(seed)
    model = Model(random, int(random.choice([1, 2, 2, 3])), int(random.choice([2, 4, 6, 8])))
    scheme = model.pick(["euler", "rk4", "leapfrog"])
    texts = {name: f"{model.differentiated()}*0.2 + {model.term(2, False)}" for name in model.names}
    primes = "''" if scheme == "leapfrog" else "'"
    lines = [f"{name}{primes} = {text}" for name, text in texts.items()]
    more = f"time.scheme = {scheme}; time.step = 1e-3; time.steps = 3"
    found = model.run(halowave, lines, more, "equations", workers(seed))
    expected = reference(model, texts, scheme, 1e-3, 3)
    for name in model.names:
        assert found[name] == pytest.approx(expected[name], abs=1e-12), lines


@pytest.mark.parametrize("seed", range(9))
def test_random_updates_match_numpy(halowave, seed):
    random = np.random.default_rng(seed)
    model = Model(random, seed // 3 + 1, 2)
    texts = {name: f"tanh({model.term(3, True)})" for name in model.names}
    lines = [f"{name} = {text}" for name, text in texts.items()]
    found = model.run(halowave, lines, "time.steps = 4", "updates", workers(seed))
    state = dict(model.state)
    for step in range(4):
        for name, text in texts.items():
            state[name] = model.evaluate(text, state, step)
    for name in model.names:
        assert found[name] == pytest.approx(state[name], abs=1e-11), lines
