! Begins a module with the interface that the build asks for, and names its types.
#if defined(WITH_mpi_f08)
    use mpi_f08
    implicit none
#define HANDLE(name) type(name)
#define STATUS(name) type(MPI_Status) :: name
#define STATUSES(name, count) type(MPI_Status) :: name(count)
#define FIELD(status, field) status%field
#define FIELD_AT(statuses, i, field) statuses(i)%field
#else
#if defined(WITH_mpi)
    use mpi
    implicit none
#else
    implicit none
    include 'mpif.h'
#endif
#define HANDLE(name) integer
#define STATUS(name) integer :: name(MPI_STATUS_SIZE)
#define STATUSES(name, count) integer :: name(MPI_STATUS_SIZE, count)
#define FIELD(status, field) status(field)
#define FIELD_AT(statuses, i, field) statuses(field, i)
#endif
    private
#define WORLD MPI_COMM_WORLD
#define ADDRESS integer(MPI_ADDRESS_KIND)
