"""Compiling, caching and loading generated code, through probe.c. Whatever goes wrong, the caller only interprets."""

import os
import platform
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("HALOWAVE_BUILD", Path(__file__).parents[3] / "build"))
PROBE = BUILD / "tests/framework/compiler/compiler_probe"
MPIEXEC = os.environ.get("HALOWAVE_TEST_MPIEXEC", BUILD / "bin/mpiexec")
LOADED, INTERPRETED = ["0 10"], ["0 interpreted"]
ISAS = ["portable"]
if platform.machine() == "x86_64":
    ISAS += [
        isa for isa, flag in (("avx2", " avx2"), ("avx512", " avx512vl")) if flag in Path("/proc/cpuinfo").read_text()
    ]


class Machine:
    """A home, a TMPDIR and a cache of its own. Its compiler is a script that counts its calls."""

    def __init__(self, folder):
        self.folder, self.cache, self.scratch, self.script = (folder / name for name in (".", "cache", "tmp", "mycc"))
        self.scratch.mkdir()
        self.environment = {key: value for key, value in os.environ.items() if key != "XDG_CACHE_HOME"}
        self.environment |= dict(HOME=folder, TMPDIR=self.scratch, HALOWAVE_CACHE=self.cache, HALOWAVE_CC=self.script)
        self.set_compiler('exec cc "$@"')

    def set_compiler(self, body):
        """The script finds its output file in $out."""
        self.script.write_text(f'#!/bin/bash\ncd {self.folder}\necho >>calls\nout="${{@: -2:1}}"\n{body}\n')
        self.script.chmod(0o700)

    def calls(self):
        return len((self.folder / "calls").read_text()) if (self.folder / "calls").exists() else 0

    def start(self, *words, saved=1, mode="load", ranks=0, options=None, **variables):
        launcher = [MPIEXEC, "-n", str(ranks)] if ranks else []
        words = [*(["isa=portable"] if mode == "load" else []), *(words or ["1"])]
        environment = {key: str(value) for key, value in (self.environment | variables).items() if value is not None}
        pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        return subprocess.Popen([*launcher, PROBE, mode, str(saved), *words], env=environment, **pipes, **options or {})

    def run(self, *words, **settings):
        lines = finish(self.start(*words, **settings))
        assert list(self.scratch.glob("halowave-*")) == []
        return lines

    def entry(self):
        (only,) = self.cache.iterdir()
        return only


def finish(process):
    printed, errors = process.communicate(timeout=120)
    assert (process.returncode, errors) == (0, "")
    return sorted(printed.splitlines(), key=lambda line: line.split()[0])


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def assert_notice(lines, *phrases):
    assert lines[:-1] == INTERPRETED
    assert all(phrase in lines[-1] for phrase in ("notice", *phrases)), lines[-1]


def file_limit(size):
    return dict(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture(scope="session")
def good_object(tmp_path_factory):
    """The code for 1. A compiler that only copies it keeps the tests of the cache quick."""
    machine = Machine(tmp_path_factory.mktemp("good"))
    machine.set_compiler('cc "$@" && cp "$out" good.so')
    assert machine.run() == LOADED
    return machine.folder / "good.so"


@pytest.fixture
def quick(machine, good_object):
    shutil.copy(good_object, machine.folder)
    machine.set_compiler('cp good.so "$out"')
    return machine


def test_modules_of_one_process_are_told_apart(machine):
    assert machine.run("2", "4", "1", "2", "1") == ["0 20", "0 40", "0 10", "0 20", "0 10"]
    assert machine.calls() == 3


def test_modules_that_cannot_be_unloaded_are_told_apart(machine):
    machine.set_compiler('exec cc -Wl,-z,nodelete "$@"')
    assert machine.run("2", "4") == ["0 20", "0 40"]


@pytest.mark.parametrize("command", [None, " ", "cc  -ffast-math -ffp-contract=fast"])
def test_the_command_has_words_and_cannot_change_the_arithmetic(machine, command):
    assert machine.run(f"isa={ISAS[-1]}", "1", HALOWAVE_CC=command) == [f"0 1{len(ISAS) - 1}"]


def test_one_rank_compiles_once_for_each_instruction_set_in_use(machine):
    lines = machine.run(f"1:isa={ISAS[-1]}", "1", ranks=3)
    assert lines == ["0 10", f"1 1{len(ISAS) - 1}", "2 10"]
    assert machine.calls() == min(2, len(ISAS))


def test_ranks_interpret_together(quick):
    assert quick.run("1:compile=never", "1", ranks=2) == ["0 interpreted", "1 interpreted"]
    lines = quick.run("0:1", "1:2", ranks=2)
    assert lines[::2] == ["0 interpreted", "1 interpreted"]
    assert all("texts differ" in line for line in lines[1::2]) and len(lines) == 4


def test_auto_does_what_pays(quick):
    assert quick.run(saved=0.02) == quick.run("compile=never", "1", saved=1e9) == INTERPRETED
    assert quick.run(mode="cache", saved=0.02) == []
    assert quick.calls() == 0 and not quick.cache.exists()
    assert quick.run("compile=always", "1", saved=0) == quick.run(saved=0.02) == LOADED
    assert quick.run(saved=1e-4) == quick.run(saved="nan") == INTERPRETED
    assert quick.calls() == 1


def test_a_node_with_no_compiler_uses_what_was_cached_for_it(machine):
    assert machine.run(mode="cache") == []
    machine.script.unlink()
    for number, isa in enumerate(ISAS):
        assert machine.run(f"isa={isa}", "1") == [f"0 1{number}"]
    assert_notice(machine.run("2"), "cannot be started", "HALOWAVE_CC")
    assert_notice(machine.run(HALOWAVE_CC=f"{machine.script} -g"), "cannot be started")


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        (r"printf 'no\n\tlicence\033\n' >&2; exit 3", "status 3 (no licence)"),
        ("yes | head -c 300000; exit 1", "status 1 (y y y"),
        ("kill -KILL $$", "signal 9"),
        ("kill -TERM $$", "signal 15"),
        ("true", "no whole shared object"),
        ('seq 5000 >"$out"', "no whole shared object"),
        ('mkfifo "$out"', "no whole shared object"),
        ('head -c 5000 good.so >"$out"', "no whole shared object"),
        ('head -c -1 good.so >"$out"', "no whole shared object"),
        ('cp good.so "$out"; exit 1', "status 1"),
        ('sed s/hw_generated/hw_different/g good.so >"$out"', "does not load"),
    ],
)
def test_a_bad_compiler_gives_a_notice_and_no_entry(quick, body, phrase):
    quick.set_compiler(body)
    assert_notice(quick.run(), phrase, "HALOWAVE_CC")
    assert not quick.cache.exists()


def test_a_hung_compiler_is_killed_with_its_children_and_not_tried_again(machine):
    machine.set_compiler("sleep 300 & echo $! >child; wait")
    lines = machine.run("1", "2", HALOWAVE_CC_TIMEOUT=0.5)
    assert_notice(lines[1:], "did not finish in 0.5 s", "HALOWAVE_CC_TIMEOUT")
    assert machine.calls() <= 1
    for child in machine.folder.glob("child"):
        state = f"/proc/{child.read_text().strip()}/cmdline"
        wait_until(lambda state=state: not subprocess.run(["cat", state], capture_output=True).stdout)


def test_bad_settings_are_named(machine):
    assert_notice(machine.run(HALOWAVE_CC_TIMEOUT="soon"), "HALOWAVE_CC_TIMEOUT = soon")
    assert_notice(machine.run(HALOWAVE_CC="c " * 3000), "limit is 4095")
    assert_notice(machine.run(HALOWAVE_CC="cc; touch marker", options=dict(cwd=machine.folder)), "cannot be started")
    assert not (machine.folder / "marker").exists()


def test_the_compiler_inherits_no_signal_settings_descriptors_or_preloads(quick):
    quick.set_compiler(
        'echo noise; cp good.so "$out"; ls -l /proc/$$/fd/ >files; env >variables; exec cp /proc/self/status status'
    )
    with open(quick.folder / "inherited", "w") as file:
        options = dict(pass_fds=[file.fileno()], preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        settings = dict(LD_PRELOAD="libm.so.6", ASAN_OPTIONS="verify_asan_link_order=0")
        assert quick.run("signals=unusual", "1", options=options, **settings) == LOADED
    status = dict(line.split(":", 1) for line in (quick.folder / "status").read_text().splitlines())
    assert int(status["SigBlk"], 16) == int(status["SigIgn"], 16) % 2**31 == 0
    assert "inherited" not in (quick.folder / "files").read_text()
    assert "LD_PRELOAD" not in (quick.folder / "variables").read_text()


def test_a_failure_is_seen_although_the_caller_discards_statuses(quick):
    quick.set_compiler('head -c 9000 good.so >"$out"; exit 1')
    assert_notice(quick.run("signals=unusual", "1"), "no whole shared object")


def test_a_stop_signal_to_the_process_group_misses_the_compiler(quick):
    quick.set_compiler('until [ -e sent ]; do sleep 0.01; done; cp good.so "$out"')
    process = quick.start(options=dict(start_new_session=True))
    wait_until(quick.calls)
    os.killpg(process.pid, signal.SIGTERM)
    (quick.folder / "sent").touch()
    assert finish(process) == LOADED
    assert quick.calls() == 1


@pytest.mark.parametrize("ending", ["kill -USR1 $$", "exit 143"])
def test_a_compiler_that_a_batch_system_signals_is_started_again(quick, ending):
    quick.set_compiler(f'[ -e again ] || {{ touch again; echo part >"$out"; {ending}; }}; cp good.so "$out"')
    assert quick.run() == quick.run() == LOADED
    assert quick.calls() == 2


DAMAGE = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[:-1],
    "longer": lambda data: data + b"\0",
    "zeros in the code": lambda data: data[:-12000] + bytes(8000) + data[-4000:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_replaced(quick, damage):
    quick.run()
    good = quick.entry().read_bytes()
    quick.entry().write_bytes(DAMAGE[damage](good))
    assert quick.run() == LOADED
    assert quick.calls() == 2 and quick.entry().read_bytes() == good


def test_the_entry_of_another_source_is_not_used(machine):
    machine.run("2")
    other = machine.entry().rename(machine.folder / "other")
    machine.run()
    other.replace(machine.entry())
    assert machine.run() == LOADED


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("../moved")])
def test_an_entry_must_be_a_plain_file(quick, make):
    quick.run()
    entry = quick.entry()
    entry.rename(quick.folder / "moved")
    make(entry)
    assert quick.run() == LOADED
    assert quick.calls() == 2 and quick.entry() == entry


@pytest.mark.parametrize("what", ["folder", "entry"])
@pytest.mark.parametrize("change", ["group", "others", "owner"])
def test_nothing_is_loaded_that_another_user_could_have_written(quick, what, change):
    quick.run(options=dict(umask=0))
    assert quick.run(saved=0.02) == LOADED
    path = quick.cache if what == "folder" else quick.entry()
    if change != "owner":
        path.chmod(0o720 if change == "group" else 0o702)
    elif os.geteuid() == 0:
        os.chown(path, 12345, -1)
    else:
        pytest.skip("only root can give a file away")
    assert quick.run(saved=0.02) == INTERPRETED
    assert quick.run() == LOADED


def test_the_default_places_of_the_cache(quick):
    quick.run(HALOWAVE_CACHE=None, XDG_CACHE_HOME=quick.folder / "xdg")
    quick.run(HALOWAVE_CACHE="", XDG_CACHE_HOME="relative")
    for parent in ("xdg", ".cache"):
        assert len(list((quick.folder / parent).glob("halowave/kernels/*.kernel"))) == 1


@pytest.mark.parametrize("place", ["no home", "under a file", "read-only", "full"])
def test_a_cache_that_cannot_be_written_matters_only_before_a_job(quick, place):
    settings = {
        "no home": dict(HALOWAVE_CACHE=None, HOME=None),
        "under a file": dict(HALOWAVE_CACHE=quick.script / "cache"),
        "read-only": dict(HALOWAVE_CACHE="/proc/self"),  # even to root
        "full": dict(options=file_limit((quick.folder / "good.so").stat().st_size)),
    }[place]
    (notice,) = quick.run(mode="cache", **settings)
    assert "nodes with no compiler" in notice and "HALOWAVE_CACHE" in notice
    assert list(quick.cache.glob("*")) == []
    if place != "full":  # the limit is too low for MPI's shared memory
        assert quick.run(**settings) == LOADED


def test_a_tmpdir_that_does_not_exist_is_passed_over(machine):
    assert machine.run(TMPDIR=machine.folder / "elsewhere") == LOADED


def test_the_least_recently_used_entries_make_way_and_other_files_stay(quick):
    quick.run()
    used = quick.entry()
    os.utime(used, (1, 1))
    names = ["notes.txt", f"{0:016x}.kernel.77.5", *(f"{number:016x}.kernel" for number in range(1, 10))]
    for age, name in enumerate(names):
        (quick.cache / name).touch()
        os.truncate(quick.cache / name, 8 << 20)
        os.utime(quick.cache / name, (100 + age, 100 + age))
    quick.run()
    quick.run("2")
    assert [name for name in names if (quick.cache / name).exists()] == names[:1] + names[-7:]
    assert used.exists()


def test_fifty_jobs_at_once_leave_one_good_entry(quick):
    jobs = [quick.start() for _ in range(50)]
    assert [finish(job) for job in jobs] == [LOADED] * 50
    assert quick.entry() and quick.run(saved=0.02) == LOADED
