! Each rank has a band of rows, and gets a ghost row from each neighbour on a ring.
! A row is not contiguous in Fortran. The modules send and receive it in place, with no copy and no datatype to make.
program halo
    use mpi_f08
    implicit none
    integer, parameter :: rows = 4, columns = 6
    real(8), asynchronous :: u(0:rows + 1, columns)
    type(MPI_Request) :: requests(4)
    integer :: rank, ranks, up, down

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    up = modulo(rank - 1, ranks)
    down = modulo(rank + 1, ranks)
    u = rank

    call MPI_Irecv(u(0, :), columns, MPI_REAL8, up, 0, MPI_COMM_WORLD, requests(1))
    call MPI_Irecv(u(rows + 1, :), columns, MPI_REAL8, down, 1, MPI_COMM_WORLD, requests(2))
    call MPI_Isend(u(rows, :), columns, MPI_REAL8, down, 0, MPI_COMM_WORLD, requests(3))
    call MPI_Isend(u(1, :), columns, MPI_REAL8, up, 1, MPI_COMM_WORLD, requests(4))
    call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE)

    if (any(nint(u(0, :)) /= up) .or. any(nint(u(rows + 1, :)) /= down)) error stop 'a ghost row is wrong'
    if (rank == 0) print '(a, i0, a, i0)', 'the ghost rows hold ', nint(u(0, 1)), ' and ', nint(u(rows + 1, 1))
    call MPI_Finalize()
end program
