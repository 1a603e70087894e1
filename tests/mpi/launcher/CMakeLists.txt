halowave_add_program(scenarios SOURCES scenarios.c LIBRARIES MPI::MPI_C)
halowave_add_pytests(mpiexec)

set(mpi ${PROJECT_SOURCE_DIR}/mpi)
halowave_add_program(mpiexec_binding SOURCES binding.c ${mpi}/launcher/binding.c LIBRARIES PkgConfig::CMOCKA RANKS 0)
target_include_directories(mpiexec_binding PRIVATE ${mpi}/launcher)

halowave_add_program(mpi_boot SOURCES boot.c $<TARGET_OBJECTS:mpi_abi> LIBRARIES ${CMAKE_DL_LIBS} RANKS 0 7)
target_include_directories(mpi_boot PRIVATE ${mpi}/src)
