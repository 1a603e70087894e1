"""Run files of equations, from few words."""

import numpy as np


def problem(equations, cells, more="", section="equations"):
    """`equations` and `more` have a ; between lines. The latter has section.key = value."""
    lines = ["[run]", "solver = equations", "[grid]", f"cells = {cells}", f"[{section}]", *equations.split("; ")]
    for line in filter(None, more.split("; ")):
        heading, rest = line.split(".", 1)
        lines += [f"[{heading}]", rest]
    return "\n".join(lines) + "\n"


def ricker(time, frequency):
    phase = (np.pi * (frequency * time - 1.2)) ** 2
    return (1 - 2 * phase) * np.exp(-phase)


def ricker_text(frequency):
    return f"parameters.phase = (pi*({frequency}*t - 1.2))^2; parameters.w = (1 - 2*phase)*exp(-phase)"


def convergence_order(errors):
    return np.log2(errors[0] / errors[1])
