"""mpicc and mpicxx."""

import os
import shlex
import shutil

import pytest
from launching import BUILD, lines, run

SOURCE = """#include <mpi.h>
#include <stdio.h>
int main(void)
{
    int size;
    MPI_Init(NULL, NULL);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    printf("%s %d\\n", WORD, size);
    return MPI_Finalize();
}
"""
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    """A copy of the MPI in a folder with an awkward name."""
    prefix = tmp_path_factory.mktemp("wrappers") / "my mpi"
    shutil.copytree(BUILD / "include", prefix / "include")
    for pattern in ("bin/mpi*", "lib/libmpi_abi*", "lib/*mpi_check*"):
        for file in BUILD.glob(pattern):
            (prefix / file.parent.name).mkdir(exist_ok=True)
            shutil.copy(file, prefix / file.parent.name, follow_symlinks=False)
    return prefix


@pytest.mark.parametrize(("wrapper", "source"), [("mpicc", "a b.c"), ("mpicxx", "a b.cpp")])
def test_a_moved_and_linked_wrapper_compiles_then_links(moved, tmp_path, wrapper, source):
    if not shutil.which(lines(run(moved / "bin" / wrapper, "-showme:command"))[0]):
        pytest.skip("no compiler for this language")
    link = tmp_path / f"halowave-{wrapper}"
    link.symlink_to(moved / "bin" / wrapper)
    (tmp_path / source).write_text(SOURCE)
    lines(run(link, *STRICT, '-DWORD="$x  *"', "-c", source, cwd=tmp_path))
    lines(run(link, "a b.o", "-o", "program", cwd=tmp_path))
    assert lines(run(moved / "bin/mpiexec", "-n", 2, tmp_path / "program")) == ["$x  * 2"] * 2
    assert str(moved / "lib") in run("ldd", tmp_path / "program").stdout


@pytest.mark.parametrize("words", [("-Xlinker", "-E"), ("-o", "--check")])
def test_the_value_of_an_option_is_passed_on_untouched(moved, words):
    shown = shlex.split(lines(run(moved / "bin/mpicc", "-show", *words, "a.c"))[0])
    assert tuple(shown[1:3]) == words
    assert "-lmpi_abi" in shown and "-lmpi_check" not in shown


def test_show_prints_what_a_shell_reads_back(moved):
    def shown(*arguments):
        environment = os.environ | {"HALOWAVE_MPI_CC": "cache cc"}
        return shlex.split(lines(run(moved / "bin/mpicc", *arguments, env=environment))[0])

    compiling, linking = shown("-showme:compile"), shown("--showme:link")
    assert f"-I{moved}/include" in compiling
    assert {f"-L{moved}/lib", "-lmpi_abi"} <= set(linking)
    assert shown("-show", '-DA="b c"', "x.c") == ["cache", "cc", '-DA="b c"', "x.c", *compiling, *linking]
    assert shown("-c", "x.c", "-showme") == ["cache", "cc", "-c", "x.c", *compiling]
    assert shown("-showme:incdirs") == [f"{moved}/include"]
    assert run(moved / "bin/mpicc", "-showme:nonsense").returncode == 2


def test_asking_for_the_version_links_nothing():
    assert run(BUILD / "bin/mpicc", "-v").returncode == 0


def test_cmake_finds_the_mpi(moved, tmp_path):
    (tmp_path / "main.c").write_text('#define WORD "found"\n' + SOURCE)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\n"
        "project(user C)\n"
        "find_package(MPI 5.0 REQUIRED)\n"
        "add_executable(program main.c)\n"
        "target_link_libraries(program MPI::MPI_C)\n"
    )
    compiler = lines(run(moved / "bin/mpicc", "-showme:command"))[0]
    sanitizers = os.environ.get("HALOWAVE_TEST_SANITIZE")
    flags = [f"-DCMAKE_C_FLAGS=-fsanitize={sanitizers}"] if sanitizers else []  # FindMPI leaves them out of linking
    for step in ([f"-DMPI_HOME={moved}", f"-DCMAKE_C_COMPILER={compiler}", *flags, "."], ["--build", "."]):
        result = run("cmake", *step, cwd=tmp_path)
        assert result.returncode == 0, result.stdout + result.stderr
    assert lines(run(moved / "bin/mpiexec", "-n", 2, tmp_path / "program")) == ["found 2"] * 2


def test_a_moved_wrapper_adds_the_hooks_only_when_asked(moved, tmp_path):
    (tmp_path / "a.c").write_text(SOURCE)
    for options, hooked in (([], False), (["--check"], True)):
        assert not lines(run(moved / "bin/mpicc", *options, '-DWORD=""', tmp_path / "a.c", "-o", tmp_path / "a"))
        assert (b"__tsan_read4" in (tmp_path / "a").read_bytes()) == hooked
        assert lines(run(tmp_path / "a")) == [" 1"]
