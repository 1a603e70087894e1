find_package(Threads REQUIRED)

halowave_add_program(mpi_sessions SOURCES sessions.c LIBRARIES MPI::MPI_C Threads::Threads RANKS 0 3)
halowave_add_program(mpi_lifetimes SOURCES lifetimes.c LIBRARIES MPI::MPI_C Threads::Threads)
halowave_add_pytests(mpi)
