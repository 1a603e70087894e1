"""Diffusion runs given as a few keywords, for the tests of nonlinear problems and their schemes."""

EMPTY = "[run]\nsolver = diffusion\n"
SECTIONS = {
    "grid": "cells size origin geometry x y",
    "material": "conductivity conductivity_y capacity source latent_heat melting",
    "initial": "u",
    "boundary": "all xmin xmax ymin ymax zmin zmax",
    "time": "scheme end step steps accuracy tolerance",
    "output": "every fields",
}
SECTION_OF = {key: section for section, keys in SECTIONS.items() for key in keys.split()}
TRANSIENT = ["explicit", "backward-euler", "crank-nicolson", "adaptive"]


def overrides(keys):
    """Any other key is spelt with two underscores for each dot, as in region__die__power."""
    return [
        f"{SECTION_OF[key]}.{key}={value}" if key in SECTION_OF else f"{key.replace('__', '.')}={value}"
        for key, value in keys.items()
    ]


def stepping(scheme, end, steps):
    """The keys of a scheme, with so many steps if it does not choose them."""
    return {"scheme": scheme, "end": end} | ({} if scheme in ("explicit", "adaptive") else {"step": end / steps})


def assert_balanced(run, tolerance=1e-9, floor=1e-13):
    balance = run.result["balance"]
    assert abs(balance["error"]) <= tolerance * max(map(abs, balance.values())) + floor, balance


def solve(halowave, *words, floor=1e-13, **keys):
    """A run on one thread, whose heat balance must close."""
    run = halowave.run(EMPTY, "-t", 1, *words, *overrides(keys))
    assert_balanced(run, 1e-7 if keys.get("scheme") == "steady" else 1e-9, floor)
    return run


def failure(halowave, *words, status=1, **keys):
    return halowave.refuse(EMPTY, "-t", 1, *words, *overrides(keys), status=status)
