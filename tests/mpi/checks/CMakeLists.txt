if(NOT HALOWAVE_DW_INCLUDE_DIR)
    halowave_skip_test(mpi_checks "built without libdw")
    return()
endif()

set(sources main.c window.c messages.c collectives.c windows.c dynamic_windows.c)
halowave_add_program(mpi_faults SOURCES ${sources} LIBRARIES MPI::MPI_C)
# Sanitisers would move local variables off the stack. Their run-time library is still linked.
target_compile_options(mpi_faults PRIVATE -O0 -g -fno-sanitize=all)

list(APPEND sources loads.c threads.c)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(mpicc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mpicc)
add_custom_command(OUTPUT mpi_faults_with_hooks
    COMMAND ${mpicc} --check -fopenmp -pthread ${sources} -o mpi_faults_with_hooks
    DEPENDS ${sources} faults.h window.h ${mpicc} mpi_abi mpi_check VERBATIM)
add_custom_target(mpi_hooked_faults ALL DEPENDS mpi_faults_with_hooks)
halowave_add_pytests(mpi)

# checked(NAME RANKS TARGET ARGUMENT...): a correct program must give no finding and no warning.
function(checked name ranks target)
    halowave_add_test(mpi_checks.${name} ${MPIEXEC_EXECUTABLE} --check -n ${ranks} $<TARGET_FILE:${target}> ${ARGN})
    set_tests_properties(mpi_checks.${name} PROPERTIES FAIL_REGULAR_EXPRESSION "MPI rank")
endfunction()

checked(requests 2 mpi_requests)
checked(buffered 2 mpi_buffered)
checked(exchange 3 mpi_example_exchange)
checked(collectives 3 mpi_collectives
    gathers_place_every_block alltoalls_transpose_the_blocks pending_collectives_finish_in_any_order)
checked(neighbours 4 mpi_communicators grid_neighbours_get_the_facing_block intercommunicators_split_and_merge)
checked(one_sided 2 mpi_rma)
if(NOT HALOWAVE_CORE_ONLY)
    checked(heat 3 halowave_program run ${PROJECT_SOURCE_DIR}/runs/heat2d.ini time.end=0.001 -t 1 -o heat.h5 --force)
endif()
