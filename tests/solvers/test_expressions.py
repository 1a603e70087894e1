"""Expressions in run files. tests/framework/expression has the parser, the functions and the interpreter."""

import math
import random
from pathlib import Path

import pytest

CELLS = 60
INPUTS = Path(__file__).parent / "inputs"
WITHOUT_FMA = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4"}
# An operator's place among the others, and its meaning.
OPERATORS = {
    "||": (1, lambda a, b: bool(a or b)),
    "or": (1, lambda a, b: bool(a or b)),
    "&&": (2, lambda a, b: bool(a and b)),
    "and": (2, lambda a, b: bool(a and b)),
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
    """Text with no more brackets than it needs, its value, and its level. The parameter pN is N + 0.5."""
    if depth == 0 or generator.random() < 0.15:
        value = generator.choice([0, 0.25, 0.5, 1, 2, 3])
        return (f"p{int(x)}", x, ATOM) if generator.random() < 0.4 else (str(value), value, ATOM)
    a, b = draw(generator, x, depth - 1), draw(generator, x, depth - 1)
    kind = generator.choice(
        [*OPERATORS, *CALLS, "+", "-", "*", "?", "negative", "square", "quarter", "%", "not", "chain"]
    )
    if kind in CALLS:
        return f"{kind}({a[0]}, {b[0]})", CALLS[kind](a[1], b[1]), ATOM
    if kind == "?":
        c = draw(generator, x, depth - 1)
        return f"{bracketed(a, 1)} ? {bracketed(b, 1)} : {c[0]}", b[1] if a[1] else c[1], CHOICE
    if kind == "negative":
        return f"(-{bracketed(a, 6)})", -a[1], ATOM
    if kind == "square":
        return f"{bracketed(a, ATOM)}{generator.choice(['^', '**'])}2", a[1] ** 2, 6
    if kind == "%":
        return f"{bracketed(a, 5)} % 3", a[1] % 3, 5
    if kind == "not":
        return f"not {bracketed(a, COMPARISON)}", float(not a[1]), 2
    if kind == "chain":
        return f"1 <= {bracketed(a, 4)} < {bracketed(b, 4)}", float(1 <= a[1] < b[1]), COMPARISON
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
    parameters = "".join(f"p{cell} = {cell + 0.5}\n" for cell in range(CELLS))
    grid = [f"grid.cells={CELLS}", f"grid.size={CELLS}", "time.steps=0", "-t", 1]
    found = halowave.run(f"[run]\nsolver=diffusion\n[parameters]\n{parameters}", f"initial.u={text}", *grid)["u"][0]
    assert [part[0] for part, value in zip(drawn, found, strict=True) if not math.isclose(part[1], value)] == []


def test_a_capital_t_is_refused(halowave):
    message = halowave.refuse(INPUTS / "capital-t.ini")
    assert "capital-t.ini:13: boundary.xmax" in message and "at character 21 ('T^4 - 300^4)')" in message
    assert "Write t for the time, or u for the temperature" in message


@pytest.mark.parametrize(
    ("keys", "dataset"),
    [
        (["run.solver=diffusion", "grid.cells=301 203", "time.steps=1", "initial.u=sin(9*x+y)*exp(-7*x*y)"], "u"),
        (["run.solver=monte-carlo", "monte-carlo.integrand=sin(9*x1)*x2^x1", "monte-carlo.samples=1e5"], "estimate"),
    ],
    ids=["diffusion", "monte-carlo"],
)
def test_the_processor_changes_no_bit(halowave, keys, dataset):
    usual = halowave.run("", *keys)[dataset].tobytes()
    older = halowave.environment | WITHOUT_FMA
    assert halowave.run("", *keys, env=older)[dataset].tobytes() == usual
    assert halowave.run("", *keys, "tuning.isa=portable", "-t", 3, env=older)[dataset].tobytes() == usual


@pytest.mark.parametrize(
    ("flux", "cure"), [("t//1", "floor(a/b)"), ("heaviside(t - 1)", "(t > a)"), ("(t > 1)*sqrt(t - 1)", "? value : 0")]
)
def test_habits_from_other_languages_get_their_cure(halowave, flux, cure):
    text = "[run]\nsolver = diffusion\n[grid]\ncells = 3\n[time]\nend = 2\n"
    assert cure in halowave.refuse(text, f"boundary.xmin=flux {flux}")
