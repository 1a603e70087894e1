! The Fortran half of mixed.c, which has the main program.
module mixed
    use, intrinsic :: iso_c_binding
    use checking
    use mpi_f08
    implicit none
contains
    subroutine fortran_starts_receive(comm, values, request) bind(C)
        type(MPI_Comm), intent(in) :: comm
        integer(c_int), asynchronous :: values(6)
        type(MPI_Request), intent(out) :: request
        call MPI_Irecv(values(::2), 3, MPI_INTEGER, 0, 4, comm, request)
    end subroutine

    subroutine fortran_reads_status(status, tag, count) bind(C)
        type(MPI_Status), intent(in) :: status
        integer(c_int), intent(out) :: tag, count
        tag = status%MPI_TAG
        call MPI_Get_count(status, MPI_INTEGER, count)
    end subroutine

    subroutine fortran_passes_ignored_statuses() bind(C)
        interface
            subroutine c_checks_ignored_statuses(one, many) bind(C)
                import
                type(MPI_Status) :: one, many(*)
            end subroutine
        end interface
        call c_checks_ignored_statuses(MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE)
    end subroutine

    subroutine fortran_creates_key(key) bind(C)
        integer(c_int), intent(out) :: key
        call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, 0_MPI_ADDRESS_KIND)
    end subroutine

    subroutine fortran_sets(comm, key, value) bind(C)
        type(MPI_Comm), intent(in) :: comm
        integer(c_int), value :: key
        integer(c_intptr_t), value :: value
        call MPI_Comm_set_attr(comm, key, value)
    end subroutine

    integer(c_intptr_t) function fortran_gets(comm, key) result(value) bind(C)
        type(MPI_Comm), intent(in) :: comm
        integer(c_int), value :: key
        logical :: found
        call MPI_Comm_get_attr(comm, key, value, found)
        call check(found, 'Fortran finds the attribute')
    end function

    subroutine fortran_spawns() bind(C)
        character(5) :: commands(2) = ['one  ', ' two '], arguments(2, 3)
        type(MPI_Comm) :: children
        arguments = ''
        arguments(1, :2) = [' a b ', 'c    ']
        call MPI_Comm_spawn_multiple(2, commands, arguments, [1, 1], [MPI_INFO_NULL, MPI_INFO_ENV], 0, MPI_COMM_SELF, &
                                     children, MPI_ERRCODES_IGNORE)
    end subroutine

    subroutine fortran_calls_both_twins() bind(C)
        call MPI_Barrier(MPI_COMM_WORLD)
        call PMPI_Barrier(MPI_COMM_WORLD)
    end subroutine
end module
