"""halowave compare on a grid: its trials, files and refusals. No test depends on how long anything takes."""

import csv
import json
import os

import h5py
import numpy as np
import pytest

HEAT = """
[run]
solver = diffusion
[grid]
cells = 37 23
[initial]
u = sin(7*x)*y
[boundary]
xmin = fixed 1
[time]
end = 1e3
[probes]
near = 0.3 0.3
"""
WAVE = """
[run]
solver = equations
[grid]
cells = 37 23
[equations]
p'' = laplace(p)
[initial]
p = sin(5*x)*y
[time]
end = 100
"""
QUICK = ["compare.rounds=3", "compare.steps=5", "-t", 1, "-o", "out.h5", "--force"]


def compare(halowave, case, *words, **options):
    return json.loads(halowave("compare", halowave.write(case), *QUICK, *words, "--json", **options).stdout)


def listed(report, study, *columns):
    return [tuple(row[column] for column in columns) for row in report["rows"] if row["study"] == study]


def test_trials_agree_across_json_csv_and_hdf5(halowave):
    report = compare(halowave, HEAT, "tuning.depth=3", "tuning.layout=1 3", "-n", 3)
    rows = report["rows"]
    *fixed, automatic = listed(report, "halos", "schedule", "depth", "ranks", "auto")
    assert fixed == [("blocking", 1, 3, 0), ("overlapped", 1, 3, 0), *[("deep", depth, 3, 0) for depth in (2, 3, 4)]]
    assert automatic[3] == 1
    scaled = [(schedule, ranks) for schedule in ("blocking", "overlapped", "deep") for ranks in (1, 2, 3)]
    assert listed(report, "strong", "schedule", "ranks", "cells") == [(*trial, 37 * 23) for trial in scaled]
    assert listed(report, "weak", "schedule", "ranks", "cells") == [(*trial, 37 * 23 * trial[1]) for trial in scaled]
    assert {(row["steps"], row["same_bits"], row["nodes"]) for row in rows} == {(5, 1, 1)}
    for study, power in (("strong", 1), ("weak", 0)):
        times = listed(report, study, "seconds", "ranks", "efficiency")[:3]
        assert [trial[2] for trial in times] == pytest.approx([times[0][0] / s / ranks**power for s, ranks, _ in times])

    with open(halowave.folder / "out.csv") as file:
        lines = [(line["study"], line["schedule"], float(line["seconds"])) for line in csv.DictReader(file)]
    assert lines == [(row["study"], row["schedule"], row["seconds"]) for row in rows]
    with h5py.File(halowave.folder / "out.h5") as file:
        assert file["compare/seconds"][()].tolist() == [row["seconds"] for row in rows]
    assert "an output of compare" in halowave("table", "out.h5", status=2).stderr
    assert "is from compare" in halowave("table", "--results", "out.h5").stderr
    halowave("plot", "out.h5", "-o", "again.png")
    assert (halowave.folder / "again.png").read_bytes() == (halowave.folder / "out.png").read_bytes()


GRADED = ["grid.cells=", "grid.x=0.4:2*9:3 0.6:19", "grid.y=1:23", "grid.geometry=cylindrical", "boundary.xmin="]
REGION = ["region.hole.where=hypot(x - 0.7, y - 0.6) < 0.2", "region.hole.outside=convection 2 0"]


@pytest.mark.parametrize(
    ("case", "words", "stepping", "has_depths", "omitted"),
    [
        (HEAT, ["time.step=1.1e-4"], "explicit", True, None),  # at the limit, so that it is unstable on any finer grid
        (HEAT, [*GRADED, *REGION, "time.step=2e-5"], "explicit", None, None),
        (HEAT, ["time.scheme=crank-nicolson", "time.step=0.01"], "fixed", False, None),
        (HEAT, ["time.scheme=steady", "material.source=1 + x"], "steady", False, None),
        (HEAT, ["time.scheme=adaptive"], "adaptive", None, "an adaptive step"),
        (HEAT, ["material.conductivity=maps.h5:/k"], "explicit", True, "a map fits only"),
        (WAVE, [], "explicit", True, None),
    ],
    ids=["given step", "graded with a region", "implicit", "steady", "adaptive", "map", "equations"],
)
def test_each_kind_of_problem_gets_the_trials_that_suit_it(halowave, case, words, stepping, has_depths, omitted):
    halowave.write_maps(k=np.random.default_rng(1).uniform(1, 2, (23, 37)))
    report = compare(halowave, case, *words, "tuning.compile=never", "-n", 2)
    assert report["stepping"] == stepping and report["difference"] < 1e-2
    assert has_depths in (None, ("deep",) in listed(report, "halos", "schedule"))
    assert set(listed(report, "strong", "ranks")) == {(1,), (2,)}
    assert set(listed(report, "weak", "ranks", "cells")) == (set() if omitted else {(1, 851), (2, 1702)})
    assert not omitted or any(omitted in sentence for sentence in report["findings"])


def test_a_refined_problem_that_cannot_run_ends_only_the_weak_scaling(halowave):
    fourth_order = WAVE.replace("p'' = laplace(p)", "p' = -laplace(laplace(p))")
    words = ["grid.cells=20", "initial.p=sin(x)", "time.scheme=euler", "time.step=7e-7", "tuning.compile=never"]
    report = compare(halowave, fourth_order, *words, "-n", 2)
    assert listed(report, "strong") and not listed(report, "weak")
    assert "Weak scaling stops before 2 ranks" in report["findings"][-1] and "unstable" in report["findings"][-1]
    halowave("plot", "out.h5")


def test_one_rank_times_the_halos_of_a_short_run(halowave):
    text = halowave("compare", halowave.write(HEAT), *QUICK, "time.steps=2", "-n", 1).stdout
    for phrase in ("times 2 steps", "where the run ends", "the same bits", "One rank has no messages", "deep"):
        assert phrase in text
    assert "Strong" not in text


def test_more_ranks_than_cores_are_marked_and_not_judged(halowave):
    one_core = (halowave.mpiexec, "-n", 2, "taskset", "-c", min(os.sched_getaffinity(0)))
    report = compare(halowave, HEAT, before=one_core)
    assert set(listed(report, "strong", "ranks", "oversubscribed")) == {(1, 0), (2, 1)}
    said = " ".join(report["findings"])
    assert "more than there are cores" in said and "Strong scaling" not in said


def test_given_rank_counts_are_the_base_of_scaling(halowave):
    report = compare(halowave, HEAT, "compare.ranks=2 3", "compare.steps=1", "-n", 4)
    assert set(listed(report, "strong", "ranks")) == {(2,), (3,), (4,)}
    assert set(listed(report, "weak", "ranks", "cells")) == {(2, 851), (4, 1702)}


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["time.steps=0"], 2, "time.steps = 0 leaves nothing to compare"),
        (["compare.ranks=1 3"], 2, "beyond the 2 that there are"),
        (["compare.steps=0"], 2, "compare.steps"),
        (["-o", "out.png"], 2, "Give -o out.h5"),
        (["material.source=1e308", "time.step=1e-4", "initial.u=1.797e308", "boundary.xmin="], 1, "blown up"),
    ],
)
def test_refusals_leave_no_files(halowave, words, status, message):
    done = halowave("compare", halowave.write(HEAT), *QUICK, *words, "-n", 2, status=status)
    assert done.stderr.count("halowave: ") == 1 and message in done.stderr
    assert not list(halowave.folder.glob("out*"))


def test_a_solver_without_schedules_is_refused(halowave):
    assert "no schedules to compare" in halowave("compare", halowave.runs / "pi.ini", status=2).stderr


@pytest.mark.parametrize(("length", "status"), [("time.end=1e-3", 0), ("restart.wall_time=1e-9", 75)])
def test_the_output_of_a_run_is_not_offered_for_replacing(halowave, length, status):
    halowave("run", halowave.write(HEAT), length, status=status)
    for words in (["compare"], ["compare", "--resume"], ["submit", "--compare", "--dry-run"]):
        message = halowave(*words, "case.ini", length, status=2).stderr
        assert "-o timings.h5" in message and "--force" not in message
    assert "halowave diff" in halowave("compare", "case.h5", "other.h5", status=2).stderr


def test_the_chart_names_the_grid_and_the_depths(halowave, words):
    report = compare(halowave, HEAT, "compare.steps=16", "tuning.depth=13", "-n", 1)
    assert [report[f"cells_{axis}"] for axis in "xyz"] == [37, 23, 0]
    text = words("out.h5")
    assert "37 × 23 cells" in text and "1316" in text
