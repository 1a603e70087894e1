# mpi_example(NAME RANKS OUTPUT): builds NAME.c or NAME.f90; its test passes if it exits with 0 and prints the pattern OUTPUT.
function(mpi_example name ranks output)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c)
        halowave_add_program(mpi_example_${name} SOURCES ${name}.c LIBRARIES mpi_abi)
    else()
        halowave_add_program(mpi_example_${name} SOURCES ${name}.f90 LIBRARIES halowave_mpifort)
    endif()
    set_target_properties(mpi_example_${name} PROPERTIES OUTPUT_NAME ${name})
    halowave_add_test(mpi_example_${name} sh -c "\"$@\" && echo finished" sh
        ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mpiexec -n ${ranks} $<TARGET_FILE:mpi_example_${name}>)
    set_tests_properties(mpi_example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${output}.*finished")
endfunction()

string(REPEAT " 0 wrong values.*" 4 four_right)

mpi_example(ring 5 "with the sum 10\n")
mpi_example(eager_limit 2 "the eager limit is 65536 bytes")
mpi_example(exchange 3 "${four_right}")
mpi_example(probe 4 "there are 168 primes")
mpi_example(barrier_cost 3 "a barrier of 3 ranks takes [0-9.]+ microseconds")
mpi_example(fenced_put 4 "holds 0 1 4 9\n")
if(NOT HALOWAVE_NO_FORTRAN)
    mpi_example(halo 4 "the ghost rows hold 3 and 1\n")
endif()
