# The halowave program. It sees only the framework's public headers.
find_package(PkgConfig REQUIRED)
pkg_check_modules(SOLVER_LIBRARIES REQUIRED IMPORTED_TARGET inih json-c sleef cairo libpng zlib)
find_package(GIF 5.1 REQUIRED)
find_package(Iconv REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

# The common explicit updates are generated and compiled now, so that they need no compiler at run time.
add_executable(write_kernels diffusion/linear/write_kernels.c diffusion/linear/update.c)
set_target_properties(write_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(write_kernels PRIVATE .)
target_link_libraries(write_kernels PRIVATE halowave)
add_custom_command(OUTPUT diffusion_kernels.c COMMAND write_kernels diffusion_kernels.c DEPENDS write_kernels)
add_library(diffusion_kernels STATIC diffusion_kernels.c)
target_compile_options(diffusion_kernels PRIVATE -O2 -g0 -fno-sanitize=all)
target_link_libraries(diffusion_kernels PUBLIC halowave)

# The fuzzers call the readers directly.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/diffusion/linear/write_kernels.c ${CMAKE_CURRENT_SOURCE_DIR}/program/main.c)
add_library(solvers STATIC ${sources})
target_include_directories(solvers PUBLIC . ../framework/shared)
target_link_libraries(solvers PUBLIC diffusion_kernels PkgConfig::SOLVER_LIBRARIES GIF::GIF Iconv::Iconv)
target_include_directories(solvers SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(solvers PUBLIC ${CSV_LIBRARY})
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
