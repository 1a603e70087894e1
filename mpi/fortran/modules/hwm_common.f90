! What the modules mpi and mpi_f08 share, so that a program can use both.
module hwm_common
    use hwm_handles
    implicit none
    include 'common.inc'
    include 'integers.inc'

    ! True would promise sections with gaps to every call, and some refuse them.
    logical, parameter :: MPI_SUBARRAYS_SUPPORTED = .false., MPI_ASYNC_PROTECTS_NONBLOCKING = .true.

    type, bind(C) :: MPI_Status
        integer :: MPI_SOURCE, MPI_TAG, MPI_ERROR
        integer, private :: internal(MPI_STATUS_SIZE - 3)
    end type
end module
