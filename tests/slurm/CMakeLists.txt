# Each test here starts a private Slurm cluster. `ctest -L slurm` runs them; `-LE slurm` leaves them out.

# halowave_add_slurm_pytest(NAME [OPTION...]): test_NAME.py, on the head node of one cluster with the sandbox's options.
function(halowave_add_slurm_pytest name)
    halowave_add_test(slurm_${name} ${CMAKE_CURRENT_SOURCE_DIR}/with-cluster ${ARGN} --
        ${HALOWAVE_PYTHON} -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    set_tests_properties(slurm_${name} PROPERTIES LABELS slurm)
endfunction()
halowave_add_slurm_pytest(submit)
halowave_add_slurm_pytest(sites --nodes 3 --cpus 4,2,5
    --config "PartitionName=cancelling Nodes=ALL PreemptMode=CANCEL GraceTime=600"
    --config "PartitionName=requeueing Nodes=ALL PreemptMode=REQUEUE GraceTime=600")

if(HALOWAVE_MPI STREQUAL "bundled")
    halowave_add_program(mpi_two_nodes SOURCES two_nodes.c LIBRARIES MPI::MPI_C)
    target_include_directories(mpi_two_nodes PRIVATE ../mpi)
    foreach(name mpi endings mpiexec fabric)
        if(HALOWAVE_FABRIC_INCLUDE_DIR)
            halowave_add_slurm_pytest(${name})
        else()
            halowave_skip_test(slurm_${name} "built without the headers of libfabric")
        endif()
    endforeach()

    add_library(nfs_client MODULE nfs_client.c)
    set_target_properties(nfs_client PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} C_VISIBILITY_PRESET default)
    if(HALOWAVE_FABRIC_INCLUDE_DIR)
        halowave_add_slurm_pytest(output --nodes 3)
    else()
        halowave_skip_test(slurm_output "built without the headers of libfabric")
    endif()

    if(HALOWAVE_FABRIC_INCLUDE_DIR)
        halowave_add_slurm_pytest(open_files --nodes 3)

        find_library(HALOWAVE_FABRIC_LIBRARY NAMES libfabric.so.1 HINTS ${LIBFABRIC_LIBRARY_DIRS})
        add_library(strict_fabric SHARED strict_fabric.c)
        target_include_directories(strict_fabric SYSTEM PRIVATE ${HALOWAVE_FABRIC_INCLUDE_DIR})
        target_compile_definitions(strict_fabric PRIVATE REAL_LIBRARY="${HALOWAVE_FABRIC_LIBRARY}")
        target_link_libraries(strict_fabric PRIVATE ${CMAKE_DL_LIBS})
        set_target_properties(strict_fabric PROPERTIES OUTPUT_NAME fabric SOVERSION 1 C_VISIBILITY_PRESET default
            LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/strict)
    else()
        halowave_skip_test(slurm_open_files "built without the headers of libfabric")
    endif()

    # The library as it is built where those headers are missing.
    set(src ${PROJECT_SOURCE_DIR}/mpi/src)
    halowave_add_program(scenarios_without_headers LIBRARIES ${CMAKE_DL_LIBS} RANKS 3 ARGUMENTS hello
        SOURCES ../mpi/launcher/scenarios.c ${src}/transport/fabric/absent.c
            "$<FILTER:$<TARGET_OBJECTS:mpi_abi>,EXCLUDE,src/transport/fabric/[a-z_]+[.]c[.]o$>")
    target_include_directories(scenarios_without_headers PRIVATE ${src} ${PROJECT_SOURCE_DIR}/mpi/include)

    pkg_check_modules(PMIX QUIET pmix)
    if(PMIX_FOUND)
        halowave_add_program(pmix_layout SOURCES pmix_layout.c RANKS 0)
        target_include_directories(pmix_layout PRIVATE ${src})
        target_include_directories(pmix_layout SYSTEM PRIVATE ${PMIX_INCLUDE_DIRS})
    else()
        halowave_skip_test(pmix_layout "the headers of PMIx are missing")
    endif()
endif()
