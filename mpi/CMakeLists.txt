# The bundled MPI: libmpi_abi.so.1, its Fortran bindings, the launcher, the compiler wrappers and the examples.
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/src/transport/fabric/[^/]*$")
find_path(HALOWAVE_DW_INCLUDE_DIR elfutils/libdwfl.h)
if(NOT HALOWAVE_DW_INCLUDE_DIR)
    list(FILTER sources EXCLUDE REGEX "/(observe/debug_info|check/variables)\\.c$")
endif()
add_library(mpi_abi SHARED ${sources})
include(Clusters.cmake)
halowave_use_headers(DW "with source lines in its reports")
target_include_directories(mpi_abi PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_compile_definitions(mpi_abi PRIVATE HALOWAVE_VERSION="${PROJECT_VERSION}")
target_compile_options(mpi_abi PRIVATE -fno-plt -fopenmp-simd $<$<CONFIG:Release>:-O2>)
# Small structures pass through these files just after they were written. Loading two members at once then waits for
# all earlier stores, including those to another core's cache.
file(GLOB message_path CONFIGURE_DEPENDS src/p2p/*.c src/transport/*.c src/api/*.c)
set_source_files_properties(${message_path} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
# A deadlock report finds the blocked call by its frame on the stack, and its name among the exported ones.
# The cold part that gcc would split off a function has no name in a stripped library.
file(GLOB entry_points CONFIGURE_DEPENDS src/api/*.c)
set_property(SOURCE ${entry_points} APPEND PROPERTY COMPILE_OPTIONS -fno-optimize-sibling-calls
    $<$<C_COMPILER_ID:GNU>:-fno-reorder-blocks-and-partition>)
target_link_libraries(mpi_abi PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(mpi_abi PRIVATE -static-libgcc) # for its unwinder, so that no program has to load libgcc_s
target_link_options(mpi_abi PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(mpi_abi PROPERTIES SOVERSION 1)

if(NOT HALOWAVE_NO_FORTRAN)
    add_subdirectory(fortran)
endif()
add_subdirectory(launcher)
add_subdirectory(hooks)
add_subdirectory(wrappers)
add_subdirectory(examples)

include(Install.cmake)
