"""Run files as people write them, and each kind of bad input."""

import math
import resource

import numpy as np
import pytest

CLEAN = """[run]
solver = diffusion
[grid]
cells = 8 6
size = 2 1
[initial]
u = x < 1 ? sin(pi*x) : y
[boundary]
xmin = convection 5 1 + t
[time]
end = 0.01
[probes]
middle = 1 0.5
"""

SPELLINGS = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "upper case": CLEAN.upper().replace("+ T", "+ t"),
    "indented": CLEAN.replace("\n", " \n\n\t  ").rstrip(),
    "comments": "; title\n" + CLEAN.replace("\n", "  # a = b ; c\n"),
    "commas": CLEAN.replace("8 6", "8,6").replace("2 1", "2e0, 1.0").replace("5 1", "5, 1"),
    "colons and quotes": CLEAN.replace("cells = 8 6", 'cells: "8 6" ; cells').replace("[time]", "[ time ]"),
    "joined files": CLEAN.replace("[time]", "\ufeff[time]"),
    "latin-1 comment": ("# 20 \xb0C\n" + CLEAN).encode("latin-1"),
    "brackets in a list": CLEAN.replace("2 1", "max(1, 2), (3 - 2)"),
    "spaces around operators": CLEAN.replace("8 6", "2 * 4 7 - 1").replace("2 1", "1 + 1, 2/ 2"),
    "words for operators": CLEAN.replace("x < 1 ?", "-1 < x < 1 and not y**2 % 2 > 1 or 0 ?"),
    "long line": CLEAN.replace("sin(pi*x)", " " * 5000 + "sin (pi*x)"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_spelling_does_not_change_the_result(halowave, name):
    assert halowave.run(SPELLINGS[name])["u"].tobytes() == halowave.run(CLEAN)["u"].tobytes()


def test_overrides_replace_add_and_remove(halowave):
    run = halowave.run(CLEAN, "Grid.CELLS = 4 3", "time.steps=9", "time.steps=7", "probes.middle=", "probes.T1=0 0")
    assert (run["u"].shape, run.result["steps"], list(run.result["probes"])) == ((2, 3, 4), 7, ["T1"])


def test_expressions_have_their_usual_meaning(halowave):
    cases = {
        "pi": math.pi,
        "-2^2 + 2^3^2": 508,
        "log(exp(2)) + log10(1000)": 5,
        "mod(-1, 3) + floor(1.5) + max(1, 4, 2) + min(3, 2) + erf(0) + sign(-3)": 8,
        "(0 < x && x <= 9) + (x == -1 || x != -2)": 2,
    }
    text = "".join(f"x < {cell + 1} ? ({formula}) : " for cell, formula in enumerate(cases)) + "0"
    run = halowave.run("[run]\nsolver=diffusion", "grid.cells=5", "grid.size=5", f"initial.u={text}", "time.steps=0")
    assert run["u"][0].tolist() == list(cases.values())


def test_paths_follow_their_origin_and_the_record_runs_anywhere(halowave):
    folder = halowave.folder / 'a "b" #1; c'
    folder.mkdir()
    halowave.write_maps(folder / "maps.h5", k=np.arange(1, 49, dtype="u1").reshape(6, 8))
    halowave.write_maps("maps.h5", start=np.linspace(0, 1, 48, dtype=">f4").reshape(6, 8))
    (folder / "in.ini").write_text(CLEAN + "[material]\nconductivity = maps.h5:/k\n")
    first = halowave.run(folder / "in.ini", "initial.u=maps.h5:start", "tuning.layout=2 1", "-n", 2)
    assert first["u"][0, -1, -1] == 1
    assert "capacity = 1\n" in first.run_file
    (halowave.folder / "elsewhere").mkdir()
    again = halowave.folder / "elsewhere" / "again.ini"
    again.write_text(first.run_file)
    assert halowave.run(again, cwd=again.parent)["u"].tobytes() == first["u"].tobytes()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("size", "szie", "case.ini:5: unknown key grid.szie. The nearest valid key is grid.size"),
        ("[time]", "[tme]", "case.ini:11: unknown key tme.end. The nearest valid key is time.end"),
        ("[probes]", "[probe]", "nearest valid key is probes.middle"),
        ("end = 0.01", "end = 1\nevery = 1", "nearest valid key is output.every"),
        ("solver =", "solvr =", "case.ini:2: unknown key run.solvr. The nearest valid key is run.solver"),
        ("size = 2 1", "CELLS = 3", "case.ini:5: grid.CELLS is repeated: line 4"),
        ("[run]\n", "", "case.ini:1: solver stands before any [section]"),
        ("[grid]\n", "[grid] ", "case.ini:3: a [section] heading needs a line of its own"),
        ("[grid]", "[grid", "case.ini:3: expected [section]"),
        ("size = 2 1", "size 2 1", "case.ini:5: expected [section], key = value"),
        ("size = 2 1", "size = # none", "case.ini:5: grid.size has no value"),
        ("size = 2 1", 'size = "2 1', "case.ini:5: the quotes"),
        ("size = 2 1", "size = 2\u00a01", "case.ini:5: there is a non-breaking space"),
        ("size = 2 1", "size\u200b = 2 1", "case.ini:5: there is a non-breaking space or another invisible"),
        ("diffusion", "diffusion\u202f", "case.ini:2: there is a non-breaking space or another invisible"),
        (": y", ":\n    y > 0.5 ? 1 : 2", "case.ini:8: this seems to continue the line above"),
        ("cells = 8 6", "", "grid.cells is missing"),
        ("end = 0.01", "", "time.end is missing"),
        ("end = 0.01", "end = 1\nsteps = 2", "case.ini:12: time.steps = 2 conflicts with time.end"),
        ("end = 0.01", "end = 1\nstep = 10", "case.ini:12: time.step = 10 is unstable"),
        pytest.param("2 1", "2" + " " * 16000 + "1", "case.ini:5: the limit for a line", id="long line"),
        pytest.param("[time]", "#\n" * 2**19 + "[time]", "larger than 1 MiB", id="large file"),
        pytest.param("middle", "".join(f"p{i} = 0 0\n" for i in range(2000)) + "q", "2000 keys", id="many keys"),
    ],
)
def test_mistakes_in_a_file_are_located(halowave, old, new, expected):
    assert expected in halowave.refuse(CLEAN.replace(old, new))


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("cells=4", "section.key=value"),
        ("grid.cell=4", "command line: unknown key grid.cell"),
        ("run.solver=heat", "Use diffusion"),
        ("grid.cells=8 0", "whole numbers from 1"),
        ("grid.cells=8 2.5", "whole numbers from 1"),
        ("grid.cells=1,024", "comma inside a number"),
        ("grid.cells=1,500", "Add a space after it for two values, or drop the comma"),
        ("grid.cells=1,500 6", "Add a space after it"),
        ("grid.size=1 - 0.5", "has 1 value, but the grid is 2D"),
        ("grid.origin=2 * 3 -1", "has spaces that may or may not part its values"),
        ("grid.size=sqrt (2)", "In a list, spaces part the values"),
        ("time.end=2*x", "it uses x, but must be a constant"),
        ("grid.cells=1.000 6", "point inside a whole number"),
        ("time.steps=2.000", "point inside a whole number"),
        ("grid.cells=8x6", "parted by spaces or commas"),
        ("grid.cells=[8, 6]", "takes no brackets"),
        ("probes.pair=(1, 0.5)", "takes no brackets"),
        ("grid.cells=1 2 3 4", "has 4 values"),
        ("grid.cells=1e9 1e9", "beyond any memory"),
        ("grid.size=2", "has 1 value, but the grid is 2D"),
        ("grid.size=2 -1", "greater than 0"),
        ("grid.size=2 nan", "not a finite number"),
        ("grid.origin=1e30 0", "share a coordinate"),
        ("material.conductivity=-1", "material.conductivity = -1 must not be negative"),
        ("material.capacity=0", "must be greater than 0"),
        ("initial.u=1 + u", "uses u"),
        ("material.conductivity=absent.h5:/k", "absent.h5: No such file"),
        ("material.conductivity=maps.h5", "names no dataset"),
        ("material.source=1/0", "not a finite number"),
        ("material.source=sqrt(0.001 - t)", "is NaN at"),
        ("material.source=x*sqrt(0.001 - t)", "is NaN at x = 0.4226, y = 0.3877, t = 0.001"),
        ("initial.u=1,5", "write 1.5"),
        ("initial.u=x = 3", "compare with =="),
        ("initial.u=\u22121", "outside ASCII"),
        ("initial.u=sine(x)", "'sine' is unknown"),
        ("initial.u=sin x", "argument goes in brackets"),
        ("initial.u=2x", "missing before 'x'. Write a product as 2*x"),
        ("initial.u=2(x + 1)", "missing before '('"),
        ("initial.u=(x < 1) & (y < 1)", "with && or ||"),
        ("initial.u=if(x < 1, 2, 3)", "condition ? a : b"),
        ("initial.u=start.csv", "names no dataset of an HDF5 file"),
        pytest.param("initial.u=" + "(" * 100 + "x" + ")" * 100, "limit is 99 nested brackets", id="deep"),
        pytest.param("initial.u=" + "x+" * 4000 + "x", "limit of 8000 bytes", id="long"),
        pytest.param("initial.u=" + "\u70ed" * 99, "\u70ed... is not", id="cut between characters"),
        ("initial.u=(x", "not a valid expression"),
        ("initial.u=z", "uses z, but the grid is 2D"),
        ("boundary.xmin=dirichlet 1", "Use insulated, periodic, fixed"),
        ("boundary.xmin=radiation 0.9 300", "flux 0.9*5.67e-8*(300^4 - u^4)"),
        ("boundary.left=fixed 0", "unknown key boundary.left. Use boundary.xmin."),
        ("boundary.Top=fixed 0", "Use boundary.ymax, or zmax"),
        ("material.k=200", "Use material.conductivity."),
        ("region.die.lambda=200", "Use region.die.conductivity."),
        ("material.cp=900", "Use material.capacity, which is density times specific heat."),
        ("grid.left=0", "The nearest valid key is grid."),
        ("material.conductivity=200 W/mK", "Values carry no units"),
        ("time.end=10min", "Values carry no units"),
        ("boundary.xmin=fixed", "needs a value"),
        ("boundary.xmin=insulated 0", "takes no value"),
        ("boundary.xmin=convection 5", "film coefficient"),
        ("boundary.xmin=convection -5 1", "film coefficient"),
        ("boundary.xmin=convection hh 1", "'hh'"),
        ("boundary.xmin=convection (2 - 7) 1", "which is at least 0"),
        ("boundary.xmin=convection 7,5 -20", "comma inside a number"),
        ("boundary.ymin=periodic", "does not match boundary.ymax"),
        ("boundary.zmin=fixed 0", "a 2D grid lacks"),
        ("time.end=-1", "negative"),
        ("time.end=1e30", "limit is 1e12 steps"),
        ("time.step=0", "greater than 0"),
        ("time.scheme=leapfrog", "Use explicit"),
        ("output.every=1e-12", "limit is a million"),
        ("output.every=1e-300", "limit is a million"),
        ("probes.far=2.1 0", "outside the grid, where x goes from 0 to 2"),
        ("probes.a/b=0 0", "needs a name"),
        ("tuning.depth=deep", "command line: tuning.depth = deep is not valid"),
    ],
)
def test_bad_values_are_explained(halowave, override, expected):
    assert expected in halowave.refuse(CLEAN, override)


@pytest.mark.parametrize(("wall", "expected"), [("radiation 0.9 300", "(300^4 - u^4)"), ("open", "insulated, fixed")])
def test_a_region_is_offered_the_walls_that_it_can_have(halowave, wall, expected):
    assert expected in halowave.refuse(CLEAN, "region.air.where=x > 1.5", f"region.air.outside={wall}")


@pytest.mark.parametrize(("size", "length"), [("2 * pi", 2 * math.pi), ("1 - 0.5", 0.5), ("3 /-2 * -1", 1.5)])
def test_spaces_around_an_operator_do_not_part_a_list(halowave, size, length):
    run = halowave.run("[run]\nsolver=diffusion", "grid.cells=1", f"grid.size={size}", "time.steps=0")
    assert run["x"].tolist() == [length / 2]


@pytest.mark.parametrize(
    ("cells", "shape"), [("256,128", (128, 256)), ("1, 500", (500, 1)), ("1,50", (50, 1)), ("1,5000", (5000, 1))]
)
def test_other_commas_part_a_list(halowave, cells, shape):
    assert halowave.run("[run]\nsolver=diffusion", f"grid.cells={cells}", "time.steps=0")["u"][0].shape == shape


def test_a_tilde_is_the_home_folder(halowave):
    home = halowave.folder / "home"
    home.mkdir()
    halowave.write_maps(home / "maps.h5", start=np.full((6, 8), 7))
    run = halowave.run(CLEAN, "initial.u=~/maps.h5: /start", env=halowave.environment | {"HOME": str(home)})
    assert (run["u"][0] == 7).all()
    assert f"u = {home.resolve()}/maps.h5" in run.run_file


def test_unreadable_run_files_are_explained(halowave):
    assert "UTF-8" in halowave.refuse(CLEAN.encode("utf-16"))
    assert "No such file" in halowave.refuse(halowave.folder / "absent.ini")
    assert "Is a directory" in halowave.refuse(halowave.folder)
    assert "run.solver is missing" in halowave.refuse("")


@pytest.mark.parametrize(
    ("words", "status", "expected"),
    [
        (["grid.cell=4"], 2, "unknown key"),
        (["initial.u=maps.h5:/hole"], 2, "is NaN at x = 1.875, y = 0.916667"),
        (["material.conductivity=x + y < 2.7 ? 1 : -3"], 2, "is -3 at x = 1.9"),
        (["material.capacity=maps.h5:/turned"], 2, "(8, 6)"),
        (["material.capacity=maps.h5:/absent"], 2, "absent"),
        (["material.conductivity=1 + x", "time.step=1"], 2, "unstable"),
        (["boundary.xmax=fixed log(0.9 - y)"], 2, "is NaN at x = 2, y = 0.916667"),
        (["initial.u=x < 1 ? 1e308 : -1e308"], 1, "blown up"),
        (["grid.cells=1e7 1e7", "time.steps=1"], 1, "memory"),
        (["-o", "absent/out.h5"], 1, "absent/out.h5"),
    ],
)
def test_a_fault_on_any_rank_ends_all_and_spares_the_earlier_output(halowave, words, status, expected):
    hole = np.ones((6, 8))
    hole[-1, -1] = np.nan
    halowave.write_maps(hole=hole, turned=np.ones((8, 6)))
    earlier = halowave.folder / "earlier.h5"
    earlier.write_bytes(b"precious")
    launcher = [halowave.mpiexec, "-n", 3]
    assert expected in halowave.refuse(CLEAN, "-o", earlier, "--force", *words, status=status, before=launcher)
    assert earlier.read_bytes() == b"precious"


def test_an_output_that_does_not_fit_is_one_error(halowave):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**26, 2**26))

    words = ["grid.cells=500 500", "output.every=1e-4"]
    assert "refused.h5" in halowave.refuse(CLEAN, *words, status=1, preexec_fn=limit_files)
    assert not list(halowave.folder.glob("refused*"))


def test_a_quotient_that_is_whole_but_for_rounding_counts_cells(halowave):
    text = "[run]\nsolver = diffusion\n[time]\nsteps = 1\n"
    assert halowave.run(text, "grid.cells=0.3/0.1 0.01/1e-5").result["cells"] == [3, 1000]
    assert "round(...)" in halowave.refuse(text, "grid.cells=1/0.3")
