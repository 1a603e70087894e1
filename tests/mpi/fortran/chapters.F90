! Sessions, partitioned communication, windows and files. Runs on three ranks.
module chapters
    use, intrinsic :: iso_c_binding
    use checking
#include "interface.inc"
    public :: test_sessions, test_chapters
    integer :: rank, e
    interface
        integer(c_int) function process_id() bind(C, name='getpid')
            import
        end function
    end interface
contains
    ! Before MPI_Init.
    subroutine test_sessions()
        HANDLE(MPI_Session) :: session
        HANDLE(MPI_Group) :: group
        HANDLE(MPI_Comm) :: comm
        character(MPI_MAX_PSET_NAME_LEN) :: name
        integer :: sets, n, length, total, worlds
        call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session, e)
        call MPI_Session_get_num_psets(session, MPI_INFO_NULL, sets, e)
        worlds = 0
        do n = 0, sets - 1
            length = 0
            call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, n, length, name, e)
            call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, n, length, name, e)
            call check(length == len_trim(name), 'the length of a process set''s name')
            if (name == 'mpi://WORLD') worlds = worlds + 1
        end do
        name = 'mpi://WORLD'
        call MPI_Group_from_session_pset(session, name, group, e)
        call MPI_Comm_create_from_group(group, 'tag ', MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, comm, e)
        call MPI_Allreduce(worlds, total, 1, MPI_INTEGER, MPI_SUM, comm, e)
        call check(total == 3, 'a communicator from a session')
        call MPI_Group_free(group, e)
        call MPI_Comm_free(comm, e)
        call MPI_Session_finalize(session, e)
        call check(session == MPI_SESSION_NULL, 'a finalised session is null')
    end subroutine

    subroutine test_chapters()
        call MPI_Comm_rank(WORLD, rank, e)
        call partitions_arrive()
        call windows_are_written()
        call files_are_written_and_read()
    end subroutine

    subroutine partitions_arrive()
        integer, volatile :: sent(6), received(6)
        HANDLE(MPI_Request) :: requests(2)
        logical :: arrived
        call MPI_Psend_init(sent, 3, 2_MPI_COUNT_KIND, MPI_INTEGER, mod(rank + 1, 3), 0, WORLD, MPI_INFO_NULL, &
                            requests(1), e)
        call MPI_Precv_init(received, 2, 3, MPI_INTEGER, mod(rank + 2, 3), 0, WORLD, MPI_INFO_NULL, requests(2), e)
        call MPI_Startall(2, requests, e)
        sent = rank + [10, 20, 30, 40, 50, 60]
        call MPI_Pready(1, requests(1), e)
        call MPI_Pready_list(2, [2, 0], requests(1), e)
        arrived = .false.
        do while (.not. arrived)
            call MPI_Parrived(requests(2), 1, arrived, e)
        end do
        call check(all(received(4:) == mod(rank + 2, 3) + [40, 50, 60]), 'partitions are numbered from 0')
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e)
        call MPI_Request_free(requests(1), e)
        call MPI_Request_free(requests(2), e)
    end subroutine

    subroutine windows_are_written()
        HANDLE(MPI_Win) :: window
        type(c_ptr) :: memory
        integer, pointer, volatile :: slots(:)
        ADDRESS :: value
        logical :: found
        call MPI_Win_allocate(12_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, WORLD, memory, window, e)
        call c_f_pointer(memory, slots, [3])
        call MPI_Win_fence(0, window, e)
        call MPI_Put(rank, 1, MPI_INTEGER, 0, int(rank, MPI_ADDRESS_KIND), 1, MPI_INTEGER, window, e)
        call MPI_Win_fence(0, window, e)
        call MPI_F_sync_reg(slots)
        if (rank == 0) call check(all(slots == [0, 1, 2]), 'a window through a C pointer')
        call MPI_Win_get_attr(window, MPI_WIN_BASE, value, found, e)
        call check(value == transfer(memory, value), 'MPI_WIN_BASE is the address')
        call MPI_Win_get_attr(window, MPI_WIN_SIZE, value, found, e)
        call check(value == 12, 'MPI_WIN_SIZE')
        call MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, value, found, e)
        call check(value == 4, 'MPI_WIN_DISP_UNIT')
        call MPI_Win_free(window, e)
    end subroutine

    ! The representation "negated" stores each integer with the other sign. The extra state is the factor.
#ifdef WITH_mpi_f08
    subroutine write_scaled(user_address, datatype, count, file_address, position, factor, ierror)
        type(c_ptr), value :: user_address, file_address
        integer, pointer :: user(:), file(:)
#else
    subroutine write_scaled(user, datatype, count, file, position, factor, ierror)
        integer :: user(*), file(*)
#endif
        HANDLE(MPI_Datatype) :: datatype
        integer :: count, ierror
        integer(MPI_OFFSET_KIND) :: position
        ADDRESS :: factor
#ifdef WITH_mpi_f08
        call c_f_pointer(user_address, user, [position + count])
        call c_f_pointer(file_address, file, [count])
#endif
        file(:count) = int(factor) * user(position + 1:position + count)
        ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER)
    end subroutine

    subroutine extent_in_file(datatype, extent, factor, ierror)
        HANDLE(MPI_Datatype) :: datatype
        ADDRESS :: extent, factor
        integer :: ierror
        extent = 4
        ierror = MPI_SUCCESS
    end subroutine

    subroutine representations_convert(file)
        HANDLE(MPI_File) :: file
        HANDLE(MPI_Datatype) :: etype, filetype
        character(MPI_MAX_DATAREP_STRING) :: representation
        integer, volatile :: values(3)
        integer(MPI_OFFSET_KIND) :: offset
        offset = 0
        call MPI_Register_datarep('negated', MPI_CONVERSION_FN_NULL, write_scaled, extent_in_file, &
                                  -1_MPI_ADDRESS_KIND, e)
        call MPI_File_set_view(file, offset, MPI_INTEGER, MPI_INTEGER, 'negated ', MPI_INFO_NULL, e)
        call MPI_File_get_view(file, offset, etype, filetype, representation, e)
        call MPI_File_write_ordered(file, rank + 1, 1, MPI_INTEGER, MPI_STATUS_IGNORE, e)
        call MPI_Barrier(WORLD, e)
        call MPI_File_read_all_begin(file, values, 3, MPI_INTEGER, e)
        call MPI_File_read_all_end(file, values, MPI_STATUS_IGNORE, e)
        call check(representation == 'negated' .and. all(values == [-1, -2, -3]), 'a data representation')
    end subroutine

    subroutine files_are_written_and_read()
        HANDLE(MPI_File) :: file
        HANDLE(MPI_Request) :: request
        STATUS(status)
        character(64) :: name
        integer, volatile :: values(6)
        integer(MPI_OFFSET_KIND) :: offset
        integer :: code, class, count
        logical :: atomic
        write (name, '(a, i0)') 'chapters-', process_id()
        call MPI_Bcast(name, len(name), MPI_CHARACTER, 0, WORLD, e)
        call MPI_File_open(WORLD, name, MPI_MODE_RDONLY, MPI_INFO_NULL, file, code)
        call MPI_Error_class(code, class, e)
        call check(class == MPI_ERR_NO_SUCH_FILE .and. file == MPI_FILE_NULL, 'a missing file')
        call MPI_File_open(WORLD, name, MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &
                           file, e)
        call MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL, e)
        call MPI_File_set_atomicity(file, .true., e)
        call MPI_File_get_atomicity(file, atomic, e)
        offset = 8 * rank
        call MPI_File_write_at_all(file, offset, [rank, 10 * rank], 2, MPI_INTEGER, MPI_STATUS_IGNORE, e)
        call MPI_Barrier(WORLD, e)
        offset = 0
        call MPI_File_iread_at(file, offset, values, 6, MPI_INTEGER, request, e)
        call MPI_Wait(request, status, e)
        call MPI_Get_count(status, MPI_INTEGER, count, e)
        call check(atomic .and. count == 6 .and. all(values == [0, 0, 1, 10, 2, 20]), 'a file of three ranks')
        if (command_argument_count() == 0) call representations_convert(file) ! which MPICH does not have
        call MPI_File_close(file, e)
        call check(file == MPI_FILE_NULL, 'a closed file is null')
    end subroutine
end module
