find_package(Threads REQUIRED)

halowave_add_program(mpi_collectives LIBRARIES MPI::MPI_C RANKS 2
    SOURCES collectives.c random_case.c movements.c reductions.c operations.c behaviour.c)
halowave_add_program(mpi_communicators LIBRARIES MPI::MPI_C Threads::Threads RANKS 1 2
    SOURCES communicators.c random_case.c groups.c construction.c topologies.c)

# Nine ranks are enough for every algorithm; the cases split them into communicators of all smaller sizes.
halowave_add_test(mpi_collectives.n11 ${MPIEXEC_EXECUTABLE} -n 11 $<TARGET_FILE:mpi_collectives>)
halowave_add_test(mpi_communicators.n5 ${MPIEXEC_EXECUTABLE} -n 5 $<TARGET_FILE:mpi_communicators>)

# What the ranks of different nodes would do.
set(by_messages ${CMAKE_COMMAND} -E env HALOWAVE_MPI_SHARED_PATHS=0 ${MPIEXEC_EXECUTABLE})
halowave_add_test(mpi_collectives.by_messages ${by_messages} -n 9 $<TARGET_FILE:mpi_collectives>)
halowave_add_test(mpi_communicators.by_messages ${by_messages} -n 3 $<TARGET_FILE:mpi_communicators>)

file(GLOB shm_coll_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/mpi/src/coll/shm/*.c)
halowave_add_program(mpi_shm_coll LIBRARIES Threads::Threads ${CMAKE_DL_LIBS}
    SOURCES shm_coll.c ${shm_coll_sources} "$<FILTER:$<TARGET_OBJECTS:mpi_abi>,INCLUDE,/src/(object|util|boot)/[^/]*$>")
test_with_thread_sanitizer(mpi_shm_coll)
