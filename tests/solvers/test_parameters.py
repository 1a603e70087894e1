"""[parameters]: names that any value of any solver may use."""

import json

import pytest

PLAIN = """[run]
solver = diffusion
[grid]
cells = 12 6
size = 0.5 0.25
[material]
conductivity = 3
source = 100*exp(-((x - 0.5*t)^2 + y^2))
[boundary]
xmin = convection 6 20 + t
[time]
steps = 12
[probes]
middle = 0.25 0.125
"""
NAMED = """[run]
solver = diffusion
[grid]
cells = 2*n n
size = L L / 2
[material]
conductivity = k
source = power*exp(-r2)
[boundary]
xmin = convection 2*K air
[time]
steps = n + n
[probes]
middle = l/2, l/4
[parameters]
r2 = (x - speed*t)^2 + y^2
speed = L
L = 0.5
n = 6
k = n/2
power = 100
air = 20 + t
spare = 1
"""
INTEGRAL = """[run]
solver = monte-carlo
[parameters]
width = 2
bell = exp(-(x1^2 + x2^2)/width)
spare = 1
[monte-carlo]
integrand = bell
upper = width
samples = 1e5*width
"""


def test_parameters_stand_for_their_values_in_any_key_and_order(halowave):
    named = halowave.run(NAMED, "tuning.tile=n 2*n", "tuning.depth=n/3", "restart.wall_time=n*3600")
    assert named.result == halowave.run(PLAIN).result


def test_an_override_changes_a_parameter_and_is_recorded(halowave):
    changed = halowave.run(NAMED, "parameters.POWER=120")
    assert changed.result == halowave.run(PLAIN.replace("100*", "120*")).result
    assert "power = 120\n" in changed.run_file
    assert halowave.run(changed.run_file).result == changed.result


def test_the_command_line_may_add_a_parameter_that_is_used(halowave):
    added = halowave.run(PLAIN, "parameters.a=b + 1", "parameters.b=2", "material.conductivity=a")
    assert added.result == halowave.run(PLAIN).result


@pytest.mark.parametrize(
    ("solver", "key", "others"),
    [
        ("mandelbrot", "mandelbrot.pixels={0} {0}", []),
        ("wavefront", "wavefront.rows={0}", ["wavefront.kernel=paths", "wavefront.columns=5"]),
        ("monte-carlo", "monte-carlo.integrand={0}*x1", ["monte-carlo.samples=99"]),
    ],
)
def test_every_solver_takes_parameters(halowave, solver, key, others):
    case = f"[run]\nsolver = {solver}\n[parameters]\nn = 3^2\n"
    halowave("diff", *(halowave.run(case, key.format(value), *others).path for value in ("n", 9)))
    assert "[parameters]\n  NAME" in halowave("keys", solver).stdout


def test_a_sweep_may_vary_a_parameter(halowave):
    submit = ["submit", halowave.write(NAMED.replace("n = 6\n", "")), "--dry-run"]
    script = halowave(*submit, "--sweep", "parameters.n=4", "--sweep", "parameters.n=8").stdout
    assert "--array=0-1" in script and "parameters.n=8" in script
    refused = halowave(*submit, "parameters.n=4", "--sweep", "parameters.powr=1", status=2).stderr
    assert "no value uses it" in refused


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("spare = 1", "spare = 2 +", "case.ini:23: parameters.spare = 2 + is not a valid parameter: at the end"),
        ("speed = L", "speed = 2L", "case.ini:17: parameters.speed = 2L is not a valid parameter: at character 2"),
        ("speed = L", "speed = r2", "r2 and speed depend on each other, in a cycle"),
        ("spare = 1", "spare = T", "case.ini:23: parameters.spare = T is not a valid parameter"),
        ("spare = 1", "N = 1", "case.ini:23: parameters.N is repeated"),
        ("spare = 1", "T = 300", "taken by the variable t"),
        ("spare = 1", "u = 1", "taken by the variable u"),
        ("spare = 1", "z = 1", "taken by the variable z"),
        ("spare = 1", "exp = 1", "taken by the function exp"),
        ("spare = 1", "pi = 3", "taken by the constant pi"),
        ("spare = 1", "not = 1", "taken by an operator"),
        ("spare = 1", "auto = 1", "taken by a keyword"),
        ("spare = 1", "Time = 1", "taken by a dataset"),
        ("spare = 1", "heat-flux = 1", "letters, digits and _"),
        ("power*", "powr*", "case.ini:8: material.source = powr*exp(-r2) is not a valid expression"),
        ("power*", "powr*", "'powr' is unknown. The nearest known name is power."),
        ("2*n n", "2*n nn", "'nn' is unknown"),
        ("n + n", "n/4", "must be a whole number"),
        ("L L / 2", "L air", "of air, it uses t, but must be a constant"),
        ("conductivity = k", "latent_heat = air", "uses t"),
        ("air = 20 + t", "air = z", "uses z, but the grid is 2D"),
    ],
)
def test_mistakes_with_parameters_are_located(halowave, old, new, expected):
    assert expected in halowave.refuse(NAMED.replace(old, new))


@pytest.mark.parametrize("override", ["parameters.powr=1", "parameters.powr=", "parameters.convection=1"])
def test_a_misspelt_override_does_not_pass_unseen(halowave, override):
    message = halowave.refuse(NAMED, override)
    assert "is not in the run file, and no value uses it" in message
    assert "powr" not in override or message.endswith("parameters.power.")


def test_the_longest_chain_of_parameters_runs_and_resumes(halowave):
    chain = "".join(f"p{i} = (p{i + 1} + p{i + 1})/2\n" for i in range(1980)) + "p1980 = x1\n"
    case = [halowave.write(f"{INTEGRAL}[parameters]\n{chain}", "chain.ini"), "monte-carlo.integrand=p0", "--resume"]
    halowave("run", *case, "restart.wall_time=1e-9", status=75)
    result = json.loads(halowave("run", *case, "--json").stdout)["result"]
    assert result["estimate"] == halowave.run(INTEGRAL, "monte-carlo.integrand=x1").result["estimate"]


@pytest.mark.parametrize(
    ("case", "same", "changes"),
    [
        (NAMED, "power=1e2", {"speed=0.4": "parameters.speed", "air=21 + t": "parameters.air", "k=2": "conductivity"}),
        (INTEGRAL, "width=2.0", {"bell=x1*x2": "parameters.bell"}),
    ],
    ids=["diffusion", "monte-carlo"],
)
def test_a_resumed_run_notices_a_changed_parameter_that_it_uses(halowave, case, same, changes):
    resume = ["run", halowave.write(case), "--resume", "tuning.depth=1"]
    halowave(*resume, "restart.wall_time=1e-9", status=75)
    for change, key in changes.items():
        assert f"{key} differs" in halowave(*resume, f"parameters.{change}", status=2).stderr
    halowave(*resume, "parameters.spare=2", f"parameters.{same}")
    halowave("diff", "case.h5", halowave.run(case).path)
