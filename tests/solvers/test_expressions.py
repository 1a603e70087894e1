"""Random expressions against Python's arithmetic."""

import math
import random

import pytest

CELLS = 60
# An operator's place among the others, and its meaning.
OPERATORS = {
    "||": (1, lambda a, b: bool(a or b)),
    "&&": (2, lambda a, b: bool(a and b)),
    "<": (3, lambda a, b: a < b),
    ">=": (3, lambda a, b: a >= b),
    "!=": (3, lambda a, b: a != b),
    "+": (4, lambda a, b: a + b),
    "-": (4, lambda a, b: a - b),
    "*": (5, lambda a, b: a * b),
}
CALLS = {"min": min, "max": max}
CHOICE, COMPARISON, ATOM = 0, 3, 9


def bracketed(part, least):
    text, _, level = part
    return text if level >= least else f"({text})"


def draw(generator, x, depth):
    """Text with no more brackets than it needs, its value, and its level. All values are exact in binary."""
    if depth == 0 or generator.random() < 0.15:
        value = generator.choice([0, 0.25, 0.5, 1, 2, 3])
        return ("x", x, ATOM) if generator.random() < 0.4 else (str(value), value, ATOM)
    a, b = draw(generator, x, depth - 1), draw(generator, x, depth - 1)
    kind = generator.choice([*OPERATORS, *CALLS, "+", "-", "*", "?", "negative", "square", "quarter"])
    if kind in CALLS:
        return f"{kind}({a[0]}, {b[0]})", CALLS[kind](a[1], b[1]), ATOM
    if kind == "?":
        c = draw(generator, x, depth - 1)
        return f"{bracketed(a, 1)} ? {bracketed(b, 1)} : {c[0]}", b[1] if a[1] else c[1], CHOICE
    if kind == "negative":
        return f"(-{bracketed(a, 6)})", -a[1], ATOM
    if kind == "square":
        return f"{bracketed(a, ATOM)}^2", a[1] ** 2, 6
    if kind == "quarter":
        return f"{bracketed(a, 5)}/4", a[1] / 4, 5
    level, meaning = OPERATORS[kind]
    left = bracketed(a, level + (level == COMPARISON))
    return f"{left} {kind} {bracketed(b, level + 1)}", float(meaning(a[1], b[1])), level


@pytest.mark.parametrize("seed", range(10))
def test_random_expressions_mean_what_they_say(halowave, seed):
    generator = random.Random(seed)
    drawn = [draw(generator, cell + 0.5, 3) for cell in range(CELLS)]
    text = "".join(f"x < {cell + 1} ? ({part[0]}) : " for cell, part in enumerate(drawn)) + "0"
    grid = [f"grid.cells={CELLS}", f"grid.size={CELLS}", "time.steps=0", "-t", 1]
    found = halowave.run("[run]\nsolver=diffusion", f"initial.u={text}", *grid)["u"][0]
    assert [part[0] for part, value in zip(drawn, found, strict=True) if not math.isclose(part[1], value)] == []
