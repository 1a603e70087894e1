module mpi_f08
    use, intrinsic :: iso_c_binding, only: c_ptr
    use hwm_common
    use hwm_callbacks
    implicit none
    private :: c_ptr
    include 'typed_handles.inc'

    type(MPI_Status) :: MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE(1)
    common /hwm_ignored_statuses/ MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE

    procedure(MPI_Comm_copy_attr_function) :: MPI_COMM_NULL_COPY_FN, MPI_COMM_DUP_FN
    procedure(MPI_Type_copy_attr_function) :: MPI_TYPE_NULL_COPY_FN, MPI_TYPE_DUP_FN
    procedure(MPI_Win_copy_attr_function) :: MPI_WIN_NULL_COPY_FN, MPI_WIN_DUP_FN
    procedure(MPI_Comm_delete_attr_function) :: MPI_COMM_NULL_DELETE_FN
    procedure(MPI_Type_delete_attr_function) :: MPI_TYPE_NULL_DELETE_FN
    procedure(MPI_Win_delete_attr_function) :: MPI_WIN_NULL_DELETE_FN
    procedure(MPI_Datarep_conversion_function) :: MPI_CONVERSION_FN_NULL
    procedure(MPI_Datarep_conversion_function_c) :: MPI_CONVERSION_FN_NULL_C

    include 'mpi_f08_interfaces.inc'
end module
