! Each kind of callback but those of data representations, which chapters.F90 has.
module callbacks
    use, intrinsic :: iso_c_binding
    use checking
#include "interface.inc"
    public :: test_callbacks
    integer :: e, deletions = 0, handled = 0, freed = 0
    ADDRESS, parameter :: large = 2_MPI_ADDRESS_KIND**40
    HANDLE(MPI_Comm) :: failed_comm
contains
    subroutine test_callbacks()
        call reductions_get_their_datatype()
        call attributes_are_copied_and_deleted()
        call error_handlers_get_their_object()
        call generalised_requests_keep_their_state()
    end subroutine

    ! Appends digits, which does not commute.
#ifdef WITH_mpi_f08
    subroutine append(in_address, inout_address, length, datatype)
        type(c_ptr), value :: in_address, inout_address
        integer :: length
        type(MPI_Datatype) :: datatype
        integer, pointer :: in(:), inout(:)
        call c_f_pointer(in_address, in, [length])
        call c_f_pointer(inout_address, inout, [length])
#else
    subroutine append(in, inout, length, datatype)
        integer :: length, in(length), inout(length), datatype
#endif
        call check(datatype == MPI_INTEGER, 'the datatype of a reduction')
        inout = in * merge(10, 100, inout < 10) + inout
    end subroutine

    subroutine reductions_get_their_datatype()
        HANDLE(MPI_Op) :: op
        integer :: rank, digits(2), i
        logical :: commutes
        call MPI_Comm_rank(WORLD, rank, e)
        do i = 1, 300 ! more often than there can be different procedures
            call MPI_Op_create(append, .false., op, e)
            if (i < 300) call MPI_Op_free(op, e)
        end do
        call MPI_Allreduce([rank + 1, rank + 4], digits, 2, MPI_INTEGER, op, WORLD, e)
        call MPI_Op_commutative(op, commutes, e)
        call check(all(digits == [123, 456]) .and. .not. commutes, 'an operation in rank order')
        call MPI_Op_free(op, e)
    end subroutine

    subroutine add_state(comm, keyval, state, in, out, flag, ierror)
        HANDLE(MPI_Comm) :: comm
        integer :: keyval, ierror
        ADDRESS :: state, in, out
        logical :: flag
        out = in + state
        flag = comm == WORLD
        ierror = MPI_SUCCESS
    end subroutine

    subroutine count_deletion(comm, keyval, value, state, ierror)
        HANDLE(MPI_Comm) :: comm
        integer :: keyval, ierror
        ADDRESS :: value, state
        if (state == 5 .and. value >= large) deletions = deletions + 1
        ierror = MPI_SUCCESS
    end subroutine

    subroutine attributes_are_copied_and_deleted()
        HANDLE(MPI_Comm) :: copy
        HANDLE(MPI_Datatype) :: type, type_copy
        ADDRESS :: value
        integer :: key
        logical :: found
        call MPI_Comm_get_attr(WORLD, MPI_TAG_UB, value, found, e)
        call check(found .and. value >= 32767 .and. value <= huge(0), 'a predefined attribute is its value')
        call MPI_Comm_create_keyval(add_state, count_deletion, key, 5_MPI_ADDRESS_KIND, e)
        call MPI_Comm_set_attr(WORLD, key, large, e)
        call MPI_Comm_dup(WORLD, copy, e)
        call MPI_Comm_get_attr(copy, key, value, found, e)
        call check(found .and. value == large + 5, 'a copied attribute')
        call MPI_Comm_delete_attr(WORLD, key, e)
        call MPI_Comm_free_keyval(key, e)
        call MPI_Comm_free(copy, e)
        call check(deletions == 2 .and. key == MPI_KEYVAL_INVALID, 'an attribute outlives its key')
        call MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, key, large, e)
        call MPI_Type_dup(MPI_REAL, type, e)
        call MPI_Type_set_attr(type, key, -large, e)
        call MPI_Type_dup(type, type_copy, e)
        call MPI_Type_free(type, e)
        call MPI_Type_get_attr(type_copy, key, value, found, e)
        call check(found .and. value == -large, 'MPI_TYPE_DUP_FN')
        call MPI_Type_free(type_copy, e)
        call MPI_Type_free_keyval(key, e)
    end subroutine

    subroutine note_error(comm, code)
        HANDLE(MPI_Comm) :: comm
        integer :: code
        failed_comm = comm
        call MPI_Error_class(code, handled, e)
    end subroutine

    subroutine error_handlers_get_their_object()
        HANDLE(MPI_Comm) :: comm
        HANDLE(MPI_Errhandler) :: handler
        integer :: code
        call MPI_Comm_dup(WORLD, comm, e)
        call MPI_Comm_create_errhandler(note_error, handler, e)
        call MPI_Comm_set_errhandler(comm, handler, e)
        call MPI_Errhandler_free(handler, e)
        call MPI_Send(e, 1, MPI_INTEGER, 0, -9, comm, code)
        call check(handled == MPI_ERR_TAG .and. failed_comm == comm, 'an error handler')
        call MPI_Comm_free(comm, e)
    end subroutine

    subroutine query(state, status, ierror)
        ADDRESS :: state
        STATUS(status)
        integer :: ierror
        FIELD(status, MPI_TAG) = int(state)
        call MPI_Status_set_cancelled(status, .true., ierror)
    end subroutine

    subroutine release(state, ierror)
        ADDRESS :: state
        integer :: ierror
        freed = freed + int(state)
        ierror = MPI_SUCCESS
    end subroutine

    subroutine cancel(state, complete, ierror)
        ADDRESS :: state
        logical :: complete
        integer :: ierror
        if (.not. complete) freed = 100
        ierror = MPI_SUCCESS
    end subroutine

    subroutine generalised_requests_keep_their_state()
        HANDLE(MPI_Request) :: request
        STATUS(status)
        ADDRESS, volatile :: state
        logical :: cancelled
        state = 42
        call MPI_Grequest_start(query, release, cancel, state, request, e)
        state = 0
        call MPI_Cancel(request, e)
        call MPI_Grequest_complete(request, e)
        call MPI_Wait(request, status, e)
        call MPI_Test_cancelled(status, cancelled, e)
        call check(FIELD(status, MPI_TAG) == 42 .and. cancelled .and. freed == 142, 'a generalised request')
    end subroutine
end module
