"""mpicc --check with both compilers, in separate steps and shared libraries, and on another library."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from test_checks import FAULTS, HERE, HOOKED, assert_reported, run

BIN = Path(os.environ["HALOWAVE_BUILD"]) / "bin"
LIBRARY = """#include <algorithm>
#include <vector>
extern "C" int largest(const int *data, int count)
{
    std::vector<int> copy(count);
    for (int i = 0; i < count; i++) copy[i] = data[i];
    return *std::max_element(copy.begin(), copy.end());
}
"""
USER = """#include <dlfcn.h>
#include <mpi.h>
int main(int argc, char **argv)
{
    static int data[9];
    MPI_Request request;
    MPI_Init(&argc, &argv);
    int (*largest)(const int *, int) = dlsym(dlopen(argv[1], RTLD_NOW), "largest");
    MPI_Irecv(&data[8], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    data[0] = largest(data, argc == 3 ? 9 : 8);
    MPI_Send(data, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
"""
OTHER_MPI = """#include <stdlib.h>
#include <string.h>
int PMPI_Get_library_version(char *text, int *length) { *length = strlen(strcpy(text, "another")); return 0; }
int PMPI_Pcontrol(int level, ...) { abort(); }
int MPI_Init(int *argc, char ***argv) { return 0; }
int MPI_Finalize(void) { return 0; }
"""
STRINGS = """#define _GNU_SOURCE
#include <mpi.h>
#include <string.h>
char pending[16][64], own[16][64], text[64] = "text";
int result;
int main(void)
{
    MPI_Request request;
    MPI_Init(NULL, NULL);
    MPI_Irecv(pending, sizeof pending, MPI_CHAR, 0, 0, MPI_COMM_SELF, &request);
    PREFIXmemcpy(own[0], pending[0], 40);
    PREFIXmemmove(own[1], pending[1], 40);
    PREFIXmempcpy(pending[2], own[2], 40);
    PREFIXmemset(pending[3], 1, 40);
    result = PREFIXmemcmp(pending[4], own[4], 16) == 0;
    PREFIXstrcpy(pending[5], "a constant of some length");
    PREFIXstrcpy(pending[6], text);
    PREFIXstrncpy(pending[7], "a constant", 40);
    MPI_Send(own, sizeof own, MPI_CHAR, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
"""
# Its blocks have no header that malloc could read.
OWN_ALLOCATOR = """#include <cstddef>
alignas(16) static char arena[1 << 20];
static std::size_t used;
void *operator new(std::size_t bytes)
{
    for (int i = 0; i < 16; i++) arena[used++] = 0x7d;
    void *block = arena + used;
    used += (bytes + 15) / 16 * 16;
    return block;
}
void operator delete(void *) noexcept {}
"""
DELETER = """#include <mpi.h>
int main()
{
    MPI_Request request;
    MPI_Init(nullptr, nullptr);
    int *spare = new int[4], *buffer = new int[4];
    MPI_Irecv(buffer, 4, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    delete[] spare;
    delete[] buffer;
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
"""
# Its thread is the first to run code of the other file, whose lines must then be read. Below its stack is a wide guard.
SMALL_STACK = """#include <mpi.h>
#include <pthread.h>
void *first(void *data);
int main(void)
{
    static int data[2];
    MPI_Request request;
    pthread_attr_t attributes;
    pthread_t thread;
    MPI_Init(NULL, NULL);
    MPI_Irecv(&data[1], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 17);
    pthread_attr_setguardsize(&attributes, 1 << 20);
    if (pthread_create(&thread, &attributes, first, data) || pthread_join(thread, NULL)) return 2;
    MPI_Send(data, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
"""


def build(folder, wrapper, *arguments, **settings):
    command = [BIN / wrapper, *arguments]
    result = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.fixture(scope="module", params=["default", "clang"])
def compiler(request):
    if request.param == "default":
        return {}
    if os.environ["HALOWAVE_TEST_SANITIZE"]:
        pytest.skip("clang cannot combine the hooks with a sanitiser")
    probe = ["clang", "-fopenmp", "-xc", "-", "-o", os.devnull]
    if not shutil.which("clang") or subprocess.run(probe, input=b"int main(void) {}", check=False).returncode:
        pytest.skip("needs clang with OpenMP")
    return {"HALOWAVE_MPI_CC": "clang", "HALOWAVE_MPI_CXX": "clang++"}


def test_optimised_code_gives_the_same_reports(tmp_path, compiler):
    sources = [HERE / name for name in ("main.c", "window.c", "loads.c", "threads.c")]
    build(tmp_path, "mpicc", "--check", "-O2", "-fopenmp", "-c", *sources, **compiler)
    build(tmp_path, "mpicc", *tmp_path.glob("*.o"), "-fopenmp", "--check", "-o", "faults", **compiler)
    twins = run(program=tmp_path / "faults")
    assert (twins.returncode, twins.stderr) == (0, "")
    names = [name for name, fault in FAULTS.items() if fault.program == HOOKED]
    with ThreadPoolExecutor(8) as pool:
        for name, result in zip(
            names, pool.map(lambda name: run(name, program=tmp_path / "faults"), names), strict=True
        ):
            assert_reported(FAULTS[name], result)


@pytest.fixture(scope="module")
def hooked_operations(tmp_path_factory, compiler):
    folder = tmp_path_factory.mktemp("operations")
    build(folder, "mpicc", "--check", "-O1", "-fopenmp", HERE / "operations.c", "-o", "operations", **compiler)
    return folder / "operations"


@pytest.mark.parametrize("checked", ["0", "1"])
def test_atomics_and_openmp_keep_their_meaning(hooked_operations, checked):
    result = run(program=hooked_operations, launcher=False, HALOWAVE_MPI_CHECK=checked)
    assert (result.returncode, result.stderr) == (0, "")


def test_the_program_runs_on_another_library(hooked_operations, tmp_path):
    (tmp_path / "other.c").write_text(OTHER_MPI)
    subprocess.run(["cc", "-shared", "-fPIC", "other.c", "-o", "libmpi_abi.so.1"], cwd=tmp_path, check=True)
    result = run(program=hooked_operations, launcher=False, HALOWAVE_MPI_CHECK="1", LD_LIBRARY_PATH=str(tmp_path))
    assert (result.returncode, result.stderr) == (0, "")


def test_a_library_that_is_loaded_late_is_checked_in_a_program_without_hooks(tmp_path):
    (tmp_path / "library.cpp").write_text(LIBRARY)
    (tmp_path / "user.c").write_text(USER)
    build(tmp_path, "mpicxx", "--check", "-shared", "-fPIC", "library.cpp", "-o", "library.so")
    build(tmp_path, "mpicc", "-g", "user.c", "-ldl", "-o", "user")
    correct = run(tmp_path / "library.so", program=tmp_path / "user")
    assert (correct.returncode, correct.stderr) == (0, "")
    faulty = run(tmp_path / "library.so", "faulty", program=tmp_path / "user")
    assert faulty.returncode == 1
    assert "library.cpp:6 in largest: load: it reads the buffer that the pending MPI_Irecv at user.c:9" in faulty.stderr


def reported_lines(result):
    assert result.returncode == 1, result.stderr
    return sorted(re.sub(r"MPI rank \d: (.*?): it .*", r"\1", line) for line in result.stderr.splitlines())


@pytest.mark.parametrize(("prefix", "fortify"), [("", 0), ("", 2), ("__builtin_", 0)])
def test_string_functions_of_a_fixed_size_are_seen(tmp_path, compiler, prefix, fortify):
    (tmp_path / "a.c").write_text(STRINGS.replace("PREFIX", prefix))
    options = "-O2", "-Wall", "-Wextra", "-Wpedantic", "-U_FORTIFY_SOURCE", f"-D_FORTIFY_SOURCE={fortify}"
    build(tmp_path, "mpicc", "--check", *options, "a.c", "-o", "a", **compiler)
    places = [line.split(": ")[0] for line in reported_lines(run(program=tmp_path / "a"))]
    assert places == [f"a.c:{n} in main" for n, line in enumerate(STRINGS.splitlines(), 1) if "PREFIX" in line]


@pytest.fixture(scope="module", params=["-O0", "-O2"])
def templates(request, tmp_path_factory, compiler):
    folder = tmp_path_factory.mktemp("templates")
    build(folder, "mpicxx", "--check", "-std=c++17", request.param, HERE / "templates.cpp", "-o", "a", **compiler)
    return folder / "a"


def marked_lines(case):
    lines = enumerate((HERE / "templates.cpp").read_text().splitlines(), 1)
    return sorted(
        f"templates.cpp:{n} in {line.split(f'// {case}: ')[1]}" for n, line in lines if f"// {case}: " in line
    )


@pytest.mark.parametrize("case", ["fill", "copy", "sum", "adjacent", "instances", "grow", "release"])
def test_what_the_library_does_is_reported_once_at_the_users_line(templates, case):
    lines = reported_lines(run(case, program=templates))
    assert [re.sub(r"void |<\w+>", "", line) for line in lines] == marked_lines(case)


def test_correct_use_of_the_library_prints_nothing(templates):
    result = run("correct", program=templates)
    assert (result.returncode, result.stderr) == (0, "")


def test_errors_and_deadlocks_name_the_users_function(templates):
    (error,), (deadlock,) = marked_lines("error"), marked_lines("deadlock")
    assert f"{error}: MPI_Send" in run("error", program=templates, options=()).stderr
    assert f"MPI_Recv at {deadlock}\n" in run("deadlock", program=templates, options=()).stderr


def test_a_programs_own_allocator_is_not_asked_for_sizes(tmp_path):
    if os.environ["HALOWAVE_TEST_SANITIZE"]:
        pytest.skip("the sanitiser has its own operator new[]")
    (tmp_path / "new.cpp").write_text(OWN_ALLOCATOR)
    (tmp_path / "a.cpp").write_text(DELETER)
    build(tmp_path, "mpicxx", "--check", "a.cpp", "new.cpp", "-o", "a")
    assert reported_lines(run(program=tmp_path / "a")) == ["a.cpp:9 in main: free"]


def test_a_thread_with_a_small_stack_is_left_alone(tmp_path):
    (tmp_path / "a.c").write_text(SMALL_STACK)
    (tmp_path / "b.c").write_text("void *first(void *data) { *(int *)data = 1; return data; }")
    build(tmp_path, "mpicc", "--check", "-pthread", "a.c", "b.c", "-o", "a")
    result = run(program=tmp_path / "a")
    assert (result.returncode, result.stderr) == (0, "")
