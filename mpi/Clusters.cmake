# What the MPI needs between nodes. Only the header is used here: the library is loaded by the jobs that need it.
# Without the header, such a job says what is missing.
find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(LIBFABRIC QUIET libfabric)
endif()
find_path(HALOWAVE_FABRIC_INCLUDE_DIR rdma/fabric.h HINTS ${LIBFABRIC_INCLUDE_DIRS})

function(halowave_use_headers part purpose)
    if(HALOWAVE_${part}_INCLUDE_DIR)
        target_include_directories(mpi_abi SYSTEM PRIVATE ${HALOWAVE_${part}_INCLUDE_DIR})
        # CMake never passes /usr/include, but a conda compiler does not look there by itself.
        target_compile_options(mpi_abi PRIVATE -idirafter${HALOWAVE_${part}_INCLUDE_DIR})
        target_compile_definitions(mpi_abi PRIVATE HWM_HAVE_${part})
    else()
        message(STATUS "The bundled MPI will not run ${purpose}: HALOWAVE_${part}_INCLUDE_DIR is not set")
    endif()
endfunction()
halowave_use_headers(FABRIC "across nodes")
target_link_libraries(mpi_abi PRIVATE ${CMAKE_DL_LIBS})

if(HALOWAVE_FABRIC_INCLUDE_DIR)
    set(fabric cards.c endpoint.c fabric.c incoming.c monitor.c provider.c traffic.c)
else()
    set(fabric absent.c)
endif()
list(TRANSFORM fabric PREPEND src/transport/fabric/)
target_sources(mpi_abi PRIVATE ${fabric})
