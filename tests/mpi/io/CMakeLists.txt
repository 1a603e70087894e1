find_package(Threads REQUIRED)
halowave_add_program(mpi_io SOURCES main.c system_calls.c files.c pointers.c representations.c collectives.c failures.c
    random_views.c LIBRARIES mpi_type_map Threads::Threads RANKS 1 2 5)
target_include_directories(mpi_io PRIVATE ../datatype)
halowave_add_program(mpi_io_scenarios SOURCES scenarios.c LIBRARIES MPI::MPI_C)
target_compile_options(mpi_io_scenarios PRIVATE -g)
halowave_add_pytests(mpi_io)
set(io $<TARGET_FILE:mpi_io>)
halowave_add_test(mpi_io.messages ${MPIEXEC_EXECUTABLE} -n 3
    -x TEST_THREADS=1 -x HALOWAVE_MPI_SHARED_PATHS=0 -x HALOWAVE_MPI_EAGER_LIMIT=0 ${io})
