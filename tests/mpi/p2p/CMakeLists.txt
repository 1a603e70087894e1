find_package(Threads REQUIRED)

halowave_add_program(mpi_messages SOURCES messages.c LIBRARIES MPI::MPI_C RANKS 2 3)
halowave_add_program(mpi_requests SOURCES requests.c LIBRARIES MPI::MPI_C RANKS 2)
halowave_add_program(mpi_buffered SOURCES buffered.c LIBRARIES MPI::MPI_C RANKS 2)
halowave_add_program(mpi_threads SOURCES threads.c LIBRARIES MPI::MPI_C Threads::Threads RANKS 2)
halowave_add_program(mpi_protocol SOURCES protocol.c LIBRARIES MPI::MPI_C RANKS 2)
halowave_add_program(mpi_arguments SOURCES arguments.c LIBRARIES MPI::MPI_C RANKS 0)
halowave_add_program(mpi_matching SOURCES matching.c LIBRARIES MPI::MPI_C RANKS 2)
halowave_add_program(mpi_partitioned SOURCES partitioned.c LIBRARIES MPI::MPI_C Threads::Threads RANKS 0 3)
halowave_add_program(mpi_crowds SOURCES crowds.c LIBRARIES MPI::MPI_C)
halowave_add_pytests(mpi)

halowave_add_program(mpi_move SOURCES move.c ${PROJECT_SOURCE_DIR}/mpi/src/util/move.c LIBRARIES MPI::MPI_C RANKS 0)
target_include_directories(mpi_move PRIVATE ${PROJECT_SOURCE_DIR}/mpi/src)
halowave_add_program(mpi_copy_choice SOURCES copy_choice.c ${PROJECT_SOURCE_DIR}/mpi/src/p2p/copy_choice.c
    LIBRARIES MPI::MPI_C RANKS 0)
target_include_directories(mpi_copy_choice PRIVATE ${PROJECT_SOURCE_DIR}/mpi/src)

# The same traffic with every message a rendezvous, with hardly any credit, and on the smallest rings. The first two
# also go without copies between processes: refused by the kernel, and switched off.
set(run ${MPIEXEC_EXECUTABLE} -n)
halowave_add_test(mpi_messages.never_eager
    ${CMAKE_COMMAND} -E env HALOWAVE_MPI_EAGER_LIMIT=0 $<TARGET_FILE:deny_cross_memory>
    ${run} 3 $<TARGET_FILE:mpi_messages>)
halowave_add_test(mpi_messages.little_credit
    ${CMAKE_COMMAND} -E env HALOWAVE_MPI_UNEXPECTED_LIMIT=0 HALOWAVE_MPI_CROSS_MEMORY=0
    ${run} 3 $<TARGET_FILE:mpi_messages>)
halowave_add_test(mpi_partitioned.never_eager
    ${CMAKE_COMMAND} -E env HALOWAVE_MPI_EAGER_LIMIT=0 ${run} 2 $<TARGET_FILE:mpi_partitioned>)
halowave_add_test(mpi_messages.more_peers_than_copy_buffers
    ${run} 37 $<TARGET_FILE:mpi_messages> random_traffic_arrives_in_order)

# ThreadSanitizer sees only threads, so this test runs the two ends of a ring in one process.
halowave_add_program(mpi_ring SOURCES ring.c ${PROJECT_SOURCE_DIR}/mpi/src/transport/doorbell.c LIBRARIES Threads::Threads)
test_with_thread_sanitizer(mpi_ring)

halowave_add_program(mpi_spread SOURCES spread.c LIBRARIES PkgConfig::CMOCKA RANKS 0)
target_include_directories(mpi_spread PRIVATE ${PROJECT_SOURCE_DIR}/mpi/src)
