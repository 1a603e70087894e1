"""tests/skips/ctest shows every kind of skip, and fails a step of CI on one that is not expected."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CASES = """
import pytest
def test_runs(): pass
@pytest.mark.parametrize("size", [1, 2])
def test_skips(size): pytest.skip("needs a widget")
@pytest.mark.xfail(reason="the widget is broken")
def test_fails(): assert False
"""
# Each test's command, and the lines that must report it.
KINDS = {
    "whole": ('sh -c "echo starting; echo needs a widget; exit 77"', ["needs a widget"]),
    "mute": ('sh -c "exit 77"', ["no reason given"]),
    "part": ('sh -c "seq 50000; echo SKIPPED: needs a widget >&2; seq 50000"', ["needs a widget"]),
    "disabled": ("true", ["Disabled"]),
    "cmocka": (f"{os.environ['HALOWAVE_BUILD']}/tests/skips/skipping_cmocka", ["wants_a_widget: needs a widget"]),
    "pytest": (
        f"{sys.executable} -m pytest -q -c {ROOT}/pyproject.toml --rootdir . test_cases.py",
        ["XFAIL test_cases.py::test_fails - the widget is broken", "needs a widget (2 times)"],
    ),
}


@pytest.fixture
def ctest(tmp_path):
    def run(name, command, *words, expected=""):
        properties = "SKIP_RETURN_CODE 77" + " DISABLED ON" * (name == "disabled")
        tests = (
            f"add_test(sound true)\nadd_test({name} {command})\nset_tests_properties({name} PROPERTIES {properties})"
        )
        (tmp_path / "CTestTestfile.cmake").write_text(tests)
        (tmp_path / "test_cases.py").write_text(CASES)
        (tmp_path / "expected").write_text(expected)
        command = [HERE / "ctest", "--expected", "expected", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_skip_is_shown_and_fails_ci(ctest, kind):
    command, reasons = KINDS[kind]
    done = ctest(kind, command, "--ci-step", "tests")
    assert done.returncode == 1
    assert done.stdout.split("in the step tests:\n")[1].splitlines() == [f"  {kind}: {reason}" for reason in reasons]


def test_outside_ci_a_skip_is_shown_and_passes(ctest):
    done = ctest("whole", KINDS["whole"][0])
    assert done.returncode == 0
    assert done.stdout.endswith("Skipped:\n  whole: needs a widget\n")


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("sanitize,tests  wh*    a widget", 0),
        ("sanitize        whole  a widget", 1),
        ("tests           other  a widget", 1),
        ("tests           whole  a gadget", 1),
        ("# tests         whole  a widget", 1),
    ],
)
def test_step_test_and_reason_must_all_be_expected(ctest, line, status):
    done = ctest("whole", KINDS["whole"][0], "--ci-step", "tests", expected=f"\n{line}\n")
    assert done.returncode == status
    assert "  whole: needs a widget\n" in done.stdout


def test_failures_and_an_empty_selection_still_fail(ctest):
    assert ctest("passes", "true", "--ci-step", "tests").returncode == 0
    assert ctest("fails", "false").returncode != 0
    assert ctest("passes", "true", "-R", "nothing").returncode != 0


def test_the_list_of_ci_is_well_formed(ctest):
    listed = (ROOT / ".ci/expected-skips").read_text()
    assert ctest("passes", "true", "--ci-step", "tests", expected=listed).returncode == 0
    steps = {step for line in listed.splitlines() if line[:1] not in "#" for step in line.split()[0].split(",")}
    assert steps <= {"tests", "sanitize", "site-mpi", "install"}
