# The halowave program. It sees only the framework's public headers.
find_package(PkgConfig REQUIRED)
pkg_check_modules(SOLVER_LIBRARIES REQUIRED IMPORTED_TARGET json-c sleef cairo libpng zlib)
find_package(GIF 5.1 REQUIRED)
find_package(Iconv REQUIRED)

# The common explicit updates are generated and compiled now, so that they need no compiler at run time.
add_executable(write_kernels diffusion/linear/write_kernels.c diffusion/linear/update.c)
set_target_properties(write_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(write_kernels PRIVATE .)
target_link_libraries(write_kernels PRIVATE halowave)
add_custom_command(OUTPUT diffusion_kernels.c COMMAND write_kernels diffusion_kernels.c DEPENDS write_kernels)
add_library(diffusion_kernels STATIC diffusion_kernels.c)
target_compile_options(diffusion_kernels PRIVATE -O2 -g0 -fno-sanitize=all)
target_link_libraries(diffusion_kernels PUBLIC halowave)

# Likewise the built-in recurrences, with a file for each hw_isa. Elsewhere than on x86-64 only the first is used.
add_executable(write_built_ins wavefront/write_built_ins.c)
set_target_properties(write_built_ins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(write_built_ins PRIVATE .)
target_link_libraries(write_built_ins PRIVATE halowave)
add_library(built_in_recurrences STATIC)
target_compile_options(built_in_recurrences PRIVATE -O2 -g0 -w -fno-sanitize=all -ffp-contract=off -fno-math-errno -falign-loops=64)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    set(isa_flags_1 -mavx2 -mfma)
    set(isa_flags_2 -mavx512f -mavx512vl -mavx512bw -mavx512dq -mfma -mprefer-vector-width=512)
endif()
foreach(kernel paths gauss_seidel)
    foreach(isa 0 1 2)
        set(name ${kernel}_code_${isa})
        add_custom_command(OUTPUT ${name}.c COMMAND write_built_ins ${kernel} ${isa} ${name} ${name}.c DEPENDS write_built_ins)
        set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${name}.c PROPERTIES COMPILE_OPTIONS "${isa_flags_${isa}}")
        target_sources(built_in_recurrences PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    endforeach()
endforeach()

# The fuzzers call the readers directly.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(linear/write_kernels|wavefront/write_built_ins|program/main)\\.c$")
add_library(solvers STATIC ${sources})
target_include_directories(solvers PUBLIC . ../framework/shared)
target_link_libraries(solvers PUBLIC diffusion_kernels built_in_recurrences PkgConfig::SOLVER_LIBRARIES GIF::GIF Iconv::Iconv)
# clang keeps an `omp simd` loop scalar if it takes the maximum of doubles, and warns of that.
target_compile_options(solvers PRIVATE $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)

add_executable(halowave_program program/main.c)
set_target_properties(halowave_program PROPERTIES OUTPUT_NAME halowave)
target_link_libraries(halowave_program PRIVATE solvers)

# What `halowave run -n` starts.
if(HALOWAVE_MPI STREQUAL "system")
    set_source_files_properties(program/commands/launch.c PROPERTIES
        COMPILE_DEFINITIONS HALOWAVE_SITE_MPIEXEC="${MPIEXEC_EXECUTABLE}")
elseif(TARGET mpiexec)
    add_dependencies(halowave_program mpiexec)
endif()
