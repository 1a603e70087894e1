"""mpifort, the library's symbols, and how CMake finds them."""

import os
import re
import shutil

import pytest
from compiling import BUILD, HERE, MPIEXEC, MPIFORT, ROOT, output, run

EXAMPLE = ROOT / "mpi/examples/halo.f90"
LIBRARY = BUILD / "lib/libhalowave_mpifort.so"
SANITIZE = os.environ.get("HALOWAVE_TEST_SANITIZE")
FUNCTIONS = set((ROOT / "tests/mpi/environment/abi/functions.txt").read_text().split())


def symbols(option):
    return {line.split()[-1] for line in output("nm", "-D", option, LIBRARY).splitlines()}


def test_the_bindings_call_only_the_standard_abi():
    called = {name.removeprefix("P") for name in symbols("--undefined-only") if re.match("P?MPI_|hwm_", name)}
    assert len(called) > 500 and called <= FUNCTIONS


def test_every_function_has_its_procedures():
    defined = {name.lower().rstrip("_") for name in symbols("--defined-only")}
    wanted = [name.lower() for name in FUNCTIONS if not re.search("^MPI_T_|_(to|from)int$", name)]
    wanted += ["p" + name for name in wanted]
    assert [name for name in wanted if not name.endswith("_c") and name not in defined] == []
    current = [name for name in wanted if not re.match("p?mpi_(attr|keyval)_", name)]
    assert [name for name in current if not {name + "_f08", name + "_f08ts"} & defined] == []


@pytest.mark.parametrize("wrapper", ["mpif77", "mpif90"])
def test_an_old_program_builds(wrapper, tmp_path):
    output(BUILD / "bin" / wrapper, "-O2", HERE / "fixed_form.f", "-o", tmp_path / "old")
    assert output(MPIEXEC, "-n", 2, tmp_path / "old") == "right 3 2\n"


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("include 'mpif.h'", "mpif_needs_4_byte_integers"),
        ("use mpi", "Type mismatch"),
        ("use mpi_f08", "no specific subroutine"),
    ],
)
def test_wide_default_integers_do_not_compile(start, message, tmp_path):
    source = tmp_path / "wide.f90"
    source.write_text(f"{start}\ninteger :: e\ncall MPI_Init(e)\nend\n")
    output(MPIFORT, "-fsyntax-only", "-std=f2008", "-fdefault-real-8", source)
    done = run(MPIFORT, "-fsyntax-only", "-fdefault-integer-8", source)
    assert done.returncode != 0 and message in done.stderr


def test_too_many_procedures_are_refused(tmp_path):
    lines = ["use mpi", *(f"external f{i}" for i in range(257)), "call MPI_Init(ierror)"]
    lines += [f"call MPI_Op_create(f{i}, .true., iop, ierror); print '(i0)', {i}; flush(6)" for i in range(257)]
    lines += ["end", *(f"subroutine f{i}; end" for i in range(257))]
    (tmp_path / "many.f90").write_text("\n".join(lines))
    output(MPIFORT, "many.f90", "-o", "many", cwd=tmp_path)
    done = run(tmp_path / "many")
    assert done.stdout.split()[-1] == "255" and "MPI_Op_create: at most 256" in done.stderr


def configure_user(folder, *options):
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\n"
        "project(user C Fortran)\n"
        "find_package(MPI REQUIRED)\n"
        'message(STATUS "has ${MPI_Fortran_HAVE_F77_HEADER} ${MPI_Fortran_HAVE_F90_MODULE} '
        '${MPI_Fortran_HAVE_F08_MODULE} ${MPI_Fortran_VERSION}")\n'
        f'add_executable(halo "{EXAMPLE}")\n'
        "target_link_libraries(halo MPI::MPI_Fortran)\n"
    )
    flags = [f"-DCMAKE_EXE_LINKER_FLAGS=-fsanitize={SANITIZE}"] if SANITIZE else []  # FindMPI leaves them out
    return run("cmake", *options, *flags, ".", cwd=folder)


def test_cmake_finds_fortran_beside_c(tmp_path):
    done = configure_user(tmp_path, f"-DMPI_HOME={BUILD}")
    assert "has TRUE TRUE TRUE 5.0" in done.stdout, done.stdout + done.stderr
    output("cmake", "--build", tmp_path)
    assert output(MPIEXEC, "-n", 3, tmp_path / "halo") == "the ghost rows hold 2 and 1\n"


def test_without_fortran_cmake_takes_no_other_mpis(tmp_path):
    without = tmp_path / "without"
    output("cmake", "-S", ROOT, "-B", without, "-DHALOWAVE_CORE_ONLY=ON", "-DHALOWAVE_FORTRAN=OFF")
    for pattern in ("bin/mpiexec", "lib/libmpi_abi.so*"):  # instead of building them again
        for file in BUILD.glob(pattern):
            (without / file.parent.name).mkdir(exist_ok=True)
            shutil.copy(file, without / file.parent.name)
    refusal = run(without / "bin/mpifort", EXAMPLE)
    assert refusal.returncode == 1 and "built without Fortran" in refusal.stderr
    done = configure_user(tmp_path, f"-DMPI_HOME={without}")
    assert done.returncode != 0 and "halowave_was_built_without_Fortran" in done.stdout + done.stderr


def test_another_mpis_bindings_are_refused(tmp_path):
    (tmp_path / "bindings.c").write_text("void pmpi_init_(int *error) { *error = 0; }\n")
    (tmp_path / "main.c").write_text(
        "#include <mpi.h>\nvoid pmpi_init_(int *);\nint main(void) { int e; pmpi_init_(&e); return MPI_Finalized(&e); }"
    )
    output("cc", "-shared", "-fPIC", "bindings.c", "-o", "libmpi_mpifh.so", cwd=tmp_path)
    output(BUILD / "bin/mpicc", "main.c", tmp_path / "libmpi_mpifh.so", "-o", "paired", cwd=tmp_path)
    done = run(tmp_path / "paired")
    assert done.returncode == 1 and "but another's for Fortran" in done.stderr
