! Each kind of argument that differs between Fortran and C. Runs on three ranks.
module arguments
    use checking
#include "interface.inc"
    public :: start, test_arguments, finish
    integer :: rank, e
contains
    subroutine start()
        integer :: provided
        logical :: started
        call MPI_Initialized(started, e)
        call check(.not. started, 'not initialised at first')
        call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, e)
        call check(e == MPI_SUCCESS .and. provided == MPI_THREAD_FUNNELED, 'the thread level')
        call PMPI_Comm_rank(WORLD, rank, e)
    end subroutine

    subroutine finish()
        call MPI_Finalize(e)
    end subroutine

    subroutine test_arguments()
        call statuses_and_indices()
        call many_requests_complete()
        call sentinels_are_recognised()
        call strings_are_padded_and_trimmed()
        call logicals_and_weights()
        call arrays_of_datatypes()
        call errors_come_back()
    end subroutine

    subroutine statuses_and_indices()
        integer, volatile :: received(3)
        integer :: index, count, indices(3), i
        logical :: done
        HANDLE(MPI_Request) :: requests(3)
        STATUS(status)
        STATUSES(statuses, 3)
        do i = 1, 3
            call MPI_Irecv(received(i), 1, MPI_INTEGER, rank, i, WORLD, requests(i), e)
        end do
        call MPI_Testany(3, requests, index, done, status, e)
        call check(.not. done .and. index == MPI_UNDEFINED, 'no index while nothing is complete')
        call MPI_Send(20, 1, MPI_INTEGER, rank, 2, WORLD, e)
        call MPI_Waitany(3, requests, index, status, e)
        call MPI_Get_count(status, MPI_INTEGER, count, e)
        call check(index == 2 .and. requests(2) == MPI_REQUEST_NULL .and. requests(1) /= MPI_REQUEST_NULL, 'an index')
        call check(FIELD(status, MPI_TAG) == 2 .and. FIELD(status, MPI_SOURCE) == rank .and. count == 1, 'a status')
        call MPI_Send(30, 1, MPI_INTEGER, rank, 3, WORLD, e)
        call MPI_Waitsome(3, requests, count, indices, statuses, e)
        call check(count == 1 .and. indices(1) == 3 .and. FIELD_AT(statuses, 1, MPI_TAG) == 3, 'indices start at 1')
        call MPI_Send(10, 1, MPI_INTEGER, rank, 1, WORLD, e)
        call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE, e)
        call check(all(received == [10, 20, 30]) .and. all(requests == MPI_REQUEST_NULL), 'all are received')
        call MPI_Waitsome(3, requests, count, indices, statuses, e)
        call check(count == MPI_UNDEFINED, 'no active request')
    end subroutine

    subroutine many_requests_complete()
        integer, parameter :: n = 150
        integer, volatile :: received(n)
        HANDLE(MPI_Request) :: requests(n)
        STATUSES(statuses, n)
        integer :: i
        do i = 1, n
            call MPI_Irecv(received(i), 1, MPI_INTEGER, rank, i, WORLD, requests(i), e)
            call MPI_Send(-i, 1, MPI_INTEGER, rank, i, WORLD, e)
        end do
        call MPI_Waitall(n, requests, statuses, e)
        call check(all(received == -FIELD_AT(statuses, :, MPI_TAG)) .and. received(n) == -n, 'many statuses')
        call check(all(requests == MPI_REQUEST_NULL), 'many requests')
    end subroutine

    subroutine sentinels_are_recognised()
        real(8), volatile :: values(2)
        ADDRESS :: where(1), second
        HANDLE(MPI_Datatype) :: absolute
        integer :: before
        values = [1d0, 2d0] * (rank + 1)
        call MPI_Allreduce(MPI_IN_PLACE, values, 2, MPI_DOUBLE_PRECISION, MPI_SUM, WORLD, e)
        call check(all(values == [6d0, 12d0]), 'MPI_IN_PLACE')
        call MPI_Get_address(values(1), where(1), e)
        call MPI_Get_address(values(2), second, e)
        call check(MPI_Aint_diff(second, where(1)) == 8, 'addresses')
        call MPI_Type_create_struct(1, [2], where, [MPI_DOUBLE_PRECISION], absolute, e)
        call MPI_Type_commit(absolute, e)
        values = rank
        call MPI_Bcast(MPI_BOTTOM, 1, absolute, 2, WORLD, e)
        call check(all(values == 2), 'MPI_BOTTOM')
        before = FIELD(MPI_STATUS_IGNORE, MPI_TAG)
        call MPI_Sendrecv_replace(values, 2, MPI_REAL8, rank, 77, rank, 77, WORLD, MPI_STATUS_IGNORE, e)
        call check(FIELD(MPI_STATUS_IGNORE, MPI_TAG) == before, 'MPI_STATUS_IGNORE is not written')
        call MPI_Type_free(absolute, e)
        call check(absolute == MPI_DATATYPE_NULL, 'a freed handle is null')
    end subroutine

    subroutine strings_are_padded_and_trimmed()
        HANDLE(MPI_Info) :: info
        character(MPI_MAX_OBJECT_NAME) :: name
        character(8) :: value
        character(16) :: packed
        integer :: length
        ADDRESS :: position
        logical :: found
        call MPI_Comm_set_name(WORLD, ' all  ', e)
        name = repeat('x', len(name))
        call MPI_Comm_get_name(WORLD, name, length, e)
        call check(name == ' all' .and. length == 4, 'a name keeps its leading blanks')
        call MPI_Comm_set_name(WORLD, repeat('y', len(name)), e)
        call MPI_Comm_get_name(WORLD, name, length, e)
        call check(name == repeat('y', len(name)), 'the longest name fits')
        call MPI_Info_create(info, e)
        call MPI_Info_set(info, ' key ', '  a b  ', e)
        value = 'before'
        call MPI_Info_get(info, 'other', 8, value, found, e)
        call check(.not. found .and. value == 'before', 'a missing key writes nothing')
        length = 0
        call MPI_Info_get_string(info, 'key', length, value, found, e)
        call check(found .and. length == 3 .and. value == 'before', 'asking for the length')
        length = 2
        call MPI_Info_get_string(info, 'key', length, value, found, e)
        call check(length == 3 .and. value == 'a', 'a short buffer')
        call MPI_Info_get_string(info, 'key', length, value, found, e)
        call check(value == 'a b', 'an exact buffer')
        call MPI_Info_free(info, e)
        position = 0
        call MPI_Pack_external('external32', 65, 1, MPI_INTEGER, packed, 16_MPI_ADDRESS_KIND, position, e)
        call check(position == 4 .and. packed(4:4) == 'A', 'a string beside a buffer of characters')
    end subroutine

    subroutine logicals_and_weights()
        HANDLE(MPI_Comm) :: comm
        integer :: dims(2), coords(2), in, out
        logical :: periods(2), weighted
        call MPI_Cart_create(WORLD, 2, [3, 1], [.false., .true.], .false., comm, e)
        call MPI_Cart_get(comm, 2, dims, periods, coords, e)
        call check(all(periods .eqv. [.false., .true.]) .and. all(coords == [rank, 0]), 'periods')
        call MPI_Comm_free(comm, e)
        call MPI_Dist_graph_create_adjacent(WORLD, 1, [rank], MPI_UNWEIGHTED, 1, [rank], MPI_UNWEIGHTED, &
                                            MPI_INFO_NULL, .false., comm, e)
        call MPI_Dist_graph_neighbors_count(comm, in, out, weighted, e)
        call check(.not. weighted, 'MPI_UNWEIGHTED')
        call MPI_Comm_free(comm, e)
        call MPI_Dist_graph_create_adjacent(WORLD, 0, dims, MPI_WEIGHTS_EMPTY, 0, dims, MPI_WEIGHTS_EMPTY, &
                                            MPI_INFO_NULL, .false., comm, e)
        call MPI_Dist_graph_neighbors_count(comm, in, out, weighted, e)
        call check(weighted, 'MPI_WEIGHTS_EMPTY')
        call MPI_Comm_free(comm, e)
    end subroutine

    subroutine arrays_of_datatypes()
        integer, volatile :: sent(3), received(3)
        integer :: ones(3) = 1, offsets(3) = [0, 4, 8], integers(3), round
        ADDRESS :: addresses(3) = [0, 4, 8], found(2)
        HANDLE(MPI_Datatype) :: types(3), pair, parts(3)
        HANDLE(MPI_Request) :: request
        HANDLE(MPI_Comm) :: star
        types = MPI_INTEGER
        received = 10 * rank + [0, 1, 2]
        call MPI_Alltoallw(MPI_IN_PLACE, ones, offsets, types(1:0), received, ones, offsets, types, WORLD, e)
        call check(all(received == rank + [0, 10, 20]), 'MPI_Alltoallw in place')
        call MPI_Alltoallw_init(sent, ones, offsets, types, received, ones, offsets, types, WORLD, MPI_INFO_NULL, &
                                request, e)
        do round = 1, 2
            sent = round * rank
            call MPI_Start(request, e)
            call MPI_Wait(request, MPI_STATUS_IGNORE, e)
            call check(all(received == round * [0, 1, 2]), 'a persistent MPI_Alltoallw')
        end do
        call MPI_Request_free(request, e)
        ! Rank 0 sends to all and hears only from itself.
        call MPI_Dist_graph_create_adjacent(WORLD, 1, [0], MPI_UNWEIGHTED, merge(3, 0, rank == 0), [0, 1, 2], &
                                            MPI_UNWEIGHTED, MPI_INFO_NULL, .false., star, e)
        sent = [5, 6, 7]
        call MPI_Ineighbor_alltoallw(sent, ones, addresses, types, received, ones, addresses, types, star, request, e)
        call MPI_Wait(request, MPI_STATUS_IGNORE, e)
        call check(received(1) == 5 + rank, 'MPI_Ineighbor_alltoallw with unequal degrees')
        call MPI_Comm_free(star, e)
        call MPI_Type_create_struct(2, ones, addresses, [MPI_INTEGER, MPI_REAL], pair, e)
        parts = MPI_BYTE
        call MPI_Type_get_contents(pair, 3, 2, 3, integers, found, parts, e)
        call check(all(parts == [MPI_INTEGER, MPI_REAL, MPI_BYTE]), 'only the datatypes that there are come back')
        call MPI_Type_free(pair, e)
    end subroutine

    subroutine errors_come_back()
        character(MPI_MAX_ERROR_STRING) :: text
        integer :: code, class, length
        call MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN, e)
        call MPI_Send(rank, 1, MPI_INTEGER, 7, 0, WORLD, code)
        call MPI_Error_class(code, class, e)
        call MPI_Error_string(code, text, length, e)
        call check(class == MPI_ERR_RANK .and. length == len_trim(text), 'an error code and its string')
        call MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL, e)
        call check(abs(log10(MPI_Wtick()) + 7) < 4, 'a function')
    end subroutine
end module

program main
    use arguments
    use callbacks
    use chapters
    call test_sessions()
    call start()
    call test_arguments()
    call test_callbacks()
    call test_chapters()
    call finish()
end program
