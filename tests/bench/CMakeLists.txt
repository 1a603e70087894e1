# The programs that tests/bench/run times, as the target `benchmarks`.
enable_language(CXX)
find_package(OpenMP REQUIRED COMPONENTS C)
find_library(PARASAIL_LIBRARY parasail REQUIRED)
find_library(EDLIB_LIBRARY edlib REQUIRED)
find_library(WFA2_LIBRARY wfa2 REQUIRED)
find_path(WFA2_HEADERS wavefront/wfa.h PATH_SUFFIXES wfa2lib REQUIRED)
find_library(HALIDE_LIBRARY NAMES Halide14 Halide REQUIRED)
find_path(HALIDE_HEADERS Halide.h PATH_SUFFIXES halide14 REQUIRED)
find_library(HYPRE_LIBRARY HYPRE REQUIRED)
find_path(HYPRE_HEADERS HYPRE_struct_ls.h PATH_SUFFIXES hypre REQUIRED)
pkg_check_modules(OPEN_MPI REQUIRED IMPORTED_TARGET ompi-c)

add_custom_target(benchmarks DEPENDS halowave_program)

# add_benchmark(NAME SOURCE LIBRARY...)
function(add_benchmark name source)
    halowave_add_program(${name} SOURCES ${source} LIBRARIES ${ARGN})
    add_dependencies(benchmarks ${name})
endfunction()

# The plain loops get every advantage that a user's own build would have; halowave's side is the portable build.
set(native -O3 -march=native -ffp-contract=fast -fno-trapping-math)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    list(APPEND native -mprefer-vector-width=512)
endif()
foreach(source stencil/plain_stencils wavefront/plain_prk wavefront/plain_sweeps driver/plain_mandelbrot driver/plain_pi)
    cmake_path(GET source STEM name)
    add_benchmark(${name} ${source}.c OpenMP::OpenMP_C random123)
    target_compile_options(${name} PRIVATE ${native})
endforeach()

foreach(name heat acoustic lattice life jacobi cg)
    add_benchmark(user_${name} stencil/user_${name}.c halowave)
endforeach()
add_benchmark(user_kernels stencil/user_kernels.c halowave)
target_compile_options(user_kernels PRIVATE -O2)

foreach(name sweeps tables)
    add_benchmark(user_${name} wavefront/user_${name}.c halowave)
endforeach()
add_benchmark(peer_alignment wavefront/peer_alignment.c
    ${PARASAIL_LIBRARY} ${EDLIB_LIBRARY} ${WFA2_LIBRARY} OpenMP::OpenMP_C)
target_include_directories(peer_alignment SYSTEM PRIVATE ${WFA2_HEADERS})

add_benchmark(halide_heat stencil/halide_heat.cpp ${HALIDE_LIBRARY})
target_include_directories(halide_heat SYSTEM PRIVATE ${HALIDE_HEADERS})
target_compile_features(halide_heat PRIVATE cxx_std_17)

add_benchmark(user_poisson multigrid/user_poisson.c halowave)

# Debian's hypre is built on Open MPI, so its driver is too.
add_benchmark(hypre_poisson multigrid/hypre_poisson.c ${HYPRE_LIBRARY} PkgConfig::OPEN_MPI)
target_include_directories(hypre_poisson SYSTEM PRIVATE ${HYPRE_HEADERS})

# These use standard MPI only. The comparisons build them again, with each MPI's own mpicc.
foreach(name micro network files checked_stencil)
    add_benchmark(bench_${name} mpi/${name}.c MPI::MPI_C)
endforeach()
