! Array sections in calls that return before they are done, against the compiler's own reading of a section.
program sections
    use checking
    use mpi_f08
    implicit none
    integer :: rank, other
    integer(8) :: seed = 20240607

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    other = 1 - rank
    call random_sections_match_pack()
    call components_and_persistent_requests()
    call collectives_and_windows()
    call rows_go_through_a_file()
    call what_cannot_be_described_is_refused()
    call MPI_Finalize()
contains
    ! From 0 to n - 1, and the same on both ranks.
    integer function below(n)
        integer, intent(in) :: n
        seed = mod(seed * 48271, 2147483647_8)
        below = int(mod(seed, int(n, 8)))
    end function

    subroutine random_triplets(first, last, step)
        integer, intent(out) :: first(3), last(3), step(3)
        integer, parameter :: extents(3) = [7, 5, 4], steps(6) = [1, 1, 1, 2, -1, -3]
        integer :: axis, ends(2)
        do axis = 1, 3
            ends(1) = 1 + below(2)
            ends(2) = extents(axis) - below(3)
            step(axis) = steps(1 + below(6))
            first(axis) = ends(merge(1, 2, step(axis) > 0))
            last(axis) = ends(merge(2, 1, step(axis) > 0))
        end do
    end subroutine

    ! An item is one to three integers, so that some lie across gaps, and the count may end anywhere.
    subroutine random_sections_match_pack()
        integer, asynchronous :: from(7, 5, 4), to(7, 5, 4)
        integer :: expected(7, 5, 4), f(3), l(3), s(3), g(3), m(3), t(3), trial, i, width, count
        integer, allocatable :: sent(:), slots(:)
        type(MPI_Request) :: requests(2)
        type(MPI_Status) :: statuses(2)
        type(MPI_Datatype) :: item
        from = reshape([(i, i=1, size(from))], shape(from))
        do trial = 1, 500
            call random_triplets(f, l, s)
            call random_triplets(g, m, t)
            width = 1 + below(3)
            sent = pack(from(f(1):l(1):s(1), f(2):l(2):s(2), f(3):l(3):s(3)), .true.)
            slots = pack(from(g(1):m(1):t(1), g(2):m(2):t(2), g(3):m(3):t(3)), .true.)
            count = below(min(size(sent), size(slots)) / width + 1)
            call MPI_Type_contiguous(width, MPI_INTEGER, item)
            call MPI_Type_commit(item)
            to = 0
            call MPI_Irecv(to(g(1):m(1):t(1), g(2):m(2):t(2), g(3):m(3):t(3)), size(slots), MPI_INTEGER, other, 0, &
                           MPI_COMM_WORLD, requests(1))
            call MPI_Issend(from(f(1):l(1):s(1), f(2):l(2):s(2), f(3):l(3):s(3)), count, item, other, 0, &
                            MPI_COMM_WORLD, requests(2))
            call MPI_Waitall(2, requests, statuses)
            expected = 0
            do i = 1, count * width
                where (from == slots(i)) expected = sent(i)
            end do
            call MPI_Get_count(statuses(1), item, i)
            call check(all(to == expected) .and. i == count, 'a random section')
            call MPI_Type_free(item)
        end do
    end subroutine

    subroutine components_and_persistent_requests()
        type particle
            integer :: kind
            real(8) :: mass
        end type
        type(particle), asynchronous :: particles(4)
        complex(8), asynchronous :: z(4)
        type(MPI_Request) :: requests(2)
        integer :: round
        particles%kind = -1
        z = 0
        call MPI_Send_init(particles%mass, 4, MPI_REAL8, other, 0, MPI_COMM_WORLD, requests(1))
        call MPI_Recv_init(z%im, 4, MPI_REAL8, other, 0, MPI_COMM_WORLD, requests(2))
        do round = 1, 2
            particles%mass = round * [1, 2, 3, 4]
            call MPI_Startall(2, requests)
            call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
            call check(all(z == cmplx(0, round * [1, 2, 3, 4], 8)), 'a persistent request on components')
        end do
        call MPI_Request_free(requests(1))
        call MPI_Request_free(requests(2))
        call MPI_Allreduce(MPI_IN_PLACE, particles%mass, 4, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD)
        call check(all(particles%mass == [4, 8, 12, 16]) .and. all(particles%kind == -1), 'a blocking call on one')
    end subroutine

    subroutine collectives_and_windows()
        integer, asynchronous :: table(2, 3), gathered(6)
        type(MPI_Request) :: request
        type(MPI_Win) :: window
        table = reshape([1, 2, 3, 4, 5, 6], [2, 3]) + 10 * rank
        call MPI_Iallgather(table(2, :), 3, MPI_INTEGER, gathered, 3, MPI_INTEGER, MPI_COMM_WORLD, request)
        call MPI_Wait(request, MPI_STATUS_IGNORE)
        call check(all(gathered == [2, 4, 6, 12, 14, 16]), 'gathering rows')
        call MPI_Win_create(gathered, 24_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window)
        call MPI_Win_fence(0, window)
        call MPI_Accumulate(table(1, :), 3, MPI_INTEGER, other, 0_MPI_ADDRESS_KIND, 3, MPI_INTEGER, MPI_SUM, window)
        call MPI_Get(table(2, :), 3, MPI_INTEGER, other, 3_MPI_ADDRESS_KIND, 3, MPI_INTEGER, window)
        call MPI_Win_fence(0, window)
        call check(all(gathered(:3) == [3, 7, 11] + 10 * other), 'accumulating a row')
        call check(all(table(2, :) == [12, 14, 16]), 'getting into a row')
        call MPI_Win_free(window)
    end subroutine

    subroutine rows_go_through_a_file()
        integer, asynchronous :: table(2, 3)
        type(MPI_File) :: file
        type(MPI_Request) :: request
        table = reshape([1, 0, 2, 0, 3, 0], [2, 3]) * (rank + 1)
        call MPI_File_open(MPI_COMM_WORLD, 'rows', MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, &
                           MPI_INFO_NULL, file)
        call MPI_File_iwrite_at(file, 12_MPI_OFFSET_KIND * rank, table(1, :), 3, MPI_INTEGER, request)
        call MPI_Wait(request, MPI_STATUS_IGNORE)
        call MPI_File_sync(file)
        call MPI_Barrier(MPI_COMM_WORLD)
        call MPI_File_sync(file)
        call MPI_File_read_at_all_begin(file, 12_MPI_OFFSET_KIND * other, table(2, :), 3, MPI_INTEGER)
        call MPI_File_read_at_all_end(file, table(2, :), MPI_STATUS_IGNORE)
        call check(all(table(2, :) == [1, 2, 3] * (other + 1)), 'rows in a file')
        call MPI_File_close(file)
    end subroutine

    subroutine check_refused(code, class, words)
        integer, intent(in) :: code, class
        character(*), intent(in) :: words
        character(MPI_MAX_ERROR_STRING) :: text
        integer :: found, length
        call MPI_Error_class(code, found)
        call MPI_Error_string(code, text, length)
        call check(found == class .and. index(text, words) > 0, words)
    end subroutine

    subroutine what_cannot_be_described_is_refused()
        integer, asynchronous :: row(12), sums(12)
        type(MPI_Request) :: request
        type(MPI_Datatype) :: vector
        type(MPI_Win) :: window
        integer :: code
        row = 0
        call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)
        call MPI_Iallreduce(row, sums(::2), 6, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, request, code)
        call check_refused(code, MPI_ERR_BUFFER, 'MPI_Iallreduce: recvbuf is an array section with gaps')
        call MPI_Igather(row, 3, MPI_INTEGER, sums(::2), 3, MPI_INTEGER, 0, MPI_COMM_WORLD, request, code)
        call check_refused(code, MPI_ERR_BUFFER, 'MPI_Igather: recvbuf')
        call MPI_Win_create(row(::2), 24_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, code)
        call check_refused(code, MPI_ERR_BUFFER, 'MPI_Win_create: base')
        call MPI_Buffer_attach(row(::2), 24, code)
        call check_refused(code, MPI_ERR_BUFFER, 'MPI_Buffer_attach: buffer')
        call MPI_Isend(row(::2), 7, MPI_INTEGER, other, 0, MPI_COMM_WORLD, request, code)
        call check_refused(code, MPI_ERR_COUNT, 'room for 6 items, not 7')
        call MPI_Type_vector(2, 1, 2, MPI_INTEGER, vector)
        call MPI_Type_commit(vector)
        call MPI_Isend(row(::2), 1, vector, other, 0, MPI_COMM_WORLD, request, code)
        call check_refused(code, MPI_ERR_BUFFER, 'a gap after every 4 bytes')
        call check(request == MPI_REQUEST_NULL, 'a refused call has no request')
        call MPI_Type_free(vector)
    end subroutine
end program
