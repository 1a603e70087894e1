! What only the modules have, and the kinds of numbers. Runs on two ranks.
module older
    use checking
    use mpi
    implicit none
    private
    public :: statuses_convert, old_attributes_are_default_integers
contains
    subroutine statuses_convert(typed)
        type(MPI_Status), intent(in) :: typed
        type(MPI_Status) :: again
        integer :: status(MPI_STATUS_SIZE), count, e
        call MPI_Status_f082f(typed, status, e)
        call MPI_Get_count(status, MPI_INTEGER, count, e)
        call MPI_Status_f2f08(status, again, e)
        call check(status(MPI_TAG) == 5 .and. count == 3 .and. again%MPI_TAG == 5, 'a status converts both ways')
    end subroutine

    subroutine old_attributes_are_default_integers()
        integer :: key, copy, e
        integer(MPI_ADDRESS_KIND) :: wide
        logical :: found
        call MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, key, 0, e)
        call MPI_Attr_put(MPI_COMM_SELF, key, -7, e)
        call MPI_Comm_dup(MPI_COMM_SELF, copy, e)
        call MPI_Comm_get_attr(copy, key, wide, found, e)
        call check(found .and. wide == -7, 'an attribute of MPI-1 keeps its sign')
        call MPI_Comm_free(copy, e)
        call MPI_Keyval_free(key, e)
    end subroutine
end module

program modules
    use, intrinsic :: iso_c_binding
    use checking
    use mpi_f08
    use older
    implicit none
    integer :: rank

    call MPI_Init()
    call MPI_Comm_rank(comm=MPI_COMM_WORLD, rank=rank)
    call large_counts_share_a_name()
    call old_attributes_are_default_integers()
    call wide_kinds_reduce()
    call buffers_detach()
    call the_library_knows_the_compiler()
    call MPI_Finalize()
contains
    subroutine large_counts_share_a_name()
        integer(MPI_COUNT_KIND) :: count, size
        type(MPI_Datatype) :: long
        type(MPI_Status) :: status
        integer :: values(3), small
        count = 3
        call MPI_Sendrecv([1, 2, 3], count, MPI_INTEGER, rank, 5, values, count, MPI_INTEGER, rank, 5, &
                          MPI_COMM_WORLD, status)
        call check(all(values == [1, 2, 3]), 'a message with large counts')
        call statuses_convert(status)
        call MPI_Type_contiguous(2_MPI_COUNT_KIND**33, MPI_REAL8, long)
        call MPI_Type_size(long, size)
        call MPI_Type_size(long, small)
        call check(size == 2_MPI_COUNT_KIND**36 .and. small == MPI_UNDEFINED, 'the kind chooses the call')
        call MPI_Type_free(long)
    end subroutine

    ! Each sum needs all of its kind's digits.
    subroutine wide_kinds_reduce()
        integer, parameter :: extended = selected_real_kind(18), quad = selected_real_kind(33)
        integer, parameter :: long = selected_int_kind(38)
        real(extended) :: x
        real(quad) :: y(2)
        complex(quad) :: z
        integer(long) :: n(2)
        type(MPI_Datatype) :: datatype
        integer :: size
        x = merge(1.0_extended, epsilon(x), rank == 0)
        call MPI_Type_create_f90_real(18, MPI_UNDEFINED, datatype)
        call MPI_Allreduce(MPI_IN_PLACE, x, 1, datatype, MPI_SUM, MPI_COMM_WORLD)
        call check(x == 1 + epsilon(x), 'a real of 18 digits')
        y = merge(1.0_quad, epsilon(y), rank == 0)
        call MPI_Sizeof(y, size)
        call MPI_Type_match_size(MPI_TYPECLASS_REAL, size, datatype)
        call MPI_Allreduce(MPI_IN_PLACE, y, 2, datatype, MPI_SUM, MPI_COMM_WORLD)
        call check(datatype == MPI_REAL16 .and. all(y == 1 + epsilon(y)), 'MPI_REAL16')
        z = cmplx(0, 1 + rank * epsilon(y), quad)
        call MPI_Allreduce(MPI_IN_PLACE, z, 1, MPI_COMPLEX32, MPI_PROD, MPI_COMM_WORLD)
        call check(z == -1 - epsilon(y), 'MPI_COMPLEX32')
        n = [2_long**64 - 1, (2 * rank - 1) * 2_long**100]
        call MPI_Type_create_f90_integer(38, datatype)
        call MPI_Allreduce(MPI_IN_PLACE, n(1), 1, datatype, MPI_SUM, MPI_COMM_WORLD)
        call MPI_Allreduce(MPI_IN_PLACE, n(2), 1, MPI_INTEGER16, MPI_MIN, MPI_COMM_WORLD)
        call check(all(n == [2_long**65 - 2, -2_long**100]), 'MPI_INTEGER16')
    end subroutine

    subroutine buffers_detach()
        integer, target :: room(1000)
        type(c_ptr) :: address
        integer :: size, value
        call MPI_Buffer_attach(room, 4000)
        call MPI_Buffer_detach(address, size)
        call check(c_associated(address, c_loc(room)) .and. size == 4000, 'the address of a detached buffer')
        call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0)
        call MPI_Bsend(rank, 1, MPI_INTEGER, rank, 0, MPI_COMM_WORLD)
        call MPI_Recv(value, 1, MPI_INTEGER, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
        call MPI_Buffer_detach(address, size)
        call check(value == rank, 'MPI_BUFFER_AUTOMATIC')
    end subroutine

    subroutine the_library_knows_the_compiler()
        type(MPI_Info) :: info
        character(8) :: value
        logical :: found, true, false
        call MPI_Abi_get_fortran_info(info)
        call MPI_Info_get(info, 'mpi_real16_supported', len(value), value, found)
        call check(found .and. value == 'true', 'the Fortran info')
        call MPI_Info_free(info)
        call MPI_Abi_get_fortran_booleans(4, true, false, found)
        call check(found .and. true .and. .not. false, 'the Fortran booleans')
    end subroutine
end program
