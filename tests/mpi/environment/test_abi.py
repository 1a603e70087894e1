"""The header, the library's exports and the manual agree with each other and with the standard ABI."""

import fnmatch
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ["HALOWAVE_BUILD"])
LIBRARY = BUILD / "lib/libmpi_abi.so.1"
MPICC = BUILD / "bin/mpicc"
FACTS = Path(__file__).with_name("abi")


def output(*command, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout[-300:] + done.stderr
    return done.stdout


def run_program(folder, source):
    sanitizers = os.environ.get("HALOWAVE_TEST_SANITIZE")
    (folder / "program.c").write_text("#include <mpi.h>\n#include <stddef.h>\n#include <stdio.h>\n" + source)
    flags = [f"-fsanitize={sanitizers}"] if sanitizers else []
    output(MPICC, *flags, folder / "program.c", "-o", folder / "program")
    return output(folder / "program")


@pytest.fixture(scope="module")
def declared():
    """Maps each function's name to its result type and its parameters."""
    header = " ".join(output(MPICC, "-E", "-P", "-x", "c", "-", text="#include <mpi.h>").split())
    found = re.findall(r"extern [^;]*? (\w+) (P?MPI_\w+) ?\(([^;]*)\);", header)
    return {name: (result, parameters.split(", ")) for result, name, parameters in found}


@pytest.fixture(scope="module")
def exported():
    """Maps each symbol to its address and nm's letter for it."""
    rows = map(str.split, output("nm", "-D", "--defined-only", LIBRARY).splitlines())
    return {name: (address, letter) for address, letter, name in rows}


def test_exactly_the_declared_functions_are_exported(declared, exported):
    assert len(declared) == 2 * 664
    assert sorted(declared.keys() ^ exported.keys()) == []


def test_each_function_is_a_weak_alias_of_its_profiling_twin(exported):
    names = [name for name in exported if name.startswith("MPI_")]
    assert [name for name in names if exported[name] != (exported["P" + name][0], "W")] == []


def test_the_library_never_calls_what_a_profiler_may_replace():
    assert re.findall(r"\bMPI_\w+", output("readelf", "--relocs", "--wide", LIBRARY)) == []


def test_the_library_has_the_standard_soname_and_needs_only_the_c_library():
    dynamic = output("readelf", "--dynamic", LIBRARY)
    assert re.findall(r"\(SONAME\).*\[(.*)\]", dynamic) == ["libmpi_abi.so.1"]
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
    assert [name for name in needed if not re.match(r"lib(c|m|pthread|gcc_s|\w+san)\.|ld-linux", name)] == []


def test_the_functions_are_those_of_the_standard_abi(declared):
    standard = (FACTS / "functions.txt").read_text().split()
    assert sorted(name for name in declared if name.startswith("MPI_")) == sorted(standard)


def test_the_constants_and_types_are_those_of_the_standard_abi(tmp_path):
    rows = [line.split("\t") for line in (FACTS / "constants.tsv").read_text().splitlines()[1:]]
    expected = {f"(long long)(intptr_t){name}": int(value, 0) for name, _, value in rows}
    expected |= {
        f"__builtin_types_compatible_p(__typeof__({name}), {kind})": 1 for name, kind, _ in rows if kind[-1] == "*"
    }
    expected |= {f"sizeof({name}) == sizeof({kind})": 1 for name, kind, _ in rows}
    expected |= {"sizeof(MPI_Status)": 32, "_Alignof(MPI_Status)": 4, "offsetof(MPI_Status, MPI_ERROR)": 8}
    expected |= {"sizeof(MPI_Count)": 8, "sizeof(MPI_Offset)": 8, "sizeof(MPI_Aint) == sizeof(void *)": 1}
    prints = "".join(f'printf("%lld ", (long long)({expression}));\n' for expression in expected)
    values = run_program(tmp_path, f"int main(void) {{ {prints} }}").split()
    assert dict(zip(expected, map(int, values), strict=True)) == expected


def documented_as_unsupported(names):
    section = (ROOT / "docs/mpi-support.md").read_text().split("## Unsupported calls")[1].split("\n## ")[0]
    listed = set()
    for row in re.findall(r"^\|.*`.*", section, re.MULTILINE):
        matches = [fnmatch.filter(names, pattern) for pattern in re.findall(r"`(MPI_[\w*]+)`", row)]
        assert all(matches), f"a name matches no function in {row}"
        listed.update(*matches)
    return listed


def wrong_argument(parameter):
    """Only what leads to an error handler is valid, so no call waits or writes through a pointer."""
    if "*" in parameter or "[" in parameter:
        return "NULL"
    kind = parameter.removeprefix("const ").split()[0]
    valid = {"MPI_Comm": "MPI_COMM_WORLD", "MPI_Errhandler": "MPI_ERRORS_RETURN", "void": ""}
    return valid.get(kind, "-77" if kind in ("int", "MPI_Aint", "MPI_Count", "MPI_Offset", "...") else "0")


def test_no_call_crashes_on_wrong_arguments_and_the_manual_lists_exactly_the_unsupported(declared, tmp_path):
    names = [name for name, (result, _) in declared.items() if name.startswith("MPI_") and result == "int"]
    names = [name for name in names if name not in ("MPI_Abort", "MPI_Finalize")]
    calls = "".join(
        f'printf("{name} "); printf("%d\\n", {name}({", ".join(map(wrong_argument, declared[name][1]))})'
        " == MPI_ERR_UNSUPPORTED_OPERATION);\n"
        for name in names
    )
    start = "setbuf(stdout, NULL); MPI_Init(NULL, NULL); MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);"
    answers = run_program(tmp_path, f"int main(void) {{ {start} {calls} return MPI_Finalize(); }}")
    refused = {name for name, answer in map(str.split, answers.splitlines()) if answer == "1"}
    assert sorted(refused ^ documented_as_unsupported([name for name in declared if name[0] == "M"])) == []
    assert "MPI_Comm_spawn" in refused
