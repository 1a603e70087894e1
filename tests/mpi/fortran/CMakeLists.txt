if(HALOWAVE_NO_FORTRAN)
    halowave_skip_test(mpi_fortran "built without Fortran: ${HALOWAVE_NO_FORTRAN}")
    return()
endif()

add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-O1;-Wno-unused-dummy-argument;-Wno-compare-reals>")

# fortran_test(NAME RANKS SOURCE...)
function(fortran_test name ranks)
    halowave_add_program(mpi_fortran_${name} SOURCES checking.f90 ${ARGN} LIBRARIES halowave_mpifort RANKS ${ranks})
    set_target_properties(mpi_fortran_${name} PROPERTIES Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
endfunction()

# One text is compiled for each interface.
foreach(interface IN ITEMS mpif_h mpi mpi_f08)
    fortran_test(${interface} 3 callbacks.F90 chapters.F90 arguments.F90)
    target_compile_definitions(mpi_fortran_${interface} PRIVATE WITH_${interface})
endforeach()
target_compile_options(mpi_fortran_mpif_h PRIVATE -w) # about buffers of different types, and unused constants

fortran_test(modules 2 modules.f90)
fortran_test(sections 2 sections.f90)
fortran_test(mixed 1 mixed.f90 mixed.c)
halowave_add_pytests(mpi_fortran)
