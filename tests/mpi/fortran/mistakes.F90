! Makes the mistake that its argument names. test_reports.py finds each line by its comment.
program mistakes
#ifdef WITH_mpi_f08
    use mpi_f08
    implicit none
    type(MPI_Request) :: request
    type(MPI_File) :: file
#else
    implicit none
    include 'mpif.h'
    integer :: request, file
#endif
    character(16) :: mistake
    integer :: rank, values(4), e

    call get_command_argument(1, mistake)
    call MPI_Init(e)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
    values = 0
    select case (mistake)
    case ('rank')
        call MPI_Send(values, 1, MPI_INTEGER, 7, 0, MPI_COMM_WORLD, e) ! rank
    case ('deadlock')
        call MPI_Recv(values, 1, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, e) ! deadlock
    case ('types')
        if (rank == 0) call MPI_Send(values, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, e)
        if (rank == 1) call MPI_Recv(values, 1, MPI_REAL, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, e) ! received
    case ('section')
        call MPI_Iallreduce(MPI_IN_PLACE, values(::2), 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, request, e) ! section
    case ('file')
        call MPI_File_open(MPI_COMM_WORLD, '/dev/null', MPI_MODE_WRONLY, MPI_INFO_NULL, file, e)
        call MPI_File_iwrite_all(file, values(::2), 2 + rank, MPI_INTEGER, request, e)
        if (e == MPI_SUCCESS) call MPI_Wait(request, MPI_STATUS_IGNORE, e)
        if (e /= MPI_SUCCESS) print '(a)', 'refused'
        call MPI_File_close(file, e)
    case ('early')
        call MPI_Irecv(values, 4, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, request, e) ! pending
        print *, values(2) + rank ! early
        call MPI_Send([1, 2, 3, 4], 4, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, e)
        call MPI_Wait(request, MPI_STATUS_IGNORE, e)
    case ('none')
        call MPI_Barrier(MPI_COMM_WORLD, e)
    end select
    call MPI_Finalize(e)
end program
