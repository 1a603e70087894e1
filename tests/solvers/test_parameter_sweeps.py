"""Ranges of --sweep, and the sweep of halowave run."""

import csv
import json
import os
import random
import re
import signal
import subprocess
import time
from decimal import Decimal

import h5py
import pytest
from conftest import ROOT

SMALL = "[run]\nsolver = diffusion\n[grid]\ncells = 37 23\n[initial]\nu = a * x * y\n[time]\nsteps = 11\n"
SMALL += "[parameters]\na = 1\n"
PATHS = [ROOT / "runs/paths.ini", "wavefront.columns=11"]


@pytest.fixture(autouse=True)
def run_file(halowave):
    halowave.write(SMALL)
    halowave.environment["HALOWAVE_PROFILE"] = os.devnull


def swept(*values):
    return [word for value in values for word in ("--sweep", value)]


def values_of(halowave, *ranges):
    script = halowave("submit", "case.ini", "--dry-run", *swept(*[f"parameters.a{text}" for text in ranges])).stdout
    return re.findall(r"parameters\.a=([^\s)]+)", script)


def sweep(halowave, *words, status=0):
    return json.loads(halowave("run", *words, "-t", 1, "--json", status=status).stdout)["cases"]


def states(cases):
    return [case["state"] for case in cases]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 to 4", "1 2 3 4"),
        ("-0.3 to 0.3 step 0.1", "-0.3 -0.2 -0.1 0 0.1 0.2 0.3"),
        ("1 to 0 step 0.4", "1 0.6 0.2"),
        ("1 TO 0 Step -0.5", "1 0.5 0"),
        ("1 to 1.9999999999 step 0.5", "1 1.5"),
        ("1e6 to 1000000.00000003 step 1e-8", "1000000 1000000.00000001 1000000.00000002 1000000.00000003"),
        ("5 to 5", "5"),
        ("0 to 1 count 4", "0 0.33333333333 0.66666666667 1"),
        ("0 to 3.141592653589793 count 2", "0 3.141592653589793"),
        ("1e-3 to 10 count 5 log", "0.001 0.01 0.1 1 10"),
        ("-1 to -10 count 3 log", "-1 -3.16227766017 -10"),
        ("64 to 5 factor 2", "64 32 16 8"),
        ("1 to 2e12 factor 1048576", "1 1048576 1099511627776"),
        ("1e-30 to 1e30 count 4 log", "1e-30 1e-10 10000000000 1e+30"),
    ],
)
def test_a_range_has_the_values_that_a_person_would_write(halowave, text, expected):
    assert " ".join(values_of(halowave, f" from {text}")) == expected


def test_ranges_match_decimal_arithmetic(halowave):
    chooser = random.Random(19)
    for _ in range(15):
        unit, count = Decimal(10) ** chooser.randint(-12, 6), chooser.randint(2, 12)
        step = chooser.choice([-1, 1]) * chooser.randint(1, 999) * unit
        first = chooser.choice([chooser.randint(-9999, 9999) * unit, -chooser.randrange(count) * step])
        expected = [first + which * step for which in range(count)]
        spacing = chooser.choice([f"step {step}", f"count {count}"])
        assert [*map(Decimal, values_of(halowave, f" from {first} to {expected[-1]} {spacing}"))] == expected


def test_ranges_and_values_of_one_key_join_in_order(halowave):
    assert values_of(halowave, "=0", " from 1 to 4 factor 2", " from 9 to 8") == ["0", "1", "2", "4", "9", "8"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" from 1", "Write a range as"),
        (" from 1 to 5 step 1 log", "Write a range as"),
        ("=1..5", "Write a range as"),
        ("=from 1 to 5", "Write a range as"),
        (" from 1 to pi", "pi where a plain number belongs"),
        (" from 1 to 1e999", "plain number"),
        (" from 0 to 1 count 3 log", "cannot reach or cross 0"),
        (" from 1 to 2 step 0", "other than 0"),
        (" from 1 to 2 factor 1", "other than 1"),
        (" from 1 to 2 count 2.5", "whole count"),
        (" from 1 to 1 count 2", "different ends"),
        (" from 0.1 to 0.5", "smaller step"),
        (" from 1 to 1e300", "limit of 10000"),
        (" from 1 to 1.0000000000001 count 9", "too close"),
    ],
)
def test_a_bad_range_is_explained(halowave, text, expected):
    assert expected in halowave("run", "case.ini", "--sweep", f"parameters.a{text}", status=2).stderr


def test_a_sweep_writes_what_single_runs_would_and_says_how_to_tabulate_it(halowave):
    words = swept("parameters.a from 2 to 3", "time.steps=5", "time.steps=7")
    printed = halowave("run", "case.ini", *words, "-n", 2, "-t", 1, "-o", "my scan.h5").stdout
    assert printed.count("2 ranks x 1 thread") == 4
    assert "[3/4] my scan_2.h5  parameters.a=3  time.steps=5\n" in printed
    halowave("diff", "my scan_2.h5", halowave.run(SMALL, "parameters.a=3", "time.steps=5").path)
    advice = printed.splitlines()[-1].partition(": halowave ")[2]
    table = halowave(before=["bash", "-c", f'"$0" {advice}']).stdout.splitlines()
    assert [row[0] for row in csv.reader(table[1:])] == [f"my scan_{which}.h5" for which in range(4)]


def test_every_case_is_checked_before_the_first_runs(halowave):
    assert "unstable" in halowave("run", "case.ini", *swept("time.step=1e-6", "time.step=10"), status=2).stderr
    (halowave.folder / "case_1.h5").write_text("mine")
    words = ["run", "case.ini", *swept("parameters.a from 1 to 2")]
    assert "case_1.h5 exists already" in halowave(*words, status=2).stderr
    assert not (halowave.folder / "case_0.h5").exists()
    assert halowave(*words, "--force", "--quiet").stdout == ""
    assert h5py.is_hdf5(halowave.folder / "case_1.h5")


def test_a_failing_case_does_not_lose_the_others(halowave):
    words = ["case.ini", *swept("material.source=1", "material.source=1e300*u^2", "material.source=2")]
    cases = sweep(halowave, *words, "initial.u=1", "time.step=1e-5", status=1)
    assert states(cases) == ["done", "failed", "done"]
    assert cases[2]["values"] == {"material.source": "2"}
    assert (cases[2]["output"], cases[2]["result"]["steps"]) == ("case_2.h5", 11)


def test_a_sweep_is_refused_once_under_a_launcher(halowave):
    done = halowave("run", "case.ini", *swept("parameters.a=2"), before=[halowave.mpiexec, "-n", 2], status=2)
    assert done.stderr.count("Use -n instead") == 1


def test_a_sweep_keeps_the_run_file_that_it_checked(halowave):
    done = halowave("run", "/dev/stdin", *swept("parameters.a from 1 to 2"), "-n", 2, input=SMALL)
    assert "Done: 2 of 2 cases" in done.stdout


def test_a_sweep_over_a_parameter_compiles_once(halowave):
    compiler = halowave.folder / "compiler"
    compiler.write_text(f'#!/bin/sh\necho >>{halowave.folder}/compilations\nexec cc "$@"\n')
    compiler.chmod(0o755)
    halowave.environment |= {"HALOWAVE_CC": str(compiler), "HALOWAVE_CACHE": str(halowave.folder / "cache")}
    halowave.write(
        "[run]\nsolver = equations\n[parameters]\na = 1\n[grid]\ncells = 9\n[equations]\nu' = a - u\n"
        "[time]\nsteps = 5\nscheme = euler\n[tuning]\ncompile = always\n"
    )
    halowave("run", "case.ini", "parameters.a=0.3")
    alone = (halowave.folder / "compilations").read_text()
    halowave.environment["HALOWAVE_CACHE"] += "2"
    sweep(halowave, "case.ini", *swept("parameters.a from 0.3 to 0.9 count 3"))
    assert (halowave.folder / "compilations").read_text() == 2 * alone


def start_and_signal(halowave, words, started, send):
    command = [str(word) for word in (halowave.program, "run", *words, "-t", 1, "--json")]
    options = {"cwd": halowave.folder, "env": halowave.environment, "start_new_session": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        while not (halowave.folder / started).exists():
            assert process.poll() is None
            time.sleep(0.01)
        send(process.pid)
        return process.communicate(timeout=120)[0], process.returncode


@pytest.mark.parametrize(
    ("send", "ranks"),
    [(lambda pid: os.kill(pid, signal.SIGUSR1), 1), (lambda pid: os.killpg(pid, signal.SIGINT), 2)],
    ids=["warning", "ctrl-c"],
)
def test_a_signal_checkpoints_the_case_and_stops_the_sweep(halowave, send, ranks):
    words = ["case.ini", *swept("time.steps=3", "time.steps=1e12", "time.steps=5"), "-n", ranks]
    printed, status = start_and_signal(halowave, words, "case_1.h5.part", send)
    assert (status, states(json.loads(printed)["cases"])) == (75, ["done", "stopped", "not started"])
    assert (halowave.folder / "case_1.h5.checkpoint").exists()


def test_a_killed_sweep_leaves_no_case_running(halowave):
    words = ["case.ini", *swept("time.steps=1e12")]
    start_and_signal(halowave, words, "case_0.h5.part", lambda pid: os.kill(pid, signal.SIGKILL))
    deadline = time.monotonic() + 60
    while not (halowave.folder / "case_0.h5.checkpoint").exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_forced_sweep_that_stopped_resumes_its_own_outputs_and_replaces_the_older_ones(halowave):
    words = ["case.ini", "time.steps=999", *swept("parameters.a from 1 to 2")]
    sweep(halowave, *words, "material.conductivity=7")
    assert states(sweep(halowave, *words, "--force", "restart.wall_time=1e-9", status=75)) == ["stopped", "not started"]
    cases = sweep(halowave, *words, "--force", "--resume")
    assert cases[0]["result"]["first_step"] > 0
    for which in range(2):
        halowave("diff", f"case_{which}.h5", halowave.run(SMALL, "time.steps=999", f"parameters.a={which + 1}").path)


def test_resuming_does_not_repeat_finished_cases_that_have_no_restart_points(halowave):
    sweep(halowave, *PATHS, *swept("wavefront.rows=5"))
    cases = sweep(halowave, *PATHS, *swept("wavefront.rows from 5 to 6"), "--resume")
    assert [(case["state"], "result" in case) for case in cases] == [("done", False), ("done", True)]


def test_the_ranks_of_each_comparison_fill_the_cores_with_its_threads(halowave):
    halowave.environment["OMP_NUM_THREADS"] = "2"
    words = ["case.ini", "compare.rounds=3", *swept("tuning.threads from 1 to 2")]
    cases = json.loads(halowave("compare", *words, "--json").stdout)["cases"]
    assert [(case["ranks"], case["threads"]) for case in cases] == [(2, 1), (1, 2)]
    assert all(case["rows"] for case in cases)
