"""The command line: help, launching, sharing cores, outputs and progress."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest

SMALL = (
    "[run]\nsolver = diffusion\n[grid]\ncells = 9 7\n[initial]\nu = x\n[time]\nsteps = 5\n[probes]\nmiddle = 0.5 0.5\n"
)


def test_help_and_version(halowave):
    assert re.fullmatch(r"halowave \d+\.\d+\.\d+\n", halowave("--version").stdout)
    overview = halowave("--help").stdout
    assert halowave(status=2).stderr == overview
    for command in ("run", "compare", "keys"):
        assert f"  {command} " in overview
        assert halowave(command, "--help").stdout.startswith(f"Usage: halowave {command} ")
    assert "--force" in halowave("help", "run").stdout


def test_keys_lists_every_key_of_a_run(halowave):
    listing = halowave("keys", "Diffusion").stdout
    assert listing.splitlines()[2] in halowave("keys").stdout
    for name in re.findall(r"^(\[\w+\]|\w+)", halowave.run(SMALL, "probes.middle=").run_file, re.MULTILINE):
        assert re.search(rf"^ *{re.escape(name)}\s", listing, re.MULTILINE), name


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("rnu case.ini", "Did you mean run?"),
        ("case.ini", "halowave run FILE.ini"),
        ("keys heat", "no solver 'heat'"),
        ("run", "needs a run file"),
        ("run case.ini --fast", "unknown option --fast"),
        ("run case.ini -n", "-n needs a value"),
        ("run case.ini -n 0", "whole number"),
        ("run case.ini -np 2", "write -n for -np"),
        ("run case.ini -t 5000", "limit of 4096"),
        ("run case.ini -o .", "is a folder"),
        ("run case.ini -o case.ini --force", "the run file itself"),
    ],
)
def test_bad_command_lines_are_explained(halowave, words, expected):
    halowave.write(SMALL)
    assert expected in halowave(*words.split(), status=2).stderr


def test_json_has_the_promised_members(halowave):
    name = 'a "b"\\\t\u00e9.h5'
    report = halowave.run(SMALL, "-n", 2, "-t", 3, "-o", name).report
    assert report.pop("compute_seconds") > 0
    assert {"steps", "first_step", "time", "min", "max", "mean", "probes"} <= set(report.pop("result"))
    assert report == {"solver": "diffusion", "ranks": 2, "threads": 3, "output": name}


def test_output_is_named_after_the_run_file_and_replaced_only_by_force(halowave):
    (halowave.folder / "cases").mkdir()
    name, output = halowave.write(SMALL, "cases/plate.v2.ini"), halowave.folder / "plate.v2.h5"
    summary = halowave("run", name, "--resume").stdout
    assert "Wrote plate.v2.h5" in summary
    assert re.search(r"middle +0.5\n", summary)
    first = output.read_bytes()
    assert "--force" in halowave("run", name, "initial.u=2", status=2).stderr
    assert output.read_bytes() == first
    forced = halowave("run", name, "initial.u=2", "--force", "--quiet")
    assert (forced.stdout, forced.stderr) == ("", "")
    assert output.read_bytes() != first


def test_an_input_is_never_the_output(halowave):
    halowave.write_maps("case.h5", k=[[2] * 9] * 7)
    before = (halowave.folder / "case.h5").read_bytes()
    done = halowave("run", halowave.write(SMALL), "material.conductivity=case.h5:/k", "--force", status=2)
    assert "material.conductivity = case.h5:/k would be overwritten" in done.stderr
    assert (halowave.folder / "case.h5").read_bytes() == before


def test_threads_default_to_a_share_of_the_given_cores(halowave):
    cores = sorted(os.sched_getaffinity(0))[:2]

    def shape(*words, given=cores, **variables):
        halowave.environment.pop("OMP_WAIT_POLICY", None)  # so that the program starts itself again, as for a user
        options = {"env": halowave.environment | variables, "preexec_fn": lambda: os.sched_setaffinity(0, given)}
        report = halowave.run(SMALL, *words, **options).report
        return report["ranks"], report["threads"]

    assert shape() == shape(OMP_PROC_BIND="true") == (1, len(cores))
    assert shape(given=cores[:1]) == (1, 1)
    assert shape("-n", 2) == (2, 1)
    assert shape("-n", 3) == (3, 1)
    assert shape(OMP_NUM_THREADS="3") == shape("tuning.threads=3") == shape("tuning.threads=2", "-t", 3) == (1, 3)


def test_waiting_threads_spin_briefly_unless_the_user_says_otherwise(halowave):
    def spins(*words, before=(), **variables):
        environment = {name: value for name, value in halowave.environment.items() if "OMP_" not in name}
        environment |= {"OMP_DISPLAY_ENV": "verbose", **variables}
        done = halowave("run", halowave.write(SMALL), "--force", *words, before=before, env=environment)
        shown = re.findall(r"GOMP_SPINCOUNT = '(\d+)'", done.stderr)
        if not shown:
            pytest.skip("not built on GCC's OpenMP")
        return int(shown[-1])

    assert spins() == spins("-n", 2) == spins(before=[halowave.mpiexec, "-n", 1]) == 3000
    assert spins(GOMP_SPINCOUNT="77") == 77
    assert spins(OMP_WAIT_POLICY="passive") == 0


def test_runs_under_a_launcher(halowave):
    launcher = [halowave.mpiexec, "-n", 3]
    assert halowave.run(SMALL, before=launcher).report["ranks"] == 3
    assert halowave.run(SMALL, "-n", 3, before=launcher).report["ranks"] == 3
    assert "has started 3" in halowave.refuse(SMALL, "-n", 2, before=launcher)
    assert "unknown option" in halowave.refuse(SMALL, "--fast", before=launcher)


def test_an_installed_program_passes_over_the_site_mpiexec(halowave):
    built = halowave.program.parent
    if not (built / "mpiexec").exists():
        pytest.skip("built on a site's MPI")
    prefix = halowave.folder / "prefix"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "lib").symlink_to(built.parent / "lib")
    (prefix / "bin" / "mpiexec").symlink_to(shutil.which("false"))
    (prefix / "bin" / "halowave-mpiexec").symlink_to(built / "mpiexec")
    halowave.program = shutil.copy(halowave.program, prefix / "bin")
    assert halowave.run(SMALL, "-n", 2).report["ranks"] == 2


def first_progress(halowave, ends, ranks):
    """What an endless run writes to standard error, up to its first estimate of the time left."""
    command = [halowave.program, "run", halowave.write(SMALL), "time.steps=1e12", "-t", "1", "-n", str(ranks)]
    environment = halowave.environment | {"TERM": "xterm"}
    text = b""
    with subprocess.Popen(command, cwd=halowave.folder, env=environment, stderr=ends[1]) as process:
        while b" left" not in text and select.select(ends[:1], [], [], 30)[0]:
            text += os.read(ends[0], 4096)
        process.kill()
    for end in ends:
        os.close(end)
    return text.decode()


RATE_AND_TIME = r" *\d+%  [\d.]+( [kMG])? cell updates/s  \d+:\d\d:\d\d left"


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_terminal_gets_a_bar(halowave, ranks):
    if ranks > 1 and not (halowave.program.parent / "mpiexec").exists():
        pytest.skip("a site's launcher hides the terminal")
    assert re.match(r"\r\[[#.]+\] " + RATE_AND_TIME, first_progress(halowave, pty.openpty(), ranks))


def test_a_log_gets_plain_lines(halowave):
    assert re.match(RATE_AND_TIME + "\n", first_progress(halowave, os.pipe(), 1))
