"""mpicc --check with both compilers, in separate steps and shared libraries, and on another library."""

import os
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
    return {"HALOWAVE_MPI_CC": "clang"}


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
