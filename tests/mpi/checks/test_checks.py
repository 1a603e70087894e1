"""mpiexec --check on the programs of this folder, whose comments say what must be found and where."""

import os
import re
import signal
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PLAIN = Path(os.environ["HALOWAVE_BUILD"]) / "tests/mpi/checks/mpi_faults"
HOOKED = PLAIN.with_name("mpi_faults_with_hooks")
NEED_HOOKS = ("loads.c", "threads.c")
FINDING = re.compile(r"/\* (finding|warning)(?: \[([a-z-]+)\])?(?: for (\w+))?( with gcc)?: (.*) \*/")
OTHER_LINE = re.compile(r"/\* and here(?: for ([\w ]+))? \*/")


@dataclass
class Fault:
    program: Path = PLAIN
    status: int = 0
    needs_gcc: bool = False
    reports: list[tuple[str, str | None, str]] = field(default_factory=list)  # place, kind, words
    other_place: str = ""


def read_faults():
    faults = defaultdict(Fault)
    for source in sorted(HERE.glob("*.c")):
        current = None
        for number, line in enumerate(source.read_text().splitlines(), 1):
            place = f"{source.name}:{number + 1} "
            if start := re.match(r"FAULT\((\w+)\)", line):
                current = start[1]
            elif found := OTHER_LINE.search(line):
                for name in found[1].split() if found[1] else [current]:
                    faults[name].other_place = place
            elif found := FINDING.search(line):
                severity, kind, name, needs_gcc, words = found.groups()
                fault = faults[name or current]
                fault.program = HOOKED if source.name in NEED_HOOKS else PLAIN
                fault.status, fault.needs_gcc = int(severity == "finding"), bool(needs_gcc)
                fault.reports.append((place, kind, words))
    return dict(faults)


FAULTS = read_faults()


def run(*arguments, program=PLAIN, options=("--check",), launcher=True, **settings):
    command = [os.environ["HALOWAVE_TEST_MPIEXEC"], "-n", "2", *options] if launcher else []
    environment = os.environ | settings
    return subprocess.run(
        [*command, program, *arguments], env=environment, capture_output=True, text=True, timeout=60, check=False
    )


def kinds(result):
    return sorted(re.findall(r" \[([a-z-]+)\]$", result.stderr, re.MULTILINE))


@pytest.fixture(scope="module")
def results():
    """Side by side, since a failed job mostly waits for its other rank to be ended."""
    with ThreadPoolExecutor(12) as pool:
        return dict(zip(FAULTS, pool.map(lambda name: run(name, program=FAULTS[name].program), FAULTS), strict=True))


def assert_reported(fault, result):
    assert result.returncode == fault.status, result.stderr
    for place, kind, words in fault.reports:
        if kind is None:  # an error of the call itself, or a deadlock
            assert place in result.stderr and words in result.stderr, result.stderr
            continue
        parts = place, fault.other_place, words, f"[{kind}]"
        assert sum(all(part in line for part in parts) for line in result.stderr.splitlines()) == 1, result.stderr
    assert set(kinds(result)) == {kind for _, kind, _ in fault.reports if kind}, result.stderr


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_reported_once_at_its_line(results, name):
    if FAULTS[name].needs_gcc and b"clang version" in PLAIN.read_bytes():
        pytest.skip("clang does not record whether it optimised")
    assert_reported(FAULTS[name], results[name])


@pytest.mark.parametrize("program", [PLAIN, HOOKED], ids=["plain", "hooked"])
@pytest.mark.parametrize("settings", [{}, {"ALLOCATE_WINDOWS": "1"}, {"HALOWAVE_MPI_SHARED_PATHS": "0"}], ids=str)
def test_the_correct_twins_print_nothing(program, settings):
    result = run(program=program, **settings)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == f"{sum(fault.program in (PLAIN, program) for fault in FAULTS.values())} programs\n"


@pytest.mark.parametrize("settings", [{"ALLOCATE_WINDOWS": "1"}, {"HALOWAVE_MPI_SHARED_PATHS": "0"}], ids=str)
@pytest.mark.parametrize(
    ("program", "words"), [(PLAIN, "collides with a local store"), (HOOKED, "store: it conflicts")]
)
def test_a_local_store_is_found_on_every_route(program, words, settings):
    result = run("store_after_accumulates", program=program, **settings)
    assert (result.returncode, kinds(result)) == (1, ["window-store"])
    assert words in result.stderr


def test_the_job_goes_on_to_its_end_and_reports_each_place_once(results):
    result = results["two_mistakes"]
    assert result.stderr.count("\n") == 2 and result.stdout.endswith(" programs\n")


@pytest.mark.parametrize(
    ("options", "settings", "left"),
    [
        (["--check-skip", "buffering"], {}, ["overlap"]),
        (["--check-skip=leak,overlap"], {}, ["buffering"]),
        (["--check"], {"HALOWAVE_MPI_CHECK_SKIP": "overlap"}, ["buffering"]),
        (["--check-skip", "overlap"], {"HALOWAVE_MPI_CHECK_SKIP": "buffering"}, []),
    ],
)
def test_a_kind_can_be_switched_off(options, settings, left):
    result = run("two_mistakes", options=options, **settings)
    assert (result.returncode, kinds(result)) == (len(left), left)


@pytest.mark.parametrize("name", [name for name in FAULTS if name.endswith("must_not_wait")])
def test_collectives_do_not_wait_with_buffering_switched_off(name):
    result = run(name, options=("--check-skip", "buffering"))
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("options", "settings"), [(["--check-skip", "leak,races"], {}), (["--check"], {"HALOWAVE_MPI_CHECK_SKIP": "races"})]
)
def test_an_unknown_kind_is_refused_with_the_list_of_the_manual(options, settings):
    result = run(options=options, **settings)
    assert result.returncode != 0 and result.stderr.count("\n") == 1 and not result.stdout
    listed = re.search(r"'races' is not a kind of finding; the kinds are (.*)", result.stderr)[1].split(", ")
    assert listed == re.findall(r"^\| `([a-z-]+)` \|", (HERE.parents[2] / "docs/mpi-checks.md").read_text(), re.M)


@pytest.mark.parametrize(
    ("launcher", "ending"), [(False, "END_NORMALLY"), (False, "END_BY_ABORT"), (True, "END_AT_ONCE")]
)
def test_a_finding_keeps_the_job_from_ending_with_zero(launcher, ending):
    result = run("send_buffer_changed", launcher=launcher, HALOWAVE_MPI_CHECK="1", **{ending: "1"})
    assert result.returncode == 1 and "pending-buffer" in kinds(result)
    assert ending != "END_NORMALLY" or result.stdout.endswith(" programs\n")


def test_a_crash_inside_a_call_names_the_call():
    result = run("bad_address", ASAN_OPTIONS="handle_segv=0", UBSAN_OPTIONS="handle_segv=0")
    assert result.returncode == 128 + signal.SIGSEGV
    assert re.search(r"main\.c:\d+ in main: MPI_Send: it touched invalid memory", result.stderr)


def test_a_missing_finalize_is_a_finding():
    result = run("no_finalize")
    assert result.returncode == 1
    assert re.search(r"main\.c:\d+ in main: MPI_Init_thread: the program ended without calling MPI_Fin", result.stderr)


@pytest.mark.parametrize(
    "name", ["two_mistakes", "puts_conflict", "reduction_crosses_a_barrier", "load_of_a_pending_get"]
)
def test_nothing_is_checked_unless_asked(name):
    result = run(name, program=FAULTS[name].program, options=())
    assert (result.returncode, result.stderr) == (0, "")
